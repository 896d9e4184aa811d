//! The objective, and the passes over the data from which every trainer is built.

use crate::likelihood::{self, Evidence, Likelihood};
use crate::maths::lbfgs::dot;
use crate::maths::penalised;
use crate::maths::shards::{self, FeatureSizes};
use rankle::learn::Sign;
use rankle::structure::{Cost, Loss, Structure, Violation};
use rankle_data::{Error, Result};
use rayon::prelude::*;

pub(super) use shards::add;

/// One training example.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The example's possible outputs and their features.
    pub structure: &'a (dyn Structure<f64> + Sync),
    /// The parts of the right output.
    pub gold: &'a [u32],
    /// The cost of predicting each wrong output. No output may cost less than `gold`.
    pub cost: Cost<'a>,
    /// The factor by which this example's loss is multiplied.
    pub frequency: f64,
}

/// Examples, and the objective to minimise on them.
pub struct Problem<'a> {
    pub(super) cases: Vec<Case<'a>>,
    /// For each of `cases`, its index in the list given to [`Problem::new`], which drops cases of
    /// frequency 0.
    numbers: Vec<u32>,
    pub(super) loss: Loss,
    pub(super) c: f64,
    /// The lower bound on every weight.
    pub(super) floor: f64,
    /// The weights from which the penalty is measured, and at which trainers begin.
    pub(super) centre: Vec<f64>,
    pub(super) sizes: FeatureSizes,
}

/// A point of the dual, summarised. Each example has the distribution `μ(y) ∝ exp(cost_scale ×
/// cost(y) + score(y) − score(gold))`, and each field is a sum over the examples, weighted by
/// frequency.
#[derive(Clone)]
pub(super) struct DualPoint {
    /// Σ frequency × log Z, where Z normalises the example's dual distribution μ.
    pub log_mass: f64,
    /// Σ frequency × the expected cost under the example's dual distribution μ.
    pub cost: f64,
    /// The feature residual: the gold output's features minus their expectation under μ.
    pub residual: Vec<f64>,
}

impl<'a> Problem<'a> {
    /// Checks the examples, which must all have the same number of weights.
    pub fn new(mut cases: Vec<Case<'a>>, loss: Loss, c: f64, sign: Sign) -> Result<Self> {
        super::check_c(c)?;
        if !cases.iter().all(|case| case.frequency >= 0.0 && case.frequency.is_finite()) {
            return Err(Error::input("a frequency is negative or not finite", ""));
        }
        let numbers = (0..)
            .zip(&cases)
            .filter(|(_, case)| case.frequency > 0.0)
            .map(|(number, _)| number)
            .collect();
        cases.retain(|case| case.frequency > 0.0);
        let first = cases.first().ok_or_else(|| Error::input("there is nothing to learn from", ""));
        let mut sizes = FeatureSizes::new(first?.structure.shape().weights);
        for Case { structure, gold, frequency, .. } in &cases {
            structure.check(gold)?;
            sizes.add(*structure, *frequency)?;
        }
        let centre = vec![0.0; sizes.squares.len()];
        Ok(Self { cases, numbers, loss, c, floor: sign.floor().into(), centre, sizes })
    }

    /// The same problem with the penalty `C/2 · |w − centre|²`. The weights must not be bounded
    /// below.
    pub(crate) fn centred_on(self, centre: Vec<f64>) -> Self {
        Self { centre, ..self }
    }

    /// The likelihood of the gold outputs: log likelihood = −(total log loss).
    pub(super) fn likelihood(&self) -> Likelihood<'a> {
        let case = |&Case { structure, gold, frequency, .. }: &Case<'a>| likelihood::Case {
            structure,
            evidence: Evidence::Output(gold),
            frequency,
        };
        Likelihood::measured(self.cases.iter().map(case).collect(), self.sizes.clone())
    }

    /// The objective at `weights`.
    pub fn objective(&self, weights: &[f64]) -> Result<f64> {
        rankle::error::ensure(weights.len() == self.sizes.squares.len(), rankle::Error::BadShape)?;
        let ([loss], _) = self.sum(0, |case, buffers, _| {
            Ok([match self.loss {
                Loss::Margin | Loss::Slack => {
                    case.frequency * buffers.worst(case, self.loss, weights)?.loss
                }
                Loss::Log | Loss::Exp => buffers.smooth(case, self.loss, weights)?,
            }])
        })?;
        Ok(self.penalty(weights) + loss)
    }

    /// The examples, each with its index in the list given to [`Problem::new`].
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (u32, &Case<'a>)> {
        self.numbers.iter().copied().zip(&self.cases)
    }

    pub(super) fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.sizes.squares.len()]
    }

    pub(super) fn penalty(&self, weights: &[f64]) -> f64 {
        let change = minus(weights, &self.centre);
        self.c / 2.0 * dot(&change, &change)
    }

    /// The primal weights of a dual point with this feature residual: `max(centre + residual / C,
    /// floor)`.
    pub(super) fn weights(&self, residual: &[f64]) -> Vec<f64> {
        let answer =
            |(residual, centre): (&f64, &f64)| (centre + residual / self.c).max(self.floor);
        residual.iter().zip(&self.centre).map(answer).collect()
    }

    /// The penalty's convex conjugate: the maximum over w of `residual · w − penalty(w)`. The dual
    /// objective is the expected cost (margin loss) or the entropy (log loss), minus this.
    pub(crate) fn conjugate(&self, residual: &[f64]) -> f64 {
        self.penalty(&self.weights(residual)) + dot(residual, &self.centre)
    }

    /// The objective of the exp loss, and its gradient.
    pub(super) fn exp_objective(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        let ([value], mut gradient) = self.sum(weights.len(), |case, buffers, gradient| {
            let value = buffers.smooth(case, Loss::Exp, weights)?;
            case.structure.add(&buffers.amounts, gradient);
            Ok([value])
        })?;
        add(&mut gradient, self.c, &minus(weights, &self.centre));
        Ok((self.penalty(weights) + value, gradient))
    }

    /// An upper bound on `J(weights) − min J`, from the `gradient` there and because J is
    /// C-strongly convex.
    pub(super) fn duality_gap(&self, weights: &[f64], gradient: &[f64]) -> f64 {
        weights.iter().zip(gradient).map(|(&w, &partial)| self.decrease(w, partial, self.c)).sum()
    }

    /// The largest decrease of a parabola in one `weight` with this derivative and curvature,
    /// without going below the floor.
    #[inline]
    pub(super) fn decrease(&self, weight: f64, partial: f64, curvature: f64) -> f64 {
        penalised::decrease(partial, curvature, [self.floor - weight, f64::INFINITY])
    }

    /// The dual point whose distributions are given by `weights` and `cost_scale`.
    pub(super) fn dual_point(&self, weights: &[f64], cost_scale: f64) -> Result<DualPoint> {
        let ([log_mass, cost], sum) = self.sum(weights.len(), |case, buffers, residual| {
            buffers.score(case, weights);
            if cost_scale > 0.0 {
                buffers.costs.resize(buffers.scores.len(), 0.0);
                case.structure.costs(case.gold, case.cost, &mut buffers.costs)?;
                add(&mut buffers.scores, cost_scale, &buffers.costs);
            }
            let log_mass = buffers.expect(case)?;
            buffers.amounts.iter_mut().for_each(|amount| *amount *= -case.frequency);
            case.structure.add(&buffers.amounts, residual);
            let cost = if cost_scale > 0.0 { -dot(&buffers.amounts, &buffers.costs) } else { 0.0 };
            Ok([case.frequency * log_mass, cost])
        })?;
        Ok(DualPoint { log_mass, cost, residual: sum })
    }

    /// [`shards::sum`] over the examples: the sums of `visit`'s results, and of the vectors of
    /// length `len` that it adds to.
    fn sum<const N: usize>(
        &self,
        len: usize,
        visit: impl Fn(&Case<'_>, &mut Workspace, &mut [f64]) -> Result<[f64; N]> + Sync,
    ) -> Result<([f64; N], Vec<f64>)> {
        let (mut vector, shard) = (vec![0.0; len], self.sizes.shard(self.cases.len()));
        Ok((shards::sum(&self.cases, shard, &mut vector, visit)?, vector))
    }

    /// Calls `visit` in parallel on each index in `chosen`, and returns the results in order.
    pub(super) fn map<T: Send>(
        &self,
        chosen: &[u32],
        visit: impl Fn(usize, &mut Workspace) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let worth_a_core = 1 + 20_000 * self.cases.len() / (1 + self.sizes.total as usize);
        let chosen = chosen.par_iter().with_min_len(worth_a_core);
        chosen
            .map_init(Workspace::default, |buffers, &index| visit(index as usize, buffers))
            .collect()
    }
}

/// One thread's buffers, reused for each example.
#[derive(Default)]
pub(super) struct Workspace {
    scores: Vec<f64>,
    costs: Vec<f64>,
    pub amounts: Vec<f64>,
    pub output: Vec<u32>,
    scratch: Vec<u32>,
}

impl Workspace {
    fn score(&mut self, case: &Case<'_>, weights: &[f64]) {
        let shape = case.structure.shape();
        self.scores.resize(shape.parts, 0.0);
        self.amounts.resize(shape.parts, 0.0);
        self.output.resize(shape.longest, 0);
        let words = Loss::Margin.scratch_words::<f64>(shape);
        if self.scratch.len() < words {
            self.scratch.resize(words, 0);
        }
        case.structure.score(weights, &mut self.scores);
    }

    /// Returns the log loss at `scores`, and writes its gradient by the scores to `amounts`.
    fn expect(&mut self, case: &Case<'_>) -> Result<f64> {
        let Self { scores, amounts, scratch, .. } = self;
        Ok(Loss::Log.gradient(case.structure, scores, case.gold, case.cost, amounts, scratch)?)
    }

    /// Returns the log or exp loss times the frequency, and writes its gradient by the scores to
    /// `amounts`. An exp loss that overflows is returned as infinity, so that a line search can
    /// backtrack.
    pub fn smooth(&mut self, case: &Case<'_>, loss: Loss, weights: &[f64]) -> Result<f64> {
        self.score(case, weights);
        let log = self.expect(case)?;
        let wrong = if loss == Loss::Exp { libm::expm1(log) } else { 0.0 };
        let scale = case.frequency * (1.0 + wrong);
        self.amounts.iter_mut().for_each(|amount| *amount *= scale);
        Ok(case.frequency * if loss == Loss::Exp { wrong } else { log })
    }

    /// Loss-augmented decoding: writes the most violating output under the margin or slack loss to
    /// `output`.
    pub fn worst(
        &mut self,
        case: &Case<'_>,
        loss: Loss,
        weights: &[f64],
    ) -> Result<Violation<f64>> {
        self.score(case, weights);
        let (Self { scores, output, scratch, .. }, &Case { structure, gold, cost, .. }) =
            (self, case);
        // The slack loss's worst-case scratch is huge on a long chain and rarely needed, so start
        // small and double on demand.
        loop {
            match loss.most_violating(structure, scores, gold, cost, output, scratch) {
                Err(rankle::Error::ShortScratch) if scratch.len() < MOST_SCRATCH => {
                    scratch.resize(2 * scratch.len(), 0);
                }
                Err(rankle::Error::ShortScratch) => return Err(too_long_for_slack()),
                found => return Ok(found?),
            }
        }
    }
}

/// The limit on scratch for decoding under the slack loss: half a gigabyte, in `u32`s.
const MOST_SCRATCH: usize = 1 << 27;

fn too_long_for_slack() -> Error {
    Error::input(
        "an example is too long to decode exactly under the slack loss",
        "cut it up, round the costs, or use <option:loss=margin>",
    )
}

pub(super) fn minus(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Linear interpolation: `from + share · (to − from)`.
pub(super) fn lerp(from: &[f64], share: f64, to: &[f64]) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}
