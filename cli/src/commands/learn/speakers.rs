//! What adapting to each speaker gains.

use super::Learnt;
use crate::output::Answer;
use rankle_host::Result;

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "speakers")]
#[serde(rename_all = "kebab-case")]
pub struct Args {}

pub fn describe(_: &mut Answer, _: &super::Args, _: &mut Learnt) -> Result<()> {
    Ok(())
}
