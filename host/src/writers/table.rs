//! Writers for three table formats: rankle's own, OTSoft's, and that of the R package maxent.ot.

use super::{
    Losses, Sheet, distinct, distinct_inputs, has_abbreviations, has_items, has_overt_forms,
    has_speakers, tableau_of,
};
use foldhash::HashMap;
use rankle::tableau::Marks;
use rankle_data::dataset::Parse;
use rankle_data::files::{is_reserved, unambiguous};
use rankle_data::{Dataset, Error, Result};
use std::borrow::Cow;

pub(super) fn native(dataset: &Dataset, separator: u8, lost: &mut Losses) -> Result<String> {
    super::note_grammar(lost, dataset);
    dataset.data.iter().try_for_each(|datum| tableau_of(datum).map(drop))?;
    let (by_speaker, by_item) = (has_speakers(dataset), has_items(dataset));
    let is_grouped = by_speaker || by_item;
    let has_overt = keeps_overt_forms(dataset, lost)?;
    let mut sheet = Sheet::new(separator, lost);
    let headings = [
        (true, "input"),
        (true, "output"),
        (has_overt, "overt"),
        (by_speaker, "speaker"),
        (by_item, "item"),
        (true, "frequency"),
    ];
    let headings: Vec<&str> =
        headings.iter().filter(|(is_there, _)| *is_there).map(|&(_, name)| name).collect();
    write_header(&mut sheet, &headings, dataset);
    if has_abbreviations(dataset) {
        write_abbreviations(&mut sheet, headings.len(), dataset);
    }

    let tableaux = &dataset.tableaux;
    let inputs = if is_grouped {
        distinct_inputs(tableaux, sheet.lost)
    } else {
        separable_inputs(dataset, sheet.lost)
    };
    let outputs: Vec<Vec<Cow<'_, str>>> = tableaux
        .iter()
        .map(|tableau| {
            let outputs = tableau.candidates.iter().map(|labels| labels.output.as_str());
            if is_grouped { distinct(outputs) } else { outputs.map(Cow::from).collect() }
        })
        .collect();
    let views: Vec<_> = tableaux.iter().map(|tableau| tableau.view()).collect();
    let mut row = |Parse { tableau, candidate },
                   has_input: bool,
                   [speaker, item]: [Option<&str>; 2],
                   frequency: f64| {
        let (labels, output) =
            (&tableaux[tableau].candidates[candidate], &outputs[tableau][candidate]);
        let is_numbered = *output != labels.output;
        sheet.lost.note(is_numbered, "outputs that repeat in a tableau are numbered");
        sheet.label(has_input.then_some(&inputs[tableau]));
        sheet.label(Some(output));
        if has_overt {
            sheet.label(labels.overt.as_deref().or(is_numbered.then_some(&labels.output)));
        }
        if by_speaker {
            sheet.label(speaker);
        }
        if by_item {
            sheet.label(item);
        }
        write_numbers(&mut sheet, frequency, views[tableau].row(candidate), "");
    };
    // With speakers or items, write all candidates with frequency 0 and then a row for each datum,
    // which preserves the order of the data.
    let frequencies = if is_grouped { dataset.per_candidate(0.0) } else { dataset.frequencies() };
    for (tableau, frequencies) in frequencies.iter().enumerate() {
        for (candidate, &frequency) in frequencies.iter().enumerate() {
            row(Parse { tableau, candidate }, candidate == 0, [None; 2], frequency);
        }
    }
    for datum in dataset.data.iter().filter(|_| is_grouped) {
        row(
            datum.parses[0],
            true,
            [datum.speaker.as_deref(), datum.item.as_deref()],
            datum.frequency,
        );
    }
    if !is_grouped {
        sheet.lost.note(!is_in_order(dataset), ORDER);
    }
    Ok(sheet.text)
}

const ORDER: &str = "the data are summed for each candidate, so their order is lost";

fn is_in_order(dataset: &Dataset) -> bool {
    dataset.data.is_sorted_by(|one, next| one.parses[0] < next.parses[0])
}

/// Whether to write an `overt` column. With that column a frequency belongs to the overt form, so
/// it is left out if some datum picks one parse among several.
fn keeps_overt_forms(dataset: &Dataset, lost: &mut Losses) -> Result<bool> {
    let is_hidden = dataset.has_hidden_structure();
    if !is_hidden && !has_overt_forms(dataset) {
        return Ok(false);
    }
    let mut parses: HashMap<(usize, &str), usize> = HashMap::default();
    for (tableau, labelled) in dataset.tableaux.iter().enumerate() {
        for labels in &labelled.candidates {
            *parses.entry((tableau, labels.heard())).or_default() += 1;
        }
    }
    let knows_parses = dataset.data.iter().any(|datum| {
        let Parse { tableau, candidate } = datum.parses[0];
        datum.parses.len()
            < parses[&(tableau, dataset.tableaux[tableau].candidates[candidate].heard())]
    });
    if knows_parses && is_hidden {
        return Err(Error::input(
            "some data are whole parses and some are overt forms, which one table cannot say",
            "convert without <option:observed>, and keep the data in their own file",
        ));
    }
    lost.note(
        knows_parses,
        "the overt forms are left out, since the data say which parse was meant",
    );
    Ok(!knows_parses)
}

pub(super) fn otsoft(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    let mut marks = dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter());
    if let Some(mark) = marks.find(|mark| mark.fract() != 0.0) {
        return Err(Error::input(
            format!("there is a mark of {mark}, and OTSoft's marks are whole numbers"),
            "scale that constraint's marks, or write <option:to=maxent-ot> or the native table",
        ));
    }
    let mut sheet = Sheet::new(b'\t', lost);
    sheet.is_quoting = false;
    write_header(&mut sheet, &["", "", ""], dataset);
    write_abbreviations(&mut sheet, 3, dataset);
    let inputs = separable_inputs(dataset, sheet.lost);
    write_candidates(&mut sheet, dataset, &inputs, false)?;
    sheet.lost.note(
        !sheet.text.is_ascii(),
        "the text is UTF-8, so OTSoft itself shows letters beyond ASCII as others",
    );
    // OTSoft takes a whole file for one line unless each ends in a carriage return.
    Ok(sheet.text.replace('\n', "\r\n"))
}

pub(super) fn maxent_ot(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    super::note_abbreviations(lost, dataset);
    let mut sheet = Sheet::new(b',', lost);
    write_header(&mut sheet, &["Input", "Output", "Frequency"], dataset);
    let mut inputs = distinct_inputs(&dataset.tableaux, sheet.lost);
    for input in inputs.iter_mut().filter(|input| input.trim() == "NA") {
        *input = "NA (input)".into();
        sheet.lost.note(true, "the input NA is renamed, since R would take it for a missing one");
    }
    write_candidates(&mut sheet, dataset, &inputs, true)?;
    Ok(sheet.text)
}

/// The inputs, numbered only if a reader would merge tableaux. An input is written on its first row
/// alone, which separates tableaux with the same input unless they have just one row.
fn separable_inputs<'a>(dataset: &'a Dataset, lost: &mut Losses) -> Vec<Cow<'a, str>> {
    let tableaux = &dataset.tableaux;
    let would_merge = tableaux.iter().all(|tableau| tableau.candidates.len() == 1)
        || tableaux
            .windows(2)
            .any(|pair| pair[0].candidates.len() == 1 && pair[0].input == pair[1].input);
    if would_merge {
        return distinct_inputs(tableaux, lost);
    }
    tableaux.iter().map(|tableau| tableau.input.as_str().into()).collect()
}

/// Whether some constraint has marks below 0 and none above.
fn has_rewards(dataset: &Dataset) -> bool {
    let mut signs = vec![[false; 2]; dataset.constraints.len()];
    for view in dataset.tableaux.iter().map(|tableau| tableau.view()) {
        for (mark, constraint) in view.cells().iter().zip((0..signs.len()).cycle()) {
            signs[constraint][usize::from(mark > 0.0)] |= mark != 0.0;
        }
    }
    signs.contains(&[true, false])
}

fn write_header(sheet: &mut Sheet<'_>, headings: &[&str], dataset: &Dataset) {
    sheet.lost.note(
        has_rewards(dataset),
        "some constraint's marks are all rewards, which a table cannot tell from violations \
             written as -1: read it with <option:negative-marks=rewards>",
    );
    headings.iter().for_each(|heading| sheet.cell(heading));
    for name in dataset.names() {
        let is_reserved = sheet.is_quoting && is_reserved(name);
        sheet.lost.note(is_reserved, "a constraint named like another kind of column is renamed");
        sheet.label(Some(if is_reserved { format!("{name} (constraint)") } else { name.into() }));
    }
    sheet.end_row();
}

fn write_abbreviations(sheet: &mut Sheet<'_>, blanks: usize, dataset: &Dataset) {
    (0..blanks).for_each(|_| sheet.cell(""));
    for constraint in &dataset.constraints {
        sheet.label(constraint.abbreviation.as_ref().or(Some(&constraint.name)));
    }
    sheet.end_row();
}

/// The rows of input, output, frequency and marks that OTSoft and maxent.ot share.
fn write_candidates(
    sheet: &mut Sheet<'_>,
    dataset: &Dataset,
    inputs: &[Cow<'_, str>],
    repeats_input: bool,
) -> Result<()> {
    if dataset.has_hidden_structure() {
        return Err(Error::input(
            "the data are overt forms with several parses, which this format cannot say",
            "write the native table, or Praat's two files",
        ));
    }
    super::note_grammar(sheet.lost, dataset);
    super::note_speakers(sheet.lost, dataset);
    sheet.lost.note(has_overt_forms(dataset), "the overt forms are left out");
    sheet.lost.note(!has_speakers(dataset) && !is_in_order(dataset), ORDER);
    for ((tableau, input), frequencies) in
        dataset.tableaux.iter().zip(inputs).zip(dataset.frequencies())
    {
        let view = tableau.view();
        for (index, labels) in tableau.candidates.iter().enumerate() {
            sheet.label((repeats_input || index == 0).then_some(input));
            sheet.label(Some(&labels.output));
            write_numbers(sheet, frequencies[index], view.row(index), "0");
        }
    }
    Ok(())
}

/// Ends a row with its frequency and its marks.
fn write_numbers(sheet: &mut Sheet<'_>, frequency: f64, marks: Marks<'_>, zero: &str) {
    sheet.cell(&unambiguous(frequency));
    for mark in marks.iter() {
        if mark == 0.0 { sheet.cell(zero) } else { sheet.number(mark) }
    }
    sheet.end_row();
}
