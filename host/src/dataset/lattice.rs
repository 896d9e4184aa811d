//! A lattice that owns its arcs and marks.

use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, Shape, Structure};

/// A lattice on the heap.
#[derive(Clone, Debug, PartialEq)]
pub struct LatticeBuf {
    constraints: usize,
    arcs: Vec<Arc>,
    marks: Vec<u8>,
}

impl LatticeBuf {
    /// A copy of a generator's lattice, whose marks are counts.
    pub fn copy(lattice: &Lattice<'_>) -> Self {
        let constraints = Structure::<f32>::shape(lattice).weights;
        Self::new(constraints, lattice.arcs().to_vec(), |arc, visit| {
            Structure::<f32>::features(lattice, arc, visit);
        })
    }

    fn new(
        constraints: usize,
        arcs: Vec<Arc>,
        features: impl Fn(usize, &mut dyn FnMut(usize, f32)),
    ) -> Self {
        let mut marks = vec![0; arcs.len() * constraints];
        for (arc, row) in marks.chunks_mut(constraints).enumerate() {
            features(arc, &mut |constraint, feature| row[constraint] = -feature as u8);
        }
        Self { constraints, arcs, marks }
    }

    /// A lattice of `arcs`, each with the marks of the arc of this one that `origins` names.
    pub(super) fn rearranged(&self, arcs: Vec<Arc>, origins: &[u32]) -> Self {
        let view = self.view();
        Self::new(self.constraints, arcs, |arc, visit| view.features(origins[arc] as usize, visit))
    }

    /// The same paths under only the constraints `kept`, in that order.
    pub(super) fn restricted(&self, kept: &[usize]) -> Self {
        let (view, mut places) = (self.view(), vec![None; self.constraints]);
        (0..).zip(kept).for_each(|(place, &constraint)| places[constraint] = Some(place));
        Self::new(kept.len(), self.arcs.clone(), |arc, visit| {
            view.features(arc, &mut |constraint, feature: f32| {
                places[constraint].into_iter().for_each(|place| visit(place, feature));
            });
        })
    }

    /// The arcs.
    pub fn arcs(&self) -> &[Arc] {
        &self.arcs
    }

    /// The view that the core evaluates. This checks every arc, so keep the result.
    pub fn view(&self) -> Lattice<'_> {
        Lattice::new(self.constraints, &self.arcs, self.marks.as_slice())
            .expect("it was made from a lattice")
    }
}

impl Structure<f64> for LatticeBuf {
    fn shape(&self) -> Shape {
        Structure::<f64>::shape(&self.view())
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f64)) {
        let marks = self.marks[part * self.constraints..][..self.constraints].iter().enumerate();
        marks.filter(|mark| *mark.1 != 0).for_each(|(index, &mark)| visit(index, -f64::from(mark)));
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
