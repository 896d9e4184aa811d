//! The probability of every candidate of a dataset, under a grammar or a learner.

mod words;

use crate::analysis::stochastic::{Integrator, MOST_WORK, draws};
use crate::maths::widen;
use crate::online::Online;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use rankle::structure::{CandidateList, Structure};
use rankle::{Grammar, Prepared, Random, Tableau, Theory};
use rankle_data::dataset::{Datum, Labelled, Parse};
use rankle_data::{Dataset, Result, Watcher};

/// A tableau whose probabilities must be estimated gets `SAMPLES` draws. With many tableaux it gets
/// fewer, so that all total at most `MOST_DRAWS`, but never under `FEWEST_DRAWS`.
const SAMPLES: usize = 100_000;
const MOST_DRAWS: usize = 20_000_000;
const FEWEST_DRAWS: usize = 1000;

/// A probability for each candidate of each tableau.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The probabilities. Where a tableau lists only some candidates, they may sum to less than 1,
    /// and a candidate also stands for the unlisted ones that sound like it.
    pub probabilities: Vec<Vec<f64>>,
    /// The number of Monte Carlo draws per tableau, or `None` if all probabilities are exact.
    pub samples: Option<u32>,
}

/// [`Dataset::prepare`] for `learner`, without the caches if it is OT without noise.
pub fn prepare_for<'a>(
    dataset: &'a Dataset,
    learner: &dyn Online,
    memory: &'a mut Vec<u32>,
) -> Result<Vec<Prepared<'a>>> {
    let theory = learner.about().theory;
    // The caches assume a total ranking, and OT without noise may have tied constraints.
    if theory != Theory::Ot || learner.setting("noise").is_some() {
        return dataset.prepare(theory, memory);
    }
    *memory = vec![0; dataset.tableaux.len() * dataset.constraints.len()];
    let each = dataset.tableaux.iter().zip(memory.chunks_mut(dataset.constraints.len()));
    each.map(|(tableau, own)| Ok(Prepared::uncached(tableau.view(), own)?)).collect()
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
    let lattices = dataset.tableaux.iter().map(|tableau| tableau.lattice_under(grammar.theory()));
    // One arc of a lattice costs about as much per draw as a whole tableau does.
    let cost = lattices.clone().map(|word| word.map_or(1, |word| word.lattice().arcs().len()));
    let affordable = MOST_DRAWS / cost.sum::<usize>().max(1);
    let draws = samples.unwrap_or(affordable.clamp(FEWEST_DRAWS, SAMPLES) as u32);
    let (views, random) =
        (Vec::from_iter(dataset.tableaux.iter().map(|it| it.view())), &mut Random::new(seed));
    let mut probabilities = match samples {
        None if grammar.noise() == 0.0 => without_noise(dataset, grammar, watcher)?,
        None if grammar.theory() == Theory::Ot => by_integration(dataset, grammar, watcher)?,
        _ => vec![Vec::new(); views.len()],
    };
    let (unknown, views): (Vec<_>, Vec<_>) =
        probabilities.iter_mut().zip(views).filter(|(shares, _)| shares.is_empty()).unzip();
    let mut is_estimate = !views.is_empty();
    if is_estimate {
        let mut distinct = IndexMap::with_hasher(FixedState::default());
        let places =
            Vec::from_iter(views.iter().map(|view| distinct.insert_full(key(view), *view).0));
        let views: Vec<_> = distinct.into_values().collect();
        let estimates = by_draws(&views, grammar, draws, random, watcher)?;
        unknown.into_iter().zip(places).for_each(|(shares, at)| shares.clone_from(&estimates[at]));
    }
    for ((done, shares), word) in (0..).zip(&mut probabilities).zip(lattices) {
        let Some(word) = word else { continue };
        watcher.progress(done, Some(dataset.tableaux.len() as u64))?;
        if samples.is_some() || grammar.noise() > 0.0 {
            words::by_sampling(word, grammar, draws, random, shares, watcher)?;
            is_estimate = true;
        } else if grammar.theory() == Theory::Maxent {
            let weights: Vec<f64> = grammar.values().iter().copied().map(widen).collect();
            words::by_weights(word, &weights, shares)?;
        } else {
            words::by_grammar(word, grammar, shares)?;
        }
    }
    Ok(Prediction { probabilities, samples: is_estimate.then_some(draws) })
}

/// The exact Stochastic OT probabilities of each tableau, or an empty list if it is too large.
fn by_integration(
    dataset: &Dataset,
    grammar: &Grammar<'_>,
    watcher: Watcher<'_>,
) -> Result<Vec<Vec<f64>>> {
    let integrator = Integrator::new(grammar.values(), grammar.noise()).expect("it has noise");
    let (count, mut heard) = (dataset.tableaux.len(), vec![Vec::new(); dataset.tableaux.len()]);
    let mut is_observed = dataset.per_candidate(false);
    for Datum { parses, .. } in &dataset.data {
        heard[parses[0].tableau].push(parses);
        parses.iter().for_each(|parse| is_observed[parse.tableau][parse.candidate] = true);
    }
    // Tiny probabilities are costly to compute. Spend the full budget only on observed forms, and
    // only until some datum has probability 0, which makes the log likelihood −∞ anyway.
    let (mut has_likelihood, mut known) = (true, foldhash::HashMap::default());
    let of_tableau = |(index, heard): (usize, &Vec<&Vec<Parse>>)| {
        watcher.progress(index as u64, Some(count as u64))?;
        let budget = |candidate: usize| match is_observed[index][candidate] && has_likelihood {
            true => MOST_WORK,
            false => MOST_WORK / 4 / count,
        };
        let tableau = dataset.tableaux[index].view();
        let entry = known.entry((key(&tableau), &is_observed[index]));
        let shares = entry.or_insert_with(|| integrator.probabilities(&tableau, budget));
        let Some(shares) = shares.clone() else { return Ok(Vec::new()) };
        let is_lost = |parse: &Parse| parse.tableau == index && shares[parse.candidate] == 0.0;
        has_likelihood &= !heard.iter().any(|parses| parses.iter().all(is_lost));
        Ok(shares)
    };
    heard.iter().enumerate().map(of_tableau).collect()
}

/// A hash key that is equal for tableaux with the same marks, which many files repeat.
fn key<'a>(tableau: &Tableau<'a>) -> (usize, &'a [u8]) {
    (tableau.candidates(), tableau.cells().as_bytes())
}

fn without_noise(
    dataset: &Dataset,
    grammar: &Grammar<'_>,
    watcher: Watcher<'_>,
) -> Result<Vec<Vec<f64>>> {
    let weights: Vec<f64> = grammar.values().iter().map(|&weight| widen(weight)).collect();
    let scratch = &mut vec![0; Grammar::scratch_words(dataset.shape())];
    let of_tableau = |(done, tableau): (u64, &Labelled)| {
        watcher.progress(done, Some(dataset.tableaux.len() as u64))?;
        let (tableau, candidates) = (tableau.view(), tableau.candidates.len());
        if grammar.theory() == Theory::Maxent {
            // Compute in `f64`, so that a rare candidate's probability does not underflow to 0.
            let (mut scores, mut shares) = (vec![0.0; candidates], vec![0.0; candidates]);
            tableau.score(&weights, &mut scores);
            tableau.expect(&scores, &mut shares, scratch)?;
            return Ok(shares);
        }
        let mut shares = vec![0.0; candidates];
        grammar.probabilities(&tableau, 0, &mut Random::new(0), &mut shares, scratch)?;
        Ok(normalised(&shares))
    };
    (0..).zip(&dataset.tableaux).map(of_tableau).collect()
}

fn by_draws(
    tableaux: &[Tableau<'_>],
    grammar: &Grammar<'_>,
    count: u32,
    random: &mut Random,
    watcher: Watcher<'_>,
) -> Result<Vec<Vec<f64>>> {
    if draws::can_share(grammar) {
        return draws::estimate(tableaux, grammar, count as usize, random, watcher);
    }
    let of_tableau = |(done, &tableau): (u64, &Tableau<'_>)| {
        watcher.progress(done, Some(tableaux.len() as u64))?;
        let shape = Structure::<f32>::shape(&tableau);
        let memory = &mut vec![0; Prepared::words(shape.weights, shape.parts, grammar.theory())];
        let prepared = Prepared::new(tableau, grammar.theory(), memory)?;
        let (mut counts, mut scratch) =
            (vec![0; shape.parts], vec![0; Grammar::scratch_words(shape)]);
        grammar.count(&prepared, count, random, &mut counts, &mut scratch)?;
        Ok(counts.iter().map(|&own| f64::from(own) / f64::from(count)).collect())
    };
    (0..).zip(tableaux).map(of_tableau).collect()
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
        watcher.progress(done, Some(dataset.tableaux.len() as u64))?;
        let mut shares = normalised(&shares);
        if let Some(word) = tableau.lattice_under(about.theory) {
            words::by_learner(word, learner, &mut shares)?;
        }
        Ok(shares)
    });
    Ok(Prediction { probabilities: probabilities.collect::<Result<_>>()?, samples: None })
}

/// `shares` renormalised in `f64`, so that three equal shares are 1/3 to full precision.
fn normalised(shares: &[f32]) -> Vec<f64> {
    let total: f64 = shares.iter().map(|&share| f64::from(share)).sum();
    shares.iter().map(|&share| f64::from(share) / total).collect()
}
