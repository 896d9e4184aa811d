//! Choosing the paths of a lattice to list in a tableau: all or, if they are too many, the contenders and
//! the least marked.

use crate::{Error, Result};
use indexmap::IndexSet;
use rankle::structure::lattice::Lattice;
use rankle::structure::{Example, Shape, Structure};

/// The limit on scratch space for one input, in 32-bit words: 1 GB.
const MOST_WORDS: usize = 1 << 28;

/// The limit on the comparisons of marks in the search for one word's contenders, which is about two seconds of work.
const MOST_COMPARISONS: usize = 500_000_000;

/// One candidate, as the indices of the lattice arcs on its path.
pub(crate) type Path = Vec<u32>;

/// What a tableau leaves out of its word's candidates.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    /// How many candidates there are in all.
    pub candidates: f64,
    /// Whether every omitted candidate is harmonically bounded or tied by a listed one, and so is never a
    /// sole winner.
    pub is_bounded: bool,
}

/// The sizes of a lattice, from which scratch space is computed.
pub fn shape(lattice: &Lattice<'_>) -> Shape {
    Structure::<f32>::shape(lattice)
}

/// Allocates `words` zeroed words of scratch space. Fails above 1 GB.
pub fn memory(words: usize) -> Result<Vec<u32>> {
    if words > MOST_WORDS {
        let mend = "allow fewer edits, set `most-edits`, or ask for fewer candidates";
        return Err(Error::input("its candidates would take more than 1 GB of memory", mend));
    }
    Ok(vec![0; words])
}

/// How many paths there are.
pub fn count(lattice: &Lattice<'_>) -> f64 {
    let mut suffixes = vec![0.0; lattice.states()];
    suffixes[0] = 1.0;
    lattice.arcs().iter().for_each(|arc| suffixes[arc.to as usize] += suffixes[arc.from as usize]);
    suffixes[lattice.states() - 1]
}

pub(crate) fn marks(lattice: &Lattice<'_>, path: &[u32]) -> Vec<f32> {
    let mut marks = vec![0.0; shape(lattice).weights];
    lattice.marks(path, &mut marks);
    marks
}

/// The `k` paths with the highest scores.
pub(crate) fn best(lattice: &Lattice<'_>, scores: &[f32], k: usize) -> Result<Vec<Path>> {
    let Shape { longest, workspace, .. } = shape(lattice);
    let scratch = &mut memory(k.saturating_mul(workspace))?;
    let (mut paths, mut lengths) = (vec![0; k * longest], vec![0; k]);
    let found = lattice.k_best(scores, &mut paths, &mut lengths, scratch)?;
    let paths = paths.chunks(longest).zip(lengths).take(found);
    Ok(paths.map(|(path, len)| path[..len as usize].to_vec()).collect())
}

/// The `k` paths with the fewest marks.
pub(crate) fn least_marked(lattice: &Lattice<'_>, k: usize) -> Result<Vec<Path>> {
    let mut scores = vec![0.0; lattice.arcs().len()];
    lattice.score(&vec![1.0; shape(lattice).weights], &mut scores);
    best(lattice, &scores, k)
}

/// Every path, sorted lexicographically by arc index.
pub(crate) fn all(lattice: &Lattice<'_>) -> Vec<Path> {
    let mut onward = vec![Vec::new(); lattice.states()];
    onward[lattice.states() - 1].push(Path::new());
    for (index, arc) in lattice.arcs().iter().enumerate().rev() {
        let by_arc =
            onward[arc.to as usize].iter().map(|rest| [&[index as u32][..], rest].concat());
        let by_arc: Vec<Path> = by_arc.collect();
        onward[arc.from as usize].splice(..0, by_arc);
    }
    onward.swap_remove(0)
}

/// All paths, sorted, if there are at most `most`. Otherwise `most` of them (first those not harmonically
/// bounded, then those with the fewest violations), with a summary of what was left out.
pub(crate) fn choose(lattice: &Lattice<'_>, most: usize) -> Result<(Vec<Path>, Option<LeftOut>)> {
    let candidates = count(lattice);
    if candidates <= most as f64 {
        return Ok((all(lattice), None));
    }
    let (front, is_bounded) = pareto_front(lattice, most, false);
    let paths: IndexSet<Path> = front.into_iter().chain(least_marked(lattice, most)?).collect();
    let mut paths: Vec<Path> = paths.into_iter().take(most).collect();
    paths.sort();
    Ok((paths, Some(LeftOut { candidates, is_bounded })))
}

/// Every path that is not harmonically bounded. `None` if some state has over `most` unbounded suffixes, or if the
/// search is too long.
pub(crate) fn contenders(lattice: &Lattice<'_>, most: usize) -> Option<Vec<Path>> {
    let (paths, is_whole) = pareto_front(lattice, most, true);
    is_whole.then_some(paths)
}

/// Returns one path per Pareto-optimal (not harmonically bounded) violation vector, and whether that list is
/// complete. Dynamic programming from the final state backwards keeps up to `most` suffixes per state.
///
/// With `needs_all`, tied paths are all kept, and exceeding `most` returns no paths. So does exceeding
/// [`MOST_COMPARISONS`].
fn pareto_front(lattice: &Lattice<'_>, most: usize, needs_all: bool) -> (Vec<Path>, bool) {
    /// A path to the final state: its marks, its first arc, and the index of its remainder among the
    /// suffixes of that arc's target.
    struct Suffix(Vec<f32>, u32, usize);

    // Track only the constraints that occur in this lattice, which may be a few among thousands.
    let mut met = IndexSet::new();
    for arc in 0..lattice.arcs().len() {
        lattice.features(arc, &mut |constraint, _: f32| _ = met.insert(constraint));
    }
    let mut onward: Vec<Vec<Suffix>> = (0..lattice.states()).map(|_| Vec::new()).collect();
    onward[lattice.states() - 1].push(Suffix(vec![0.0; met.len()], u32::MAX, 0));
    let (mut end, mut is_whole, mut comparisons) = (lattice.arcs().len(), true, 0);
    for leaving in lattice.arcs().chunk_by(|a, b| a.from == b.from).rev() {
        end -= leaving.len();
        let mut suffixes = Vec::new();
        for (index, arc) in (end as u32..).zip(leaving) {
            let mut own = vec![0.0; met.len()];
            lattice.features(index as usize, &mut |constraint, feature: f32| {
                own[met.get_index_of(&constraint).expect("it was met")] -= feature;
            });
            suffixes.extend(onward[arc.to as usize].iter().enumerate().map(
                |(place, Suffix(rest, ..))| {
                    Suffix(
                        own.iter().zip(rest).map(|(own, rest)| own + rest).collect(),
                        index,
                        place,
                    )
                },
            ));
        }
        // Sort by total marks, so that a suffix can be bounded only by an earlier one.
        suffixes.sort_by_cached_key(|Suffix(marks, ..)| marks.iter().sum::<f32>() as u64);
        let kept = &mut onward[leaving[0].from as usize];
        for suffix in suffixes {
            let bounds = |Suffix(marks, ..): &Suffix| {
                marks.iter().zip(&suffix.0).all(|(a, b)| a <= b)
                    && !(needs_all && *marks == suffix.0)
            };
            let bounded_by = kept.iter().position(bounds);
            comparisons += bounded_by.unwrap_or(kept.len());
            if comparisons > MOST_COMPARISONS {
                return (Vec::new(), false);
            } else if bounded_by.is_none() {
                if kept.len() == most {
                    if needs_all {
                        return (Vec::new(), false);
                    }
                    is_whole = false;
                    break;
                }
                kept.push(suffix);
            }
        }
    }
    let path = |first| {
        let next = |&&Suffix(_, arc, place): &&Suffix| {
            Some(&onward[lattice.arcs().get(arc as usize)?.to as usize][place])
        };
        std::iter::successors(Some(first), next)
            .map(|suffix| suffix.1)
            .filter(|&arc| arc != u32::MAX)
            .collect()
    };
    (onward[0].iter().map(path).collect(), is_whole)
}
