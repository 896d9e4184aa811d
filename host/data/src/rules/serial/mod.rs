//! Harmonic Serialism (McCarthy 2000): the words of a table, and the tableau of each step that a derivation reaches.
//!
//! Which steps are reached depends on the grammar, and there may be no end to them. So each is built when it is
//! first asked for, and kept.

mod feet;
mod step;

pub use step::{Move, Step};

use super::prosody::Detail;
use super::tableaux::about;
use super::words::on_row;
use super::{Compiled, Form};
use crate::dataset::Sounds;
use crate::files::Observation;
use crate::{Dataset, Error, Result};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

/// The limits on the distinct forms that all derivations reach, and on the candidates in their tableaux.
const MOST_FORMS: usize = 50_000;
const MOST_CANDIDATES: usize = 2_000_000;

/// A word to derive.
#[derive(Clone, Debug)]
pub struct SerialWord {
    /// Its spelling in the first row that has it.
    pub text: String,
    /// The number of its form.
    pub form: usize,
    /// The outputs that were heard, each as it was written.
    pub heard: IndexMap<Sounds, String>,
}

/// Serial rules, with the words to derive by them. Forms are numbered as they are reached.
pub struct Serial {
    /// The words, in file order.
    pub words: Vec<SerialWord>,
    rules: Compiled,
    detail: Detail,
    forms: Mutex<IndexSet<Form, FixedState>>,
    /// The step that starts from each form, once it has been built.
    steps: Vec<OnceLock<Box<Step>>>,
    candidates: AtomicUsize,
}

impl Serial {
    /// The words and the heard forms of `rows`, under `rules`.
    pub fn new(rules: Compiled, rows: &[Observation]) -> Result<Self> {
        let mut serial = Self {
            words: Vec::new(),
            detail: rules.detail(rows.iter().map(|row| row.form.as_str())),
            rules,
            forms: Mutex::default(),
            steps: (0..MOST_FORMS).map(|_| OnceLock::new()).collect(),
            candidates: 0.into(),
        };
        rows.iter().try_for_each(|row| serial.add(row).map_err(|error| on_row(row, error)))?;
        Ok(serial)
    }

    fn add(&mut self, row: &Observation) -> Result<()> {
        if row.input.is_none() && !self.rules.extensions.keeps_segments {
            return Err(Error::input(
                "a serial derivation needs its input",
                "write it in a column `word`",
            ));
        }
        let text = self.rules.input_of(row);
        let form = self.number(&Form::bare(&self.rules.input(&text)?))?;
        if form == self.words.len() {
            self.words.push(SerialWord { text, form, heard: IndexMap::new() });
        }
        if row.frequency > 0.0 {
            self.words[form]
                .heard
                .entry(self.rules.heard(&row.form, self.detail)?)
                .or_insert(row.form.clone());
        }
        Ok(())
    }

    fn forms(&self) -> MutexGuard<'_, IndexSet<Form, FixedState>> {
        self.forms.lock().expect("nothing panics while it holds the lock")
    }

    /// The number of `form`, which is added if it is new.
    pub fn number(&self, form: &Form) -> Result<usize> {
        let mut forms = self.forms();
        let number = forms.get_index_of(form).unwrap_or_else(|| forms.insert_full(form.clone()).0);
        if number < MOST_FORMS { Ok(number) } else { Err(too_many(MOST_FORMS, "forms")) }
    }

    /// The step that starts from the form with this `number`.
    pub fn step(&self, number: usize) -> Result<&Step> {
        if let Some(step) = self.steps[number].get() {
            return Ok(step);
        }
        let form = self.forms()[number].clone();
        let input = match self.words.get(number) {
            Some(word) => word.text.clone(),
            None => form.written(&self.rules.rules(), Detail::WHOLE),
        };
        let step = self.rules.step(&input, &form).map_err(|error| about(&input, error))?;
        if self.candidates.fetch_add(step.moves.len(), Ordering::Relaxed) > MOST_CANDIDATES {
            return Err(too_many(MOST_CANDIDATES, "candidates"));
        }
        Ok(self.steps[number].get_or_init(|| step.into()))
    }

    /// What is heard of `form`, to compare with [`SerialWord::heard`].
    pub fn sounds(&self, form: &Form) -> Sounds {
        form.sounds(&self.rules.rules(), self.detail)
    }

    /// The constraints, with the tableau of each word's first step.
    pub fn first_steps(&self) -> Result<Dataset> {
        let tableaux = self.words.iter().map(|word| Ok(self.step(word.form)?.tableau.clone()));
        Ok(Dataset { tableaux: tableaux.collect::<Result<_>>()?, ..self.rules.dataset() })
    }
}

fn too_many(limit: usize, what: &str) -> Error {
    let cause =
        format!("the serial derivations reach more than {limit} {what}, which is the limit");
    Error::input(
        cause,
        "use fewer or shorter words, or break ties with a `direction` or with `Align`",
    )
}
