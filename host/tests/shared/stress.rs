//! Tesar and Smolensky's 124 stress languages, learnt from overt forms alone.
//!
//! Inputs are drawn uniformly, and a learner is tested after every 100. It has learnt a language
//! when its grammar gets all 62 words right. `STRESS_SEEDS=5` runs five seeds in place of one.

use crate::{rows, shared};
use rankle::learn::Method;
use rankle::learn::Sign;
use rankle::learn::hidden::{Inconsistency, Pool};
use rankle::learn::ranking::{Gla, Parse, Schedule};
use rankle::{Evidence, Learner, Random, Start};
use rankle_host::dataset::Labelled;
use rankle_host::files;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The likelihoods of each overt form of `tableau`.
fn forms(tableau: &Labelled) -> BTreeMap<&str, Vec<f32>> {
    let mut forms = BTreeMap::new();
    let none = vec![f32::NEG_INFINITY; tableau.candidates.len()];
    for (index, candidate) in tableau.candidates.iter().enumerate() {
        forms.entry(candidate.heard()).or_insert_with(|| none.clone())[index] = 0.0;
    }
    forms
}

/// How many languages `method` learns, on average over the seeds, from 20,000 forms of which the
/// share `misheard` are replaced by another form of the same word.
fn learnt<M: Method>(label: &str, method: M, misheard: f32) -> f64 {
    let dataset = files::read(&shared("corpus/stress124/tableaux.tsv"), None).unwrap();
    let (constraints, mut memory) = (dataset.constraints.len(), Vec::new());
    let words = dataset.prepare(method.theory(), &mut memory).unwrap();
    let forms: Vec<_> = dataset.tableaux.iter().map(forms).collect();
    let rows = rows("corpus/stress124/languages.tsv");
    let languages: Vec<_> = rows.chunk_by(|a, b| a["language"] == b["language"]).collect();
    assert_eq!((languages.len(), languages[0].len(), words.len()), (124, 62, 62));

    let learns = |&(seed, index): &(u64, usize)| {
        let said = |(word, tableau): (usize, &Labelled)| {
            let row = languages[index].iter().find(|row| row["input"] == tableau.input).unwrap();
            &forms[word][row["overt"].as_str()]
        };
        let language: Vec<_> = dataset.tableaux.iter().enumerate().map(said).collect();
        let random = &mut Random::new(seed << 8 | index as u64);
        let start = Start::flat(constraints).seeded(random.bits().into());
        let mut learner =
            Learner::new(method, start, vec![0; method.layout(constraints).words()]).unwrap();
        let scratch = &mut vec![0; learner.scratch_words(dataset.shape())];
        (0..200).any(|_| {
            for _ in 0..100 {
                let word = random.below(words.len());
                let mut heard = language[word];
                if random.uniform() < misheard {
                    let mut others = forms[word].values().filter(|&form| form != language[word]);
                    heard = others.nth(random.below(forms[word].len() - 1)).unwrap();
                }
                learner.observe(&words[word], Evidence::Likelihoods(heard), scratch).unwrap();
            }
            words.iter().zip(&language).all(|(word, likelihoods)| {
                let mut output = [0];
                learner.predict(word, &mut output, scratch).unwrap();
                likelihoods[output[0] as usize] == 0.0
            })
        })
    };
    let seeds: u64 = std::env::var("STRESS_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let runs: Vec<_> =
        (1..=seeds).flat_map(|seed| (0..124).map(move |index| (seed, index))).collect();
    let mean = runs.into_par_iter().filter(learns).count() as f64 / seeds as f64;
    println!("{label}, {misheard} misheard: {mean} of 124");
    mean
}

#[test]
fn inconsistency_learns_every_language() {
    assert_eq!(learnt("inconsistency", Inconsistency::DEFAULT, 0.0), 124.0);
}

#[test]
fn a_pool_learns_nearly_all_even_with_mishearing() {
    let method = Pool { sign: Sign::Any, ..Pool::DEFAULT };
    assert!(learnt("pool", method, 0.0) >= 123.0);
    assert!(learnt("pool", method, 0.05) >= 122.0);
}

#[test]
fn the_gla_learns_more_with_each_better_way_of_parsing() {
    let gla = |parse| Gla { parse, schedule: Schedule::constant(1.0, 2.0), ..Gla::DEFAULT };
    let counts = [("rip", Parse::Rip), ("rrip", Parse::Rrip), ("eip", Parse::Eip)]
        .map(|(name, parse)| learnt(name, gla(parse), 0.0));
    assert!(counts.is_sorted() && counts[0] >= 60.0 && counts[2] >= 110.0, "{counts:?}");
}
