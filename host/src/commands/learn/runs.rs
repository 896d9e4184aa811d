//! Many seeded runs of one learner, summed up.

use super::{Learnt, Plan, once};
use indexmap::IndexMap;
use rankle::Grammar;
use rankle_data::{Dataset, Error, Order, Quiet, Result, Watcher};
use rankle_learn::analysis::survivors::noiseless_winners;
use rankle_learn::online::Checkpoint;
use rayon::prelude::*;
use serde::Serialize;

/// The upper limit of the option `runs`.
const MOST_RUNS: u32 = 10_000;

/// What the runs have in common, and how they differ.
#[derive(Clone, Debug, Serialize)]
pub struct Runs {
    /// The mean and standard deviation of each constraint's final value over the runs.
    pub values: Vec<Spread>,
    /// The mean absolute error of a run.
    pub mean_absolute_error: Spread,
    /// Each form's observed share, and the mean and standard deviation of its probability over the runs.
    pub forms: Vec<Predicted>,
    /// When each input was acquired, in file order. An input is left out if it has no data or has a
    /// lattice. All are left out for a learner that predicts by a vote.
    pub inputs: Vec<Acquired>,
    /// Each run.
    pub each: Vec<Run>,
}

/// A mean over the runs, and its standard deviation.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
}

/// The probability that the runs give one form.
#[derive(Clone, Debug, Serialize)]
pub struct Predicted {
    /// Its input.
    pub input: String,
    /// The form.
    pub output: String,
    /// Its observed share.
    pub observed: f64,
    /// Its probability.
    #[serde(flatten)]
    pub predicted: Spread,
}

/// An input is acquired once its most frequent form wins without noise, and goes on doing so.
#[derive(Clone, Debug, Serialize)]
pub struct Acquired {
    /// The input.
    pub input: String,
    /// How many runs acquired it.
    pub runs: usize,
    /// The median number of examples that those runs took, rounded up to a point of the learning curve.
    pub after: Option<u64>,
}

/// One run.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// Its seed.
    pub seed: u64,
    /// The value of each constraint.
    pub values: Vec<f64>,
    /// How many mistakes it made.
    pub mistakes: Option<u64>,
    /// The log likelihood of the data.
    pub log_likelihood: f64,
    /// The mean of |observed share − predicted probability| over the forms.
    pub mean_absolute_error: f64,
    /// Its learning curve.
    #[serde(skip)]
    pub curve: Vec<Checkpoint>,
}

/// Σx and Σx², for a mean and a standard deviation.
#[derive(Clone, Copy, Default)]
struct Sums(f64, f64);

impl Sums {
    fn and(self, number: f64) -> Self {
        Self(self.0 + number, self.1 + number * number)
    }

    fn spread(self, count: u32) -> Spread {
        let (count, mean) = (f64::from(count), self.0 / f64::from(count));
        Spread { mean, sd: ((self.1 - count * mean * mean).max(0.0) / (count - 1.0)).sqrt() }
    }
}

/// What has been gathered from the runs so far.
#[derive(Default)]
struct Tally {
    each: Vec<Run>,
    /// Maps a form (its tableau, its name, and its index among that tableau's forms of that name) to its
    /// input, its observed share and the sums of its probabilities.
    forms: IndexMap<(usize, String, usize), (String, f64, Sums)>,
    /// For each tableau, the number of examples after which each successful run acquired it.
    ages: IndexMap<usize, Vec<u64>>,
}

impl Runs {
    /// Summarises `count` runs: `first`, and `count` − 1 new ones with consecutive seeds.
    pub(super) fn of(
        first: &Learnt,
        count: u32,
        dataset: &Dataset,
        plan: &Plan,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        if !(2..=MOST_RUNS).contains(&count) {
            let cause = format!("<option:runs> must be from 2 to {MOST_RUNS}");
            return Err(Error::usage(cause, "try 100"));
        }
        let mut tally = Tally::default();
        tally.add(plan.seed(), first, acquisition_times(first, watcher)?);
        let seeds = Vec::from_iter((1..count.into()).map(|run| plan.seed().wrapping_add(run)));
        let run = |&seed: &u64| {
            let mut plan = plan.clone();
            (plan.seed, plan.test) = (Some(seed), None);
            let learnt = once(dataset, &plan, &Quiet(watcher))?;
            Ok((seed, acquisition_times(&learnt, watcher)?, learnt))
        };
        // Run only a few at a time, since each result holds a copy of the dataset.
        for seeds in seeds.chunks(4 * rayon::current_num_threads()) {
            watcher.progress(tally.each.len() as u64, Some(count.into()))?;
            let done: Vec<_> = seeds.par_iter().map(run).collect::<Result<_>>()?;
            done.into_iter().for_each(|(seed, ages, learnt)| tally.add(seed, &learnt, ages));
        }
        let Tally { each, forms, ages } = tally;
        let spread = |of: &dyn Fn(&Run) -> f64| {
            each.iter().map(of).fold(Sums::default(), Sums::and).spread(count)
        };
        let predicted = |((_, output, _), (input, observed, sums)): (_, (_, _, Sums))| Predicted {
            input,
            output,
            observed,
            predicted: sums.spread(count),
        };
        let acquired = |(tableau, mut ages): (usize, Vec<u64>)| {
            ages.order();
            let input = dataset.tableaux[tableau].input.clone();
            Acquired { input, runs: ages.len(), after: ages.get(ages.len() / 2).copied() }
        };
        Ok(Self {
            values: (0..first.values.len()).map(|at| spread(&|run| run.values[at])).collect(),
            mean_absolute_error: spread(&|run| run.mean_absolute_error),
            forms: forms.into_iter().map(predicted).collect(),
            inputs: ages.into_iter().map(acquired).collect(),
            each,
        })
    }
}

impl Tally {
    fn add(&mut self, seed: u64, learnt: &Learnt, ages: Vec<(usize, Option<u64>)>) {
        let Learnt { values, mistakes, fit, curve, .. } = learnt;
        let mut times = foldhash::HashMap::<_, usize>::default();
        for form in &fit.forms {
            let time =
                times.entry((form.tableau, &form.name)).and_modify(|it| *it += 1).or_default();
            let entry = self.forms.entry((form.tableau, form.name.clone(), *time));
            let (.., sums) =
                entry.or_insert_with(|| (form.input.clone(), form.observed, Sums::default()));
            *sums = sums.and(form.predicted);
        }
        ages.into_iter()
            .for_each(|(tableau, age)| self.ages.entry(tableau).or_default().extend(age));
        self.each.push(Run {
            seed,
            values: values.clone(),
            mistakes: *mistakes,
            log_likelihood: fit.log_likelihood,
            mean_absolute_error: fit.mean_absolute_error,
            curve: curve.clone(),
        });
    }
}

/// For each tableau of [`Runs::inputs`], after how many examples it was acquired, if it was.
fn acquisition_times(learnt: &Learnt, watcher: Watcher<'_>) -> Result<Vec<(usize, Option<u64>)>> {
    let (dataset, about) = (&learnt.tableaux.dataset, learnt.model.about());
    let mut ages = Vec::new();
    for (index, (tableau, counts)) in dataset.tableaux.iter().zip(dataset.frequencies()).enumerate()
    {
        let most = counts.iter().copied().fold(0.0, f64::max);
        if most == 0.0 || !about.is_grammar || tableau.lattice_under(about.theory).is_some() {
            continue;
        }
        watcher.check()?;
        let heard = |candidate: usize| tableau.candidates[candidate].heard();
        let targets = Vec::from_iter((0..counts.len()).filter(|&at| counts[at] == most).map(heard));
        let (view, mut age) = (tableau.view(), None);
        for point in learnt.curve.iter().rev() {
            let winners = noiseless_winners(&view, Grammar::new(about.theory, &point.values)?)?;
            if !winners.into_iter().all(|winner| targets.contains(&heard(winner))) {
                break;
            }
            age = Some(point.data);
        }
        ages.push((index, age));
    }
    Ok(ages)
}
