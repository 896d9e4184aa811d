//! Training a CRF: the log loss of a whole corpus, and its minimum.
//!
//! The fast path of the log loss on chains. It exponentiates the transition weights once for all
//! sequences, and runs forward-backward on several sequences of similar length at once, in SIMD
//! lanes.

mod sweep;
mod transitions;

use super::Recipe;
use super::model::Model;
use crate::batch::{Monitor, Solution, Trainer, check_c};
use crate::maths::lbfgs::{self, dot};
use crate::maths::penalised::{Penalised, Penalty};
use crate::maths::shards::{self, add};
use rankle::number::vector;
use rankle_data::{Result, Watcher};
use std::cmp::Reverse;
use std::ops::Range;
use sweep::{Aligned, HALF, Sweep, Workspace};
use transitions::Transitions;

/// How many sequences go through forward-backward at once.
const LANES: usize = 8;
/// A sequence with more (position, label) pairs than this is processed alone, to bound the memory.
const MOST_STATES: usize = 500_000;
/// Sequences are sorted by length only within windows of this many, to keep memory access local.
const WINDOW: usize = 1024;
/// The limit on the parallel tasks into which one pass over the corpus is split.
const MOST_TASKS: usize = 8;

/// The log loss of a corpus.
struct LogLoss<'a> {
    model: &'a Model<'a>,
    tasks: Vec<Task>,
    /// For each transition weight, the count of its pair of labels in the gold sequences.
    pair_counts: Vec<f64>,
    /// The approximate cost of one pass, in feature visits.
    visits: usize,
}

/// One core's share of a pass.
struct Task {
    /// The index in the corpus of its first sequence.
    first: usize,
    /// The indices of its sequences, in the order in which they are processed.
    numbers: Vec<u32>,
    /// The sizes of the consecutive batches of `numbers`.
    batches: Vec<usize>,
}

pub(super) fn train(
    model: &Model<'_>,
    recipe: &Recipe<'_>,
    watcher: Watcher<'_>,
) -> Result<Solution> {
    let (loss, c) = (LogLoss::new(model), recipe.c());
    let places: Vec<u32> = model.places().map(|place| place as u32).collect();
    let picked = |all: &[f64]| places.iter().map(|&place| all[place as usize]).collect::<Vec<_>>();
    let (saved, deviations) = (picked(&model.saved()), picked(&model.deviations()));
    let (mut aligned, zeros) = (Aligned::default(), vec![0.0; places.len()]);
    let weights = aligned.zeroed(model.support.weights());
    // The search is over `change`, with weight = centre + deviation × change and the penalties on
    // `change`. Without a prior the centre is zero, and saved weights are only the starting point.
    let (centre, start) = if model.update.is_some() { (saved, zeros) } else { (zeros, saved) };
    let mut curvature = picked(&loss.curvature(c));
    for (root, deviation) in curvature.iter_mut().zip(&deviations).filter(|(_, own)| **own != 1.0) {
        *root = (c + deviation * deviation * (*root * *root - c).max(0.0)).sqrt();
    }
    let place = |changes: &[f64], weights: &mut [f64]| {
        for (((&place, centre), deviation), change) in
            places.iter().zip(&centre).zip(&deviations).zip(changes)
        {
            weights[place as usize] = centre + deviation * change;
        }
    };
    let mut gradient = Vec::new();
    let mut by_changes = |changes: &[f64], by_change: &mut [f64]| {
        place(changes, weights);
        let value = loss.at(weights, &mut gradient);
        for ((partial, deviation), &place) in by_change.iter_mut().zip(&deviations).zip(&places) {
            *partial = deviation * gradient[place as usize];
        }
        Ok(value)
    };
    check_c(c)?;
    let mut monitor =
        Monitor::new(Trainer::Lbfgs, recipe.stopping, start.len(), loss.visits as u64, watcher)?;
    let penalty = Penalty::ElasticNet { c, l1: recipe.l1.unwrap_or(0.0) };
    let search = lbfgs::Settings {
        curvature: Some(&curvature),
        iterations: monitor.most_iterations(),
        gradient_tolerance: 0.0,
        ..lbfgs::Settings::default()
    };
    let tolerance = Some(monitor.search_tolerance());
    let penalised = Penalised { penalty, search, tolerance, is_convex: true };
    monitor.adopt(&penalised.minimise(start, &mut by_changes, 0, watcher)?);
    let solution = monitor.solution()?;
    place(&solution.weights, weights);
    Ok(Solution { weights: weights.to_vec(), ..solution })
}

impl<'a> LogLoss<'a> {
    fn new(model: &'a Model<'a>) -> Self {
        let (corpus, pairs) = (model.corpus, model.support.pairs);
        let mut pair_counts = vec![0.0; pairs.entries(pairs.width)];
        for span in &corpus.spans {
            let first = span.length as usize * pairs.width;
            for &part in &model.gold(span)[span.length as usize..] {
                pair_counts[part as usize - first] += span.weight;
            }
        }
        let visits =
            corpus.tokens() * (pairs.width + pair_counts.len() / 2) + 4 * corpus.occurrences();
        // A task must cost more than its overhead: waking a thread, and adding up one gradient.
        let count = (visits / (40 * model.support.weights() + 200_000)).clamp(1, MOST_TASKS);
        Self { model, tasks: tasks(model, 1 << count.ilog2()), pair_counts, visits }
    }

    /// Returns the loss at `weights`, and writes its gradient. The loss is infinite if the
    /// transition weights span too wide a range for `f64`.
    fn at(&self, weights: &[f64], gradient: &mut Vec<f64>) -> f64 {
        let first_pair = self.model.support.first_pair();
        gradient.clear();
        gradient.resize(weights.len(), 0.0);
        let Some(transitions) = Transitions::new(self.model.support.pairs, &weights[first_pair..])
        else {
            return f64::INFINITY;
        };
        // During the pass, the tail of `gradient` holds the transitions' accumulators. The pairs'
        // derivatives replace them afterwards.
        gradient.resize(first_pair + HALF * transitions.len(), 0.0);
        let sweep = Sweep { model: self.model, weights, transitions: &transitions };
        let visit =
            |task: &Task, (workspace, aligned): &mut (Workspace, Aligned), sum: &mut [f64]| {
                let (gradient, mut loss) = (aligned.zeroed(sum.len()), 0.0);
                let (mut rest, spans) = (task.numbers.as_slice(), &self.model.corpus.spans);
                let mut coming = spans.iter().skip(task.first + WINDOW);
                for &count in &task.batches {
                    coming.by_ref().take(count).for_each(|span| self.model.corpus.prefetch(span));
                    let batch;
                    (batch, rest) = rest.split_at(count);
                    loss += match count {
                        1 => sweep.add_gradient::<1>(batch, workspace, gradient),
                        _ => vector::widest(
                            #[inline(always)]
                            || sweep.add_gradient::<LANES>(batch, workspace, gradient),
                        ),
                    };
                }
                sum.copy_from_slice(gradient);
                Ok([loss])
            };
        let [loss] = shards::sum(&self.tasks, 1, gradient, visit).expect("a sweep cannot fail");
        let amounts = gradient.split_off(first_pair);
        gradient.resize(weights.len(), 0.0);
        transitions.add_expected(
            amounts.chunks(HALF).map(|lanes| lanes.iter().sum()),
            &mut gradient[first_pair..],
        );
        add(&mut gradient[first_pair..], -1.0, &self.pair_counts);
        let levelled: Vec<f64> =
            weights[first_pair..].iter().map(|pair| transitions.top - pair).collect();
        loss + dot(&levelled, &self.pair_counts)
    }

    /// A preconditioner: a rough estimate of the Hessian's diagonal, up to a factor. With
    /// correlated features the sums of squares overstate the curvature, so they are damped.
    fn curvature(&self, c: f64) -> Vec<f64> {
        let Model { corpus, support, .. } = self.model;
        // `sums` has each attribute's count and Σ value². `golds` has Σ value² for each weight,
        // over the tokens whose gold label is that weight's.
        let (mut sums, mut golds) =
            (vec![[0.0; 2]; support.count], vec![0.0; support.first_pair()]);
        for span in &corpus.spans {
            for (token, &label) in (span.first_token as usize..).zip(corpus.tags(span)) {
                for (attribute, value) in corpus.valued_at(token).filter(|&(_, value)| value != 0.0)
                {
                    let square = span.weight * value * value;
                    add(&mut sums[attribute], 1.0, &[span.weight, square]);
                    let entry = support.attributes.find(attribute, label as usize);
                    golds[entry.expect("a table has what was seen")] += square;
                }
            }
        }
        let mut curvature = golds;
        for (attribute, [uses, squares]) in sums.into_iter().enumerate() {
            // If an attribute's root mean square (RMS) exceeds 100, multiply its curvature by RMS / 100.
            let scale =
                if squares > 0.0 { ((squares / uses).sqrt() / 100.0).max(1.0) } else { 1.0 };
            for (_, entry) in support.attributes.each_in(attribute) {
                curvature[entry] = (c + 0.003 * squares + 0.03 * curvature[entry]).sqrt() * scale;
            }
        }
        curvature.extend(self.pair_counts.iter().map(|count| (c + 0.1 * count).sqrt()));
        curvature
    }
}

/// Divides the corpus into `count` tasks with about equal numbers of tokens.
fn tasks(model: &Model<'_>, count: usize) -> Vec<Task> {
    let (spans, tokens) = (&model.corpus.spans, model.corpus.tokens());
    let first =
        |task| spans.partition_point(|span| (span.first_token as usize) < task * tokens / count);
    (0..count).map(|task| Task::new(model, first(task)..first(task + 1))).collect()
}

impl Task {
    /// Groups the `sequences` of non-zero weight into batches of similar length. A sequence far
    /// longer than the following ones gets a batch of its own.
    fn new(model: &Model<'_>, sequences: Range<usize>) -> Self {
        let (spans, first) = (&model.corpus.spans, sequences.start);
        let length = |&number: &u32| spans[number as usize].length as usize;
        let counting = sequences.filter(|&number| spans[number].weight > 0.0);
        let (mut numbers, mut batches): (Vec<u32>, _) =
            (counting.map(|number| number as u32).collect(), Vec::new());
        for window in numbers.chunks_mut(WINDOW) {
            window.sort_by_key(|number| Reverse(length(number)));
            let mut rest = &*window;
            while let Some(longest) = rest.first().map(length) {
                let batch = &rest[..rest.len().min(LANES)];
                let is_even = 4 * batch.iter().map(length).sum::<usize>() > LANES * longest;
                let is_small = longest * model.support.pairs.width <= MOST_STATES;
                let count = if is_even && is_small { batch.len() } else { 1 };
                batches.push(count);
                rest = &rest[count..];
            }
        }
        Self { first, numbers, batches }
    }
}
