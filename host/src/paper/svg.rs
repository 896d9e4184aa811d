//! Tableaux as an image, for a slide. All lengths are in ems until they are written.

use super::table::{Align, Cell, Document, Line, PADDING, Style, Table, height};
use crate::figures::names::Face;
use crate::figures::xml_safe;
use quick_xml::escape::escape;
use std::fmt::Write;

/// The size of the font, in pixels.
const EM: f64 = 16.0;
const MARGIN: f64 = 0.5;
/// The height of a caption or a footnote, and the gap between tables.
const LEADING: f64 = 1.5;
/// How far the baseline of text lies below its middle.
const BASELINE: f64 = 0.33;
/// Half the distance between the strokes of a double line.
const DOUBLING: f64 = 0.08;

/// A drawing that grows downward.
struct Image {
    elements: String,
    right: f64,
    bottom: f64,
}

pub(super) fn document(document: &Document) -> String {
    let mut image = Image { elements: String::new(), right: MARGIN, bottom: MARGIN };
    document.preface.iter().for_each(|preface| image.sentence(preface));
    for (place, table) in document.tables.iter().enumerate() {
        image.bottom += if place > 0 { LEADING } else { 0.0 };
        table.caption.iter().for_each(|caption| image.sentence(caption));
        image.table(table);
        table.footnotes.iter().for_each(|footnote| image.sentence(footnote));
    }
    let [width, height] = [image.right, image.bottom].map(|end| pixels(end + MARGIN));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Charis SIL, Times New Roman, serif\" font-size=\"{EM}\" xml:space=\"preserve\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        image.elements
    )
}

fn pixels(ems: f64) -> i64 {
    (EM * ems).round() as i64
}

/// The edges of consecutive spans of these `lengths`, from `start`.
fn edges(start: f64, lengths: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut edges = vec![start];
    lengths.into_iter().for_each(|length| edges.push(edges[edges.len() - 1] + length));
    edges
}

impl Image {
    fn sentence(&mut self, text: &str) {
        let cell = Cell { text: text.to_owned().into(), style: Style::Plain };
        self.text(&cell, [MARGIN, self.bottom + LEADING / 2.0 + BASELINE], "start");
        self.right = self.right.max(MARGIN + cell.length());
        self.bottom += LEADING;
    }

    fn table(&mut self, table: &Table) {
        let rows = || table.head.iter().chain(&table.body);
        let (xs, ys) =
            (edges(MARGIN, table.widths()), edges(self.bottom, rows().map(|row| height(row))));
        for (cells, &[top, bottom]) in rows().zip(ys.array_windows()) {
            for ((cell, column), &[left, right]) in
                cells.iter().zip(&table.columns).zip(xs.array_windows())
            {
                self.cell(cell, column.align, [left, top, right, bottom]);
            }
        }
        let (top, right, bottom) = (ys[0], xs[xs.len() - 1], ys[ys.len() - 1]);
        let column_lines = table.columns.iter().map(|column| column.line).chain([Line::Solid]);
        column_lines.zip(xs).for_each(|(line, x)| self.line(line, [x, top, x, bottom]));
        ys.iter()
            .enumerate()
            .for_each(|(row, &y)| self.line(table.line_above(row), [MARGIN, y, right, y]));
        (self.right, self.bottom) = (self.right.max(right), bottom);
    }

    fn cell(&mut self, cell: &Cell, align: Align, [left, top, right, bottom]: [f64; 4]) {
        if cell.style == Style::Shaded {
            let [x, y, end_x, end_y] = [left, top, right, bottom].map(pixels);
            _ = writeln!(
                self.elements,
                r##"<path d="M{x} {y}H{end_x}V{end_y}H{x}Z" fill="#e6e6e6"/>"##
            );
        }
        let (middle, baseline) = ((left + right) / 2.0, (top + bottom) / 2.0 + BASELINE);
        match align {
            _ if cell.style == Style::Upright => {
                self.text(cell, [middle + BASELINE, bottom - PADDING / 2.0], "start")
            }
            Align::Left => self.text(cell, [left + PADDING / 2.0, baseline], "start"),
            Align::Centre => self.text(cell, [middle, baseline], "middle"),
            Align::Right => self.text(cell, [right - PADDING / 2.0, baseline], "end"),
        }
    }

    fn text(&mut self, cell: &Cell, at: [f64; 2], anchor: &str) {
        if cell.text.is_empty() && cell.sign().is_empty() {
            return;
        }
        let (svg, [x, y]) = (&mut self.elements, at.map(pixels));
        _ = write!(svg, r#"<text x="{x}" y="{y}" text-anchor="{anchor}""#);
        _ = match cell.style {
            Style::Upright => write!(svg, r#" transform="rotate(-90 {x} {y})">"#),
            Style::Italic => write!(svg, r#" font-style="italic">"#),
            _ => write!(svg, ">{}", cell.sign()),
        };
        for (piece, face) in cell.pieces() {
            let piece = escape(xml_safe(&piece));
            _ = match face {
                Face::Plain => write!(svg, "{piece}"),
                Face::SmallCapitals => {
                    write!(svg, r#"<tspan font-variant="small-caps">{piece}</tspan>"#)
                }
                Face::Subscript => write!(
                    svg,
                    r#"<tspan dy="4" font-size="75%">{piece}</tspan><tspan dy="-4">&#8203;</tspan>"#
                ),
            };
        }
        *svg += "</text>\n";
    }

    /// Draws a horizontal or vertical line.
    fn line(&mut self, line: Line, [x, y, end_x, end_y]: [f64; 4]) {
        let offsets: &[f64] = match line {
            Line::None => &[],
            Line::Double => &[-DOUBLING, DOUBLING],
            Line::Solid | Line::Dashed => &[0.0],
        };
        let dashes = if line == Line::Dashed { r#" stroke-dasharray="3 3""# } else { "" };
        for &offset in offsets {
            let [dx, dy] = if x == end_x { [offset, 0.0] } else { [0.0, offset] };
            let [x, y, end_x, end_y] = [x + dx, y + dy, end_x + dx, end_y + dy].map(pixels);
            _ = writeln!(
                self.elements,
                r##"<path d="M{x} {y}L{end_x} {end_y}" stroke="#000" stroke-width=".8"{dashes}/>"##
            );
        }
    }
}
