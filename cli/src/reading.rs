//! The flags that answer the questions which a table may raise.

use crate::arguments::choice;
use rankle::learn::Choice;
use rankle_host::files::{self, BlankForms, NegativeMarks, Role};

#[derive(Clone, clap::Args)]
pub struct Reading {
    /// Give a column, by heading or number, its role: input, output, overt, hidden, frequency,
    /// tableau-frequency, speaker, item, constraint or ignore
    #[arg(long, value_name = "COLUMN=ROLE", value_parser = assignment, help_heading = "Input")]
    column: Vec<(String, Role)>,
    /// Read this sheet of a workbook; repeat it to join sheets
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    sheet: Vec<String>,
    /// What marks below zero are
    #[arg(long, value_name = "AS", value_parser = choice::<NegativeMarks>(), help_heading = "Input")]
    negative_marks: Option<NegativeMarks>,
    /// What a row of data without a form is: a word that was not pronounced, or a gap in the record
    #[arg(long, value_name = "AS", value_parser = choice::<BlankForms>(), help_heading = "Input")]
    blank_forms: Option<BlankForms>,
    /// Leave out the table's row on this line
    #[arg(long, value_name = "LINE", value_delimiter = ',', help_heading = "Input")]
    ignore_row: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250, if it is not to be guessed
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    encoding: Option<String>,
}

impl From<Reading> for files::Reading {
    fn from(flags: Reading) -> Self {
        let Reading { column, sheet, negative_marks, blank_forms, ignore_row, encoding } = flags;
        Self {
            columns: column,
            sheets: sheet,
            negative_marks,
            blank_forms,
            ignored_rows: ignore_row,
            encoding,
        }
    }
}

fn assignment(text: &str) -> Result<(String, Role), String> {
    let parse = |(column, role): (&str, &str)| {
        Some((column.trim().to_owned(), Role::named(&role.trim().to_lowercase())?))
    };
    text.rsplit_once('=').and_then(parse).ok_or_else(|| {
        let roles: Vec<&str> = Role::NAMES.iter().map(|&(name, _)| name).collect();
        format!("write a heading, =, and one of {}", roles.join(", "))
    })
}
