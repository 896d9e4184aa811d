//! A C program of random calls, which the fuzzers of packs, snapshots and calls share.
//!
//! It keeps the header's contract and nothing more. Each buffer is an allocation of its own, of just
//! the length that the call is told, so AddressSanitizer sees any access beyond it. Besides crashes it
//! looks for a failed call or a query that changes the learner, and for a state that cannot be restored.

#![allow(unsafe_op_in_unsafe_fn)]

mod attempts;
mod choices;
mod examples;
mod learners;
mod texts;

use choices::Choices;
use rankle_ffi::learner::Learner;
use rankle_ffi::pack::{Pack, rankle_pack_open};
use std::ptr::null_mut;

/// A program that has perhaps opened a pack and made a learner.
pub struct Program<'a> {
    any: Choices<'a>,
    pack: *mut Pack,
    learner: *mut Learner,
    /// Snapshots that it has made or been given.
    snapshots: Vec<Vec<u8>>,
}

impl<'a> Program<'a> {
    /// A program whose every choice is read from `choices`.
    pub fn new(choices: &'a [u8]) -> Self {
        let mut any = Choices::new(choices);
        Self { pack: any.zeros(1), any, learner: null_mut(), snapshots: Vec::new() }
    }

    /// Opens a pack, starts its learner if it has one, and tells whether the pack was valid.
    pub fn open(&mut self, pack: &[u8]) -> bool {
        let bytes = self.any.keep(pack.to_vec());
        // SAFETY: here and below, every pointer leads to as much as its length says.
        unsafe {
            let is_valid = rankle_pack_open(bytes.cast(), pack.len(), self.pack) == 0;
            self.start_from_pack();
            is_valid
        }
    }

    /// Makes the learner in a snapshot, and tells whether it could.
    pub fn resume(&mut self, snapshot: &[u8]) -> bool {
        self.snapshots.push(snapshot.to_vec());
        unsafe { self.start_from_snapshot(snapshot) };
        !self.learner.is_null()
    }

    /// Makes calls until its choices run out.
    pub fn run(mut self) {
        while !self.any.is_spent() {
            unsafe { self.step() }
        }
    }

    unsafe fn step(&mut self) {
        let before = self.state();
        let may_change = match self.any.below(18) {
            0 => self.start(),
            1..=5 => self.observe() == 0,
            6 => self.adjust() == 0,
            7 | 8 => self.reload() == 0,
            9 | 16 | 17 => self.attempt(),
            query => {
                match query {
                    10 => self.keep_snapshot(),
                    11 => self.look_up(),
                    12 => self.tag(),
                    13 => self.explain(),
                    _ => self.predict(),
                }
                false
            }
        };
        assert!(
            may_change || self.state() == before,
            "a query or a failed call changed the learner"
        );
    }
}

/// Recomputes the checksum of each pack and snapshot in `bytes`, so that mutated data are parsed.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut bytes = bytes.to_vec();
    // Backwards, since a pack's checksum covers that of the snapshot inside it.
    for start in (0..bytes.len().saturating_sub(15)).rev() {
        let frame = &mut bytes[start..];
        let end = 12 + u32::from_le_bytes(frame[8..12].try_into().unwrap()) as usize;
        if frame.starts_with(b"RKL") && end + 4 <= frame.len() {
            let sum = CRC.checksum(&frame[..end]);
            frame[end..end + 4].copy_from_slice(&sum.to_le_bytes());
        }
    }
    bytes
}

/// Pseudo-random choices for a [`Program`]. The seed is the last four of `bytes`, which the fuzzer
/// can vary freely, since [`sealed`] overwrites them with the checksum.
pub fn choices_for(bytes: &[u8]) -> Vec<u8> {
    let mut state = bytes.last_chunk().map_or(0, |&word| u32::from_le_bytes(word));
    let mut next = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as u8
    };
    (0..1000).map(|_| next()).collect()
}
