//! Text: from bytes, in messages, and when two spellings are the same.

use crate::{Error, Note, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Text in any common encoding, without its byte-order mark and with `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode_as(bytes, None).map(|(text, _)| text)
}

/// The same, with the `encoding` of text that is not Unicode. If that had to be guessed, a note says so.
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
        // Transcriptions are no language's spelling, so lean to western Europe, whose letters they use.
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
            "save it as UTF-8",
        ));
    }
    let unified = text.contains('\r').then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
    Ok((unified.map_or(text, Cow::from), note))
}

/// CSV as it is saved in a file. Excel reads UTF-8 only after a byte-order mark, which R and pandas
/// pass over. ASCII needs none.
pub fn marked_for_excel(csv: String) -> String {
    if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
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
#[inline(never)]
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String =
        text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// Whether a spreadsheet would take this for a formula, once any apostrophes before it are gone.
pub fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

/// Whether `word` is one of `words`, which have spaces between them.
pub fn is_among(words: &str, key: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == key)
}
