//! An observed form, as an online learner takes it.

use super::{Dataset, Parse};
use rankle::structure::Example;
use rankle::{Evidence, Theory};
use std::borrow::Cow;

/// The candidates of one input, and which of them may have been said.
pub struct Utterance<'a> {
    /// The candidates: a tableau or a lattice.
    pub example: Box<dyn Example + 'a>,
    /// The candidates, or final arcs of the lattice, that sound like the form. Their probabilities sum to
    /// the form's.
    pub endings: Cow<'a, [u32]>,
    /// Log-likelihoods of the observation, 0 where it matches and −∞ elsewhere. Empty if the form is a
    /// single listed candidate.
    likelihoods: Cow<'a, [f32]>,
}

impl Utterance<'_> {
    /// What a learner observes.
    pub fn evidence(&self) -> Evidence<'_> {
        match *self.likelihoods {
            [] => Evidence::Candidate(self.endings[0]),
            _ => Evidence::Likelihoods(&self.likelihoods),
        }
    }
}

impl Dataset {
    /// The form whose `parses` these are, all in one tableau, for a learner under `theory`.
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
