//! The names of the formats.

use rankle::learn::Choice;
use std::fmt;
use std::path::Path;

/// A format of tableaux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A table whose header names its columns, written with tabs.
    Native,
    /// A table whose header names its columns, written with commas.
    Csv,
    /// The table of OTSoft, OT-Help and the MaxEnt Grammar Tool: input, output and frequency by position.
    Otsoft,
    /// The CSV of the R package maxent.ot: input, output and frequency are the first three columns.
    MaxentOt,
    /// Praat's OTGrammar.
    Praat,
    /// Praat's PairDistribution: the data that go with an OTGrammar.
    PraatPairs,
    /// LaTeX tableaux for a paper. Output only.
    Latex,
    /// Tableaux in a Word document. Output only.
    Word,
}

impl Choice for Format {
    const NAMES: &[(&str, Self)] = &[
        ("native", Self::Native),
        ("csv", Self::Csv),
        ("otsoft", Self::Otsoft),
        ("maxent-ot", Self::MaxentOt),
        ("praat", Self::Praat),
        ("praat-pairs", Self::PraatPairs),
        ("latex", Self::Latex),
        ("word", Self::Word),
    ];
}

impl Format {
    /// Whether this is a write-only format for publication: LaTeX or Word.
    pub fn is_for_paper(self) -> bool {
        matches!(self, Self::Latex | Self::Word)
    }

    /// The output format that the extension of `path` implies, if any.
    pub fn of_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "tsv" => Self::Native,
            "csv" => Self::Csv,
            "txt" => Self::Otsoft,
            "otgrammar" => Self::Praat,
            "pairdistribution" => Self::PraatPairs,
            "tex" => Self::Latex,
            "docx" => Self::Word,
            _ => return None,
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
