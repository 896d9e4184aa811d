//! Arguments drawn from the fuzzer's bytes: mostly valid, so that calls get past their checks.

use std::any::Any;
use std::ffi::{CString, c_char, c_void};

/// The largest buffer that a program gives.
const MOST_BYTES: usize = 1 << 18;

pub struct Choices<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// Keeps alive every buffer that has been passed to C.
    kept: Vec<Box<dyn Any>>,
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), kept: Vec::new() }
    }

    pub fn is_spent(&self) -> bool {
        self.bytes.len() == 0
    }

    fn byte(&mut self) -> u8 {
        self.bytes.next().copied().unwrap_or(0)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.byte()) % limit.max(1)
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn rarely(&mut self) -> bool {
        self.byte() >= 250
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn index(&mut self, limit: usize) -> u32 {
        if self.rarely() {
            self.pick(&[limit as u32, 1 << 31, u32::MAX])
        } else {
            self.below(limit) as u32
        }
    }

    /// A length that is nearly always the right one.
    pub fn about(&mut self, length: usize) -> usize {
        if self.rarely() {
            self.pick(&[0, length / 2, length.saturating_sub(1), length.saturating_add(1)])
        } else {
            length
        }
    }

    pub fn real(&mut self) -> f32 {
        const EXTREMES: [f32; 8] =
            [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-44, 1e20, -1e20];
        match self.byte() {
            byte @ 0..128 => f32::from(byte % 4),
            byte @ 128..255 => (f32::from(byte) - 170.0) / 8.0,
            255 => self.pick(&EXTREMES),
        }
    }

    pub fn keep<T: 'static>(&mut self, items: Vec<T>) -> *mut T {
        let mut items = items.into_boxed_slice().into_vec();
        let pointer = items.as_mut_ptr();
        self.kept.push(Box::new(items));
        pointer
    }

    pub fn list<T: 'static>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> *mut T {
        let items = (0..count).map(|_| item(self)).collect();
        self.keep(items)
    }

    pub fn reals(&mut self, count: usize) -> *mut f32 {
        self.list(count, Self::real)
    }

    /// A zeroed array of C structs.
    pub fn zeros<T: 'static>(&mut self, count: usize) -> *mut T {
        self.list(count, |_| std::mem::MaybeUninit::<T>::zeroed()).cast()
    }

    /// An output buffer, or rarely null.
    pub fn results<T: 'static>(&mut self, count: usize) -> *mut T {
        if self.rarely() { std::ptr::null_mut() } else { self.zeros(count) }
    }

    /// A buffer of about this size, filled with an arbitrary byte, at any alignment.
    pub fn memory(&mut self, size: usize) -> (*mut c_void, usize) {
        let (size, offset, dirt) = (self.about(size).min(MOST_BYTES), self.below(8), self.byte());
        (self.keep(vec![dirt; offset + size]).wrapping_add(offset).cast(), size)
    }

    /// One of `texts`, or else a few bytes.
    pub fn text(&mut self, texts: &[&str]) -> *const c_char {
        let bytes: Vec<u8> = match self.rarely() {
            true => (0..self.below(6)).map(|_| self.byte().max(1)).collect(),
            false => self.pick(texts).into(),
        };
        self.keep(CString::new(bytes).unwrap().into_bytes_with_nul()).cast()
    }

    /// The `count + 1` offsets of `count` variable-length rows, and the last offset.
    pub fn starts(&mut self, count: usize) -> (*mut u32, usize) {
        let mut starts = vec![0];
        for run in 0..count {
            starts.push(self.about(starts[run] as usize) as u32 + self.below(4) as u32);
        }
        let end = starts[count] as usize;
        (self.keep(starts), end)
    }
}
