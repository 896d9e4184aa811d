//! Reading and writing little-endian 32-bit words at any alignment, for packs and snapshots.

use crate::{Error, Result};

/// Takes values off the front of stored bytes. Running out is [`Error::Corrupt`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or(Error::Corrupt)
    }

    /// The next word.
    pub fn word(&mut self) -> Result<u32> {
        let (word, rest) = self.0.split_first_chunk().ok_or(Error::Corrupt)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    /// The next word, as a count.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.word()? as usize)
    }

    /// The next `len` words, left in place.
    pub fn words(&mut self, len: usize) -> Result<&'a [[u8; 4]]> {
        Ok(self.bytes(len.saturating_mul(4))?.as_chunks().0)
    }

    /// Reads a length word, and returns that many of the following bytes.
    pub fn block(&mut self) -> Result<&'a [u8]> {
        let len = self.count()?;
        self.bytes(len)
    }

    /// [`Reader::block`], or an empty slice if no bytes are left, as in a file from an older version.
    pub fn optional_block(&mut self) -> Result<&'a [u8]> {
        if self.0.is_empty() { Ok(&[]) } else { self.block() }
    }

    /// Checks that nothing is left.
    pub fn end(self) -> Result<()> {
        crate::error::ensure(self.0.is_empty(), Error::Corrupt)
    }
}

/// Word `index` of stored words, or 0 past their end.
#[inline]
pub fn word_at(words: &[[u8; 4]], index: usize) -> u32 {
    words.get(index).map_or(0, |&word| u32::from_le_bytes(word))
}

/// Writes values to a buffer. It keeps counting bytes once the buffer is full, so writing to an
/// empty buffer measures the size.
#[derive(Debug, Default)]
pub struct Writer<'a> {
    buffer: &'a mut [u8],
    position: usize,
}

impl<'a> Writer<'a> {
    /// A writer at the start of `buffer`.
    pub const fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, position: 0 }
    }

    /// How many bytes have been written, counting those that did not fit the buffer.
    pub const fn position(&self) -> usize {
        self.position
    }

    /// What it has written, if it all fitted.
    pub fn written(&self) -> Option<&[u8]> {
        self.buffer.get(..self.position)
    }

    /// Writes bytes as they are.
    #[inline(never)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        crate::memory::copy(bytes, self.buffer.get_mut(self.position..).unwrap_or_default());
        self.position = self.position.saturating_add(bytes.len());
    }

    /// Writes a byte. `self.bytes(&[0])` would put its constant in the linker section of C strings,
    /// and so link all the error messages into a microcontroller's flash.
    pub fn byte(&mut self, byte: u8) {
        self.buffer.get_mut(self.position).map(|slot| *slot = byte).unwrap_or_default();
        self.position = self.position.saturating_add(1);
    }

    /// Writes a word.
    #[inline(never)]
    pub fn word(&mut self, word: u32) {
        self.bytes(&word.to_le_bytes());
    }

    /// Writes a count as a word.
    #[inline]
    pub fn count(&mut self, count: usize) {
        self.word(count as u32);
    }

    /// Writes the length of `bytes` as a word, and then `bytes`.
    #[inline(never)]
    pub fn sized(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes(bytes);
    }

    /// Writes a length-prefixed block: a word with the length in bytes, and then the output of `write`.
    #[inline]
    pub fn block(&mut self, write: impl FnOnce(&mut Self)) {
        let at = self.position;
        self.word(0);
        write(self);
        let end = core::mem::replace(&mut self.position, at);
        self.count(end.wrapping_sub(at).wrapping_sub(4));
        self.position = end;
    }
}
