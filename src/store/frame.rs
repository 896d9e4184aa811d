//! What packs and snapshots share: a magic number, a version, a length, and a checksum.

use crate::bytes::{Reader, Writer};
use crate::error::ensure;
use crate::{Error, Result};

/// CRC-32 without a lookup table. A table is faster, but takes a kilobyte of a microcontroller's flash.
#[cfg(target_os = "none")]
static CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);
#[cfg(not(target_os = "none"))]
static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

#[inline(never)]
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}

/// The magic number and the latest version of a stored format: that of packs, or of snapshots.
pub(super) struct Format {
    pub magic: [u8; 4],
    pub version: u32,
}

impl Format {
    /// Checks the frame at the start of `bytes`. Returns its body, and its whole length.
    pub(super) fn open<'a>(&self, bytes: &'a [u8]) -> Result<(Reader<'a>, usize)> {
        let mut reader = Reader(bytes);
        ensure(reader.word()? == u32::from_le_bytes(self.magic), Error::BadMagic)?;
        let version = reader.word()?;
        ensure(version <= self.version, Error::NewerVersion)?;
        let body = reader.block()?;
        let framed = Reader(bytes).bytes(bytes.len() - reader.0.len())?;
        ensure(version > 0 && reader.word()? == checksum(framed), Error::Corrupt)?;
        Ok((Reader(body), framed.len() + 4))
    }

    /// The length of a frame around what `body` writes.
    pub(super) fn measure(&self, body: &dyn Fn(&mut Writer<'_>)) -> usize {
        let mut writer = Writer::default();
        body(&mut writer);
        writer.position().saturating_add(16)
    }

    /// Writes a frame around what `body` writes, or nothing if it does not fit. Returns its length.
    pub(super) fn write(&self, buffer: &mut [u8], body: &dyn Fn(&mut Writer<'_>)) -> Result<usize> {
        let len = self.measure(body);
        ensure(len < u32::MAX as usize, Error::TooLarge)?;
        ensure(len <= buffer.len(), Error::ShortBuffer)?;
        let mut writer = Writer::new(buffer);
        writer.bytes(&self.magic);
        writer.word(self.version);
        writer.block(body);
        writer.word(checksum(writer.written().ok_or(Error::ShortBuffer)?));
        Ok(len)
    }
}
