//! Decoding, normalising and quoting text.

use crate::{Error, Note, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Decodes text in any common encoding, strips its byte-order mark, and turns every line end into `\n`.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode_as(bytes, None).map(|(text, _)| text)
}

/// Like [`decode`], but uses `encoding` if the text is not Unicode. Returns a note if it had to guess.
pub fn decode_as<'a>(
    bytes: &'a [u8],
    encoding: Option<&str>,
) -> Result<(Cow<'a, str>, Option<Note>)> {
    let unknown = |name| {
        Error::usage(
            format!("there is no encoding {}", quoted(name)),
            "name one such as windows-1250, macintosh or shift_jis",
        )
    };
    let named = encoding
        .map(|name| Encoding::for_label(name.as_bytes()).ok_or_else(|| unknown(name)))
        .transpose()?;
    let is_unicode = Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok();
    let guessed = (!is_unicode && named.is_none()).then(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        // Bias the guess to western European encodings (via a `.fr` domain hint), as transcriptions use them.
        detector.guess(Some(b"fr"), Utf8Detection::Deny)
    });
    let note = guessed.map(|guess| {
        Note::remark(format!(
            "the text is not Unicode, and is read as {}; <option:encoding> names another encoding",
            guess.name()
        ))
    });
    let (text, _, is_damaged) =
        named.filter(|_| !is_unicode).or(guessed).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::input(
            "the file is not text, or its encoding is damaged or lacks a byte-order mark",
            "give a table and not a document or a picture, and save it as UTF-8",
        ));
    }
    let unified = text.contains('\r').then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
    Ok((unified.map_or(text, Cow::from), note))
}

/// Prefixes a byte-order mark to non-ASCII CSV. Excel needs one to read UTF-8; R and pandas ignore it.
pub fn marked_for_excel(csv: String) -> String {
    if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
}

/// `text` in Unicode NFC, so that `é` compares equal whether typed as one character or two.
pub fn canonical(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// `text` in backticks for a message, cut to 60 characters and with control characters as spaces.
#[inline(never)]
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String =
        text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// Whether `text`, less any leading apostrophes, starts like a spreadsheet formula.
pub fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

/// Whether `key` is in the space-separated list `words`.
pub fn is_among(words: &str, key: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == key)
}
