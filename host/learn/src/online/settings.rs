//! The settings that a user gave, by name.

use super::Declared;
use indexmap::IndexMap;
use rankle::learn::ranking::Stage;
use rankle::learn::{Choice, Range, Settable, Value};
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
    /// The number that `text` spells, or else the word.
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

/// Settings of a learner, such as `theory`, `plasticity` and `allow-negative`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(IndexMap<String, Setting>);

impl Settings {
    /// Sets one.
    pub fn set(&mut self, name: &str, setting: Setting) {
        self.0.insert(name.to_owned(), setting);
    }

    /// Sets one, unless it has been given.
    pub fn fill(&mut self, name: &str, setting: Setting) {
        self.0.entry(name.to_owned()).or_insert(setting);
    }

    /// The names of those that have been given.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether this one has been given.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// This one, if it is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        let Setting::Number(number) = self.0.get(name)? else { return None };
        Some(*number)
    }

    /// Whether this switch is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.number(name) == Some(1.0)
    }

    /// This one, if it is the name of a `C`.
    pub fn choice<C: Choice>(&self, name: &str) -> Option<C> {
        self.0.get(name)?.value().choice().ok()
    }

    /// Fails if the setting that `learner` has `declared` was given out of its range.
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

    /// All of them, in the order in which they apply. A theory and a schedule come first, since they
    /// bring defaults that the others then change.
    pub fn list(&self) -> Vec<(&str, Value<'_>)> {
        let mut list: Vec<_> = self.names().zip(self.0.values().map(Setting::value)).collect();
        list.sort_by_key(|&(name, _)| (name != "theory", name != "schedule"));
        list
    }
}
