//! A table that a program holds as columns, such as a data frame.

use crate::{Error, Input, Result};
use std::fmt::Write;

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Cells {
    /// Numbers. NaN is a blank.
    Numbers(Vec<f64>),
    /// Dictionary-encoded text, like an R factor: row i holds `levels[codes[i]]`.
    Text {
        /// The distinct strings in the column.
        levels: Vec<String>,
        /// For each row, an index into `levels`. Any other number is a blank.
        codes: Vec<i64>,
    },
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text { codes, .. } => codes.len(),
        }
    }
}

impl Input {
    /// The table with these headings and columns. It is read exactly as its CSV file would be, so the
    /// header is line 1. Messages call it `name`.
    pub fn of_columns(name: &str, mut columns: Vec<(String, Cells)>) -> Result<Self> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.len());
        if let Some((heading, cells)) = columns.iter().find(|(_, cells)| cells.len() != rows) {
            let cause =
                format!("`{heading}` has {} rows, and `{}` has {rows}", cells.len(), columns[0].0);
            return Err(Error::input(cause, ""));
        }
        let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let mut csv = Vec::from_iter(columns.iter().map(|(heading, _)| quote(heading))).join(",");
        for (_, cells) in &mut columns {
            if let Cells::Text { levels, .. } = cells {
                let is_plain =
                    |text: &str| !text.contains([',', ';', '|', '"', ' ', '\t', '\r', '\n']);
                levels
                    .iter_mut()
                    .filter(|text| !is_plain(text))
                    .for_each(|text| *text = quote(text));
            }
        }
        for row in 0..rows {
            for (index, (_, cells)) in columns.iter().enumerate() {
                csv.push(if index == 0 { '\n' } else { ',' });
                match cells {
                    Cells::Text { levels, codes } => {
                        csv += levels.get(codes[row] as usize).map_or("", String::as_str)
                    }
                    Cells::Numbers(numbers) => push_number(&mut csv, numbers[row]),
                }
            }
        }
        Ok(Self::in_memory(name, csv))
    }
}

fn push_number(csv: &mut String, number: f64) {
    // Fast path: most violation counts are one digit, and formatting a float takes twenty times as long.
    match char::from_digit(number as u32, 10).filter(|_| f64::from(number as u32) == number) {
        Some(digit) => csv.push(digit),
        None if number.is_nan() => {}
        None => _ = write!(csv, "{number}"),
    }
}
