//! A sample of everything that each format version stores. The files never change.

use crate::{NAMES, saved, teach};
use rankle::coach::{Accent, Attempt, Speech};
use rankle::generate::{Edits, Generator, Rules};
use rankle::learn::linear::{Bayes, PassiveAggressive};
use rankle::learn::ranking::Mrcd;
use rankle::store::slots::Slots;
use rankle::store::{Names, Pack, Snapshot};
use rankle::structure::chain::{Adapted, Sentence, Tagger};
use rankle::{Error, Grammar, Learner, Start, Theory};
use rankle_host::online::{self, Typed};
use std::path::Path;

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)).unwrap()
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    type Open = fn(&[u8]) -> rankle::Result<()>;
    let formats: [(&str, Open); 2] = [
        ("1/vcvc.pack", |bytes| Pack::open(bytes).map(drop)),
        ("1/gla.snapshot", |bytes| Snapshot::open(bytes).map(drop)),
    ];
    for (name, open) in formats {
        let mut bytes = sample(name);
        assert_eq!(open(&bytes), Ok(()));
        assert!((0..bytes.len()).all(|len| open(&bytes[..len]).is_err()));
        for bit in 0..bytes.len() * 8 {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(open(&bytes).is_err(), "{name}, bit {bit}");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes[4] = 2;
        assert_eq!(open(&bytes), Err(Error::NewerVersion));
    }
}

#[test]
fn the_snapshots_of_version_1_open_whole() {
    for name in online::names() {
        let bytes = sample(&format!("1/{name}.snapshot"));
        let learner = online::resume(&bytes, NAMES, &[], &[]).unwrap().learner;
        assert_eq!((learner.about().name, learner.about().progress.data), (name, 30));
        assert_eq!(saved(&*learner), bytes, "{name}");
        let mut again = learner.anew(&[], Start::flat(4).seeded(7)).unwrap();
        teach(&mut *again, 0..30);
        assert_eq!(learner.values(), again.values(), "{name}");
    }
}

#[test]
fn the_pack_of_version_1_opens_whole_at_any_alignment() {
    let stored = sample("1/vcvc.pack");
    for offset in 0..4 {
        let bytes = [vec![0; offset], stored.clone()].concat();
        let pack = Pack::open(&bytes[offset..]).unwrap();
        assert_eq!(
            (pack.constraints().find(b"Parse"), pack.find_input(b"VCVC"), pack.find_input(b"VC")),
            (Some(3), Some(0), None)
        );
        let entry = pack.entry(0).unwrap();
        assert_eq!((entry.outputs.get(1), entry.tableau.mark(1, 3)), (Some("<V>.CV.<C>"), 2.0));
        const WORDS: usize = Mrcd::DEFAULT.layout(5).words();
        let mut learner = Learner::<Mrcd, _>::from_pack(&pack, 1, [0; WORDS]).unwrap();
        let erased = Slots([&[0xff; 99]; 2]);
        let resumed = learner.resume_from_slots(erased, &pack.constraints(), &[], &mut [0; 5]);
        assert_eq!(resumed, Ok(None));
        let mut winner = [0];
        learner.predict(&entry.tableau, &mut winner, &mut [0; 99]).unwrap();
        assert_eq!(winner, [3]);
    }
}

#[test]
fn the_real_marks_and_overt_forms_of_version_1_open_whole() {
    let bytes = sample("1/overt.pack");
    let (entry, mut likelihoods) = (Pack::open(&bytes).unwrap().entry(0).unwrap(), [1.0; 3]);
    entry.hear(b"ab", &mut likelihoods).unwrap();
    assert_eq!(likelihoods, [0.0, 0.0, f32::NEG_INFINITY]);
    assert!(entry.tableau.row(0).iter().eq([0.5, -1.0]));
}

/// They may devoice, delete at the end and insert between consonants. The constraints are
/// `*Complex`, `*VoicedCoda`, `Dep`, `Max` and `Ident/Onset`.
#[test]
fn the_rules_of_version_1_open_whole() {
    let bytes = sample("1/devoicing.pack");
    let rules = Rules::of(&Pack::open(&bytes).unwrap()).unwrap();
    for (values, word, error) in [
        ([5.0, 4.0, 1.0, 3.0, 2.0], "ˈblad", None),
        ([5.0, 4.0, 1.0, 3.0, 2.0], "ˈdag", Some("dak")),
        ([5.0, 4.0, 1.0, 3.0, 2.0], "sna", Some("səna")),
        ([5.0, 4.0, 3.0, 1.0, 2.0], "tʃast", Some("tʃas")),
    ] {
        let winner = rules.read(word.as_bytes()).map(|word| {
            let (mut memory, path) = (vec![0; 1 << 14], &mut [0; 99]);
            let memory = &mut memory.as_mut_slice();
            let lattice = Edits::new(&rules, &word).lattice(memory).unwrap();
            let len =
                Grammar::new(Theory::Ot, &values).unwrap().best(&lattice, path, memory).unwrap();
            let outputs = lattice.labels(&path[..len]).map(|label| Edits::segments(label)[1]);
            outputs.filter_map(|own| rules.names().get(own.into())).collect::<String>()
        });
        assert_eq!(winner, error.map(String::from).ok_or(Error::UnknownSegment), "{word}");
    }
}

/// The tagger labels each attribute with its first letter. The person has taught it that `xylophone`
/// is Z.
#[test]
fn the_tagger_of_version_1_and_its_adapter_open_whole() {
    let (pack, snapshot) = (sample("1/tagger.pack"), sample("1/adapter.snapshot"));
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    let names = ["y", "xylophone", "zygomaticomaxillary suture"].as_slice();
    let sentence = Sentence { starts: &[0, 1, 2, 3], names: &names, values: &[] };
    let spelt = |labels: &[u32]| -> String {
        labels.iter().map(|&label| tagger.labels().get(label as usize).unwrap()).collect()
    };
    let (mut labels, mut output, mut words, mut scratch) = ([0; 3], [0; 5], [0; 99], [0; 999]);
    tagger.tag(&sentence, &mut labels, &mut scratch).unwrap();
    assert_eq!(spelt(&labels), "YXZ");

    let snapshot = Snapshot::open(&snapshot).unwrap();
    let adapter = Typed::<PassiveAggressive>::from_snapshot(&snapshot, vec![0; 999]).unwrap();
    let example =
        Adapted::with_start(&tagger, adapter.state().start, &sentence, &mut words).unwrap();
    adapter.predict(&example, &mut output, &mut scratch).unwrap();
    assert_eq!(spelt(&example.trellis().labels_of(&output).collect::<Vec<_>>()), "YZZ");
}

#[test]
fn a_slot_of_version_1_opens_whole() {
    let slot = sample("1/gla.slot");
    assert_eq!(Slots([&[0xff; 99], &slot]).latest().unwrap(), sample("1/gla.snapshot"));
}

/// It has an index, variants of its vowels, a listener and a lexicon.
#[test]
fn the_accent_of_version_1_opens_whole() {
    let bytes = sample("1/english.pack");
    let pack = Pack::open(&bytes).unwrap();
    let (accent, scratch) = (Accent::of(&pack).unwrap(), &mut [0; 1 << 13]);
    let mut person = Learner::<Bayes, _>::from_pack(&pack, 1, vec![0; 4 * 300]).unwrap();
    let attempt = Attempt {
        sentence: b"Thin.",
        speech: Speech::Recognised("sɪn".as_bytes()),
        teaches: false,
    };
    let found = accent.assess(&mut person, &attempt, scratch).unwrap().verdicts[0];
    assert_eq!(
        (accent.name(found.phone), accent.name(found.instead), found.is_flagged()),
        ("TH", "S", true)
    );
}
