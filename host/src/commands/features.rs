//! `features`: the built-in features of some segments.

use crate::door::{self, Client, Outcome, Reply};
use crate::screen::{self, Cell, Screen};
use rankle_data::features::{self, Table, sign};
use rankle_data::text::quoted;
use rankle_data::{Error, Note, Result};
use rankle_data::{OutputFile, OutputPath};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

/// A table of features.
#[derive(Clone, Debug, Serialize)]
pub struct Described {
    /// The features.
    pub features: Vec<String>,
    /// The segments.
    pub segments: Vec<String>,
    /// For each segment, its `+`, `-` or `0` for each feature.
    pub values: Vec<Vec<&'static str>>,
    /// What the user should know.
    pub notes: Vec<Note>,
    /// The table as the text of a features file, for a rules file or `phonotactics`.
    #[serde(skip)]
    pub text: String,
}

/// Describes the segments in `texts`, which may each hold several with spaces between them.
pub fn features(texts: &[String]) -> Result<Described> {
    let segments: indexmap::IndexSet<&str> =
        texts.iter().flat_map(|text| text.split_whitespace()).collect();
    if let Some(text) =
        segments.iter().find(|text| features::is_several(text) || text.contains(','))
    {
        let cause = format!("{} is several segments", quoted(text));
        return Err(Error::input(cause, "put spaces between them"));
    }
    let table = Table::built_in(&Vec::from_iter(segments))?;
    Ok(Described {
        values: table.rows.iter().map(|row| row.iter().copied().map(sign).collect()).collect(),
        notes: features::doubts(&table),
        text: table.text(),
        features: table.features,
        segments: table.segments,
    })
}

/// All that `features` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// Segments in the IPA or in ARPAbet.
    #[schemars(extend("positional" = true, "needed" = true, "value" = "SEGMENT"))]
    segments: Vec<String>,
    /// The table to write, for `features` in a rules file or for <option:features> of `phonotactics`.
    #[schemars(extend("value" = "OUT", "product" = "text"))]
    output: Option<OutputPath>,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let described = features(&self.segments)?;
        let files =
            self.output.iter().map(|path| OutputFile::table(path, &described.text)).collect();
        Ok(client.reply(described, Vec::new(), files))
    }
}

impl Outcome for Described {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        if !screen.files.is_empty() {
            return screen.list_files();
        }
        let mut table = screen::Table::new(
            [Cell::default()].into_iter().chain(self.segments.iter().map(Cell::centred)),
        );
        for (column, feature) in self.features.iter().enumerate() {
            let cells = self.values.iter().map(|row| Cell::centred(row[column]));
            table.row([feature.into()].into_iter().chain(cells));
        }
        screen.table(&table);
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        (option == "features").then(|| Ok(self.text.clone().into()))
    }
}
