use crate::*;
use rankle_host::analysis::typology::{Settings, typology};
use std::collections::BTreeSet;

type Winners = Vec<Vec<usize>>;

fn under(dataset: &Dataset, pick: impl Fn(&Labelled) -> Vec<usize>) -> Winners {
    dataset.tableaux.iter().map(pick).collect()
}

/// The languages, once each one's grammar is seen to give it.
fn languages(dataset: &Dataset, settings: &Settings) -> Vec<Winners> {
    let found = typology(dataset, settings, &|_, _| ()).unwrap();
    let check = |language| {
        let winners: Winners = found.winners(language).map(<[usize]>::to_vec).collect();
        assert!(
            language.weights.is_some() == settings.weights
                && (settings.weights || language.strata.is_some())
        );
        if let Some(strata) = &language.strata {
            assert_eq!(
                under(dataset, |tableau| ranked_winners(tableau, &strata.concat())),
                winners
            );
        }
        if let Some(weights) = &language.weights {
            assert_eq!(under(dataset, |tableau| weighted_winners(tableau, weights)), winners);
        }
        winners
    };
    found.languages.iter().map(check).collect()
}

#[test]
fn ranked_typologies_equal_brute_force() {
    let mut random = Random::new(9);
    for case in 0..120 {
        let constraints = 2 + case % 5;
        let dataset = random_dataset(&mut random, [constraints, 1 + case % 7, 1 + case % 6]);
        let a_priori = if case % 4 == 0 { vec![[1, 0]] } else { Vec::new() };
        let all = rankings(constraints)
            .into_iter()
            .filter(|ranking| a_priori.is_empty() || dominates(ranking, 1, 0));
        let expected: BTreeSet<_> = all
            .map(|ranking| under(&dataset, |tableau| ranked_winners(tableau, &ranking)))
            .collect();
        assert_eq!(
            languages(&dataset, &Settings { a_priori, ..Settings::default() }),
            Vec::from_iter(expected)
        );
    }
}

#[test]
fn weighted_typologies_equal_brute_force_over_a_fine_grid() {
    let mut random = Random::new(10);
    for case in 0..25 {
        let dataset = random_dataset(&mut random, [3, 1 + case % 5, 2 + case % 4]);
        // The irrational offsets keep the grid off every tie.
        let weights = (0..24 * 24 * 24).map(|cell| {
            [(cell % 24, 2f64), (cell / 24 % 24, 3.0), (cell / 576, 5.0)]
                .map(|(step, prime)| f64::from(step) + prime.sqrt() / 10.0)
        });
        let expected: BTreeSet<_> = weights
            .map(|weights| under(&dataset, |tableau| weighted_winners(tableau, &weights)))
            .collect();
        assert_eq!(
            languages(&dataset, &Settings { weights: true, ..Settings::default() }),
            Vec::from_iter(expected)
        );
    }
}

#[test]
fn a_typology_past_its_limit_stops_and_says_where() {
    let dataset = random_dataset(&mut Random::new(11), [30, 40, 6]);
    let error = typology(&dataset, &Settings { limit: 100, ..Settings::default() }, &|_, _| ());
    assert!(error.unwrap_err().cause.contains("more than 100 languages by tableau 3 of 40"));
}
