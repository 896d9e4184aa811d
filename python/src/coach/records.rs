//! The coach's results, as the named tuples of `rankle/_records.py`.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use rankle::coach::{Accent, Assessment, Match, Verdict};
use rankle_host::commands::coach::assess::Sound;

type Record<'py> = PyResult<Bound<'py, PyAny>>;

/// Makes the named tuple `$class` from all its fields, in order.
macro_rules! record {
    ($py:expr, $class:literal, $fields:expr) => {{
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = CLASS.import($py, "rankle._records", $class)?;
        // The class's own constructor is written in Python, and takes twice as long.
        $py.get_type::<PyTuple>().call_method1(pyo3::intern!($py, "__new__"), (class, $fields))
    }};
}

pub fn verdicts<'py>(
    py: Python<'py>,
    accent: &Accent<'_>,
    verdicts: &[Verdict],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let verdict = |own: &Verdict| {
        let [phone, instead, before, after] =
            [own.phone, own.instead, own.before, own.after].map(|sound| accent.name(sound));
        let Verdict { word, expected, wrong, frames: [first, end], .. } = *own;
        let (flagged, frames, left_out) = (own.is_flagged(), (first, end), own.is_left_out());
        let fields =
            (phone, word, expected, wrong, flagged, instead, frames, before, after, left_out);
        record!(py, "Verdict", fields)
    };
    verdicts.iter().map(verdict).collect()
}

pub fn assessment<'py>(
    py: Python<'py>,
    accent: &Accent<'_>,
    sentence: &str,
    &Assessment { status, verdicts: phones, .. }: &Assessment<'_>,
) -> Record<'py> {
    let spans = phones.chunk_by(|a, b| a.word == b.word).map(|word| word[0].span.map(usize::from));
    let words: Vec<_> = spans.map(|[start, end]| &sentence[start..end]).collect();
    let (matched, silent) = (status == Match::Matched, status == Match::Silence);
    record!(py, "Assessment", (matched, silent, words, verdicts(py, accent, phones)?))
}

pub fn sound(py: Python<'_>, own: Sound) -> Record<'_> {
    let Sound { sound, expected, interval, population, instead, instead_chance, position } = own;
    let [low, high] = interval;
    let fields = (sound, expected, low, high, population, instead, instead_chance, position);
    record!(py, "Sound", fields)
}

pub fn pronunciation(py: Python<'_>, form_and_chance: (String, f32)) -> Record<'_> {
    record!(py, "Pronunciation", form_and_chance)
}

pub fn diagnosis<'py>(
    py: Python<'py>,
    right: f32,
    error: (String, f32),
    constraint: Option<&str>,
) -> Record<'py> {
    record!(py, "Diagnosis", (right, pronunciation(py, error)?, constraint))
}
