//! Praat's answers, and the Finnish figures.

use crate::{rows, shared};
use rankle::grammar::{Grammar, Theory};
use rankle::learn::ranking::{Gla, Rule, Schedule};
use rankle::learn::{Sign, Value};
use rankle::structure::Example;
use rankle::{Evidence, Learner, Outcome, Prepared, Random, Start};
use rankle_host::fit::Fit;
use rankle_host::online::{self, Examples, Order, Run};
use rankle_host::{Dataset, files, predict};
use std::collections::HashMap;

type Row = HashMap<String, String>;

/// Calls `check` with each row of an oracle table, its grammar file and its strategy.
fn each_row(table: &str, mut check: impl FnMut(&Row, &Dataset, Theory)) {
    let (mut grammars, rows) = (HashMap::new(), rows(&format!("praat/oracle/{table}.tsv")));
    assert!(rows.len() > 100);
    for row in &rows {
        let read =
            || files::read(&shared(&format!("praat/files/{}", row["grammar"])), None).unwrap();
        let theory = match row["strategy"].as_str() {
            "OptimalityTheory" => Theory::Ot,
            "HarmonicGrammar" => Theory::Hg,
            "LinearOT" => Theory::LinearOt,
            "ExponentialHG" => Theory::ExponentialHg,
            "MaximumEntropy" => Theory::Maxent,
            "PositiveHG" => Theory::PositiveHg,
            "ExponentialMaximumEntropy" => Theory::ExponentialMaxent,
            other => panic!("{other}"),
        };
        check(row, grammars.entry(&row["grammar"]).or_insert_with(read), theory);
    }
}

fn numbers(row: &Row, column: &str) -> Vec<f32> {
    row[column].split(',').map(|number| number.parse().unwrap()).collect()
}

/// Praat counts from 1.
fn index(row: &Row, column: &str) -> usize {
    row[column].parse::<usize>().unwrap() - 1
}

#[test]
fn winners() {
    each_row("winners", |row, dataset, theory| {
        let (values, tableau) =
            (numbers(row, "values"), dataset.tableaux[index(row, "tableau")].view());
        let mut memory = vec![0; Prepared::words(values.len(), tableau.candidates(), theory)];
        let prepared = Prepared::new(tableau, theory, &mut memory).unwrap();
        for example in [&tableau as &dyn Example, &prepared] {
            let mut winner = [0];
            Grammar::new(theory, &values)
                .unwrap()
                .best(example, &mut winner, &mut [0; 8192])
                .unwrap();
            assert_eq!(winner[0] as usize, index(row, "winner"), "{row:?}");
        }
    });
}

#[test]
fn distributions() {
    each_row("distributions", |row, dataset, theory| {
        let one = Dataset {
            tableaux: vec![dataset.tableaux[index(row, "tableau")].clone()],
            ..dataset.clone()
        };
        let values = numbers(row, "values");
        let grammar =
            Grammar::new(theory, &values).unwrap().with_noise(numbers(row, "noise")[0]).unwrap();
        // The tolerance is for Praat's sampling error, so ours must be small beside it.
        let exact = Some(predict::by_grammar(&one, &grammar, None, 1, &|_, _| ()).unwrap())
            .filter(|exact| exact.samples.is_none());
        for prediction in exact.into_iter().chain([predict::by_grammar(
            &one,
            &grammar,
            Some(1_000_000),
            1,
            &|_, _| (),
        )
        .unwrap()])
        {
            let draws = f64::from(numbers(row, "samples")[0]);
            for (&share, count) in prediction.probabilities[0].iter().zip(numbers(row, "counts")) {
                let deviation = (draws * share * (1.0 - share)).sqrt();
                assert!(
                    (f64::from(count) - draws * share).abs() <= 5.0 * deviation + 4.0,
                    "{row:?}: {share}"
                );
            }
        }
    });
}

#[test]
fn parses() {
    each_row("parses", |row, dataset, theory| {
        let heard = |candidate: &rankle_host::dataset::Candidate| {
            candidate.output.starts_with(&format!("{} ", row["overt"]))
        };
        let holders: Vec<_> = (0..dataset.tableaux.len())
            .filter(|&t| dataset.tableaux[t].candidates.iter().any(heard))
            .collect();
        assert_eq!(holders, [index(row, "tableau")]);
        let tableau = &dataset.tableaux[holders[0]];
        let likelihoods: Vec<f32> = tableau
            .candidates
            .iter()
            .map(|c| if heard(c) { 0.0 } else { f32::NEG_INFINITY })
            .collect();
        let (values, mut parse) = (numbers(row, "values"), [0]);
        let evaluation = Grammar::new(theory, &values).unwrap().noiseless();
        tableau
            .view()
            .winner(&evaluation, Some(&likelihoods), None, &mut parse, &mut [0; 8192])
            .unwrap();
        assert_eq!(parse[0] as usize, index(row, "candidate"), "{row:?}");
    });
}

#[test]
fn updates() {
    each_row("updates", |row, dataset, theory| {
        let name = row["rule"].to_lowercase().replace(['(', ')', ','], "").replace(' ', "-");
        let gla = Gla {
            theory,
            rule: Value::Word(&name).choice().unwrap(),
            sign: Sign::Any,
            spreading: 0.0,
            leak: numbers(row, "leak")[0],
            fixed_rankings: 4,
            schedule: Schedule::constant(numbers(row, "plasticity")[0], 0.0),
            ..Gla::DEFAULT
        };
        let (before, after) = (numbers(row, "before"), numbers(row, "after"));
        let (correct, own) = (index(row, "correct"), index(row, "learner"));
        let whole = dataset.tableaux[index(row, "tableau")].view();
        let marks: Vec<f32> =
            [correct, own].iter().flat_map(|&candidate| whole.row(candidate).iter()).collect();
        let pair = rankle::Tableau::new(before.len(), marks.as_slice()).unwrap();

        // Praat drew the learner's form under MaxEnt, and the constraint of "Symmetric one". Find a
        // seed that draws the same.
        let mut steps = (0..100_000).map(|seed| {
            let mut learner =
                Learner::new(gla, Start::at(&before).seeded(seed), vec![0; 64]).unwrap();
            learner.set_plasticity_factors(&numbers(row, "constraint_plasticities")).unwrap();
            if row["honour_fixed"] == "1" {
                learner
                    .fix_rankings(&dataset.stored.as_ref().unwrap().fixed, &mut [0; 16])
                    .unwrap();
            }
            let outcome = learner.observe(&pair, Evidence::Candidate(0), &mut [0; 256]).unwrap();
            let mut random = Random::new(seed);
            theory.is_maxent().then(|| random.uniform());
            let same_pick = gla.rule != Rule::SymmetricOne
                || random.below(before.len()) == index(row, "picked");
            let same_form = outcome == Outcome::Mistake || pair.row(0) == pair.row(1);
            (same_pick && same_form).then(|| learner.state().values().to_vec())
        });
        let values = steps.find_map(|values| values).unwrap_or_else(|| panic!("{row:?}"));
        // Where Praat aborts or has a fault, it is enough to have taken a step.
        if row["outcome"] != "error" && row["quirk"] == "none" {
            assert!(
                values.iter().zip(&after).all(|(value, after)| (value - after).abs() <= 1e-4),
                "{row:?}: {values:?}"
            );
        }
    });
}

#[test]
fn the_gla_fits_finnish_as_well_as_praat() {
    let dataset =
        files::read(&shared("corpus/files/otsoft/AnttilaFinnishGenitivePlurals.txt"), None)
            .unwrap();
    let mut memory = Vec::new();
    let prepared = dataset.prepare(Theory::Ot, &mut memory).unwrap();
    let examples = Examples::new(&dataset, &prepared, &[]).unwrap();
    let errors = (1..=10).map(|seed| {
        let mut gla = online::begin(
            "gla",
            &[("schedule", Value::Stages(&Schedule::LECTURE))],
            Start::flat(11).seeded(seed),
        )
        .unwrap();
        examples
            .train(&mut *gla, Run { order: Order::Drawn(388_000), traced: 0, watcher: &|_, _| () })
            .unwrap();
        Fit::new(
            &dataset,
            &predict::by_learner(&dataset, &*gla, None, 1, &|_, _| ()).unwrap().probabilities,
        )
        .mean_absolute_error
    });
    let errors: Vec<f64> = errors.collect();
    assert!(
        errors.iter().sum::<f64>() / 10.0 <= 0.046 && errors.iter().all(|&error| error <= 0.05),
        "{errors:?}"
    );
}
