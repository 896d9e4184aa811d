//! What to learn with, and which learner suits the data if the user names none.

use super::{Algorithm, Options};
use crate::commands::options;
use rankle::Theory;
use rankle::learn::Choice;
use rankle::structure::Loss;
use rankle_data::dataset::Parse;
use rankle_data::{Dataset, Error, Note, Result};
use rankle_learn::analysis::ranking::{Faithful, bounded, with_fixed};
use rankle_learn::batch::{CostTable, Trainer};
use rankle_learn::likelihood::mixed::Grouping;
use rankle_learn::online::{self, Model};
use std::ops::{Deref, DerefMut};

/// Where learning starts.
#[derive(Clone, Debug, Default)]
pub(super) enum Start {
    /// At the learner's default start.
    #[default]
    Usual,
    /// At the values of the dataset's stored grammar, whatever its theory.
    Stored,
    /// At a value for each constraint, in file order.
    Values(Vec<f64>),
    /// With markedness above faithfulness: at these two values, or else at two that suit the theory.
    MarkednessFirst(Faithful, Option<[f64; 2]>),
    /// With the learner in a snapshot.
    Model(Model),
}

impl Start {
    fn new(given: &Options, dataset: &Dataset) -> Result<Self> {
        let levels = match given.markedness_first.as_deref() {
            None | Some([]) => None,
            Some(&[markedness, faithfulness]) => Some([markedness, faithfulness]),
            Some(_) => {
                let cause = "<option:markedness-first> takes two values";
                return Err(Error::usage(
                    cause,
                    "give that of markedness and that of faithfulness, such as 100,0",
                ));
            }
        };
        let faithful =
            options::faithful(given.faithfulness.as_deref(), given.kinds.as_ref(), dataset)?;
        Ok(match (&given.model, &given.values) {
            (Some(file), _) => Self::Model(Model::read(file, given.rename.clone())?),
            (_, Some(values)) => Self::Values(values.in_order(dataset)?),
            _ if given.starts_from_stored => Self::Stored,
            _ if given.markedness_first.is_some() || faithful.is_some() => {
                Self::MarkednessFirst(faithful.unwrap_or_default(), levels)
            }
            _ => Self::Usual,
        })
    }
}

/// The [`Options`], to which it dereferences, with their files read and their names looked up.
#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    options: Options,
    /// Where learning starts.
    pub start: Start,
    /// The table in the file `cost`.
    pub cost_table: Option<CostTable>,
    /// The rankings in the file `a_priori`, each a higher and a lower constraint.
    pub a_priori_pairs: Vec<[u32; 2]>,
}

impl Deref for Plan {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

impl DerefMut for Plan {
    fn deref_mut(&mut self) -> &mut Options {
        &mut self.options
    }
}

impl Plan {
    pub(super) fn new(given: &Options, dataset: &Dataset) -> Result<Self> {
        Ok(Self {
            options: given.clone(),
            start: Start::new(given, dataset)?,
            cost_table: given.cost.as_ref().map(CostTable::read).transpose()?,
            a_priori_pairs: options::a_priori(given.a_priori.as_ref(), dataset)?,
        })
    }

    /// For each datum, the cost of each candidate. It is empty without a table of costs.
    pub(super) fn costs(&self, dataset: &Dataset) -> Result<Vec<Vec<f32>>> {
        self.cost_table.as_ref().map_or(Ok(Vec::new()), |table| table.of_data(dataset))
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    pub(super) fn model(&self) -> Option<&Model> {
        let Start::Model(model) = &self.start else { return None };
        Some(model)
    }

    /// Whether the option `random` asks for random effects.
    pub(super) fn asks_for_deviations(&self) -> bool {
        self.random.as_ref().is_some_and(|groupings| !groupings.is_empty())
    }

    /// The groupings that get random effects in a MaxEnt fit. With `by` the default is none, since
    /// the pooled weights best predict a new speaker.
    pub(super) fn groupings(
        &self,
        dataset: &Dataset,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Grouping>> {
        match &self.random {
            Some(groupings) => Ok(groupings.clone()),
            None if self.by.is_some() => Ok(Vec::new()),
            None => Grouping::suited(dataset, notes),
        }
    }

    /// The values to start from, if the user gave any.
    pub(super) fn values(&self, dataset: &Dataset) -> Result<Option<Vec<f32>>> {
        match &self.start {
            Start::Usual | Start::MarkednessFirst(..) | Start::Model(_) => Ok(None),
            Start::Stored => Ok(dataset.stored.as_ref().map(|stored| stored.values.clone())),
            Start::Values(values) => online::values(values, dataset).map(Some),
        }
    }

    /// The fixed rankings: those of the file's grammar and those of `a_priori`.
    pub(super) fn fixed(&self, dataset: &Dataset) -> Vec<[u32; 2]> {
        with_fixed(dataset, &self.a_priori_pairs)
    }

    /// The theory that was asked for, or else that of the file's grammar.
    pub(super) fn theory(&self, dataset: &Dataset) -> Option<Theory> {
        self.settings.choice("theory").or(dataset.stored.as_ref().map(|stored| stored.theory))
    }

    /// Fails if the options name any theory but `theory`, the only one that `learner` supports.
    pub(super) fn require_theory(&self, learner: &str, theory: Theory) -> Result<()> {
        match self.settings.choice::<Theory>("theory").filter(|&given| given != theory) {
            Some(other) => Err(online::wrong_theory(learner, other.name())),
            None => Ok(()),
        }
    }

    /// Fails on a setting that the batch `learner` lacks or that is out of range, and on any option
    /// that is not in `heeded`.
    pub(super) fn check(&self, learner: Algorithm, heeded: &[&str]) -> Result<()> {
        let mut heeded = [heeded, &["theory"]].concat();
        for declared in learner.declared() {
            self.settings.check(learner.name(), &declared)?;
            heeded.push(declared.name);
        }
        self.allow_only(learner.name(), &heeded)
    }

    /// Fails if an option or a setting was given that is not among `heeded`.
    pub(super) fn allow_only(&self, learner: &str, heeded: &[&str]) -> Result<()> {
        let plan = [
            ("values", matches!(self.start, Start::Values(_))),
            ("grammar", matches!(self.start, Start::Stored)),
            ("model", self.model().is_some()),
            ("data", self.data.is_some()),
            ("in-order", self.in_order),
            ("epochs", self.epochs.is_some()),
            ("trace", self.trace.is_some()),
            ("samples", self.samples.is_some()),
            ("sigma2", self.priors.sigma2.is_some()),
            ("priors", self.priors.file.is_some()),
            ("upper-bound", self.priors.upper_bound.is_some()),
            ("cross-validate", self.cross_validate.is_some()),
            ("folds", self.folds.is_some()),
            ("random", self.asks_for_deviations()),
            ("cost", self.cost_table.is_some()),
            ("batch", self.batch),
            ("tolerance", self.tolerance.is_some()),
        ];
        let given = plan.into_iter().filter_map(|(name, is_given)| is_given.then_some(name));
        let mut given: Vec<&str> = given.collect();
        given.extend(self.settings.names());
        let Some(option) = given.into_iter().find(|name| !heeded.contains(name)) else {
            return Ok(());
        };
        let mut error = online::ignored(learner, option);
        if matches!(option, "sigma2" | "priors" | "random") {
            error.mend += "; MaxEnt takes it, with <option:theory=maxent>";
        }
        Err(error)
    }

    /// The learner that was named. Or else one that suits the data and the options, with a note on why.
    pub(super) fn choose(&self, dataset: &Dataset) -> (Algorithm, Option<Note>) {
        match self.learner {
            Some(learner) => (learner.in_batch(self.batch), None),
            None => {
                let (learner, reason) = self.suited(dataset);
                let note = format!("learning with {}, since {reason}", learner.name());
                (learner, Some(Note::remark(note)))
            }
        }
    }

    /// Whether MaxEnt could replace Stochastic OT: no starting values, `samples` or `noise` were given.
    fn leaves_theory_open(&self) -> bool {
        matches!(self.start, Start::Usual) && self.samples.is_none() && !self.settings.has("noise")
    }

    fn suited(&self, dataset: &Dataset) -> (Algorithm, &'static str) {
        use Algorithm::{Batch, Online, StochasticMl};
        let (theory, loss) = (self.theory(dataset), self.settings.choice::<Loss>("loss"));
        let (hidden, varies) = (dataset.has_hidden_structure(), dataset.varies());
        let (online, fixed) = (self.presents_examples(), !self.fixed(dataset).is_empty());
        let is_maxent = theory.is_some_and(Theory::is_maxent);
        let stored = dataset.stored.as_ref();
        let own_noise = stored.filter(|stored| Some(stored.theory) == theory).and_then(|s| s.noise);
        let noise = self.settings.number("noise");
        let is_noisy = noise.or(own_noise.map(f64::from)).map_or(!is_maxent, |noise| noise > 0.0);
        let can_maximise = match is_noisy {
            true => !dataset.needs_lattices(theory.unwrap_or_default()),
            false => is_maxent && !fixed,
        };
        let maximises = varies && can_maximise && !online && !dataset.lacks_inputs();
        let of_the_gla = ["plasticity", "schedule", "rule", "parse", "spreading", "leak"];
        match theory {
            _ if of_the_gla.iter().any(|name| self.settings.has(name)) => {
                (Algorithm::GLA, "the options are its own")
            }
            _ if stored.is_some_and(|stored| stored.factors.contains(&0.0)) => {
                (Algorithm::GLA, "it keeps the values that the file gives no plasticity")
            }
            _ if fixed && !maximises => (Algorithm::GLA, "it keeps the fixed rankings"),
            _ if loss.is_some_and(Loss::has_cost) => {
                (Batch(Trainer::CuttingPlane), "it minimises that loss")
            }
            _ if loss.is_some() => (Algorithm::LBFGS, "it minimises that loss"),
            Some(Theory::Maxent) if !fixed && noise.is_none_or(|noise| noise == 0.0) && !online => {
                (Algorithm::LBFGS, "the theory is MaxEnt")
            }
            _ if noise.is_some() && !maximises => (Algorithm::GLA, "the options are its own"),
            Some(Theory::Maxent) if online && hidden => {
                (Online("pool"), "it learns MaxEnt online from overt forms")
            }
            Some(Theory::Maxent) if online => (Online("sga"), "it learns MaxEnt online"),
            None if hidden && varies && noise.is_none() => (
                if online { Online("pool") } else { Algorithm::LBFGS },
                "some forms have several parses, and some inputs several outputs",
            ),
            None if maximises
                && self.leaves_theory_open()
                && !fixed
                && has_bounded_form(dataset) =>
            {
                (
                    Algorithm::LBFGS,
                    "no ranking gives some observed form, and MaxEnt gives each a share",
                )
            }
            _ if maximises => (StochasticMl, "some inputs have several outputs"),
            Some(theory) if theory != Theory::Ot => (Algorithm::GLA, "it learns under that theory"),
            _ if varies => (Algorithm::GLA, "some inputs have several outputs"),
            _ if hidden => (Online("inconsistency"), "some forms have several parses"),
            _ => (Online("mrcd"), "each input has one output"),
        }
    }
}

/// Whether every parse of some observed form is harmonically bounded.
fn has_bounded_form(dataset: &Dataset) -> bool {
    let mut is_bounded = dataset.per_candidate(false);
    bounded(dataset).iter().for_each(|it| is_bounded[it.loser.tableau][it.loser.candidate] = true);
    let loses = |parse: &Parse| is_bounded[parse.tableau][parse.candidate];
    dataset.data.iter().any(|datum| datum.parses.iter().all(loses))
}
