//! The objective, and the passes over the data from which every trainer is built.

use crate::likelihood::{self, Evidence, Likelihood};
use crate::maths::lbfgs::dot;
use crate::maths::shards::{self, FeatureSizes};
use rankle::learn::Sign;
use rankle::structure::{Cost, Loss, Structure, Violation};
use rankle_data::{Error, Result};
use rayon::prelude::*;

pub(super) use shards::add;

/// One training example.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// Its outputs.
    pub structure: &'a (dyn Structure<f64> + Sync),
    /// The parts of the right output.
    pub gold: &'a [u32],
    /// How bad each wrong output is. None may cost less than the right one.
    pub cost: Cost<'a>,
    /// How many times it counts.
    pub frequency: f64,
}

/// Examples, and the objective to minimise on them.
pub struct Problem<'a> {
    pub(super) cases: Vec<Case<'a>>,
    /// The place of each among those that were given, some of which may count for nothing.
    numbers: Vec<u32>,
    pub(super) loss: Loss,
    pub(super) c: f64,
    /// The least weight that is allowed.
    pub(super) floor: f64,
    /// The weights from which the penalty is measured, and at which trainers begin.
    pub(super) centre: Vec<f64>,
    pub(super) sizes: FeatureSizes,
}

/// Each example's distribution `μ` over its outputs, in proportion to `exp(price × cost + d)`,
/// summed up over the examples by their frequencies.
#[derive(Clone)]
pub(super) struct Mixture {
    /// The logarithms of the sums of those exponentials.
    pub log_mass: f64,
    /// The expected costs.
    pub cost: f64,
    /// The gold's features less the expected ones.
    pub pull: Vec<f64>,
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

    /// The same problem with the penalty `C/2 · |w − centre|²`. Its weights must take either sign.
    pub(crate) fn centred_on(self, centre: Vec<f64>) -> Self {
        Self { centre, ..self }
    }

    /// The likelihood of the right outputs, whose logarithm is minus the log loss.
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
        let ([loss], _) = self.sum(0, |case, bench, _| {
            Ok([match self.loss {
                Loss::Margin | Loss::Slack => {
                    case.frequency * bench.worst(case, self.loss, weights)?.loss
                }
                Loss::Log | Loss::Exp => bench.smooth(case, self.loss, weights)?,
            }])
        })?;
        Ok(self.penalty(weights) + loss)
    }

    /// The examples, each with its place among those that were given.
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

    /// The weights that answer a dual point, which pulls on them by `pull`.
    pub(super) fn weights(&self, pull: &[f64]) -> Vec<f64> {
        let answer = |(pull, centre): (&f64, &f64)| (centre + pull / self.c).max(self.floor);
        pull.iter().zip(&self.centre).map(answer).collect()
    }

    /// The penalty's convex conjugate, the largest `pull · w − penalty(w)`. The dual objective is the
    /// expected cost, or the entropy, less this.
    pub(crate) fn conjugate(&self, pull: &[f64]) -> f64 {
        self.penalty(&self.weights(pull)) + dot(pull, &self.centre)
    }

    /// The objective of the exp loss, and its gradient.
    pub(super) fn slope(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        let ([value], mut gradient) = self.sum(weights.len(), |case, bench, gradient| {
            let value = bench.smooth(case, Loss::Exp, weights)?;
            case.structure.add(&bench.amounts, gradient);
            Ok([value])
        })?;
        add(&mut gradient, self.c, &minus(weights, &self.centre));
        Ok((self.penalty(weights) + value, gradient))
    }

    /// How far the objective can fall from a point with this gradient, given that the penalty
    /// alone bends it by `C` in every direction.
    pub(super) fn room(&self, weights: &[f64], gradient: &[f64]) -> f64 {
        weights.iter().zip(gradient).map(|(&w, &slope)| self.fall(w, slope, self.c)).sum()
    }

    /// How far one weight can lower a parabola with this slope and bend.
    #[inline]
    pub(super) fn fall(&self, weight: f64, slope: f64, bend: f64) -> f64 {
        likelihood::fall(slope, bend, [self.floor - weight, f64::INFINITY])
    }

    pub(super) fn mixture(&self, weights: &[f64], price: f64) -> Result<Mixture> {
        let ([log_mass, cost], pull) = self.sum(weights.len(), |case, bench, pull| {
            bench.score(case, weights);
            if price > 0.0 {
                bench.costs.resize(bench.scores.len(), 0.0);
                case.structure.costs(case.gold, case.cost, &mut bench.costs)?;
                add(&mut bench.scores, price, &bench.costs);
            }
            let log_mass = bench.expect(case)?;
            bench.amounts.iter_mut().for_each(|amount| *amount *= -case.frequency);
            case.structure.add(&bench.amounts, pull);
            let cost = if price > 0.0 { -dot(&bench.amounts, &bench.costs) } else { 0.0 };
            Ok([case.frequency * log_mass, cost])
        })?;
        Ok(Mixture { log_mass, cost, pull })
    }

    /// Sums the numbers that `visit` returns for each example, and the vector that it adds to.
    fn sum<const N: usize>(
        &self,
        len: usize,
        visit: impl Fn(&Case<'_>, &mut Bench, &mut [f64]) -> Result<[f64; N]> + Sync,
    ) -> Result<([f64; N], Vec<f64>)> {
        let (mut vector, shard) = (vec![0.0; len], self.sizes.shard(self.cases.len()));
        Ok((shards::sum(&self.cases, shard, &mut vector, visit)?, vector))
    }

    /// What `visit` returns for each of the chosen examples, in their order.
    pub(super) fn map<T: Send>(
        &self,
        chosen: &[u32],
        visit: impl Fn(usize, &mut Bench) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let worth_a_core = 1 + 20_000 * self.cases.len() / (1 + self.sizes.total as usize);
        let chosen = chosen.par_iter().with_min_len(worth_a_core);
        chosen.map_init(Bench::default, |bench, &index| visit(index as usize, bench)).collect()
    }
}

/// One core's working space for one example at a time.
#[derive(Default)]
pub(super) struct Bench {
    scores: Vec<f64>,
    costs: Vec<f64>,
    pub amounts: Vec<f64>,
    pub output: Vec<u32>,
    scratch: Vec<u32>,
}

impl Bench {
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

    /// The log loss under the scores. The amounts become its gradient in them.
    fn expect(&mut self, case: &Case<'_>) -> Result<f64> {
        let Self { scores, amounts, scratch, .. } = self;
        Ok(Loss::Log.gradient(case.structure, scores, case.gold, case.cost, amounts, scratch)?)
    }

    /// The log or exp loss times the frequency. The amounts become its gradient in the scores.
    /// An exp loss that overflows is infinite and no error, since a line search can back away.
    pub fn smooth(&mut self, case: &Case<'_>, loss: Loss, weights: &[f64]) -> Result<f64> {
        self.score(case, weights);
        let log = self.expect(case)?;
        let wrong = if loss == Loss::Exp { libm::expm1(log) } else { 0.0 };
        let scale = case.frequency * (1.0 + wrong);
        self.amounts.iter_mut().for_each(|amount| *amount *= scale);
        Ok(case.frequency * if loss == Loss::Exp { wrong } else { log })
    }

    /// Makes the output the one that gives the margin or slack loss its value.
    pub fn worst(
        &mut self,
        case: &Case<'_>,
        loss: Loss,
        weights: &[f64],
    ) -> Result<Violation<f64>> {
        self.score(case, weights);
        let (Self { scores, output, scratch, .. }, &Case { structure, gold, cost, .. }) =
            (self, case);
        // The declared slack workspace is for the worst case, which on a long chain is huge and rare.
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

/// Half a gigabyte, in words.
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

/// `from`, moved by `share` of the way to `to`.
pub(super) fn blend(from: &[f64], share: f64, to: &[f64]) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}
