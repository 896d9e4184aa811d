//! Praat's OTGrammar, PairDistribution, Distributions and Strings, alone or in a Collection, as
//! text or binary, and the variants of the first two that Jarosz's learner reads.

mod typed;
mod values;

use super::{Observation, Reading, canonical, limits, observed, sheets};
use crate::dataset::{Candidate, Constraint, Labelled, StoredGrammar};
use crate::text::quoted;
use crate::{Dataset, Error, Result};
use foldhash::HashSet;
use rankle::Theory;
use values::Values;

/// Praat's arrow, which separates an overt form from its parse, or an input from its output.
pub const ARROW: &str = r"\->";

/// Praat's decision strategies with their theories, indexed by their code in binary files.
pub const STRATEGIES: [(&str, Theory); 7] = [
    ("OptimalityTheory", Theory::Ot),
    ("HarmonicGrammar", Theory::Hg),
    ("LinearOT", Theory::LinearOt),
    ("ExponentialHG", Theory::ExponentialHg),
    ("MaximumEntropy", Theory::Maxent),
    ("PositiveHG", Theory::PositiveHg),
    ("ExponentialMaximumEntropy", Theory::ExponentialMaxent),
];

pub(super) fn recognises(bytes: &[u8]) -> bool {
    let (start, ..) = encoding_rs::WINDOWS_1252.decode(&bytes[..bytes.len().min(200)]);
    start.starts_with("ooBinaryFile") || typed::recognises(&start) || has_header(&start)
}

fn has_header(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|line| line.contains("ooTextFile"))
}

/// What one of Praat's objects holds.
enum Object {
    Grammar(Dataset),
    Data(Vec<Observation>),
    /// A list of forms. It is ignored beside a grammar, where it could be either inputs or outputs.
    Strings(Vec<Observation>),
}

/// The grammar of a file and, if that is a Collection, the data that come with it.
pub(super) fn grammar(bytes: &[u8], reading: &Reading) -> Result<Dataset> {
    let objects = objects(bytes).or_else(|strict| {
        let Some(repaired) = values::text(bytes).ok().and_then(|text| typed::repaired(&text))
        else {
            return Err(strict);
        };
        objects(repaired.as_bytes()).map_err(|mut lenient| {
            lenient.place.line = lenient.place.line.map(|line| line - typed::ADDED_LINES);
            lenient.place.column = None;
            // Report the error of whichever parse, strict or lenient, got further.
            if lenient.place.line > strict.place.line { lenient } else { strict }
        })
    })?;
    let (mut grammars, mut data) = (Vec::new(), Vec::new());
    for (name, object) in objects {
        match object {
            Object::Grammar(dataset) => grammars.push((name, dataset)),
            Object::Data(observations) => data.push((name, observations)),
            Object::Strings(_) => {}
        }
    }
    let mut dataset = one(grammars, reading)?.ok_or_else(|| {
        Error::input(
            "this Praat file holds no tableaux",
            "give an OTGrammar, and its data with <option:observed>",
        )
    })?;
    if let Some(observations) = one(data, reading)? {
        observed::observe(&mut dataset, &observations)?;
    }
    Ok(dataset)
}

pub(super) fn observations(bytes: &[u8], reading: &Reading) -> Result<Vec<Observation>> {
    let data = objects(bytes)?.into_iter().filter_map(|(name, object)| match object {
        Object::Data(observations) | Object::Strings(observations) => Some((name, observations)),
        Object::Grammar(_) => None,
    });
    one(data.collect(), reading)?.ok_or_else(|| {
        Error::input(
            "this Praat file holds no data",
            "give a PairDistribution, a Distributions or a Strings",
        )
    })
}

/// The only one of `objects` or, if there are several, the one that `reading.sheets` names.
fn one<T>(mut objects: Vec<(String, T)>, reading: &Reading) -> Result<Option<T>> {
    if objects.len() > 1 {
        let names: Vec<String> = objects.iter().map(|(name, _)| name.clone()).collect();
        objects.retain(|(name, _)| reading.sheets.contains(name));
        if objects.len() != 1 {
            return Err(sheets::which("object", &names));
        }
    }
    Ok(objects.pop().map(|(_, object)| object))
}

/// The objects of a file, with their names.
fn objects(bytes: &[u8]) -> Result<Vec<(String, Object)>> {
    let (mut values, class) = Values::open(bytes)?;
    let objects = match class.as_str() {
        "Collection" => list(&mut values, "the number of objects", |values| {
            let class = values.class()?;
            Ok((values.string("an object's name")?, object(values, &class)?))
        })?,
        _ => vec![(String::new(), object(&mut values, &class)?)],
    };
    values.finish().map(|()| objects)
}

fn object(values: &mut Values<'_>, class: &str) -> Result<Object> {
    match class {
        "OTGrammar" => ot_grammar(values, 0).map(Object::Grammar),
        "OTGrammar 1" => ot_grammar(values, 1).map(Object::Grammar),
        "OTGrammar 2" => ot_grammar(values, 2).map(Object::Grammar),
        "PairDistribution" => list(values, "the number of pairs", pair).map(Object::Data),
        "Distributions" => distributions(values).map(Object::Data),
        "Strings" => list(values, "the number of strings", |values| form(values, "a string"))
            .map(Object::Strings),
        _ => Err(values.error(
            format!("this is Praat's {}, which rankle does not read", quoted(class)),
            "give an OTGrammar, and its data as a PairDistribution, a Distributions or a Strings",
        )),
    }
}

fn ot_grammar(values: &mut Values<'_>, version: u8) -> Result<Dataset> {
    let mut stored = StoredGrammar::default();
    if version >= 1 {
        stored.theory = values.strategy()?;
    }
    if version >= 2 {
        stored.leak = values.single("the leak")?;
    }
    let constraints = constraints(values, version, &mut stored)?;
    stored.fixed = fixed_rankings(values, &constraints)?;
    let (mut tableaux, mut candidates) = (Vec::new(), 0);
    for _ in 0..values.count("the number of tableaux", 1)? {
        tableaux.push(tableau(values, constraints.len(), &mut candidates)?);
    }
    Ok(Dataset { constraints, tableaux, data: Vec::new(), stored: Some(stored) })
}

fn constraints(
    values: &mut Values<'_>,
    version: u8,
    stored: &mut StoredGrammar,
) -> Result<Vec<Constraint>> {
    let count = values.count("the number of constraints", 1)?;
    limits::check_shape(count, 0)?;
    let (mut constraints, mut seen) = (Vec::new(), HashSet::default());
    for _ in 0..count {
        let name = values.string("the name of a constraint")?;
        if !seen.insert(canonical(&name).into_owned()) {
            let cause = format!("there are two constraints called {}", quoted(&name));
            return Err(values.error(cause, "give each its own name"));
        }
        constraints.push(Constraint { name, ..Constraint::default() });
        stored.values.push(values.single("a ranking value")?);
        // Skip the disharmony, which is the ranking value plus the noise of the last evaluation.
        values.real("a disharmony")?;
        if version >= 2 {
            stored.factors.push(values.single("a plasticity factor")?);
        }
    }
    if stored.factors.iter().all(|&factor| factor == 1.0) {
        stored.factors.clear();
    }
    if values.is_binary() {
        (0..count).try_for_each(|_| values.count("the order of the constraints", 0).map(drop))?;
    }
    Ok(constraints)
}

fn fixed_rankings(values: &mut Values<'_>, constraints: &[Constraint]) -> Result<Vec<[u32; 2]>> {
    let mut fixed = Vec::new();
    for _ in 0..values.count("the number of fixed rankings", 0)? {
        let mut constraint = || match values.count("the number of a constraint", 1)? {
            number if number <= constraints.len() => Ok(number as u32 - 1),
            number => Err(values.error(
                format!("a fixed ranking names constraint {number}, which does not exist"),
                format!("number them from 1 to {}", constraints.len()),
            )),
        };
        fixed.push([constraint()?, constraint()?]);
    }
    super::cycle::refuse(&fixed, constraints)
        .map_err(|error| values.error(error.cause, error.mend))?;
    Ok(fixed)
}

fn tableau(values: &mut Values<'_>, constraints: usize, total: &mut usize) -> Result<Labelled> {
    let input = values.string("an input")?;
    let count = values.count("the number of candidates", 1)?;
    *total += count;
    limits::check_shape(constraints, *total)?;
    let (mut candidates, mut marks) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let output = values.string("a candidate")?;
        if values.is_binary() && values.count("the number of marks", 0)? != constraints {
            return Err(
                values.error("a candidate has too few or too many marks", "save the file again")
            );
        }
        for _ in 0..constraints {
            marks.push(values.mark()?);
        }
        let overt = output.split_once(ARROW).map(|(overt, _)| overt.trim().to_owned());
        candidates.push(Candidate { output, overt });
    }
    Labelled::new(input, candidates, &marks)
}

fn list<T>(
    values: &mut Values<'_>,
    what: &str,
    item: impl Fn(&mut Values<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..values.count(what, 0)?).map(|_| item(values)).collect()
}

fn form(values: &mut Values<'_>, what: &str) -> Result<Observation> {
    let form = values.string(what)?;
    Ok(Observation { form, frequency: 1.0, line: values.line(), ..Observation::default() })
}

fn pair(values: &mut Values<'_>) -> Result<Observation> {
    let first = values.string("an input")?;
    let output = form(values, "an output")?;
    let frequency = values.frequency()?;
    Ok(Observation { input: Some(values.jarosz_input().unwrap_or(first)), frequency, ..output })
}

/// Reads a Distributions. If it has several columns, each becomes a speaker.
fn distributions(values: &mut Values<'_>) -> Result<Vec<Observation>> {
    let mut labels = None;
    let mut rows = 0;
    if values.is_binary() {
        rows = values.count("the number of rows", 0)?;
    }
    let columns = values.count("the number of columns", 1)?;
    if values.is_binary() {
        let forms: Result<Vec<_>> = (0..rows).map(|_| form(values, "a row's label")).collect();
        labels = Some(forms?.into_iter());
    }
    let speaker = |column: usize| {
        let label = values.string("a column's label")?;
        Ok((columns > 1).then(|| if label.is_empty() { column.to_string() } else { label }))
    };
    let speakers: Vec<Option<String>> = (1..=columns).map(speaker).collect::<Result<_>>()?;
    if !values.is_binary() {
        rows = values.count("the number of rows", 0)?;
    }
    limits::check(rows.saturating_mul(columns), limits::CANDIDATES, "frequencies")?;
    let (mut observations, mut bytes) = (Vec::new(), 0);
    for _ in 0..rows {
        let row = labels
            .as_mut()
            .and_then(Iterator::next)
            .map_or_else(|| form(values, "a row's label"), Ok)?;
        for speaker in &speakers {
            bytes += row.form.len() + speaker.as_ref().map_or(0, String::len);
            limits::check(bytes, limits::BYTES, "bytes of text")?;
            let frequency = values.frequency()?;
            observations.push(Observation { frequency, speaker: speaker.clone(), ..row.clone() });
        }
    }
    Ok(observations)
}
