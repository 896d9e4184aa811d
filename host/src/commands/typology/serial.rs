//! The typology of serial derivations, with the file's names.

use super::{Language, Options, Typology};
use crate::commands::derivations;
use indexmap::IndexSet;
use rankle_data::message::counted;
use rankle_data::rules::serial::Serial;
use rankle_data::{Dataset, Error, Note, Result, Watcher};
use rankle_learn::analysis::typology::{SerialLanguage, serial_typology};

/// Finds the languages of serial rules. `first_steps` is [`Serial::first_steps`].
pub fn typology_serial<'a>(
    serial: &'a Serial,
    first_steps: &'a Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Typology<'a>> {
    if options.entailments {
        return Err(Error::usage(
            "<option:entailments> cannot follow `serial` derivations",
            "leave it out",
        ));
    }
    let (outputs, settings) = (options.outputs()?, options.settings(first_steps)?);
    let languages = serial_typology(serial, first_steps, &settings, watcher)?;
    let (mut found, mut distinct) = (Typology::of(first_steps), IndexSet::new());
    let all = languages.iter().flat_map(|own| &own.derivations);
    found.notes.extend(derivations::cycles(all.map(|own| &**own)));
    let joined = languages
        .iter()
        .filter(|own| own.language.strata.is_some() && own.language.basis.is_none())
        .count();
    if joined > 0 {
        let count = counted(joined, "language has", "languages have");
        found.notes.push(Note::remark(format!(
            "{count} no single basis, since edits with different marks make the same form"
        )));
    }
    let named = |SerialLanguage { language, derivations }: &SerialLanguage<'a>| {
        let winners = Vec::from_iter(derivations.iter().map(|own| own.outputs()));
        let paths = Vec::from_iter(derivations.iter().map(|own| own.paths()));
        let choices = paths.iter().map(|own| distinct.insert_full(own.clone()).0).collect();
        Language {
            choices,
            derivations: Some(paths),
            ..Language::new(language, winners, &found.constraints)
        }
    };
    let languages = languages.iter().map(named).collect();
    found.with_languages(languages, usize::MAX, &outputs)
}
