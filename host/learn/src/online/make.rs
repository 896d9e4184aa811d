//! Making a learner from its name and settings.

use super::Online;
use super::methods::{self, AnyMethod, takes};
use rankle::learn::ranking::Gla;
use rankle::learn::{Choice, Method, Sign, Value};
use rankle::structure::Loss;
use rankle::{Start, Theory};
use rankle_data::dataset::StoredGrammar;
use rankle_data::{Dataset, Error, Result};

/// A new learner. The settings apply in order.
pub fn begin(
    name: &str,
    settings: &[(&str, Value<'_>)],
    start: Start<'_>,
) -> Result<Box<dyn Online>> {
    on_heap(&*configured(methods::named(name)?, settings)?, start)
}

/// `method` with changes to its settings.
pub(super) fn configured(
    method: &dyn AnyMethod,
    settings: &[(&str, Value<'_>)],
) -> Result<Box<dyn AnyMethod>> {
    let (name, mut method) = (method.name(), method.copy());
    for &(setting, value) in settings {
        if method.configure(setting, value).is_ok() {
            continue;
        }
        return Err(match method.declared().iter().find(|declared| declared.name == setting) {
            Some(declared) => declared.refuse(name, value),
            None if setting == "theory" => wrong_theory(name, &value.to_string()),
            None => ignored(name, setting),
        });
    }
    Ok(method)
}

/// The error for an option that `learner` has no use for.
pub fn ignored(learner: &str, option: &str) -> Error {
    let mend = "leave it out, or pick another <option:learner>";
    Error::usage(format!("{learner} would ignore <option:{option}>"), mend)
}

/// The error for a `theory` that `learner` cannot learn under.
pub fn wrong_theory(learner: &str, theory: &str) -> Error {
    let mend = "leave out <option:theory> or <option:learner>";
    Error::usage(format!("{learner} cannot learn under <option:theory={theory}>"), mend)
}

pub(super) fn on_heap(method: &dyn AnyMethod, start: Start<'_>) -> Result<Box<dyn Online>> {
    let (name, constraints) = (method.name(), start.constraints());
    method.begin(start).map_err(|error| match error {
        rankle::Error::TooLarge => {
            let amount = match method.words(constraints) {
                usize::MAX => "more memory than there is".to_owned(),
                words => format!("{:.1} GB of memory", words as f64 * 4.0 / 1e9),
            };
            let mend = match method.facts().approximation {
                Some(other) => format!("use <option:learner={other}>"),
                None => "lower its capacities, or pick another <option:learner>".to_owned(),
            };
            Error::input(format!("{name} would need {amount} for {constraints} constraints"), mend)
        }
        rankle::Error::BadSetting => Error::usage(
            format!("the settings of {name} do not suit each other, or {constraints} constraints"),
            "leave some of them out",
        ),
        error => error.into(),
    })
}

/// Sets the plasticity `factors`, unless empty, and the `fixed` rankings of a GLA. Any other
/// learner is left as it is.
pub fn configure_gla(learner: &mut dyn Online, factors: &[f32], fixed: &[[u32; 2]]) -> Result<()> {
    let Some(gla) = learner.typed_mut::<Gla>() else { return Ok(()) };
    if !factors.is_empty() {
        gla.set_plasticity_factors(factors)?;
    }
    gla.fix_rankings(fixed, &mut vec![0; gla.constraints()]).map_err(|error| match error {
        rankle::Error::Inconsistent => {
            Error::input("the fixed rankings form a cycle", "take one of them out")
        }
        error => error.into(),
    })?;
    Ok(gla.ship_given()?)
}

/// A GLA that evaluates and learns as Praat would with the grammar `stored`.
pub fn gla_of(stored: &StoredGrammar) -> Result<Box<dyn Online>> {
    let mut gla = Gla {
        leak: stored.leak,
        fixed_rankings: stored.fixed.len() as u32,
        sign: Sign::Any,
        ..Gla::DEFAULT
    };
    gla.set("theory", Value::Word(stored.theory.name()))?;
    stored.noise.map(|noise| gla.set("noise", Value::Number(noise.into()))).transpose()?;
    let mut learner = on_heap(&gla, Start::at(&stored.values))?;
    configure_gla(&mut *learner, &stored.factors, &stored.fixed)?;
    Ok(learner)
}

/// Fails if `learner` would ignore a table of costs. `loss` is the one that it minimises, if known.
pub fn check_takes_costs(learner: &str, loss: Option<Loss>) -> Result<()> {
    if loss.map_or_else(|| takes(learner, "loss") || takes(learner, "rivals"), Loss::has_cost) {
        return Ok(());
    }
    let who = loss.map_or(learner.to_owned(), |loss| format!("the {} loss", loss.name()));
    let mend = "leave it out, or use a learner with a margin, such as cutting-plane or pa1";
    Err(Error::usage(format!("{who} would ignore <option:cost>"), mend))
}

/// Converts the user's constraint values to `f32`. Fails unless there is one for each constraint.
pub fn values(given: &[f64], dataset: &Dataset) -> Result<Vec<f32>> {
    let (numbers, constraints) = (given.len(), dataset.constraints.len());
    if numbers != constraints {
        return Err(Error::usage(
            format!(
                "<option:values> has {numbers} numbers, and the file has {constraints} constraints"
            ),
            format!("give one for each, in this order: {}", dataset.names().join(", ")),
        ));
    }
    Ok(given.iter().map(|&value| value as f32).collect())
}

/// A constant plasticity for the GLA: small enough not to disturb a fitted grammar, and large enough
/// to track data that change.
pub fn steady_plasticity(theory: Theory) -> f64 {
    if theory.is_exponential() { 0.01 } else { 0.1 }
}
