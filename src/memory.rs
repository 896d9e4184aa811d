//! Memory that the caller lends, as 32-bit words, and its division into typed arrays.

use crate::{Error, Result};
use bytemuck::Pod;

/// The words that [`Carve::carve`] may need for `len` items, padding included.
///
/// The result saturates at `usize::MAX`, so on overflow no buffer is large enough.
pub const fn words_for<T>(len: usize) -> usize {
    let padding = (align_of::<T>() - 1) / 4;
    (len.saturating_mul(size_of::<T>()).div_ceil(4)).saturating_add(padding)
}

/// Adds up sizes, saturating.
pub const fn total<const N: usize>(sizes: [usize; N]) -> usize {
    let (mut sum, mut rest) = (0usize, sizes.as_slice());
    while let [size, tail @ ..] = rest {
        (sum, rest) = (sum.saturating_add(*size), tail);
    }
    sum
}

/// Takes typed arrays off the front of a slice of words.
pub trait Carve<'a> {
    /// Takes `len` items off the front, without initialising them.
    fn carve<T: Pod>(&mut self, len: usize) -> Result<&'a mut [T]>;
}

impl<'a> Carve<'a> for &'a mut [u32] {
    #[inline(always)]
    fn carve<T: Pod>(&mut self, len: usize) -> Result<&'a mut [T]> {
        if const { align_of::<T>() == 4 } {
            // The common case, counted in words: the compiler cannot optimise away the byte
            // arithmetic below.
            let words =
                len.checked_mul(size_of::<T>() / 4).and_then(|words| self.split_off_mut(..words));
            return words
                .and_then(|words| bytemuck::try_cast_slice_mut(words).ok())
                .ok_or(Error::ShortScratch);
        }
        let padding = match align_of::<T>() {
            ..=4 => 0,
            align => self.as_ptr().addr().wrapping_neg() % align / 4,
        };
        let bytes = len.saturating_mul(size_of::<T>());
        self.split_off_mut(..padding.saturating_add(bytes.div_ceil(4)))
            .and_then(|words| words.get_mut(padding..))
            .and_then(|words| bytemuck::try_cast_slice_mut::<u32, u8>(words).ok()?.get_mut(..bytes))
            .and_then(|bytes| bytemuck::try_cast_slice_mut(bytes).ok())
            .ok_or(Error::ShortScratch)
    }
}

/// Takes typed arrays off the front of a read-only slice of words.
pub trait Peel<'a> {
    /// Takes `len` items, each a whole number of words.
    fn peel<T: Pod>(&mut self, len: usize) -> Result<&'a [T]>;
}

impl<'a> Peel<'a> for &'a [u32] {
    #[inline(always)]
    fn peel<T: Pod>(&mut self, len: usize) -> Result<&'a [T]> {
        (len.checked_mul(size_of::<T>() / 4).and_then(|words| self.split_off(..words)))
            .and_then(|words| bytemuck::try_cast_slice(words).ok())
            .ok_or(Error::ShortBuffer)
    }
}

/// A non-panicking `unwrap`, for a value that an invariant guarantees. A release build falls back
/// on the default value. A debug build asserts, so that tests catch a broken invariant.
pub trait Assured<T> {
    /// The value, which the caller knows to be there.
    fn assured(self) -> T;
}

impl<T: Default> Assured<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn assured(self) -> T {
        debug_assert!(self.is_some(), "a value that is always there is missing");
        self.unwrap_or_default()
    }
}

impl<T: Default, E> Assured<T> for core::result::Result<T, E> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn assured(self) -> T {
        self.ok().assured()
    }
}

/// Copies as many items as both slices hold. Unlike `copy_from_slice`, it cannot panic.
#[inline(always)]
pub fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
    }
}

/// Row `index` of a table with rows of `width` items.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub fn row<T>(table: &[T], width: usize, index: usize) -> &[T] {
    let rest = index.checked_mul(width).and_then(|start| table.get(start..));
    rest.and_then(|rest| rest.get(..width)).assured()
}

/// Row `index` of a table with rows of `width` items, mutably.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub fn row_mut<T>(table: &mut [T], width: usize, index: usize) -> &mut [T] {
    let rest = index.checked_mul(width).and_then(|start| table.get_mut(start..));
    rest.and_then(|rest| rest.get_mut(..width)).assured()
}

/// `items[index]` without a panic. The index must be in range: see [`Assured`].
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub fn at<T: Copy + Default>(items: &[T], index: usize) -> T {
    items.get(index).copied().assured()
}

/// `items[index] = item` without a panic. The index must be in range: see [`Assured`].
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub fn set<T>(items: &mut [T], index: usize, item: T) {
    items.get_mut(index).map(|slot| *slot = item).assured();
}

/// Moves the items that pass `keep` to the front, in order, and returns them.
#[inline(always)]
pub fn retain<T: Copy>(items: &mut [T], mut keep: impl FnMut(T) -> bool) -> &mut [T] {
    let cells = core::cell::Cell::from_mut(&mut *items).as_slice_of_cells();
    let mut kept = 0;
    for item in cells {
        let item = item.get();
        if let Some(slot) = cells.get(kept) {
            slot.set(item);
        }
        kept += usize::from(keep(item));
    }
    items.get_mut(..kept).assured()
}

/// Takes the array `0, 1, ... len - 1` off the front of `words`.
#[inline(always)]
pub fn indices<'a>(words: &mut &'a mut [u32], len: usize) -> Result<&'a mut [u32]> {
    let indices = words.carve(len)?;
    for (slot, index) in indices.iter_mut().zip(0..) {
        *slot = index;
    }
    Ok(indices)
}

/// Prefetches `items[index]`, if it exists, so that cache misses overlap.
#[inline(always)]
pub fn prefetch<T: Copy>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        let address = items.as_ptr().wrapping_add(index).cast();
        sse._mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    // Without a prefetch instruction, a plain read does nearly as well. A microcontroller has no cache.
    #[cfg(not(target_arch = "x86_64"))]
    if cfg!(not(target_os = "none")) {
        core::hint::black_box(items.get(index).copied());
    }
}
