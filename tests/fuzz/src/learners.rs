//! Calls that make, change, save and ask a learner.

use crate::Program;
use rankle::learn::ranking::Gla;
use rankle::learn::{self, Method, Visitor};
use rankle::store::Snapshot;
use rankle_ffi::grammar::*;
use rankle_ffi::learner::*;
use rankle_ffi::learners::{named::*, specific::*};
use rankle_ffi::slots::*;
use rankle_ffi::snapshot::*;
use rankle_ffi::status::Status;
use std::ptr::{null, null_mut};

pub const NAMES: &[&str] =
    &["A", "B", "C", "D", "E", "F", "G", "*LL", "naapuri", "in1", "out2", "X", ""];
const SETTINGS: &str = "allow-negative average beta c capacity decay examples fixed-rankings k leak loss members \
    mishearing moves noise pairs parse patience plasticity rankings rivals rule samples spread spreading theory";
const WORDS: &str = "ot hg maxent linear-ot positive-hg exponential-hg exponential-maxent rip rrip margin slack log exp \
    symmetric-one demotion-only weighted-all edcd edcd-with-vacation weighted-all-up-high-down-2012";
const UNNAMED: Names = Names { pack: null(), list: null(), count: 0 };

struct Learners(Vec<&'static str>);

impl Visitor for Learners {
    fn visit<M: Method>(&mut self, method: M) {
        self.0.push(method.name());
    }
}

impl Program<'_> {
    /// The learner's whole state, which must be a valid snapshot.
    pub(crate) unsafe fn state(&self) -> Vec<u8> {
        let mut size = 0;
        if rankle_snapshot_size(self.learner, &UNNAMED, &mut size) != 0 {
            return Vec::new();
        }
        let mut bytes = vec![0; size];
        assert_eq!(
            rankle_save(self.learner, &UNNAMED, bytes.as_mut_ptr().cast(), size, &mut size),
            0
        );
        bytes.truncate(size);
        Snapshot::open(&bytes).expect("a learner saved what cannot be restored");
        bytes
    }

    /// How many constraints the learner has.
    pub(crate) unsafe fn width(&mut self) -> usize {
        let info = self.any.zeros(1);
        match rankle_learner_info(self.learner, info, size_of::<Info>()) {
            0 => (*info).constraints as usize,
            _ => 3,
        }
    }

    /// Perhaps makes another learner, and tells whether it did.
    pub(crate) unsafe fn start(&mut self) -> bool {
        let old = self.learner;
        match self.any.below(4) {
            0 => self.start_from_pack(),
            1 => {
                let snapshot = self.some_snapshot();
                self.start_from_snapshot(&snapshot);
            }
            _ => self.start_from_recipe(),
        }
        self.learner != old
    }

    pub(crate) unsafe fn start_from_pack(&mut self) {
        let mut size = 0;
        rankle_learner_size_from_pack(self.pack, &mut size);
        let (memory, size) = self.any.memory(size);
        rankle_learner_from_pack(memory, size, self.pack, 1, &mut self.learner);
    }

    pub(crate) unsafe fn start_from_snapshot(&mut self, snapshot: &[u8]) {
        let (bytes, mut size) = (snapshot.as_ptr().cast(), 0);
        rankle_learner_size_from_snapshot(bytes, snapshot.len(), &mut size);
        let (memory, size) = self.any.memory(size);
        rankle_learner_from_snapshot(memory, size, bytes, snapshot.len(), &mut self.learner);
    }

    unsafe fn start_from_recipe(&mut self) {
        let mut learners = Learners(Vec::new());
        learn::each(&mut learners);
        // Often choose the current learner's name again, so that its snapshots can be carried over.
        let info = self.any.zeros::<Info>(1);
        let again =
            self.any.flag() && rankle_learner_info(self.learner, info, size_of::<Info>()) == 0;
        let any = &mut self.any;
        let [settings, words] = [SETTINGS, WORDS].map(|list| list.split(' ').collect::<Vec<_>>());
        let (constraints, setting_count) =
            (any.pick(&[0, 1, 2, 3, 5, 6, 6, 11, 12, 33]), any.below(3));
        let recipe = Recipe {
            size: size_of::<Recipe>() as u32,
            constraints: constraints as u32,
            seed: any.below(256) as u64,
            name: if again { (*info).name.as_ptr() } else { any.text(&learners.0) },
            start: if any.flag() { any.reals(constraints) } else { null() },
            settings: any.list(setting_count, |any| Setting {
                name: any.text(&settings),
                word: if any.flag() { any.text(&words) } else { null() },
                number: any.real().into(),
            }),
            setting_count,
        };
        let mut size = 0;
        rankle_learner_size(&recipe, &mut size);
        let (memory, size) = any.memory(size);
        rankle_learner_init(memory, size, &recipe, &mut self.learner);
    }

    pub(crate) unsafe fn observe(&mut self) -> Status {
        let drawn = self.drawn_example();
        let (scratch, size) = self.scratch(&drawn.example);
        rankle_observe(self.learner, &drawn.example, scratch, size, self.any.results(1))
    }

    pub(crate) unsafe fn adjust(&mut self) -> Status {
        let (width, any) = (self.width(), &mut self.any);
        if any.flag() {
            let count = any.about(width);
            return rankle_gla_set_plasticity_factors(self.learner, any.reals(count), count);
        }
        let (count, (scratch, size)) = (any.below(4), any.memory(1024));
        rankle_gla_fix_rankings(
            self.learner,
            any.list(2 * count, |any| any.index(width)),
            count,
            scratch,
            size,
        )
    }

    pub(crate) unsafe fn predict(&mut self) {
        // A GLA may be asked for more samples than a fuzzer has time for.
        let gla = Snapshot::open(&self.state()).and_then(|saved| saved.method::<Gla>());
        let is_slow = gla.is_ok_and(|gla| gla.samples > Gla::DEFAULT.samples);
        let (drawn, width) = (self.drawn_example(), self.width());
        let ((scratch, size), any) = (self.scratch(&drawn.example), &mut self.any);
        let (learner, example) = (self.learner, &drawn.example);
        let (parts, longest, cells) =
            (any.about(drawn.parts), any.about(drawn.longest), any.about(width.min(40).pow(2)));
        rankle_predict(learner, example, scratch, size, any.results(1));
        rankle_predict_output(
            learner,
            example,
            scratch,
            size,
            any.results(longest),
            longest,
            any.results(1),
        );
        if !is_slow {
            rankle_probabilities(learner, example, scratch, size, any.results(parts), parts);
        }
        rankle_dominance(learner, any.results(cells), cells, scratch, size);
    }

    pub(crate) unsafe fn explain(&mut self) {
        let (drawn, width) = (self.drawn_example(), self.width());
        let (any, example, mut size) = (&mut self.any, &drawn.example, 0);
        let (width, parts, longest) =
            (any.about(width), any.about(drawn.parts), any.about(drawn.longest));
        let (theory, noise, values) = (any.index(7), any.real(), any.reals(width));
        let mut grammar = Grammar {
            size: size_of::<Grammar>() as u32,
            theory,
            constraints: width as u32,
            noise,
            values,
        };
        if any.flag() {
            rankle_learner_grammar(self.learner, values, width, &mut grammar, size_of::<Grammar>());
        }
        rankle_grammar_scratch_size(example, &mut size);
        let (scratch, size) = any.memory(size);
        rankle_values(self.learner, any.results(width), width);
        rankle_grammar_produce(
            &grammar,
            example,
            1,
            scratch,
            size,
            any.results(longest),
            longest,
            any.results(1),
        );
        rankle_grammar_probabilities(
            &grammar,
            example,
            any.below(9) as u32,
            1,
            scratch,
            size,
            any.results(parts),
            parts,
        );
        rankle_grammar_n_best(&grammar, example, scratch, size, any.results(3), 3, any.results(1));
        rankle_grammar_fatal(&grammar, example, any.index(parts), any.index(parts), any.results(1));
        rankle_grammar_strata(&grammar, any.results(width), width);
        rankle_grammar_to_weights(&grammar, any.index(5), any.results(width), width);
    }

    unsafe fn names(&mut self) -> Names {
        let (width, any) = (self.width(), &mut self.any);
        let count = any.about(width);
        match any.below(3) {
            0 => UNNAMED,
            1 => Names { pack: self.pack, ..UNNAMED },
            _ => Names { pack: null(), list: any.list(count, |any| any.text(NAMES)), count },
        }
    }

    fn some_snapshot(&mut self) -> Vec<u8> {
        let mut bytes =
            self.snapshots.get(self.any.below(self.snapshots.len())).cloned().unwrap_or_default();
        bytes.resize(self.any.about(bytes.len()), 0xFF);
        bytes.into_boxed_slice().into_vec()
    }

    /// Saves to two slots of flash, and keeps what they then hold.
    pub(crate) unsafe fn keep_snapshot(&mut self) {
        let (names, mut size) = (self.names(), 0);
        rankle_snapshot_size(self.learner, &names, &mut size);
        let (buffer, size) = self.any.memory(size + RANKLE_SLOT_OVERHEAD);
        let other = self.any.keep(vec![0xFF_u8; size]).cast();
        let (mut bytes, mut length) = (null(), 0);
        let slots = Slots { slot: [other, other], slot_size: size };
        let staged =
            rankle_slots_stage(&slots, self.learner, &names, buffer, size, self.any.results(1));
        let found =
            rankle_slots_latest(&Slots { slot: [buffer, other], ..slots }, &mut bytes, &mut length);
        if staged == 0 {
            assert_eq!(found, 0, "a slot lost its snapshot");
            self.snapshots.push(std::slice::from_raw_parts(bytes.cast(), length).to_vec());
        }
    }

    pub(crate) unsafe fn reload(&mut self) -> Status {
        let (snapshot, names, width) = (self.some_snapshot(), self.names(), self.width());
        let (any, bytes, length) = (&mut self.any, snapshot.as_ptr().cast(), snapshot.len());
        rankle_snapshot_constraint(bytes, length, any.index(width), any.results(1));
        if any.below(3) == 0 {
            return rankle_restore(
                if any.rarely() { null_mut() } else { self.learner },
                &names,
                bytes,
                length,
            );
        }
        let (count, width) = (any.below(4), any.about(width));
        let renames = any.list(count, |any| Rename { from: any.text(NAMES), to: any.text(NAMES) });
        rankle_carry_over(
            self.learner,
            &names,
            bytes,
            length,
            renames,
            count,
            any.results(width),
            width,
            any.results(1),
        )
    }
}
