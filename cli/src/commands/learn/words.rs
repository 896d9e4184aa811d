//! Learning from words and heard forms, with candidates from rules.

use super::Learnt;
use rankle_host::Result;

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "words")]
#[serde(rename_all = "kebab-case")]
pub struct Args {}

pub fn learn(_: &mut super::Args) -> Result<Option<Learnt>> {
    Ok(None)
}
