//! Every online method behind one trait object, and the settings that it declares.

use super::{Online, Typed};
use rankle::learn::{self, Method, Range, Value, Visitor};
use rankle::{Start, Theory};
use rankle_data::{Error, Result};
use std::sync::LazyLock;

/// One setting of one learner.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// Its name.
    pub name: &'static str,
    /// What it does, in a line.
    pub help: &'static str,
    /// The values that it may take.
    pub range: Range,
    /// Its value, unless it is given another.
    pub default: String,
}

impl Declared {
    /// The error for a `value` out of its range.
    pub(crate) fn refuse(&self, learner: &str, value: Value<'_>) -> Error {
        let Self { name, range, .. } = self;
        let cause = format!("{learner} cannot take <option:{name}={value}>");
        Error::usage(cause, format!("{name} must be {range}"))
    }
}

/// A [`Method`] of any type. These calls are all that is compiled for each type here.
pub(super) trait AnyMethod: Send + Sync {
    fn name(&self) -> &'static str;
    fn theory(&self) -> Theory;
    fn declared(&self) -> Vec<Declared>;
    fn copy(&self) -> Box<dyn AnyMethod>;
    fn configure(&mut self, setting: &str, value: Value<'_>) -> rankle::Result<()>;
    fn words(&self, constraints: usize) -> usize;
    fn begin(&self, start: Start<'_>) -> rankle::Result<Box<dyn Online>>;
}

impl<M: Method> AnyMethod for M {
    fn name(&self) -> &'static str {
        Method::name(self)
    }

    fn theory(&self) -> Theory {
        Method::theory(self)
    }

    fn declared(&self) -> Vec<Declared> {
        let mut declared = Vec::new();
        for setting @ &learn::Setting { name, help, range, .. } in self.settings() {
            let default = (setting.value)(self).to_string();
            declared.push(Declared { name, help, range, default });
        }
        declared
    }

    fn copy(&self) -> Box<dyn AnyMethod> {
        Box::new(*self)
    }

    fn configure(&mut self, setting: &str, value: Value<'_>) -> rankle::Result<()> {
        Method::configure(self, setting, value)
    }

    fn words(&self, constraints: usize) -> usize {
        self.layout(constraints).words()
    }

    fn begin(&self, start: Start<'_>) -> rankle::Result<Box<dyn Online>> {
        let words = Typed::words_needed(self, start.constraints())?;
        Ok(Box::new(Typed::new(*self, start, vec![0; words])?))
    }
}

/// Every learner, with its default settings.
static DEFAULTS: LazyLock<Vec<Box<dyn AnyMethod>>> = LazyLock::new(|| {
    struct List(Vec<Box<dyn AnyMethod>>);

    impl Visitor for List {
        fn visit<M: Method>(&mut self, method: M) {
            self.0.push(Box::new(method));
        }
    }

    let mut list = List(Vec::new());
    learn::each(&mut list);
    list.0
});

/// The names of all online learners.
pub fn names() -> Vec<&'static str> {
    DEFAULTS.iter().map(|method| method.name()).collect()
}

/// The settings of the learner `name`.
pub fn declared(name: &str) -> Vec<Declared> {
    named(name).map_or(Vec::new(), AnyMethod::declared)
}

/// Whether the learner `name` would heed `setting`.
pub fn takes(name: &str, setting: &str) -> bool {
    declared(name).iter().any(|declared| declared.name == setting)
}

pub(super) fn named(name: &str) -> Result<&'static dyn AnyMethod> {
    DEFAULTS.iter().map(Box::as_ref).find(|method| method.name() == name).ok_or_else(|| {
        let mend = format!("pick one of {}", names().join(", "));
        Error::usage(format!("there is no online learner `{name}`"), mend)
    })
}
