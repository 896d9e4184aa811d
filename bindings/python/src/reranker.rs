//! Reranking a recogniser's n best.

use crate::convert::narrow;
use crate::error::Raise;
use crate::learner::{Learner, WEIGHTS};
use crate::tagger::Sentence;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rankle::Evidence;
use rankle::structure::SparseList;
use rankle::structure::chain::Hypotheses;

/// An entry of a recogniser's n-best list.
#[pyclass(module = "rankle", frozen, get_all)]
pub struct Hypothesis {
    /// The recogniser's score, in any unit in which higher is better.
    score: f32,
    /// The names of its features, such as its words.
    features: Vec<PyBackedStr>,
    /// The value of each feature, if they are not all 1.
    values: Option<Vec<f32>>,
}

#[pymethods]
impl Hypothesis {
    #[new]
    #[pyo3(signature = (score, features, values = None))]
    fn new(score: f32, features: Vec<PyBackedStr>, values: Option<Vec<f32>>) -> Self {
        Self { score, features, values }
    }
}

/// Reranks a recogniser's n-best list. It begins by agreeing with the recogniser, and learns from
/// corrections.
///
/// Features are hashed into `weights` weights. Keep that number the same through app updates.
#[pyclass(module = "rankle", frozen, get_all)]
pub struct Reranker {
    /// The learner that holds the corrections. Save it to keep them.
    learner: Py<Learner>,
}

impl Reranker {
    fn with_list<T>(
        &self,
        py: Python<'_>,
        hypotheses: &[Py<Hypothesis>],
        then: impl FnOnce(&mut Learner, &SparseList<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let each = || hypotheses.iter().map(Py::get);
        let names = each().map(|one| (&one.features).into_pyobject(py));
        let values =
            each().map(|one| one.values.clone().unwrap_or_else(|| vec![1.0; one.features.len()]));
        let sentence = Sentence::new(names.collect::<PyResult<_>>()?, Some(values.collect()))?;
        let (scores, features) = (each().map(|one| one.score).collect::<Vec<_>>(), sentence.view());
        let mut words = vec![0; Hypotheses::words(scores.len(), features.names.count())];
        let mut learner = self.learner.try_borrow_mut(py)?;
        let list = Hypotheses { scores: &scores, features }
            .list(learner.start().len(), &mut words)
            .raise()?;
        then(&mut learner, &list)
    }
}

#[pymethods]
impl Reranker {
    #[new]
    #[pyo3(signature = (*, weights = WEIGHTS, learner = "sga", settings = None))]
    fn new(
        py: Python<'_>,
        weights: usize,
        learner: &str,
        settings: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self {
            learner: Py::new(py, Learner::adapter(learner, weights, settings, Hypotheses::start)?)?,
        })
    }

    /// The index of the best hypothesis after reranking.
    fn predict(&self, py: Python<'_>, hypotheses: Vec<Py<Hypothesis>>) -> PyResult<u32> {
        self.with_list(py, &hypotheses, |learner, list| Ok(learner.best(list)?[0]))
    }

    /// The probability of each hypothesis.
    fn probabilities(&self, py: Python<'_>, hypotheses: Vec<Py<Hypothesis>>) -> PyResult<Vec<f32>> {
        self.with_list(py, &hypotheses, |learner, list| learner.shares(list))
    }

    /// Learns that the hypothesis at `heard` was right.
    fn observe(
        &self,
        py: Python<'_>,
        hypotheses: Vec<Py<Hypothesis>>,
        heard: i64,
    ) -> PyResult<&'static str> {
        self.with_list(py, &hypotheses, |learner, list| {
            learner.learn(list, Evidence::Candidate(narrow(heard)), 0)
        })
    }
}
