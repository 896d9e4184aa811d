//! Tableaux for a paper, as a LaTeX document from which each can be copied.

use super::Losses;
use crate::message::number;
use crate::tableaux::{Cell, Description, Role, Row, Rows, Standing, Tableaux, by_typed_grammar};
use crate::{Dataset, Result};
use rankle::Grammar;
use std::fmt::Write;

const PREAMBLE: &str = r"% Compile with xelatex or lualatex.  The font must have any IPA that the names use.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{fontspec,graphicx,longtable,pifont}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{
\IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{
\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}}{}}}
\tracinglostchars=2
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
";

/// The packages for shaded cells and for dashed lines.
const FOR_RANKINGS: &str = "\\usepackage{colortbl,arydshln}\n";

/// With more constraints than this, their names stand upright.
const MOST_LEVEL: usize = 6;
/// A tableau with more candidates than this breaks across pages, and so cannot shrink to their width.
const MOST_ON_A_PAGE: usize = 35;

/// The tableaux under the dataset's grammar. Without one, ☞ points at what was observed.
pub(super) fn document(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    let tableaux = match &dataset.stored {
        Some(stored) => {
            let grammar = Grammar::new(stored.theory, &stored.values)?;
            let grammar = grammar.with_noise(stored.noise.unwrap_or(0.0))?;
            let mut dataset = dataset.clone();
            let prediction = by_typed_grammar(&mut dataset, &grammar, None, 1, &|_, _| ())?;
            Tableaux::evaluated(dataset, grammar, true, prediction)?
        }
        None => Tableaux::new(dataset.clone()),
    };
    let described = (0..dataset.tableaux.len()).map(|index| tableaux.describe(index, Rows::All));
    let described: Vec<Description<'_>> = described.collect();
    let layout = Layout::new(&tableaux, &described);

    lost.speakers(dataset);
    lost.note(
        tableaux.is_strict_ranking(),
        "the grammar's values are left out, but for the order of the columns",
    );
    lost.note(
        !layout.has_counts && dataset.data.iter().any(|datum| datum.frequency != 1.0),
        "the frequencies are left out, since each input has one winner",
    );
    tableaux.doubts().iter().for_each(|doubt| lost.note(true, &doubt.text));

    let packages = if layout.has_grammar { FOR_RANKINGS } else { "" };
    let mut text = format!("{PREAMBLE}{packages}\\begin{{document}}\n");
    if let Some(samples) = tableaux.prediction().and_then(|prediction| prediction.samples) {
        _ = writeln!(text, "\nProbabilities are estimated from {samples} draws for each tableau.");
    }
    described.iter().for_each(|tableau| layout.tableau(&mut text, tableau));
    Ok(text + "\n\\end{document}\n")
}

/// What the tableaux of one document show.
struct Layout {
    has_grammar: bool,
    has_values: bool,
    has_counts: bool,
    has_probabilities: bool,
}

impl Layout {
    fn new(tableaux: &Tableaux, described: &[Description<'_>]) -> Self {
        let grammar = tableaux.grammar();
        let mut rows = described.iter().flat_map(|tableau| &tableau.rows);
        let is_missed = |row: &Row<'_>| row.frequency > 0.0 && row.standing != Standing::Wins;
        Self {
            has_grammar: grammar.is_some(),
            has_values: grammar.is_some() && !tableaux.is_strict_ranking(),
            has_counts: tableaux.dataset.varies() || grammar.is_some() && rows.any(is_missed),
            has_probabilities: grammar
                .is_some_and(|by| by.noise() > 0.0 || by.theory().is_maxent()),
        }
    }

    fn tableau(&self, text: &mut String, tableau: &Description<'_>) {
        let Description { input, headings, rows, footnotes, .. } = tableau;
        let mut columns = String::from(if self.has_counts { "r|" } else { "" });
        let mut names = String::from(if self.has_counts { " & $n$" } else { "" });
        let mut values = String::from(if self.has_counts { " &" } else { "" });
        for heading in headings {
            columns += if heading.is_tied { ":c" } else { "|c" };
            let name = escaped(heading.name);
            _ = match headings.len() > MOST_LEVEL {
                true => write!(names, r" & \rotatebox{{90}}{{\textsc{{{name}}}\ }}"),
                false => write!(names, r" & \textsc{{{name}}}"),
            };
            values.extend(heading.value.map(|value| format!(" & ${}$", number(value.into(), 2))));
        }
        for (place, (name, _)) in self.totals(&rows[0]).enumerate() {
            columns += if place == 0 { "||r" } else { "|r" };
            _ = write!(names, " & ${name}$");
            values += " &";
        }
        let values = if self.has_values { format!("\n&{values} \\\\") } else { String::new() };
        let [begin, head, end] = match rows.len() > MOST_ON_A_PAGE {
            true => [r"\begin{longtable}[l]", r" \endhead", r"\end{longtable}"],
            false => [r"\bigskip\noindent\fitted{\begin{tabular}", "", r"\end{tabular}}"],
        };
        _ = writeln!(text, "\n{begin}{{|rl|{columns}|}}\n\\hline");
        _ = writeln!(text, r"& {}{names} \\{values} \hline\hline{head}", escaped(input));
        rows.iter().for_each(|row| self.row(text, row));
        _ = writeln!(text, "{end}");
        text.extend(footnotes.iter().map(|line| format!("\n\\noindent {}\n", escaped(line))));
    }

    fn row(&self, text: &mut String, row: &Row<'_>) {
        let sign = match row.standing {
            Standing::Wins => r"\ding{43} ",
            Standing::CouldWin => "? ",
            Standing::Loses if !self.has_grammar && row.frequency > 0.0 => r"\ding{43} ",
            Standing::Loses => "",
        };
        _ = write!(text, "{sign}& {}", escaped(row.output));
        if let Some(overt) = row.overt.filter(|&overt| !row.output.contains(overt)) {
            _ = write!(text, r" \quad {}", escaped(overt));
        }
        if self.has_counts {
            _ = write!(text, " & {}", row.frequency);
        }
        for Cell { text: marks, role, .. } in &row.cells {
            let shade = if *role == Role::Shaded { r"\cellcolor[gray]{0.9}" } else { "" };
            let math = if marks.contains(char::is_numeric) { "$" } else { "" };
            _ = write!(text, " & {shade}{math}{marks}{math}");
        }
        text.extend(self.totals(row).map(|(_, total)| format!(" & ${total}$")));
        text.push_str(" \\\\ \\hline\n");
    }

    /// The heading and the text of each column after the marks.
    fn totals(&self, row: &Row<'_>) -> impl Iterator<Item = (&'static str, String)> {
        let probability = row.probability.filter(|_| self.has_probabilities);
        let harmony = row.harmony.map(|harmony| ("H", number(harmony, 3)));
        harmony.into_iter().chain(probability.map(|probability| ("p", format!("{probability:.3}"))))
    }
}

/// Text that LaTeX prints as it stands.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // Braces break the ligatures of dashes and quotes, and hide brackets from commands.
            '[' | ']' | '-' | ',' => escaped.extend(['{', c, '}']),
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '"' => escaped.push_str(r"\textquotedbl{}"),
            '\'' => escaped.push_str(r"\textquotesingle{}"),
            '`' => escaped.push_str(r"\textasciigrave{}"),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
