//! Proposing constraints: class n-grams observed far less often than the grammar expects.

use super::Counted;
use super::classes::{ANY, Class, EDGE, UNUSED};
use rankle_data::rules::matcher::{Item, Sequence, Set};
use std::collections::BTreeSet;

/// Hill climbing starts from this many class bigrams, and as many segment trigrams.
const STARTS: usize = 12;
/// A constraint's complexity cost is 1 + `FEATURE_COST` × its features, doubled for a trigram.
const FEATURE_COST: f32 = 0.25;

/// An n-gram of up to three classes on a tier, as indices of classes. A shorter one is padded on
/// the left with [`UNUSED`].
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

/// The observed count O and the expected count E of a pattern.
#[derive(Clone, Copy, Default)]
struct ObservedExpected([f32; 2]);

impl std::ops::AddAssign for ObservedExpected {
    fn add_assign(&mut self, Self([observed, expected]): Self) {
        self.0 = [self.0[0] + observed, self.0[1] + expected];
    }
}

impl ObservedExpected {
    /// The smoothed O/E ratio: (O + 1) / (E + 1), capped at 1.
    fn ratio(self) -> f32 {
        ((self.0[0] + 1.0) / (self.0[1] + 1.0)).min(1.0)
    }

    /// The estimated gain in log likelihood from a constraint against this pattern, by a Poisson
    /// model: (O + 1) log ratio − O + E.
    fn gain(self) -> f32 {
        let (Self([observed, expected]), ratio) = (self, self.ratio());
        if ratio < 1.0 { (observed + 1.0) * libm::logf(ratio) - observed + expected } else { 0.0 }
    }

    /// A cheap upper bound on the gain: (E − O)² / E.
    fn most_gain(self) -> f32 {
        let Self([observed, expected]) = self;
        if observed < expected { (expected - observed).powi(2) / expected } else { 0.0 }
    }

    /// An upper bound on gain × (1 − O/E)²: E (1 − O/E)⁴. It is subadditive, so its sum over symbols bounds that of
    /// any class.
    fn most_merit(self) -> f32 {
        let Self([observed, expected]) = self;
        if observed < expected { expected * (1.0 - observed / expected).powi(4) } else { 0.0 }
    }
}

/// For each eight of `tallies`, the sum of each subset of them. A class's sum then takes one look-up for each byte of
/// its bit set (the method of Four Russians).
fn subset_sums(tallies: &[ObservedExpected]) -> Vec<[ObservedExpected; 256]> {
    let mut all = vec![[ObservedExpected::default(); 256]; tallies.len().div_ceil(8)];
    for (sums, eight) in all.iter_mut().zip(tallies.chunks(8)) {
        for (bit, &tally) in eight.iter().enumerate() {
            sums.copy_within(..1 << bit, 1 << bit);
            sums[1 << bit..2 << bit].iter_mut().for_each(|sum| *sum += tally);
        }
    }
    all
}

/// The observed words, and a sample from the current grammar that supplies the expected counts.
pub(super) type Samples<'a> = [&'a [Counted]; 2];

fn membership(class: &Class, symbols: usize) -> Vec<bool> {
    (0..symbols as u16).map(|symbol| class.members.contains(&symbol)).collect()
}

/// A constraint that might be added.
#[derive(Clone, Copy)]
pub(super) struct Proposal {
    pub constraint: Constraint,
    /// The sort key: gain × (1 − O/E)² / cost, which favours simple constraints with a low O/E.
    pub merit: f32,
    /// The estimated gain in log likelihood.
    pub gain: f32,
    /// The estimated weight, −log(O/E).
    pub weight: f64,
}

/// A class restricted to the segments of one tier.
struct Projected {
    class: usize,
    members: Vec<usize>,
    /// [`Class::size`].
    size: f32,
}

/// The observed and expected count of every trigram of symbols on one tier. Each word is padded
/// with two edges before it and one after.
pub(super) struct Trigrams {
    pub tier: usize,
    symbols: usize,
    cells: Vec<ObservedExpected>,
    /// The classes that are distinct and not empty when restricted to this tier.
    classes: Vec<Projected>,
    /// The members of each of `classes`, as ⌈`symbols` / 8⌉ bytes.
    member_bits: Vec<u8>,
    known: Vec<Constraint>,
}

/// A constraint's merit, and its places as indices into [`Trigrams::classes`].
type Found = (f32, [usize; 3]);

impl Trigrams {
    /// Counts the trigrams on `tier`. Constraints in `known` will not be proposed again.
    pub fn new(classes: &[Class], tier: usize, samples: Samples<'_>, known: &[Constraint]) -> Self {
        Self::counting(classes, tier, samples, known, |word, count| {
            let (mut first, mut second) = (0, 0);
            for third in word.iter().map(|&(_, symbol)| symbol).chain([0]) {
                count([first, second, third]);
                (first, second) = (second, third);
            }
        })
    }

    /// Counts, as if they were bigrams, the pairs of segments that have from 1 to `most_between` others between them.
    pub fn of_distant_pairs(classes: &[Class], most_between: usize, samples: Samples<'_>) -> Self {
        Self::counting(classes, ANY, samples, &[], |word, count| {
            for &(at, first) in word {
                word.iter()
                    .skip(at + 2)
                    .take(most_between)
                    .for_each(|&(_, second)| count([0, first, second]));
            }
        })
    }

    /// Counts the bigrams on `tier` whose segments are no neighbours in the word. Only a tier can explain these.
    pub fn of_tier_pairs(classes: &[Class], tier: usize, samples: Samples<'_>) -> Self {
        Self::counting(classes, tier, samples, &[], |word, count| {
            let apart = word.windows(2).filter(|pair| pair[0].0 + 1 < pair[1].0);
            apart.for_each(|pair| count([0, pair[0].1, pair[1].1]));
        })
    }

    /// `each_trigram` gets a word's symbols on `tier`, each after its position in the word, and calls its second argument with each trigram to count.
    fn counting(
        classes: &[Class],
        tier: usize,
        samples: Samples<'_>,
        known: &[Constraint],
        each_trigram: impl Fn(&[(usize, usize)], &mut dyn FnMut([usize; 3])),
    ) -> Self {
        let symbols = classes[UNUSED].members.len();
        let mut is_on = membership(&classes[tier], symbols);
        is_on[0] = true;
        // Renumber the tier's symbols from 0, so that the table has no cells for the others.
        let numbers: Vec<usize> =
            (0..=symbols).map(|end| is_on[..end].iter().filter(|&&is| is).count()).collect();
        let number =
            |&symbol: &u16| is_on[usize::from(symbol)].then_some(numbers[usize::from(symbol)]);
        let symbols = numbers[symbols];
        let (mut cells, mut projected) =
            (vec![ObservedExpected::default(); symbols.pow(3)], Vec::new());
        for (side, words) in samples.into_iter().enumerate() {
            for (word, count) in words {
                projected.clear();
                projected.extend(
                    word.iter().enumerate().filter_map(|(at, symbol)| Some((at, number(symbol)?))),
                );
                each_trigram(&projected, &mut |[first, second, third]| {
                    cells[(first * symbols + second) * symbols + third].0[side] += *count as f32;
                });
            }
        }
        let mut seen = BTreeSet::from([Vec::new()]);
        let projected = classes.iter().enumerate().map(|(class, own)| Projected {
            class,
            members: own.members.iter().filter_map(number).collect(),
            size: own.size() as f32,
        });
        let classes: Vec<Projected> =
            projected.filter(|own| seen.insert(own.members.clone())).collect();
        let mut member_bits = vec![0; classes.len() * symbols.div_ceil(8)];
        for (bytes, class) in member_bits.chunks_mut(symbols.div_ceil(8)).zip(&classes) {
            class.members.iter().for_each(|member| bytes[member / 8] |= 1 << (member % 8));
        }
        Self { tier, symbols, cells, classes, member_bits, known: known.to_vec() }
    }

    fn members(&self, class: usize) -> &[usize] {
        &self.classes[class].members
    }

    fn constraint(&self, places: [usize; 3]) -> Constraint {
        Constraint { tier: self.tier, places: places.map(|place| self.classes[place].class) }
    }

    /// The complexity cost that divides a gain, so that simpler constraints are preferred.
    fn cost(&self, places: [usize; 3]) -> f32 {
        let size: f32 = places.into_iter().map(|place| self.classes[place].size).sum();
        (1.0 + FEATURE_COST * size) * if places[0] == UNUSED { 1.0 } else { 2.0 }
    }

    /// Whether `places` is well formed: padding only on the left, and edges only at the ends. A
    /// single class is allowed only on the default tier.
    fn is_sound(&self, places: [usize; 3]) -> bool {
        match places {
            [_, _, UNUSED] | [_, UNUSED, EDGE] => false,
            [UNUSED, UNUSED, _] => self.tier == ANY,
            [first, UNUSED | EDGE, _] => first == UNUSED,
            _ => true,
        }
    }

    /// The counts for each symbol at position `free`, summed over the classes at the other two.
    fn margin(&self, places: [usize; 3], free: usize) -> Vec<ObservedExpected> {
        let strides = [self.symbols * self.symbols, self.symbols, 1];
        let [one, other] = [[1, 2], [0, 2], [0, 1]][free];
        let mut margin = vec![ObservedExpected::default(); self.symbols];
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

    /// Tries every class at position `free` with its `margin`, and returns `best` or a better one.
    fn vary(
        &self,
        mut places: [usize; 3],
        free: usize,
        margin: &[ObservedExpected],
        mut best: Found,
    ) -> Found {
        let most: f32 = margin.iter().map(|tally| tally.most_merit()).sum();
        places[free] = UNUSED;
        if most <= best.0 * self.cost(places) {
            return best;
        }
        let sums = subset_sums(margin);
        for (class, bytes) in self.member_bits.chunks(sums.len()).enumerate() {
            let mut tally = ObservedExpected::default();
            sums.iter().zip(bytes).for_each(|(sums, &byte)| tally += sums[usize::from(byte)]);
            places[free] = class;
            if tally.most_merit() > best.0 * self.cost(places) && self.is_sound(places) {
                let merit = tally.gain() * (1.0 - tally.ratio()).powi(2) / self.cost(places);
                if merit > best.0 && !self.known.contains(&self.constraint(places)) {
                    best = (merit, places);
                }
            }
        }
        best
    }

    /// The best [`STARTS`] bigrams of classes with a merit above `least`, at most one per first class, by exhaustive search.
    fn best_pairs(&self, least: f32) -> Vec<Found> {
        let mut pairs = vec![ObservedExpected::default(); self.symbols * self.symbols];
        for slice in self.cells.chunks(pairs.len()) {
            pairs.iter_mut().zip(slice).for_each(|(sum, &cell)| *sum += cell);
        }
        let mut best: Vec<Found> = Vec::new();
        for class in 0..self.classes.len() {
            let mut margin = vec![ObservedExpected::default(); self.symbols];
            for member in self.members(class) {
                let row = &pairs[member * self.symbols..];
                margin.iter_mut().zip(row).for_each(|(sum, &cell)| *sum += cell);
            }
            let least = best.get(STARTS - 1).map_or(least, |found| found.0);
            let found = self.vary([UNUSED, class, UNUSED], 2, &margin, (least, [UNUSED; 3]));
            if found.0 > least {
                best.insert(best.partition_point(|other| other.0 >= found.0), found);
                best.truncate(STARTS);
            }
        }
        best
    }

    /// For each of the most under-attested trigrams, the smallest classes containing its symbols.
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

    /// Coordinate ascent: changes one position's class at a time, until no change raises the merit.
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

    /// The best constraint with a merit above `least`: of three classes at most, or two unless `allows_three`. Then scales E by
    /// O/E for the trigrams that it marks, so that the next proposal explains something else.
    pub fn propose(&mut self, allows_three: bool, least: f32) -> Option<Proposal> {
        // A weak bigram may still be the start of a good trigram.
        let mut found = self.best_pairs(if allows_three { 0.0 } else { least });
        if allows_three {
            let longer =
                found.iter().flat_map(|&(_, [_, a, b])| [[ANY, a, b], [a, b, ANY], [a, ANY, b]]);
            let starts: BTreeSet<_> = longer.chain(self.worst_cells()).collect();
            found.extend(starts.into_iter().map(|start| self.climb(start)));
        }
        let best =
            found.into_iter().reduce(|best, other| if other.0 > best.0 { other } else { best });
        let (merit, places) = best.filter(|best| best.0 > least)?;

        let [firsts, seconds, thirds] = places.map(|class| self.members(class));
        let mut marked = Vec::new();
        for (a, b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
            marked.extend(thirds.iter().map(|c| (a * self.symbols + b) * self.symbols + c));
        }
        let mut tally = ObservedExpected::default();
        marked.iter().for_each(|&cell| tally += self.cells[cell]);
        marked.iter().for_each(|&cell| self.cells[cell].0[1] *= tally.ratio());
        let constraint = self.constraint(places);
        self.known.push(constraint);
        Some(Proposal {
            constraint,
            merit,
            gain: tally.gain(),
            weight: -libm::log(tally.ratio().into()),
        })
    }
}
