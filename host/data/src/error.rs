//! The error type: a place in a file, a cause, and advice on how to fix it.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of every call in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A place in a file. Lines and columns count from 1; in a table a column is a cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub file: Option<PathBuf>,
    /// The line, or the row of a spreadsheet.
    pub line: Option<usize>,
    /// The column.
    pub column: Option<usize>,
}

/// What went wrong, where, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where the error is, as far as that is known.
    pub place: Box<Place>,
    /// What is wrong, as a clause without a full stop.
    pub cause: String,
    /// How to fix the error, as a clause without a full stop. Empty if `cause` makes the fix obvious.
    pub mend: String,
    /// Whether the options are at fault, and not the input.
    pub is_usage: bool,
    /// The kind of I/O error, if a file could not be read or written.
    pub io: Option<std::io::ErrorKind>,
}

impl Error {
    /// An error in an input file.
    #[cold]
    #[inline(never)]
    pub fn input(cause: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            place: Box::default(),
            cause: cause.into(),
            mend: mend.into(),
            is_usage: false,
            io: None,
        }
    }

    /// An error in the options.
    #[cold]
    #[inline(never)]
    pub fn usage(cause: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { is_usage: true, ..Self::input(cause, mend) }
    }

    /// The error of work that its [`Watch`](crate::Watch) cancelled.
    pub fn cancelled() -> Self {
        Self {
            io: Some(std::io::ErrorKind::Interrupted),
            ..Self::input("the work was cancelled", "")
        }
    }

    /// Sets the error's line number, counted from 1.
    pub fn on_line(mut self, line: usize) -> Self {
        self.place.line = Some(line);
        self
    }

    /// Sets the error's line and column, both counted from 1.
    pub fn at(mut self, line: usize, column: usize) -> Self {
        self.place.column = Some(column);
        self.on_line(line)
    }

    /// Sets the error's file, unless one is already set.
    #[cold]
    #[inline(never)]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.place.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl From<rankle::Error> for Error {
    fn from(error: rankle::Error) -> Self {
        let message = error.to_string();
        let (cause, mend) = message.split_once("; ").unwrap_or((&message, ""));
        Self::input(cause, mend)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { file, line, column } = &*self.place;
        let place = [
            file.as_ref().map(|file| file.display().to_string()),
            line.map(|line| format!("line {line}")),
            column.map(|column| format!("column {column}")),
        ];
        let place = place.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if !place.is_empty() {
            write!(formatter, "{place}: ")?;
        }
        formatter.write_str(&self.cause)?;
        if !self.mend.is_empty() {
            write!(formatter, "\n  to mend: {}", self.mend)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
