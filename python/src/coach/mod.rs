//! The pronunciation coach.

mod records;
mod word;

use crate::convert::{self, Matrix};
use crate::error::{Raise, ensure, failure, failure_saying};
use crate::learner::Learner;
use crate::pack::Pack;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rankle::Error;
use rankle::coach::{AMPLE_SCRATCH_WORDS, Accent, Attempt, MOST_FRAMES, Needs, Person, Speech};
use rankle_host::coach::Tokens;
use std::collections::BTreeMap;
use std::path::PathBuf;

self_cell::self_cell!(
    struct Opened {
        owner: Py<Pack>,
        #[covariant]
        dependent: Accent,
    }
);

/// A pronunciation coach: the accent in a pack, and one person's learner.
///
/// `tokens` are those of a CTC recogniser, in order, or the path of a file that lists them.
#[pyclass(module = "rankle", frozen)]
pub struct Coach {
    opened: Opened,
    /// It holds all that is known of the person, and is what to save.
    #[pyo3(get)]
    learner: Py<Learner>,
    /// The sound of each token.
    tokens: Vec<u16>,
}

fn sounds_of(tokens: &Bound<'_, PyAny>, accent: &Accent<'_>) -> PyResult<Vec<u16>> {
    if let Ok(path) = tokens.extract::<PathBuf>() {
        return Tokens::read(&path).and_then(|tokens| tokens.sounds(accent)).raise();
    }
    let names: Vec<String> =
        tokens.extract().map_err(|_| convert::expected("a list of tokens or a path", tokens))?;
    let mut sounds = vec![0; names.len()];
    accent.tokens(&names.as_slice(), &mut sounds).raise().map(|()| sounds)
}

/// A teacher's marks, which may be truth values or numbers.
fn marks_of(wrong: Vec<f32>) -> PyResult<Vec<u8>> {
    ensure(wrong.iter().all(|mark| [0.0, 1.0].contains(mark)), Error::BadSetting, "wrong")?;
    Ok(wrong.into_iter().map(|mark| mark as u8).collect())
}

impl Coach {
    fn accent(&self) -> &Accent<'_> {
        self.opened.borrow_dependent()
    }

    /// What `sentence` takes. An error names the word that cannot be read.
    fn needs(&self, person: &dyn Person, sentence: &str, frames: usize) -> PyResult<Needs> {
        let (accent, text) = (self.accent(), sentence.as_bytes());
        let word = || accent.unknown(text).and_then(|word| sentence.get(word));
        accent.needs(person, text, frames).map_err(|error| failure(error, word()))
    }

    fn scored<'a>(&'a self, frames: &'a Matrix) -> PyResult<Speech<'a>> {
        let (width, tokens) = (frames.width, self.tokens.len());
        if width != tokens {
            let cause = format!("a frame has {width} scores, and the coach has {tokens} `tokens`");
            return Err(failure_saying(Error::BadShape, Some("frames"), cause));
        }
        Ok(Speech::Frames { scores: &frames.cells, width, tokens: &self.tokens })
    }
}

#[pymethods]
impl Coach {
    #[new]
    #[pyo3(signature = (pack, learner, tokens = None))]
    fn new(
        pack: Bound<'_, Pack>,
        learner: Bound<'_, Learner>,
        tokens: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let opened = Opened::try_new(pack.clone().unbind(), |pack| Accent::of(pack.get().opened()))
            .map_err(|error| failure(error, Some("the pack's rules")))?;
        let (accent, mut person) = (opened.borrow_dependent(), learner.try_borrow_mut()?);
        person.ensure_same_constraints(pack.get())?;
        ensure(person.start().len() == accent.rules().constraints(), Error::BadShape, "learner")?;
        let tokens = tokens.map_or(Ok(Vec::new()), |tokens| sounds_of(tokens, accent))?;
        Ok(Self { opened, learner: learner.clone().unbind(), tokens })
    }

    /// The pack that the accent lies in.
    #[getter]
    fn pack(&self) -> &Py<Pack> {
        self.opened.borrow_owner()
    }

    /// Judges each sound of an attempt, and then learns from it. The sentence is written words if the
    /// pack has a lexicon, and phones between slashes.
    ///
    /// Give `frames`, with a row of a CTC recogniser's log posteriors or logits for each; or its best
    /// phones as `recognised`; or what a teacher gave, which is the phones `heard`, a mark for each
    /// phone that is true if it was `wrong`, or both.
    #[pyo3(signature = (sentence, *, frames = None, recognised = None, heard = None, wrong = None, learn = true))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn assess<'py>(
        &self,
        py: Python<'py>,
        sentence: &str,
        frames: Option<&Bound<'py, PyAny>>,
        recognised: Option<&str>,
        heard: Option<&str>,
        wrong: Option<Vec<f32>>,
        learn: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let frames = frames.map(|frames| Matrix::new(frames, "frames")).transpose()?;
        let wrong = wrong.map(marks_of).transpose()?;
        let speech = match (&frames, recognised, heard.map(str::as_bytes), &wrong) {
            (Some(frames), None, None, None) => self.scored(frames)?,
            (None, Some(phones), None, None) => Speech::Recognised(phones.as_bytes()),
            (None, None, Some(phones), None) => Speech::Heard(phones),
            (None, None, heard, Some(wrong)) => Speech::Marked { wrong, heard },
            _ => {
                let advice =
                    "give `frames`, or `recognised`, or a teacher's `heard`, `wrong` or both";
                return Err(PyTypeError::new_err(advice));
            }
        };
        // A transcription has no more phones than bytes.
        let most_phones = recognised.or(heard).map_or(0, str::len).min(MOST_FRAMES);
        let count = frames.as_ref().map_or(most_phones, Matrix::rows);

        let mut learner = self.learner.try_borrow_mut(py)?;
        let words = self.needs(learner.online.person(), sentence, count)?.scratch_words;
        let (online, scratch) = learner.with_scratch(words.max(AMPLE_SCRATCH_WORDS));
        let attempt = Attempt { sentence: sentence.as_bytes(), speech, teaches: learn };
        let assessment = self.accent().assess(online.person(), &attempt, scratch).raise()?;
        records::assessment(py, self.accent(), sentence, &assessment)
    }

    /// What is `expected` of each phone of a sentence, with the likeliest error as `instead`.
    fn forecast<'py>(&self, py: Python<'py>, sentence: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut learner = self.learner.try_borrow_mut(py)?;
        let words = self.needs(learner.online.person(), sentence, 0)?.scratch_words;
        let (online, scratch) = learner.with_scratch(words);
        let verdicts = self.accent().forecast(online.person(), sentence.as_bytes(), scratch);
        records::verdicts(py, self.accent(), verdicts.raise()?)
    }

    /// How this person does with each sound, the hardest first.
    fn sounds<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut learner = self.learner.try_borrow_mut(py)?;
        let sounds =
            rankle_host::commands::coach::assess::sounds(self.accent(), learner.online.person());
        sounds.raise()?.into_iter().map(|sound| records::sound(py, sound)).collect()
    }

    /// The sentences or words, those first that have the most of this person's weak sounds.
    fn practice(&self, py: Python<'_>, sentences: Vec<PyBackedStr>) -> PyResult<Vec<PyBackedStr>> {
        let mut learner = self.learner.try_borrow_mut(py)?;
        let texts: Vec<&str> = sentences.iter().map(|sentence| &**sentence).collect();
        let mut words = self.accent().rules().constraints();
        for text in &texts {
            words = words.max(self.needs(learner.online.person(), text, 0)?.scratch_words);
        }
        let (online, scratch) = learner.with_scratch(words + texts.len());
        let mut order = vec![0; texts.len()];
        self.accent().practice(online.person(), &texts.as_slice(), &mut order, scratch).raise()?;
        Ok(order.into_iter().map(|index| sentences[index as usize].clone_ref(py)).collect())
    }

    /// Up to `k` forms of a word in phones, for a recogniser to score: the correct one, then the
    /// likeliest errors.
    fn pronunciations<'py>(
        &self,
        py: Python<'py>,
        word: &str,
        k: i64,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        ensure((1..=0xffff).contains(&k), Error::BadSetting, "k")?;
        let found = self.on_word(py, word, |word| word.pronunciations(k as usize))?;
        found.into_iter().map(|found| records::pronunciation(py, found)).collect()
    }

    /// The chance that a word is said right, its likeliest error, and the constraint that most prefers
    /// that error.
    fn diagnose<'py>(&self, py: Python<'py>, word: &str) -> PyResult<Bound<'py, PyAny>> {
        let (found, error) = self.on_word(py, word, |word| word.diagnose())?;
        let constraint = found.constraint.map(|index| &*self.pack().get().constraints[index]);
        records::diagnosis(py, found.right, (error, found.error), constraint)
    }

    /// Learns from one attempt: log P(audio | form), at any offset, for each form. Add `"?"` with the
    /// score of noise. If the likeliest form is no pronunciation of the word, it learns nothing and
    /// returns None.
    fn observe(
        &self,
        py: Python<'_>,
        word: &str,
        likelihoods: BTreeMap<String, f32>,
    ) -> PyResult<Option<&'static str>> {
        let (forms, scores): (Vec<_>, Vec<_>) = likelihoods.into_iter().unzip();
        self.on_word(py, word, |word| match word.observe(&forms, &scores) {
            Err(Error::NoMatch) => Ok(None),
            outcome => outcome.map(crate::learner::name_of).map(Some),
        })
    }
}
