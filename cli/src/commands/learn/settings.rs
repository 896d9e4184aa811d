//! The options that are settings of an online learner, under the same names.

use crate::arguments::{finite, non_negative, positive, word};
use rankle::Theory;
use rankle::learn::ranking::{MOST_STAGES, Parse, Rule, Stage};
use rankle::learn::{Choice, Value};
use serde::Serialize;

/// `theory` comes first because it brings defaults, which the others then change.
#[derive(Clone, Default, clap::Args, Serialize)]
#[command(next_help_heading = "Settings")]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// How the values choose [default: that of the learner or file, else ot]
    #[arg(long, value_parser = word::<Theory>())]
    pub theory: Option<String>,
    /// A constant step size, or rate: 0 or more
    #[arg(long, value_name = "P", value_parser = non_negative, allow_negative_numbers = true)]
    pub plasticity: Option<f64>,
    /// gla: up to 10 stages of count:plasticity:noise. The last goes on for ever
    #[arg(long, value_name = "N:P:SD,...", value_parser = stages, conflicts_with_all = ["plasticity", "noise"])]
    #[serde(skip)]
    pub schedule: Option<Stages>,
    /// gla: the standard deviation of the evaluation noise [default: 2; under exponential-hg 0.2, under MaxEnt 0]
    #[arg(long, value_name = "SD", value_parser = non_negative, allow_negative_numbers = true)]
    pub noise: Option<f64>,
    /// gla: the update rule [default: symmetric-all]
    #[arg(long, value_parser = word::<Rule>())]
    pub rule: Option<String>,
    /// gla: how an overt form is interpreted [default: eip]
    #[arg(long, value_parser = word::<Parse>())]
    pub parse: Option<String>,
    /// gla: the standard deviation of a step, as a fraction of the plasticity [default: 0.1]
    #[arg(long, value_parser = non_negative)]
    pub spreading: Option<f64>,
    /// gla: how strongly a constraint that moves is drawn toward zero [default: 0]
    #[arg(long, value_parser = non_negative)]
    pub leak: Option<f64>,
    /// Let weights fall below zero
    #[arg(long)]
    pub allow_negative: bool,
    /// The loss to minimise
    #[arg(long, value_parser = ["margin", "slack", "log", "exp"])]
    pub loss: Option<String>,
    /// The weight of the regulariser, above 0; for pa1, pa2 and mira a larger one makes steps smaller
    #[arg(long, value_name = "C", value_parser = positive, allow_negative_numbers = true)]
    pub c: Option<f64>,
    /// mira: how many of the best outputs an update heeds
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    pub k: Option<u32>,
    /// Majority learners: the factor, from 0 to 1, by which an error shrinks a ranking's vote
    #[arg(long, value_parser = finite)]
    pub beta: Option<f64>,
    /// sampled-majority: how fast it forgets, so as to follow a grammar that changes
    #[arg(long, value_parser = non_negative)]
    pub decay: Option<f64>,
    /// How many pairs, or other items, the learner's store holds
    #[arg(long, value_name = "N")]
    pub capacity: Option<u32>,
    /// Any other setting of an online learner; the manual lists them
    #[arg(long, value_name = "NAME=VALUE", value_parser = crate::arguments::rename)]
    #[serde(skip)]
    pub set: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Stages(pub Vec<Stage>);

fn stages(text: &str) -> Result<Stages, String> {
    let stage = |text: &str| match text.split(':').collect::<Vec<_>>()[..] {
        [data, plasticity, noise] => Some(Stage {
            data: data.trim().parse().ok()?,
            plasticity: non_negative(plasticity).ok()? as f32,
            noise: non_negative(noise).ok()? as f32,
        }),
        _ => None,
    };
    let stages = text.split(',').map(|text| {
        stage(text).ok_or(format!("`{text}` is not count:plasticity:noise, as in 22000:2:10"))
    });
    let stages = stages.collect::<Result<Vec<_>, _>>()?;
    if stages.len() > MOST_STAGES {
        Err(format!("a schedule has at most {MOST_STAGES} stages"))
    } else {
        Ok(Stages(stages))
    }
}

/// The options of `arguments` that the user gave, by name.
pub fn given(arguments: &impl Serialize) -> serde_json::Map<String, serde_json::Value> {
    use serde_json::Value::{Array, Bool, Null, Object};
    let Ok(Object(mut fields)) = serde_json::to_value(arguments) else {
        return serde_json::Map::new();
    };
    fields.retain(|_, value| !matches!(value, Null | Bool(false)) && *value != Array(Vec::new()));
    fields
}

impl Settings {
    pub fn theory(&self) -> Option<Theory> {
        self.theory.as_deref().and_then(Theory::named)
    }

    /// Lends `then` the settings that were given, as the library takes them.
    pub fn lend<T>(&self, then: impl FnOnce(&rankle_host::online::Settings<'_>) -> T) -> T {
        let fields = given(self);
        let options = fields.iter().map(|(name, value)| {
            (
                name.as_str(),
                value.as_str().map_or(Value::Number(value.as_f64().unwrap_or(1.0)), Value::Word),
            )
        });
        let others = self.set.iter().map(|(name, value)| {
            (name.as_str(), value.parse().map_or(Value::Word(value), Value::Number))
        });
        let schedule =
            self.schedule.as_ref().map(|Stages(stages)| ("schedule", Value::Stages(stages)));
        let (theory, rest): (Vec<_>, Vec<_>) =
            options.chain(others).partition(|(name, _)| *name == "theory");
        then(&theory.into_iter().chain(schedule).chain(rest).collect::<Vec<_>>())
    }

    /// The name of a setting that is still here.
    pub fn first_name(&self) -> Option<String> {
        self.lend(|settings| settings.first().map(|(name, _)| name.to_string()))
    }
}
