//! The candidates that are left as constraints are applied one after another.

use super::ranking::rivals::{Part, Rivals, is_single, places};
use indexmap::IndexMap;
use rankle::Tableau;
use rankle::{Grammar, Random};
use rankle_data::Result;
use std::ops::Range;

/// The candidates of a long tableau, and the most with few marks that are tried as bounds on them.
const LONG: usize = 128;
const LIKELY_BOUNDS: usize = 2048;

/// The candidates that some ranking lets win, in file order, grouped where their marks are equal.
pub(super) fn contenders(tableau: &Tableau<'_>) -> Vec<Vec<usize>> {
    let constraints: Vec<usize> = (0..tableau.constraints()).collect();
    let mut hopeful: Vec<usize> = (0..tableau.candidates()).collect();
    // In a long tableau, a few good candidates bound most of the others.
    if hopeful.len() >= LONG {
        let totals: Vec<f32> = hopeful.iter().map(|&row| tableau.row(row).iter().sum()).collect();
        let mut best = hopeful.clone();
        best.sort_unstable_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        best.truncate(LIKELY_BOUNDS.min(hopeful.len() / 4));
        let best = Rivals::new(*tableau, best);
        hopeful.retain(|&candidate| best.first_bound(candidate).is_none());
    }
    let rivals = Rivals::new(*tableau, hopeful);
    named(&rivals, contenders_among(&rivals, rivals.all(), &constraints))
}

/// The marks of `candidates` beyond those of the tableau's first, as something to hash.
pub(super) fn differences(tableau: &Tableau<'_>, candidates: Range<usize>) -> Vec<u64> {
    let marks =
        candidates.flat_map(|candidate| tableau.row(candidate).iter().zip(tableau.row(0).iter()));
    // Adding 0 makes one number of the two zeros.
    marks.map(|(mark, first)| (f64::from(mark) - f64::from(first) + 0.0).to_bits()).collect()
}

/// All the candidates, grouped where their marks are equal.
pub(super) fn distinct(tableau: &Tableau<'_>) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    for candidate in 0..tableau.candidates() {
        groups.entry(differences(tableau, candidate..candidate + 1)).or_default().push(candidate);
    }
    groups.into_values().collect()
}

/// One candidate of each group.
pub(super) fn firsts(groups: &[Vec<usize>]) -> Vec<usize> {
    groups.iter().map(|group| group[0]).collect()
}

/// The [`contenders`] under the rankings that keep to `strata`, and the constraints whose order
/// chooses among them.
pub fn contenders_under<'a>(
    tableau: &Tableau<'_>,
    strata: impl Iterator<Item = &'a [usize]>,
) -> (Vec<Vec<usize>>, Vec<usize>) {
    let rivals = Rivals::new(*tableau, (0..tableau.candidates()).collect());
    let (mut groups, mut deciding) = (vec![rivals.all()], Vec::new());
    for stratum in strata {
        for alive in std::mem::take(&mut groups) {
            let left = contenders_among(&rivals, alive, stratum);
            deciding.extend(stratum.iter().filter(|&&constraint| {
                let mark = |group| places(group).next().map(|row| tableau.mark(row, constraint));
                left.iter().any(|group| mark(group) != mark(&left[0]))
            }));
            groups.extend(left);
        }
    }
    deciding.sort_unstable();
    deciding.dedup();
    (named(&rivals, groups), deciding)
}

/// The candidates of each set, in file order.
fn named(rivals: &Rivals<'_>, sets: Vec<Vec<Part>>) -> Vec<Vec<usize>> {
    let candidates = |set: Vec<Part>| places(&set).map(|place| rivals.candidates[place]).collect();
    let mut groups: Vec<Vec<usize>> = sets.into_iter().map(candidates).collect();
    groups.sort_unstable();
    groups
}

/// A set of survivors on the way down from all the candidates.
struct Visit {
    /// Where its parts begin.
    start: usize,
    /// The place of the constraint to try next, and how many are left to try.
    next: usize,
    untried: usize,
    /// Whether no constraint has told its members apart.
    is_tied: bool,
}

/// Those of `parts` that survive some order of `constraints`, grouped where their marks are equal.
///
/// It never hurts a candidate to rank next a constraint that it survives. So each candidate follows
/// the first such constraint, and is harmonically bounded if there is none.
fn contenders_among(
    rivals: &Rivals<'_>,
    mut parts: Vec<Part>,
    constraints: &[usize],
) -> Vec<Vec<Part>> {
    let (mut groups, mut best) = (Vec::new(), Vec::new());
    // In each block, the rows whose fate is known.
    let mut settled = vec![0u64; parts.last().map_or(0, |part| part.block + 1)];
    let visit = |start, next, set: &[Part]| {
        let untried = if is_single(set) { 0 } else { constraints.len() };
        Visit { start, next, untried, is_tied: true }
    };
    let mut path = vec![visit(0, 0, &parts)];
    while let Some(here) = path.last_mut() {
        let alive = &parts[here.start..];
        let is_open = |set: &[Part]| set.iter().any(|part| part.rows & !settled[part.block] != 0);
        if here.untried == 0 || !is_open(alive) {
            groups.extend(here.is_tied.then(|| alive.to_vec()));
            parts.drain(here.start..).for_each(|part| settled[part.block] |= part.rows);
            path.pop();
            continue;
        }
        let constraint = constraints[here.next];
        here.next = if here.next + 1 == constraints.len() { 0 } else { here.next + 1 };
        here.untried -= 1;
        if rivals.narrow(alive, constraint, &mut best) {
            here.is_tied = false;
            if is_open(&best) {
                let onward = visit(parts.len(), here.next, &best);
                path.push(onward);
                parts.extend_from_slice(&best);
            }
        }
    }
    groups
}

/// The candidates that win once any noise is taken away.
pub fn noiseless_winners(tableau: &Tableau<'_>, grammar: Grammar<'_>) -> Result<Vec<usize>> {
    let shape = rankle::structure::Shape::list(tableau.constraints(), tableau.candidates());
    let (mut shares, mut scratch) =
        (vec![0.0; shape.parts], vec![0; Grammar::scratch_words(shape)]);
    let noiseless = grammar.with_noise(0.0)?;
    noiseless.probabilities(tableau, 0, &mut Random::new(0), &mut shares, &mut scratch)?;
    Ok(likeliest(&shares))
}

/// The candidates with the highest probability.
pub fn likeliest<T: Copy + Into<f64>>(probabilities: &[T]) -> Vec<usize> {
    /// Exact probabilities whose ratio is this near to 1 differ only by rounding.
    const ROUNDING: f64 = 1e-9;
    let highest = probabilities.iter().map(|&share| share.into()).fold(0.0, f64::max);
    let is_highest = |&index: &usize| probabilities[index].into() >= highest * (1.0 - ROUNDING);
    (0..probabilities.len()).filter(is_highest).collect()
}
