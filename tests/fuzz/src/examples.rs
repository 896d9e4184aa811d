//! Examples of every structure, with every kind of evidence.

use crate::Program;
use crate::choices::Choices;
use rankle::structure::lattice::Arc;
use rankle::structure::list::Feature;
use rankle_ffi::example::Example;
use rankle_ffi::generate::lattice::*;
use rankle_ffi::learner::{rankle_predict_output, rankle_scratch_size};
use rankle_ffi::pack::rankle_pack_example;
use rankle_ffi::structures::{callbacks::*, list::*, *};
use rankle_ffi::tagger::*;
use std::ffi::{c_int, c_void};
use std::ptr::null;

const STRUCTURE_BYTES: usize = 512;

pub struct Drawn {
    pub example: Example,
    pub parts: usize,
    pub longest: usize,
}

fn blank() -> Example {
    // SAFETY: every field is a number or a raw pointer.
    Example { size: size_of::<Example>() as u32, ..unsafe { std::mem::zeroed() } }
}

/// A decoder that answers with the part that its context names, whether or not there is one.
unsafe extern "C" fn best(
    part: *mut c_void,
    _: *const f32,
    output: *mut u32,
    length: *mut u32,
) -> c_int {
    (*output, *length) = (part.addr() as u32, 1 + u32::from(part.addr() == 3));
    c_int::from(part.addr() == 4)
}

impl Choices<'_> {
    /// Rows of features, and where each ends.
    fn features(&mut self, rows: usize, width: usize) -> (*const Feature, *const u32) {
        let (starts, count) = self.starts(rows);
        (
            self.list(count, |any| Feature { index: any.index(width), value: any.real() }),
            starts.wrapping_add(1),
        )
    }
}

impl Program<'_> {
    pub(crate) unsafe fn scratch(&mut self, example: &Example) -> (*mut c_void, usize) {
        let mut size = 0;
        rankle_scratch_size(self.learner, example, &mut size);
        self.any.memory(size)
    }

    pub(crate) unsafe fn drawn_example(&mut self) -> Drawn {
        let width = self.width().min(64);
        let width = self.any.about(width);
        let mut example = match self.any.below(3) {
            0 => Example { structure: self.structure(width), ..blank() },
            _ => self.tableau(width),
        };
        let (mut parts, mut longest) = (0, 0);
        rankle_example_parts(&example, &mut parts, &mut longest);
        match self.any.below(4) {
            0 => example.likelihoods = self.any.reals(parts),
            1 => (example.output, example.output_length) = self.output(&example, parts, longest),
            _ => example.heard = self.any.index(parts),
        }
        let any = &mut self.any;
        if any.below(4) == 0 {
            let count = any.pick(&[0, 4, parts, parts.min(8).pow(2)]);
            (example.cost, example.costs, example.cost_count) =
                (any.index(4), any.reals(count), count as u32);
            example.weight = any.real();
        }
        example.number = any.index(3);
        Drawn { example, parts, longest }
    }

    /// The learner's own output, which is valid, perhaps with one part changed.
    unsafe fn output(
        &mut self,
        example: &Example,
        parts: usize,
        longest: usize,
    ) -> (*const u32, u32) {
        let ((scratch, size), mut output, mut length) =
            (self.scratch(example), vec![0; longest], longest);
        rankle_predict_output(
            self.learner,
            example,
            scratch,
            size,
            output.as_mut_ptr(),
            longest,
            &mut length,
        );
        output.truncate(length);
        if let Some(part) = output.get_mut(self.any.below(2 * length)) {
            *part = self.any.index(parts);
        }
        (self.any.keep(output), length as u32)
    }

    unsafe fn tableau(&mut self, width: usize) -> Example {
        let (any, mut example) = (&mut self.any, blank());
        if any.flag()
            || rankle_pack_example(self.pack, any.index(22), &mut example, size_of::<Example>())
                != 0
        {
            let rows = any.pick(&[1, 2, 2, 3, 4, 5, 0, 17, 3, 4, 2, 3, 2, 3, 4, 70]);
            (example.constraints, example.candidates) = (width as u32, rows as u32);
            match any.flag() {
                true => example.reals = any.reals(rows * width).cast(),
                false => example.counts = any.list(rows * width, |any| any.index(3) as u8),
            }
        }
        if any.below(4) > 0 {
            return example;
        }
        let (theory, mut prepared) = (any.index(7), blank());
        let (memory, size) =
            any.memory(rankle_prepared_size(example.constraints, example.candidates, theory));
        rankle_prepare(memory, size, &example, theory, &mut prepared.structure);
        prepared
    }

    unsafe fn structure(&mut self, width: usize) -> *const Structure {
        let (any, mut made) = (&mut self.any, null());
        let ((memory, size), rows, weights) =
            (any.memory(STRUCTURE_BYTES), any.below(6), width as u32);
        match any.below(6) {
            0 => rankle_dense_list(
                memory,
                size,
                weights,
                rows as u32,
                any.reals(rows * width),
                &mut made,
            ),
            1 => {
                let (features, ends) = any.features(rows, width);
                rankle_sparse_list(memory, size, weights, rows as u32, features, ends, &mut made)
            }
            2 => {
                let (features, ends) = any.features(rows, width);
                let callbacks = Callbacks {
                    size: size_of::<Callbacks>() as u32,
                    weights,
                    parts: rows as u32,
                    longest: 1,
                    features,
                    ends,
                    context: std::ptr::without_provenance_mut(any.index(5) as usize),
                    best: Some(best),
                    ..std::mem::zeroed()
                };
                rankle_custom_structure(memory, size, &callbacks, &mut made)
            }
            3 => {
                let mut from = 0;
                let arcs = any.list(rows, |any| {
                    from += any.below(2) as u32;
                    Arc {
                        from: from.saturating_sub(1),
                        to: from.max(1).saturating_add(any.index(2)),
                        label: 0,
                    }
                });
                rankle_lattice_init(
                    memory,
                    size,
                    weights,
                    arcs,
                    rows,
                    null(),
                    any.reals(rows * width),
                    &mut made,
                )
            }
            4 => {
                let (labels, (starts, count)) = (any.below(4), any.starts(rows));
                let attributes = (width / labels.max(1)).saturating_sub(labels);
                let sequence = Sequence {
                    size: size_of::<Sequence>() as u32,
                    labels: labels as u32,
                    attributes: attributes as u32,
                    length: rows as u32,
                    starts,
                    indices: any.list(count, |any| any.index(attributes)),
                    values: if any.flag() { any.reals(count) } else { null() },
                };
                rankle_chain(memory, size, &sequence, &mut made)
            }
            _ => {
                let ((tagger, sentence), mut size) = (self.sentence(), 0);
                rankle_tagger_structure_size(
                    tagger,
                    sentence.length,
                    4 * sentence.length,
                    &mut size,
                );
                let (memory, size) = self.any.memory(size);
                rankle_tagger_structure_for(
                    memory,
                    size,
                    tagger,
                    self.learner,
                    &sentence,
                    &mut made,
                )
            }
        };
        made
    }
}
