//! The commands `coach train` and `coach assess`.

pub mod assess;
pub mod train;

use rankle_accent::{Recordings, Table, Tokens};
use rankle_data::{Input, Result, files};
use schemars::JsonSchema;
use serde::Deserialize;

/// What goes with a table of attempts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Inputs {
    /// A CTC recogniser's log posteriors: an array of frames × tokens under each attempt's name.
    #[schemars(extend("heading" = "Input", "value" = "F.npz", "requires" = "tokens"))]
    frames: Vec<Input>,
    /// The recogniser's tokens in order: a list, JSON, or a table of `token` and `phone`.
    tokens: Option<Input>,
    /// Read this sheet of a workbook.
    sheet: Option<String>,
    /// Leave out the table's row on this line.
    #[schemars(extend("value" = "LINE"))]
    ignore_row: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250, if it is not to be guessed.
    encoding: Option<String>,
}

impl Inputs {
    fn table(&self, file: &Input) -> Result<Table> {
        let reading = files::Reading {
            sheets: self.sheet.iter().cloned().collect(),
            ignored_rows: self.ignore_row.clone(),
            encoding: self.encoding.clone(),
            ..Default::default()
        };
        Table::read(file, &reading)
    }

    fn recordings(&self) -> Result<Recordings> {
        let tokens = self.tokens.as_ref().map(Tokens::read).transpose()?;
        Recordings::open(&self.frames, tokens.unwrap_or_default())
    }
}
