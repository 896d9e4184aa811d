//! The data as winner-loser pairs, without those that cannot matter.

use crate::analysis::ranking::conditions::Conditions;
use crate::analysis::ranking::{self, Reason};
use indexmap::IndexMap;
use rankle::grammar::pairs::{Pair, Pairs};
use rankle::{Tableau, bits};
use rankle_data::dataset::{Datum, Parse};
use rankle_data::{Dataset, Error, Order, Result, Watcher};
use std::ops::Range;

/// Merged data with the same winner-loser pairs. A form is right if one parse wins all its pairs.
pub(super) struct Form {
    pub weight: f64,
    /// The range of pair indices of each parse. The ranges are consecutive.
    pub parses: Vec<Range<usize>>,
}

impl Form {
    pub fn pairs(&self) -> Range<usize> {
        self.parses[0].start..self.parses[self.parses.len() - 1].end
    }
}

pub(super) struct Problem {
    pub constraints: usize,
    /// The forms that some rankings may get right and others wrong.
    pub forms: Vec<Form>,
    /// The total weight of the forms that a single rival harmonically bounds.
    pub bounded: f64,
    /// For each pair: the index of its form, and of its parse within that form.
    pub owners: Vec<(usize, usize)>,
    /// Two error totals that differ by less than this count as equal.
    pub tolerance: f64,
    /// Whether all weights are whole numbers, and so are all errors.
    pub whole: bool,
    /// The indices of the pairs that encode a-priori rankings.
    pub given: Range<usize>,
    words: Vec<u32>,
}

/// The pairs of one parse, concatenated in the layout of [`Pairs`].
type ParsePairs = Vec<u32>;

impl Problem {
    pub fn new(dataset: &Dataset, a_priori: &[[u32; 2]], watcher: Watcher<'_>) -> Result<Self> {
        let (constraints, tableaux) = (dataset.constraints.len(), ranking::views(dataset));
        let mut merged = IndexMap::<Vec<ParsePairs>, f64>::new();
        for datum in &dataset.data {
            watcher.check()?;
            *merged.entry(pairs_of_parses(&tableaux, datum)).or_default() += datum.frequency;
        }
        let total: f64 = merged.values().sum();
        let given = ranking::given(dataset, a_priori)?;
        if !Conditions::of(&tableaux, given.iter().copied()).rank(|_, _| ()).is_consistent() {
            return Err(Error::input("the a-priori rankings form a cycle", "take one of them out"));
        }

        let mut problem = Self {
            constraints,
            forms: Vec::new(),
            bounded: merged.get(&Vec::new()).copied().unwrap_or_default(),
            owners: Vec::new(),
            tolerance: total * 1e-12,
            whole: merged.values().all(|weight| weight.fract() == 0.0),
            given: 0..given.len(),
            words: Vec::new(),
        };
        // Enforce each a-priori ranking as a pseudo-observation that outweighs all the data.
        for reason in given {
            problem.push(&[written(&tableaux, reason)], 2.0 * total);
        }
        for (parses, weight) in merged {
            if !parses.is_empty() && !parses.iter().any(Vec::is_empty) {
                problem.push(&parses, weight);
            }
        }
        Ok(problem)
    }

    fn push(&mut self, parses: &[ParsePairs], weight: f64) {
        let mut form = Form { weight, parses: Vec::new() };
        for parse in parses {
            let first = self.owners.len();
            self.words.extend(parse);
            let end = self.words.len() / Pairs::width(self.constraints);
            self.owners.resize(end, (self.forms.len(), form.parses.len()));
            form.parses.push(first..end);
        }
        self.forms.push(form);
    }

    pub fn pair(&self, pair: usize) -> Pair<'_> {
        Pairs::new(self.constraints, &self.words).get(pair)
    }

    pub fn words_of(&self, pair: usize) -> &[u32] {
        rankle::memory::row(&self.words, Pairs::width(self.constraints), pair)
    }

    /// For each constraint, the pairs in whose set `side(pair)` it occurs: their Ws, or their Ls.
    pub fn index(&self, side: impl Fn(Pair<'_>) -> &[u32]) -> Vec<Vec<usize>> {
        let mut index = vec![Vec::new(); self.constraints];
        for pair in 0..self.owners.len() {
            bits::members(side(self.pair(pair)))
                .for_each(|constraint| index[constraint].push(pair));
        }
        index
    }

    /// Whether `pair`'s highest W outranks its highest L. `places` has ranks, with 0 on top.
    pub fn holds(&self, pair: usize, places: &[usize]) -> bool {
        let Pair { for_winner, for_loser } = self.pair(pair);
        highest(for_winner, places) < highest(for_loser, places)
    }

    /// The pair indices of the first parse of `form` that wins all its pairs under the ranks `places`.
    pub fn winning_parse(&self, form: &Form, places: &[usize]) -> Option<Range<usize>> {
        let wins = |parse: &&Range<usize>| (*parse).clone().all(|pair| self.holds(pair, places));
        form.parses.iter().find(wins).cloned()
    }

    /// The total weight of the forms that the ranking `order` (highest constraint first) gets wrong.
    pub fn errors(&self, order: &[usize]) -> f64 {
        let places = places(order);
        let wrong = self.forms.iter().filter(|form| self.winning_parse(form, &places).is_none());
        wrong.map(|form| form.weight).sum()
    }
}

/// Inverts the permutation `order`: entry c is the rank of constraint c, with 0 on top.
pub(super) fn places(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &constraint)| places[constraint] = place);
    places
}

/// The smallest rank in `places` of a member of `set`, or `usize::MAX` if it is empty.
pub(super) fn highest(set: &[u32], places: &[usize]) -> usize {
    bits::members(set).map(|constraint| places[constraint]).min().unwrap_or(usize::MAX)
}

fn written(tableaux: &[Tableau<'_>], reason: Reason) -> Vec<u32> {
    let mut pair = vec![0; Pairs::width(tableaux[0].constraints())];
    reason.write(tableaux, &mut pair);
    pair
}

/// The pairs that each parse of `datum` must win, without those that another single pair entails. A
/// parse that one rival harmonically bounds is left out. The datum's other parses are not rivals,
/// since the datum is right if any of them wins.
fn pairs_of_parses(tableaux: &[Tableau<'_>], datum: &Datum) -> Vec<ParsePairs> {
    let half = bits::words(tableaux[0].constraints());
    let within = |a: &[u32], b: &[u32]| a.iter().zip(b).all(|(a, b)| a & !b == 0);
    // Pair a entails pair b if a's Ws are a subset of b's, and b's Ls are a subset of a's.
    let entails =
        |a: &[u32], b: &[u32]| within(&a[..half], &b[..half]) && within(&b[half..], &a[half..]);
    let pairs_of = |parse: &Parse| {
        let (tableau, winner) = (parse.tableau, parse.candidate);
        let mut pairs: Vec<Vec<u32>> = Vec::new();
        for loser in 0..tableaux[tableau].candidates() {
            let pair = written(tableaux, Reason::Pair { tableau, winner, loser });
            let is_parse = |other: &Parse| (other.tableau, other.candidate) == (tableau, loser);
            if bits::is_empty(&pair[half..]) || datum.parses.iter().any(is_parse) {
                continue;
            }
            if bits::is_empty(&pair[..half]) {
                return None;
            }
            if !pairs.iter().any(|held| entails(held, &pair)) {
                pairs.retain(|held| !entails(&pair, held));
                pairs.push(pair);
            }
        }
        pairs.order();
        Some(pairs.concat())
    };
    datum.parses.iter().filter_map(pairs_of).collect()
}
