//! An observed form, as an online learner takes it.

use super::{Dataset, Parse};
use rankle::structure::Example;
use rankle::{Evidence, Theory};
use std::borrow::Cow;

/// The candidates of one input, and which of them may have been said.
pub struct Utterance<'a> {
    /// The candidates: a tableau or a lattice.
    pub example: Box<dyn Example + 'a>,
    /// Indices of the candidates (or final lattice arcs) that match the observed form. P(form) is the sum of
    /// their probabilities.
    pub endings: Cow<'a, [u32]>,
    /// For each candidate or arc, ln P(observation given it): 0 if it is consistent, and −∞ otherwise. Empty
    /// if the form is a single listed candidate.
    likelihoods: Cow<'a, [f32]>,
}

impl Utterance<'_> {
    /// The observation as [`Evidence`]: one candidate's index, or log-likelihoods if it is ambiguous.
    pub fn evidence(&self) -> Evidence<'_> {
        match *self.likelihoods {
            [] => Evidence::Candidate(self.endings[0]),
            _ => Evidence::Likelihoods(&self.likelihoods),
        }
    }
}

impl Dataset {
    /// The training example for the observed form with these `parses`, which must all be in one tableau.
    pub fn utterance(&self, parses: &[Parse], theory: Theory) -> Utterance<'_> {
        let tableau = &self.tableaux[parses[0].tableau];
        if let Some(word) = tableau.lattice_under(theory) {
            let hearing = word.heard_like(parses[0].candidate);
            return Utterance {
                example: Box::new(hearing.lattice.view()),
                endings: hearing.endings.as_slice().into(),
                likelihoods: hearing.likelihoods.as_slice().into(),
            };
        }
        let mut likelihoods = Vec::new();
        if parses.len() > 1 {
            likelihoods.resize(tableau.candidates.len(), f32::NEG_INFINITY);
            parses.iter().for_each(|parse| likelihoods[parse.candidate] = 0.0);
        }
        Utterance {
            example: Box::new(tableau.view()),
            endings: parses.iter().map(|parse| parse.candidate as u32).collect(),
            likelihoods: likelihoods.into(),
        }
    }
}
