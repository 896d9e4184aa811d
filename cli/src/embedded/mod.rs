//! The commands for a program that holds them, as the Python package does.
//!
//! Such a program reads what commands and options there are from [`describe`], so a new one needs no
//! code there.

mod describe;

pub use describe::{Described, Kind, Parameter, describe};

use crate::output::Answer;
use crate::{Rankle, guard};
use clap::{CommandFactory, FromArgMatches};
use rankle_host::{Error, Result};
use std::cell::RefCell;
use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A command's result in each form.
#[derive(Default)]
pub struct Reply {
    /// What `--json` gives. Its notes name options as [`keyword`] does.
    pub json: String,
    /// What a terminal shows, without its colours.
    pub text: String,
    /// The same for a notebook, cut short if it is long.
    pub html: String,
}

/// Stops a command from another thread.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Makes the command's thread unwind when it next reports its progress.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn heed(&self) {
        if self.0.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}

thread_local!(static INTERRUPT: RefCell<Option<Interrupt>> = const { RefCell::new(None) });

/// What may stop this thread's command, if that is embedded.
pub(crate) fn interrupt() -> Option<Interrupt> {
    INTERRUPT.with_borrow(Clone::clone)
}

/// Runs a command, given without the program's name, on a thread that is its alone. It prints no
/// message and handles no signal.
pub fn run(arguments: Vec<OsString>, interrupt: Interrupt) -> Result<Reply> {
    crate::hush_workbook_panics();
    INTERRUPT.set(Some(interrupt));
    let parser = Rankle::command().no_binary_name(true);
    let matches = parser.try_get_matches_from(arguments).map_err(refusal)?;
    let Rankle { command, .. } = Rankle::from_arg_matches(&matches).map_err(refusal)?;
    let mut answer = Answer::embedded();
    guard::run(&matches, || command.run(&mut answer))?;
    Ok(answer.into_reply())
}

/// The parser's complaint, without its advice on typing a command.
fn refusal(error: clap::Error) -> Error {
    let message = error.render().to_string();
    let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::usage(cause.trim_end(), "")
}

/// An option as a keyword argument.
pub fn keyword(name: &str, value: Option<&str>) -> String {
    let name = name.replace('-', "_");
    match value {
        None => format!("`{name}`"),
        Some(number) if number.parse::<f64>().is_ok() => format!("`{name}={number}`"),
        Some(word) => format!("`{name}=\"{word}\"`"),
    }
}
