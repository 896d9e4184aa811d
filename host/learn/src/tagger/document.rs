//! A file of sequences, and where on each line its label stands.

use super::columns;
use super::format::{Layout, Sequence, Sequences, has_value};
use foldhash::HashSet;
use rankle_data::text::{self, quoted};
use rankle_data::{Error, Input, Note, Result, Watcher};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// The number of tokens, from the start of a file, that are inspected to guess its layout.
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Reading {
    /// The files are columns, as CoNLL's are, with the label in this one: a number from 1, last or none.
    #[schemars(with = "String", extend("heading" = "Input", "value" = "COLUMN"))]
    pub label_column: Option<LabelColumn>,
    /// Only these columns are attributes [default: the word in a treebank such as CoNLL-U, else all]
    #[schemars(extend("value" = "N,N,...", "requires" = "label-column"))]
    pub attribute_columns: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250, if it is not to be guessed.
    pub encoding: Option<String>,
}

impl<'de> Deserialize<'de> for LabelColumn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let refusal = |mend| format!("invalid value `{text}` for <option:label-column>: {mend}");
        text.parse().map_err(|mend| serde::de::Error::custom(refusal(mend)))
    }
}

/// The text of a file of sequences.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
    file: Option<PathBuf>,
    layout: Layout,
    /// The attribute columns, counting from 0. `None` means every column but the label's.
    attributes: Option<Vec<usize>>,
    /// Whether the option `label-column` was given.
    has_label_column: bool,
    /// Notes for the user on how the file was read, such as a guessed encoding or choice of columns.
    pub notes: Vec<Note>,
}

impl Document {
    /// Reads a file.
    pub fn read(file: &Input, reading: &Reading) -> Result<Self> {
        let document = Self::parse(file.bytes()?.into_owned(), reading);
        Ok(Self {
            file: Some(file.name().into()),
            ..document.map_err(|error| error.in_file(file.name()))?
        })
    }

    /// Decodes a file of sequences from its `bytes`, and detects its layout.
    pub fn parse(bytes: impl Into<Vec<u8>>, reading: &Reading) -> Result<Self> {
        let (bytes, label_column) = (bytes.into(), reading.label_column);
        let (text, note) = match text::decode_as(&bytes, reading.encoding.as_deref())? {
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
            None if !reading.attribute_columns.is_empty() => {
                let cause = "<option:attribute-columns> is for a file of columns";
                return Err(Error::usage(cause, "give its <option:label-column> too"));
            }
            Some(label) if has_tabs && !reading.attribute_columns.is_empty() => Layout::Tabs(label),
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
        let (has_label_column, notes) = (label_column.is_some(), Vec::from_iter(note));
        let mut document =
            Self { text, file: None, layout, attributes: None, has_label_column, notes };
        if let Layout::Tabs(label) | Layout::Spaces(label) = layout {
            document.choose_attributes(label, &reading.attribute_columns)?;
        }
        Ok(document)
    }

    /// Decides which columns are attributes. `given` is the user's list, which counts from 1.
    fn choose_attributes(&mut self, label: LabelColumn, given: &[usize]) -> Result<()> {
        let sample = self.sample();
        if self.layout == Layout::Spaces(LabelColumn::Absent) && sample.is_prose() {
            let cause = "the lines seem to be sentences, and each would be tagged as one token";
            let mend =
                "put each token on a line of its own, with an empty line after each sentence";
            return Err(Error::input(cause, mend));
        }
        if given.is_empty() {
            let (attributes, note) = columns::attributes(&sample, label)?;
            self.attributes = attributes;
            self.notes.extend(note);
            return Ok(());
        }
        let width = sample.rows.iter().map(Vec::len).max().unwrap_or(0);
        for &column in given {
            let cause = if !(1..=width).contains(&column) {
                format!("there is no column {column}: they go from 1 to {width}")
            } else if label.index(width) == Some(column - 1) {
                format!("column {column} has the labels, and cannot be an attribute too")
            } else {
                continue;
            };
            return Err(Error::input(cause, "check <option:attribute-columns>"));
        }
        self.attributes = Some(given.iter().map(|column| column - 1).collect());
        Ok(())
    }

    /// A reader of its sequences.
    pub fn sequences(&self) -> Sequences<'_> {
        Sequences::new(&self.text, self.layout, self.attributes.as_deref())
    }

    /// Frees the text. The document then serves only for its notes and for [`Document::blame`].
    pub fn free_text(&mut self) {
        self.text = String::new();
    }

    /// Adds this file's name to `error`, unless the options are at fault.
    pub fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) if !error.is_usage => error.in_file(file),
            _ => error,
        }
    }

    /// Checks that a tagger with these `labels` can read the file, so that a bad test file fails
    /// before training.
    pub fn check(&self, labels: &[&str], watcher: Watcher<'_>) -> Result<()> {
        let labels: HashSet<&str> = labels.iter().copied().collect();
        let is_label = |field: &str| labels.contains(field);
        let (mut sequences, mut sequence) = (self.sequences(), Sequence::default());
        self.check_for_tagging(&is_label).map_err(|error| self.blame(error))?;
        while sequences.read(&mut sequence, &is_label).map_err(|error| self.blame(error))? {
            watcher.check()?;
        }
        Ok(())
    }

    /// Fails, asking for `label-column`, if the first column looks like words, token numbers or
    /// attributes, and another looks like labels.
    pub(super) fn check_for_training(&self) -> Result<()> {
        if self.has_label_column {
            return Ok(());
        }
        let sample = self.sample();
        let (first, others) = (sample.column(LabelColumn::At(0)), sample.other_columns());
        let kinds = distinct(&first);
        let is_most_varied = others.iter().all(|(_, other)| distinct(other) <= kinds);
        let is_attributes = first.iter().all(|field| field.contains('='));
        let may_be_labels = |fields: &[&str]| {
            fields.len() == sample.rows.len()
                && first.len() == fields.len()
                && distinct(fields) > 1
                && !fields.iter().all(|field| field.contains('=') || has_value(field))
                && (is_most_varied && distinct(fields) < kinds
                    || is_attributes && distinct(fields) <= kinds
                    || kinds == 1
                    || sample.is_numbered && sample.longest > 2)
        };
        // CoNLL-U's `_` is a field that was left empty.
        let is_sparse =
            |fields: &[&str]| 2 * fields.iter().filter(|&&f| f == "_").count() > fields.len();
        let likely = others.iter().rev().filter(|(_, fields)| may_be_labels(fields));
        match likely.min_by_key(|(_, fields)| (is_sparse(fields), distinct(fields))) {
            Some(other) => Err(question(&first, "does not look like labels", Some(other))),
            None => Ok(()),
        }
    }

    /// Fails, asking for `label-column`, if the tagger knows few of the labels in the first column.
    /// A column with one name throughout passes as a placeholder.
    pub(super) fn check_for_tagging(&self, is_label: &dyn Fn(&str) -> bool) -> Result<()> {
        if self.has_label_column {
            return Ok(());
        }
        let sample = self.sample();
        let (first, others) = (sample.column(LabelColumn::At(0)), sample.other_columns());
        let known = |fields: &[&str]| fields.iter().filter(|field| is_label(field)).count();
        if 2 * known(&first) >= first.len() || distinct(&first) == 1 && first.len() > 1 {
            return Ok(());
        }
        let other = others.iter().rfind(|(_, fields)| 2 * known(fields) > sample.rows.len());
        if other.is_none() && (known(&first) > 0 || first.len() == 1) {
            return Ok(());
        }
        Err(question(&first, "does not have the tagger's labels", other))
    }

    /// The first [`SAMPLE`] tokens, from which the layout is guessed.
    fn sample(&self) -> Sample<'_> {
        let (mut rows, mut place) = (Vec::new(), 0);
        let (mut counted, mut longest) = ([0; 2], 0);
        for line in self.text.lines().filter(|line| !Layout::is_remark(line)) {
            if rows.len() == SAMPLE {
                break;
            } else if line.trim_ascii().is_empty() {
                place = 0;
            } else if !line.starts_with("@weight") && !line.starts_with("-DOCSTART-") {
                let row: Vec<&str> = match self.layout {
                    Layout::Spaces(_) => line.split_ascii_whitespace().collect(),
                    _ => line.trim_end().split('\t').map(str::trim_ascii).collect(),
                };
                for (from, counted) in counted.iter_mut().enumerate() {
                    *counted += usize::from(row[0].parse() == Ok(place + from));
                }
                place += 1;
                longest = longest.max(place);
                rows.push(row);
            }
        }
        Sample {
            is_numbered: counted.iter().any(|&count| count > 0 && 10 * count >= 9 * rows.len()),
            longest,
            rows,
        }
    }
}

/// The fields of some tokens.
pub(super) struct Sample<'t> {
    rows: Vec<Vec<&'t str>>,
    /// Whether at least 90% of the first fields are the token's position in its sequence, from 0 or from 1.
    pub is_numbered: bool,
    /// The number of tokens in the longest sampled sequence.
    longest: usize,
}

type Column<'t> = (LabelColumn, Vec<&'t str>);

impl<'t> Sample<'t> {
    /// The fields of a column that are not blank.
    pub fn column(&self, column: LabelColumn) -> Vec<&'t str> {
        let fields = self.rows.iter().filter_map(|row| row.get(column.index(row.len())?));
        fields.copied().filter(|field| !field.is_empty()).collect()
    }

    /// The number of columns in the shortest row.
    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).min().unwrap_or(0)
    }

    /// Whether the rows look like sentences: over a fifth are longer than the shortest, and under
    /// half have a `name=value` field.
    fn is_prose(&self) -> bool {
        let width = self.width();
        let longer = self.rows.iter().filter(|row| row.len() > width).count();
        let named = self.rows.iter().filter(|row| row.iter().any(|field| field.contains('=')));
        5 * longer > self.rows.len() && 2 * named.count() < self.rows.len()
    }

    /// The columns after the first that every row has, and the last.
    fn other_columns(&self) -> Vec<Column<'t>> {
        let width = self.width();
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
pub(super) fn distinct(fields: &[&str]) -> usize {
    fields.iter().collect::<HashSet<_>>().len()
}

/// The first few fields, for a message.
pub(super) fn examples(fields: &[&str]) -> String {
    fields.iter().take(3).map(|field| quoted(field)).collect::<Vec<_>>().join(", ")
}

fn question(first: &[&str], doubt: &str, other: Option<&Column<'_>>) -> Error {
    let otherwise = match other {
        Some((column, fields)) => {
            format!("<option:label-column={column}> for {}", examples(fields))
        }
        None => "<option:label-column=none> if the tokens have no labels".to_owned(),
    };
    Error::input(
        format!("the first column ({}) {doubt}", examples(first)),
        format!("say which has them: {otherwise}, or <option:label-column=1> if the first does"),
    )
}

impl LabelColumn {
    /// The label's index on a line of `width` fields, or `None` if there is no label.
    pub(super) fn index(self, width: usize) -> Option<usize> {
        match self {
            Self::At(index) => Some(index),
            Self::Last => width.checked_sub(1),
            Self::Absent => None,
        }
    }
}

/// Parses `last`, `none`, or a column number that counts from 1.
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
