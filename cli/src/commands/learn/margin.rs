//! The batch trainers of the large-margin lecture, and costs.

use super::Trained;
use rankle_host::{Dataset, Result};

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "margin")]
#[serde(rename_all = "kebab-case")]
pub struct Args {}

pub fn train(_: &mut super::Args, _learner: &str, _: &Dataset) -> Result<Option<Trained>> {
    Ok(None)
}

pub fn take_costs(_: &mut super::Args, _learner: &str, _: &Dataset) -> Result<Vec<Vec<f32>>> {
    Ok(Vec::new())
}
