//! Tableaux for a paper, as a LaTeX document from which each can be copied.

use super::table::{Align, Cell, Column, Document, Line, Style, Table};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The preamble, in which `LETTERS` stands for a `\has` for each of the document's letters outside ASCII.
const PREAMBLE: &str = include_str!("preamble.tex");

pub(super) fn document(document: &Document) -> String {
    let mut body = String::new();
    document.preface.iter().for_each(|preface| paragraph(&mut body, preface));
    document.tables.iter().for_each(|one| table(&mut body, one));
    let letters = BTreeSet::from_iter(body.chars().filter(|c| !c.is_ascii()).map(u32::from));
    let letters: String = letters.iter().map(|code| format!(r"\has{{{code:X}}}")).collect();
    format!("{}{body}\n\\end{{document}}\n", PREAMBLE.replace("LETTERS", &letters))
}

fn paragraph(text: &mut String, sentence: &str) {
    _ = writeln!(text, "\n\\smallskip\\noindent {}", escaped(sentence));
}

fn table(text: &mut String, table: &Table) {
    let columns: String = table.columns.iter().map(column).collect();
    let size = table.size();
    // A table that breaks across pages cannot be scaled, so its type is made smaller.
    let [begin, head, end] = match table.is_long() {
        true => [
            &format!(
                r"{{\roomy\fontsize{{{size}}}{{{}}}\selectfont\setlength{{\tabcolsep}}{{.45em}}\begin{{longtable}}[l]",
                size * 1.25
            ),
            r" \endhead",
            r"\end{longtable}}",
        ],
        false => [r"\bigskip\noindent\fitted{\roomy\begin{tabular}", "", r"\end{tabular}}"],
    };
    let row = |cells: &Vec<Cell>| Vec::from_iter(cells.iter().map(cell)).join(" & ") + r" \\";
    let mut heads = Vec::from_iter(table.head.iter().map(row));
    // A dashed line, unlike a solid one, must be told the height of a row of upright names.
    let upright = table.head[0].iter().filter(|cell| cell.style == Style::Upright);
    let names: String = upright.map(|name| format!(r"\hbox{{{}}}", contents(name))).collect();
    if !names.is_empty() && table.columns.iter().any(|column| column.line == Line::Dashed) {
        heads[0] = format!("\\tallas{{{names}}}\n{} \\tallas{{}}", heads[0]);
    }
    let heads = heads.join("\n");
    _ = writeln!(text, "\n{begin}{{{columns}|}}\n\\hline\n{heads} \\hline\\hline{head}");
    table.body.iter().for_each(|cells| _ = writeln!(text, r"{} \hline", row(cells)));
    _ = writeln!(text, "{end}");
    table.footnotes.iter().for_each(|footnote| paragraph(text, footnote));
}

fn column(column: &Column) -> String {
    let line = match column.line {
        Line::None => "",
        Line::Solid => "|",
        Line::Dashed => r"!{\tied}",
        Line::Double => "||",
    };
    let align = match column.align {
        Align::Left => 'l',
        Align::Centre => 'c',
        Align::Right => 'r',
    };
    format!("{line}{align}")
}

/// A cell's text, with its small capitals.
fn contents(cell: &Cell) -> String {
    let piece = |(text, is_small): (&str, bool)| match is_small {
        true => format!(r"\textsc{{{text}}}"),
        false => escaped(text),
    };
    cell.pieces().into_iter().map(piece).collect()
}

fn cell(cell: &Cell) -> String {
    let text = contents(cell);
    match cell.style {
        Style::Plain | Style::Constraint => text,
        Style::Shaded => format!(r"\cellcolor[gray]{{0.9}}{text}"),
        Style::Italic => format!(r"\textit{{{text}}}"),
        Style::Pointed => format!(r"\hand{{}} {text}"),
        Style::Upright => format!(r"\rotatebox{{90}}{{{text}\enspace}}"),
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
            '\u{2003}' => escaped.push_str(r"\quad{}"),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
