//! Text: from bytes, in messages, and when two spellings are the same.

use crate::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Text in any common encoding, without its byte-order mark and with `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode_or(bytes, || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    })
}

/// The same, where the caller knows the encoding of files that are not Unicode.
pub(super) fn decode_or(
    bytes: &[u8],
    legacy: impl FnOnce() -> &'static Encoding,
) -> Result<Cow<'_, str>> {
    let is_unicode = Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok();
    let (text, _, is_damaged) =
        if is_unicode { encoding_rs::UTF_8 } else { legacy() }.decode(bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::input(
            "the file is not text, or its encoding is damaged or lacks a byte-order mark",
            "save it as UTF-8",
        ));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}

/// One spelling for all that Unicode deems equivalent, such as `é` as one character or two.
pub fn canonical(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// A user's text as a message quotes it: short, and on one line.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String =
        text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// Whether a spreadsheet would take this for a formula, once any apostrophes before it are gone.
pub(super) fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}
