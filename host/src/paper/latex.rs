//! Tableaux for a paper, as a LaTeX document from which each can be copied.

use super::table::{Align, Cell, Column, Document, Line, Style, Table};
use std::fmt::Write;

const PREAMBLE: &str = r"% Compile with xelatex or lualatex, twice if a tableau spans pages.
% The font must have any IPA that the names use.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{fontspec,graphicx,longtable,colortbl,arydshln}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{
\IfFontExistsTF{Charis}{\setmainfont{Charis}}{
\IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{
\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}}{}}}}
\tracinglostchars=2
% The pointing hand is from Zapf Dingbats. A TeX without that font prints an arrow.
{\suppressfontnotfounderror=1 \global\font\dingbats=pzdr\relax}
\newcommand{\hand}{\ifx\dingbats\nullfont$\rightarrow$\else{\dingbats\char43}\fi}
\renewcommand{\arraystretch}{1.2}
\setlength{\dashlinedash}{2pt}\setlength{\dashlinegap}{2pt}
\ADLnullwidehline
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
";

pub(super) fn document(document: &Document) -> String {
    let mut text = String::from(PREAMBLE);
    document.preface.iter().for_each(|preface| paragraph(&mut text, preface));
    document.tables.iter().for_each(|one| table(&mut text, one));
    text + "\n\\end{document}\n"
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
                r"{{\fontsize{{{size}}}{{{}}}\selectfont\setlength{{\tabcolsep}}{{.45em}}\begin{{longtable}}[l]",
                size * 1.25
            ),
            r" \endhead",
            r"\end{longtable}}",
        ],
        false => [r"\bigskip\noindent\fitted{\begin{tabular}", "", r"\end{tabular}}"],
    };
    let row = |cells: &Vec<Cell>| Vec::from_iter(cells.iter().map(cell)).join(" & ") + r" \\";
    let heads = Vec::from_iter(table.head.iter().map(row)).join("\n");
    _ = writeln!(text, "\n{begin}{{{columns}|}}\n\\hline\n{heads} \\hline\\hline{head}");
    table.body.iter().for_each(|cells| _ = writeln!(text, r"{} \hline", row(cells)));
    _ = writeln!(text, "{end}");
    table.footnotes.iter().for_each(|footnote| paragraph(text, footnote));
}

fn column(column: &Column) -> String {
    let line = match column.line {
        Line::None => "",
        Line::Solid => "|",
        Line::Dashed => ":",
        Line::Double => "||",
    };
    let align = match column.align {
        Align::Left => 'l',
        Align::Centre => 'c',
        Align::Right => 'r',
    };
    format!("{line}{align}")
}

fn cell(cell: &Cell) -> String {
    let piece = |(text, is_small): (&str, bool)| match is_small {
        true => format!(r"\textsc{{{text}}}"),
        false => escaped(text),
    };
    let text: String = cell.pieces().into_iter().map(piece).collect();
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
