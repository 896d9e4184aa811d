//! The dual of the margin and slack losses, restricted to a working set of outputs for each
//! example.

use super::problem::Workspace;
use super::{Case, Problem};
use rankle::structure::{Violation, tally};
use std::cmp::Ordering;

/// One output's constraint: the loss is at least `cost − w · normal`.
#[derive(Clone, Default)]
pub(super) struct Plane {
    /// The gold output's features minus this output's, as sparse `(index, value)` pairs. The slack
    /// loss scales them by the cost.
    normal: Vec<(u32, f64)>,
    cost: f64,
    /// The dual variable: this output's share of the example's frequency.
    mass: f64,
    /// The number of consecutive epochs in which `mass` has been 0.
    idle: u32,
}

impl Plane {
    /// The plane of the output that [`Workspace::worst`] left in `buffers`.
    fn new(case: &Case<'_>, worst: Violation<f64>, buffers: &mut Workspace) -> Self {
        buffers.amounts.fill(0.0);
        tally(case.gold, 1.0, &mut buffers.amounts);
        tally(&buffers.output[..worst.len], -1.0, &mut buffers.amounts);
        let mut normal = Vec::new();
        for (part, &amount) in
            buffers.amounts.iter().enumerate().filter(|(_, amount)| **amount != 0.0)
        {
            case.structure.features(part, &mut |index, value| {
                normal.push((index as u32, worst.slope * amount * value));
            });
        }
        normal.sort_by_key(|&(index, _)| index);
        normal.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            kept.1 += if same { later.1 } else { 0.0 };
            same
        });
        normal.retain(|&(_, value)| value != 0.0);
        normal.shrink_to_fit();
        Self { normal, cost: worst.cost, ..Self::default() }
    }

    fn loss(&self, weights: &[f64]) -> f64 {
        let product = |&(index, value): &(u32, f64)| weights[index as usize] * value;
        self.cost - self.normal.iter().map(product).sum::<f64>()
    }

    /// The squared distance between two normals.
    fn distance(&self, other: &Self) -> f64 {
        let (mut a, mut b, mut sum) = (self.normal.as_slice(), other.normal.as_slice(), 0.0);
        while let ([(i, x), a_rest @ ..], [(j, y), b_rest @ ..]) = (a, b) {
            let difference;
            (difference, a, b) = match i.cmp(j) {
                Ordering::Less => (*x, a_rest, b),
                Ordering::Equal => (x - y, a_rest, b_rest),
                Ordering::Greater => (*y, a, b_rest),
            };
            sum += difference * difference;
        }
        a.iter().chain(b).fold(sum, |sum, (_, value)| sum + value * value)
    }
}

/// A dual point: for each example, masses on some planes that add up to its frequency.
pub(super) struct Dual<'a> {
    problem: &'a Problem<'a>,
    planes: Vec<Vec<Plane>>,
    /// `centre + Σ mass · normal / C`.
    unclipped: Vec<f64>,
    /// The primal weights: `unclipped`, raised to the problem's floor.
    pub weights: Vec<f64>,
}

impl<'a> Dual<'a> {
    /// The starting dual point, in which each example's whole mass is on its gold output.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let gold = |case: &Case<'_>| vec![Plane { mass: case.frequency, ..Plane::default() }];
        let planes = problem.cases.iter().map(gold).collect();
        Self { problem, planes, unclipped: problem.centre.clone(), weights: problem.centre.clone() }
    }

    /// Finds the loss of an example, and the plane of its most violating output if that is new.
    pub fn separate(
        &self,
        index: usize,
        buffers: &mut Workspace,
    ) -> rankle_data::Result<(f64, Option<Plane>)> {
        let case = &self.problem.cases[index];
        let worst @ Violation { loss, .. } =
            buffers.worst(case, self.problem.loss, &self.weights)?;
        let known = |plane: &Plane| plane.loss(&self.weights) >= loss - 1e-10 * (1.0 + loss);
        let plane =
            (!self.planes[index].iter().any(known)).then(|| Plane::new(case, worst, buffers));
        Ok((case.frequency * loss, plane))
    }

    pub fn add(&mut self, index: usize, plane: Option<Plane>) {
        self.planes[index].extend(plane);
    }

    /// Whether an example has two planes to move mass between.
    pub fn is_open(&self, index: usize) -> bool {
        self.planes[index].len() > 1
    }

    /// One SMO step: moves mass to an example's most violated plane, from the least violated one
    /// that has any. Returns the example's duality gap within its working set, before the move.
    pub fn step(&mut self, index: usize) -> f64 {
        let Self { problem, unclipped, weights, .. } = self;
        let planes = &mut self.planes[index];
        let (mut most, mut least, mut held) = ((0, f64::NEG_INFINITY), (0, f64::INFINITY), 0.0);
        for (at, plane) in planes.iter().enumerate() {
            let loss = plane.loss(weights);
            most = if loss > most.1 { (at, loss) } else { most };
            least = if loss < least.1 && plane.mass > 0.0 { (at, loss) } else { least };
            held += plane.mass * loss;
        }
        if most.1 <= least.1 {
            return 0.0;
        }
        let Ok([to, from]) = planes.get_disjoint_mut([most.0, least.0]) else { return 0.0 };
        let moved = from.mass.min(problem.c * (most.1 - least.1) / to.distance(from));
        for (plane, change) in [(to, moved), (from, -moved)] {
            plane.mass += change;
            let change = change / problem.c;
            for &(index, value) in &plane.normal {
                unclipped[index as usize] += change * value;
                weights[index as usize] = unclipped[index as usize].max(problem.floor);
            }
        }
        problem.cases[index].frequency * most.1 - held
    }

    /// Drops the planes that have had no mass for more than `patience` epochs, sums the weights
    /// afresh, and returns the dual objective.
    pub fn settle(&mut self, patience: u32) -> f64 {
        let mut expected_loss = 0.0;
        self.unclipped.clone_from(&self.problem.centre);
        for planes in &mut self.planes {
            planes.retain_mut(|plane| {
                plane.idle = if plane.mass > 0.0 { 0 } else { plane.idle + 1 };
                plane.idle <= patience
            });
            for plane in planes.iter().filter(|plane| plane.mass > 0.0) {
                expected_loss += plane.mass * plane.loss(&self.problem.centre);
                let share = plane.mass / self.problem.c;
                plane
                    .normal
                    .iter()
                    .for_each(|&(at, value)| self.unclipped[at as usize] += share * value);
            }
        }
        self.weights = self.unclipped.iter().map(|weight| weight.max(self.problem.floor)).collect();
        expected_loss - self.problem.penalty(&self.weights)
    }
}
