//! What goes into a paper: tableaux for LaTeX, Word, a web page or a slide, and numbers as CSV.
//!
//! A tableau first becomes a [`table::Table`], with all its text, lines and shading. The writers
//! only serialise that table, so they agree.

pub(crate) mod csv;
mod html;
mod latex;
mod svg;
mod table;
mod word;

pub(crate) use table::{Document, Listing};

use crate::tableaux::Tableaux;
use rankle_data::{Error, Result};
use rankle_data::{OutputFile, OutputPath};
use std::path::Path;

/// A kind of file that a result can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    Latex,
    Word,
    Csv,
    Html,
    Svg,
    Dot,
}

impl Output {
    /// The kinds that can hold any table.
    pub const OF_TABLES: &[Self] = &[Self::Latex, Self::Word, Self::Csv];
    /// The kinds that can hold tableaux.
    pub const OF_TABLEAUX: &[Self] = &[Self::Latex, Self::Word, Self::Csv, Self::Html, Self::Svg];

    fn extension(self) -> &'static str {
        match self {
            Self::Latex => "tex",
            Self::Word => "docx",
            Self::Csv => "csv",
            Self::Html => "html",
            Self::Svg => "svg",
            Self::Dot => "dot",
        }
    }

    /// LaTeX or Word, if that is what `path` names.
    pub fn for_paper(path: &Path) -> Option<Self> {
        [Self::Latex, Self::Word].into_iter().find(|kind| ends_in(path, kind.extension()))
    }

    /// Each of `paths` with the kind that its extension names, which must be among `kinds`.
    pub fn of<'a>(paths: &'a [OutputPath], kinds: &[Self]) -> Result<Vec<(&'a Path, Self)>> {
        let of_path = |path: &'a OutputPath| {
            let kind = kinds.iter().find(|kind| ends_in(path, kind.extension()));
            kind.map(|&kind| (&**path, kind)).ok_or_else(|| {
                let endings = Vec::from_iter(kinds.iter().map(|it| format!(".{}", it.extension())));
                let cause = "this result cannot be written in that format";
                Error::usage(cause, format!("end the name in {}", endings.join(" or ")))
                    .in_file(path)
            })
        };
        paths.iter().map(of_path).collect()
    }
}

impl Document {
    /// The bytes of a file of this `kind`, or of LaTeX for a kind that holds no typeset tables.
    pub fn bytes(&self, kind: Output) -> Result<Vec<u8>> {
        match kind {
            Output::Word => word::document(self),
            Output::Html => Ok(html::document(self).into()),
            Output::Svg => Ok(svg::document(self).into()),
            _ => Ok(latex::document(self).into()),
        }
    }
}

/// A file of the tableaux that are shown, for each of `outputs`.
pub(crate) fn tableaux_files(
    tableaux: &Tableaux,
    outputs: &[(&Path, Output)],
) -> Result<Vec<OutputFile>> {
    let file = |&(path, kind)| {
        let bytes = match (kind, tableaux.comparative()) {
            (Output::Csv, Some(comparative)) => csv::comparative(comparative).into(),
            (Output::Csv, None) => csv::predictions(tableaux).into(),
            (_, Some(comparative)) => Document::comparative(comparative).bytes(kind)?,
            (_, None) => Document::of(tableaux).bytes(kind)?,
        };
        Ok(OutputFile::new(path, bytes))
    };
    outputs.iter().map(file).collect()
}

/// The file for the text `csv`, converted to TSV if `path` ends in .tsv. No cell contains a tab.
pub(crate) fn csv_file(path: &Path, csv: &str) -> OutputFile {
    if !ends_in(path, "tsv") {
        return OutputFile::new(path, csv);
    }
    // After splitting at `"`, the odd-numbered pieces are inside quoted cells, so their commas stay.
    let pieces = csv.trim_start_matches('\u{feff}').split('"').enumerate();
    let tabbed = |(at, piece): (usize, &str)| {
        if at % 2 == 0 { piece.replace(',', "\t") } else { piece.into() }
    };
    OutputFile::new(path, Vec::from_iter(pieces.map(tabbed)).join("\""))
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
