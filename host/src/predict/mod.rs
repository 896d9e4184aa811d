//! The probability of every candidate of a dataset, under a grammar or a learner.

mod words;

use crate::analysis::stochastic;
use crate::online::Online;
use crate::{Dataset, Result, Watcher};
use rankle::structure::{CandidateList, Example, Structure};
use rankle::{Grammar, Prepared, Random, Theory};

/// The draws for each tableau whose probabilities cannot be computed, unless there are so many
/// tableaux that the draws for all would pass `MOST_DRAWS`.
const SAMPLES: usize = 100_000;
const MOST_DRAWS: usize = 20_000_000;
const FEWEST_DRAWS: usize = 1000;

/// A probability for each candidate of each tableau.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The probabilities. Where a tableau lists only some candidates, they may sum to less than 1,
    /// and a candidate also stands for the unlisted ones that sound like it.
    pub probabilities: Vec<Vec<f64>>,
    /// The draws for each tableau, if any tableau's probabilities are estimates.
    pub samples: Option<u32>,
}

/// Puts all tableaux on the fast path for `theory`, with their caches in `memory`.
pub fn prepare<'a>(
    dataset: &'a Dataset,
    theory: Theory,
    memory: &'a mut Vec<u32>,
) -> Result<Vec<Prepared<'a>>> {
    let words = |candidates: usize| Prepared::words(dataset.constraints.len(), candidates, theory);
    *memory = vec![0; dataset.tableaux.iter().map(|tableau| words(tableau.candidates.len())).sum()];
    let mut memory = memory.as_mut_slice();
    let prepared = dataset.tableaux.iter().map(|tableau| {
        let own = memory.split_off_mut(..words(tableau.candidates.len())).unwrap_or_default();
        Ok(Prepared::new(tableau.view(), theory, own)?)
    });
    prepared.collect()
}

/// The probabilities under `grammar`: estimated from `samples` draws for each tableau if that is
/// given, else exact wherever they can be computed.
pub fn by_grammar(
    dataset: &Dataset,
    grammar: &Grammar<'_>,
    samples: Option<u32>,
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Prediction> {
    let mut memory = Vec::new();
    let prepared = prepare(dataset, grammar.theory(), &mut memory)?;
    let lattices = dataset.tableaux.iter().map(|tableau| tableau.lattice_under(grammar.theory()));
    // A draw from a lattice costs about as much for each arc as one from a tableau does in all.
    let cost = lattices.clone().map(|word| word.map_or(1, |word| word.lattice().arcs().len()));
    let affordable = MOST_DRAWS / cost.sum::<usize>().max(1);
    let draws = samples.unwrap_or(affordable.clamp(FEWEST_DRAWS, SAMPLES) as u32);
    let shape = dataset.shape();
    let (random, scratch) = (
        &mut Random::new(seed),
        &mut vec![
            0;
            Grammar::scratch_words(shape)
                + Prepared::counting_words(shape.weights, shape.parts)
        ],
    );
    let mut prediction = Prediction::default();
    for ((done, tableau), word) in (1..).zip(&prepared).zip(lattices) {
        let exact = if samples.is_none() { exactly(tableau, grammar, scratch)? } else { None };
        let mut shares = match exact {
            Some(shares) => shares,
            None => {
                let mut counts = vec![0; Structure::<f32>::shape(tableau).parts];
                grammar.count(tableau, draws, random, &mut counts, scratch)?;
                prediction.samples = Some(draws);
                counts.iter().map(|&count| f64::from(count) / f64::from(draws)).collect()
            }
        };
        match word {
            None => {}
            Some(word) if samples.is_some() || grammar.noise() > 0.0 => {
                words::by_sampling(word, grammar, draws, random, &mut shares)?;
                prediction.samples = Some(draws);
            }
            Some(word) if grammar.theory() == Theory::Maxent => {
                let weights: Vec<f64> = grammar.values().iter().copied().map(widen).collect();
                words::by_weights(word, &weights, &mut shares)?;
            }
            Some(word) => words::by_grammar(word, grammar, &mut shares)?,
        }
        prediction.probabilities.push(shares);
        watcher(done, Some(prepared.len() as u64));
    }
    Ok(prediction)
}

/// The probabilities under MaxEnt, with no rounding of the weights.
pub fn by_weights(dataset: &Dataset, weights: &[f64]) -> Result<Prediction> {
    let mut probabilities = dataset.per_candidate(0.0);
    for (tableau, shares) in dataset.tableaux.iter().zip(&mut probabilities) {
        tableau.view().score_each(weights, shares);
        crate::likelihood::normalise(shares);
        tableau.lattice().map(|word| words::by_weights(word, weights, shares)).transpose()?;
    }
    Ok(Prediction { probabilities, samples: None })
}

fn exactly(
    tableau: &Prepared<'_>,
    grammar: &Grammar<'_>,
    scratch: &mut [u32],
) -> Result<Option<Vec<f64>>> {
    let candidates = Structure::<f32>::shape(tableau).parts;
    if grammar.noise() > 0.0 {
        let ranked = tableau.tableau().filter(|_| grammar.theory() == Theory::Ot);
        return Ok(ranked.and_then(|tableau| {
            stochastic::probabilities(&tableau, grammar.values(), grammar.noise())
        }));
    }
    if grammar.theory() == Theory::Maxent {
        // In `f64`, so that a rare candidate keeps a likelihood.
        let weights: Vec<f64> = grammar.values().iter().map(|&weight| widen(weight)).collect();
        let (mut scores, mut shares) = (vec![0.0; candidates], vec![0.0; candidates]);
        tableau.score(&weights, &mut scores);
        tableau.expect(&scores, &mut shares, scratch)?;
        return Ok(Some(shares));
    }
    let mut shares = vec![0.0; candidates];
    grammar.probabilities(tableau, 0, &mut Random::new(0), &mut shares, scratch)?;
    Ok(Some(normalised(&shares)))
}

/// The probabilities that `learner` gives.
pub fn by_learner(
    dataset: &Dataset,
    learner: &dyn Online,
    samples: Option<u32>,
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Prediction> {
    let about = learner.about();
    if about.is_grammar {
        let values = learner.values();
        return by_grammar(
            dataset,
            &Grammar::new(about.theory, &values)?.with_noise(about.noise)?,
            samples,
            seed,
            watcher,
        );
    }
    let scratch = &mut vec![0; learner.scratch_words(dataset.shape())];
    let probabilities = (1..).zip(&dataset.tableaux).map(|(done, tableau)| {
        let mut shares = vec![0.0; tableau.candidates.len()];
        learner.probabilities(&tableau.view(), &mut shares, scratch)?;
        watcher(done, Some(dataset.tableaux.len() as u64));
        let mut shares = normalised(&shares);
        if let Some(word) = tableau.lattice_under(about.theory) {
            words::by_learner(word, learner, &mut shares)?;
        }
        Ok(shares)
    });
    Ok(Prediction { probabilities: probabilities.collect::<Result<_>>()?, samples: None })
}

/// Shares that sum to 1 in `f64`, so that a third is a third.
fn normalised(shares: &[f32]) -> Vec<f64> {
    let total: f64 = shares.iter().map(|&share| f64::from(share)).sum();
    shares.iter().map(|&share| f64::from(share) / total).collect()
}

/// The `f64` that reads as `number` does: 0.1, and not 0.10000000149.
pub fn widen(number: f32) -> f64 {
    if number.fract() == 0.0 {
        number.into()
    } else {
        number.to_string().parse().unwrap_or(number.into())
    }
}
