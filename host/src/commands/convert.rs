//! `convert`: tableaux in another program's format.

use crate::files::{self, Format};
use crate::{Dataset, Error, Note, Result};
use rankle::learn::Choice;
use serde::Serialize;
use std::path::PathBuf;

/// Where to write, and in what format.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file to write. Without one, the text is in the result.
    pub output: Option<PathBuf>,
    /// The format. By default it follows from the file's extension, or is the native table.
    pub to: Option<Format>,
}

/// What was written.
#[derive(Clone, Debug, Serialize)]
pub struct Converted {
    /// The text, unless it went to a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The name of the format.
    pub format: &'static str,
    /// What the format could not hold as it was.
    pub lost: Vec<String>,
    /// The same, as notes.
    pub notes: Vec<Note>,
}

impl Options {
    /// The format to write.
    pub fn format(&self) -> Result<Format> {
        let by_name = self.output.as_deref().map_or(Some(Format::Native), Format::of_extension);
        if self.to == Some(Format::Word) && self.output.is_none() {
            return Err(Error::usage("a Word file cannot be printed", "give <option:output>"));
        }
        self.to.or(by_name).ok_or_else(|| {
            Error::usage(
                "the name of the output does not say which format to write",
                "add <option:to>, or end it in .tsv, .csv, .txt, .OTGrammar, .PairDistribution, .tex or .docx",
            )
        })
    }
}

/// Writes `dataset`. It fails if the other program would take the result to mean something else.
pub fn convert(dataset: &Dataset, options: &Options) -> Result<Converted> {
    let format = options.format()?;
    dataset.require_listed("a file of tableaux")?;
    let files::Written { bytes, lost } = files::write(dataset, format)?;
    let utf8 = |bytes| String::from_utf8(bytes).expect("text is written in UTF-8");
    let text = match (&options.output, format) {
        (Some(output), Format::Csv | Format::MaxentOt) => {
            files::replace(output, files::marked_for_excel(utf8(bytes))).map(|()| None)?
        }
        (Some(output), _) => files::replace(output, bytes).map(|()| None)?,
        (None, _) => Some(utf8(bytes)),
    };
    let notes = lost.iter().map(Note::remark).collect();
    Ok(Converted { text, format: format.name(), lost, notes })
}
