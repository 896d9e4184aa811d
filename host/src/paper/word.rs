//! Tableaux for a paper, as a Word document (ECMA-376) from which each can be copied.

use super::table::{Align, Cell, Document, Line, PADDING, Style, Table, height};
use crate::figures::names::Face;
use crate::figures::xml_safe;
use quick_xml::escape::escape;
use rankle_data::{Error, Result};
use std::fmt::Write as _;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

/// Word opens no table with more columns than this.
const MOST_COLUMNS: usize = 63;
/// Twips per point. Word measures lengths in twips.
const TWIPS: f64 = 20.0;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/>
</Types>"#;
const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>
</Relationships>"#;
const BEGIN: &str = r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>"#;
/// A4, with margins of 2 cm.
const END: &str = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1134" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/></w:sectPr></w:body></w:document>"#;
/// Times New Roman comes with every installation of Word, and covers the IPA.
const FONT: &str =
    r#"<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/>"#;

pub(super) fn document(document: &Document) -> Result<Vec<u8>> {
    if document.tables.iter().any(|table| table.columns.len() > MOST_COLUMNS) {
        return Err(Error::usage(
            format!("a table in Word has at most {MOST_COLUMNS} columns"),
            "pick fewer with <option:constraints> of `show` or `eval`, or write LaTeX",
        ));
    }
    let mut text = String::from(BEGIN);
    document.preface.iter().for_each(|preface| paragraph(&mut text, preface));
    for one in &document.tables {
        if let Some(caption) = &one.caption {
            text += "<w:p><w:pPr><w:keepNext/></w:pPr>";
            run(&mut text, caption, "<w:i/>", r#"<w:sz w:val="20"/>"#);
            text += "</w:p>\n";
        }
        table(&mut text, one);
        one.footnotes.iter().for_each(|footnote| paragraph(&mut text, footnote));
        // Word merges two tables unless there is a paragraph between them.
        paragraph(&mut text, "");
    }
    text += END;
    let parts = [
        ("[Content_Types].xml", CONTENT_TYPES),
        ("_rels/.rels", RELATIONSHIPS),
        ("word/document.xml", &text),
    ];
    zipped(&parts).map_err(|error| Error::input(format!("it cannot be zipped: {error}"), ""))
}

fn zipped(parts: &[(&str, &str)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::DEFLATE)
        .last_modified_time(DateTime::DEFAULT);
    for (name, text) in parts {
        archive.start_file(name, options)?;
        write!(archive, "{DECLARATION}\n{text}")?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Appends `parts` to `text`. For each cell of a large table, this is much faster than `write!`.
fn append(text: &mut String, parts: &[&str]) {
    for part in parts {
        text.push_str(part);
    }
}

fn paragraph(text: &mut String, sentence: &str) {
    text.push_str("<w:p>");
    run(text, sentence, "", r#"<w:sz w:val="20"/>"#);
    text.push_str("</w:p>\n");
}

/// Appends a run (`w:r`) of `content`. `size` is a `w:sz` element, which counts half points, and any that follow it.
fn run(text: &mut String, content: &str, properties: &str, size: &str) {
    append(text, &["<w:r><w:rPr>", FONT, properties, "<w:noProof/>", size, "</w:rPr>"]);
    append(text, &[r#"<w:t xml:space="preserve">"#, &escape(xml_safe(content)), "</w:t></w:r>"]);
}

fn table(text: &mut String, table: &Table) {
    let size = table.size();
    let twips = |ems: f64| (ems * size * TWIPS).round();
    let widths: Vec<f64> = table.widths().into_iter().map(twips).collect();
    let (whole, margin) = (widths.iter().sum::<f64>(), twips(0.35 * PADDING));
    _ = write!(
        text,
        r#"<w:tbl><w:tblPr><w:tblW w:w="{whole}" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="{margin}" w:type="dxa"/><w:right w:w="{margin}" w:type="dxa"/></w:tblCellMar></w:tblPr><w:tblGrid>"#
    );
    let widths = Vec::from_iter(widths.iter().map(|&width| (width as u64).to_string()));
    widths.iter().for_each(|width| append(text, &[r#"<w:gridCol w:w=""#, width, r#""/>"#]));
    *text += "</w:tblGrid>\n";

    let indent = &(0.4 * size * TWIPS).round().to_string();
    let font_size = &format!(r#"<w:sz w:val="{}"/>"#, 2.0 * size);
    let (heads, rows) = (table.head.len(), table.head.len() + table.body.len());
    for (row, cells) in table.head.iter().chain(&table.body).enumerate() {
        let height = twips(height(cells));
        let repeats = if row < heads { "<w:tblHeader/>" } else { "" };
        _ = write!(
            text,
            r#"<w:tr><w:trPr><w:cantSplit/><w:trHeight w:val="{height}"/>{repeats}</w:trPr>"#
        );
        let keeps = row < heads || !table.is_long() && row + 1 < rows;
        for (place, cell) in cells.iter().enumerate() {
            let (align, lines) = (table.columns[place].align, table.lines_around(row, place));
            let format =
                CellFormat { width: &widths[place], lines, align, font_size, indent, keeps };
            format.write(text, cell);
        }
        *text += "</w:tr>\n";
    }
    *text += "</w:tbl>\n";
}

/// The formatting that a cell gets from its place in the table. Lengths are in twips.
struct CellFormat<'a> {
    width: &'a str,
    /// The borders above, left, below and right.
    lines: [Line; 4],
    align: Align,
    /// A `w:sz` element.
    font_size: &'a str,
    /// The gap between a rotated name and the value under it.
    indent: &'a str,
    /// Whether the row must stay on the same page as the next.
    keeps: bool,
}

impl CellFormat<'_> {
    fn write(&self, text: &mut String, cell: &Cell) {
        let Self { width, lines, align, font_size, indent, keeps } = *self;
        append(text, &[r#"<w:tc><w:tcPr><w:tcW w:w=""#, width, r#"" w:type="dxa"/><w:tcBorders>"#]);
        for (side, line) in ["top", "left", "bottom", "right"].into_iter().zip(lines) {
            let line = match line {
                Line::None => "nil",
                Line::Solid => "single",
                Line::Dashed => "dashSmallGap",
                Line::Double => "double",
            };
            append(text, &["<w:", side, r#" w:val=""#, line, r#"" w:sz="4" w:color="000000"/>"#]);
        }
        let properties = match cell.style {
            Style::Shaded => r#"<w:shd w:val="clear" w:fill="E6E6E6"/><w:vAlign w:val="center"/>"#,
            Style::Upright => r#"<w:textDirection w:val="btLr"/><w:vAlign w:val="center"/>"#,
            _ => r#"<w:vAlign w:val="center"/>"#,
        };
        let align = match align {
            _ if cell.style == Style::Upright => "left",
            Align::Left => "left",
            Align::Centre => "center",
            Align::Right => "right",
        };
        let indent = if cell.style == Style::Upright { indent } else { "0" };
        let keep = if keeps { "<w:keepNext/>" } else { "" };
        let spacing = r#"<w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/>"#;
        append(text, &["</w:tcBorders>", properties, "</w:tcPr><w:p><w:pPr>", keep, spacing]);
        append(text, &[r#"<w:ind w:left=""#, indent, r#""/><w:jc w:val=""#, align, r#""/>"#]);
        append(text, &["<w:rPr>", font_size, "</w:rPr></w:pPr>"]);
        if !cell.sign().is_empty() {
            run(text, cell.sign(), "", font_size);
        }
        let italic = if cell.style == Style::Italic { "<w:i/>" } else { "" };
        for (piece, face) in cell.pieces() {
            match face {
                Face::Plain => run(text, &piece, italic, font_size),
                Face::SmallCapitals => run(text, &piece, "<w:smallCaps/>", font_size),
                Face::Subscript => run(
                    text,
                    &piece,
                    "",
                    &format!(r#"{font_size}<w:vertAlign w:val="subscript"/>"#),
                ),
            }
        }
        *text += "</w:p></w:tc>";
    }
}
