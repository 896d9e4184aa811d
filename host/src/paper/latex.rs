//! Tableaux for a paper, as a LaTeX document from which each can be copied.

use super::table::{Align, Cell, Column, Document, Line, Style, Table};
use crate::figures::names::Face;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The preamble. `LETTERS` is replaced by a `\has{CODE}` for each non-ASCII character of the document.
const PREAMBLE: &str = include_str!("preamble.tex");

pub(super) fn document(document: &Document) -> String {
    let mut body = String::new();
    document.preface.iter().for_each(|preface| paragraph(&mut body, preface));
    document.tables.iter().for_each(|one| table(&mut body, one));
    let mut letters = BTreeSet::new();
    letters.extend(body.chars().filter(|c| !c.is_ascii()).map(u32::from));
    let letters: String = letters.iter().map(|code| format!(r"\has{{{code:X}}}")).collect();
    format!("{}{body}\n\\end{{document}}\n", PREAMBLE.replace("LETTERS", &letters))
}

fn paragraph(text: &mut String, sentence: &str) {
    text.push_str("\n\\smallskip\\noindent ");
    escape(text, sentence);
    text.push('\n');
}

fn table(text: &mut String, table: &Table) {
    let columns: String = table.columns.iter().map(column).collect();
    let size = table.size();
    if let Some(caption) = &table.caption {
        text.push_str("\n\\bigskip\\noindent\\textit{");
        escape(text, caption);
        text.push_str("}\\par\\nopagebreak\\vspace{-\\medskipamount}\\nopagebreak\n");
    }
    // A `longtable` cannot be scaled to the page's width, so reduce its font size instead.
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
    _ = writeln!(text, "\n{begin}{{{columns}|}}\n\\hline");
    // A dashed rule, unlike a solid one, must be given the height of a row of rotated names.
    let upright = Vec::from_iter(table.head[0].iter().filter(|cell| cell.style == Style::Upright));
    if !upright.is_empty() && table.columns.iter().any(|column| column.line == Line::Dashed) {
        text.push_str(r"\tallas{");
        upright.iter().for_each(|name| contents(text, r"\hbox{", name, "}"));
        text.push_str("}\n");
        row(text, &table.head[0], r" \\ \tallas{}");
    } else {
        row(text, &table.head[0], r" \\");
    }
    for cells in &table.head[1..] {
        text.push('\n');
        row(text, cells, r" \\");
    }
    _ = writeln!(text, r" \hline\hline{head}");
    table.body.iter().for_each(|cells| row(text, cells, " \\\\ \\hline\n"));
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

fn row(text: &mut String, cells: &[Cell], end: &str) {
    for (column, cell) in cells.iter().enumerate() {
        if column > 0 {
            text.push_str(" & ");
        }
        let (before, after) = match cell.style {
            Style::Plain | Style::Constraint => ("", ""),
            Style::Shaded => (r"\cellcolor[gray]{0.9}", ""),
            Style::Italic => (r"\textit{", "}"),
            Style::Pointed => (r"\hand{} ", ""),
            Style::Frowned => (r"\sadface{} ", ""),
            Style::Upright => (r"\rotatebox{90}{", r"\enspace}"),
        };
        contents(text, before, cell, after);
    }
    text.push_str(end);
}

/// Appends the text of `cell`, with its small capitals and subscripts, between `before` and `after`.
fn contents(text: &mut String, before: &str, cell: &Cell, after: &str) {
    text.push_str(before);
    for (piece, face) in cell.pieces() {
        let [begin, end] = match face {
            Face::Plain => ["", ""],
            Face::SmallCapitals => [r"\textsc{", "}"],
            Face::Subscript => [r"\textsubscript{", "}"],
        };
        text.push_str(begin);
        escape(text, &piece);
        text.push_str(end);
    }
    text.push_str(after);
}

/// Appends `text` to `escaped`, so that LaTeX prints it literally.
fn escape(escaped: &mut String, text: &str) {
    for c in text.replace(" >> ", " ≫ ").chars() {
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
            '≫' => escaped.push_str(r"$\gg$"),
            '→' => escaped.push_str(r"$\rightarrow$"),
            '\u{2003}' => escaped.push_str(r"\quad{}"),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
}
