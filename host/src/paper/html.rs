//! Tableaux as HTML, for a course page or a clipboard. All styles are inline, since a word processor keeps only those.

use super::table::{Align, Cell, Document, Line, Style, Table};
use crate::figures::names::Face;
use crate::figures::xml_safe;
use quick_xml::escape::escape;
use std::fmt::Write;

pub(super) fn document(document: &Document) -> String {
    let mut html = String::from("<meta charset=\"utf-8\">\n");
    let paragraph = |text: &String| format!("<p>{}</p>\n", escape(xml_safe(text)));
    html.extend(document.preface.iter().map(paragraph));
    for one in &document.tables {
        html.extend(one.caption.iter().map(paragraph));
        table(&mut html, one);
        html.extend(one.footnotes.iter().map(paragraph));
        // Word merges two tables unless there is a paragraph between them.
        html += "<br>\n";
    }
    html
}

fn table(html: &mut String, table: &Table) {
    let font = format!("font-family:'Times New Roman',serif;font-size:{}pt", table.size());
    _ = writeln!(html, "<table style=\"border-collapse:collapse;{font}\">");
    for (row, cells) in table.head.iter().chain(&table.body).enumerate() {
        *html += "<tr>";
        for (column, cell) in cells.iter().enumerate() {
            let [top, left, bottom, right] = table.lines_around(row, column).map(border);
            let align = match table.columns[column].align {
                Align::Left => "left",
                Align::Centre => "center",
                Align::Right => "right",
            };
            let tag = if row == 0 && !cell.text.is_empty() { "th" } else { "td" };
            let style = match cell.style {
                Style::Shaded => ";background:#e6e6e6\" class=\"shaded",
                Style::Italic => ";font-style:italic",
                _ => "",
            };
            _ = write!(
                html,
                "<{tag} style=\"border-top:{top};border-left:{left};border-bottom:{bottom};border-right:{right};\
                 padding:1pt 4pt;white-space:nowrap;font-weight:normal;text-align:{align}{style}\">{}</{tag}>",
                content(cell)
            );
        }
        *html += "</tr>\n";
    }
    *html += "</table>\n";
}

fn border(line: Line) -> &'static str {
    match line {
        Line::None => "none",
        Line::Solid => "1px solid",
        Line::Dashed => "1px dashed",
        Line::Double => "3px double",
    }
}

fn content(cell: &Cell) -> String {
    let mut html = cell.sign().to_owned();
    for (piece, face) in cell.pieces() {
        let piece = escape(xml_safe(&piece));
        _ = match face {
            Face::Plain => write!(html, "{piece}"),
            Face::SmallCapitals => {
                write!(html, "<span style=\"font-variant:small-caps\">{piece}</span>")
            }
            Face::Subscript => write!(html, "<sub>{piece}</sub>"),
        };
    }
    match cell.style {
        Style::Upright => format!("<span style=\"writing-mode:sideways-lr\">{html}</span>"),
        _ => html,
    }
}
