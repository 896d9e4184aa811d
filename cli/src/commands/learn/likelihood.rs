//! Fitting by maximum likelihood, and the statistics of a fit.

use super::{Learnt, Trained};
use crate::output::Answer;
use rankle_host::{Dataset, Result};

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "likelihood")]
#[serde(rename_all = "kebab-case")]
pub struct Args {}

pub fn train(_: &mut super::Args, _learner: &str, _: &Dataset) -> Result<Option<Trained>> {
    Ok(None)
}

pub fn describe(_: &mut Answer, _: &super::Args, _: &Learnt) -> Result<()> {
    Ok(())
}
