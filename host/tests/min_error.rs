//! The minimum-error ranking, against a count over all rankings.

#[path = "../../tests/rankings/mod.rs"]
mod rankings;

use rankings::{Case, Order, all_orders, any_order};
use rankle::Random;
use rankle_host::Dataset;
use rankle_host::analysis::min_error::{EFFORT, MinError, min_error};
use rankle_host::dataset::{Candidate, Constraint, Datum, Labelled, Parse};

fn dataset(cases: &[Case], data: Vec<Datum>) -> Dataset {
    let labelled = |case: &Case| {
        let marks: Vec<f32> = case.marks.iter().map(|&mark| mark.into()).collect();
        Labelled::new(String::new(), vec![Candidate::default(); case.candidates()], &marks).unwrap()
    };
    let constraints = vec![Constraint::default(); cases[0].constraints];
    Dataset {
        constraints,
        tableaux: cases.iter().map(labelled).collect(),
        data,
        ..Dataset::default()
    }
}

fn wrong(cases: &[Case], data: &[Datum], order: &Order) -> Vec<usize> {
    let winners: Vec<_> = cases.iter().map(|case| case.winners(order)).collect();
    let wins = |parse: &Parse| winners[parse.tableau].contains(&parse.candidate);
    (0..data.len()).filter(|&datum| !data[datum].parses.iter().any(wins)).collect()
}

fn solve(dataset: &Dataset, a_priori: &[[u32; 2]], effort: u64) -> MinError {
    min_error(dataset, a_priori, effort, &|_, _| ()).unwrap()
}

#[test]
fn minimum_errors_equal_a_count_over_all_rankings() {
    let mut unproven = 0;
    for seed in 0..120 {
        let random = &mut Random::new(seed);
        let constraints = if seed < 6 { 7 } else { 2 + random.below(5) };
        let (truth, noise) = (any_order(constraints, random), random.uniform());
        let cases: Vec<Case> = (0..4 + random.below(20))
            .map(|_| {
                Case::dense(constraints, 2 + random.below(6), random).said(&truth, noise, random)
            })
            .collect();
        // Some streams have variation, some fractions, some hidden structure, and some all three.
        let mut data = Vec::new();
        for (tableau, case) in cases.iter().enumerate() {
            let other = (case.heard + 1) % case.candidates();
            let frequency = if seed % 2 == 0 { 1.0 } else { f64::from(random.uniform()) + 0.01 };
            data.push(Datum::of(tableau, case.heard, frequency));
            match random.below(3) {
                0 if seed % 3 == 0 => data.push(Datum::of(tableau, other, 2.0)),
                1 if seed % 5 < 2 => {
                    data.last_mut().unwrap().parses.push(Parse { tableau, candidate: other })
                }
                _ => {}
            }
        }
        let a_priori = if seed % 4 == 0 { vec![[1, 0]] } else { Vec::new() };
        let allowed =
            |order: &Order| a_priori.is_empty() || order.iter().find(|&&c| c < 2) == Some(&1);
        let errors =
            |order: Order| wrong(&cases, &data, &order).iter().map(|&d| data[d].frequency).sum();
        let fewest = all_orders(constraints)
            .into_iter()
            .filter(allowed)
            .map(errors)
            .fold(f64::INFINITY, f64::min);

        let dataset = dataset(&cases, data.clone());
        // With little effort there is no annealing, so the search must find the ranking itself.
        for effort in [EFFORT, 20_000, 0] {
            let best = solve(&dataset, &a_priori, effort);
            let order = best.strata.concat();
            assert!(allowed(&order) && best.wrong == wrong(&cases, &data, &order), "seed {seed}");
            assert!(best.lower_bound < fewest + 1e-9 && fewest < best.errors + 1e-9, "seed {seed}");
            assert!(best.is_exact() || effort < EFFORT, "seed {seed}");
            unproven += u32::from(!best.is_exact());
        }
    }
    assert!(unproven > 20);
}

#[test]
fn fifty_constraints_with_noise_get_a_ranking_as_good_as_the_truth_and_a_close_bound() {
    let random = &mut Random::new(1);
    let truth = any_order(50, random);
    let cases: Vec<Case> =
        (0..1500).map(|_| Case::sparse(50, random).said(&truth, 0.05, random)).collect();
    let data: Vec<Datum> =
        cases.iter().enumerate().map(|(index, case)| Datum::of(index, case.heard, 1.0)).collect();
    let flips = wrong(&cases, &data, &truth).len() as f64;
    let best = solve(&dataset(&cases, data), &[], EFFORT / 20);
    assert!(best.errors <= flips && best.lower_bound > 0.8 * best.errors, "{best:?}");
}

#[test]
fn a_cycle_of_a_priori_rankings_is_refused() {
    let dataset = dataset(&[Case::pair(2, &[0], &[1])], vec![Datum::of(0, 0, 1.0)]);
    let error = min_error(&dataset, &[[0, 1], [1, 0]], EFFORT, &|_, _| ()).unwrap_err();
    assert!(error.cause.contains("cycle"));
}
