//! Structs that begin with their size, so that a later version can add fields at the end.
//!
//! A program that was compiled with a shorter struct gives a smaller size. The fields that it lacks
//! take their defaults on the way in, and are left out on the way back.

use crate::memory;
use core::mem::MaybeUninit;
use rankle::error::ensure;
use rankle::{Error, Result};

/// A struct whose first field is a `u32` with its size, and which has no references.
pub unsafe trait Growable: Sized {
    /// Whether an earlier version could have ended after this many bytes.
    fn may_end_at(size: usize) -> bool;
}

/// Makes a struct [`Growable`], given all its fields after `size`. Each defaults to zero.
///
/// It does not compile if the struct has padding, in which a new field could hide and leave the
/// size as it was.
macro_rules! growable {
    ($name:ident: $($field:ident),+) => {
        const _: () = {
            const fn size<F>(_: fn(&$name) -> &F) -> usize {
                size_of::<F>()
            }
            assert!(4 $(+ size(|whole| &whole.$field))+ == size_of::<$name>());
        };

        unsafe impl $crate::growable::Growable for $name {
            fn may_end_at(size: usize) -> bool {
                let starts = const { 0u32 $(| 1 << (core::mem::offset_of!($name, $field) / 4))+ };
                size.is_multiple_of(4) && starts.wrapping_shr(size as u32 / 4) & 1 == 1
            }
        }
    };
}

pub(crate) use growable;

fn check_size<T: Growable>(size: usize, too_small: Error) -> Result<()> {
    ensure(size <= size_of::<T>(), Error::NewerVersion)?;
    ensure(size == size_of::<T>() || T::may_end_at(size), too_small)
}

/// Borrows the caller's struct. `None` if the pointer is bad, or `size` is not this version's.
#[inline(always)]
pub unsafe fn whole<'a, T: Growable>(pointer: *const T) -> Option<&'a T> {
    let size = *memory::checked(pointer, 1).ok()?.cast::<u32>().as_ref();
    (size as usize == size_of::<T>()).then(|| &*pointer)
}

/// Overwrites `defaults` with the fields that the caller's struct has. `size` is set to the full size.
pub unsafe fn overlay<T: Growable>(pointer: *const T, defaults: &mut MaybeUninit<T>) -> Result<()> {
    let size = *memory::checked(pointer, 1)?.cast::<u32>().as_ref() as usize;
    check_size::<T>(size, Error::BadShape)?;
    pointer.cast::<u8>().copy_to_nonoverlapping(defaults.as_mut_ptr().cast(), size);
    defaults.as_mut_ptr().cast::<u32>().write(size_of::<T>() as u32);
    Ok(())
}

/// A copy of the caller's struct, with zeros for the fields that it lacks.
pub unsafe fn read<T: Growable>(pointer: *const T) -> Result<T> {
    let mut copy = MaybeUninit::zeroed();
    overlay(pointer, &mut copy).map(|()| copy.assume_init())
}

/// An output struct, with the size that the caller passed for it.
pub struct Place<T>(*mut T, usize);

/// Checks an output struct. Call it before doing the work, so that a bad pointer or size changes nothing.
pub unsafe fn place<T: Growable>(pointer: *mut T, size: usize) -> Result<Place<T>> {
    check_size::<T>(size, Error::ShortBuffer)?;
    Ok(Place(memory::checked(pointer, 1)?.as_ptr(), size))
}

impl<T> Place<T> {
    /// Writes the fields for which there is room, and sets `size`.
    pub unsafe fn write(self, value: T) {
        let Self(place, size) = self;
        (&raw const value).cast::<u8>().copy_to_nonoverlapping(place.cast(), size);
        place.cast::<u32>().write(size as u32);
    }

    /// [`Place::write`] for a hot path: a whole struct is made in place, and not copied.
    #[inline(always)]
    pub unsafe fn make(self, make: impl Fn() -> T) {
        if self.1 == size_of::<T>() { self.0.write(make()) } else { self.make_part(make) }
    }

    #[cold]
    #[inline(never)]
    unsafe fn make_part(self, make: impl Fn() -> T) {
        self.write(make());
    }
}
