//! The command `compare`: sets of constraints as MaxEnt models of the same data.

use crate::likelihood::statistics::{self, Criteria, RatioTest};
use crate::likelihood::{Likelihood, Priors, Settings};
use crate::{Dataset, Error, Note, Result, Watcher, notation};
use serde::Serialize;
use std::borrow::Cow;

/// Which further models to fit, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Lists of constraints, with commas. The first model is also fitted without each list.
    pub without: Vec<String>,
    /// The priors of all models.
    pub priors: Priors,
    /// Whether a weight may fall below 0.
    pub allow_negative: bool,
}

/// How well each model fits.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The models that were given, and then those of [`Options::without`].
    pub models: Vec<Model>,
    /// The first model against each other one that contains it, or that it contains.
    pub tests: Vec<Test>,
    /// The names of the pairs that have no test, since neither model contains the other.
    #[serde(skip)]
    pub untested: Vec<[String; 2]>,
    /// Remarks, and every reason not to trust the result.
    pub notes: Vec<Note>,
}

/// One fitted model.
#[derive(Clone, Debug, Serialize)]
pub struct Model {
    /// Its name.
    pub name: String,
    /// The names of its constraints.
    pub constraints: Vec<String>,
    /// Their weights.
    pub values: Vec<f64>,
    /// The log likelihood of the data, without the prior.
    pub log_likelihood: f64,
    /// Its information criteria.
    #[serde(flatten)]
    pub criteria: Criteria,
}

/// A likelihood-ratio test of two models.
#[derive(Clone, Debug, Serialize)]
pub struct Test {
    /// The name of the one with more constraints.
    pub larger: String,
    /// The name of the other.
    pub smaller: String,
    /// The outcome.
    #[serde(flatten)]
    pub ratio: RatioTest,
}

/// Fits each of the named `datasets`, which must have the same data, and tests the first against
/// the others.
pub fn compare(
    datasets: &[(String, Dataset)],
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Comparison> {
    let first = datasets.first().filter(|_| datasets.len() + options.without.len() > 1);
    let mend = "give another file, or <option:without>";
    let (_, first) =
        first.ok_or_else(|| Error::usage("there are no two models to compare", mend))?;
    let settings = |dataset| -> Result<Settings> {
        Ok(Settings { allow_negative: options.allow_negative, ..options.priors.settings(dataset)? })
    };
    let mut plans = Vec::new();
    for (name, dataset) in datasets {
        let named = |error: Error| error.in_file(name.as_ref());
        dataset.require_data().map_err(named)?;
        if !dataset.has_counts() {
            let cause = "the frequencies are not whole numbers, and comparing models takes counts";
            return Err(named(Error::input(cause, "give how many times each form was observed")));
        }
        statistics::require_same_data(first, dataset).map_err(named)?;
        plans.push((name.clone(), Cow::Borrowed(dataset), settings(dataset)?));
    }
    for list in &options.without {
        let (dropped, whole) = (notation::constraints(list, first)?, settings(first)?);
        let kept: Vec<usize> =
            (0..first.constraints.len()).filter(|index| !dropped.contains(index)).collect();
        let priors = kept.iter().map(|&constraint| whole.prior(constraint)).collect();
        let narrow = Cow::Owned(first.restricted(&kept)?);
        plans.push((format!("without {list}"), narrow, Settings { priors, ..whole }));
    }

    let (mut models, mut notes) = (Vec::new(), Vec::from_iter(statistics::note_on_counts(first)));
    for (name, dataset, settings) in &plans {
        let optimum = Likelihood::of(dataset)?.maximise(settings, watcher)?;
        if !optimum.stop.converged() {
            notes.push(Note::doubt(format!("for {name}, {}", optimum.stop)));
        }
        let parameters = dataset.constraints.len();
        models.push(Model {
            name: name.clone(),
            constraints: dataset.names().into_iter().map(String::from).collect(),
            values: optimum.weights,
            log_likelihood: optimum.log_likelihood,
            criteria: Criteria::new(dataset, optimum.log_likelihood, parameters)
                .expect("the frequencies are counts"),
        });
    }
    let (mut tests, mut untested) = (Vec::new(), Vec::new());
    for other in 1..models.len() {
        let mut pair = [0, other].map(|index| (&*plans[index].1, &models[index]));
        pair.sort_by_key(|(_, model)| model.constraints.len());
        let [narrow, wide] = pair.map(|(dataset, model)| (dataset, model.log_likelihood));
        let [smaller, larger] = pair.map(|(_, model)| model.name.clone());
        match statistics::ratio_test(wide, narrow)? {
            Some(ratio) => tests.push(Test { larger, smaller, ratio }),
            None => untested.push([larger, smaller]),
        }
    }
    Ok(Comparison { models, tests, untested, notes })
}
