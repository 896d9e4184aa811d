//! The probabilities of a word's listed forms, among all its candidates.
//!
//! On entry, `listed` has the probabilities of the listed candidates as if there were no others.
//! Each function rescales them, so that the parses of each overt form sum to that form's
//! probability in the whole lattice.

use crate::online::Online;
use rankle::structure::{Structure, sum_over};
use rankle::{Grammar, Random};
use rankle_data::dataset::{WordLattice, paths};
use rankle_data::{Result, Watcher};

/// Rescales `listed` under MaxEnt with these `weights`.
pub(super) fn by_weights(word: &WordLattice, weights: &[f64], listed: &mut [f64]) -> Result<()> {
    let mut scores = vec![0.0; word.lattice().arcs().len()];
    word.lattice().score(weights, &mut scores);
    by_scores(word, &scores, listed)
}

/// Rescales `listed` under a grammar without noise. Its distribution over paths is a Markov chain,
/// so each arc is scored with log P(arc | its source state).
pub(super) fn by_grammar(
    word: &WordLattice,
    grammar: &Grammar<'_>,
    listed: &mut [f64],
) -> Result<()> {
    let lattice = word.lattice().view();
    let scratch = &mut paths::memory(Grammar::scratch_words(paths::shape(&lattice)))?;
    let (mut shares, mut visits) = (vec![0.0; lattice.arcs().len()], vec![0.0; lattice.states()]);
    grammar.probabilities(&lattice, 0, &mut Random::new(0), &mut shares, scratch)?;
    let arcs = lattice.arcs().iter().zip(shares.into_iter().map(f64::from));
    arcs.clone().for_each(|(arc, share)| visits[arc.from as usize] += share);
    let scores = arcs.map(|(arc, share)| match share > 0.0 {
        true => libm::log(share / visits[arc.from as usize]),
        false => f64::NEG_INFINITY,
    });
    by_scores(word, &scores.collect::<Vec<_>>(), listed)
}

/// Rescales `listed` for a distribution in which P(path) ∝ exp(the sum of its arcs' `scores`).
fn by_scores(word: &WordLattice, scores: &[f64], listed: &mut [f64]) -> Result<()> {
    let mut scratch = Vec::new();
    let mut log_sum = |lattice: &dyn Structure<f64>, scores: &[f64]| {
        scratch.resize(scratch.len().max(lattice.shape().workspace), 0);
        match lattice.expect(scores, &mut vec![0.0; scores.len()], &mut scratch) {
            Err(rankle::Error::NoMatch) => Ok(f64::NEG_INFINITY),
            other => other,
        }
    };
    let whole = log_sum(word.lattice(), scores)?;
    for (form, candidates) in word.forms() {
        let (parses, origins) = word.parses(form).expect("a listed form has a parse");
        let scores: Vec<f64> = origins.iter().map(|&arc| scores[arc as usize]).collect();
        share(libm::exp(log_sum(&parses, &scores)? - whole), candidates, listed);
    }
    Ok(())
}

/// Rescales `listed` by the relative frequency of each form among `draws` outputs of `grammar`.
pub(super) fn by_sampling(
    word: &WordLattice,
    grammar: &Grammar<'_>,
    draws: u32,
    random: &mut Random,
    listed: &mut [f64],
    watcher: Watcher<'_>,
) -> Result<()> {
    let lattice = word.lattice().view();
    let shape = paths::shape(&lattice);
    let scratch = &mut paths::memory(Grammar::scratch_words(shape))?;
    let (mut path, mut counts) = (vec![0; shape.longest], vec![0; word.forms().len()]);
    for _ in 0..draws {
        watcher.check()?;
        let len = grammar.produce(&lattice, random, &mut path, scratch)?;
        word.forms().get_index_of(&word.sound(&path[..len])).inspect(|&form| counts[form] += 1);
    }
    for (candidates, count) in word.forms().values().zip(counts) {
        share(f64::from(count) / f64::from(draws), candidates, listed);
    }
    Ok(())
}

/// Rescales `listed` under a learner that is not a single grammar, such as an ensemble.
pub(super) fn by_learner(
    word: &WordLattice,
    learner: &dyn Online,
    listed: &mut [f64],
) -> Result<()> {
    for candidates in word.forms().values() {
        let hearing = word.hearing(candidates[0]);
        let (lattice, mut shares) = (hearing.lattice.view(), vec![0.0; hearing.likelihoods.len()]);
        let scratch = &mut paths::memory(learner.scratch_words(paths::shape(&lattice)))?;
        learner.probabilities(&lattice, &mut shares, scratch)?;
        share(sum_over(&hearing.endings, &shares).into(), candidates, listed);
    }
    Ok(())
}

/// Scales the probabilities of `candidates` so that they add up to `probability`.
fn share(probability: f64, candidates: &[usize], listed: &mut [f64]) {
    let total: f64 = candidates.iter().map(|&candidate| listed[candidate]).sum();
    for &candidate in candidates {
        let own =
            if total > 0.0 { listed[candidate] / total } else { 1.0 / candidates.len() as f64 };
        listed[candidate] = own * probability;
    }
}
