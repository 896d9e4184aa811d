//! The commands, for `rankle/_calls.py`.

use crate::error::Raise;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyKeyError, PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList};
use rankle_host::commands::{self, COMMANDS};
use rankle_host::door::{self, Client, Value, keyword};
use rankle_host::message::spell;
use rankle_host::screen::Markup;
use rankle_host::{Cells, Input, Watch};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The stack size of the worker threads: 8 MiB, like the main thread on which the CLI runs commands.
const STACK_BYTES: usize = 8 << 20;

/// Every command and its parameters, as JSON.
#[pyfunction]
pub fn describe() -> String {
    let described = |command: &door::Command| {
        let mut parameters = command.parameters();
        parameters.iter_mut().for_each(|it| it.help = spell(&it.help, keyword));
        serde_json::json!({ "name": command.name, "summary": command.summary, "parameters": parameters })
    };
    serde_json::Value::from_iter(COMMANDS.iter().map(described)).to_string()
}

/// A file in memory.
#[pyclass(frozen, module = "rankle._native")]
pub struct File(Input);

#[pymethods]
impl File {
    #[new]
    fn new(name: &str, content: &[u8]) -> Self {
        Self(Input::in_memory(name, content))
    }

    /// A table. Each column is a heading and either an array of floats, or texts and an array of indices into them.
    #[staticmethod]
    fn of_columns(
        name: &str,
        columns: Vec<(String, Option<Vec<String>>, Bound<'_, PyAny>)>,
    ) -> PyResult<Self> {
        let column = |(heading, levels, array): (_, _, Bound<'_, PyAny>)| {
            let cells = match levels {
                Some(levels) => {
                    Cells::Text { levels, codes: PyBuffer::get(&array)?.to_vec(array.py())? }
                }
                None => Cells::Numbers(PyBuffer::get(&array)?.to_vec(array.py())?),
            };
            Ok((heading, cells))
        };
        let columns = columns.into_iter().map(column).collect::<PyResult<_>>()?;
        Input::of_columns(name, columns).map(Self).raise()
    }
}

/// What a command gave.
#[pyclass(frozen, module = "rankle._native")]
pub struct Reply(door::Reply);

#[pymethods]
impl Reply {
    fn field_names(&self) -> Vec<String> {
        self.0.field_names()
    }

    fn field(&self, name: &str) -> Option<String> {
        self.0.field(name)
    }

    fn text(&self) -> String {
        anstream::adapter::strip_str(&self.0.draw(Markup::Ansi).text).to_string()
    }

    fn html(&self) -> String {
        self.0.draw(Markup::Html).text
    }

    fn as_input(&self, option: &str) -> PyResult<Option<Vec<u8>>> {
        self.0.as_input(option).transpose().raise()
    }
}

/// Converts a Python object to an option's value, or returns `None` if its type is unsupported.
fn value(given: &Bound<'_, PyAny>) -> Option<Value> {
    Some(if let Ok(flag) = given.cast::<PyBool>() {
        Value::Flag(flag.is_true())
    } else if given.is_instance_of::<PyInt>() || given.is_instance_of::<PyFloat>() {
        given.extract().map(Value::Count).or_else(|_| given.extract().map(Value::Number)).ok()?
    } else if let Ok(file) = given.cast::<File>() {
        Value::File(file.get().0.clone())
    } else if let Ok(items) = given.cast::<PyList>() {
        Value::List(items.iter().map(|item| value(&item)).collect::<Option<_>>()?)
    } else if let Ok(pairs) = given.cast::<PyDict>() {
        let pair = |(name, item): (Bound<'_, PyAny>, _)| Some((name.to_string(), value(&item)?));
        Value::Map(pairs.iter().map(pair).collect::<Option<_>>()?)
    } else if let Ok(text) = given.extract() {
        Value::Text(text)
    } else {
        Value::File(given.extract::<PathBuf>().ok()?.into())
    })
}

/// Cancels a command after Ctrl-C.
#[derive(Default)]
struct Interrupt(AtomicBool);

impl Watch for Interrupt {
    fn report(&self, _: u64, _: Option<u64>) {}

    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs a command, and writes the files that its options name.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    command: &str,
    options: Vec<(String, Bound<'_, PyAny>)>,
) -> PyResult<Reply> {
    rankle_host::files::hook_workbook_panics(drop);
    let mut call =
        commands::find(command).ok_or_else(|| PyKeyError::new_err(command.to_owned()))?.call();
    for (name, given) in options {
        let set = match (value(&given), call.parameters().iter().find(|it| it.name == name)) {
            (None, Some(parameter)) => {
                Err(parameter.wrong_type(&given.get_type().name()?.to_string()))
            }
            (value, _) => call.set(&name, value.unwrap_or(Value::Flag(false))),
        };
        set.map_err(|error| PyTypeError::new_err(spell(&error.to_string(), keyword)))?;
    }
    // Each call has its own threads. Those of rayon's global pool would be missing in a forked child, and
    // Python handles Ctrl-C only on this thread.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).panic_handler(drop).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let (interrupt, (sender, receiver)) = (Arc::new(Interrupt::default()), mpsc::channel());
    let watcher = Arc::clone(&interrupt);
    pool.spawn(move || drop(sender.send(call.run_and_write(&Client::new(&*watcher)))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => return reply.map(Reply).raise(),
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| interrupt.0.store(true, Relaxed))?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "rankle has a bug, which it printed on standard error",
                    ));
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
