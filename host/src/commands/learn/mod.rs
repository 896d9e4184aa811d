//! The command `learn`: a grammar from the data, and how well it fits.
//!
//! [`Options`] name a learner or leave it to be picked. Each family of learners has a module that
//! turns the options into a run and returns a `Trained`. [`learn`] then measures the fit and adds
//! warnings.

mod acquisition;
mod dominance;
mod doubts;
mod going_on;
mod margin;
mod maxent;
mod online;
mod options;
mod outputs;
mod plan;
mod request;
mod runs;
mod speakers;
mod stochastic;
mod tables;
mod trace;

pub use maxent::{Statistics, Uncertainties};
pub use options::Options;
use plan::{Plan, Start};
pub use rankle_learn::adaptation::{Adaptation, Rate, Speaker};
pub use rankle_learn::algorithm::Algorithm;
pub use rankle_learn::online::Settings;
pub(crate) use request::Request;
pub use runs::{Acquired, Predicted, Run, Runs, Spread};
pub use trace::{Step, Trace};

use crate::tableaux::{Tableaux, strata};
use rankle::learn::ranking::Gla;
use rankle::learn::{Choice, Value};
use rankle::structure::Loss;
use rankle::{Grammar, Theory};
use rankle_data::dataset::StoredGrammar;
use rankle_data::{Dataset, Note, Result, Watcher};
use rankle_learn::batch::Trainer;
use rankle_learn::fit::Fit;
use rankle_learn::maths;
use rankle_learn::online::{Checkpoint, Online};
use rankle_learn::predict::{self, Prediction};
use serde::Serialize;

/// What was learnt, and how well it fits.
#[derive(Serialize)]
pub struct Learnt {
    /// The name of the learner.
    pub learner: &'static str,
    /// The name of the theory.
    pub theory: &'static str,
    /// The evaluation noise.
    pub noise: f32,
    /// The value of each constraint.
    pub values: Vec<f64>,
    /// The time that preparing and learning took.
    pub seconds: f64,
    /// The Monte Carlo sample size for each tableau, or `None` if all probabilities are exact.
    pub samples: Option<u32>,
    /// The dataset, and the probability of each candidate.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// How many examples an online learner has seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<u64>,
    /// How many of its training examples an online learner mispredicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistakes: Option<u64>,
    /// Under a ranking, the names in each stratum from the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strata: Option<Vec<Vec<String>>>,
    /// How the predicted probabilities fit the observed frequencies.
    #[serde(flatten)]
    pub fit: Fit,
    /// The final value of the learner's objective function, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<f64>,
    /// The duality gap, which bounds the objective's distance from its minimum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
    /// The statistics of a fit by maximum likelihood.
    #[serde(flatten)]
    pub statistics: Option<Statistics>,
    /// The score on [`Options::test`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Fit>,
    /// For a majority learner, `dominance[i][j]` is the share of its vote that ranks constraint i above j.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dominance: Option<Vec<Vec<f32>>>,
    /// What adapting to each speaker gains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptation: Option<Adaptation>,
    /// A summary of the repeated runs of [`Options::runs`]. The other fields describe the first run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Runs>,
    /// The examples that [`Options::trace`] asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// Remarks, and every reason not to trust the result.
    pub notes: Vec<Note>,
    /// The learner itself or, after a batch trainer, an online one that starts from its result.
    #[serde(skip)]
    pub model: Box<dyn Online>,
    /// The learning curve. It is empty after a batch trainer.
    #[serde(skip)]
    pub curve: Vec<Checkpoint>,
}

/// Learns a grammar from the data of `dataset`.
pub fn learn(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Learnt> {
    let mut notes = Vec::new();
    let plan = speakers::prefer_maxent(Plan::new(options, dataset)?);
    let plan = &acquisition::settle(plan, dataset, &mut notes)?;
    let mut learnt = once(dataset, plan, watcher)?;
    learnt.notes.splice(..0, notes);
    learnt.notes.extend(acquisition::reversal(&learnt, &plan.a_priori_pairs));
    learnt.runs =
        plan.runs.map(|count| Runs::of(&learnt, count, dataset, plan, watcher)).transpose()?;
    speakers::adapt(&mut learnt, plan.clone(), watcher)?;
    Ok(learnt)
}

/// Trains once, and measures the fit.
fn once(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Learnt> {
    let mut dataset = dataset.clone();
    let mut trained = match dataset.lacks_inputs() {
        true => outputs::train(&mut dataset, plan, watcher),
        false => train(&dataset, plan, watcher),
    }?;
    trained.list_likeliest(&mut dataset, watcher)?;
    Learnt::new(dataset, trained, plan, watcher)
}

impl Learnt {
    fn new(dataset: Dataset, trained: Trained, plan: &Plan, watcher: Watcher<'_>) -> Result<Self> {
        let fit = Fit::new(&dataset, &trained.prediction.probabilities);
        let doubts = doubts::of(&dataset, &trained, &fit)?;
        let Trained { learner, model, values, prediction, curve, statistics, mut notes, .. } =
            trained;
        let (about, rounded) = (model.about(), model.values());
        let progress = curve.last().map(|_| about.progress);
        let test = plan
            .test
            .as_ref()
            .map(|file| maxent::test(file, &dataset, &*model, plan, &mut notes, watcher));
        let test = test.transpose()?;
        let strata = (about.theory == Theory::Ot).then(|| strata(&dataset, &values));
        let dominance = dominance::of(&*model, &dataset, plan, watcher)?;
        let (samples, grammar) =
            (prediction.samples, Grammar::new(about.theory, &rounded)?.with_noise(about.noise)?);
        let tableaux = Tableaux::evaluated(dataset, grammar, about.is_grammar, prediction)?;
        notes.extend(doubts.into_iter().chain(tableaux.doubts()));
        Ok(Self {
            learner,
            theory: about.theory.name(),
            noise: about.noise,
            values,
            seconds: trained.seconds,
            samples,
            tableaux,
            data: progress.map(|progress| progress.data),
            mistakes: progress.map(|progress| progress.mistakes),
            strata,
            fit,
            objective: trained.objective,
            gap: trained.gap,
            statistics,
            test,
            dominance,
            adaptation: None,
            runs: None,
            trace: trained.trace,
            notes,
            model,
            curve,
        })
    }

    /// The theory's name in full, as in "Noisy Harmonic Grammar".
    pub fn theory_in_full(&self) -> &'static str {
        match (self.model.about().theory, self.noise > 0.0) {
            (Theory::Ot, false) => "Optimality Theory",
            (Theory::Ot, true) => "Stochastic Optimality Theory",
            (Theory::Hg, false) => "Harmonic Grammar",
            (Theory::Hg, true) => "Noisy Harmonic Grammar",
            (Theory::LinearOt, _) => "Linear Optimality Theory",
            (Theory::PositiveHg, _) => "Positive Harmonic Grammar",
            (Theory::ExponentialHg, _) => "Exponential Harmonic Grammar",
            (Theory::Maxent, _) => "MaxEnt",
            (Theory::ExponentialMaxent, _) => "Exponential MaxEnt",
        }
    }

    /// The grammar, as a file holds it.
    pub fn grammar(&self) -> StoredGrammar {
        let about = self.model.about();
        let mut grammar = StoredGrammar {
            theory: about.theory,
            noise: Some(about.noise),
            values: self.model.values(),
            ..StoredGrammar::default()
        };
        if let Some(gla) = self.model.typed::<Gla>() {
            let (factors, fixed) = gla.given().expect("a learner has all its words");
            (grammar.leak, grammar.fixed) = (gla.method().leak, fixed.to_vec());
            if factors.iter().any(|&factor| factor != 1.0) {
                grammar.factors = factors.to_vec();
            }
        }
        grammar
    }

    /// The snapshot from which learning can go on, and a pack can start.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        self.model.save(&self.tableaux.dataset.names().as_slice())
    }
}

/// The result of training, before the fit is measured. The fields are those of [`Learnt`].
struct Trained {
    learner: &'static str,
    model: Box<dyn Online>,
    values: Vec<f64>,
    prediction: Prediction,
    seconds: f64,
    curve: Vec<Checkpoint>,
    trace: Option<Trace>,
    objective: Option<f64>,
    gap: Option<f64>,
    statistics: Option<Statistics>,
    notes: Vec<Note>,
}

impl Trained {
    /// A result with the name and the values of `model`, and no statistics or notes.
    fn new(model: Box<dyn Online>, prediction: Prediction, seconds: f64) -> Self {
        Self {
            learner: model.about().name,
            values: model.values().into_iter().map(maths::widen).collect(),
            model,
            prediction,
            seconds,
            curve: Vec::new(),
            trace: None,
            objective: None,
            gap: None,
            statistics: None,
            notes: Vec::new(),
        }
    }

    /// For inputs whose candidates are a lattice, lists those that the learnt grammar prefers, and
    /// redoes the prediction for the new lists.
    fn list_likeliest(&mut self, dataset: &mut Dataset, watcher: Watcher<'_>) -> Result<()> {
        let (about, values) = (self.model.about(), self.model.values());
        if dataset.needs_lattices(about.theory) && self.prediction.samples.is_none() {
            dataset.list_likeliest(&Grammar::new(about.theory, &values)?)?;
            self.prediction = match about.theory {
                Theory::Maxent if about.is_grammar => predict::by_weights(dataset, &self.values),
                _ => predict::by_learner(dataset, &*self.model, None, 0, watcher),
            }?;
        }
        Ok(())
    }

    /// Puts `notes` before the result's own.
    fn with_notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        self.notes.splice(..0, notes);
        self
    }
}

/// Trains on the tableaux of `dataset`.
fn train(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Trained> {
    dataset.require_data()?;
    if plan.model().is_some() && matches!(plan.learner, None | Some(Algorithm::Online(_))) {
        return going_on::train(dataset, plan, watcher);
    }
    let (learner, reason) = plan.choose(dataset);
    let loss = plan.settings.choice("loss");
    let trained = match learner {
        Algorithm::Online(name) => online::train(name, dataset, plan, watcher)
            .and_then(|trained| margin::finish(trained, dataset, plan, watcher)),
        Algorithm::StochasticMl => stochastic::train(dataset, plan, watcher),
        Algorithm::Batch(Trainer::Lbfgs) if matches!(loss, None | Some(Loss::Log)) => {
            maxent::train(dataset, plan, watcher)
        }
        Algorithm::Batch(trainer) => margin::train(trainer, dataset, plan, watcher),
    }?;
    let keeps = matches!(learner, Algorithm::GLA | Algorithm::StochasticMl);
    let unkept = (!keeps && !plan.fixed(dataset).is_empty()).then(|| {
        Note::doubt(format!("{} does not keep the fixed rankings; gla does", learner.name()))
    });
    Ok(trained.with_notes(reason.into_iter().chain(unkept)))
}

/// The online learner `name`, starting from the weights that a batch trainer found.
fn model_at(name: &str, allow_negative: bool, weights: &[f64]) -> Result<Box<dyn Online>> {
    let weights: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
    let sign = [("allow-negative", Value::Number(allow_negative.into()))];
    rankle_learn::online::begin(name, &sign, rankle::Start::at(&weights))
}
