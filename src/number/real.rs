//! The two precisions: `f32` for online learners, `f64` for batch trainers.

use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

/// A floating-point type in which structures can be scored.
pub trait Real:
    bytemuck::Pod
    + Default
    + PartialOrd
    + core::fmt::Debug
    + Send
    + Sync
    + From<f32>
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// Infinity.
    const INFINITY: Self;
    /// Minus infinity: the score of an impossible part.
    const NEG_INFINITY: Self;

    /// The exponential.
    fn exp(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// Whether the number is neither NaN nor infinite.
    fn is_finite(self) -> bool;

    /// The larger of two numbers, as one instruction on every vector unit.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The smaller of two numbers, as one vector instruction. `f32::min` is a library call on a Cortex-M.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

impl Real for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const INFINITY: Self = f32::INFINITY;
    const NEG_INFINITY: Self = f32::NEG_INFINITY;

    /// e^self, within 2 ulp, and 0 below -87. Unlike libm's `expf` it has no branch, so a loop over
    /// candidates vectorises.
    #[inline(always)]
    fn exp(self) -> Self {
        exp(self)
    }

    #[inline]
    fn ln(self) -> Self {
        libm::logf(self)
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        f32::is_finite(self)
    }
}

/// [`Real::exp`] for `f32`, as a `const fn`: exp(power) = 2^k × exp(x), where k = round(power / ln
/// 2) and x = power − k ln 2. exp(x) is its Taylor polynomial of degree 7.
#[inline(always)]
pub(super) const fn exp(power: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to a whole number, which lands in the low bits.
    const ROUND: f32 = 12_582_912.0;
    // ln 2 as a sum of two parts (Cody and Waite). The first has so few bits that k times it is exact.
    const LN2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let shifted = power * core::f32::consts::LOG2_E + ROUND;
    let doublings = shifted - ROUND;
    let x = power - doublings * LN2[0] - doublings * LN2[1];
    let square = x * x;
    let high = (1.0 / 24.0 + x * (1.0 / 120.0)) + square * (1.0 / 720.0 + x * (1.0 / 5040.0));
    let taylor = 1.0 + (x + square * ((0.5 + x * (1.0 / 6.0)) + square * high));
    let scale = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    let result = if power < -87.0 { 0.0 } else { taylor * scale };
    if power > 88.0 { f32::INFINITY } else { result }
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const INFINITY: Self = f64::INFINITY;
    const NEG_INFINITY: Self = f64::NEG_INFINITY;

    /// e^self, within 2 ulp, and 0 below -708. It reduces the range by ln 2, then uses a Taylor polynomial.
    #[inline(always)]
    fn exp(self) -> Self {
        const ROUND: f64 = (3u64 << 51) as f64;
        const LN2: [f64; 2] = [2_977_044_471.0 / 4_294_967_296.0, 1.908_214_929_270_587_7e-10];
        let shifted = self * core::f64::consts::LOG2_E + ROUND;
        let doublings = shifted - ROUND;
        let x = self - doublings * LN2[0] - doublings * LN2[1];
        let square = x * x;
        // `two(n!, n + 1)` is 1/n! + x/(n + 1)!: the Taylor terms of degree n and n + 1, divided by xⁿ.
        let two = |factorial: f64, next: f64| 1.0 / factorial + x * (1.0 / (factorial * next));
        let low = two(2.0, 3.0) + square * two(24.0, 5.0);
        let middle = two(720.0, 7.0) + square * two(40_320.0, 9.0);
        let high = two(3_628_800.0, 11.0) + square * two(479_001_600.0, 13.0);
        let fourth = square * square;
        let taylor = 1.0 + (x + square * (low + fourth * (middle + fourth * high)));
        let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
        let result = if self < -708.0 { 0.0 } else { taylor * power };
        if self > 709.0 { f64::INFINITY } else { result }
    }

    #[inline]
    fn ln(self) -> Self {
        libm::log(self)
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        f64::is_finite(self)
    }
}
