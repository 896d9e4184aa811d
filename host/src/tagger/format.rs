//! CRFsuite's text format: a line for each token, with its label and its attributes between tabs,
//! and an empty line after each sequence.

use crate::files::quoted;
use crate::{Error, Result};
use rankle::store::Names;
use rankle::structure::chain::Sentence;
use std::borrow::Cow;

/// One sequence of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence<'t> {
    /// The line of its first token.
    pub line: usize,
    /// How many times it counts in training.
    pub weight: f64,
    /// The label of each token. It is empty if the line gives none.
    pub labels: Vec<Cow<'t, str>>,
    pub(super) starts: Vec<u32>,
    pub(super) names: Vec<Cow<'t, str>>,
    /// The value of each name, or nothing if all are 1.
    pub(super) values: Vec<f64>,
    /// The same values as a tagger takes them.
    narrow: Vec<f32>,
}

impl<'t> Sequence<'t> {
    /// The sequence as a tagger takes it.
    pub fn sentence(&self) -> Sentence<'_> {
        Sentence { starts: &self.starts, names: self, values: &self.narrow }
    }

    /// Refuses it if it is too long to find its `n` best labellings with this many labels.
    pub fn check_size(&self, labels: usize, n: usize) -> Result<()> {
        super::check_states(self.line, self.labels.len(), labels, n)
    }

    fn push(&mut self, name: Cow<'t, str>, value: f64) {
        if value != 1.0 || !self.values.is_empty() {
            self.values.resize(self.names.len(), 1.0);
            self.values.push(value);
        }
        self.names.push(name);
    }
}

/// The names of the attributes of all its tokens.
impl Names for Sequence<'_> {
    fn count(&self) -> usize {
        self.names.len()
    }

    fn name(&self, index: usize) -> &[u8] {
        self.names.get(index).map_or(&[], |name| name.as_bytes())
    }
}

/// Reads the sequences of a text, one at a time.
pub struct Sequences<'t> {
    lines: std::iter::Zip<std::ops::RangeFrom<usize>, std::str::Lines<'t>>,
}

impl<'t> Sequences<'t> {
    /// Starts on a text that [`crate::files::decode`] gave.
    pub fn new(text: &'t str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::input("the file is empty", "check that it was saved"));
        }
        if !text.contains('\t') && text.trim().contains([' ', ',', ';']) {
            return Err(Error::input(
                "no line has a tab, so each would be one label without attributes",
                "put a tab, and no other separator, after the label and between the attributes",
            ));
        }
        if text.lines().all(|line| line.is_empty() || line.starts_with('"') && line.ends_with('"'))
        {
            let cause = "every line is in quotes, which would become part of the names";
            return Err(Error::input(cause, "save the file without quoting"));
        }
        Ok(Self { lines: (1..).zip(text.lines()) })
    }

    /// Reads a whole text, only to find its faults.
    pub fn check(text: &'t str) -> Result<()> {
        let (mut sequences, mut sequence) = (Self::new(text)?, Sequence::default());
        while sequences.read(&mut sequence, |_| true)? {}
        Ok(())
    }

    /// Reads the next sequence into `sequence`, and tells whether there was one.
    ///
    /// A line that starts with a tab has no label, unless `is_label` knows its first field.
    pub fn read(
        &mut self,
        sequence: &mut Sequence<'t>,
        is_label: impl Fn(&str) -> bool,
    ) -> Result<bool> {
        let Sequence { labels, starts, names, values, weight, .. } = sequence;
        labels.clear();
        names.clear();
        values.clear();
        starts.clear();
        starts.push(0);
        *weight = 1.0;
        for (number, line) in &mut self.lines {
            if line.trim_ascii().is_empty() {
                if sequence.labels.is_empty() {
                    continue;
                }
                break;
            }
            let fields = (1..).zip(fields(line));
            let mut fields = fields.filter(|(_, field)| !field.is_empty()).peekable();
            let is_first =
                |&(column, field): &(usize, &str)| column == 1 || is_label(&split(field).0);
            let (label, value) = split(fields.next_if(is_first).map_or("", |(_, field)| field));
            if label.starts_with('@') {
                sequence.weight = declared(&label, value).map_err(|error| error.at(number, 1))?;
                continue;
            }
            if sequence.labels.is_empty() {
                sequence.line = number;
            }
            sequence.labels.push(match label {
                Cow::Borrowed(label) => label.trim_ascii().into(),
                Cow::Owned(label) => label.trim_ascii().to_owned().into(),
            });
            for (column, field) in fields {
                let (name, value) = split(field);
                sequence.push(name, number_in(value).map_err(|error| error.at(number, column))?);
            }
            sequence.starts.push(sequence.names.len() as u32);
        }
        sequence.narrow.clear();
        sequence.narrow.extend(sequence.values.iter().map(|&value| value as f32));
        Ok(!sequence.labels.is_empty())
    }
}

/// Fields are so short that a plain scan finds their ends sooner than a search does.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    line.as_bytes().split(|&byte| byte == b'\t').map(move |field| {
        start += field.len() + 1;
        &line[start - field.len() - 1..start - 1]
    })
}

/// A field's name, and what follows its first bare colon.
#[inline]
fn split(field: &str) -> (Cow<'_, str>, &str) {
    match field.bytes().position(|byte| matches!(byte, b':' | b'\\')) {
        None => (field.into(), ""),
        Some(at) if field.as_bytes()[at] == b':' => (field[..at].into(), &field[at + 1..]),
        Some(_) => {
            let (mut name, mut rest) = (String::new(), field.chars());
            while let Some(next) = rest.next().filter(|&next| next != ':') {
                let escapes = next == '\\' && rest.as_str().starts_with([':', '\\']);
                name.extend(if escapes { rest.next() } else { Some(next) });
            }
            (name.into(), rest.as_str())
        }
    }
}

#[inline]
fn number_in(value: &str) -> Result<f64> {
    let value = value.trim_ascii();
    match if value.is_empty() { Ok(1.0) } else { value.parse() } {
        Ok(number) if (number as f32).is_finite() => Ok(number),
        Ok(_) => Err(Error::input(format!("{} is not finite", quoted(value)), "scale it down")),
        Err(_) => Err(Error::input(
            format!("{} follows a colon, but is not a number", quoted(value)),
            "write a value like 2.5, and a colon within a name as \\:",
        )),
    }
}

/// The weight that a declaration gives its sequence.
fn declared(name: &str, value: &str) -> Result<f64> {
    if name != "@weight" {
        let cause = format!("{} starts with @, but is no declaration", quoted(name));
        return Err(Error::input(cause, "only @weight:NUMBER is one; rename the label"));
    }
    let weight = Some(number_in(value)?).filter(|&weight| weight >= 0.0);
    weight.ok_or_else(|| Error::input("a sequence's weight is negative", "make it 0 or more"))
}
