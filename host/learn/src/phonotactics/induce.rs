//! Greedy induction: adds a few constraints at a time, while the held-out likelihood improves.

use super::batch::Search;
use super::classes::{self, ANY, Class};
use super::propose::Constraint;
use super::{Automaton, Counted, SufficientStatistics};
use rankle::Random;
use rankle_data::features::Table;
use rankle_data::rules::matcher::{Item, Set};
use rankle_data::{Result, Watcher};

/// One word in `FOLDS` is held out, to decide when to stop adding constraints.
const FOLDS: f64 = 5.0;
/// The size of the sample that estimates expected counts. It is multiplied by the mean count of a
/// form, up to 10, since lists such as onsets have few distinct forms and are cheap to sample.
const DRAWS: f64 = 30_000.0;
/// Stop after this many rounds in a row that lower the held-out loss by under [`LEAST_HELP`].
const PATIENCE: usize = 3;
/// The least improvement in held-out log likelihood that counts, in nats per segment.
const LEAST_HELP: f64 = 0.0002;
/// A segment is rare if its count is at most `RARE` × the mean count of all segments.
const RARE: f64 = 0.1;
/// Tiers are sought only if the forms have this many segments on average. Shorter ones, such as onsets, have next to no
/// segments that are not neighbours.
const WORD_LENGTH: f64 = 2.5;
/// `least_gain` is multiplied by this in the last pass, which has no unigram weights.
const LATE_COST: f64 = 10.0;

/// What to induce from, and how.
pub struct Induction<'a> {
    /// The words to learn from.
    pub words: &'a [Counted],
    /// The features of the segments.
    pub table: &'a Table,
    /// Tiers that are given, each as its segments and its name.
    pub tiers: &'a [(Set, String)],
    /// The limit on the number of constraints to induce.
    pub most: usize,
    /// A new constraint's merit must exceed `least_gain` × (the current loss − the data's entropy).
    pub least_gain: f64,
    /// The variance of the Gaussian prior on each weight.
    pub variance: f64,
    /// The seed of the held-out split and of sampling.
    pub seed: u64,
}

/// Why no more constraints were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// More constraints no longer improved the likelihood of held-out words.
    HeldOut,
    /// No further constraint reached [`Induction::least_gain`].
    LeastGain,
    /// The number of constraints reached [`Induction::most`].
    Most,
    /// The automaton for the partition function grew too large: see [`Automaton::MOST_ARCS`].
    Size,
}

/// Constraints with their weights.
#[derive(Clone)]
struct Grammar<'a> {
    classes: &'a [Class],
    /// The segments that are not rare. While constraints are chosen, each has a weight of its own, so
    /// that its frequency is not mistaken for a restriction (Wilson and Obdeyn 2009).
    common: &'a [u16],
    constraints: Vec<Constraint>,
    /// The weights of the `common` segments, and then those of the constraints.
    weights: Vec<f64>,
}

impl Grammar<'_> {
    fn automaton(&self) -> Option<Automaton> {
        let alone = |&segment: &u16| vec![Item { set: [segment].into(), skipped: Set::new() }];
        let sequences = self.constraints.iter().map(|own| own.sequence(self.classes));
        let sequences: Vec<_> =
            self.common.iter().map(alone).chain(sequences).enumerate().collect();
        Automaton::new(&sequences, sequences.len(), self.classes[ANY].members.len())
    }

    /// Drops the constraints whose weight is 0, and returns whether there were any.
    fn prune(&mut self) -> bool {
        let weights = self.weights.split_off(self.common.len());
        let mut are_kept = weights.iter().map(|&weight| weight > 0.0);
        self.constraints.retain(|_| are_kept.next() == Some(true));
        self.weights.extend(weights.iter().filter(|&&weight| weight > 0.0));
        self.constraints.len() < weights.len()
    }
}

/// Splits `words` into training and held-out parts. A form with count n is split as n words.
fn split(words: &[Counted], random: &mut Random) -> [Vec<Counted>; 2] {
    let mut parts = [Vec::new(), Vec::new()];
    for (word, count) in words {
        let held = (count / FOLDS + f64::from(random.uniform())).floor().min(*count);
        for (part, count) in parts.iter_mut().zip([count - held, held]) {
            part.extend((count > 0.0).then(|| (word.clone(), count)));
        }
    }
    if parts.iter().any(Vec::is_empty) { [words.to_vec(), words.to_vec()] } else { parts }
}

fn common_segments(words: &[Counted], segments: usize) -> Vec<u16> {
    let mut counts = vec![0.0; segments + 1];
    for (word, count) in words {
        word.iter().for_each(|&segment| counts[usize::from(segment)] += count);
    }
    let least = RARE * counts.iter().sum::<f64>() / segments as f64;
    (0..).zip(counts).filter(|&(_, count)| count > least).map(|(segment, _)| segment).collect()
}

/// Induces constraints, and gives their patterns in the notation of rules. `watcher` is told how many
/// there are so far.
pub fn induce(induction: &Induction<'_>, watcher: Watcher<'_>) -> Result<(Vec<String>, Stop)> {
    let Induction { words, table, tiers, .. } = *induction;
    let mut classes = classes::natural(table);
    let mut names: Vec<String> = classes.iter().map(|class| class.name(table)).collect();
    let mut given = Vec::new();
    for (members, name) in tiers {
        let known = classes.iter().position(|class| class.members.iter().eq(members));
        given.push(known.unwrap_or(classes.len()));
        if known.is_none() {
            classes.push(Class { members: members.iter().copied().collect(), ..Class::default() });
            names.push(name.clone());
        }
    }
    let common = common_segments(words, table.segments.len());
    let start = Grammar {
        classes: &classes,
        common: &common,
        constraints: Vec::new(),
        weights: vec![0.1; common.len()],
    };
    let random = &mut Random::new(induction.seed);
    let [training, held_out] = split(words, random);
    let trial = Induction { words: &training, ..*induction };
    let (tried, stop) = grow(start.clone(), &given, &trial, &held_out, random, watcher)?;
    // The held-out run fixed the number of constraints. Induce that many again, from all the words.
    let most = if stop == Stop::HeldOut { tried.len() } else { induction.most };
    let (constraints, last) =
        grow(start, &given, &Induction { most, ..*induction }, words, random, watcher)?;
    let stop = if (stop, last) == (Stop::HeldOut, Stop::Most) { stop } else { last };
    // Drop the segments' unigram weights, and induce constraints for what those weights explained.
    let bare = Grammar {
        classes: &classes,
        common: &[],
        weights: vec![1.0; constraints.len()],
        constraints,
    };
    let ending = Induction { least_gain: induction.least_gain * LATE_COST, ..*induction };
    let (constraints, _) = grow(bare, &given, &ending, words, random, watcher)?;
    let pattern = |constraint: &Constraint| {
        let places: Vec<&str> = constraint.used().map(|class| names[class].as_str()).collect();
        match constraint.tier {
            ANY => format!("*{}", places.join(" ")),
            tier => format!("*{} on tier {}", places.join(" "), names[tier]),
        }
    };
    Ok((constraints.iter().map(pattern).collect(), stop))
}

/// Alternates between fitting weights and adding constraints. Returns the constraints of the round
/// with the lowest loss on `held_out`, and why it stopped.
fn grow(
    mut grammar: Grammar<'_>,
    tiers: &[usize],
    induction: &Induction<'_>,
    held_out: &[Counted],
    random: &mut Random,
    watcher: Watcher<'_>,
) -> Result<(Vec<Constraint>, Stop)> {
    let Induction { words: training, most, least_gain, variance, .. } = *induction;
    let held_segments: f64 = held_out.iter().map(|(word, count)| word.len() as f64 * count).sum();
    let mut automaton = grammar.automaton().expect("it starts with constraints that fit");
    let lengths = SufficientStatistics::of(&automaton, training).lengths;
    // The empirical entropy of the words given their lengths, which is a lower bound on the loss.
    let entropy = |(word, count): &Counted| count * libm::log(lengths[word.len()] / count);
    let entropy: f64 = training.iter().map(entropy).sum();

    let segments: f64 = (0..).zip(&lengths).map(|(length, words)| f64::from(length) * words).sum();
    let has_whole_words = segments >= WORD_LENGTH * lengths.iter().sum::<f64>();
    let draws = DRAWS * (lengths.iter().sum::<f64>() / training.len() as f64).clamp(1.0, 10.0);

    let (mut best, mut lowest, mut idle, mut is_large) = (Vec::new(), f64::INFINITY, 0, false);
    loop {
        let (statistics, count) =
            (SufficientStatistics::of(&automaton, training), grammar.constraints.len());
        watcher.progress(count as u64, None)?;
        grammar.weights =
            statistics.fit_weights(grammar.weights, variance, false, watcher)?.weights;
        let unexplained = statistics.loss(&grammar.weights) - entropy;
        let loss = SufficientStatistics::of(&automaton, held_out).loss(&grammar.weights);
        if grammar.prune() {
            automaton = grammar.automaton().expect("fewer constraints take no more states");
        }
        idle = if loss < lowest - LEAST_HELP * held_segments { 0 } else { idle + 1 };
        if loss < lowest {
            (best, lowest) = (grammar.constraints.clone(), loss);
        }
        let remaining = most - grammar.constraints.len();
        if idle == PATIENCE || remaining == 0 {
            return Ok((best, if remaining == 0 { Stop::Most } else { Stop::HeldOut }));
        }

        let sample = automaton.sample(&grammar.weights, &lengths, draws, random);
        is_large |= 4 * automaton.size() > Automaton::MOST_ARCS;
        (grammar, automaton) = loop {
            let least = (least_gain * unexplained) as f32;
            let mut grown = grammar.clone();
            let search = Search {
                classes: grammar.classes,
                constraints: &grammar.constraints,
                samples: [training, &sample],
                least,
                // Without a weight for each segment, mere differences in frequency would look like tiers.
                seeks_tiers: has_whole_words && !grammar.common.is_empty(),
                is_large,
                watcher,
            };
            let proposals = search.next_batch(tiers);
            watcher.check()?;
            for proposal in proposals.iter().take(remaining) {
                grown.constraints.push(proposal.constraint);
                // Start at half the estimated weight, since each estimate ignores the others.
                grown.weights.push(proposal.weight / 2.0);
            }
            match grown.automaton() {
                _ if grown.constraints == grammar.constraints => {
                    return Ok((best, if is_large { Stop::Size } else { Stop::LeastGain }));
                }
                Some(larger) => break (grown, larger),
                None if is_large => return Ok((best, Stop::Size)),
                None => is_large = true,
            }
        };
    }
}
