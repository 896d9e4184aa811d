//! The one place where C's pointers become Rust's references.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use rankle::error::ensure;
use rankle::{Error, Result};

pub fn checked<T>(pointer: *const T, len: usize) -> Result<NonNull<T>> {
    ensure(pointer.is_aligned(), Error::BadPointer)?;
    ensure(len.saturating_mul(size_of::<T>()) <= isize::MAX as usize, Error::TooLarge)?;
    NonNull::new(pointer.cast_mut()).ok_or(Error::BadPointer)
}

pub unsafe fn reference<'a, T>(pointer: *const T) -> Result<&'a T> {
    Ok(checked(pointer, 1)?.as_ref())
}

/// A place for a result. Take it before doing the work, so that a null pointer changes nothing.
pub unsafe fn result<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    Ok(checked(pointer, 1)?.cast().as_mut())
}

/// An array, which may be null if it is empty.
pub unsafe fn slice<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        Ok(&[])
    } else {
        Ok(core::slice::from_raw_parts(checked(pointer, len)?.as_ptr(), len))
    }
}

pub unsafe fn slice_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        Ok(&mut [])
    } else {
        Ok(core::slice::from_raw_parts_mut(checked(pointer, len)?.as_ptr(), len))
    }
}

/// An array that the caller may leave out.
pub unsafe fn optional<'a, T>(pointer: *const T, len: usize) -> Result<Option<&'a [T]>> {
    if pointer.is_null() { Ok(None) } else { slice(pointer, len).map(Some) }
}

pub unsafe fn bytes<'a>(pointer: *const c_void, len: usize) -> Result<&'a [u8]> {
    slice(pointer.cast(), len)
}

/// A C string, without its zero byte.
pub unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a [u8]> {
    Ok(CStr::from_ptr(checked(pointer, 1)?.as_ptr()).to_bytes())
}

/// The aligned `u32`s within `size` bytes at `memory`, which may have any alignment.
pub unsafe fn words<'a>(memory: *mut c_void, size: usize) -> Result<&'a mut [u32]> {
    Ok(slice_mut(memory.cast::<u8>(), size)?.align_to_mut().1)
}

/// The bytes that hold `words` words at any alignment.
pub const fn bytes_for(words: usize) -> usize {
    words.saturating_mul(4).saturating_add(3)
}

/// The bytes that [`place`] needs for a `T` and `words` words.
pub const fn size_for<T>(words: usize) -> usize {
    words.saturating_mul(4).saturating_add(size_of::<T>() + align_of::<T>() - 1)
}

/// Divides memory of any alignment into room for a `T` and `words` words after it.
pub unsafe fn place<'a, T>(
    memory: *mut c_void,
    size: usize,
    words: usize,
) -> Result<(&'a mut MaybeUninit<T>, &'a mut [u32])> {
    const { assert!(align_of::<T>() >= 4) };
    let memory = checked(memory.cast::<u8>(), size)?;
    // Asking for the worst case makes success independent of where the memory happens to lie.
    ensure(size >= size_for::<T>(words), Error::ShortBuffer)?;
    let object =
        memory.add(memory.addr().get().wrapping_neg() % align_of::<T>()).cast::<MaybeUninit<T>>();
    Ok((&mut *object.as_ptr(), slice_mut(object.add(1).cast().as_ptr(), words)?))
}

/// An enum that crossed the boundary as an integer.
pub fn choice<T: bytemuck::CheckedBitPattern>(value: u32) -> Result<T> {
    bytemuck::checked::try_cast(value).map_err(|_| Error::BadSetting)
}

/// The contents of a copyable opaque C struct, such as `rankle_pack`. `seal` is a magic number that
/// tells an opened struct from uninitialised memory.
#[repr(C)]
pub struct Sealed<T> {
    pub seal: usize,
    pub value: T,
}

/// The value in the opaque C struct at `opaque`, if that has this `seal`.
pub unsafe fn unseal<'a, C, T>(opaque: *const C, seal: usize) -> Result<&'a T> {
    const {
        assert!(size_of::<Sealed<T>>() <= size_of::<C>());
        assert!(align_of::<Sealed<T>>() <= align_of::<C>());
    }
    ensure(*reference(opaque.cast::<usize>())? == seal, Error::BadPointer)?;
    Ok(&(*opaque.cast::<Sealed<T>>()).value)
}

/// The header of an object in the caller's memory. `seal` is its own address XOR a tag for its
/// kind, which tells a live object from memory that was never initialised, or was moved.
#[repr(C)]
pub struct Handle<T: ?Sized, N = ()> {
    seal: usize,
    object: NonNull<T>,
    /// Extra state that only the C ABI needs, such as a learner's `LastSave`.
    pub note: N,
}

/// A [`Handle`] and the object that it leads to.
#[repr(C)]
pub struct Held<T: ?Sized, O, N = ()> {
    handle: Handle<T, N>,
    object: O,
}

impl<T: ?Sized, N: Default> Handle<T, N> {
    /// Puts `object` in `room`. Pass `|object| object` as `erase`: only the caller, which knows
    /// both types, can coerce the pointer to a trait object.
    #[inline(always)]
    pub unsafe fn hold<O>(
        room: &mut MaybeUninit<Held<T, O, N>>,
        object: O,
        erase: fn(*mut O) -> *mut T,
        kind: usize,
    ) -> (*mut Self, *mut O) {
        let held = room.as_mut_ptr();
        let place = &raw mut (*held).object;
        place.write(object);
        (&raw mut (*held).handle).write(Self {
            seal: held.addr() ^ kind,
            object: NonNull::new_unchecked(erase(place)),
            note: N::default(),
        });
        (held.cast(), place)
    }

    pub unsafe fn open(handle: *const Self, kind: usize) -> Result<NonNull<T>> {
        let seal = *checked(handle, 1)?.cast::<usize>().as_ref();
        ensure(seal == handle.addr() ^ kind, Error::BadPointer)?;
        Ok((*handle).object)
    }
}
