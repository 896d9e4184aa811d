//! The dual of the margin and slack losses, over the few outputs of each example that matter.

use super::problem::Bench;
use super::{Case, Problem};
use rankle::structure::{Violation, tally};
use std::cmp::Ordering;

/// One output's constraint: the loss is at least `cost − w · normal`.
#[derive(Clone, Default)]
pub(super) struct Plane {
    /// The gold's features less the output's, by index. The slack loss scales them by the cost.
    normal: Vec<(u32, f64)>,
    cost: f64,
    /// The output's share of the example's frequency.
    mass: f64,
    /// For how many epochs it has had no mass.
    idle: u32,
}

impl Plane {
    /// The plane of the output on `bench`.
    fn new(case: &Case<'_>, worst: Violation<f64>, bench: &mut Bench) -> Self {
        bench.amounts.fill(0.0);
        tally(case.gold, 1.0, &mut bench.amounts);
        tally(&bench.output[..worst.len], -1.0, &mut bench.amounts);
        let mut normal = Vec::new();
        for (part, &amount) in
            bench.amounts.iter().enumerate().filter(|(_, amount)| **amount != 0.0)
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
    /// The centre, plus the sum of the normals times their masses over `C`.
    pull: Vec<f64>,
    /// The pull, where it is not below the least weight that is allowed.
    pub weights: Vec<f64>,
}

impl<'a> Dual<'a> {
    /// All mass on the gold outputs.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let gold = |case: &Case<'_>| vec![Plane { mass: case.frequency, ..Plane::default() }];
        let planes = problem.cases.iter().map(gold).collect();
        Self { problem, planes, pull: problem.centre.clone(), weights: problem.centre.clone() }
    }

    /// Finds the loss of an example, and the plane of its most violating output if that is new.
    pub fn separate(
        &self,
        index: usize,
        bench: &mut Bench,
    ) -> rankle_data::Result<(f64, Option<Plane>)> {
        let case = &self.problem.cases[index];
        let worst @ Violation { loss, .. } = bench.worst(case, self.problem.loss, &self.weights)?;
        let known = |plane: &Plane| plane.loss(&self.weights) >= loss - 1e-10 * (1.0 + loss);
        let plane = (!self.planes[index].iter().any(known)).then(|| Plane::new(case, worst, bench));
        Ok((case.frequency * loss, plane))
    }

    pub fn add(&mut self, index: usize, plane: Option<Plane>) {
        self.planes[index].extend(plane);
    }

    /// Whether an example has two planes to move mass between.
    pub fn is_open(&self, index: usize) -> bool {
        self.planes[index].len() > 1
    }

    /// Moves mass to an example's most violated plane from the least violated that has any.
    /// Returns the example's part of the duality gap before the move, as far as its planes show.
    pub fn step(&mut self, index: usize) -> f64 {
        let Self { problem, pull, weights, .. } = self;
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
                pull[index as usize] += change * value;
                weights[index as usize] = pull[index as usize].max(problem.floor);
            }
        }
        problem.cases[index].frequency * most.1 - held
    }

    /// Drops the planes that have had no mass for more than `patience` epochs, sums the weights
    /// afresh, and returns the dual objective.
    pub fn settle(&mut self, patience: u32) -> f64 {
        let mut expected_loss = 0.0;
        self.pull.clone_from(&self.problem.centre);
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
                    .for_each(|&(at, value)| self.pull[at as usize] += share * value);
            }
        }
        self.weights = self.pull.iter().map(|pull| pull.max(self.problem.floor)).collect();
        expected_loss - self.problem.penalty(&self.weights)
    }
}
