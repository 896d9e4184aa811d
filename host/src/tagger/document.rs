//! A file of sequences, and where on each line its label stands.

use super::format::{Layout, Sequence, Sequences, has_value};
use crate::files::{self, quoted};
use crate::{Error, Note, Result};
use foldhash::HashSet;
use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// How many tokens are looked at to see whether the first column can be the labels.
const SAMPLE: usize = 5_000;

/// Where the label stands in a file of columns, such as CoNLL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelColumn {
    /// In this column, counting from 0.
    At(usize),
    /// At the end of the line.
    Last,
    /// Nowhere: the tokens are yet to be labelled.
    Absent,
}

/// What a user may say about how to read a file of sequences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Where the labels are. Without this, the file is in CRFsuite's format.
    pub label_column: Option<LabelColumn>,
    /// The encoding of text that is not Unicode, if it is not to be guessed.
    pub encoding: Option<String>,
}

/// The text of a file of sequences.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
    file: Option<PathBuf>,
    layout: Layout,
    /// Whether the user said where the labels are.
    is_settled: bool,
    /// What the user should know about the reading.
    pub notes: Vec<Note>,
}

impl Document {
    /// Reads a file.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self> {
        let document = Self::parse(files::read_bytes(path)?, reading);
        Ok(Self { file: Some(path.to_owned()), ..document.map_err(|error| error.in_file(path))? })
    }

    /// The same from the file's bytes.
    pub fn parse(bytes: impl Into<Vec<u8>>, reading: &Reading) -> Result<Self> {
        let (bytes, label_column) = (bytes.into(), reading.label_column);
        let (text, note) = match files::decode_as(&bytes, reading.encoding.as_deref())? {
            // Text that needed no change is not copied.
            (Cow::Borrowed(text), note) if text.len() == bytes.len() => {
                (String::from_utf8(bytes).expect("it was borrowed as text"), note)
            }
            (text, note) => (text.into_owned(), note),
        };
        if text.trim().is_empty() {
            return Err(Error::input("the file is empty", "check that it was saved"));
        }
        let firsts = text.lines().filter_map(|line| line.split_whitespace().next());
        let are_quoted: Vec<bool> = firsts.take(SAMPLE).map(is_quoted).collect();
        if 2 * are_quoted.iter().filter(|&&is_quoted| is_quoted).count() > are_quoted.len() {
            let cause = "the fields are in quotes, which would become part of the names";
            return Err(Error::input(cause, "save the file without quoting"));
        }
        let has_inside = |marks: &[char]| text.lines().any(|line| line.trim().contains(marks));
        let has_tabs = text.lines().any(|line| line.trim_end().contains('\t'));
        let layout = match label_column {
            _ if has_tabs => Layout::with_tabs(label_column),
            Some(label) if has_inside(&[' ']) => Layout::Spaces(label),
            Some(LabelColumn::Absent) => Layout::Spaces(LabelColumn::Absent),
            _ if has_inside(&[' ', ',', ';']) => {
                return Err(Error::input(
                    "no line has a tab, so each would be one label without attributes",
                    "put tabs between the fields or, if spaces part the columns, say which has \
                     the labels, as in <option:label-column=last>",
                ));
            }
            _ => Layout::with_tabs(label_column),
        };
        let is_settled = label_column.is_some();
        Ok(Self { text, file: None, layout, is_settled, notes: Vec::from_iter(note) })
    }

    /// A reader of its sequences.
    pub fn sequences(&self) -> Sequences<'_> {
        Sequences::new(&self.text, self.layout)
    }

    /// Gives back the memory of the text, once it has been read.
    pub(crate) fn free_text(&mut self) {
        self.text = String::new();
    }

    /// The same error in this file, unless the options are at fault.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) if !error.is_usage => error.in_file(file),
            _ => error,
        }
    }

    /// Finds now the faults that tagging it would find, for a tagger with these labels.
    pub(crate) fn check(&self, labels: &[&str]) -> Result<()> {
        let labels: HashSet<&str> = labels.iter().copied().collect();
        let is_label = |field: &str| labels.contains(field);
        let (mut sequences, mut sequence) = (self.sequences(), Sequence::default());
        self.check_for_tagging(&is_label).map_err(|error| self.blame(error))?;
        while sequences.read(&mut sequence, &is_label).map_err(|error| self.blame(error))? {}
        Ok(())
    }

    /// Asks where the labels are if the first column looks like words, numbers of tokens or
    /// attributes, and another like labels.
    pub(super) fn check_for_training(&self) -> Result<()> {
        let Some(sample) = self.sample() else { return Ok(()) };
        let (first, others) = (sample.column(LabelColumn::At(0)), sample.other_columns());
        let kinds = variety(&first);
        let is_most_varied = others.iter().all(|(_, other)| variety(other) <= kinds);
        let is_attributes = first.iter().all(|field| field.contains('='));
        let may_be_labels = |fields: &[&str]| {
            fields.len() == sample.rows.len()
                && first.len() == fields.len()
                && variety(fields) > 1
                && !fields.iter().all(|field| field.contains('=') || has_value(field))
                && (is_most_varied && variety(fields) < kinds
                    || is_attributes && variety(fields) <= kinds
                    || kinds == 1
                    || sample.is_numbered)
        };
        // CoNLL-U's `_` is a field that was left empty.
        let is_sparse =
            |fields: &[&str]| 2 * fields.iter().filter(|&&f| f == "_").count() > fields.len();
        let likely = others.iter().rev().filter(|(_, fields)| may_be_labels(fields));
        match likely.min_by_key(|(_, fields)| (is_sparse(fields), variety(fields))) {
            Some(other) => Err(question(&first, "does not look like labels", Some(other))),
            None => Ok(()),
        }
    }

    /// Asks where the labels are if a tagger knows few of those in the first column. One name
    /// throughout is taken for a placeholder.
    pub(super) fn check_for_tagging(&self, is_label: &dyn Fn(&str) -> bool) -> Result<()> {
        let Some(sample) = self.sample() else { return Ok(()) };
        let (first, others) = (sample.column(LabelColumn::At(0)), sample.other_columns());
        let known = |fields: &[&str]| fields.iter().filter(|field| is_label(field)).count();
        if 2 * known(&first) >= first.len() || variety(&first) == 1 && first.len() > 1 {
            return Ok(());
        }
        let other = others.iter().rfind(|(_, fields)| 2 * known(fields) > sample.rows.len());
        if other.is_none() && (known(&first) > 0 || first.len() == 1) {
            return Ok(());
        }
        Err(question(&first, "does not have the tagger's labels", other))
    }

    /// The first tokens, unless it is settled where their labels are.
    fn sample(&self) -> Option<Sample<'_>> {
        if self.is_settled {
            return None;
        }
        let (mut rows, mut place) = (Vec::new(), 0);
        let (mut counted, mut longest) = ([0; 2], 0);
        for line in self.text.lines().filter(|line| !Layout::is_remark(line)) {
            if rows.len() == SAMPLE {
                break;
            } else if line.trim_ascii().is_empty() {
                place = 0;
            } else if !line.starts_with("@weight") {
                let row: Vec<&str> = line.trim_end().split('\t').map(str::trim_ascii).collect();
                for (from, counted) in counted.iter_mut().enumerate() {
                    *counted += usize::from(row[0].parse() == Ok(place + from));
                }
                place += 1;
                longest = longest.max(place);
                rows.push(row);
            }
        }
        Some(Sample { is_numbered: longest > 2 && counted.contains(&rows.len()), rows })
    }
}

/// The fields of some tokens.
struct Sample<'t> {
    rows: Vec<Vec<&'t str>>,
    /// Whether the first field counts the tokens of each sequence, from 0 or from 1.
    is_numbered: bool,
}

type Column<'t> = (LabelColumn, Vec<&'t str>);

impl<'t> Sample<'t> {
    /// The fields of a column that are not blank.
    fn column(&self, column: LabelColumn) -> Vec<&'t str> {
        let fields = self.rows.iter().filter_map(|row| row.get(column.index(row.len())?));
        fields.copied().filter(|field| !field.is_empty()).collect()
    }

    /// The columns after the first that every row has, and the last.
    fn other_columns(&self) -> Vec<Column<'t>> {
        let width = self.rows.iter().map(Vec::len).min().unwrap_or(0);
        let columns =
            (1..width).map(LabelColumn::At).chain((width > 1).then_some(LabelColumn::Last));
        columns.map(|column| (column, self.column(column))).collect()
    }
}

/// Whether a field is something between double quotes.
pub(super) fn is_quoted(field: &str) -> bool {
    field.len() > 2 && field.starts_with('"') && field.ends_with('"')
}

/// How many different fields there are.
fn variety(fields: &[&str]) -> usize {
    fields.iter().collect::<HashSet<_>>().len()
}

fn question(first: &[&str], doubt: &str, other: Option<&Column<'_>>) -> Error {
    let some = |fields: &[&str]| {
        fields.iter().take(3).map(|field| quoted(field)).collect::<Vec<_>>().join(", ")
    };
    let otherwise = match other {
        Some((column, fields)) => format!("<option:label-column={column}> for {}", some(fields)),
        None => "<option:label-column=none> if the tokens have no labels".to_owned(),
    };
    Error::input(
        format!("the first column ({}) {doubt}", some(first)),
        format!("say which has them: {otherwise}, or <option:label-column=1> if the first does"),
    )
}

impl LabelColumn {
    /// Its index on a line of `width` fields.
    pub(super) fn index(self, width: usize) -> Option<usize> {
        match self {
            Self::At(index) => Some(index),
            Self::Last => width.checked_sub(1),
            Self::Absent => None,
        }
    }
}

/// From `last`, `none`, or a number that counts from 1.
impl FromStr for LabelColumn {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match (text, text.parse::<usize>()) {
            ("last", _) => Ok(Self::Last),
            ("none", _) => Ok(Self::Absent),
            (_, Ok(number @ 1..)) => Ok(Self::At(number - 1)),
            _ => Err("give a column's number from 1, or `last` or `none`"),
        }
    }
}

impl fmt::Display for LabelColumn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(index) => write!(formatter, "{}", index + 1),
            Self::Last => formatter.write_str("last"),
            Self::Absent => formatter.write_str("none"),
        }
    }
}
