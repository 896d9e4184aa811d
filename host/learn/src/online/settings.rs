//! The settings that a user gave, by name.

use super::Declared;
use indexmap::IndexMap;
use rankle::learn::ranking::Stage;
use rankle::learn::{Choice, Range, Settable, Value};
use rankle_data::Order;
use rankle_data::Result;

/// The value of one setting: a [`Value`] that owns its contents.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// A number. A switch is 0 or 1.
    Number(f64),
    /// The name of a [`Choice`].
    Word(String),
    /// The stages of a schedule.
    Stages(Vec<Stage>),
}

impl Setting {
    /// Parses `text` as a [`Setting::Number`] if possible, and else keeps it as a [`Setting::Word`].
    pub fn parse(text: &str) -> Self {
        text.trim().parse().map_or_else(|_| Self::Word(text.to_owned()), Self::Number)
    }

    /// The name of `choice`.
    pub fn of(choice: impl Choice) -> Self {
        Self::Word(choice.name().to_owned())
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Word(word) => Value::Word(word),
            Self::Stages(stages) => Value::Stages(stages),
        }
    }
}

/// Settings of a learner, such as `theory`, `plasticity` and `allow-negative`. The learner checks
/// their ranges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(IndexMap<String, Setting>);

impl Settings {
    /// Sets `name`, replacing any earlier value.
    pub fn set(&mut self, name: &str, setting: Setting) {
        self.0.insert(name.to_owned(), setting);
    }

    /// Sets `name`, unless it has a value already.
    pub fn fill(&mut self, name: &str, setting: Setting) {
        self.0.entry(name.to_owned()).or_insert(setting);
    }

    /// The names of the settings that have a value.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether `name` has a value.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The value of `name`, if it is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        let Setting::Number(number) = self.0.get(name)? else { return None };
        Some(*number)
    }

    /// Whether the switch `name` is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.number(name) == Some(1.0)
    }

    /// The value of `name`, if it names a `C`.
    pub fn choice<C: Choice>(&self, name: &str) -> Option<C> {
        self.0.get(name)?.value().choice().ok()
    }

    /// Fails if the setting `declared` has a value outside its range. The error names `learner`.
    pub fn check(&self, learner: &str, declared: &Declared) -> Result<()> {
        let Some(value) = self.0.get(declared.name).map(Setting::value) else { return Ok(()) };
        let is_in_range = match (declared.range, value) {
            (Range::Words(words), Value::Word(word)) => words.contains(&word),
            (Range::Switch, _) => value.switch().is_ok(),
            (range, _) => value.real().and_then(|real| real.check(range)).is_ok(),
        };
        if is_in_range { Ok(()) } else { Err(declared.refuse(learner, value)) }
    }

    /// The stages of the `schedule`.
    pub fn schedule(&self) -> Option<&[Stage]> {
        let Setting::Stages(stages) = self.0.get("schedule")? else { return None };
        Some(stages)
    }

    /// All the settings, in the order in which they apply. `loss`, `theory` and `schedule` come first,
    /// since each changes the defaults or the validity of later ones.
    pub fn list(&self) -> Vec<(&str, Value<'_>)> {
        let mut list: Vec<_> = self.names().zip(self.0.values().map(Setting::value)).collect();
        list.order_by_key(|&(name, _)| (name != "loss", name != "theory", name != "schedule"));
        list
    }
}
