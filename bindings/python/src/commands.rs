//! The commands, for `rankle/_calls.py`.

use crate::error::Raise;
use pyo3::prelude::*;
use rankle_cli::embedded::{self, Interrupt, Reply};
use std::ffi::OsString;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The stack of a program's main thread, which the commands are written for.
const STACK_BYTES: usize = 8 << 20;

/// Every command and its options, as JSON.
#[pyfunction]
pub fn describe() -> String {
    serde_json::to_string(&embedded::describe()).expect("keys are strings")
}

/// Runs a command, and gives its result as JSON, as text and as HTML.
#[pyfunction]
pub fn run(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<(String, String, String)> {
    // The work has a thread of its own, since Python handles Ctrl-C only on this one.
    let (interrupt, (sender, receiver)) = (Interrupt::default(), mpsc::channel());
    let heeded = interrupt.clone();
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(embedded::run(arguments, heeded))))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => {
                    return reply.raise().map(|Reply { json, text, html }| (json, text, html));
                }
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.raise())?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(worker.join().expect_err("it sent no reply"));
                }
            }
        }
    })
}

/// Runs the command line, and gives the exit status.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| rankle_cli::main(arguments))
}
