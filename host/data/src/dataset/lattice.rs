//! A lattice that owns its arcs and marks.

use crate::{Error, Order, Result};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rankle::generate::Generator;
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, Shape, Structure};
use std::hash::Hash;

/// The limit on the arcs and marks of a lattice whose states have been split.
const MOST_SPLIT: usize = 20_000_000;

/// The transitions of a machine that reads the arcs of a lattice: from its state and (an arc's label, whether the arc is
/// the last of its path) to its next state, or `None` to rule the path out. It may append further marks for the arc.
type Transition<'a, S> = &'a dyn Fn(&S, (u32, bool), &mut Vec<u16>) -> Option<S>;

/// A lattice on the heap.
#[derive(Clone, Debug, PartialEq)]
pub struct LatticeBuf {
    constraints: usize,
    arcs: Vec<Arc>,
    /// Sparse marks: arc i has one violation of each constraint in `marked[ends[i - 1]..ends[i]]`.
    ends: Vec<u32>,
    marked: Vec<u16>,
    shape: Shape,
}

impl LatticeBuf {
    /// The lattice of `generator`, or `None` if it has no candidate. The scratch space grows fourfold until it suffices, because the
    /// generator's own size query can overestimate by far.
    pub(crate) fn generate(generator: &impl Generator) -> Result<Option<Self>> {
        let mut words = 1 << 12;
        loop {
            match generator.lattice(&mut super::paths::memory(words)?.as_mut_slice()) {
                Err(rankle::Error::ShortScratch) => words *= 4,
                Err(rankle::Error::NoMatch) => return Ok(None),
                lattice => return Ok(Some(Self::copy(&lattice?))),
            }
        }
    }

    /// A copy of a lattice whose marks are whole counts.
    fn copy(lattice: &Lattice<'_>) -> Self {
        let constraints = Structure::<f32>::shape(lattice).weights;
        Self::new(constraints, lattice.arcs().to_vec(), |arc, marked| {
            lattice.each_mark(arc, |constraint, marks| {
                marked.extend(std::iter::repeat_n(constraint as u16, marks as usize));
            });
        })
    }

    /// Builds a lattice. `mark(arc, marked)` appends a constraint's index once for each of the arc's
    /// violations.
    fn new(constraints: usize, arcs: Vec<Arc>, mark: impl Fn(usize, &mut Vec<u16>)) -> Self {
        let (mut ends, mut marked) = (Vec::with_capacity(arcs.len()), Vec::new());
        for arc in 0..arcs.len() {
            mark(arc, &mut marked);
            ends.push(marked.len() as u32);
        }
        let lattice = Self { constraints, arcs, ends, marked, shape: Shape::default() };
        Self { shape: Structure::<f64>::shape(&lattice.view()), ..lattice }
    }

    /// The violations of `arc`, as one constraint index per violation.
    fn marked(&self, arc: usize) -> &[u16] {
        let start = arc.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.marked[start as usize..self.ends[arc] as usize]
    }

    /// A lattice of `arcs`, in which arc i has the marks of arc `origins[i]` of this lattice.
    pub(super) fn rearranged(&self, arcs: Vec<Arc>, origins: &[u32]) -> Self {
        Self::new(self.constraints, arcs, |arc, marked| {
            marked.extend(self.marked(origins[arc] as usize));
        })
    }

    /// The paths that a deterministic machine accepts, with the marks that it adds. `None` if it accepts none.
    pub(crate) fn product<S: Eq + Hash>(
        &self,
        start: S,
        after: Transition<'_, S>,
    ) -> Result<Option<Self>> {
        let end = self.arcs.iter().map(|arc| arc.to as usize).max().unwrap_or(0);
        // `splits[q]` has the machine's states at the lattice's state q. An arc's target is first numbered among those.
        let mut splits = Vec::from_iter((0..=end).map(|_| IndexSet::<S, FixedState>::default()));
        splits[0].insert(start);
        let (mut firsts, mut arcs, mut targets) = (vec![0], Vec::new(), Vec::new());
        let (mut ends, mut marked, mut origins) = (Vec::new(), Vec::new(), 0..0);
        for state in 0..end {
            let leaving =
                self.arcs[origins.end..].iter().take_while(|arc| arc.from as usize == state);
            origins = origins.end..origins.end + leaving.count();
            let own = std::mem::take(&mut splits[state]);
            for (from, split) in (firsts[state]..).zip(&own) {
                for origin in origins.clone() {
                    let (Arc { to, label, .. }, before) = (self.arcs[origin], marked.len());
                    let Some(next) = after(split, (label, to as usize == end), &mut marked) else {
                        marked.truncate(before);
                        continue;
                    };
                    marked.extend(self.marked(origin));
                    ends.push(marked.len() as u32);
                    let split = if to as usize == end {
                        0
                    } else {
                        splits[to as usize].insert_full(next).0
                    };
                    arcs.push(Arc { from, to: split as u32, label });
                    targets.push(to as usize);
                }
                if arcs.len() + marked.len() > MOST_SPLIT {
                    let cause = format!(
                        "counting its `Align` marks takes more than {MOST_SPLIT} arcs and marks"
                    );
                    return Err(Error::input(
                        cause,
                        "use shorter words, fewer edits, or fewer alignments",
                    ));
                }
            }
            firsts.push(firsts[state] + own.len() as u32);
        }
        arcs.iter_mut().zip(targets).for_each(|(arc, target)| arc.to += firsts[target]);
        Ok(Self { arcs, ends, marked, ..*self }.leading_to(firsts[end]))
    }

    /// The arcs from which the state `end` can be reached. `None` if there are none.
    fn leading_to(&self, end: u32) -> Option<Self> {
        let mut leads_on = vec![false; end as usize + 1];
        leads_on[end as usize] = true;
        self.arcs
            .iter()
            .rev()
            .for_each(|arc| leads_on[arc.from as usize] |= leads_on[arc.to as usize]);
        let kept = |count: &mut u32, &is_kept: &bool| {
            Some(std::mem::replace(count, *count + u32::from(is_kept)))
        };
        let numbers = Vec::from_iter(leads_on.iter().scan(0, kept));
        let useful = (0..).zip(&self.arcs).filter(|(_, arc)| leads_on[arc.to as usize]);
        let renumbered = |arc: &Arc| Arc {
            from: numbers[arc.from as usize],
            to: numbers[arc.to as usize],
            ..*arc
        };
        let (origins, arcs): (Vec<u32>, Vec<Arc>) =
            useful.map(|(origin, arc)| (origin, renumbered(arc))).unzip();
        (!arcs.is_empty()).then(|| self.rearranged(arcs, &origins))
    }

    /// The paths of all the `lattices`, which then share their first and their last state. `None` if there are none.
    pub(crate) fn union(mut lattices: Vec<Self>) -> Option<Self> {
        if lattices.len() < 2 {
            return lattices.pop();
        }
        let inner = Vec::from_iter(lattices.iter().map(|own| own.view().states() as u32 - 2));
        let (end, mut offset, mut arcs) = (1 + inner.iter().sum::<u32>(), 0, Vec::new());
        for (lattice, inner) in lattices.iter().zip(inner) {
            let number = |state| {
                if state == 0 {
                    0
                } else if state > inner {
                    end
                } else {
                    offset + state
                }
            };
            let renumbered = |arc: &Arc| Arc { from: number(arc.from), to: number(arc.to), ..*arc };
            arcs.extend(
                lattice
                    .arcs
                    .iter()
                    .enumerate()
                    .map(|(at, arc)| (renumbered(arc), lattice.marked(at))),
            );
            offset += inner;
        }
        arcs.order_by_key(|(arc, _)| arc.from);
        let all = arcs.iter().map(|&(arc, _)| arc).collect();
        Some(Self::new(lattices[0].constraints, all, |arc, marked| marked.extend(arcs[arc].1)))
    }

    /// A copy that keeps only the constraints `kept`, renumbered so that `kept[i]` becomes i.
    pub(super) fn restricted(&self, kept: &[usize]) -> Self {
        let mut places = vec![None; self.constraints];
        kept.iter().enumerate().for_each(|(place, &index)| places[index] = Some(place as u16));
        Self::new(kept.len(), self.arcs.clone(), |arc, marked| {
            marked.extend(self.marked(arc).iter().filter_map(|&index| places[usize::from(index)]));
        })
    }

    /// The arcs.
    pub fn arcs(&self) -> &[Arc] {
        &self.arcs
    }

    /// Borrows this as the core crate's [`Lattice`]. Each call validates every arc, so reuse the result.
    pub fn view(&self) -> Lattice<'_> {
        Lattice::sparse(self.constraints, &self.arcs, &self.ends, &self.marked)
            .expect("it was made from a lattice")
    }
}

impl Structure<f64> for LatticeBuf {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f64)) {
        self.marked(part).iter().for_each(|&constraint| visit(constraint.into(), -1.0));
    }

    fn check(&self, output: &[u32]) -> rankle::Result<()> {
        Structure::<f64>::check(&self.view(), output)
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [f64]) -> rankle::Result<()> {
        self.view().costs(gold, cost, costs)
    }

    fn best(&self, scores: &[f64], path: &mut [u32], scratch: &mut [u32]) -> rankle::Result<usize> {
        self.view().best(scores, path, scratch)
    }

    fn expect(&self, scores: &[f64], flow: &mut [f64], scratch: &mut [u32]) -> rankle::Result<f64> {
        self.view().expect(scores, flow, scratch)
    }
}
