//! Arguments that may come in several types.

use crate::error::{Raise, ensure};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rankle::Error;
use rankle_host::online::{Setting, Settings};
use std::path::PathBuf;

fn expected(what: &str, given: &Bound<'_, PyAny>) -> PyErr {
    let name = given.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("expected {what}, and got {name}"))
}

/// Bytes, or those of the file at a path.
pub fn bytes(given: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    if let Ok(buffer) = PyBuffer::<u8>::get(given) {
        return buffer.to_vec(given.py());
    }
    let path: PathBuf = given.extract().map_err(|_| expected("bytes or a path", given))?;
    rankle_host::files::read_bytes(&path).raise()
}

/// Rows of numbers, from an array, a data frame or lists.
pub struct Matrix {
    pub width: usize,
    pub cells: Vec<f32>,
}

impl Matrix {
    /// `subject` names the argument in an error.
    pub fn new(given: &Bound<'_, PyAny>, subject: &str) -> PyResult<Self> {
        if let Ok(buffer) = PyBuffer::<f32>::get(given) {
            ensure(buffer.dimensions() == 2, Error::BadShape, subject)?;
            return Ok(Self { width: buffer.shape()[1], cells: buffer.to_vec(given.py())? });
        }
        if given.hasattr("to_numpy")? {
            return Self::new(&given.call_method0("to_numpy")?, subject);
        }
        if let Ok(kind) = given.getattr("dtype").and_then(|dtype| dtype.getattr("kind"))
            && "biuf".contains(kind.extract::<char>()?)
        {
            return Self::new(&given.call_method1("astype", ("float32",))?, subject);
        }
        let rows: Vec<Vec<f32>> =
            given.extract().map_err(|_| expected("rows of numbers", given))?;
        let width = rows.first().map_or(0, Vec::len);
        ensure(rows.iter().all(|row| row.len() == width), Error::BadShape, subject)?;
        Ok(Self { width, cells: rows.concat() })
    }
}

/// An index for the core. One that it cannot hold becomes one that it refuses.
pub fn narrow(index: i64) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}

/// A learner's settings, from a mapping whose names may have `_` for `-`.
pub fn settings(given: Option<&Bound<'_, PyAny>>) -> PyResult<Settings> {
    let mut settings = Settings::default();
    let Some(given) = given else { return Ok(settings) };
    let items =
        given.call_method0("items").map_err(|_| expected("a mapping of settings", given))?;
    for item in items.try_iter()? {
        let (name, value): (String, Bound<'_, PyAny>) = item?.extract()?;
        let setting =
            value.extract().map(Setting::Word).or_else(|_| value.extract().map(Setting::Number));
        settings.set(
            &name.replace('_', "-"),
            setting.map_err(|_| expected("a word or a number", &value))?,
        );
    }
    Ok(settings)
}
