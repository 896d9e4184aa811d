//! Contenders and winners of a tableau: the candidates that survive the constraints in ranked
//! order.

use super::ranking::bit_slices::{BitSlices, BlockMask, is_single, places};
use indexmap::IndexMap;
use rankle::Tableau;
use rankle::{Grammar, Random};
use rankle_data::Result;
use std::ops::Range;

/// A tableau with at least `LONG` candidates is first pruned, by testing each candidate for
/// harmonic bounding against at most `LIKELY_BOUNDS` of those with the fewest marks.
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
        let best = BitSlices::new(*tableau, best);
        hopeful.retain(|&candidate| best.first_bound(candidate).is_none());
    }
    let rivals = BitSlices::new(*tableau, hopeful);
    named(&rivals, contenders_among(&rivals, rivals.all(), &constraints))
}

/// A hashable key: the marks of `candidates` minus those of the tableau's first candidate.
pub(super) fn differences(tableau: &Tableau<'_>, candidates: Range<usize>) -> Vec<u64> {
    let marks =
        candidates.flat_map(|candidate| tableau.row(candidate).iter().zip(tableau.row(0).iter()));
    // Adding 0.0 turns −0.0 into 0.0.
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

/// The `contenders` under the total rankings that refine `strata`, and the constraints whose
/// order within a stratum decides among them.
pub fn contenders_under<'a>(
    tableau: &Tableau<'_>,
    strata: impl Iterator<Item = &'a [usize]>,
) -> (Vec<Vec<usize>>, Vec<usize>) {
    let rivals = BitSlices::new(*tableau, (0..tableau.candidates()).collect());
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

/// Converts each set of rows to the tableau's candidate indices, and sorts them into file order.
fn named(rivals: &BitSlices<'_>, sets: Vec<Vec<BlockMask>>) -> Vec<Vec<usize>> {
    let candidates =
        |set: Vec<BlockMask>| places(&set).map(|place| rivals.candidates[place]).collect();
    let mut groups: Vec<Vec<usize>> = sets.into_iter().map(candidates).collect();
    groups.sort_unstable();
    groups
}

/// A stack frame of the depth-first search in [`contenders_among`]: one set of survivors.
struct Visit {
    /// Where the set's masks begin in `parts`.
    start: usize,
    /// The index in `constraints` of the one to try next. `untried` is how many are left.
    next: usize,
    untried: usize,
    /// Whether every constraint tried so far gives all members of the set the same marks.
    is_tied: bool,
}

/// The candidates in `parts` that survive some order of `constraints`, grouped by equal marks.
///
/// A greedy search suffices: ranking next a constraint that a candidate survives never hurts it. A candidate
/// is harmonically bounded if every constraint that narrows its set eliminates it.
fn contenders_among(
    rivals: &BitSlices<'_>,
    mut parts: Vec<BlockMask>,
    constraints: &[usize],
) -> Vec<Vec<BlockMask>> {
    let (mut groups, mut best) = (Vec::new(), Vec::new());
    // For each block, the rows already known to be contenders or to be bounded.
    let mut settled = vec![0u64; parts.last().map_or(0, |part| part.block + 1)];
    let visit = |start, next, set: &[BlockMask]| {
        let untried = if is_single(set) { 0 } else { constraints.len() };
        Visit { start, next, untried, is_tied: true }
    };
    let mut path = vec![visit(0, 0, &parts)];
    while let Some(here) = path.last_mut() {
        let alive = &parts[here.start..];
        let is_open =
            |set: &[BlockMask]| set.iter().any(|part| part.rows & !settled[part.block] != 0);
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
    /// Probabilities within this relative distance of the highest count as tied.
    const ROUNDING: f64 = 1e-9;
    let highest = probabilities.iter().map(|&share| share.into()).fold(0.0, f64::max);
    let is_highest = |&index: &usize| probabilities[index].into() >= highest * (1.0 - ROUNDING);
    (0..probabilities.len()).filter(is_highest).collect()
}
