//! The lines of a file of sequences: one for each token, with its label and its attributes, and an
//! empty one after each sequence.

use super::{LabelColumn, MOST_VALUE};
use rankle::store::Names;
use rankle::structure::chain::Sentence;
use rankle_data::message::counted;
use rankle_data::text::quoted;
use rankle_data::{Error, Result};
use std::borrow::Cow;

/// One sequence of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence<'t> {
    /// The line of its first token.
    pub line: usize,
    /// The sequence's weight in training: 1, unless a line such as `@weight:2` sets it.
    pub weight: f64,
    /// The label of each token. It is empty if the line gives none.
    pub labels: Vec<Cow<'t, str>>,
    pub(super) starts: Vec<u32>,
    pub(super) names: Vec<Cow<'t, str>>,
    /// The value of each attribute in `names`. Empty if all values are 1.
    pub(super) values: Vec<f64>,
    /// `values` as `f32`, for [`Sequence::sentence`].
    narrow: Vec<f32>,
}

impl<'t> Sequence<'t> {
    /// The sequence as a tagger takes it.
    pub fn sentence(&self) -> Sentence<'_> {
        Sentence { starts: &self.starts, names: self, values: &self.narrow }
    }

    /// Fails if the sequence is too long for `n`-best decoding with this many labels.
    pub fn check_size(&self, labels: usize, n: usize) -> Result<()> {
        super::check_states(self.line, self.labels.len(), labels, n)
    }

    /// Adds the attributes in a line of CRFsuite's format, and returns its label.
    #[inline]
    fn push_fields(
        &mut self,
        line: &'t str,
        is_label: &dyn Fn(&str) -> bool,
    ) -> Result<Cow<'t, str>> {
        // Trim trailing spaces, except after `=`: in `word= ` the space is the word.
        let line = Some(line.trim_ascii_end()).filter(|cut| !cut.ends_with('=')).unwrap_or(line);
        let mut fields = (1..).zip(fields(line)).filter(|(_, field)| !field.is_empty()).peekable();
        let first = fields.next_if(|&(column, field)| column == 1 || is_label(&unescaped(field)));
        let label = unescaped(first.map_or("", |(_, field)| field.trim_ascii()));
        if fields.peek().is_none() && label.contains(' ') && !is_label(&label) {
            return Err(Error::input(
                format!("{} has no attributes", quoted(&label)),
                "delete it if it is a title or a note, or put tabs between its fields",
            ));
        }
        if self.values.is_empty() && memchr::memchr2(b':', b'\\', line.as_bytes()).is_none() {
            fields.for_each(|(_, name)| self.names.push(name.into()));
            return Ok(label);
        }
        for (column, field) in fields {
            let (name, value) = split(field);
            self.push(name, number_in(value).map_err(|error| error.at(0, column))?);
        }
        Ok(label)
    }

    #[inline]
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

/// How a line holds a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// The label and then the attributes, with tabs between them. A colon begins a value.
    Crfsuite,
    /// Columns between tabs. A colon begins a value only if [`has_value`] holds.
    Tabs(LabelColumn),
    /// Columns between spaces. A colon begins a value only if [`has_value`] holds.
    Spaces(LabelColumn),
}

impl Layout {
    pub fn with_tabs(label: Option<LabelColumn>) -> Self {
        label.filter(|&label| label != LabelColumn::At(0)).map_or(Self::Crfsuite, Self::Tabs)
    }

    /// Whether a line of CoNLL-U is not a token: a comment, a multiword token (`3-4`) or an empty
    /// node (`8.1`).
    pub fn is_remark(line: &str) -> bool {
        let Some((id, _)) = line.split_once('\t') else { return line.starts_with('#') };
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        id.split_once(['-', '.']).is_some_and(|(one, other)| is_number(one) && is_number(other))
            && fields(line).count() == 10
    }
}

/// Reads the sequences of a [`Document`](super::Document), one at a time.
pub struct Sequences<'t> {
    lines: std::iter::Zip<std::ops::RangeFrom<usize>, Pieces<'t>>,
    layout: Layout,
    /// The attribute columns, counting from 0. `None` means every column but the label's.
    attributes: Option<&'t [usize]>,
    /// How many columns the first token had.
    width: Option<usize>,
}

impl<'t> Sequences<'t> {
    pub(super) fn new(text: &'t str, layout: Layout, attributes: Option<&'t [usize]>) -> Self {
        Self { lines: (1..).zip(Pieces::new(text, b'\n')), layout, attributes, width: None }
    }

    /// Reads the next sequence into `sequence`, and tells whether there was one.
    ///
    /// In CRFsuite's format, a line that starts with a tab has no label, unless `is_label` knows
    /// its first field.
    pub fn read(
        &mut self,
        sequence: &mut Sequence<'t>,
        is_label: &dyn Fn(&str) -> bool,
    ) -> Result<bool> {
        let Sequence { labels, starts, names, values, weight, .. } = sequence;
        labels.clear();
        names.clear();
        values.clear();
        starts.clear();
        starts.push(0);
        *weight = 1.0;
        while let Some((number, line)) = self.lines.next() {
            if line.trim_ascii().is_empty() {
                if sequence.labels.is_empty() {
                    continue;
                }
                break;
            }
            if let Some(weight) = declared_weight(line).map_err(|error| error.at(number, 1))? {
                sequence.weight = weight;
                continue;
            }
            let label = match self.layout {
                Layout::Crfsuite => sequence.push_fields(line, is_label),
                _ if line.starts_with("-DOCSTART-") => continue,
                Layout::Tabs(_) if Layout::is_remark(line) => continue,
                Layout::Tabs(label) => {
                    self.push_columns(sequence, fields(line.trim_ascii_end()).collect(), label)
                }
                Layout::Spaces(label) => {
                    self.push_columns(sequence, line.split_ascii_whitespace().collect(), label)
                }
            };
            if sequence.labels.is_empty() {
                sequence.line = number;
            }
            sequence.labels.push(label.map_err(|error| error.on_line(number))?);
            sequence.starts.push(sequence.names.len() as u32);
        }
        sequence.narrow.clear();
        sequence.narrow.extend(sequence.values.iter().map(|&value| value as f32));
        Ok(!sequence.labels.is_empty())
    }

    /// Adds the attributes in a line of columns, and returns its label.
    fn push_columns(
        &mut self,
        sequence: &mut Sequence<'t>,
        columns: Vec<&'t str>,
        label: LabelColumn,
    ) -> Result<Cow<'t, str>> {
        let (width, place) = (columns.len(), label.index(columns.len()));
        let usual = *self.width.get_or_insert(width);
        // A line with another number of columns may have its label in the wrong one. With the label
        // last, that is allowed if the attributes are named, as `suffix=ing` is.
        let are_named = |columns: &[&str]| columns.iter().any(|field| field.contains('='));
        let may_have_shifted = match (self.layout, label) {
            (Layout::Spaces(_), LabelColumn::At(1..)) => width != usual,
            (_, LabelColumn::Last) => {
                width == 1 || width != usual && !are_named(&columns[..width - 1])
            }
            _ => false,
        };
        if may_have_shifted || place.is_some_and(|place| place >= width) {
            let first =
                if width == usual { String::new() } else { format!(", and the first has {usual}") };
            let cause = format!("this line has {}{first}", counted(width, "column", "columns"));
            let mend = "give each token the same columns, between tabs or spaces, and check <option:label-column>";
            return Err(Error::input(cause, mend));
        }
        for (index, field) in columns.iter().map(|field| field.trim_ascii()).enumerate() {
            let is_left_out = self.attributes.is_some_and(|chosen| !chosen.contains(&index));
            if Some(index) == place || is_left_out || field.is_empty() {
                continue;
            }
            let (name, value) =
                if has_value(field) { split(field) } else { (unescaped(field), "") };
            sequence.push(name, number_in(value).map_err(|error| error.at(0, index + 1))?);
        }
        Ok(place.map_or("".into(), |place| unescaped(columns[place].trim_ascii())))
    }
}

#[inline]
fn fields(line: &str) -> Pieces<'_> {
    Pieces::new(line, b'\t')
}

/// Splits a text at an ASCII byte. `str::split` takes twice as long.
struct Pieces<'t> {
    text: &'t str,
    start: usize,
    ends: std::iter::Chain<memchr::Memchr<'t>, std::iter::Once<usize>>,
}

impl<'t> Pieces<'t> {
    #[inline]
    fn new(text: &'t str, between: u8) -> Self {
        let ends = memchr::memchr_iter(between, text.as_bytes()).chain(std::iter::once(text.len()));
        Self { text, start: 0, ends }
    }
}

impl<'t> Iterator for Pieces<'t> {
    type Item = &'t str;

    #[inline]
    fn next(&mut self) -> Option<&'t str> {
        let end = self.ends.next()?;
        Some(&self.text[std::mem::replace(&mut self.start, end + 1)..end])
    }
}

/// Splits `name:value` at the first unescaped colon. The value is empty if there is none. A final colon, as
/// in the long vowel `a:`, is part of the name.
#[inline]
fn split(field: &str) -> (Cow<'_, str>, &str) {
    let bytes = field.as_bytes();
    let Some(mut at) = bytes.iter().position(|byte| matches!(byte, b':' | b'\\')) else {
        return (field.into(), "");
    };
    while bytes.get(at).is_some_and(|&byte| byte != b':') {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    match field.get(at + 1..) {
        None | Some("") => (unescaped(field), ""),
        Some(value) => (unescaped(&field[..at]), value),
    }
}

/// `name` with a colon for each `\:` and a backslash for each `\\`.
#[inline]
fn unescaped(name: &str) -> Cow<'_, str> {
    if !name.bytes().any(|byte| byte == b'\\') {
        return name.into();
    }
    name.split(r"\\").map(|piece| piece.replace(r"\:", ":")).collect::<Vec<_>>().join(r"\").into()
}

/// Whether a field is a name and a number, as `length:0.2` is and `12:30` is not.
pub(super) fn has_value(field: &str) -> bool {
    let (name, value) = split(field);
    name.starts_with(char::is_alphabetic) && value.parse().is_ok_and(f64::is_finite)
}

#[inline]
fn number_in(value: &str) -> Result<f64> {
    let value = value.trim_ascii();
    match if value.is_empty() { Ok(1.0) } else { value.parse::<f64>() } {
        Ok(number) if number.abs() <= MOST_VALUE => Ok(number),
        Ok(number) if number.is_finite() => Err(Error::input(
            format!("{} is past the limit of {MOST_VALUE:e}", quoted(value)),
            "scale it down, or write the colon as \\: if the number is part of a name",
        )),
        Ok(_) => Err(Error::input(format!("{} is not finite", quoted(value)), "write a number")),
        Err(_) => Err(Error::input(
            format!("{} follows a colon, but is not a number", quoted(value)),
            "write a value like 2.5, and a colon within a name as \\:",
        )),
    }
}

/// The weight that a line such as `@weight:2` gives its sequence. Any other first field that starts
/// with `@` is a label, such as SAMPA's schwa, unless it looks like a misspelt declaration.
#[inline]
fn declared_weight(line: &str) -> Result<Option<f64>> {
    if !line.starts_with('@') {
        return Ok(None);
    }
    let (first, rest) = line.trim_ascii_end().split_once('\t').unwrap_or((line, ""));
    match first.split_once(':') {
        Some(("@weight", value)) => match number_in(value)? {
            ..0.0 => Err(Error::input("a sequence's weight is negative", "make it 0 or more")),
            weight => Ok(Some(weight)),
        },
        _ if first.starts_with("@weight") || rest.is_empty() && has_value(&first[1..]) => {
            let cause = format!("{} starts with @, but is no declaration", quoted(first));
            Err(Error::input(cause, "write it as @weight:NUMBER"))
        }
        _ => Ok(None),
    }
}
