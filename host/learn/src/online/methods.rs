//! Every online method behind one trait object, and the settings that it declares.

use super::{Online, Typed};
use rankle::learn::{self, Facts, Method, Range, Value, Visitor};
use rankle::{Start, Theory};
use rankle_data::{Error, Result};
use std::sync::LazyLock;

/// One setting of one learner.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// The setting's name, such as `plasticity`.
    pub name: &'static str,
    /// A one-line description of the setting.
    pub help: &'static str,
    /// The values that it may take.
    pub range: Range,
    /// Its default value.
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

/// The object-safe part of [`Method`], so that code which uses it is compiled once for all methods.
pub(super) trait AnyMethod: Send + Sync {
    fn name(&self) -> &'static str;
    fn theory(&self) -> Theory;
    fn facts(&self) -> Facts;
    fn each_setting(&self, visit: &mut dyn FnMut(&'static str, &'static str, Range, Value<'_>));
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

    fn facts(&self) -> Facts {
        Method::facts(self)
    }

    fn each_setting(&self, visit: &mut dyn FnMut(&'static str, &'static str, Range, Value<'_>)) {
        self.settings().for_each(|it| visit(it.name, it.help, it.range, (it.value)(self)));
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

impl dyn AnyMethod + '_ {
    /// The method's settings, each with its current value in the field `default`.
    pub(super) fn declared(&self) -> Vec<Declared> {
        let mut declared = Vec::new();
        self.each_setting(&mut |name, help, range, value| {
            declared.push(Declared { name, help, range, default: value.to_string() });
        });
        declared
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
    named(name).map_or(Vec::new(), |method| method.declared())
}

/// The facts about the learner `name`, or the defaults if no online learner has that name.
pub fn facts(name: &str) -> Facts {
    named(name).map_or(Facts::DEFAULT, AnyMethod::facts)
}

/// Whether the learner `name` has `setting`.
pub fn takes(name: &str, setting: &str) -> bool {
    declared(name).iter().any(|declared| declared.name == setting)
}

pub(super) fn named(name: &str) -> Result<&'static dyn AnyMethod> {
    DEFAULTS.iter().map(Box::as_ref).find(|method| method.name() == name).ok_or_else(|| {
        let mend = format!("pick one of {}", names().join(", "));
        Error::usage(format!("there is no online learner `{name}`"), mend)
    })
}
