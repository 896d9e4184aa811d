//! Parsing a rules file as TOML, keeping each string's position for error messages.

use crate::{Error, Order, Result};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A string of the file, or part of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    file: &'a str,
    /// The byte offset of `text` in `file`.
    at: usize,
}

impl<'a> Text<'a> {
    fn new(text: &'a str, file: &'a str, span: std::ops::Range<usize>) -> Self {
        let quoted = file.get(span.clone()).and_then(|raw| raw.find(text));
        Self { text, file, at: span.start + quoted.unwrap_or(0) }
    }

    /// The part from byte `start` up to byte `end`.
    pub fn part(self, start: usize, end: usize) -> Self {
        // If the string has escapes, its offsets differ from the file's, so point at the string's start.
        let is_verbatim = self.file.get(self.at..).is_some_and(|raw| raw.starts_with(self.text));
        Self {
            text: &self.text[start..end],
            at: self.at + if is_verbatim { start } else { 0 },
            ..self
        }
    }

    /// Other text, whose errors are reported at this text's position.
    pub fn standing_for<'b>(self, text: &'b str) -> Text<'b>
    where
        'a: 'b,
    {
        Text { text, file: self.file, at: self.at }
    }

    /// Its parts between spaces and commas.
    pub fn words(self) -> impl Iterator<Item = Self> {
        let words = self.text.split(|c: char| c.is_whitespace() || c == ',');
        words.filter(|word| !word.is_empty()).map(move |word| {
            let start = word.as_ptr().addr() - self.text.as_ptr().addr();
            self.part(start, start + word.len())
        })
    }

    /// An error located at this text.
    #[cold]
    #[inline(never)]
    pub fn error(self, cause: impl Into<String>, mend: impl Into<String>) -> Error {
        let before = &self.file[..self.file.floor_char_boundary(self.at)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Error::input(cause, mend).at(before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

/// A key and its value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<'a> {
    pub key: Text<'a>,
    value: &'a Spanned<DeValue<'a>>,
}

/// A line of `[constraints]`.
pub(super) struct Definition<'a> {
    pub name: Text<'a>,
    pub patterns: Vec<Text<'a>>,
    pub direction: Option<Entry<'a>>,
}

/// How to mend a `line` that is not TOML.
fn advice(line: &str) -> String {
    let is_bare =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_. ".contains(c));
    match line.split_once('=') {
        _ if line.contains(['“', '”', '‘', '’']) => {
            "use straight quotes, as in \"text\"".into()
        }
        _ if line.matches('"').count() % 2 == 1 => "close the quotes".into(),
        None if !line.is_empty() && !line.contains(['[', ']', '"']) => {
            format!("write \"{line}\" = \"\", with any pattern between the last two quotes")
        }
        Some((name, _)) if !name.contains('"') && !is_bare(name) => {
            format!("put quotes around the name: \"{}\" = …", name.trim())
        }
        _ => "write name = \"text\" in straight quotes, or name = [\"one\", \"two\"] for several"
            .into(),
    }
}

pub(super) fn parse(file: &str) -> Result<Spanned<DeTable<'_>>> {
    DeTable::parse(file).map_err(|error| {
        let place = Text::new("", file, error.span().unwrap_or_default());
        let line =
            file.lines().nth(file[..file.floor_char_boundary(place.at)].matches('\n').count());
        let mend = if error.message().contains("duplicate") {
            "keep one of them".into()
        } else {
            advice(line.unwrap_or_default().trim())
        };
        place.error(format!("this is not TOML: {}", error.message()), mend)
    })
}

/// The entries of a table, in file order.
pub(super) fn entries<'a>(table: &'a DeTable<'a>, file: &'a str) -> Vec<Entry<'a>> {
    let entry = |(key, value): (&'a Spanned<_>, _)| {
        let name: &std::borrow::Cow<'_, str> = key.get_ref();
        Entry { key: Text::new(name, file, key.span()), value }
    };
    let mut entries: Vec<_> = table.iter().map(entry).collect();
    entries.order_by_key(|entry| entry.key.at);
    entries
}

/// The entry for each of the `known` keys, ignoring case and taking `_` for `-`. Any other key is an error.
pub(super) fn select<'a, const N: usize>(
    entries: Vec<Entry<'a>>,
    known: [&str; N],
) -> Result<[Option<Entry<'a>>; N]> {
    let mut found = [None; N];
    for entry in entries {
        let key = entry.key.text.to_lowercase().replace('_', "-");
        let index = known.iter().position(|&known| known == key).ok_or_else(|| {
            let cause = format!("`{}` means nothing here", entry.key.text);
            entry.key.error(cause, format!("use one of {}", known.join(", ")))
        })?;
        if found[index].replace(entry).is_some() {
            return Err(entry.key.error(format!("`{key}` is given twice"), "keep one of them"));
        }
    }
    Ok(found)
}

impl<'a> Entry<'a> {
    fn must_be(self, what: &str, mend: String) -> Error {
        self.key.error(format!("`{}` must be {what}", self.key.text), mend)
    }

    pub fn table(self) -> Result<Vec<Self>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| {
            self.must_be("a table", format!("put its lines under the heading [{}]", self.key.text))
        })?;
        Ok(entries(table, self.key.file))
    }

    /// Its string, or each string of its list.
    pub fn texts(self) -> Result<Vec<Text<'a>>> {
        let values = match self.value.get_ref() {
            DeValue::Array(values) => values.iter().collect(),
            _ => vec![self.value],
        };
        let text = |value: &'a Spanned<DeValue<'a>>| {
            let text = value.get_ref().as_str().ok_or_else(|| {
                self.must_be("text", "write = \"text\", or a list = [\"one\", \"another\"]".into())
            })?;
            Ok(Text::new(text, self.key.file, value.span()))
        };
        values.into_iter().map(text).collect()
    }

    /// Its string, if it is one.
    pub fn string(self) -> Option<Text<'a>> {
        Some(Text::new(self.value.get_ref().as_str()?, self.key.file, self.value.span()))
    }

    /// Its `true` or `false`.
    pub fn is_true(self) -> Result<bool> {
        let value = self.value.get_ref().as_bool();
        value.ok_or_else(|| {
            self.must_be("true or false", "write it in lower case, without quotes".into())
        })
    }

    /// The constraints of a table. In an array such as `["Max"]`, or for `Max = ""`, the name is also the pattern.
    pub fn definitions(self) -> Result<Vec<Definition<'a>>> {
        if self.value.get_ref().is_array() {
            let named = |name| Definition { name, patterns: vec![name], direction: None };
            return Ok(self.texts()?.into_iter().map(named).collect());
        }
        let defined = |entry: Self| {
            let [marks, direction] = match entry.value.get_ref().is_table() {
                true => select(entry.table()?, ["marks", "direction"])?,
                false => [Some(entry), None],
            };
            let marks = marks.filter(|own| own.string().is_none_or(|own| !own.text.is_empty()));
            let patterns = marks.map_or(Ok(vec![entry.key]), Self::texts)?;
            Ok(Definition { name: entry.key, patterns, direction })
        };
        self.table()?.into_iter().map(defined).collect()
    }

    pub fn words(self) -> Result<Vec<Text<'a>>> {
        Ok(self.texts()?.into_iter().flat_map(Text::words).collect())
    }

    /// Its whole number, from 1 to `most`.
    pub fn count(self, most: u32) -> Result<u32> {
        let integer = self.value.get_ref().as_integer();
        let count = integer.and_then(|n| u32::from_str_radix(n.as_str(), n.radix()).ok());
        count.filter(|count| (1..=most).contains(count)).ok_or_else(|| {
            self.must_be(
                &format!("a whole number from 1 to {most}"),
                "write it without quotes".into(),
            )
        })
    }
}
