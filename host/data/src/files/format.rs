//! The names of the formats.

use rankle::learn::Choice;
use std::fmt;
use std::path::Path;

/// A format of tableaux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A table whose header names its columns, written with tabs.
    Native,
    /// The same table, written with commas.
    Csv,
    /// The table of OTSoft, OT-Help and the MaxEnt Grammar Tool: input, output and frequency by position.
    Otsoft,
    /// The CSV of the R package maxent.ot, also by position.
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
    /// Whether it is for people to read, and not for programs.
    pub fn is_for_paper(self) -> bool {
        matches!(self, Self::Latex | Self::Word)
    }

    /// The format that a file of this name is written in.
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
