//! The two-slot scheme, on flash that loses its power at every possible moment.

use rankle::learn::ranking::Gla;
use rankle::store::slots::{LastSave, OVERHEAD, SlotWrite, Slots};
use rankle::store::{Snapshot, Unnamed};
use rankle::{Error, Learner, Start};

const SLOT: usize = 400;
type Flash = [[u8; SLOT]; 2];

fn slots(flash: &Flash) -> Slots<'_> {
    Slots([&flash[0], &flash[1]])
}

/// A snapshot that differs from that of any other generation, often in its length too.
fn snapshot(generation: usize) -> Vec<u8> {
    let start = vec![generation as f32 + 1.0; 2 + generation % 3];
    let learner = Learner::new(Gla::DEFAULT, Start::at(&start), vec![0; 64]).unwrap();
    let mut bytes = vec![0; SLOT];
    let length = learner.save(&Unnamed, &mut bytes).unwrap();
    bytes[..length].to_vec()
}

fn stage(flash: &Flash, last: &mut LastSave, snapshot: &[u8]) -> (usize, Vec<u8>) {
    let mut buffer = [0; SLOT];
    let save = |room: &mut [u8]| {
        room[..snapshot.len()].copy_from_slice(snapshot);
        Ok(snapshot.len())
    };
    let SlotWrite { slot, length } = slots(flash).stage(last, &mut buffer, save).unwrap();
    (slot, buffer[..length].to_vec())
}

/// The flash after each bit that a save changes: first by erasing, then by programming.
fn moments(mut flash: Flash, snapshot: &[u8], erased: u8, backwards: bool) -> Vec<Flash> {
    let (slot, bytes) = stage(&flash, &mut LastSave::default(), snapshot);
    let mut moments = vec![flash];
    for goal in [&[erased; SLOT][..], &bytes] {
        for step in 0..goal.len() * 8 {
            let bit = if backwards { goal.len() * 8 - 1 - step } else { step };
            let change = (flash[slot][bit / 8] ^ goal[bit / 8]) & 1 << (bit % 8);
            flash[slot][bit / 8] ^= change;
            moments.extend((change != 0).then_some(flash));
        }
    }
    moments
}

fn saved(flash: Flash, snapshot: &[u8]) -> Flash {
    moments(flash, snapshot, 0xFF, false).pop().unwrap()
}

#[test]
fn a_cut_at_any_bit_leaves_the_old_snapshot_until_the_new_one_is_whole() {
    for (erased, backwards) in [(0xFF, false), (0xFF, true), (0, false), (0, true)] {
        let (mut flash, mut old) = ([[erased; SLOT]; 2], Err(Error::Absent));
        for new in (0..5).map(snapshot) {
            let mut cuts = moments(flash, &new, erased, backwards);
            flash = cuts.pop().unwrap();
            for cut in &cuts {
                assert_eq!(slots(cut).latest().map(<[u8]>::to_vec), old);
            }
            assert_eq!(Snapshot::open(slots(&flash).latest().unwrap()).unwrap().as_bytes(), new);
            old = Ok(new);
        }
    }
}

/// Before each of five saves the copies are read again or not, and one save may be given up.
#[test]
fn a_cut_is_as_safe_through_copies_however_seldom_they_are_read() {
    for (readings, given_up) in (0..32).flat_map(|readings| (0..6).map(move |at| (readings, at))) {
        let (mut flash, mut old) = ([[0xFF; SLOT]; 2], Err(Error::Absent));
        let (mut copies, mut last) = (flash, LastSave::default());
        for save in 0..5 {
            copies = if readings >> save & 1 == 1 { flash } else { copies };
            let new = snapshot(save);
            let (slot, bytes) = stage(&copies, &mut last, &new);
            let mut written = flash;
            written[slot].fill(0xFF);
            assert_eq!(slots(&written).latest().map(<[u8]>::to_vec), old, "{readings:b}, {save}");
            if save == given_up {
                last.cancel();
                continue;
            }
            written[slot][..bytes.len()].copy_from_slice(&bytes);
            assert_eq!(slots(&written).latest(), Ok(&new[..]));
            (flash, old) = (written, Ok(new));
        }
    }
}

#[test]
fn a_second_cut_while_recovering_loses_nothing_more() {
    let (old, lost, new) = (snapshot(1), snapshot(2), snapshot(3));
    let flash = saved(saved([[0xFF; SLOT]; 2], &snapshot(0)), &old);
    let mut first_cuts = moments(flash, &lost, 0xFF, false);
    first_cuts.pop();
    for first in first_cuts.into_iter().step_by(61) {
        let mut cuts = moments(first, &new, 0xFF, true);
        assert_eq!(slots(&cuts.pop().unwrap()).latest(), Ok(&new[..]));
        assert!(cuts.iter().all(|cut| slots(cut).latest() == Ok(&old[..])));
    }
}

#[test]
fn a_bit_that_rots_in_the_latest_slot_gives_the_one_before() {
    let (old, new) = (snapshot(0), snapshot(1));
    let flash = saved(saved([[0xFF; SLOT]; 2], &old), &new);
    for bit in 0..(OVERHEAD + new.len()) * 8 {
        let mut rotten = flash;
        rotten[1][bit / 8] ^= 1 << (bit % 8);
        assert_eq!(slots(&rotten).latest(), Ok(&old[..]));
    }
}

#[test]
fn the_sequence_number_wraps_around() {
    let mut flash = saved([[0xFF; SLOT]; 2], &snapshot(0));
    flash[0][4..8].fill(0xFF);
    let checked = &flash[0][4..OVERHEAD + snapshot(0).len()];
    let sum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(checked);
    flash[0][..4].copy_from_slice(&sum.to_le_bytes());
    assert_eq!(slots(&flash).latest(), Ok(&snapshot(0)[..]));
    assert_eq!(slots(&saved(flash, &snapshot(1))).latest(), Ok(&snapshot(1)[..]));
}

#[test]
fn a_snapshot_must_fit_both_slots() {
    let learner = Learner::new(Gla::DEFAULT, Start::flat(3), vec![0; 64]).unwrap();
    let (large, small, mut buffer) = ([0xFF; SLOT], [0xFF; 100], [0; SLOT]);
    let staged = Slots([&large, &small])
        .stage(&mut LastSave::default(), &mut buffer, |room| learner.save(&Unnamed, room));
    assert_eq!((staged, buffer), (Err(Error::ShortBuffer), [0; SLOT]));
}
