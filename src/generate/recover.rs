//! Learning from outputs alone: which input did the speaker mean? (Tesar and Smolensky 2000)

use crate::grammar::Evaluation;
use crate::memory::{self, Assured, Carve};
use crate::structure::Evidence;
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The words of scratch that [`recover`] needs for examples of at most this shape.
pub const fn recover_scratch_words(shape: Shape) -> usize {
    memory::total([shape.weights.saturating_mul(3), shape.longest, shape.workspace])
}

/// Picks the input behind one heard form, and returns its index in `readings`. A reading is the
/// candidates of one input, with the evidence that says which of them sound like the form.
///
/// Among the inputs that the grammar maps to the form, it takes the one whose mapping is the most
/// harmonic. If there is none, it takes the most harmonic mapping anyway: a mistake to learn from.
pub fn recover<'r, E: Example + ?Sized + 'r>(
    evaluation: &Evaluation<'_>,
    readings: impl IntoIterator<Item = (&'r E, Evidence<'r>)>,
    mut scratch: &mut [u32],
) -> Result<usize> {
    let width = evaluation.values.len();
    let (heard, own) = (scratch.carve(width)?, scratch.carve(width)?);
    let (picked_marks, mut picked) = (scratch.carve(width)?, None);
    for (index, (example, evidence)) in readings.into_iter().enumerate() {
        let mut scratch = &mut *scratch;
        let output = scratch.carve(example.shape().longest)?;
        let mut best = |likelihoods: Option<&[f32]>, marks: &mut [f32]| -> Result<()> {
            let len = example.winner(evaluation, likelihoods, None, output, scratch)?;
            example.marks(output.get(..len).assured(), marks);
            Ok(())
        };
        best(None, own)?;
        match evidence.output() {
            Some(output) => {
                example.check(output)?;
                example.marks(output, heard);
            }
            None => best(evidence.likelihoods(), heard)?,
        }
        let maps = evaluation.gap(heard, own) <= 0.0;
        let is_better = |(_, held): (usize, bool)| match maps == held {
            true => evaluation.gap(heard, picked_marks) < 0.0,
            false => maps,
        };
        if picked.is_none_or(is_better) {
            memory::copy(heard, picked_marks);
            picked = Some((index, maps));
        }
    }
    picked.map(|(index, _)| index).ok_or(Error::NoMatch)
}
