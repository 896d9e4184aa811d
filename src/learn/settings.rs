//! Settings by name, as the command line and the language bindings give them.
//!
//! A learner declares its settings once, with [`settings!`](crate::settings).

use super::Method;
use super::ranking::{MOST_STAGES, Schedule, Stage};
use crate::error::ensure;
use crate::memory::Assured;
use crate::names::Choice;
use crate::{Error, Result};
use core::fmt;

/// The value of a real setting that the learner is to choose for itself. Its name is `auto`.
pub const AUTO: f32 = f32::MIN;

/// The value of one setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number. A switch is 0 or 1.
    Number(f64),
    /// The name of a [`Choice`], or `auto`.
    Word(&'a str),
    /// The stages of a schedule.
    Stages(&'a [Stage]),
}

impl Value<'_> {
    /// The value as a finite number.
    pub fn real(self) -> Result<f32> {
        let Self::Number(number) = self else { return Err(Error::BadSetting) };
        ensure((number as f32).is_finite(), Error::NotFinite)?;
        Ok(number as f32)
    }

    /// The value as a whole number.
    pub fn count(self) -> Result<u32> {
        match self {
            Self::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
            _ => Err(Error::BadSetting),
        }
    }

    /// The value as one of a set of names.
    pub fn choice<C: Choice>(self) -> Result<C> {
        match self {
            Self::Word(name) => C::named(name).ok_or(Error::BadSetting),
            _ => Err(Error::BadSetting),
        }
    }

    /// The value as a switch.
    pub fn switch(self) -> Result<bool> {
        let count = self.count()?;
        ensure(count <= 1, Error::BadSetting).map(|()| count == 1)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // An `f32` is shown as it was typed: 0.1, and not 0.10000000149.
            Self::Number(number) if f64::from(number as f32) == number && number.abs() < 1e7 => {
                (number as f32).fmt(formatter)
            }
            Self::Number(number) => number.fmt(formatter),
            Self::Word(word) => formatter.write_str(word),
            Self::Stages(stages) => stages.iter().enumerate().try_for_each(|(index, stage)| {
                let comma = if index > 0 { "," } else { "" };
                write!(formatter, "{comma}{}:{}:{}", stage.data, stage.plasticity, stage.noise)
            }),
        }
    }
}

/// The values that a setting may take. It displays as words that can follow "must be".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// Finite numbers above 0.
    Reals {
        /// Whether 0 is allowed too.
        zero: bool,
        /// Whether the number must be below 1.
        fraction: bool,
        /// Whether [`AUTO`] is allowed too.
        auto: bool,
    },
    /// Whole numbers.
    Counts {
        /// The smallest allowed value.
        least: u32,
        /// The largest allowed value.
        most: u32,
        /// The value must be a multiple of this.
        step: u32,
    },
    /// 0 for off, or 1 for on.
    Switch,
    /// One of the listed names.
    Words(&'static [&'static str]),
    /// A [`Schedule`].
    Stages,
}

impl Range {
    /// 0 or more.
    pub const NON_NEGATIVE: Self = Self::Reals { zero: true, fraction: false, auto: false };
    /// Above 0.
    pub const POSITIVE: Self = Self::Reals { zero: false, fraction: false, auto: false };
    /// From 0 to below 1.
    pub const FRACTION: Self = Self::Reals { zero: true, fraction: true, auto: false };
    /// Above 0 and below 1.
    pub const POSITIVE_FRACTION: Self = Self::Reals { zero: false, fraction: true, auto: false };

    /// This range of reals, with [`AUTO`] allowed too. Any other kind of range is unchanged.
    pub const fn or_auto(self) -> Self {
        match self {
            Self::Reals { zero, fraction, .. } => Self::Reals { zero, fraction, auto: true },
            other => other,
        }
    }

    /// The whole numbers from `least` to `most`.
    pub const fn between(least: u32, most: u32) -> Self {
        Self::Counts { least, most, step: 1 }
    }

    /// The whole numbers from `least` up.
    pub const fn at_least(least: u32) -> Self {
        Self::between(least, u32::MAX)
    }

    /// The names of all values of the enum `C`, which may have at most 16.
    pub const fn any<C: Choice>() -> Self {
        const fn names<C: Choice>() -> [&'static str; 16] {
            let (mut names, mut index) = ([""; 16], 0);
            while index < C::NAMES.len() {
                names[index] = C::NAMES[index].0;
                index += 1;
            }
            names
        }
        Self::Words(const { const { &names::<C>() }.split_at(C::NAMES.len()).0 })
    }

    /// Describes the range piece by piece. Unlike `Display`, it links no formatting code.
    pub fn describe(self, write: &mut dyn FnMut(&str)) {
        match self {
            Self::Reals { zero, fraction, auto } => {
                write(if zero { "at least 0" } else { "above 0" });
                write(if fraction { " and below 1" } else { "" });
                write(if auto { ", or auto" } else { "" });
            }
            Self::Counts { least, most, step } => {
                let mut number = |before: &str, number: u32| {
                    write(before);
                    write_count(number, write);
                };
                if step > 1 {
                    number("a multiple of ", step);
                }
                number(if step > 1 { " from " } else { "a whole number from " }, least);
                if most < u32::MAX {
                    number(" to ", most);
                }
            }
            Self::Switch => write("0 or 1"),
            Self::Words(words) => words.iter().enumerate().for_each(|(index, word)| {
                write(if index == 0 { "one of " } else { ", " });
                write(word);
            }),
            Self::Stages => {
                write("1 to ");
                write_count(MOST_STAGES as u32, write);
                write(" stages of count:plasticity:noise, none below 0");
            }
        }
    }
}

fn write_count(count: u32, write: &mut dyn FnMut(&str)) {
    if count >= 10 {
        write_count(count / 10, write);
    }
    let digit = (count % 10) as usize;
    write("0123456789".get(digit..digit + 1).assured());
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut result = Ok(());
        self.describe(&mut |piece| result = result.and_then(|()| formatter.write_str(piece)));
        result
    }
}

/// One setting of the method `M`: a row of [`Method::SETTINGS`].
#[derive(Debug)]
pub struct Setting<M> {
    /// Its name, on the command line and in every language.
    pub name: &'static str,
    /// A one-line description, for help text.
    pub help: &'static str,
    /// The values that it may take.
    pub range: Range,
    /// Whether it applies to this learner. One type may implement several learners.
    pub applies: fn(&M) -> bool,
    /// Reads the setting's value from a method. Apply it to one of [`Method::DEFAULTS`] to get the default.
    pub value: fn(&M) -> Value<'_>,
    #[doc(hidden)]
    pub put: fn(&mut M, Value<'_>) -> Result<()>,
    #[doc(hidden)]
    pub check: fn(&M) -> Result<()>,
}

/// A copy of `method` with the setting `name` changed to `value`, if that is in range.
pub(crate) fn changed<M: Method>(mut method: M, name: &str, value: Value<'_>) -> Result<M> {
    let setting = method.setting(name).ok_or(Error::UnknownSetting)?;
    (setting.put)(&mut method, value)?;
    (setting.check)(&method).map(|()| method)
}

/// Declares a method's settings, inside its `impl Method`.
///
/// After a name for the method, each row gives a setting's name, a condition if only some of the
/// type's learners heed it, its field, its [`Range`] and its help:
///
/// ```text
/// settings! { mira:
///     "k" => mira.k, Range::between(1, 1000), "How many rivals an update heeds";
///     "c" if mira.k > 1 => mira.c, Range::POSITIVE, "How much it resists change";
/// }
/// ```
///
/// That writes [`Method::SETTINGS`] and [`Method::check_ranges`]. The latter does not read the
/// table, so firmware that sets the fields directly links none of its strings.
#[macro_export]
macro_rules! settings {
    ($method:ident: $($name:literal $(if $applies:expr)? => $field:expr, $range:expr, $help:expr;)+) => {
        const SETTINGS: &'static [$crate::learn::Setting<Self>] = &[$($crate::learn::Setting {
            name: $name,
            help: $help,
            range: $range,
            applies: |#[allow(unused_variables)] $method| true $(&& $applies)?,
            value: |$method| $crate::learn::Settable::value(&$field),
            put: |$method, value| $crate::learn::Settable::new(value).map(|new| $field = new),
            check: |$method| $crate::learn::Settable::check(&$field, const { $range }),
        }),+];

        #[inline]
        fn check_ranges(&self) -> $crate::Result<()> {
            let $method = self;
            $(if true $(&& $applies)? {
                $crate::learn::Settable::check(&$field, const { $range })?;
            })+
            Ok(())
        }
    };
}

/// A type that the field of a setting can have.
#[doc(hidden)]
pub trait Settable: Sized {
    /// Converts a [`Value`] to this type, without checking its range.
    fn new(value: Value<'_>) -> Result<Self>;

    /// Converts `self` to a [`Value`].
    fn value(&self) -> Value<'_>;

    /// Checks that it lies in `range`.
    #[inline(always)]
    fn check(&self, _range: Range) -> Result<()> {
        Ok(())
    }
}

impl Settable for f32 {
    fn new(value: Value<'_>) -> Result<Self> {
        if value == Value::Word("auto") { Ok(AUTO) } else { value.real() }
    }

    fn value(&self) -> Value<'_> {
        if *self == AUTO { Value::Word("auto") } else { Value::Number((*self).into()) }
    }

    #[inline(always)]
    fn check(&self, range: Range) -> Result<()> {
        let Range::Reals { zero, fraction, auto } = range else { return Err(Error::BadSetting) };
        if auto && *self == AUTO {
            return Ok(());
        }
        // A positive setting may be a divisor, and 1 / x can overflow if x is subnormal.
        check_at_least(*self, if zero { 0.0 } else { f32::MIN_POSITIVE })?;
        ensure(!fraction || *self < 1.0, Error::BadSetting)
    }
}

/// Checks that a number is finite and not below `least`.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn check_at_least(number: f32, least: f32) -> Result<()> {
    ensure(number.is_finite(), Error::NotFinite)?;
    ensure(number >= least, Error::BadSetting)
}

impl Settable for u32 {
    fn new(value: Value<'_>) -> Result<Self> {
        value.count()
    }

    fn value(&self) -> Value<'_> {
        Value::Number((*self).into())
    }

    #[inline(always)]
    fn check(&self, range: Range) -> Result<()> {
        let Range::Counts { least, most, step } = range else { return Err(Error::BadSetting) };
        ensure((least..=most).contains(self) && self.is_multiple_of(step), Error::BadSetting)
    }
}

impl<C: Choice> Settable for C {
    fn new(value: Value<'_>) -> Result<Self> {
        value.choice()
    }

    fn value(&self) -> Value<'_> {
        Value::Word(self.name())
    }

    #[inline(always)]
    fn check(&self, range: Range) -> Result<()> {
        let Range::Words(words) = range else { return Err(Error::BadSetting) };
        ensure(words.len() == C::NAMES.len() || words.contains(&self.name()), Error::BadSetting)
    }
}

impl Settable for Schedule {
    fn new(value: Value<'_>) -> Result<Self> {
        let Value::Stages(stages) = value else { return Err(Error::BadSetting) };
        Self::new(stages)
    }

    fn value(&self) -> Value<'_> {
        Value::Stages(self.stages())
    }

    #[inline(always)]
    fn check(&self, _: Range) -> Result<()> {
        ensure(!self.stages().is_empty(), Error::BadSetting)?;
        self.stages().iter().try_for_each(|stage| {
            check_at_least(stage.plasticity, 0.0).and_then(|()| check_at_least(stage.noise, 0.0))
        })
    }
}

/// Whether learning may take a weight below zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Sign {
    /// Weights stay at or above 0, so a violation is never a reward. This suits constraints.
    NonNegative = 0,
    /// Weights may be negative. This suits features such as a recogniser's scores.
    Any = 1,
}

impl Sign {
    /// The help of `allow-negative`.
    pub(crate) const HELP: &str = "Let weights fall below zero";

    /// The least weight that is allowed.
    #[inline]
    pub const fn floor(self) -> f32 {
        match self {
            Self::NonNegative => 0.0,
            Self::Any => f32::NEG_INFINITY,
        }
    }
}

impl Settable for Sign {
    fn new(value: Value<'_>) -> Result<Self> {
        value.switch().map(|on| if on { Self::Any } else { Self::NonNegative })
    }

    fn value(&self) -> Value<'_> {
        Value::Number((*self == Self::Any).into())
    }
}
