//! A lexicon in CMUdict's format: on each line a word, and then its phones.

use super::table::{is_arpabet, pieces};
use crate::files::{self, quoted};
use crate::rules::Compiled;
use crate::{Error, Result, pack};
use rankle::store::Strings;
use std::path::{Path, PathBuf};

/// Written words and their pronunciations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lexicon {
    /// Each word in small letters, one pronunciation of it, and its line.
    entries: Vec<(String, String, usize)>,
    file: Option<PathBuf>,
}

impl Lexicon {
    /// Reads a lexicon. `word(2)`, or the word again, gives a further pronunciation. Lines that begin
    /// with `;;;`, and all after a `#`, are comments.
    pub fn read(path: &Path) -> Result<Self> {
        let lexicon =
            Self::parse(&files::read_bytes(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { file: Some(path.to_owned()), ..lexicon })
    }

    /// The same from the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut entries = Vec::new();
        for (number, line) in (1..).zip(files::decode(bytes)?.lines()) {
            let line = line.split(" #").next().unwrap_or(line).trim();
            if line.trim_matches([',', ';']).is_empty()
                || line.starts_with(";;;")
                || line.starts_with("# ")
            {
                continue;
            }
            // The first character is the word's, since CMUdict has entries such as `,comma`.
            let is_gap =
                |&(at, c): &(usize, char)| at > 0 && (c.is_whitespace() || matches!(c, ',' | ';'));
            let gap = line.char_indices().find(is_gap).map_or(line.len(), |(at, _)| at);
            // A sentence is looked up word by word, so it never meets a phrase.
            if line.split_once('\t').is_some_and(|(phrase, _)| phrase.trim().contains(' ')) {
                continue;
            }
            let (word, phones) = line.split_at(gap);
            // Kaldi's lexicons have probabilities before the phones.
            let phones = phones
                .trim_start_matches(|c: char| {
                    c.is_whitespace() || c.is_ascii_digit() || ",;\".".contains(c)
                })
                .trim_end_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
            if phones.is_empty() || word.contains(char::is_control) {
                let cause = format!("{} is not a word and its phones", quoted(line));
                return Err(Error::input(
                    cause,
                    "write a word and then its phones, as in `fox F AA1 K S`",
                )
                .on_line(number));
            }
            let word =
                word.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(word);
            let numbered = word.strip_suffix(')').and_then(|word| word.rsplit_once('('));
            let word = numbered
                .filter(|(_, number)| number.parse::<u32>().is_ok())
                .map_or(word, |(word, _)| word);
            let word = files::canonical(word).to_lowercase().replace('’', "'");
            let is_header = entries.is_empty()
                && word == "word"
                && phones.to_lowercase().starts_with(['p', 'i', 't'])
                && !phones.contains(' ');
            if !is_header {
                entries.extend(
                    phones.split(',').map(|one| (word.clone(), one.trim().to_owned(), number)),
                );
            }
        }
        if entries.is_empty() {
            return Err(Error::input(
                "the lexicon has no words",
                "write one on each line, with its phones",
            ));
        }
        if is_arpabet(entries.iter().flat_map(|(_, phones, _)| pieces(phones))) {
            entries.iter_mut().for_each(|(_, phones, _)| phones.make_ascii_uppercase());
        }
        Ok(Self { entries, file: None })
    }

    /// How many pronunciations it has.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn pronunciations(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|(_, phones, _)| phones.as_str())
    }

    /// The pack's section, in the segments of `rules`. It is empty if the lexicon is.
    pub(crate) fn section(&self, rules: &Compiled) -> Result<Vec<u8>> {
        let (view, mut entries) = (rules.rules(), Vec::new());
        for (word, phones, line) in &self.entries {
            // Most lexicons have spaces between their phones, which are then quick to look up.
            let spaced = pieces(phones)
                .map(|piece| view.segment(piece.as_bytes()).filter(|&segment| segment != 0));
            let segments = match spaced.collect::<Option<Vec<u16>>>() {
                Some(segments) if segments.len() <= rankle::generate::MOST_SEGMENTS => segments,
                _ => rules.word(phones).map(|word| word.to_vec()).map_err(|mut error| {
                    (error.place.line, error.place.file) = (Some(*line), self.file.clone());
                    Error {
                        mend: "write the lexicon in the phones of the accent, and give no title"
                            .into(),
                        ..error
                    }
                })?,
            };
            let codes: String =
                segments.iter().filter_map(|&segment| char::from_u32(segment.into())).collect();
            entries.extend(spellings(word).into_iter().map(|spelling| (spelling, codes.clone())));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup();
        let entries: Vec<String> =
            entries.iter().map(|(word, codes)| format!("{word}\u{1}{codes}")).collect();
        Ok(if entries.is_empty() {
            Vec::new()
        } else {
            pack::written(|writer| Strings::write(&entries.as_slice(), writer))
        })
    }
}

/// The ways in which a device may meet `word`, since it takes only ASCII to lower case.
fn spellings(word: &str) -> Vec<String> {
    use unicode_normalization::UnicodeNormalization;
    if word.is_ascii() {
        return vec![word.to_owned()];
    }
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    let cases = [word.to_owned(), first.to_uppercase() + rest, word.to_uppercase()];
    let forms = cases.iter().flat_map(|case| [case.clone(), case.nfd().collect()]);
    let distinct: std::collections::BTreeSet<String> =
        forms.map(|form| form.to_ascii_lowercase()).collect();
    distinct.into_iter().collect()
}
