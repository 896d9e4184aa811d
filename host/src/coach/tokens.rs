//! A recogniser's tokens, in the order of the columns of its frames.

use crate::files::{self, Grid, quoted};
use crate::{Error, Result};
use rankle::coach::Accent;
use serde_json::Value;
use std::path::Path;

/// Each token, with the phone that it stands for if that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens(pub Vec<(String, Option<String>)>);

impl Tokens {
    /// Reads a table with the columns `token` and `phone`, a list with a token on each line and
    /// perhaps its number after it, or a JSON list or object of tokens and their numbers.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_bytes(path)?).map_err(|error| error.in_file(path))
    }

    /// The same from the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if let Some(table) = Grid::parse(bytes).ok().as_ref().and_then(Self::of_table) {
            return table;
        }
        let text = files::decode(bytes)?;
        let mut numbered: Vec<(Option<u64>, String)> = match serde_json::from_str(&text) {
            Ok(Value::Object(tokens)) => {
                tokens.into_iter().map(|(token, number)| (number.as_u64(), token)).collect()
            }
            Ok(Value::Array(tokens)) => (0..)
                .zip(tokens)
                .map(|(number, token)| {
                    (token.is_string().then_some(number), token.as_str().unwrap_or("").into())
                })
                .collect(),
            Err(error)
                if text.trim_start().starts_with('{') || text.trim_start().starts_with("[\"") =>
            {
                return Err(Error::input(format!("this is not JSON: {error}"), ""));
            }
            _ => lines(&text),
        };
        numbered.sort();
        match (0..).zip(&numbered).find(|(place, (number, _))| *number != Some(*place)) {
            None if !numbered.is_empty() => {
                Ok(Self(numbered.into_iter().map(|(_, token)| (token, None)).collect()))
            }
            None => Err(Error::input("there are no tokens", "list one on each line")),
            Some((place, (_, token))) => Err(Error::input(
                format!("the token {} should have the number {place}", quoted(token)),
                "number the tokens from 0 without a gap, or head a table `token` and `phone`",
            )),
        }
    }

    fn of_table(grid: &Grid) -> Option<Result<Self>> {
        let (header, token) =
            grid.rows().take(20).find_map(|row| Some((row, row.column("token tokens")?)))?;
        let phone = header.column("phone phones phoneme");
        let entry = |row: files::Row<'_>| {
            let phone = phone.map(|phone| row.cell(phone)).filter(|cell| !cell.is_blank());
            phone.into_iter().chain([row.cell(token)]).try_for_each(|cell| cell.check())?;
            Ok((row.cell(token).text().to_owned(), phone.map(|cell| cell.text().to_owned())))
        };
        Some(grid.below(header).map(entry).collect::<Result<_>>().map(Self))
    }

    /// The sound of each token in `accent`.
    pub fn sounds(&self, accent: &Accent<'_>) -> Result<Vec<u16>> {
        let names: Vec<&str> =
            self.0.iter().map(|(token, phone)| phone.as_ref().unwrap_or(token).as_str()).collect();
        let mut sounds = vec![0; names.len()];
        accent.tokens(&names.as_slice(), &mut sounds)?;
        let known = accent.sounds().filter(|sound| sounds.contains(sound)).count();
        if 3 * known < 2 * accent.sounds().count() && 4 * known < 3 * (names.len() - 1) {
            return Err(Error::input(
                format!(
                    "the recogniser's tokens stand for only {known} of the accent's {} sounds",
                    accent.sounds().count()
                ),
                "it must give phones, and not letters; name them in a table with the columns `token` and `phone`",
            ));
        }
        Ok(sounds)
    }
}

/// The tokens of a list, with their numbers. A line of spaces is the token for a space.
fn lines(text: &str) -> Vec<(Option<u64>, String)> {
    let lines = text.lines().filter(|line| !line.is_empty());
    let split = |line: &str| {
        let (token, number) = line.trim_end().rsplit_once([' ', '\t'])?;
        Some((Some(number.parse().ok()?), token.trim().to_owned()))
    };
    let unnumbered = || {
        (0..)
            .zip(lines.clone())
            .map(|(number, line)| (Some(number), line.trim().to_owned()))
            .collect()
    };
    // k2 ends its list with `#0`, `#1` and so on, which its models have no columns for.
    let is_column = |line: &&str| {
        !line.trim().is_empty() && !matches!(line.as_bytes(), [b'#', b'0'..=b'9', ..])
    };
    lines.clone().filter(is_column).map(split).collect::<Option<_>>().unwrap_or_else(unnumbered)
}
