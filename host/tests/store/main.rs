//! Packs and snapshots: going on, carrying over, damage, and the samples of each format version.

use rankle::learn::ranking::{Gla, Mrcd};
use rankle::learn::{Method, Observation, Value};
use rankle::store::{Carried, NEW, Names, Pack, Snapshot};
use rankle::{Error, Evidence, Start, Tableau};
use rankle_host::online::{self, Online, Typed};
use rankle_host::{files, pack};
use std::path::{Path, PathBuf};

const NAMES: &[&str] = &["A", "B", "C", "D"];

/// Observes a fixed stream in which the first candidate is mostly right.
fn teach(learner: &mut dyn Online, turns: std::ops::Range<u32>) {
    let marks = [
        [0u8, 1, 0, 0, 1, 0, 0, 0, 2, 0, 0, 1],
        [0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 1, 1],
        [0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 1],
    ];
    let mut scratch = vec![0; learner.scratch_words(rankle::structure::Shape::list(4, 3))];
    for turn in turns {
        let tableau = Tableau::new(4, marks[turn as usize % 3].as_slice()).unwrap();
        let heard = Evidence::Candidate((turn % 12 == 11).into());
        learner
            .observe(
                &tableau,
                Observation { number: Some(turn % 12), ..heard.into() },
                &mut scratch,
            )
            .unwrap();
    }
}

fn taught(name: &str, turns: u32) -> Box<dyn Online> {
    let mut learner = online::begin(name, &[], Start::flat(4).seeded(7)).unwrap();
    teach(&mut *learner, 0..turns);
    learner
}

fn saved(learner: &dyn Online) -> Vec<u8> {
    learner.save(&NAMES).unwrap()
}

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

#[test]
fn every_learner_goes_on_as_if_it_had_not_stopped() {
    for name in online::names() {
        for stop in [0, 1, 17] {
            let mut resumed =
                online::resume(&saved(&*taught(name, stop)), NAMES, &[], &[]).unwrap().learner;
            teach(&mut *resumed, stop..60);
            assert_eq!(saved(&*resumed), saved(&*taught(name, 60)), "{name} after {stop}");
        }
    }
}

#[test]
fn every_learner_keeps_its_predictions_when_constraints_are_reordered_and_renamed() {
    for name in online::names() {
        let (old, renames) =
            (taught(name, 11), [("B".into(), "b".into()), ("b".into(), "Bee".into())]);
        let resumed =
            online::resume(&saved(&*old), &["D", "C", "Bee", "A"], &renames, &[]).unwrap();
        assert_eq!(
            resumed.carried.map(|carried| (carried.kept, carried.renamed, carried.moved)),
            Some((4, 1, 4)),
            "{name}"
        );
        assert_eq!(resumed.learner.about().progress, old.about().progress);
        let marks = [0u8, 1, 0, 0, 1, 0, 0, 0];
        let reversed: Vec<u8> = marks.chunks(4).flat_map(|row| row.iter().rev().copied()).collect();
        let share = |learner: &dyn Online, marks: &[u8]| {
            let mut shares = [0.0; 2];
            learner
                .probabilities(&Tableau::new(4, marks).unwrap(), &mut shares, &mut [0; 4096])
                .unwrap();
            shares[0]
        };
        assert!(
            (share(&*old, &marks) - share(&*resumed.learner, &reversed)).abs() < 0.06,
            "{name}"
        );
    }
}

#[test]
fn what_was_learnt_moves_onto_a_better_start() {
    let old = taught("gla", 200);
    let (bytes, moved) =
        (saved(&*old), old.values().iter().map(|value| value - 100.0).collect::<Vec<_>>());
    let (snapshot, names) = (Snapshot::open(&bytes).unwrap(), ["D", "New", "A", "B"].as_slice());
    let mut learner =
        Typed::new(Gla::DEFAULT, Start::at(&[90.0, 95.0, 110.0, 100.0]), vec![0; 64]).unwrap();
    let mut origins = [0; 4];
    snapshot.origins(&names, [].into_iter(), &mut origins).unwrap();
    assert_eq!(origins, [3, NEW, 0, 1]);
    let carried = learner.carry_over(&snapshot, &names, &origins).unwrap();
    assert_eq!(
        carried,
        Carried { kept: 3, moved: 3, restarted: 2, added: 1, removed: 1, ..Carried::default() }
    );
    assert_eq!(
        Online::values(&learner),
        [90.0 + moved[3], 95.0, 110.0 + moved[0], 100.0 + moved[1]]
    );

    let mut other = Typed::new(Mrcd::DEFAULT, Start::flat(4), vec![0; 99]).unwrap();
    assert_eq!(other.carry_over(&snapshot, &names, &origins), Err(Error::OtherLearner));
}

#[test]
fn mrcd_says_when_it_must_drop_a_pair() {
    // Only A explained the first pair, so without A no ranking satisfies it.
    let resumed = online::resume(&saved(&*taught("mrcd", 9)), &["B", "C", "D"], &[], &[]).unwrap();
    assert_eq!((resumed.carried.unwrap().reset, resumed.removed), (1, vec!["A".to_owned()]));
    assert_eq!(resumed.learner.values(), [100.0, 99.0, 98.0]);
}

#[test]
fn mrcd_has_room_for_its_pairs_after_constraints_are_removed() {
    let resumed = online::resume(&saved(&*taught("mrcd", 9)), &["A"], &[], &[]).unwrap();
    assert_eq!(resumed.learner.values(), [100.0]);
    assert_eq!(
        Snapshot::open(&resumed.learner.save(&["A"].as_slice()).unwrap()).unwrap().field(1).word(0),
        0
    );
}

#[test]
fn renames_apply_in_any_order_and_a_name_may_pass_to_a_new_constraint() {
    let bytes = saved(&*taught("cd", 3));
    let origins = |names: &[&str], renames: &[(&str, &str)]| {
        let (mut origins, renames) = (
            vec![0; names.len()],
            renames.iter().map(|(from, to)| (from.as_bytes(), to.as_bytes())),
        );
        Snapshot::open(&bytes).unwrap().origins(&names, renames, &mut origins).unwrap();
        origins
    };
    assert_eq!(origins(&["Z"], &[("Older", "Z"), ("B", "Z")]), [1]);
    assert_eq!(origins(&["Z", "B", "A"], &[("B", "Z")]), [1, NEW, 0]);
    assert_eq!(origins(&["A", "B"], &[("A", "Z"), ("Z", "A"), ("Older", "B")]), [0, 1]);
}

#[test]
fn new_settings_keep_the_weights_and_a_new_floor_holds() {
    for name in ["eg", "subgradient"] {
        let old = taught(name, 40);
        let new = online::resume(&saved(&*old), NAMES, &[], &[("c", Value::Number(50.0))])
            .unwrap()
            .learner;
        assert!(
            old.values().iter().zip(new.values()).all(|(old, new)| (old - new).abs() < 1e-4),
            "{name}"
        );
    }
    let signed = [
        ("theory", Value::Word("hg")),
        ("noise", Value::Number(5.0)),
        ("allow-negative", Value::Number(1.0)),
    ];
    let old = online::begin("gla", &signed, Start::at(&[-3.0, 1.0, 1.0, 1.0])).unwrap();
    let floored = [signed[0], ("allow-negative", Value::Number(0.0))];
    let new = online::resume(&saved(&*old), NAMES, &[], &floored).unwrap().learner;
    assert_eq!((new.values(), new.about().noise), (vec![0.0, 1.0, 1.0, 1.0], 5.0));
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    type Open = fn(&[u8]) -> rankle::Result<()>;
    let formats: [(&str, Open); 2] = [
        ("1/vcvc.pack", |bytes| Pack::open(bytes).map(drop)),
        ("1/gla.snapshot", |bytes| Snapshot::open(bytes).map(drop)),
    ];
    for (name, open) in formats {
        let mut bytes = std::fs::read(sample(name)).unwrap();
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

/// A checksum does not stop a program that edits a snapshot, and so makes its fields disagree.
#[test]
fn a_failed_call_changes_no_learner_from_an_edited_snapshot() {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let tableau = Tableau::new(4, [0u8, 1, 0, 0, 1, 0, 0, 0].as_slice()).unwrap();
    let heard = Observation { number: Some(11), ..Evidence::Candidate(1).into() };
    for name in online::names() {
        let (sound, mut failures) = (saved(&*taught(name, 11)), 0);
        let fields = sound.windows(4).position(|bytes| bytes == b"C\0D\0").unwrap() + 4;
        let body = sound.len() - 4;
        for word in (fields..body).step_by(4).take(100) {
            let mut bytes = sound[..body].to_vec();
            bytes[word] ^= 1;
            bytes.extend(CRC.checksum(&bytes).to_le_bytes());
            let Ok(resumed) = online::resume(&bytes, NAMES, &[], &[]) else { continue };
            let (mut learner, mut scratch) = (resumed.learner, Vec::new());
            let before = saved(&*learner);
            // Each further word of scratch lets the call get further before it fails.
            while learner.observe(&tableau, heard, &mut scratch) == Err(Error::ShortScratch) {
                assert!(saved(&*learner) == before, "{name}, byte {word}");
                scratch.push(0);
                failures += 1;
            }
        }
        assert!(failures > 0, "{name}");
    }
}

#[test]
fn the_snapshots_of_version_1_open_whole() {
    for name in online::names() {
        let bytes = std::fs::read(sample(&format!("1/{name}.snapshot"))).unwrap();
        let learner = online::resume(&bytes, NAMES, &[], &[]).unwrap().learner;
        assert_eq!((learner.about().name, learner.about().progress.data), (name, 30));
        assert_eq!(saved(&*learner), bytes, "{name}");
        assert_eq!(learner.values(), taught(name, 30).values(), "{name}");
    }
}

#[test]
fn the_pack_of_version_1_opens_whole_at_any_alignment() {
    let stored = std::fs::read(sample("1/vcvc.pack")).unwrap();
    for offset in 0..4 {
        let bytes = [vec![0; offset], stored.clone()].concat();
        let pack = Pack::open(&bytes[offset..]).unwrap();
        assert_eq!(
            (pack.constraints().find(b"Parse"), pack.find_input(b"VCVC"), pack.find_input(b"VC")),
            (Some(3), Some(0), None)
        );
        let entry = pack.entry(0).unwrap();
        assert_eq!((entry.outputs.get(1), entry.tableau.mark(1, 3)), (Some("<V>.CV.<C>"), 2.0));
        let mrcd: Mrcd = pack.model().unwrap().method().unwrap();
        let learner = Typed::<Mrcd>::from_snapshot(
            &pack.model().unwrap(),
            vec![0; Method::layout(&mrcd, 5).words()],
        )
        .unwrap();
        let mut winner = [0];
        learner.predict(&entry.tableau, &mut winner, &mut [0; 99]).unwrap();
        assert_eq!(winner, [3]);
    }
}

#[test]
fn a_pack_holds_real_marks_and_overt_forms() {
    let table = "input\toutput\tovert\tfrequency\tA\tB\nz\t(a)b\tab\t1\t0.5\t-1\n\ta(b)\tab\t\t1\n\tc\tc\t\t\t3\nb\tx\tx\t1\t1\n";
    let dataset = files::parse(table.as_bytes(), None).unwrap();
    let bytes = pack::of_sections(&pack::sections(&dataset, None).unwrap()).unwrap();
    let pack = Pack::open(&bytes).unwrap();
    for (index, tableau) in dataset.tableaux.iter().enumerate() {
        assert_eq!(pack.find_input(tableau.input.as_bytes()), Some(index));
        assert_eq!(pack.entry(index).unwrap().tableau, tableau.view());
    }
    let mut likelihoods = [1.0; 3];
    pack.entry(0).unwrap().hear(b"ab", &mut likelihoods).unwrap();
    assert_eq!(likelihoods, [0.0, 0.0, f32::NEG_INFINITY]);
    assert_eq!(pack.entry(0).unwrap().hear(b"a", &mut likelihoods), Err(Error::NoMatch));
    assert_eq!(
        (pack.model().err(), pack.entry(2).err()),
        (Some(Error::Absent), Some(Error::BadIndex))
    );
}
