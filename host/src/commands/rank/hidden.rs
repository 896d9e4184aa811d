//! `rank` where the winners are hidden: the parses of heard forms, or the steps of serial derivations.
//!
//! A search first finds winners that one grammar picks. They are then ranked as any others are.

use super::{Finding, Form, Options, Ranked, rank_known};
use crate::commands::derivations::{self, Derived};
use crate::commands::options;
use indexmap::IndexMap;
use rankle_data::dataset::Datum;
use rankle_data::message::counted;
use rankle_data::rules::serial::Serial;
use rankle_data::{Dataset, Error, Note, Order, Result, Watcher};
use rankle_learn::analysis::ranking;
use rankle_learn::analysis::typology::{Interpretation, Settings, derive_heard, interpret};

fn settings(dataset: &Dataset, options: &Options) -> Result<Settings> {
    let a_priori =
        ranking::with_fixed(dataset, &options::a_priori(options.a_priori.as_ref(), dataset)?);
    Ok(Settings { weights: options.weights, a_priori, ..Settings::default() })
}

/// [`rank`](super::rank) for forms that have several parses, all in one tableau.
pub(super) fn rank_parses(
    dataset: &Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Ranked> {
    // A form's frequency, over all speakers, stands on its first parse.
    let (frequencies, first) =
        (dataset.frequencies(), |datum: usize| dataset.data[datum].parses[0]);
    let mut heard = Vec::from_iter(0..dataset.data.len());
    heard.order_descending(|&datum| frequencies[first(datum).tableau][first(datum).candidate]);
    heard.order_by_key(|&datum| first(datum).tableau);
    heard.dedup_by_key(|datum| first(*datum).tableau);
    // Forms with few parses narrow the grammar before the others are tried.
    heard.order_by_key(|&datum| dataset.data[datum].parses.len());
    let (parses, is_unique) =
        match interpret(dataset, heard, &settings(dataset, options)?, watcher)? {
            Interpretation::Found { found, is_unique } => (found, is_unique),
            Interpretation::Impossible(conflict) => {
                let form = |&datum: &usize| Form {
                    output: dataset.candidate(first(datum)).heard().into(),
                    ..Form::new(dataset, first(datum))
                };
                return underivable(dataset, conflict.iter().map(form).collect(), options);
            }
        };
    let mut winners = vec![None; dataset.tableaux.len()];
    parses.iter().for_each(|&parse| winners[parse.tableau] = Some(parse));
    let mut known = dataset.clone();
    for datum in &mut known.data {
        let winner =
            winners[datum.parses[0].tableau].filter(|winner| datum.parses.contains(winner));
        datum.parses = vec![winner.unwrap_or(datum.parses[0])];
    }
    let mut ranked = rank_known(&known, options, watcher)?;
    if !is_unique {
        let text = "other parses of the heard forms would do too; what is required here is required by these ones";
        ranked.notes.push(Note::remark(text));
    }
    let parses = winners.into_iter().flatten().map(|parse| Form::new(dataset, parse)).collect();
    Ok(Ranked { parses, ..ranked })
}

/// Finds a grammar that derives every heard form, or words that none derives together. `first_steps` is
/// [`Serial::first_steps`].
pub fn rank_serial(
    serial: &Serial,
    first_steps: &Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Ranked> {
    if options.min_error {
        return Err(Error::usage(
            "<option:min-error> cannot follow `serial` derivations",
            "leave it out",
        ));
    } else if serial.words.iter().all(|word| word.heard.is_empty()) {
        return Err(Error::input(
            "no output was heard, so there is nothing to rank",
            "add a column `heard`",
        ));
    }
    let (derived, is_unique) = match derive_heard(
        serial,
        first_steps,
        &settings(first_steps, options)?,
        watcher,
    )? {
        Interpretation::Found { found, is_unique } => (found, is_unique),
        Interpretation::Impossible(words) => {
            let forms = words.iter().flat_map(|word| {
                word.heard
                    .values()
                    .map(|output| Form { input: word.text.clone(), output: output.clone() })
            });
            let mut ranked = underivable(first_steps, forms.collect(), options)?;
            let text = "each step must improve on the form before it, so an output that takes two edits is out of reach \
                        unless the first is already better";
            ranked.notes.push(Note::remark(text));
            return Ok(ranked);
        }
    };
    let steps: IndexMap<_, _> = derived.iter().flat_map(|own| &own.steps).collect();
    let dataset = Dataset {
        tableaux: steps.values().map(|taken| taken.step.tableau.clone()).collect(),
        data: steps
            .values()
            .enumerate()
            .map(|(tableau, taken)| Datum::of(tableau, taken.winners[0], 1.0))
            .collect(),
        ..first_steps.clone()
    };
    let mut ranked = rank_known(&dataset, options, watcher)?;
    let mut unheard = derived.iter().flat_map(|own| {
        let [_, unheard] = own.mismatches();
        unheard.into_iter().map(|output| (&own.word.text, output))
    });
    if let Some((input, output)) = unheard.next() {
        let count = counted(1 + unheard.count(), "output", "outputs");
        ranked.notes.push(Note::doubt(format!(
            "ties also give {count} that nobody heard, and no grammar excludes them all; the first is {output} for {input}"
        )));
    }
    if !is_unique {
        let text = "other derivations reach the same outputs; what is required here is required by these ones";
        ranked.notes.push(Note::remark(text));
    }
    ranked.notes.extend(derivations::cycles(derived.iter().map(|own| &**own)));
    Ok(Ranked {
        derivations: derived.iter().map(|own| Derived::new(own)).collect(),
        to_pick: "the winner of every step",
        ..ranked
    })
}

fn underivable(dataset: &Dataset, underivable: Vec<Form>, options: &Options) -> Result<Ranked> {
    if !options.outputs.is_empty() {
        let cause = "no grammar derives every heard form, so there is nothing to write";
        return Err(Error::input(cause, "leave out <option:output> to see what was found"));
    }
    Ok(Ranked {
        constraints: dataset.names().into_iter().map(String::from).collect(),
        to_pick: "every heard form",
        consistent: Some(false),
        strata: Vec::new(),
        unplaced: Vec::new(),
        conflict: Vec::new(),
        finding: Finding::Underivable { underivable },
        ties: Vec::new(),
        outnumbered: Vec::new(),
        parses: Vec::new(),
        derivations: Vec::new(),
        notes: Vec::new(),
        files: Vec::new(),
    })
}
