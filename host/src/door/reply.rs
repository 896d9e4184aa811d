//! What a command gives back. It becomes JSON, text or HTML only when a front end asks.

use super::Client;
use super::fields::Fields;
use crate::screen::{Markup, Screen};
use rankle_data::message::{Spelling, spell};
use rankle_data::{Note, OutputFile, Result};
use serde::Serialize;
use std::any::Any;

/// A command's result. It serialises as the command's JSON.
pub(crate) trait Outcome: Serialize + Send + Sync + 'static {
    /// Calls `change` on its notes.
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>));

    /// Renders the result as sentences and tables on `screen`.
    fn draw(&self, screen: &mut Screen<'_>);

    /// See [`Reply::as_input`].
    fn as_input(&self, _option: &str) -> Option<Result<Vec<u8>>> {
        None
    }
}

/// An [`Outcome`] of any type.
trait AnyOutcome: Any + Send + Sync {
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
    /// Warnings and remarks, with option names in the client's syntax.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    pub files: Vec<OutputFile>,
    outcome: Box<dyn AnyOutcome>,
    spelling: Spelling,
    shows_all: bool,
}

impl Client<'_> {
    /// Wraps `outcome` in a reply. `notes`, from reading the input, go before the outcome's own notes.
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
    /// Sets whether `draw` shows long lists in full or truncates them.
    pub(crate) fn showing_all(self, shows_all: bool) -> Self {
        Self { shows_all, ..self }
    }

    /// The result as one JSON object.
    pub fn json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.outcome.write_json(&mut json);
        json
    }

    /// The result itself, if it is a `T`. That of `eval`, for example, is an [`Evaluated`](crate::commands::eval::Evaluated).
    pub fn result<T: Any>(&self) -> Option<&T> {
        (&*self.outcome as &dyn Any).downcast_ref()
    }

    /// The names of the top-level fields of the result's JSON.
    pub fn field_names(&self) -> Vec<String> {
        let mut fields = Fields::default();
        self.outcome.visit_fields(&mut fields);
        fields.names
    }

    /// The JSON of the result's field `name`. The other fields are not serialised.
    pub fn field(&self, name: &str) -> Option<String> {
        let mut fields = Fields { wanted: name, ..Fields::default() };
        self.outcome.visit_fields(&mut fields);
        fields.found
    }

    /// Renders the result as sentences and tables, in the given markup.
    pub fn draw(&self, markup: Markup) -> Screen<'_> {
        let mut screen = Screen::new(markup, self.spelling, self.shows_all, &self.files);
        self.outcome.draw(&mut screen);
        screen
    }

    /// The result as the bytes of an input file for another command's `option`, if it can serve as one. For
    /// example, `learn` gives a snapshot for `model`, and a table of values for `grammar`.
    pub fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        self.outcome.as_input(option)
    }
}
