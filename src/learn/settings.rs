//! Settings by name, as the command line and the language bindings give them.

use super::ranking::Stage;
use crate::error::ensure;
use crate::names::Choice;
use crate::{Error, Result};

/// The value of one setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number. A switch is 0 or 1.
    Number(f64),
    /// The name of a [`Choice`].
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

    /// The value of the switch `allow-negative`.
    pub fn sign(self) -> Result<Sign> {
        match self.count()? {
            0 => Ok(Sign::NonNegative),
            1 => Ok(Sign::Any),
            _ => Err(Error::BadSetting),
        }
    }
}

/// Whether learning may take a weight below zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(u32)]
pub enum Sign {
    /// It may not: a violation is never a reward. This suits constraints.
    NonNegative = 0,
    /// It may. This suits features such as a recogniser's scores.
    Any = 1,
}

impl Sign {
    /// The least weight that is allowed.
    #[inline]
    pub const fn floor(self) -> f32 {
        match self {
            Self::NonNegative => 0.0,
            Self::Any => f32::NEG_INFINITY,
        }
    }
}
