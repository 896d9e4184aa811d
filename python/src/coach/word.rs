//! The coach's calls on the whole pronunciations of one word.

use crate::error::failure;
use crate::learner::Learner;
use pyo3::prelude::*;
use rankle::Result;
use rankle::generate::{Coach, Diagnosis, Rules};
use rankle::learn::Outcome;

/// A word, with the person who is to say it.
pub struct Word<'a> {
    text: &'a [u8],
    rules: &'a Rules<'a>,
    coach: Coach<'a>,
    learner: &'a mut Learner,
}

impl super::Coach {
    /// Gives what `then` makes of `word`. An error names the word.
    pub(super) fn on_word<T>(
        &self,
        py: Python<'_>,
        word: &str,
        then: impl FnOnce(Word<'_>) -> Result<T>,
    ) -> PyResult<T> {
        let (rules, learner) = (self.accent().rules(), &mut *self.learner.try_borrow_mut(py)?);
        let mut values = vec![0.0; rules.constraints()];
        let grammar = learner.online.person().grammar(&mut values);
        grammar
            .and_then(|grammar| Coach::new(*rules, grammar))
            .and_then(|coach| {
                let text = self.accent().only_phones(word.as_bytes())?;
                then(Word { text, rules, coach, learner })
            })
            .map_err(|error| failure(error, Some(word)))
    }
}

/// The forms in `text`, each of which ends in a zero byte.
fn forms(text: &[u8]) -> impl Iterator<Item = String> {
    text.split(|&byte| byte == 0).map(|form| String::from_utf8_lossy(form).into_owned())
}

impl Word<'_> {
    /// Room for the text of `k` pronunciations, and the scratch for finding them.
    fn room(&self, k: usize) -> Result<(Vec<u8>, Vec<u32>)> {
        let text = vec![0; Coach::text_bytes(self.rules, self.text, k)?];
        Ok((text, vec![0; Coach::size(self.rules, self.text, k)?.words]))
    }

    pub fn pronunciations(self, k: usize) -> Result<Vec<(String, f32)>> {
        let ((mut text, mut scratch), mut chances) = (self.room(k)?, vec![0.0; k]);
        let count = self.coach.pronunciations(self.text, &mut text, &mut chances, &mut scratch)?;
        Ok(forms(&text).zip(chances).take(count).collect())
    }

    /// The diagnosis, and the likeliest error.
    pub fn diagnose(self) -> Result<(Diagnosis, String)> {
        let (mut text, mut scratch) = self.room(1)?;
        let diagnosis = self.coach.diagnose(self.text, &mut text, &mut scratch)?;
        Ok((diagnosis, forms(&text).next().unwrap_or_default()))
    }

    pub fn observe(self, forms: &[String], likelihoods: &[f32]) -> Result<Outcome> {
        let size = Coach::size(self.rules, self.text, forms.len())?;
        let learning = size.kept_words + self.learner.online.scratch_words(size.shape);
        let (online, mut scratch) = self.learner.with_scratch(size.words.max(learning));
        let hearing = self.coach.hear(self.text, &forms, likelihoods, &mut scratch)?;
        online.observe(&hearing.lattice, hearing.evidence.into(), scratch)
    }
}
