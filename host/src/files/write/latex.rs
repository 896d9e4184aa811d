//! Tableaux for a paper, as a LaTeX document from which each can be copied.

use super::{Losses, frequencies_of_parses};
use crate::Dataset;
use crate::dataset::Labelled;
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
\begin{document}
";

/// With more constraints than this, their names stand upright.
const MOST_LEVEL: usize = 6;
/// A tableau with more candidates than this breaks across pages, and so cannot shrink to their width.
const MOST_ON_A_PAGE: usize = 35;
/// More marks than this are written as a number.
const MOST_STARS: f32 = 5.0;

pub(super) fn document(dataset: &Dataset, lost: &mut Losses) -> String {
    lost.speakers(dataset);
    lost.note(
        dataset.stored.is_some(),
        "the grammar's values are left out, but for the order of the columns",
    );
    let mut order: Vec<usize> = (0..dataset.constraints.len()).collect();
    if let Some(stored) = &dataset.stored {
        order.sort_by(|&one, &other| stored.values[other].total_cmp(&stored.values[one]));
    }
    let has_counts = dataset.varies();
    lost.note(
        !has_counts && dataset.data.iter().any(|datum| datum.frequency != 1.0),
        "the frequencies are left out, since each input has one winner",
    );
    let mut headings = String::from(if has_counts { " & $n$" } else { "" });
    for &index in &order {
        let name = escaped(&dataset.constraints[index].name);
        _ = match order.len() > MOST_LEVEL {
            true => write!(headings, r" & \rotatebox{{90}}{{\textsc{{{name}}}\ }}"),
            false => write!(headings, r" & \textsc{{{name}}}"),
        };
    }
    let mut text = String::from(PREAMBLE);
    for (tableau, frequencies) in dataset.tableaux.iter().zip(frequencies_of_parses(dataset)) {
        let columns =
            format!("{}{}", if has_counts { "r||" } else { "|" }, "c|".repeat(order.len()));
        let [begin, head, end] = match tableau.candidates.len() > MOST_ON_A_PAGE {
            true => [r"\begin{longtable}[l]", r" \endhead", r"\end{longtable}"],
            false => [r"\bigskip\noindent\fitted{\begin{tabular}", "", r"\end{tabular}}"],
        };
        _ = writeln!(text, "\n{begin}{{|rl|{columns}}}\n\\hline");
        _ = writeln!(text, r"& {}{headings} \\ \hline\hline{head}", escaped(&tableau.input));
        rows(&mut text, tableau, &frequencies, has_counts, &order);
        _ = writeln!(text, "{end}");
    }
    text + "\n\\end{document}\n"
}

fn rows(
    text: &mut String,
    tableau: &Labelled,
    frequencies: &[f64],
    has_counts: bool,
    order: &[usize],
) {
    let view = tableau.view();
    for (index, (labels, &frequency)) in tableau.candidates.iter().zip(frequencies).enumerate() {
        let hand = if frequency > 0.0 { r"\ding{43} " } else { "" };
        _ = write!(text, "{hand}& {}", escaped(&labels.output));
        if let Some(overt) = labels.overt.as_ref().filter(|&overt| !labels.output.contains(overt)) {
            _ = write!(text, r" \quad {}", escaped(overt));
        }
        if has_counts {
            _ = write!(text, " & {frequency}");
        }
        for mark in order.iter().map(|&constraint| view.mark(index, constraint)) {
            _ = match mark.fract() == 0.0 && (0.0..=MOST_STARS).contains(&mark) {
                true => write!(text, " & {}", "*".repeat(mark as usize)),
                false => write!(text, " & ${mark}$"),
            };
        }
        text.push_str(" \\\\ \\hline\n");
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
