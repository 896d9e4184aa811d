//! What a command gives back. It becomes JSON, text or HTML only when a front end asks.

use super::Client;
use super::fields::Fields;
use crate::screen::{Markup, Screen};
use rankle_data::message::{Spelling, spell};
use rankle_data::{Note, OutputFile, Result};
use serde::Serialize;

/// A command's result. It serialises as the command's JSON.
pub(crate) trait Outcome: Serialize + Send + Sync + 'static {
    /// Calls `change` on its notes.
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>));

    /// Shows it to people.
    fn draw(&self, screen: &mut Screen<'_>);

    /// See [`Reply::as_input`].
    fn as_input(&self, _option: &str) -> Option<Result<Vec<u8>>> {
        None
    }
}

/// An [`Outcome`] of any type.
trait AnyOutcome: Send + Sync {
    fn write_json(&self, json: &mut Vec<u8>);
    fn visit_fields(&self, fields: &mut Fields<'_>);
    fn draw(&self, screen: &mut Screen<'_>);
    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>>;
}

impl<T: Outcome> AnyOutcome for T {
    fn write_json(&self, json: &mut Vec<u8>) {
        serde_json::to_writer(json, self).expect("keys are strings");
    }

    fn visit_fields(&self, fields: &mut Fields<'_>) {
        self.serialize(fields).expect("a result is an object");
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        Outcome::draw(self, screen);
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        Outcome::as_input(self, option)
    }
}

/// The result of a [`Call`](super::Call).
pub struct Reply {
    /// What the user should know, with options spelt as the client spells them.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    pub files: Vec<OutputFile>,
    outcome: Box<dyn AnyOutcome>,
    spelling: Spelling,
    shows_all: bool,
}

impl Client<'_> {
    /// The reply that holds `outcome`. The notes from reading its input come before its own.
    pub(crate) fn reply(
        &self,
        mut outcome: impl Outcome,
        mut notes: Vec<Note>,
        files: Vec<OutputFile>,
    ) -> Reply {
        outcome.change_notes(&mut |own| {
            notes.append(own);
            notes.iter_mut().for_each(|note| note.text = spell(&note.text, self.spelling));
            own.clone_from(&notes);
        });
        Reply {
            notes,
            files,
            outcome: Box::new(outcome),
            spelling: self.spelling,
            shows_all: false,
        }
    }
}

impl Reply {
    /// The same reply, whose long lists are drawn whole if `shows_all`.
    pub(crate) fn showing_all(self, shows_all: bool) -> Self {
        Self { shows_all, ..self }
    }

    /// The result as one JSON object.
    pub fn json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.outcome.write_json(&mut json);
        json
    }

    /// The names of that object's fields.
    pub fn field_names(&self) -> Vec<String> {
        let mut fields = Fields::default();
        self.outcome.visit_fields(&mut fields);
        fields.names
    }

    /// The JSON of one field. The others cost nothing, however large they are.
    pub fn field(&self, name: &str) -> Option<String> {
        let mut fields = Fields { wanted: name, ..Fields::default() };
        self.outcome.visit_fields(&mut fields);
        fields.found
    }

    /// The result as people read it.
    pub fn draw(&self, markup: Markup) -> Screen<'_> {
        let mut screen = Screen::new(markup, self.spelling, self.shows_all, &self.files);
        self.outcome.draw(&mut screen);
        screen
    }

    /// The file that the result can be for another command's `option`, if any. A fit is a snapshot for
    /// `model`, for instance, and a table of values for `grammar`.
    pub fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        self.outcome.as_input(option)
    }
}
