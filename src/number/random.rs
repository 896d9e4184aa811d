//! The seeded generator behind all noise and sampling.

use rand_core::Rng;
use rand_pcg::Pcg32;

/// A small generator (PCG32) whose whole state is one `u64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(u64);

const STREAM: u64 = 0x0a02_bdbf_7bb3_c0a7;

impl Random {
    /// The generator with this seed.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::new(seed, STREAM).state())
    }

    /// Its whole state, for [`Random::from_state`].
    #[inline]
    pub fn state(&self) -> u64 {
        self.0
    }

    /// Restores a generator from its [`Random::state`].
    #[inline]
    pub fn from_state(state: u64) -> Self {
        Self(state)
    }

    /// 32 random bits.
    #[inline(always)]
    pub fn bits(&mut self) -> u32 {
        let mut generator = Pcg32::from_state(self.0, STREAM);
        let bits = generator.next_u32();
        self.0 = generator.state();
        bits
    }

    /// A number in [0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    /// A uniform integer in `0..count`. Each probability is within 2⁻³² of 1 / `count`.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.bits()) * u64::from(count as u32)) >> 32) as usize
    }

    /// A draw from the standard normal distribution.
    #[inline(always)]
    pub fn normal(&mut self) -> f32 {
        super::ziggurat::normal(self)
    }
}
