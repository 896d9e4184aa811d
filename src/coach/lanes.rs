//! A SIMD vector with one number for each sound that a frame keeps.

use core::ops::{Add, Mul, Sub};
use wide::f32x4;

/// How many sounds a frame keeps, the blank included.
pub(super) const LANES: usize = 8;

/// A number for each lane. Lane 0 is the blank's.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Lanes(pub [f32; LANES]);

macro_rules! lane_by_lane {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ([low, high], [other_low, other_high]) = (self.halves(), other.halves());
                bytemuck::cast([low.$method(other_low), high.$method(other_high)])
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul);

impl Lanes {
    #[inline(always)]
    pub fn all(number: f32) -> Self {
        bytemuck::cast([f32x4::splat(number); 2])
    }

    pub const fn split(blank: f32, sounds: f32) -> Self {
        let mut lanes = [sounds; LANES];
        lanes[0] = blank;
        Self(lanes)
    }

    /// Maps each of `sounds` to a number. `array::map` is avoided, since a build for size does not
    /// inline it.
    #[inline(always)]
    pub fn of(sounds: [u16; LANES], number: impl Fn(u16) -> f32) -> Self {
        let mut lanes = Self::default();
        lanes.0.iter_mut().zip(sounds).for_each(|(lane, sound)| *lane = number(sound));
        lanes
    }

    /// A copy whose lane 0 is taken from `other`.
    #[inline(always)]
    pub fn with_blank(mut self, other: Self) -> Self {
        self.0[0] = other.0[0];
        self
    }

    #[inline(always)]
    fn halves(self) -> [f32x4; 2] {
        bytemuck::cast(self)
    }

    /// The sum, in an order that is the same on every processor.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [low, high] = self.halves();
        let [a, b, c, d] = (low + high).to_array();
        (a + c) + (b + d)
    }
}
