//! Arguments that may come in several types.

use crate::error::{Raise, ensure, failure_saying};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rankle::Error;
use rankle_host::online::{Setting, Settings};
use std::path::PathBuf;

/// The error for an argument of the wrong type.
pub fn expected(what: &str, given: &Bound<'_, PyAny>) -> PyErr {
    let name = given.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("expected {what}, and got {name}"))
}

/// The bytes of `given` if it is a buffer, or else the contents of the file whose path it is.
pub fn bytes(given: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    if let Ok(buffer) = PyBuffer::<u8>::get(given) {
        return buffer.to_vec(given.py());
    }
    let path: PathBuf = given.extract().map_err(|_| expected("bytes or a path", given))?;
    rankle_host::disk::read_bytes(&path).raise()
}

/// Rows of numbers, from an array, a data frame or lists.
pub struct Matrix {
    pub width: usize,
    pub cells: Vec<f32>,
}

impl Matrix {
    /// Converts `given` to a matrix. `subject` is the argument's name, for error messages.
    pub fn new(given: &Bound<'_, PyAny>, subject: &str) -> PyResult<Self> {
        // Check the format, since PyO3 would also accept floats in the wrong byte order.
        if let Ok(buffer) = PyBuffer::<f32>::get(given)
            && buffer.format() == c"f"
        {
            // A neural model's output often has a leading batch dimension of 1.
            let (&[_, width] | &[1, _, width]) = buffer.shape() else {
                let cause = format!("`{subject}` needs 2 dimensions, and has {:?}", buffer.shape());
                return Err(failure_saying(Error::BadShape, Some(subject), cause));
            };
            return Ok(Self { width, cells: buffer.to_vec(given.py())? });
        }
        // Data frames and tensors turn themselves into NumPy's arrays.
        let given = &match given.hasattr("__array__")? {
            true => given.call_method0("__array__")?,
            false => given.clone(),
        };
        if let Ok(kind) = given.getattr("dtype").and_then(|dtype| dtype.getattr("kind"))
            && "biuf".contains(kind.extract::<char>()?)
        {
            let reals = given.call_method1("astype", ("float32",))?;
            // A NumPy scalar has no such buffer, and would make the recursion endless.
            ensure(PyBuffer::<f32>::get(&reals).is_ok(), Error::BadShape, subject)?;
            return Self::new(&reals, subject);
        }
        let rows: Vec<Vec<f32>> =
            given.extract().map_err(|_| expected("rows of numbers", given))?;
        let width = rows.first().map_or(0, Vec::len);
        ensure(rows.iter().all(|row| row.len() == width), Error::BadShape, subject)?;
        Ok(Self { width, cells: rows.concat() })
    }

    pub fn rows(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }
}

/// Converts to `u32`. An index out of range becomes `u32::MAX`, which the core rejects.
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
