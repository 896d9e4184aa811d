//! Learning on the lattices of words that have too many candidates to list.

use super::corpus::Refined;
use super::{Corpus, Token, paths};
use crate::adaptation::Attempts;
use crate::analysis::maxent::{Fit, Prior, Settings};
use crate::batch::lbfgs;
use crate::dataset::{Candidate, Labelled};
use crate::online::{Drill, Online, Training};
use crate::predict::Prediction;
use crate::{Dataset, Error, Result};
use indexmap::IndexSet;
use rankle::generate::{Coach, Word};
use rankle::structure::{Example, Structure};
use rankle::{Evidence, Grammar};
use std::ops::ControlFlow;

/// How many of a word's likeliest pronunciations a summary lists, beside those that were heard.
const LISTED: usize = 5;

impl Corpus<'_> {
    /// Trains an online learner on `tokens`, of which there must be some.
    pub fn train(
        &self,
        learner: &mut dyn Online,
        tokens: &[Token],
        drill: Drill<'_>,
    ) -> Result<Training> {
        let lattices: Vec<_> = self.pairs.values().map(Refined::lattice).collect();
        let words =
            lattices.iter().map(|lattice| learner.scratch_words(paths::shape(lattice))).max();
        let scratch = &mut paths::memory(words.unwrap_or(0))?;
        let frequencies: Vec<f64> = tokens.iter().map(|token| token.frequency).collect();
        drill.run(learner, &frequencies, |learner, index| {
            let pair = tokens[index].pair;
            let evidence = Evidence::Likelihoods(&self.pairs[pair].likelihoods);
            learner.observe(&lattices[pair], evidence.into(), scratch).map_err(
                |error| match error {
                    rankle::Error::Unsupported => Error::usage(
                        format!(
                            "{} needs every candidate listed, and these words have too many",
                            learner.about().name
                        ),
                        "pick lbfgs, sga, gla or mrcd, or set `most-edits` in the rules",
                    ),
                    error => error.into(),
                },
            )
        })
    }

    /// Finds the MaxEnt weights that make `tokens` most probable, given the priors.
    pub fn fit(&self, tokens: &[Token], settings: &Settings) -> Result<Fit> {
        let mut counts = vec![0.0; self.pairs.len()];
        tokens.iter().for_each(|token| counts[token.pair] += token.frequency);
        let heard = self.pairs.values().zip(counts).filter(|&(_, count)| count > 0.0);
        let heard: Vec<_> = heard
            .map(|(refined, count)| (refined.lattice(), &refined.likelihoods, count))
            .collect();
        let words = heard.iter().map(|(lattice, ..)| paths::shape(lattice).workspace).max();
        let scratch = &mut paths::memory(words.unwrap_or(0))?;
        // The slope of the loss is the features that are expected, less those given what was heard.
        let mut loss = |weights: &[f64], gradient: &mut [f64]| -> rankle::Result<f64> {
            gradient.fill(0.0);
            heard.iter().try_fold(0.0, |loss, (lattice, likelihoods, count)| {
                let [mut scores, mut amounts, mut given] =
                    [(); 3].map(|()| vec![0.0; likelihoods.len()]);
                lattice.score(weights, &mut scores);
                let all = lattice.expect(&scores, &mut amounts, scratch)?;
                scores
                    .iter_mut()
                    .zip(*likelihoods)
                    .for_each(|(score, &fit)| *score += f64::from(fit));
                let fitting = lattice.expect(&scores, &mut given, scratch)?;
                amounts
                    .iter_mut()
                    .zip(given)
                    .for_each(|(amount, given)| *amount = count * (*amount - given));
                lattice.add(&amounts, gradient);
                Ok(loss + count * (all - fitting))
            })
        };
        let constraints = self.constraints();
        let start = |constraint| {
            settings.start.get(constraint).copied().unwrap_or(settings.prior(constraint).mean)
        };
        let mut weights: Vec<f64> = (0..constraints).map(start).collect();
        let floor = if settings.allow_negative { f64::NEG_INFINITY } else { 0.0 };
        let search = lbfgs::Settings {
            bounds: Some([floor, settings.upper_bound.unwrap_or(f64::INFINITY)]),
            value_tolerance: 1e-9,
            ..lbfgs::Settings::default()
        };
        let objective = |weights: &[f64], gradient: &mut [f64]| {
            let mut value = loss(weights, gradient).unwrap_or(f64::INFINITY);
            for (constraint, (weight, slope)) in weights.iter().zip(gradient).enumerate() {
                let Prior { mean, variance } = settings.prior(constraint);
                value += (weight - mean).powi(2) / (2.0 * variance);
                *slope += (weight - mean) / variance;
            }
            value
        };
        let (end, stop) =
            lbfgs::minimise(&mut weights, &search, objective, |_, _| ControlFlow::Continue(()));
        let log_likelihood = -loss(&weights, &mut vec![0.0; constraints])?;
        Ok(Fit {
            weights,
            log_likelihood,
            objective: end.value,
            lower_bound: None,
            iterations: end.iterations,
            stop,
        })
    }

    /// Tableaux of the forms that were heard and of those that `learner` most expects. Each has the
    /// marks of its best candidate, and the probability of all its candidates among all the word's.
    pub fn summary(&self, learner: &dyn Online) -> Result<(Dataset, Prediction)> {
        let (about, values, rules) = (learner.about(), learner.values(), self.rules.rules());
        let grammar = Grammar::new(about.theory, &values)?;
        let coach = Coach::new(rules, grammar)?;
        let mut forms = vec![IndexSet::<Word>::new(); self.words.len()];
        self.pairs.keys().for_each(|(word, form)| _ = forms[*word].insert(form.clone()));

        let (mut dataset, mut prediction) = (self.rules.dataset(), Prediction::default());
        for ((word, name), mut forms) in self.words.iter().zip(forms) {
            let text = &mut vec![0; Coach::text_bytes(&rules, name.as_bytes(), LISTED)?];
            let found = paths::in_enough(|scratch| {
                coach.pronunciations(name.as_bytes(), text, &mut [0.0; LISTED], scratch)
            })??;
            forms.extend(
                text.split(|&byte| byte == 0).take(found).flat_map(|form| rules.read(form)),
            );

            let (mut candidates, mut marks, mut chances) = (Vec::new(), Vec::new(), Vec::new());
            for form in forms {
                let refined =
                    Refined::new(self.rules, word, &form)?.ok_or(rankle::Error::NoMatch)?;
                let (lattice, mut shares) =
                    (refined.lattice(), vec![0.0; refined.likelihoods.len()]);
                let shape = paths::shape(&lattice);
                let scratch =
                    &mut paths::memory(learner.scratch_words(shape).max(shape.workspace))?;
                learner.probabilities(&lattice, &mut shares, scratch)?;
                let mut path = vec![0; shape.longest];
                let len = lattice.winner(
                    &grammar.noiseless(),
                    Some(&refined.likelihoods),
                    None,
                    &mut path,
                    scratch,
                )?;
                candidates.push(Candidate { output: self.rules.spell(&form), overt: None });
                marks.extend(paths::marks(&lattice, &path[..len]));
                chances.push(rankle::structure::sum_over(&refined.endings(), &shares).into());
            }
            dataset.tableaux.push(Labelled::new(name.clone(), candidates, &marks)?);
            prediction.probabilities.push(chances);
        }
        self.observe(&mut dataset);
        Ok((dataset, prediction))
    }

    /// The tokens, for measuring what adapting to each speaker gains.
    pub fn attempts(&self) -> Vec<Attempts<'_>> {
        let attempts = self.tokens.iter().map(|token| {
            let refined = &self.pairs[token.pair];
            Attempts {
                example: Box::new(refined.lattice()),
                likelihoods: refined.likelihoods.as_slice().into(),
                endings: refined.endings(),
                count: token.frequency,
                speaker: token.speaker.as_deref(),
            }
        });
        attempts.collect()
    }
}
