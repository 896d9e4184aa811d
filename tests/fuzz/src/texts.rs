//! Calls that take names, sentences and words.

use crate::Program;
use crate::learners::NAMES;
use rankle_ffi::generate::speech::*;
use rankle_ffi::pack::*;
use rankle_ffi::status::rankle_message;
use rankle_ffi::tagger::*;
use std::ffi::{CStr, c_char};
use std::ptr::null;

/// Reads the name that a call gives, to its end.
unsafe fn read(give: impl FnOnce(&mut *const c_char) -> u32) -> *const c_char {
    let mut name = c"".as_ptr();
    give(&mut name);
    std::hint::black_box(CStr::from_ptr(name)).as_ptr()
}

impl Program<'_> {
    pub(crate) unsafe fn look_up(&mut self) {
        let (any, pack) = (&mut self.any, self.pack);
        let (tableau, count) = (any.index(22), any.pick(&[2, 19]));
        let constraint = read(|name| rankle_pack_constraint(pack, any.index(12), name));
        let input = read(|name| rankle_pack_input(pack, tableau, name));
        let output = read(|name| rankle_pack_output(pack, tableau, any.index(3), name));
        let other = any.text(NAMES);
        rankle_pack_counts(pack, any.results(1), any.results(1));
        rankle_pack_find_constraint(pack, any.pick(&[constraint, other, null()]), any.results(1));
        rankle_pack_find_input(pack, any.pick(&[input, other]), any.results(1));
        rankle_pack_find_output(pack, tableau, any.pick(&[output, other]), any.results(1));
        rankle_pack_hear(pack, tableau, output, any.results(count), count);
        rankle_divide_prior(any.reals(3), any.reals(3), any.results(3), 3);
        rankle_ensure_match(any.reals(3), 3, any.real());
        assert!(!CStr::from_ptr(rankle_message(any.index(30))).is_empty());
    }

    pub(crate) unsafe fn sentence(&mut self) -> (*const Tagger, Sentence) {
        let any = &mut self.any;
        let (tagger, length) = (any.zeros(1), any.below(5));
        rankle_tagger_open(self.pack, tagger);
        let (starts, count) = any.starts(length);
        let sentence = Sentence {
            size: size_of::<Sentence>() as u32,
            length: length as u32,
            starts,
            names: any.list(count, |any| any.text(NAMES)),
            values: if any.flag() { any.reals(count) } else { null() },
        };
        (tagger, sentence)
    }

    pub(crate) unsafe fn tag(&mut self) {
        let (tagger, sentence) = self.sentence();
        let (any, length) = (&mut self.any, sentence.length as usize);
        let (n, mut labels, mut size) = (any.below(4), 0, 0);
        rankle_tagger_labels(tagger, &mut labels);
        rankle_tagger_find_label(
            tagger,
            read(|name| rankle_tagger_label(tagger, any.index(3), name)),
            any.results(1),
        );
        rankle_tagger_scratch_size(tagger, sentence.length, n as u32, &mut size);
        let ((scratch, size), cells, tags) =
            (any.memory(size), any.about(length * labels as usize), any.zeros(length));
        rankle_tagger_tag(tagger, &sentence, scratch, size, tags);
        rankle_tagger_marginals(tagger, &sentence, scratch, size, any.results(cells), cells);
        let (best, chances) = (any.results(n * length), any.results(n));
        rankle_tagger_n_best(
            tagger,
            &sentence,
            n as u32,
            scratch,
            size,
            best,
            chances,
            any.results(1),
        );
        rankle_tagger_start_from(tagger, any.results(cells), cells);
        let output = any.zeros((2 * length).saturating_sub(1));
        rankle_chain_output(any.index(5), tags, sentence.length, output);
        rankle_chain_labels(any.index(5), output, sentence.length, tags);
    }
}
