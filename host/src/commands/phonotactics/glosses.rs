//! What each constraint means to a reader: its segments, and a form that it rules out.

use rankle_data::rules::Compiled;
use rankle_data::rules::matcher::{Sequence, Set};
use rankle_learn::phonotactics::{Automaton, Counted};
use serde::Serialize;

/// Examples are sought one edit away from about this many of the words.
const MODELS: usize = 200;

/// One constraint in plain terms.
#[derive(Clone, Debug, Serialize)]
pub struct Gloss {
    /// Its pattern with the segments of each class written out, as in `{p t k} {m n}`.
    pub segments: String,
    /// A form that it marks, and that is otherwise as good as can be found. `None` if no word is one edit from any.
    pub rules_out: Option<String>,
}

/// A gloss for each constraint of `rules`, whose `automaton` has these `weights`. `words` are sorted.
pub(super) fn of(
    rules: &Compiled,
    automaton: &Automaton,
    weights: &[f64],
    words: &[Counted],
) -> Vec<Gloss> {
    let view = rules.rules();
    let all = Set::from_iter((1..view.segments() as u16).filter(|&own| view.plain(own) == own));
    let name = |&segment: &u16| {
        if segment == 0 { "#" } else { view.names().get(segment.into()).unwrap_or("?") }
    };
    let names = |set: &Set| Vec::from_iter(set.iter().map(name)).join(" ");
    let class = |set: &Set| match &all - set {
        others if others.is_empty() => "any".to_owned(),
        others if 2 * others.len() < set.len() => format!("{{not {}}}", names(&others)),
        _ if set.len() == 1 => names(set),
        _ => format!("{{{}}}", names(set)),
    };
    let pattern = |sequence: &Sequence| {
        let places = Vec::from_iter(sequence.iter().map(|item| class(&item.set))).join(" ");
        match sequence.last().filter(|last| sequence.len() > 1 && !last.skipped.is_empty()) {
            Some(last) => format!("{places} among {}", class(&(&all - &last.skipped))),
            None => places,
        }
    };
    let gloss = |(constraint, example): (usize, Option<Vec<u16>>)| {
        let sequences = rules.markedness.iter().flatten().filter(|(own, _)| *own == constraint);
        Gloss {
            segments: Vec::from_iter(sequences.map(|(_, sequence)| pattern(sequence))).join(" or "),
            rules_out: example.map(|form| Vec::from_iter(form.iter().map(name)).join(" ")),
        }
    };
    examples(automaton, weights, words, &all).into_iter().enumerate().map(gloss).collect()
}

/// For each constraint, the form that it marks with the least penalty from the others, and of those the shortest.
fn examples(
    automaton: &Automaton,
    weights: &[f64],
    words: &[Counted],
    segments: &Set,
) -> Vec<Option<Vec<u16>>> {
    let (mut best, mut marks) = (vec![((f64::INFINITY, 0), None); weights.len()], Vec::new());
    let mut offer = |form: &[u16]| {
        marks.clear();
        marks.extend(automaton.marks(form));
        let penalty: f64 = marks.iter().map(|&constraint| weights[constraint]).sum();
        for &constraint in &marks {
            let cost = (penalty - weights[constraint], form.len());
            if cost < best[constraint].0
                && words.binary_search_by(|(word, _)| word.as_slice().cmp(form)).is_err()
            {
                best[constraint] = (cost, Some(form.to_vec()));
            }
        }
    };
    for (word, _) in words.iter().step_by(words.len().div_ceil(MODELS)) {
        for (before, after) in (0..=word.len()).map(|at| word.split_at(at)) {
            // Insert a segment here, or put one in place of the next.
            for rest in [after, after.get(1..).unwrap_or_default()] {
                let mut form = [before, &[0], rest].concat();
                for &segment in segments {
                    form[before.len()] = segment;
                    offer(&form);
                }
            }
        }
    }
    best.into_iter().map(|(_, form)| form).collect()
}
