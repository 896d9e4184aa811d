//! Sentences, taggers, and adapting them.

use crate::error::{Raise, ensure, failure};
use crate::learner::{Learner, WEIGHTS};
use crate::pack::{Pack, strings};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use rankle::store::Names;
use rankle::structure::chain::{self, Adapted};
use rankle::{Error, Evidence};

/// Tokens with their attributes, encoded once so that many calls can use them.
///
/// `names` has the attributes of each token, as in the training file, and `values` their values if
/// they are not all 1.
#[pyclass(module = "rankle", frozen)]
pub struct Sentence {
    starts: Vec<u32>,
    names: Attributes,
    values: Vec<f32>,
}

/// Attribute names, concatenated: name i is `text[starts[i]..starts[i + 1]]`.
struct Attributes {
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl Attributes {
    fn add(&mut self, name: &Bound<'_, PyAny>) -> PyResult<()> {
        self.text.extend_from_slice(name.cast::<PyString>()?.to_str()?.as_bytes());
        self.starts.push(self.text.len());
        Ok(())
    }
}

impl Names for Attributes {
    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn name(&self, index: usize) -> &[u8] {
        self.starts.get(index..index + 2).map_or(&[], |ends| &self.text[ends[0]..ends[1]])
    }
}

#[pymethods]
impl Sentence {
    #[new]
    #[pyo3(signature = (names, values = None))]
    pub fn new(names: Vec<Bound<'_, PyAny>>, values: Option<Vec<Vec<f32>>>) -> PyResult<Self> {
        ensure(!names.is_empty(), Error::BadShape, "names")?;
        let mut all = Attributes { text: Vec::with_capacity(256 * names.len()), starts: vec![0] };
        all.starts.reserve(32 * names.len());
        let mut starts = vec![0];
        for token in &names {
            match token.cast::<PyList>() {
                Ok(list) => list.iter().try_for_each(|name| all.add(&name))?,
                Err(_) => token.extract::<Vec<_>>()?.iter().try_for_each(|name| all.add(name))?,
            }
            starts.push(all.count() as u32);
        }
        let counts = || starts.windows(2).map(|ends| (ends[1] - ends[0]) as usize);
        let fits = |values: &Vec<Vec<f32>>| values.iter().map(Vec::len).eq(counts());
        ensure(values.iter().all(fits), Error::BadShape, "values")?;
        Ok(Self { starts, names: all, values: values.unwrap_or_default().concat() })
    }

    /// How many tokens it has.
    #[getter]
    fn length(&self) -> usize {
        self.starts.len() - 1
    }
}

impl Sentence {
    pub fn view(&self) -> chain::Sentence<'_> {
        chain::Sentence { starts: &self.starts, names: &self.names, values: &self.values }
    }

    /// `given` if it is a `Sentence`, or else a new one from its lists of attribute names.
    fn of<'py>(given: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Self>> {
        match given.cast::<Self>() {
            Ok(sentence) => Ok(sentence.clone()),
            Err(_) => Bound::new(given.py(), Self::new(given.extract()?, None)?),
        }
    }
}

type Opened<'a> = chain::Tagger<'a>;

self_cell::self_cell!(
    struct Model {
        owner: Py<Pack>,
        #[covariant]
        dependent: Opened,
    }
);

/// The tagger that `rankle.tagger.train` put in a pack.
#[pyclass(module = "rankle", frozen)]
pub struct Tagger {
    model: Model,
    /// The name of each label.
    #[pyo3(get)]
    labels: Vec<Py<PyString>>,
}

/// A label for each token, and the probability of that whole sequence.
#[pyclass(module = "rankle", frozen, get_all, eq)]
#[derive(Debug, PartialEq)]
pub struct Labelling {
    labels: Vec<String>,
    probability: f32,
}

crate::show_fields!(Labelling);

impl Tagger {
    fn opened(&self) -> &chain::Tagger<'_> {
        self.model.borrow_dependent()
    }

    fn named<'py>(
        &self,
        py: Python<'py>,
        labels: impl Iterator<Item = u32>,
    ) -> Vec<Bound<'py, PyString>> {
        labels.map(|label| self.labels[label as usize].bind(py).clone()).collect()
    }
}

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python<'_>, pack: Py<Pack>) -> PyResult<Self> {
        let model = Model::try_new(pack, |pack| chain::Tagger::open(pack.get().opened()))
            .map_err(|error| failure(error, Some("the pack's tagger")))?;
        let labels = strings(model.borrow_dependent().labels());
        Ok(Self {
            labels: labels.iter().map(|label| PyString::new(py, label).unbind()).collect(),
            model,
        })
    }

    /// The pack that holds the tagger.
    #[getter]
    fn pack(&self) -> &Py<Pack> {
        self.model.borrow_owner()
    }

    /// The best label for each token.
    fn tag<'py>(&self, sentence: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyString>>> {
        let (sentence, tagger) = (Sentence::of(sentence)?, self.opened());
        let length = sentence.get().length();
        let (mut labels, mut scratch) = (vec![0; length], vec![0; tagger.tag_words(length)]);
        tagger.tag(&sentence.get().view(), &mut labels, &mut scratch).raise()?;
        Ok(self.named(sentence.py(), labels.into_iter()))
    }

    /// For each token, the probability of each of `labels`.
    fn marginals(&self, sentence: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<f32>>> {
        let (sentence, tagger, width) = (Sentence::of(sentence)?, self.opened(), self.labels.len());
        let length = sentence.get().length();
        let (mut shares, mut scratch) =
            (vec![0.0; length * width], vec![0; tagger.scratch_words(length, 1)]);
        tagger.marginals(&sentence.get().view(), &mut shares, &mut scratch).raise()?;
        Ok(shares.chunks(width).map(<[f32]>::to_vec).collect())
    }

    /// Up to `n` labellings, the best first.
    fn n_best(&self, sentence: &Bound<'_, PyAny>, n: i64) -> PyResult<Vec<Labelling>> {
        ensure((1..=0xffff).contains(&n), Error::BadSetting, "n")?;
        let (sentence, tagger, n) = (Sentence::of(sentence)?, self.opened(), n as usize);
        let (length, names) = (sentence.get().length(), strings(tagger.labels()));
        let (mut labels, mut chances) = (vec![0; n * length], vec![0.0; n]);
        let mut scratch = vec![0; tagger.scratch_words(length, n)];
        let found = tagger
            .n_best(&sentence.get().view(), &mut labels, &mut chances, &mut scratch)
            .raise()?;
        let labelling = |(labels, probability): (&[u32], f32)| Labelling {
            labels: labels.iter().map(|&label| names[label as usize].clone()).collect(),
            probability,
        };
        Ok(labels.chunks(length).zip(chances).take(found).map(labelling).collect())
    }
}

/// A tagger with one person's corrections.
///
/// Attributes are hashed into `weights` weights. Keep that number the same through app updates.
#[pyclass(module = "rankle", frozen, get_all)]
pub struct AdaptedTagger {
    /// The tagger that it corrects.
    tagger: Py<Tagger>,
    /// The learner that holds the corrections. Save it to keep them.
    learner: Py<Learner>,
}

impl AdaptedTagger {
    fn with_chain<T>(
        &self,
        sentence: &Bound<'_, PyAny>,
        then: impl FnOnce(&mut Learner, &Adapted<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let (sentence, tagger) = (Sentence::of(sentence)?, self.tagger.get().opened());
        let (mut learner, sentence) = (self.learner.try_borrow_mut(sentence.py())?, sentence.get());
        let mut words = vec![0; Adapted::words(tagger, sentence.length(), sentence.names.count())];
        let chain =
            Adapted::with_start(tagger, learner.start(), &sentence.view(), &mut words).raise()?;
        then(&mut learner, &chain)
    }
}

#[pymethods]
impl AdaptedTagger {
    #[new]
    #[pyo3(signature = (tagger, *, weights = WEIGHTS, learner = "pa", settings = None))]
    fn new(
        tagger: Bound<'_, Tagger>,
        weights: usize,
        learner: &str,
        settings: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let write = |start: &mut [f32]| Adapted::start_from(tagger.get().opened(), start);
        let learner = Py::new(tagger.py(), Learner::adapter(learner, weights, settings, write)?)?;
        Ok(Self { tagger: tagger.unbind(), learner })
    }

    /// The best label for each token.
    fn tag<'py>(&self, sentence: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyString>>> {
        self.with_chain(sentence, |learner, chain| {
            Ok(self
                .tagger
                .get()
                .named(sentence.py(), chain.trellis().labels_of(&learner.best(chain)?)))
        })
    }

    /// Learns the right label of each token.
    fn observe(&self, sentence: &Bound<'_, PyAny>, labels: Vec<String>) -> PyResult<&'static str> {
        let known = self.tagger.get().opened().labels();
        let index = |label: &String| {
            known
                .find(label.as_bytes())
                .map(|index| index as u32)
                .ok_or_else(|| failure(Error::UnknownName, Some(label)))
        };
        let right = labels.iter().map(index).collect::<PyResult<Vec<_>>>()?;
        self.with_chain(sentence, |learner, chain| {
            ensure(right.len() == chain.trellis().length, Error::BadShape, "labels")?;
            let mut output = vec![0; chain.trellis().longest()];
            chain.trellis().output(&right, &mut output).raise()?;
            learner.learn(chain, Evidence::Output(&output), 0)
        })
    }
}
