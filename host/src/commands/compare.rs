//! The command `compare`: sets of constraints as MaxEnt models of the same data.

use super::options;
use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use rankle::learn::Choice;
use rankle_data::source::Source;
use rankle_data::{Dataset, Error, Input, Note, Order, Result, Watcher, notation};
use rankle_learn::likelihood::mixed::{self, Effect, Grouping, Mixed};
use rankle_learn::likelihood::statistics::{self, Criteria, RatioTest};
use rankle_learn::likelihood::{Optimum, Priors, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Which further models to fit, and how.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Also fit the first file without these constraints. Each use adds a model.
    #[schemars(extend("heading" = "Models", "format" = "names", "hyphens" = true))]
    pub without: Vec<String>,
    /// The priors of all models.
    #[serde(flatten)]
    pub priors: Priors,
    /// Let weights fall below zero.
    pub allow_negative: bool,
    /// Give each speaker, each item or both a deviation from the weights [default: those that the data name]
    #[serde(deserialize_with = "options::groupings")]
    #[schemars(schema_with = "options::groupings_schema", extend("value" = "BY,..."))]
    pub random: Option<Vec<Grouping>>,
}

/// How well each model fits.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The models that were given, and then those of [`Options::without`].
    pub models: Vec<Model>,
    /// A likelihood-ratio test for each pair of nested models.
    pub tests: Vec<Test>,
    /// The names of each non-nested, and so untested, pair of models that includes the first model.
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
    /// How speakers or items deviate from its weights.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub random_effects: Vec<Effect>,
}

/// A likelihood-ratio test of two models.
#[derive(Clone, Debug, Serialize)]
pub struct Test {
    /// The name of the one with more constraints.
    pub larger: String,
    /// The name of the nested model, which has fewer constraints.
    pub smaller: String,
    /// The outcome.
    #[serde(flatten)]
    pub ratio: RatioTest,
}

/// Fits each of the named `datasets`, which must have the same data, and tests each nested pair.
pub fn compare(
    datasets: &[(String, Dataset)],
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Comparison> {
    let first = datasets.first().filter(|_| datasets.len() + options.without.len() > 1);
    let mend = "give another file, or <option:without>";
    let (_, first) =
        first.ok_or_else(|| Error::usage("there are no two models to compare", mend))?;
    datasets
        .iter()
        .try_for_each(|(_, dataset)| dataset.require_countable(rankle::Theory::Maxent))?;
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

    let mut notes = Vec::from_iter(statistics::note_on_counts(first));
    let random = groupings(datasets, options, &mut notes)?;
    let mut fitter = Fitter { random, watcher, notes };
    let models: Vec<Model> = plans.iter().map(|plan| fitter.fit(plan)).collect::<Result<_>>()?;
    let (mut tests, mut untested) = (Vec::new(), Vec::new());
    for one in 0..models.len() {
        for other in one + 1..models.len() {
            let mut pair = [one, other].map(|index| (&plans[index], &models[index]));
            pair.order_by_key(|(_, model)| model.constraints.len());
            let [smaller, larger] = pair.map(|(_, model)| model.name.clone());
            match fitter.test(pair[1], pair[0])? {
                Some(ratio) => tests.push(Test { larger, smaller, ratio }),
                None => untested.extend((one == 0).then_some([larger, smaller])),
            }
        }
    }
    Ok(Comparison { models, tests, untested, notes: fitter.notes })
}

/// All that `compare` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    /// Files with the same candidates and frequencies under other constraints or, with <option:rules>,
    /// other rules for the same words.
    #[schemars(extend("positional" = true, "value" = "OTHER", "needed" = "without"))]
    others: Vec<Input>,
    #[serde(flatten)]
    options: Options,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let Self { source, others, options } = self;
        source.refuse_grammar("compare")?;
        client.watcher.begin("reading");
        let (mut datasets, mut notes) = (Vec::new(), Vec::new());
        for file in [source.constraints_file()].into_iter().chain(&others) {
            let loaded = source.with_constraints(file).read()?;
            datasets.push((file.name().display().to_string(), loaded.dataset));
            notes.extend(loaded.notes);
        }
        notes.dedup();
        client.watcher.begin("fitting");
        Ok(client.reply(compare(&datasets, &options, client.watcher)?, notes, Vec::new()))
    }
}

impl Outcome for Comparison {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        super::draw::compare::draw(screen, self);
    }
}

/// The groupings for random effects: those of `options`, or else the default for the largest model.
/// It fails if the files differ in their speakers or items.
fn groupings(
    datasets: &[(String, Dataset)],
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Vec<Grouping>> {
    let sizes = datasets.iter().map(|(_, dataset)| dataset).rev();
    let widest = sizes.max_by_key(|dataset| dataset.constraints.len()).expect("there is a model");
    let random = options.random.clone().map_or_else(|| Grouping::suited(widest, notes), Ok)?;
    for &by in &random {
        let tokens = |dataset: &Dataset| {
            let mut tokens = BTreeMap::<_, f64>::new();
            for datum in &dataset.data {
                let key = (by.member(dataset, datum).to_owned(), datum.parses[0].tableau);
                *tokens.entry(key).or_default() += datum.frequency;
            }
            tokens
        };
        let first = tokens(&datasets[0].1);
        if let Some((name, _)) = datasets[1..].iter().find(|(_, other)| tokens(other) != first) {
            let cause = format!("its {}s are not the first file's", by.name());
            let mend = "give every file the same ones, or pool them with <option:random=none>";
            return Err(Error::input(cause, mend).in_file(name.as_ref()));
        }
    }
    Ok(random)
}

/// A model's name, its data and how to fit it.
type Plan<'a> = (String, Cow<'a, Dataset>, Settings);

struct Fitter<'a> {
    random: Vec<Grouping>,
    watcher: Watcher<'a>,
    notes: Vec<Note>,
}

impl Fitter<'_> {
    fn fit(&mut self, (name, dataset, settings): &Plan<'_>) -> Result<Model> {
        let (optimum, random_effects) = mixed::fit(dataset, &self.random, settings, self.watcher)?;
        self.check(name, &optimum);
        let parameters = dataset.constraints.len() * (1 + random_effects.len());
        Ok(Model {
            name: name.clone(),
            constraints: dataset.names().into_iter().map(String::from).collect(),
            values: optimum.weights,
            log_likelihood: optimum.log_likelihood,
            criteria: Criteria::new(dataset, optimum.log_likelihood, parameters)
                .expect("the frequencies are counts"),
            random_effects,
        })
    }

    /// The likelihood-ratio test of two models, if they are nested.
    ///
    /// With random effects, the smaller model is refitted with deviations on all the larger's
    /// constraints, so that only the population's weights are tested. Otherwise mere variation
    /// among speakers would make a constraint look significant.
    fn test(
        &mut self,
        ((_, wide, wide_settings), larger): (&Plan<'_>, &Model),
        ((name, narrow, settings), smaller): (&Plan<'_>, &Model),
    ) -> Result<Option<RatioTest>> {
        let Some(embedding) = statistics::nesting(wide, narrow)? else { return Ok(None) };
        let degrees = statistics::added_dimensions(wide, narrow);
        if self.random.is_empty() {
            return Ok(RatioTest::new(larger.log_likelihood - smaller.log_likelihood, degrees));
        }
        let (mut mixed, effects) =
            (Mixed::of(wide, &self.random, self.watcher)?, &larger.random_effects);
        let correction = mixed.correction(wide_settings, &larger.values, effects, &embedding)?;
        let settings = Settings { start: smaller.values.clone(), ..settings.clone() };
        let within = mixed.maximise_within(&embedding, &settings, effects)?;
        self.check(name, &within);
        // The test is one-sided if the null hypothesis puts weights on their lower bound of 0. That is so
        // when the larger model adds constraints, but not when it splits one in two.
        let one_sided = !settings.allow_negative
            && degrees == larger.values.len() - smaller.values.len()
            && statistics::includes(wide, narrow)?.is_some();
        let test = RatioTest::new(larger.log_likelihood - within.log_likelihood, degrees);
        Ok(test.map(|test| test.corrected(correction, one_sided)))
    }

    fn check(&mut self, name: &str, optimum: &Optimum) {
        if !optimum.stop.converged() {
            self.notes.push(Note::doubt(format!("for {name}, {}", optimum.stop)));
        }
    }
}
