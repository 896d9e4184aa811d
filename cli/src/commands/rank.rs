//! `rankle rank`.

use crate::output::Answer;
use rankle_host::{Error, Result};

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &mut Answer) -> Result<()> {
    Err(Error::usage("this command is not built yet", ""))
}
