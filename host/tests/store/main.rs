//! Packs and snapshots: going on, and carrying over.

mod releases;
mod samples;
mod updates;

use rankle::learn::ranking::{Gla, Mrcd};
use rankle::learn::{Observation, Value};
use rankle::store::{Carried, NEW, Pack, Snapshot, Unnamed};
use rankle::{Error, Evidence, Start, Tableau};
use rankle_host::online::{self, Online, Typed};
use rankle_host::{files, pack};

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

/// A snapshot with these bits of one byte flipped, and its checksum mended.
fn edited(snapshot: &[u8], place: usize, bits: u8) -> Vec<u8> {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut bytes = snapshot[..snapshot.len() - 4].to_vec();
    bytes[place] ^= bits;
    bytes.extend(CRC.checksum(&bytes).to_le_bytes());
    bytes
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
fn the_caller_is_told_what_changed() {
    let old = taught("gla", 200);
    let names = ["D", "New", "A", "B"].as_slice();
    let mut learner =
        Typed::new(Gla::DEFAULT, Start::at(&[90.0, 95.0, 110.0, 100.0]), vec![0; 64]).unwrap();
    let mut origins = [0; 4];
    let carried = learner.resume(&saved(&*old), &names, &[], &mut origins).unwrap();
    assert_eq!(origins, [3, NEW, 0, 1]);
    assert_eq!(
        carried,
        Carried { kept: 3, moved: 3, restarted: 2, added: 1, removed: 1, ..Carried::default() }
    );
    assert_eq!(Online::values(&learner)[1], 95.0);

    let mut other = Typed::new(Mrcd::DEFAULT, Start::flat(4), vec![0; 99]).unwrap();
    let carried = other.resume(&saved(&*old), &NAMES, &[], &mut origins).unwrap();
    assert_eq!(carried, Carried { kept: 4, reset: 1, converted: 1, ..Carried::default() });
}

#[test]
fn settings_that_a_snapshot_lacks_take_their_defaults() {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    for name in online::names() {
        let whole = saved(&*taught(name, 11));
        let word = |at: usize| u32::from_le_bytes(whole[at..at + 4].try_into().unwrap());
        let (at, length) = (16 + name.len(), word(16 + name.len()));
        for kept in (0..length).step_by(4) {
            let mut bytes = whole[..whole.len() - 4].to_vec();
            bytes.drain(at + 4 + kept as usize..at + 4 + length as usize);
            bytes[at..at + 4].copy_from_slice(&kept.to_le_bytes());
            bytes[8..12].copy_from_slice(&(word(8) - (length - kept)).to_le_bytes());
            bytes.extend(CRC.checksum(&bytes).to_le_bytes());
            let mut carried = online::begin(name, &[], Start::flat(4)).unwrap();
            carried
                .stored()
                .carry_over(&Snapshot::open(&bytes).unwrap(), &NAMES, &[0, 1, 2, 3])
                .unwrap();
            let resumed = online::resume(&bytes, NAMES, &[], &[]).unwrap().learner;
            assert!(saved(&*carried) == whole && saved(&*resumed) == whole, "{name}, {kept} bytes");
        }
    }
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
fn a_match_that_could_go_two_ways_is_refused() {
    let origins = |bytes: &[u8], names: &[&str], renames: &[(&str, &str)]| {
        let renames = renames.iter().map(|(from, to)| (from.as_bytes(), to.as_bytes()));
        Snapshot::open(bytes).unwrap().origins(&names, renames, &mut vec![0; names.len()])
    };
    let (named, unnamed) = (saved(&*taught("cd", 3)), taught("cd", 3).save(&Unnamed).unwrap());
    assert_eq!(origins(&named, NAMES, &[("A", "B"), ("B", "A")]), Err(Error::ReusedName));
    assert_eq!(origins(&named, &["B", "Z"], &[("A", "B"), ("B", "Z")]), Err(Error::ReusedName));
    assert_eq!(origins(&named, &["B"], &[("A", "B")]), Err(Error::ReusedName));
    assert_eq!(origins(&named, &["B"], &[("A", "T"), ("T", "B")]), Err(Error::ReusedName));
    // Here A became B in an earlier update, and a new constraint took the name A.
    assert_eq!(origins(&named, NAMES, &[("A", "B"), ("B", "B")]), Ok(()));
    assert_eq!(origins(&named, &["Z", "B"], &[("A", "B"), ("A", "Z")]), Ok(()));
    assert_eq!(origins(&named, &["A", "Z"], &[("A", "B"), ("B", "Z")]), Ok(()));
    assert_eq!(origins(&unnamed, NAMES, &[]), Ok(()));
    assert_eq!(origins(&unnamed, &["A", "B", "C"], &[]), Err(Error::OtherConstraints));
}

#[test]
fn a_learner_or_a_rule_from_a_later_release_is_not_called_damage() {
    let (name, rule) = (16, 27);
    for place in [name, rule] {
        let bytes = edited(&saved(&*taught("gla", 3)), place, 16);
        let error = online::resume(&bytes, NAMES, &[], &[]).err().unwrap();
        assert!(error.to_string().contains("newer rankle"), "{error}");
    }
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

/// A checksum does not stop a program that edits a snapshot, and so makes its fields disagree.
#[test]
fn a_failed_call_changes_no_learner_from_an_edited_snapshot() {
    let tableau = Tableau::new(4, [0u8, 1, 0, 0, 1, 0, 0, 0].as_slice()).unwrap();
    let heard = Observation { number: Some(11), ..Evidence::Candidate(1).into() };
    for name in online::names() {
        let (sound, mut failures) = (saved(&*taught(name, 11)), 0);
        let fields = sound.windows(4).position(|bytes| bytes == b"C\0D\0").unwrap() + 4;
        for word in (fields..sound.len() - 4).step_by(4).take(100) {
            let bytes = edited(&sound, word, 1);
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
