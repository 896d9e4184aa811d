//! Evaluated tableaux, for the page's grid. A file may have millions of cells, so each row packs its own into two strings.

use rankle_host::commands::eval::Evaluated;
use rankle_host::tableaux::{Description, Role, Row};
use serde::Serialize;

#[derive(Serialize)]
pub struct Marks<'a> {
    /// The constraints, in the order of each row's cells.
    constraints: Vec<&'a str>,
    tableaux: Vec<Tableau<'a>>,
    /// For each line of the file that has a candidate: its number, and the indices of the tableau and the candidate.
    lines: Vec<[u32; 3]>,
}

#[derive(Serialize)]
struct Tableau<'a> {
    caption: Option<&'a str>,
    input: &'a str,
    /// How many candidates are left out.
    more: usize,
    candidates: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    index: usize,
    output: &'a str,
    sign: Option<char>,
    frequency: f64,
    harmony: Option<f64>,
    probability: Option<f64>,
    /// The text of each cell, such as `**!`, between tabs.
    cells: String,
    /// A letter for each cell: `f` if it is fatal, `s` if it is shaded, and otherwise `p`.
    roles: String,
}

impl<'a> Marks<'a> {
    pub fn of(Evaluated { tableaux, lines, .. }: &'a Evaluated) -> Self {
        let mut constraints = Vec::new();
        let tableau =
            |Description { caption, input, headings, rows, more_rows, .. }: Description<'a>| {
                constraints = headings.iter().map(|heading| heading.name).collect();
                Tableau {
                    caption,
                    input,
                    more: more_rows,
                    candidates: rows.iter().map(Candidate::of).collect(),
                }
            };
        let tableaux = tableaux.described().map(tableau).collect();
        let lines = lines.iter().map(|line| [line.number, line.tableau, line.candidate]).collect();
        Self { constraints, tableaux, lines }
    }
}

impl<'a> Candidate<'a> {
    fn of(row: &Row<'a>) -> Self {
        let (mut cells, mut roles) = (String::new(), String::new());
        for cell in &row.cells {
            cells.extend([&cell.text, "\t"]);
            roles.push(match cell.role {
                Role::Plain => 'p',
                Role::Fatal => 'f',
                Role::Shaded => 's',
            });
        }
        let Row { candidate: index, output, frequency, harmony, probability, .. } = *row;
        Self { index, output, sign: row.sign(), frequency, harmony, probability, cells, roles }
    }
}
