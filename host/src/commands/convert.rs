//! `convert`: tableaux in another program's format.

use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use crate::writers;
use rankle::learn::Choice;
use rankle_data::choice::{NameOf, by_name};
use rankle_data::files::Format;
use rankle_data::files::Loaded;
use rankle_data::message::counted;
use rankle_data::source::Source;
use rankle_data::{Dataset, Error, Note, Result, text};
use rankle_data::{OutputFile, OutputPath};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

/// Where to write, and in what format.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The file to write [default: standard output]
    #[schemars(extend("heading" = "Options", "value" = "OUT"))]
    pub output: Option<OutputPath>,
    /// The format to write [default: by the name of OUT, which ends in .tsv, .csv, .txt (OTSoft),
    /// .OTGrammar, .PairDistribution, .tex or .docx]
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Format>", extend("value" = "FORMAT"))]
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
    /// The file, if the options name one.
    #[serde(skip)]
    pub file: Option<OutputFile>,
    #[serde(skip)]
    tableaux: usize,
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
    let writers::Written { bytes, lost } = writers::write(dataset, format)?;
    let utf8 = |bytes| String::from_utf8(bytes).expect("text is written in UTF-8");
    let (text, file) = match (&options.output, format) {
        (Some(path), Format::Csv | Format::MaxentOt) => {
            (None, Some(OutputFile::new(path, text::marked_for_excel(utf8(bytes)))))
        }
        (Some(path), _) => (None, Some(OutputFile::new(path, bytes))),
        (None, _) => (Some(utf8(bytes)), None),
    };
    let notes = lost.iter().map(Note::remark).collect();
    Ok(Converted {
        text,
        format: format.name(),
        lost,
        notes,
        file,
        tableaux: dataset.tableaux.len(),
    })
}

/// All that `convert` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        self.options.format()?;
        self.source.work("writing", client.watcher, |Loaded { dataset, notes, .. }| {
            let mut converted = convert(&dataset, &self.options)?;
            let files = Vec::from_iter(converted.file.take());
            Ok(client.reply(converted, notes, files))
        })
    }
}

impl Outcome for Converted {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        self.text.iter().for_each(|text| screen.verbatim(text));
        for file in screen.files {
            let tableaux = counted(self.tableaux, "tableau", "tableaux");
            screen.say(format!("Wrote {tableaux} to {} as {}.", file.path.display(), self.format));
        }
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        self.text.clone().filter(|_| option == "file").map(|text| Ok(text.into()))
    }
}
