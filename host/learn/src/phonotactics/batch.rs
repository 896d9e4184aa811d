//! Choosing the next few constraints: on a tier that the grammar has, or on a new one.

use super::classes::{ANY, Class};
use super::propose::{Constraint, Proposal, Samples, Trigrams};
use super::tiers;
use rankle_data::Watcher;
use std::collections::BTreeSet;

/// The limit on the constraints that are added between two fits of the weights.
const BATCH: usize = 4;
/// The limit on the tiers that are found, since each multiplies the automaton's states.
const MOST_TIERS: usize = 3;
/// For the same reason, a new tier's merit is divided by 1 + `TIER_COST` × its segments × the tiers so far.
const TIER_COST: f32 = 0.07;
/// A bigram on a tier is added on this much merit, however small a share that is of all that is unexplained, if it is
/// [strict](Search::is_strict). The segments of a harmony are often rare.
const TIER_MERIT: f32 = 6.0;
/// A bigram is strict if O/E is below `SMALL_RATIO` on a tier of up to `SMALL_TIER` segments, or below `LARGE_RATIO` on
/// a larger one. Every language has many weak tendencies among its consonants.
const SMALL_TIER: usize = 10;
const SMALL_RATIO: f64 = 0.55;
const LARGE_RATIO: f64 = 0.1;
/// A distant pair suggests tiers if it has this share of the merit of the best other constraint. Such a table also counts
/// pairs that are not neighbours on the right tier, so it understates the merit.
const SUGGESTION: f32 = 0.3;

/// The search of one round.
pub(super) struct Search<'a> {
    pub classes: &'a [Class],
    /// The grammar so far.
    pub constraints: &'a [Constraint],
    pub samples: Samples<'a>,
    /// The merit that a constraint must exceed, unless it is strict.
    pub least: f32,
    pub seeks_tiers: bool,
    /// Whether the automaton is so large that new tiers and trigrams are left out.
    pub is_large: bool,
    pub watcher: Watcher<'a>,
}

fn merit<'a>(proposals: impl IntoIterator<Item = &'a Proposal>) -> f32 {
    proposals.into_iter().map(|own| own.merit).sum()
}

fn gain(proposals: &[Proposal]) -> f32 {
    proposals.iter().map(|own| own.gain).sum()
}

/// The batch with the highest `score`, or the first of several such.
fn best(
    batches: impl Iterator<Item = Vec<Proposal>>,
    score: impl Fn(&[Proposal]) -> f32,
) -> Vec<Proposal> {
    batches
        .reduce(|best, other| if score(&other) > score(&best) { other } else { best })
        .unwrap_or_default()
}

impl Search<'_> {
    /// The merit that a strict bigram on a tier must exceed.
    fn least_on_tier(&self) -> f32 {
        if self.seeks_tiers { self.least.min(TIER_MERIT) } else { self.least }
    }

    fn is_strict(&self, Proposal { constraint, weight, .. }: &Proposal) -> bool {
        let is_small = self.classes[constraint.tier].members.len() <= SMALL_TIER;
        constraint.used().count() == 2
            && libm::exp(-weight) < if is_small { SMALL_RATIO } else { LARGE_RATIO }
    }

    /// Up to [`BATCH`] constraints from one `table`.
    fn batch(&self, mut table: Trigrams, allows_three: bool) -> Vec<Proposal> {
        let least = if table.tier == ANY { self.least } else { self.least_on_tier() };
        let rounds = (0..BATCH).take_while(|_| !self.watcher.is_cancelled());
        rounds
            .map_while(|_| table.propose(allows_three, least))
            .take_while(|own| own.merit > self.least || self.is_strict(own))
            .collect()
    }

    fn on_tier(&self, tier: usize, allows_three: bool) -> Vec<Proposal> {
        self.batch(Trigrams::new(self.classes, tier, self.samples, self.constraints), allows_three)
    }

    /// The next constraints. All are on one tier, since the counts of separate tiers would miss their overlap. `given`
    /// are the user's tiers.
    pub fn next_batch(&self, given: &[usize]) -> Vec<Proposal> {
        let used = self.constraints.iter().map(|own| own.tier);
        let known: BTreeSet<usize> = used.chain(given.iter().copied()).chain([ANY]).collect();
        let mut usual =
            best(known.iter().map(|&tier| self.on_tier(tier, !self.is_large)), |own| merit(own));
        if self.is_large || !self.seeks_tiers || known.len() > MOST_TIERS + given.len() {
            return usual;
        }

        // Judge each suggested tier by the pairs that only a tier can see. Choose among them mainly by gain and not by
        // merit: the right tier explains most, even if its constraints are not the simplest.
        let least =
            SUGGESTION * usual.first().map_or(0.0, |own| own.merit).max(2.0 * self.least_on_tier());
        let suggested = tiers::suggested(self.classes, &known, self.samples, least).into_iter();
        let cost =
            |tier: usize| 1.0 + TIER_COST * (self.classes[tier].members.len() * known.len()) as f32;
        let if_worthy = |tier: usize| {
            let batch =
                self.batch(Trigrams::of_tier_pairs(self.classes, tier, self.samples), false);
            let strict = merit(batch.iter().filter(|own| self.is_strict(own)));
            (merit(&batch) > self.least * cost(tier) || strict > self.least_on_tier() * cost(tier))
                .then_some(batch)
        };
        let distant = best(suggested.filter_map(if_worthy), |own| {
            gain(own) / (10 + self.classes[own[0].constraint.tier].size()) as f32
        });
        let Some(tier) = distant.first().map(|own| own.constraint.tier) else { return usual };
        let new = self.on_tier(tier, false);
        if new.is_empty() {
            return usual;
        }
        // Put off the trigrams that gain less than the tier, since `X [] Y` would absorb a part of its gain.
        usual.retain(|own| own.constraint.used().count() < 3 || own.gain > gain(&distant));
        if merit(&distant) > merit(&usual) * cost(tier) { new } else { usual }
    }
}
