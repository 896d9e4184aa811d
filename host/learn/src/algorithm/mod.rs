//! The learners by name, online and batch alike.

mod options;

pub use options::linear_settings;

use crate::batch::Trainer;
use crate::online::{self, Declared};
use rankle::Theory;
use rankle::learn::{Choice, Range};
use rankle::structure::Loss;
use rankle_data::choice::one_of;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer, Error};

/// A learner that the option `learner` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// One of [`online::names`], which sees one example at a time.
    Online(&'static str),
    /// A trainer of weights that sees all the data at once.
    Batch(Trainer),
    /// Maximum likelihood under any theory whose outputs vary.
    StochasticMl,
}

impl Algorithm {
    /// The Gradual Learning Algorithm.
    pub const GLA: Self = Self::Online("gla");
    /// L-BFGS, which fits MaxEnt and CRFs.
    pub const LBFGS: Self = Self::Batch(Trainer::Lbfgs);

    /// Every learner but batch `eg`, which shares its name with online `eg`: see [`Self::in_batch`].
    pub fn all() -> impl Iterator<Item = Self> {
        let trainers = Trainer::NAMES.iter().filter(|(_, trainer)| *trainer != Trainer::Eg);
        let online = online::names().into_iter().map(Self::Online);
        online.chain([Self::StochasticMl]).chain(trainers.map(|&(_, trainer)| Self::Batch(trainer)))
    }

    /// The learner with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|algorithm| algorithm.name() == name)
    }

    /// The batch trainer of the same name if `batch` is set and there is one, else this learner.
    pub fn in_batch(self, batch: bool) -> Self {
        Trainer::named(self.name()).filter(|_| batch).map_or(self, Self::Batch)
    }

    /// Whether it learns a linear model of any structure, and so can train a tagger.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Batch(_)) || online::facts(self.name()).linear.is_some()
    }

    /// The schema of a choice among the learners that can train a tagger.
    pub fn linear_schema(_: &mut SchemaGenerator) -> Schema {
        one_of(Self::all().filter(|it| it.is_linear()).map(Self::name).collect())
    }

    /// The learner's name, as the option `learner` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Online(name) => name,
            Self::Batch(trainer) => trainer.name(),
            Self::StochasticMl => "stochastic-ml",
        }
    }

    /// The settings that this learner takes, each with its range and default.
    pub fn declared(self) -> Vec<Declared> {
        let row = |name, help, range, default: &str| Declared {
            name,
            help,
            range,
            default: default.to_owned(),
        };
        match self {
            Self::Online(name) => online::declared(name),
            Self::StochasticMl => {
                let noise = "The standard deviation of the evaluation noise";
                vec![
                    row(
                        "theory",
                        "The theory; ot with noise is Stochastic OT",
                        Range::any::<Theory>(),
                        "ot",
                    ),
                    row("noise", noise, Range::NON_NEGATIVE, "2"),
                    row("allow-negative", "Let weights fall below zero", Range::Switch, "0"),
                ]
            }
            Self::Batch(trainer) => {
                let loss = trainer.losses()[0].name();
                let c = if self == Self::LBFGS { "1 / sigma2" } else { "1" };
                vec![
                    row("loss", "The loss to minimise", Range::any::<Loss>(), loss),
                    row("c", "The weight of the regulariser", Range::POSITIVE, c),
                    row("allow-negative", "Let weights fall below zero", Range::Switch, "0"),
                ]
            }
        }
    }
}

impl<'de> Deserialize<'de> for Algorithm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| Error::custom(format!("there is no learner `{name}`")))
    }
}

impl JsonSchema for Algorithm {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Algorithm".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        one_of(Self::all().map(Self::name).collect())
    }
}
