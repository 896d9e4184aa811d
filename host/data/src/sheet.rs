//! Writing delimited tables, escaped so that both rankle and spreadsheets read the cells back unchanged.

use crate::text::is_formula;
use std::borrow::Cow;
use std::fmt::{Display, Write};

/// Messages about what an output format could not represent, each a clause without a full stop.
#[derive(Default)]
pub struct Losses(pub Vec<String>);

impl Losses {
    /// Records `loss` if `happens` is true and it is not already recorded.
    pub fn note(&mut self, happens: bool, loss: &str) {
        if happens && !self.0.iter().any(|known| known == loss) {
            self.0.push(loss.into());
        }
    }
}

/// A delimited table being written. Each cell is followed by the separator, which `end_row` turns into a
/// newline.
pub struct Sheet<'a> {
    /// The table so far.
    pub text: String,
    separator: char,
    /// Whether the format has CSV quoting. OTSoft's has none.
    pub is_quoting: bool,
    /// Records the labels that had to be altered.
    pub lost: &'a mut Losses,
}

impl<'a> Sheet<'a> {
    /// An empty table with CSV quoting.
    pub fn new(separator: u8, lost: &'a mut Losses) -> Self {
        Self { text: String::new(), separator: separator.into(), is_quoting: true, lost }
    }

    /// Writes user-supplied text, escaped so that it reads back as one text cell. `None` writes a blank.
    pub fn label(&mut self, label: Option<impl AsRef<str>>) {
        let Some(label) = label else { return self.cell("") };
        let mut label = Cow::from(label.as_ref().trim());
        self.lost.note(label.is_empty(), "empty names are written as ∅");
        if label.is_empty() {
            label = "∅".into();
        }
        let is_break = |c: char| c == '\t' || (c.is_control() && !(self.is_quoting && c == '\n'));
        if label.contains(is_break) {
            label = label.replace(is_break, " ").into();
            self.lost.note(true, "tabs and line breaks in names become spaces");
        }
        if is_formula(&label) {
            label = format!("'{label}").into();
            let loss = "names that start with =, +, - or @ get an apostrophe, so that spreadsheets \
                        keep them as text; rankle drops it again, but other programs show it";
            self.lost.note(true, loss);
        }
        // Without CSV quoting, add quotes only if rankle's reader would misread the label's own quotes.
        let needs_quotes = match self.is_quoting {
            true => label.contains([',', ';', '"', '\n']),
            false => label.ends_with('"') || label.strip_prefix('"').is_some_and(is_formula),
        };
        if needs_quotes {
            label = format!("\"{}\"", label.replace('"', "\"\"")).into();
        }
        self.cell(&label);
    }

    /// Writes a number as a cell.
    pub fn number(&mut self, number: impl Display) {
        _ = write!(self.text, "{number}{}", self.separator);
    }

    /// Writes a cell without escaping.
    pub fn cell(&mut self, text: &str) {
        self.text.push_str(text);
        self.text.push(self.separator);
    }

    /// Ends the current row.
    pub fn end_row(&mut self) {
        if self.text.ends_with(self.separator) {
            self.text.pop();
        }
        self.text.push('\n');
    }
}
