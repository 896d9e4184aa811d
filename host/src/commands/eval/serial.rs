//! `eval` under serial rules: each word's derivation, and the tableau of each of its steps.

use super::{Evaluated, Options, evaluate, resolve};
use crate::commands::derivations::{self, Derived};
use crate::tableaux::{Selection, by_typed_grammar};
use rankle::{Grammar, Theory};
use rankle_data::rules::serial::{Serial, Step};
use rankle_data::text::{canonical, quoted};
use rankle_data::{Dataset, Error, Result, Watcher};
use rankle_learn::analysis::derivation::Derivation;
use rankle_learn::analysis::survivors::likeliest;

/// Derives every word. `first_steps` is [`Serial::first_steps`], with any grammar that was read.
pub fn eval_serial(
    serial: &Serial,
    first_steps: &Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Evaluated> {
    let (given, _) = resolve(first_steps, options, &mut Vec::new())?;
    let theory = options.theory.unwrap_or(given.theory);
    let is_noisy =
        options.noise.map_or(given.noise.is_some_and(|noise| noise > 0.0), |noise| noise > 0.0);
    if is_noisy || theory.is_maxent() || theory != Theory::Ot && options.ranking.is_some() {
        let cause = "a `serial` derivation needs a ranking, or the weights of a Harmonic Grammar, without noise";
        return Err(Error::usage(
            cause,
            "give <option:ranking> alone, or <option:values> with <option:theory=hg>",
        ));
    }
    let grammar = Grammar::new(theory, &given.values)?;
    let mut steps = Dataset { tableaux: Vec::new(), ..first_steps.clone() };
    let mut one_step = steps.clone();
    let mut winners = |step: &Step| {
        one_step.tableaux = vec![step.tableau.clone()];
        Ok(likeliest(
            &by_typed_grammar(&mut one_step, &grammar, None, 1, watcher)?.probabilities[0],
        ))
    };

    let named = |name: &String| {
        let word = serial.words.iter().find(|word| canonical(&word.text) == canonical(name.trim()));
        word.ok_or_else(|| {
            Error::usage(
                format!("there is no word {} to show", quoted(name)),
                "spell it as the table does",
            )
        })
    };
    let mut words = options.selection.inputs.iter().map(named).collect::<Result<Vec<_>>>()?;
    if words.is_empty() {
        words.extend(&serial.words);
    }
    let derive = |word| Derivation::under(serial, word, &mut winners);
    let derived = words.into_iter().map(derive).collect::<Result<Vec<_>>>()?;
    let mut captions = Vec::new();
    for (derivation, taken) in
        derived.iter().flat_map(|own| own.steps.values().map(move |taken| (own, taken)))
    {
        let converges = taken.winners.iter().all(|&winner| taken.step.moves[winner].is_end);
        let ending = if converges { ": convergence" } else { "" };
        captions.push(format!("{}, step {}{ending}", derivation.word.text, taken.depth));
        steps.tableaux.push(taken.step.tableau.clone());
    }
    let options = Options {
        selection: Selection { inputs: Vec::new(), ..options.selection.clone() },
        ..options.clone()
    };
    let mut evaluated = evaluate(&steps, captions, &options, watcher)?;
    evaluated.notes.extend(derivations::cycles(derived.iter()));
    Ok(Evaluated { derivations: derived.iter().map(Derived::new).collect(), ..evaluated })
}
