//! Growing a grammar, a few constraints at a time, for as long as held-out words grow likelier.

use super::classes::{self, ANY, Class};
use super::propose::{Constraint, Evidence, Offer, Trigrams, new_tiers};
use super::{Counted, Strings, Totals};
use rankle::Random;
use rankle_data::Watcher;
use rankle_data::features::Table;
use rankle_data::rules::matcher::{Item, Set};
use std::collections::BTreeSet;

/// One word in so many is held out.
const FOLDS: f64 = 5.0;
/// How many strings stand for the grammar's expectations when constraints are proposed. Forms that
/// come many times, as onsets do, are worth up to ten times as many, and cost little more.
const DRAWS: f64 = 30_000.0;
/// The most constraints that are added between two fits.
const BATCH: usize = 4;
/// Growth ends after so many rounds that help the held-out words by less than [`LEAST_HELP`].
const PATIENCE: usize = 3;
/// In nats for each segment.
const LEAST_HELP: f64 = 0.0002;
/// A segment is rare if it has less than this share of the mean count.
const RARE: f64 = 0.1;
/// How many times as much a constraint must be worth once the segments have lost their weights.
const LATE_COST: f64 = 10.0;
/// How many new tiers are tried in a round.
const TRIED_TIERS: usize = 4;
/// A new tier multiplies the automaton's states. Its worth is divided by 1, and by this much more for
/// each of its segments and each tier that there is already.
const TIER_COST: f32 = 0.1;

/// What to induce from, and how.
pub struct Induction<'a> {
    pub words: &'a [Counted],
    pub table: &'a Table,
    /// Tiers that are given, each as its segments and its name.
    pub tiers: &'a [(Set, String)],
    /// The most constraints.
    pub most: usize,
    /// The least worth of a constraint, as a share of what the grammar has yet to explain.
    pub least_gain: f64,
    /// That of the prior on each weight.
    pub variance: f64,
    pub seed: u64,
}

/// Why no more constraints were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// They no longer helped on held-out words.
    HeldOut,
    /// None would have explained enough.
    LeastGain,
    /// There were as many as were asked for.
    Most,
    /// The exact normaliser would have taken too long.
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
    /// Those of the segments, and then those of the constraints.
    weights: Vec<f64>,
}

impl Grammar<'_> {
    fn strings(&self) -> Option<Strings> {
        let alone = |&segment: &u16| vec![Item { set: [segment].into(), skipped: Set::new() }];
        let sequences = self.constraints.iter().map(|own| own.sequence(self.classes));
        let sequences: Vec<_> =
            self.common.iter().map(alone).chain(sequences).enumerate().collect();
        Strings::new(&sequences, sequences.len(), self.classes[ANY].members.len())
    }

    /// Drops the constraints that weigh nothing, and tells whether there were any.
    fn prune(&mut self) -> bool {
        let weights = self.weights.split_off(self.common.len());
        let mut are_kept = weights.iter().map(|&weight| weight > 0.0);
        self.constraints.retain(|_| are_kept.next() == Some(true));
        self.weights.extend(weights.iter().filter(|&&weight| weight > 0.0));
        self.constraints.len() < weights.len()
    }

    /// The next constraints, each worth more than `least`. They are of one tier, since the tables of
    /// two would not see how they overlap. If it `is_cramped`, they add little to the automaton.
    fn offers(
        &self,
        given: &[usize],
        evidence: Evidence<'_>,
        least: f32,
        is_cramped: bool,
    ) -> Vec<Offer> {
        let used = self.constraints.iter().map(|own| own.tier);
        let known: BTreeSet<usize> = used.chain(given.iter().copied()).chain([ANY]).collect();
        let offers = |tier: usize, allows_three: bool| -> Vec<Offer> {
            let mut table = Trigrams::new(self.classes, tier, evidence, &self.constraints);
            (0..BATCH)
                .map_while(|_| table.offer(allows_three).filter(|offer| offer.worth > least))
                .collect()
        };
        let worth = |offers: Vec<Offer>, cost: f32| {
            (offers.iter().map(|offer| offer.worth).sum::<f32>() / cost, offers)
        };

        // The right tier is the one that explains most, even if its constraints are not the simplest.
        let tried = if is_cramped { Vec::new() } else { new_tiers(self.classes, &known, evidence) };
        let new = best(tried.into_iter().take(TRIED_TIERS).map(|tier| {
            let (offers, features) = (offers(tier, false), self.classes[tier].features.len());
            (offers.iter().map(|offer| offer.gain).sum::<f32>() / (10 + features) as f32, offers)
        }));
        let size = new.first().map_or(0, |offer| self.classes[offer.constraint.tier].members.len());
        let new = Some(worth(new, 1.0 + TIER_COST * (size * known.len()) as f32))
            .filter(|new| new.0 > least);
        // Three in a row wait for any new tier, or they would take over a part of its work.
        let allows_three = !is_cramped && new.is_none();
        best(known.iter().map(|&tier| worth(offers(tier, allows_three), 1.0)).chain(new))
    }
}

/// The first of the batches with the highest number.
fn best(batches: impl Iterator<Item = (f32, Vec<Offer>)>) -> Vec<Offer> {
    batches.reduce(|best, other| if other.0 > best.0 { other } else { best }).unwrap_or_default().1
}

/// The words to learn from, and those that are held out. A count stands for so many words.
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
pub fn induce(induction: &Induction<'_>, watcher: Watcher<'_>) -> (Vec<String>, Stop) {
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
    let (tried, stop) = grow(start.clone(), &given, &trial, &held_out, random, watcher);
    // The held-out words have told how many constraints help. All the words now choose them.
    let most = if stop == Stop::HeldOut { tried.len() } else { induction.most };
    let (constraints, last) =
        grow(start, &given, &Induction { most, ..*induction }, words, random, watcher);
    let stop = if (stop, last) == (Stop::HeldOut, Stop::Most) { stop } else { last };
    // Without weights of their own, the segments' frequencies may leave much to explain.
    let bare = Grammar {
        classes: &classes,
        common: &[],
        weights: vec![1.0; constraints.len()],
        constraints,
    };
    let ending = Induction { least_gain: induction.least_gain * LATE_COST, ..*induction };
    let (constraints, _) = grow(bare, &given, &ending, words, random, watcher);
    let pattern = |constraint: &Constraint| {
        let places: Vec<&str> = constraint.used().map(|class| names[class].as_str()).collect();
        match constraint.tier {
            ANY => format!("*{}", places.join(" ")),
            tier => format!("*{} on tier {}", places.join(" "), names[tier]),
        }
    };
    (constraints.iter().map(pattern).collect(), stop)
}

/// The constraints of the round that did best on the held-out words.
fn grow(
    mut grammar: Grammar<'_>,
    tiers: &[usize],
    induction: &Induction<'_>,
    held_out: &[Counted],
    random: &mut Random,
    watcher: Watcher<'_>,
) -> (Vec<Constraint>, Stop) {
    let Induction { words: training, most, least_gain, variance, .. } = *induction;
    let held_segments: f64 = held_out.iter().map(|(word, count)| word.len() as f64 * count).sum();
    let mut strings = grammar.strings().expect("it starts with constraints that fit");
    let lengths = Totals::of(&strings, training).lengths;
    // No grammar can have a lower loss than that of the list itself.
    let entropy = |(word, count): &Counted| count * libm::log(lengths[word.len()] / count);
    let entropy: f64 = training.iter().map(entropy).sum();

    let draws = DRAWS * (lengths.iter().sum::<f64>() / training.len() as f64).clamp(1.0, 10.0);

    let (mut best, mut lowest, mut idle, mut is_cramped) = (Vec::new(), f64::INFINITY, 0, false);
    loop {
        let (totals, count) = (Totals::of(&strings, training), grammar.constraints.len());
        totals.weigh(&mut grammar.weights, variance, false, &|| watcher.report(count as u64, None));
        let unexplained = totals.loss(&grammar.weights) - entropy;
        let loss = Totals::of(&strings, held_out).loss(&grammar.weights);
        if grammar.prune() {
            strings = grammar.strings().expect("fewer constraints take no more states");
        }
        idle = if loss < lowest - LEAST_HELP * held_segments { 0 } else { idle + 1 };
        if loss < lowest {
            (best, lowest) = (grammar.constraints.clone(), loss);
        }
        let room = most - grammar.constraints.len();
        if idle == PATIENCE || room == 0 {
            return (best, if room == 0 { Stop::Most } else { Stop::HeldOut });
        }

        let sample = strings.sample(&grammar.weights, &lengths, draws, random);
        is_cramped |= 4 * strings.size() > Strings::MOST_ARCS;
        (grammar, strings) = loop {
            let least = (least_gain * unexplained) as f32;
            let mut grown = grammar.clone();
            for offer in
                grammar.offers(tiers, [training, &sample], least, is_cramped).iter().take(room)
            {
                grown.constraints.push(offer.constraint);
                // The estimates overshoot, since each ignores the others.
                grown.weights.push(offer.weight / 2.0);
            }
            match grown.strings() {
                _ if grown.constraints == grammar.constraints => {
                    return (best, if is_cramped { Stop::Size } else { Stop::LeastGain });
                }
                Some(larger) => break (grown, larger),
                None if is_cramped => return (best, Stop::Size),
                None => is_cramped = true,
            }
        };
    }
}
