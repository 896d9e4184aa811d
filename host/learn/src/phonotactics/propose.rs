//! Proposing constraints: the sequences of classes that the words have far less than a grammar expects.

use super::Counted;
use super::classes::{ANY, Class, EDGE, UNUSED};
use rankle_data::rules::matcher::{Item, Sequence, Set};
use std::collections::BTreeSet;

/// How many of the best pairs of classes, and of the worst triples of segments, a search starts from.
const STARTS: usize = 12;
/// The most features that define a tier.
const TIER_FEATURES: usize = 2;
/// What each feature adds to the cost of a constraint, which starts at 1. A third class doubles it.
const FEATURE_COST: f32 = 0.25;

/// Up to three classes in a row on a tier. Unused places come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Constraint {
    pub tier: usize,
    pub places: [usize; 3],
}

impl Constraint {
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.places.into_iter().filter(|&class| class != UNUSED)
    }

    pub fn sequence(&self, classes: &[Class]) -> Sequence {
        let set = |class: usize| Set::from_iter(classes[class].members.iter().copied());
        let skipped = &set(ANY) - &set(self.tier);
        self.used()
            .map(|class| Item { set: &set(class) - &skipped, skipped: skipped.clone() })
            .collect()
    }
}

/// How often something is observed, and how often it is expected.
#[derive(Clone, Copy, Default)]
struct Tally([f32; 2]);

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, Self([observed, expected]): Self) {
        self.0 = [self.0[0] + observed, self.0[1] + expected];
    }
}

impl Tally {
    /// Observed over expected, with one more of each, so that small counts say little.
    fn ratio(self) -> f32 {
        ((self.0[0] + 1.0) / (self.0[1] + 1.0)).min(1.0)
    }

    /// About how far a constraint against it would raise the log likelihood.
    fn gain(self) -> f32 {
        let (Self([observed, expected]), ratio) = (self, self.ratio());
        if ratio < 1.0 { (observed + 1.0) * libm::logf(ratio) - observed + expected } else { 0.0 }
    }

    /// A bound on the gain that is quick to find. That of a sum is at most the sum of its parts'.
    fn most_gain(self) -> f32 {
        let Self([observed, expected]) = self;
        if observed < expected { (expected - observed).powi(2) / expected } else { 0.0 }
    }
}

/// The words, and strings that stand for what the grammar expects in their place.
pub(super) type Evidence<'a> = [&'a [Counted]; 2];

fn membership(class: &Class, symbols: usize) -> Vec<bool> {
    (0..symbols as u16).map(|symbol| class.members.contains(&symbol)).collect()
}

/// The classes that are not `known`, by how far segments that are neighbours only on their tier are
/// from what is expected. The most promising come first.
pub(super) fn new_tiers(
    classes: &[Class],
    known: &BTreeSet<usize>,
    evidence: Evidence<'_>,
) -> Vec<usize> {
    let symbols = classes[UNUSED].members.len();
    let surprise = |class: &Class| {
        let (is_on, mut pairs) =
            (membership(class, symbols), vec![Tally::default(); symbols * symbols]);
        for (side, words) in evidence.into_iter().enumerate() {
            for (word, count) in words.iter().filter(|(word, _)| word.len() > 2) {
                let mut latest: Option<(usize, usize)> = None;
                for (at, &segment) in
                    word.iter().enumerate().filter(|&(_, &s)| is_on[usize::from(s)])
                {
                    if let Some((_, before)) = latest.filter(|&(place, _)| place + 1 < at) {
                        pairs[before * symbols + usize::from(segment)].0[side] += *count as f32;
                    }
                    latest = Some((at, usize::from(segment)));
                }
            }
        }
        let beyond_chance = |pair: &Tally| pair.gain() - pair.0[1].min(1.0);
        pairs.iter().map(beyond_chance).sum::<f32>() / (class.members.len() as f32).sqrt()
    };
    let tiers = classes.iter().enumerate().filter(|(at, class)| {
        (1..=TIER_FEATURES).contains(&class.features.len())
            && !class.is_complement
            && !known.contains(at)
    });
    let mut tiers: Vec<(f32, usize)> = tiers.map(|(at, class)| (surprise(class), at)).collect();
    tiers.sort_by(|a, b| b.0.total_cmp(&a.0));
    tiers.into_iter().filter(|&(surprise, _)| surprise > 0.0).map(|(_, tier)| tier).collect()
}

/// A constraint that might be added.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub constraint: Constraint,
    /// Its gain over its cost, and the less the more exceptions it has.
    pub worth: f32,
    /// About how far it would raise the log likelihood.
    pub gain: f32,
    /// About the weight that it would have.
    pub weight: f64,
}

/// A class as it is on one tier.
struct Projected {
    class: usize,
    members: Vec<usize>,
    /// Its features, and one more for a complement.
    size: f32,
}

/// The tally of every three symbols in a row on one tier. A word has two edges before it.
pub(super) struct Trigrams {
    tier: usize,
    symbols: usize,
    cells: Vec<Tally>,
    /// The classes that differ on this tier.
    classes: Vec<Projected>,
    known: Vec<Constraint>,
}

/// A constraint's worth, and its places as indices into [`Trigrams::classes`].
type Found = (f32, [usize; 3]);

impl Trigrams {
    /// The table of a tier, for offering constraints that are not `known`.
    pub fn new(
        classes: &[Class],
        tier: usize,
        evidence: Evidence<'_>,
        known: &[Constraint],
    ) -> Self {
        let symbols = classes[UNUSED].members.len();
        let mut is_on = membership(&classes[tier], symbols);
        is_on[0] = true;
        // The table has only the symbols of the tier, which are numbered anew.
        let numbers: Vec<usize> =
            (0..=symbols).map(|end| is_on[..end].iter().filter(|&&is| is).count()).collect();
        let number =
            |&symbol: &u16| is_on[usize::from(symbol)].then_some(numbers[usize::from(symbol)]);
        let symbols = numbers[symbols];
        let mut cells = vec![Tally::default(); symbols.pow(3)];
        for (side, words) in evidence.into_iter().enumerate() {
            for (word, count) in words {
                let (mut first, mut second) = (0, 0);
                for third in word.iter().chain(&[0]).filter_map(number) {
                    cells[(first * symbols + second) * symbols + third].0[side] += *count as f32;
                    (first, second) = (second, third);
                }
            }
        }
        let mut seen = BTreeSet::from([Vec::new()]);
        let projected = classes.iter().enumerate().map(|(class, own)| Projected {
            class,
            members: own.members.iter().filter_map(number).collect(),
            size: (own.features.len() + usize::from(own.is_complement)) as f32,
        });
        let classes = projected.filter(|own| seen.insert(own.members.clone())).collect();
        Self { tier, symbols, cells, classes, known: known.to_vec() }
    }

    fn members(&self, class: usize) -> &[usize] {
        &self.classes[class].members
    }

    fn constraint(&self, places: [usize; 3]) -> Constraint {
        Constraint { tier: self.tier, places: places.map(|place| self.classes[place].class) }
    }

    /// What a gain is divided by, so that of two constraints that do as well the simpler wins.
    fn cost(&self, places: [usize; 3]) -> f32 {
        let size: f32 = places.into_iter().map(|place| self.classes[place].size).sum();
        (1.0 + FEATURE_COST * size) * if places[0] == UNUSED { 1.0 } else { 2.0 }
    }

    /// Whether unused places come first and edges are outermost. One class alone needs no tier.
    fn is_sound(&self, places: [usize; 3]) -> bool {
        match places {
            [_, _, UNUSED] | [_, UNUSED, EDGE] => false,
            [UNUSED, UNUSED, _] => self.tier == ANY,
            [first, UNUSED | EDGE, _] => first == UNUSED,
            _ => true,
        }
    }

    /// The tally of each symbol in the place `free`, with the classes of the other two.
    fn margin(&self, places: [usize; 3], free: usize) -> Vec<Tally> {
        let strides = [self.symbols * self.symbols, self.symbols, 1];
        let [one, other] = [[1, 2], [0, 2], [0, 1]][free];
        let mut margin = vec![Tally::default(); self.symbols];
        for a in self.members(places[one]) {
            for b in self.members(places[other]) {
                let cells = self.cells[a * strides[one] + b * strides[other]..].iter();
                margin
                    .iter_mut()
                    .zip(cells.step_by(strides[free]))
                    .for_each(|(sum, &cell)| *sum += cell);
            }
        }
        margin
    }

    /// The best of `best` and of the constraints with any class in the place `free`.
    fn vary(
        &self,
        mut places: [usize; 3],
        free: usize,
        margin: &[Tally],
        mut best: Found,
    ) -> Found {
        let most: f32 = margin.iter().map(|tally| tally.most_gain()).sum();
        for (class, Projected { members, .. }) in self.classes.iter().enumerate() {
            places[free] = class;
            let least = best.0 * self.cost(places);
            if most > least {
                let mut tally = Tally::default();
                members.iter().for_each(|&member| tally += margin[member]);
                if tally.most_gain() > least && self.is_sound(places) {
                    let worth = tally.gain() * (1.0 - tally.ratio()).powi(2) / self.cost(places);
                    if worth > best.0 && !self.known.contains(&self.constraint(places)) {
                        best = (worth, places);
                    }
                }
            }
        }
        best
    }

    /// The best pairs of classes, each with another first class. All pairs are tried.
    fn best_pairs(&self) -> Vec<Found> {
        let mut pairs = vec![Tally::default(); self.symbols * self.symbols];
        for slice in self.cells.chunks(pairs.len()) {
            pairs.iter_mut().zip(slice).for_each(|(sum, &cell)| *sum += cell);
        }
        let mut best: Vec<Found> = Vec::new();
        for class in 0..self.classes.len() {
            let mut margin = vec![Tally::default(); self.symbols];
            for member in self.members(class) {
                let row = &pairs[member * self.symbols..];
                margin.iter_mut().zip(row).for_each(|(sum, &cell)| *sum += cell);
            }
            let least = best.get(STARTS - 1).map_or(0.0, |found| found.0);
            let found = self.vary([UNUSED, class, UNUSED], 2, &margin, (least, [UNUSED; 3]));
            if found.0 > least {
                best.insert(best.partition_point(|other| other.0 >= found.0), found);
                best.truncate(STARTS);
            }
        }
        best
    }

    /// The narrowest classes around the triples of symbols that are most amiss.
    fn worst_cells(&self) -> Vec<[usize; 3]> {
        let mut cells: Vec<(f32, usize)> =
            self.cells.iter().map(|cell| cell.most_gain()).zip(0..).collect();
        cells.retain(|&(gain, _)| gain > 0.0);
        if cells.len() > STARTS {
            cells.select_nth_unstable_by(STARTS, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        }
        let narrowest = |symbol: usize| {
            let holding = (0..self.classes.len()).filter(|&at| self.members(at).contains(&symbol));
            holding.min_by_key(|&at| self.members(at).len()).unwrap_or(UNUSED)
        };
        let symbols =
            |cell: usize| [2, 1, 0].map(|power| cell / self.symbols.pow(power) % self.symbols);
        cells.iter().take(STARTS).map(|&(_, cell)| symbols(cell).map(narrowest)).collect()
    }

    /// Changes one class at a time, for as long as that makes a better constraint.
    fn climb(&self, start: [usize; 3]) -> Found {
        let (mut best, mut unchanged) = ((0.0, start), 0);
        for free in [0, 2, 1].into_iter().cycle() {
            let found = self.vary(best.1, free, &self.margin(best.1, free), best);
            unchanged = if found.1 == best.1 { unchanged + 1 } else { 1 };
            best = found;
            if unchanged == 3 {
                break;
            }
        }
        best
    }

    /// The worthiest constraint of up to three classes, or of only two. From then on the table
    /// expects as little of what that marks as was observed.
    pub fn offer(&mut self, allows_three: bool) -> Option<Offer> {
        let mut found = self.best_pairs();
        if allows_three {
            let longer =
                found.iter().flat_map(|&(_, [_, a, b])| [[ANY, a, b], [a, b, ANY], [a, ANY, b]]);
            let starts: BTreeSet<_> = longer.chain(self.worst_cells()).collect();
            found.extend(starts.into_iter().map(|start| self.climb(start)));
        }
        let best =
            found.into_iter().reduce(|best, other| if other.0 > best.0 { other } else { best });
        let (worth, places) = best.filter(|best| best.0 > 0.0)?;

        let [firsts, seconds, thirds] = places.map(|class| self.members(class));
        let mut marked = Vec::new();
        for (a, b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
            marked.extend(thirds.iter().map(|c| (a * self.symbols + b) * self.symbols + c));
        }
        let mut tally = Tally::default();
        marked.iter().for_each(|&cell| tally += self.cells[cell]);
        marked.iter().for_each(|&cell| self.cells[cell].0[1] *= tally.ratio());
        let constraint = self.constraint(places);
        self.known.push(constraint);
        Some(Offer {
            constraint,
            worth,
            gain: tally.gain(),
            weight: -libm::log(tally.ratio().into()),
        })
    }
}
