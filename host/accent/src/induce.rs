//! Inducing rules: the edits that were heard most, and the constraints that marked most errors.

use crate::errors::ErrorCounts;
use crate::templates::{ALWAYS, BASIC, FURTHER, Granularity, Item, Pattern, Sounds, Template};
use foldhash::HashMap;
use rankle::coach::{Accent, Phoneme};
use rankle_data::rules::string;
use rankle_data::{Order, Result, Watcher};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

/// The minimum error count for keeping a constraint or a substitute, except those that are always kept.
const LEAST_ERRORS: f32 = 2.0;
/// A constraint against any error in a context is also useful where errors are rare. So each occurrence
/// of its context counts as this fraction of an error.
const CHANCE: f32 = 0.05;
/// GEN lists up to `MOST_RESULTS` substitutes per sound and `MOST_INSERTED` insertions; `?` is any other.
const MOST_RESULTS: usize = 8;
const MOST_INSERTED: usize = 3;
/// Each sound keeps at least this many substitutes, however rare they were.
const LEAST_RESULTS: usize = 3;
/// A bonus on the count of a classic learner's error, such as TH → S, so that it sorts first.
const CLASSIC: f32 = 1e6;
/// The index in [`BASIC`] of the template `sound → sound`, which has no context.
const PAIR: usize = ALWAYS - 1;

/// Maps each target sound to the outputs that GEN permits for it. Key 0 has the insertions.
type Results = BTreeMap<u16, Vec<u16>>;

/// A candidate constraint: the index of its template, and the count of errors that violate it.
#[derive(Clone, Copy)]
struct Candidate {
    template: usize,
    errors: f32,
    /// A hash of the (context, result) pairs that violate the constraint, to detect equivalent constraints.
    signature: u64,
}

fn commonest_results(accent: &Accent<'_>, data: [&ErrorCounts; 2]) -> Results {
    let mut counts = BTreeMap::<u16, BTreeMap<u16, f32>>::new();
    for (context, tally) in data.into_iter().flat_map(|errors| &errors.0) {
        let counts = counts.entry(accent.rules().plain(context.target)).or_default();
        for (result, count) in
            tally.results.iter().filter_map(|&(result, count)| Some((result?, count)))
        {
            *counts.entry(result).or_default() += count;
        }
    }
    let unnamed = accent.unnamed();
    let commonest = |(target, mut counts): (u16, BTreeMap<u16, f32>)| {
        counts.retain(|result, _| ![0, target, unnamed].contains(result));
        let mut counts = Vec::from_iter(counts);
        // Always permit a classic error, so that its constraint survives retraining, and with it what
        // each person has learnt.
        let classic = accent.phoneme(target).map_or(&[][..], Phoneme::classic_errors);
        for (result, count) in &mut counts {
            if accent.phoneme(*result).is_some_and(|own| classic.contains(&own)) {
                *count += CLASSIC;
            }
        }
        counts.order_descending(|a| a.1);
        let common = counts.partition_point(|&(_, count)| count >= LEAST_ERRORS);
        counts.truncate(
            common.clamp(LEAST_RESULTS, if target == 0 { MOST_INSERTED } else { MOST_RESULTS }),
        );
        let named = counts.into_iter().map(|(result, _)| result);
        (target, named.chain([unnamed]).chain((target != 0).then_some(0)).collect())
    };
    counts.into_iter().map(commonest).collect()
}

/// Fills in each template for each context in `errors` and each edit in `results`, and tallies it in `found`.
fn gather(
    accent: &Accent<'_>,
    errors: &ErrorCounts,
    templates: &[Template],
    results: &Results,
    found: &mut HashMap<Pattern, Candidate>,
    watcher: Watcher<'_>,
) -> Result<()> {
    let (sounds, unnamed, hasher) =
        (Sounds::new(accent), accent.unnamed(), foldhash::fast::FixedState::default());
    for (&context, tally) in &errors.0 {
        watcher.check()?;
        let permitted = &results[&accent.rules().plain(context.target)];
        let listed = |result: Option<u16>| {
            result.filter(|result| permitted.contains(result)).unwrap_or(unnamed)
        };
        for &result in permitted {
            let counts = tally.results.iter().filter(|&&(own, _)| listed(own) == result);
            let errors: f32 = counts.map(|(_, count)| count).sum();
            let signature = hasher.hash_one((context, result));
            for (template, &grains) in templates.iter().enumerate() {
                // Skip constraints on the catch-all result `?` in a context: they say too little.
                let is_vague =
                    result == unnamed && grains[1] == Granularity::Sound && template != PAIR;
                let Some(pattern) = sounds.pattern(grains, context, result).filter(|_| !is_vague)
                else {
                    continue;
                };
                let candidate = found.entry(pattern).or_insert(Candidate {
                    template,
                    errors: 0.0,
                    signature: 0,
                });
                if candidate.template == template {
                    let is_any_error = grains[1] == Granularity::Any && result == 0;
                    candidate.errors +=
                        errors + if is_any_error { CHANCE * tally.times } else { 0.0 };
                    candidate.signature = candidate.signature.wrapping_add(signature);
                }
            }
        }
    }
    Ok(())
}

/// Writes the `[classes]`, `[gen]` and `[constraints]` of a rules file, with at most `most` constraints.
/// `heard` counts the errors in the data, and `supposed` those in the prior's pseudo-words.
pub(crate) fn rules(
    accent: &Accent<'_>,
    heard: &ErrorCounts,
    supposed: &ErrorCounts,
    most: usize,
    watcher: Watcher<'_>,
) -> Result<String> {
    let (mut results, mut found) =
        (commonest_results(accent, [heard, supposed]), HashMap::default());
    gather(accent, supposed, &BASIC, &results, &mut found, watcher)?;
    gather(accent, heard, &[BASIC.as_slice(), &FURTHER].concat(), &results, &mut found, watcher)?;

    // Drop rare constraints. Then, among constraints that mark the same edits, keep the most general.
    found.retain(|_, candidate| candidate.template < ALWAYS || candidate.errors >= LEAST_ERRORS);
    let in_order = |kept: Vec<(Pattern, Candidate)>| -> BTreeMap<_, _> {
        kept.into_iter()
            .map(|(pattern, candidate)| ((candidate.template, pattern), candidate))
            .collect()
    };
    let mut seen = BTreeSet::new();
    let distinct = in_order(found.into_iter().collect())
        .into_iter()
        .map(|((_, pattern), candidate)| (pattern, candidate));
    let mut kept: Vec<_> =
        distinct.filter(|(_, own)| seen.insert(own.signature) || own.template < ALWAYS).collect();
    // Order of priority: constraints without a context or a result; those for the commonest substitutes
    // of each sound; then the rest, by the errors that they marked.
    let is_commonest = |&[from, to, ..]: &Pattern| match (from, to) {
        (Item::Segment(target), Item::Segment(result)) => {
            results[&target].iter().take(LEAST_RESULTS).any(|&own| own == result)
        }
        _ => false,
    };
    kept.order_by_key(|(pattern, own)| {
        let is_naming = own.template == PAIR && is_commonest(pattern);
        (own.template >= PAIR, !is_naming, Reverse(own.errors.to_bits()))
    });

    // If the constraint of a substitution was cut, remove that substitution from GEN too. The catch-all
    // `?` covers it.
    for (pattern, candidate) in kept.split_off(most.min(kept.len())) {
        if let ([Item::Segment(target), Item::Segment(result), ..], PAIR) =
            (pattern, candidate.template)
            && ![0, accent.unnamed()].contains(&result)
        {
            results.entry(target).or_default().retain(|&other| other != result);
        }
    }

    let sounds = Sounds::new(accent);
    let name = |&segment: &u16| sounds.name(Item::Segment(segment), "∅");
    let edit = |(target, results): (&u16, &Vec<u16>)| {
        let results: Vec<String> = results.iter().map(name).collect();
        format!("    {},\n", string(&format!("{} → {{{}}}", name(target), results.join(" "))))
    };
    let edits: String = results.iter().map(edit).collect();
    // Group the constraints by target sound, for readability and cache locality.
    let mut patterns: Vec<Pattern> =
        in_order(kept).into_keys().map(|(_, pattern)| pattern).collect();
    patterns.order_by_key(|pattern| match pattern[0] {
        Item::Segment(segment) => Item::Segment(accent.rules().plain(segment)),
        class => class,
    });
    let constraint = |pattern| format!("{0} = {0}\n", string(&sounds.text(pattern)));
    let constraints: String = patterns.into_iter().map(constraint).collect();
    Ok(format!(
        "\n[classes]\n{}\n[gen]\nedits = [\n{edits}]\n\n[constraints]\n{constraints}",
        sounds.classes()
    ))
}
