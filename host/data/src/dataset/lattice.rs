//! A lattice that owns its arcs and marks.

use rankle::generate::Generator;
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, Shape, Structure};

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
    /// The lattice of `generator`. The scratch space grows fourfold until it suffices, because the
    /// generator's own size query can overestimate by far.
    pub(crate) fn generate(generator: &impl Generator) -> crate::Result<Self> {
        let mut words = 1 << 12;
        loop {
            match generator.lattice(&mut super::paths::memory(words)?.as_mut_slice()) {
                Err(rankle::Error::ShortScratch) => words *= 4,
                lattice => return Ok(Self::copy(&lattice?)),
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
