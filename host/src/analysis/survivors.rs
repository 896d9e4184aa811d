//! The candidates that are left as constraints are applied one after another.

use super::ranking::rivals::Rivals;
use rankle::Tableau;

/// How many candidates with few marks are tried as bounds on all the others.
const LIKELY_BOUNDS: usize = 64;

/// Writes those of `alive` that `constraint` marks least, and says whether it left any out.
pub(super) fn narrow(
    tableau: &Tableau<'_>,
    alive: &[usize],
    constraint: usize,
    best: &mut Vec<usize>,
) -> bool {
    let mark = |candidate: usize| tableau.mark(candidate, constraint);
    let fewest = alive.iter().map(|&candidate| mark(candidate)).fold(f32::INFINITY, f32::min);
    // Each is written, and only the best are kept, since a branch on random marks is slow.
    best.resize(alive.len(), 0);
    let kept = alive.iter().fold(0, |kept, &candidate| {
        best[kept] = candidate;
        kept + usize::from(mark(candidate) == fewest)
    });
    best.truncate(kept);
    best.len() < alive.len()
}

/// The candidates that some ranking lets win, in file order, grouped where their marks are equal.
pub(super) fn contenders(tableau: &Tableau<'_>) -> Vec<Vec<usize>> {
    let constraints: Vec<usize> = (0..tableau.constraints()).collect();
    let mut hopeful: Vec<usize> = (0..tableau.candidates()).collect();
    // In a long tableau, a few good candidates bound most of the others.
    if hopeful.len() > LIKELY_BOUNDS / 4 {
        let totals: Vec<f32> = hopeful.iter().map(|&row| tableau.row(row).iter().sum()).collect();
        let mut best = hopeful.clone();
        best.sort_unstable_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        let best = Rivals::new(*tableau, &best[..best.len().min(LIKELY_BOUNDS)]);
        hopeful.retain(|&candidate| !best.bounds(candidate));
    }
    contenders_among(tableau, hopeful, &constraints)
}

/// The [`contenders`] under the rankings that keep to `strata`, and the constraints whose order
/// chooses among them.
pub(crate) fn contenders_under<'a>(
    tableau: &Tableau<'_>,
    strata: impl Iterator<Item = &'a [usize]>,
) -> (Vec<Vec<usize>>, Vec<usize>) {
    let (mut groups, mut deciding) = (vec![Vec::from_iter(0..tableau.candidates())], Vec::new());
    for stratum in strata {
        for alive in std::mem::take(&mut groups) {
            let left = contenders_among(tableau, alive, stratum);
            deciding.extend(stratum.iter().filter(|&&constraint| {
                let mark = |group: &Vec<usize>| tableau.mark(group[0], constraint);
                left.iter().any(|group| mark(group) != mark(&left[0]))
            }));
            groups.extend(left);
        }
    }
    deciding.sort_unstable();
    deciding.dedup();
    (groups, deciding)
}

/// Those of `all` that survive some order of `constraints`, grouped where their marks are equal.
///
/// It never hurts a candidate to rank next a constraint that it survives. So each candidate follows
/// the first such constraint, and is harmonically bounded if there is none.
fn contenders_among(
    tableau: &Tableau<'_>,
    all: Vec<usize>,
    constraints: &[usize],
) -> Vec<Vec<usize>> {
    let (mut groups, mut best) = (Vec::new(), Vec::new());
    let mut open = vec![(all.clone(), all)];
    while let Some((alive, mut hopeful)) = open.pop() {
        let mut tied = true;
        for &constraint in constraints {
            if !hopeful.is_empty() && narrow(tableau, &alive, constraint, &mut best) {
                tied = false;
                let fewest = tableau.mark(best[0], constraint);
                let survives =
                    |candidate: &mut usize| tableau.mark(*candidate, constraint) == fewest;
                let followers: Vec<usize> = hopeful.extract_if(.., survives).collect();
                if !followers.is_empty() {
                    open.push((best.clone(), followers));
                }
            }
        }
        if tied {
            groups.push(alive);
        }
    }
    groups.sort_unstable();
    groups
}
