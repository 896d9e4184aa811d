//! Which paths of a lattice go in a tableau: all, or if they are too many, those that matter most.

use crate::{Error, Result};
use rankle::structure::lattice::Lattice;
use rankle::structure::{Example, Shape, Structure};

/// The most words of scratch that one word may take: 1 GB.
const MOST_WORDS: usize = 1 << 28;

/// The arcs of one candidate.
pub(super) type Path = Vec<u32>;

/// What a tableau leaves out of its word's candidates.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    /// How many candidates there are in all.
    pub candidates: f64,
    /// Whether each one that is left out has, on every constraint, at least the marks of one that
    /// was kept. No ranking then makes it a sole winner.
    pub is_bounded: bool,
}

pub(super) fn shape(lattice: &Lattice<'_>) -> Shape {
    Structure::<f32>::shape(lattice)
}

/// Scratch space, unless it is past the limit.
pub(super) fn memory(words: usize) -> Result<Vec<u32>> {
    if words > MOST_WORDS {
        let mend = "allow fewer edits, set `most-edits`, or ask for fewer candidates";
        return Err(Error::input("its candidates would take more than 1 GB of memory", mend));
    }
    Ok(vec![0; words])
}

/// Runs `build` in memory that grows until it is enough. A size query can be far above that.
pub(super) fn in_enough<T>(
    mut build: impl FnMut(&mut [u32]) -> rankle::Result<T>,
) -> Result<rankle::Result<T>> {
    let mut words = 1 << 12;
    loop {
        match build(&mut memory(words)?) {
            Err(rankle::Error::ShortScratch) => words *= 4,
            result => return Ok(result),
        }
    }
}

/// How many paths there are.
pub(super) fn count(lattice: &Lattice<'_>) -> f64 {
    let mut ways = vec![0.0; lattice.states()];
    ways[0] = 1.0;
    lattice.arcs().iter().for_each(|arc| ways[arc.to as usize] += ways[arc.from as usize]);
    ways[lattice.states() - 1]
}

pub(super) fn marks(lattice: &Lattice<'_>, path: &[u32]) -> Vec<f32> {
    let mut marks = vec![0.0; shape(lattice).weights];
    lattice.marks(path, &mut marks);
    marks
}

/// The `k` paths with the highest scores.
pub(super) fn best(lattice: &Lattice<'_>, scores: &[f32], k: usize) -> Result<Vec<Path>> {
    let Shape { longest, workspace, .. } = shape(lattice);
    let scratch = &mut memory(k.saturating_mul(workspace))?;
    let (mut paths, mut lengths) = (vec![0; k * longest], vec![0; k]);
    let found = lattice.k_best(scores, &mut paths, &mut lengths, scratch)?;
    let paths = paths.chunks(longest).zip(lengths).take(found);
    Ok(paths.map(|(path, len)| path[..len as usize].to_vec()).collect())
}

/// At most `most` paths, in the order of their arcs.
pub(super) fn choose(lattice: &Lattice<'_>, most: usize) -> Result<(Vec<Path>, Option<LeftOut>)> {
    let (candidates, mut scores) = (count(lattice), vec![0.0; lattice.arcs().len()]);
    lattice.score(&vec![1.0; shape(lattice).weights], &mut scores);
    let fewest_marks = best(lattice, &scores, most.min(candidates as usize))?;
    let (mut paths, left_out) = match candidates > most as f64 {
        true => {
            let (front, is_bounded) = unbounded(lattice, most);
            let paths: indexmap::IndexSet<Path> = front.into_iter().chain(fewest_marks).collect();
            (paths.into_iter().take(most).collect(), Some(LeftOut { candidates, is_bounded }))
        }
        false => (fewest_marks, None),
    };
    paths.sort();
    Ok((paths, left_out))
}

/// A path for each set of marks that no other harmonically bounds, and whether `most` held them all.
fn unbounded(lattice: &Lattice<'_>, most: usize) -> (Vec<Path>, bool) {
    /// A way onward: its marks, its first arc, and its place among the ways from that arc's end.
    struct Way(Vec<f32>, u32, usize);

    let mut onward: Vec<Vec<Way>> = (0..lattice.states()).map(|_| Vec::new()).collect();
    onward[lattice.states() - 1].push(Way(marks(lattice, &[]), u32::MAX, 0));
    let (mut end, mut is_whole) = (lattice.arcs().len(), true);
    for leaving in lattice.arcs().chunk_by(|a, b| a.from == b.from).rev() {
        end -= leaving.len();
        let mut ways = Vec::new();
        for (index, arc) in (end as u32..).zip(leaving) {
            let own = marks(lattice, &[index]);
            ways.extend(onward[arc.to as usize].iter().enumerate().map(
                |(place, Way(rest, ..))| {
                    Way(own.iter().zip(rest).map(|(own, rest)| own + rest).collect(), index, place)
                },
            ));
        }
        // Only a way with no more marks in all can bound another.
        ways.sort_by_cached_key(|Way(marks, ..)| marks.iter().sum::<f32>() as u64);
        let kept = &mut onward[leaving[0].from as usize];
        for way in ways {
            if !kept.iter().any(|Way(marks, ..)| marks.iter().zip(&way.0).all(|(a, b)| a <= b)) {
                if kept.len() == most {
                    is_whole = false;
                    break;
                }
                kept.push(way);
            }
        }
    }
    let path = |first| {
        let next = |&&Way(_, arc, place): &&Way| {
            Some(&onward[lattice.arcs().get(arc as usize)?.to as usize][place])
        };
        std::iter::successors(Some(first), next)
            .map(|way| way.1)
            .filter(|&arc| arc != u32::MAX)
            .collect()
    };
    (onward[0].iter().map(path).collect(), is_whole)
}
