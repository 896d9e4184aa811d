//! One person's online learner.

use crate::convert::{self, narrow};
use crate::error::{Raise, ensure, failure};
use crate::pack::{Pack, Tableau, strings};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyTuple};
use rankle::learn::{Observation, Outcome};
use rankle::memory::Peel;
use rankle::store::{Image, NEW, Snapshot};
use rankle::structure::Example;
use rankle::{Error, Evidence, Grammar, Start};
use rankle_host::online::{self, Online, Setting};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

/// The default number of weights in a reranker or an adapted tagger.
pub const WEIGHTS: usize = 16384;

/// One person's grammar, which learns from each thing they say.
///
/// Give a `pack` for a new person's learner, a `snapshot` to go on from, or the `name` of a learner
/// with its `constraints`.
#[pyclass(module = "rankle")]
pub struct Learner {
    pub online: Box<dyn Online>,
    /// The name of each constraint, or none if the weights go by their index.
    #[pyo3(get)]
    constraints: Vec<String>,
    scratch: Vec<u32>,
}

/// A learner's name, how many examples it has observed, and how many of them it mispredicted.
#[pyclass(module = "rankle", frozen, get_all, eq)]
#[derive(Debug, PartialEq)]
pub struct Info {
    name: &'static str,
    data: u64,
    mistakes: u64,
}

/// What changed between a snapshot and the learner that it was carried over to.
#[pyclass(module = "rankle", frozen, get_all, eq)]
#[derive(Debug, PartialEq)]
pub struct Carried {
    kept: u32,
    renamed: u32,
    moved: u32,
    restarted: u32,
    added: Vec<String>,
    removed: Vec<String>,
    reset: bool,
    converted: bool,
}

crate::show_fields!(Info, Carried);

#[derive(FromPyObject)]
enum Heard {
    Candidate(i64),
    Likelihoods(Vec<f32>),
}

impl Learner {
    fn of(online: Box<dyn Online>, constraints: Vec<String>) -> Self {
        Self { online, constraints, scratch: Vec::new() }
    }

    /// The learner of a reranker or an adapted tagger. Weights may be negative, and `write` sets their initial values.
    pub fn adapter(
        name: &str,
        weights: usize,
        settings: Option<&Bound<'_, PyAny>>,
        write: impl FnOnce(&mut [f32]),
    ) -> PyResult<Self> {
        ensure((2..1 << 28).contains(&weights), Error::BadSetting, "weights")?;
        let (mut settings, mut start) = (convert::settings(settings)?, vec![0.0; weights]);
        settings.fill("allow-negative", Setting::Number(1.0));
        write(&mut start);
        Ok(Self::of(online::begin(name, &settings.list(), Start::at(&start)).raise()?, Vec::new()))
    }

    /// The learner's initial values.
    pub fn start(&mut self) -> &[f32] {
        let Image { header, mut words, .. } = self.online.stored().image();
        words.peel(header.constraints).expect("a learner's words begin with its start")
    }

    /// Fails if the constraints of `pack` differ from the learner's in name or order.
    pub fn ensure_same_constraints(&self, pack: &Pack) -> PyResult<()> {
        let is_same = self.constraints.is_empty() || self.constraints == pack.constraints;
        rankle::error::ensure(is_same, Error::OtherConstraints).raise()
    }

    fn view<'t>(&self, tableau: &'t Tableau) -> PyResult<rankle::Tableau<'t>> {
        tableau.source.iter().try_for_each(|(pack, _)| self.ensure_same_constraints(pack.get()))?;
        tableau.view()
    }

    /// Borrows the learner together with a scratch buffer of `words` `u32`s.
    pub fn with_scratch(&mut self, words: usize) -> (&mut dyn Online, &mut [u32]) {
        self.scratch.resize(words.max(self.scratch.len()), 0);
        (&mut *self.online, &mut self.scratch[..words])
    }

    fn make_room(&mut self, example: &dyn Example) {
        self.with_scratch(self.online.scratch_words(example.shape()));
    }

    pub fn learn(
        &mut self,
        example: &dyn Example,
        evidence: Evidence<'_>,
        number: u32,
    ) -> PyResult<&'static str> {
        self.make_room(example);
        let observation = Observation { number: Some(number), ..evidence.into() };
        self.online.observe(example, observation, &mut self.scratch).map(name_of).raise()
    }

    /// The predicted output, as the indices of its parts.
    pub fn best(&mut self, example: &dyn Example) -> PyResult<Vec<u32>> {
        self.make_room(example);
        let mut output = vec![0; example.shape().longest];
        self.online.predict(example, &mut output, &mut self.scratch).raise().map(|_| output)
    }

    pub fn shares(&mut self, example: &dyn Example) -> PyResult<Vec<f32>> {
        self.make_room(example);
        let mut shares = vec![0.0; example.shape().parts];
        self.online.probabilities(example, &mut shares, &mut self.scratch).raise().map(|()| shares)
    }
}

pub fn name_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Right => "right",
        Outcome::Mistake => "mistake",
        Outcome::Contradiction => "contradiction",
    }
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (*, pack = None, snapshot = None, name = None, constraints = None, settings = None, start = None, seed = None))]
    fn new(
        pack: Option<&Pack>,
        snapshot: Option<&Bound<'_, PyAny>>,
        name: Option<&str>,
        constraints: Option<Vec<String>>,
        settings: Option<&Bound<'_, PyAny>>,
        start: Option<Vec<f32>>,
        seed: Option<u64>,
    ) -> PyResult<Self> {
        let has_recipe = constraints.is_some() || settings.is_some() || start.is_some();
        match (pack, snapshot, name) {
            (Some(pack), None, None) if !has_recipe => {
                let model = pack.opened().model().and_then(|model| online::open(&model));
                let mut learner =
                    model.map_err(|error| failure(error, Some("the pack's learner")))?;
                learner.reseed(seed.unwrap_or(1));
                Ok(Self::of(learner, pack.constraints.clone()))
            }
            (None, Some(snapshot), None) if !has_recipe && seed.is_none() => {
                let bytes = convert::bytes(snapshot)?;
                let snapshot = Snapshot::open(&bytes).raise()?;
                Ok(Self::of(online::open(&snapshot).raise()?, strings(snapshot.names())))
            }
            (None, None, Some(name)) => {
                let constraints = constraints.unwrap_or_default();
                let start = start.as_deref().map_or(Start::flat(constraints.len()), Start::at);
                ensure(
                    [0, start.constraints()].contains(&constraints.len()),
                    Error::BadShape,
                    "start",
                )?;
                ensure(
                    !constraints.iter().any(|name| name.contains('\0')),
                    Error::UnknownName,
                    "constraints",
                )?;
                let (settings, start) =
                    (convert::settings(settings)?, start.seeded(seed.unwrap_or(1)));
                Ok(Self::of(online::begin(name, &settings.list(), start).raise()?, constraints))
            }
            _ => Err(PyTypeError::new_err(
                "give a pack and perhaps a seed, or a snapshot alone, or a name with its constraints",
            )),
        }
    }

    /// The learner's name, and its counts of examples and mistakes.
    #[getter]
    fn info(&self) -> Info {
        let online::About { name, progress, .. } = self.online.about();
        Info { name, data: progress.data, mistakes: progress.mistakes }
    }

    /// The ranking value or weight of each constraint.
    #[getter]
    fn values(&self) -> Vec<f32> {
        self.online.values()
    }

    /// Learns from the index of the candidate that was heard, or from log P(what was heard | candidate)
    /// for each one. `number` is the example's place in the training set, for `eg`.
    #[pyo3(signature = (tableau, heard, number = 0))]
    fn observe(
        &mut self,
        tableau: &Tableau,
        heard: &Bound<'_, PyAny>,
        number: u32,
    ) -> PyResult<&'static str> {
        let advice = |_| {
            PyTypeError::new_err(
                "give tableau.candidate(output), tableau.hear(form) or likelihoods",
            )
        };
        let (tableau, heard) = (self.view(tableau)?, heard.extract().map_err(advice)?);
        let evidence = match &heard {
            Heard::Candidate(index) => Evidence::Candidate(narrow(*index)),
            Heard::Likelihoods(likelihoods) => Evidence::Likelihoods(likelihoods),
        };
        self.learn(&tableau, evidence, number)
    }

    /// The index of the candidate that the learner predicts.
    fn predict(&mut self, tableau: &Tableau) -> PyResult<u32> {
        Ok(self.best(&self.view(tableau)?)?[0])
    }

    /// The probability of each candidate.
    fn probabilities(&mut self, tableau: &Tableau) -> PyResult<Vec<f32>> {
        self.shares(&self.view(tableau)?)
    }

    /// The index of the constraint on which `loser` loses to `winner`, if it does.
    fn explain(&self, tableau: &Tableau, winner: i64, loser: i64) -> PyResult<Option<usize>> {
        let values = self.values();
        let grammar = Grammar::new(self.online.about().theory, &values).raise()?;
        grammar.fatal(&self.view(tableau)?, narrow(winner) as usize, narrow(loser) as usize).raise()
    }

    /// A snapshot of its whole state.
    fn save(&self) -> PyResult<Vec<u8>> {
        self.online.save(&self.constraints.as_slice()).raise()
    }

    /// Replaces a file with a snapshot. A crash leaves the old file or the new one.
    fn save_to(&self, path: PathBuf) -> PyResult<()> {
        rankle_host::disk::replace(&path, self.save()?).raise()
    }

    /// Becomes the learner in a snapshot, which must have the same learner and constraints.
    fn restore(&mut self, snapshot: &Bound<'_, PyAny>) -> PyResult<()> {
        let bytes = convert::bytes(snapshot)?;
        self.online
            .stored()
            .restore(&Snapshot::open(&bytes).raise()?, &self.constraints.as_slice())
            .raise()
    }

    /// Takes over what a snapshot's learner had learnt, even if an update has changed the pack.
    /// `renames` maps old constraint names to new ones, and may include every rename in the app's history.
    #[pyo3(signature = (snapshot, renames = None))]
    fn carry_over(
        &mut self,
        snapshot: &Bound<'_, PyAny>,
        renames: Option<BTreeMap<String, String>>,
    ) -> PyResult<Carried> {
        let (bytes, mut origins) = (convert::bytes(snapshot)?, vec![NEW; self.start().len()]);
        let renames = renames.iter().flatten().map(|(old, new)| (old.as_bytes(), new.as_bytes()));
        let names = self.constraints.as_slice();
        let carried = self.online.stored().resume(&bytes, &names, renames, &mut origins).raise()?;
        let used: HashSet<u32> = origins.iter().copied().collect();
        let saved = strings(Snapshot::open(&bytes).raise()?.names()).into_iter().zip(0..);
        let added = names.iter().zip(origins).filter(|&(_, origin)| origin == NEW);
        Ok(Carried {
            kept: carried.kept,
            renamed: carried.renamed,
            moved: carried.moved,
            restarted: carried.restarted,
            added: added.map(|(name, _)| name.clone()).collect(),
            removed: saved
                .filter(|(_, index)| !used.contains(index))
                .map(|(name, _)| name)
                .collect(),
            reset: carried.reset != 0,
            converted: carried.converted != 0,
        })
    }

    fn __bytes__(&self) -> PyResult<Vec<u8>> {
        self.save()
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(py), [("snapshot", PyBytes::new(py, &self.save()?))].into_py_dict(py)?))
    }
}
