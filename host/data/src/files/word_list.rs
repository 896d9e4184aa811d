//! A list of forms, each perhaps with a number: the learning and testing data of the UCLA Phonotactic
//! Learner, or a pronouncing dictionary.

use super::{Cell, Grid, Reading, Row, decode, quoted};
use crate::{Error, Input, Note, Order, Result, features, ipa};
use std::path::PathBuf;

/// Headings that mark a column of phonetic transcriptions.
pub(super) const SOUNDS: &str = "transcription transcriptions transcribed ipa arpabet pronunciation \
    pronunciations pron segments phones phonemes phonology phon phonetic phonemic heard output";
const SPELLINGS: &str = "spelling orthography orthographic ortho orth graphemes written";
const FORMS: &str = "form forms word words onset onsets item stimulus";
const NOTES: &str = "gloss meaning translation note notes comment comments remarks";
const COUNT: &str = "count counts frequency freq tokens tokenfrequency types typefrequency n";
const TYPES: &str = "types typefrequency";
const RATING: &str = "rating ratings score judgement judgment acceptability likert grammatical";
/// The largest count accepted.
const MOST_COUNT: f64 = 1e12;
/// How many rows are searched for a header.
const TOP: usize = 10;
/// How many cells of a column are examined to tell what it holds.
const SAMPLE: usize = 1000;

/// How to interpret the number beside each form of a word list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// A frequency: how many words the form stands for.
    Counts,
    /// An acceptability rating. A column of text labels in its place is ignored.
    Ratings,
}

/// The forms of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WordList {
    /// The forms, in file order. There is at least one.
    pub forms: Vec<Listed>,
    /// Whether the heading says that the counts are type frequencies.
    pub counts_types: bool,
    /// Remarks and warnings from parsing, to show to the user.
    pub notes: Vec<Note>,
    /// The name of the source file, or `None` if the list was parsed from bytes.
    pub file: Option<PathBuf>,
}

/// One form of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    /// The form as written, without any enclosing slashes or brackets.
    pub form: String,
    /// Its count or its rating.
    pub number: Option<f64>,
    /// Its line in the file.
    pub line: usize,
}

impl WordList {
    /// Reads a file with a form on each row, and with or without a header.
    pub fn read(file: &Input, numbers: Numbers) -> Result<Self> {
        let list = file.parse(|bytes| Self::parse(bytes, numbers))?;
        Ok(Self { file: Some(file.name().into()), ..list })
    }

    /// Like [`WordList::read`], from bytes. Errors name no file.
    pub fn parse(bytes: &[u8], numbers: Numbers) -> Result<Self> {
        let mut notes = Vec::new();
        let grid = Grid::parse_as(bytes, &Reading::default(), |_| true, &mut notes)?;
        let table = ListTable::of(&grid)?;
        let entries = grid.separator.filter(|_| table.header.is_none());
        let entries = entries.and_then(|_| dictionary(&decode(bytes).ok()?));
        let mut list = entries.unwrap_or_else(|| table.list(numbers))?;
        if grid.separator.is_some() && !notes.is_empty() {
            let doubt = "a list of forms is not plain Unicode text, so check how it was read";
            notes = vec![Note::doubt(doubt)];
        }
        list.notes.extend(notes);
        Ok(list)
    }

    /// Locates `error` at the file and line of `listed`.
    pub fn placed(&self, listed: &Listed, error: Error) -> Error {
        let mut error = error.on_line(listed.line);
        error.place.file.clone_from(&self.file);
        error
    }
}

/// The pronunciations in `text`, if its lines are like CMUdict's: a spelling, and then its sounds
/// after spaces.
fn dictionary(text: &str) -> Option<Result<WordList>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let lines = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with(";;;"));
    let entries = lines.map(|(line, text)| {
        let entry = text.split_once(" #").map_or(text, |(entry, _comment)| entry);
        let (spelling, sounds) = entry.split_once(' ').unwrap_or((entry, ""));
        (line, spelling, sounds.trim())
    });
    let is_entry = |(_, spelling, sounds): (usize, &str, &str)| {
        let is_word = features::from_arpabet(spelling).is_none()
            && features::is_several(&spelling.to_lowercase())
            && !spelling.contains(['\t', ',', ';']);
        // If later pieces have several segments too, as in `pa ta ka`, the first is a syllable and not a
        // spelling.
        let are_segments = !sounds.split(' ').any(features::is_several);
        is_word
            && !sounds.contains(['\t', ',', ';'])
            && sounds.contains(char::is_alphabetic)
            && (are_segments || !sounds.contains(' ') && has_ipa(sounds) && !has_ipa(spelling))
    };
    let listed = |(line, spelling, sounds): (usize, &str, &str)| {
        let cause =
            || format!("{} has no sounds after it, as the other words have", quoted(spelling));
        match sounds {
            "" => Err(Error::input(cause(), "transcribe it, or delete the line").on_line(line)),
            _ => Ok(Listed { form: bare(sounds).into(), number: None, line }),
        }
    };
    let notes = vec![Note::remark("each line starts with a spelling, which is passed over")];
    is_mostly(entries.clone(), is_entry).then(|| {
        let forms = entries.map(listed).collect::<Result<_>>()?;
        Ok(WordList { forms, notes, ..WordList::default() })
    })
}

/// A word list's rows and optional header, before its columns are identified.
struct ListTable<'a> {
    header: Option<Row<'a>>,
    rows: Vec<Row<'a>>,
    /// The sorted indices of the non-empty columns. There is at least one.
    used: Vec<usize>,
    /// Whether the grid was split at spaces and has no header, so that a row's cells are the segments of
    /// one form.
    is_spaced: bool,
}

impl<'a> ListTable<'a> {
    fn of(grid: &'a Grid) -> Result<Self> {
        let is_header = |&(at, row): &(usize, Row<'_>)| {
            let is_known =
                |cell| [SOUNDS, SPELLINGS, FORMS].iter().any(|all| is_heading(cell, all));
            row.filled().any(is_known)
                && !row.filled().any(Cell::is_number)
                && (at == 0 || row.filled().count() > 1)
        };
        let header = grid.rows().take(TOP).enumerate().find(is_header).map(|(_, row)| row);
        let rows: Vec<Row<'_>> =
            header.map_or_else(|| grid.rows().collect(), |header| grid.below(header).collect());
        if rows.is_empty() {
            return Err(Error::input("there are no forms", "write one on each line"));
        }
        let mut used = Vec::from_iter(rows.iter().flat_map(|row| row.filled().map(Cell::index)));
        used.order();
        used.dedup();
        Ok(Self { header, rows, used, is_spaced: grid.separator == Some(b' ') && header.is_none() })
    }

    /// The cells of a column that are not blank.
    fn cells(&self, index: usize) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.rows.iter().map(move |row| row.cell(index)).filter(|cell| !cell.is_blank())
    }

    /// The columns under any of `headings`.
    fn headed(&self, headings: &str) -> Vec<usize> {
        let cells = self.header.iter().flat_map(|header| header.filled());
        cells.filter(|&cell| is_heading(cell, headings)).map(Cell::index).collect()
    }

    /// The name of column `index` for messages: its quoted heading, or else `column 3`.
    fn name(&self, index: usize) -> String {
        let heading = self.header.map(|row| row.cell(index)).filter(|cell| !cell.is_blank());
        heading.map_or_else(|| format!("column {}", index + 1), |cell| quoted(cell.text()))
    }

    /// An error at column `index` that asks the user to label the column of transcriptions.
    fn ask(&self, index: usize, cause: String) -> Error {
        let mend = "put the heading `transcription` over the one column that holds sounds";
        self.header.unwrap_or(self.rows[0]).cell(index).error(cause, mend)
    }

    /// Whether a column looks transcribed: over a tenth of its cells have IPA, or most have spaces or dots
    /// between segments.
    fn is_transcribed(&self, index: usize) -> bool {
        let is_parted = |cell: Cell<'_>| {
            let mut pieces = cell.text().split([' ', '.']).filter(|piece| !piece.is_empty());
            pieces.clone().count() > 1 && !pieces.any(features::is_several)
        };
        let cells = self.cells(index).take(SAMPLE);
        let with_ipa = cells.clone().filter(|cell| has_ipa(cell.text())).count();
        10 * with_ipa > cells.clone().count() || is_mostly(cells, is_parted)
    }

    /// Whether two columns may be the same words written in two ways, judged by Levenshtein similarity.
    fn are_alike(&self, columns: [usize; 2]) -> bool {
        let differ = |row: &Row<'_>| row.cell(columns[0]).text() != row.cell(columns[1]).text();
        self.rows.iter().any(differ)
            && is_mostly(self.rows.iter(), |row| {
                let texts = columns.map(|at| row.cell(at).text().to_lowercase());
                let [one, other] = texts.map(|text| String::from_iter(text.chars().take(30)));
                strsim::normalized_levenshtein(&one, &other) > 0.4
            })
    }

    /// The column of the transcriptions. Headings decide first, and then the cells.
    fn forms(&self, numbers: Numbers) -> Result<usize> {
        let which = |one, other| {
            let [own, rival] = [one, other].map(|at| self.name(at));
            Err(self.ask(other, format!("either {own} or {rival} may hold the sounds")))
        };
        let is_text = |index: &usize| !is_mostly(self.cells(*index), Cell::is_mark);
        let (mut sounds, outright) = (self.headed(SOUNDS), self.headed("transcription"));
        sounds.retain(is_text);
        match (&outright[..], &sounds[..]) {
            _ if self.is_spaced => return Ok(self.used[0]),
            (&[index], _) | (_, &[index]) => return Ok(index),
            (_, &[one, other, ..]) => return which(one, other),
            _ => {}
        }
        let (spellings, notes) = (self.headed(SPELLINGS), self.headed(NOTES));
        let may_be =
            |index: &usize| !spellings.contains(index) && !notes.contains(index) && is_text(index);
        // Sort the candidate columns so that those with a heading in `FORMS` come first.
        let mut texts = Vec::from_iter(self.used.iter().copied().filter(may_be));
        let forms = self.headed(FORMS);
        texts.order_by_key(|index| !forms.contains(index));
        let transcribed =
            Vec::from_iter(texts.iter().copied().filter(|&at| self.is_transcribed(at)));
        match (&transcribed[..], &texts[..], spellings.first()) {
            (&[index], ..) => Ok(index),
            // The UCLA learner's test files have the form in column 0, and arbitrary text after it.
            (&[0, ..], ..) if self.header.is_none() && numbers == Numbers::Ratings => Ok(0),
            (&[one, other, ..], ..) if !forms.contains(&one) || forms.contains(&other) => {
                which(one, other)
            }
            (&[index, ..], ..) => Ok(index),
            (_, _, Some(&spelling)) if !texts.iter().any(|at| forms.contains(at)) => {
                Err(self.ask(spelling, format!("{} holds spellings", self.name(spelling))))
            }
            (_, &[first, ref others @ ..], _) => {
                let rival = others.iter().find(|&&other| self.are_alike([first, other]));
                rival.map_or(Ok(first), |&other| which(first, other))
            }
            (_, [], _) => Ok(self.used[0]),
        }
    }

    /// The column of the counts or the ratings: by its heading, or else the first with numbers on the
    /// right of the `forms`.
    fn numbers(&self, numbers: Numbers, forms: usize) -> Result<Option<usize>> {
        let named = self.headed(if numbers == Numbers::Counts { COUNT } else { RATING });
        let has_numbers = |&index: &usize| {
            let (mut cells, is_last) = (self.cells(index), Some(&index) == self.used.last());
            let found = cells.clone().filter(|cell| cell.is_number()).count();
            match numbers {
                _ if self.is_spaced => is_last && cells.all(Cell::is_number),
                Numbers::Counts => found > 0,
                Numbers::Ratings => found > 0 && 2 * found >= cells.filter(is_given).count(),
            }
        };
        let unnamed = self.used.iter().copied().filter(|&index| index > forms).find(has_numbers);
        match (named.first(), self.header.zip(unnamed)) {
            (None, Some((header, index))) if numbers == Numbers::Counts => {
                Err(header.cell(index).error(
                    "these numbers may or may not be counts",
                    "head them `count`, or delete the column",
                ))
            }
            (named, _) => Ok(named.copied().or(unnamed)),
        }
    }

    fn list(&self, numbers: Numbers) -> Result<WordList> {
        let form_at = self.forms(numbers)?;
        let number_at = self.numbers(numbers, form_at)?;
        let listed = |row: &Row<'_>| {
            let cell = row.cell(form_at);
            cell.check()?;
            if cell.is_blank() {
                return Err(cell.error(
                    "this row has no form",
                    "write ∅ for one without segments, or delete the row",
                ));
            }
            let pieces = row.filled().filter(|own| Some(own.index()) != number_at).map(Cell::text);
            let form = match self.is_spaced {
                true => pieces.collect::<Vec<_>>().join(" "),
                false => cell.text().to_owned(),
            };
            let cell = number_at.map(|index| row.cell(index)).filter(|cell| !cell.is_blank());
            let number = match numbers {
                Numbers::Counts => cell.map(count),
                Numbers::Ratings => cell.filter(is_given).map(rating),
            };
            Ok(Listed { form: bare(&form).into(), number: number.transpose()?, line: row.line() })
        };
        let is_unread = |&&index: &&usize| index != form_at && Some(index) != number_at;
        let unread = self.used.iter().filter(is_unread).take(TOP).map(|&index| self.name(index));
        let unread = Vec::from_iter(unread.filter(|_| !self.is_spaced)).join(", ");
        let remark = format!("the forms are read from {}; ignored: {unread}", self.name(form_at));
        Ok(WordList {
            forms: self.rows.iter().map(listed).collect::<Result<_>>()?,
            counts_types: number_at.is_some_and(|index| self.headed(TYPES).contains(&index)),
            notes: Vec::from_iter((!unread.is_empty()).then(|| Note::remark(remark))),
            file: None,
        })
    }
}

/// Whether `cell` is one of `headings`. False for spaced segments (`f o r m`) or a lone `n` in column 0.
fn is_heading(cell: Cell<'_>, headings: &str) -> bool {
    let text = cell.text();
    let is_spelt = text.split([' ', '.']).any(|piece| piece.len() > 2);
    (is_spelt || text.len() < 2 && cell.index() > 0) && cell.is_heading(headings)
}

/// Whether `holds` is true of most of the first [`SAMPLE`] items.
fn is_mostly<T>(items: impl Iterator<Item = T>, holds: impl Fn(T) -> bool) -> bool {
    items.take(SAMPLE).map(|item| if holds(item) { 1 } else { -1 }).sum::<i32>() > 0
}

/// Whether `text` has a letter that is typical of the IPA, or stands between slashes or brackets.
fn has_ipa(text: &str) -> bool {
    bare(text) != text || text.contains(ipa::is_phonetic)
}

/// A transcription without the slashes or brackets around it.
fn bare(form: &str) -> &str {
    let within = |[open, close]: [char; 2]| form.strip_prefix(open)?.strip_suffix(close);
    within(['/', '/']).or_else(|| within(['[', ']'])).map_or(form, str::trim)
}

/// Whether a cell is not a marker of a missing value, such as `NA`.
fn is_given(cell: &Cell<'_>) -> bool {
    !["na", "n/a", "nan", "-", "–", "—"].contains(&cell.text().to_lowercase().as_str())
}

fn rating(cell: Cell<'_>) -> Result<f64> {
    match cell.text().to_lowercase().as_str() {
        "true" | "yes" => Ok(1.0),
        "false" | "no" => Ok(0.0),
        _ => cell.number_for("a rating", "write a number, or nothing if the form has no rating"),
    }
}

fn count(cell: Cell<'_>) -> Result<f64> {
    match cell.number_for("a count", "write a number such as 12, or nothing for 1")? {
        _ if cell.may_be_thousands() => Err(cell.ambiguous()),
        count if (0.0..=MOST_COUNT).contains(&count) => Ok(count),
        _ => {
            Err(cell.error("a count is from 0 to 1e12", "write how many words the form stands for"))
        }
    }
}
