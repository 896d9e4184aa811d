use crate::*;
use rankle_host::analysis::typology::{Settings, t_order, typology};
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
fn long_tableaux_keep_every_contender_and_its_ties() {
    let mut random = Random::new(14);
    for candidates in [17, 70, 200] {
        let mut dataset = random_dataset(&mut random, [5, 1, candidates]);
        // No candidate is perfect, which would bound all the others.
        let mut marks: Vec<f32> = dataset.tableaux[0].view().cells().iter().collect();
        marks.chunks_mut(5).for_each(|row| row[random.below(5)] += 1.0);
        let labels = vec![Candidate::default(); candidates];
        dataset.tableaux[0] = Labelled::new("t".into(), labels, &marks).unwrap();
        let each =
            rankings(5).into_iter().map(|it| under(&dataset, |own| ranked_winners(own, &it)));
        assert_eq!(
            languages(&dataset, &Settings::default()),
            Vec::from_iter(BTreeSet::from_iter(each))
        );
    }
}

#[test]
fn languages_without_details_are_the_same_languages() {
    for tableaux in [1, 3] {
        let dataset = random_dataset(&mut Random::new(15), [6, tableaux, 9]);
        let [all, few] = [usize::MAX, 2].map(|detailed| {
            typology(&dataset, &Settings { detailed, ..Settings::default() }, &|_, _| ()).unwrap()
        });
        assert!(all.languages.len() > 2 && all.languages[..2] == few.languages[..2]);
        assert!(
            all.languages
                .iter()
                .map(|it| &it.choices)
                .eq(few.languages.iter().map(|it| &it.choices))
        );
    }
}

#[test]
fn bases_and_shares_equal_a_count_over_all_rankings() {
    let mut random = Random::new(12);
    for case in 0..48 {
        // The last case has more contenders than one block of rows holds.
        let shape = [2 + case % 5, 1 + case % 3, 2 + case % 4];
        let mut dataset = random_dataset(&mut random, shape);
        if case == 47 {
            let marks: Vec<f32> = rankings(5).concat().iter().map(|&mark| mark as f32).collect();
            dataset = random_dataset(&mut random, [5, 2, 3]);
            dataset.tableaux[0] =
                Labelled::new("t".into(), vec![Candidate::default(); 120], &marks).unwrap();
        }
        let a_priori = if case % 4 == 0 { vec![[1, 0]] } else { Vec::new() };
        let all = rankings(dataset.constraints.len());
        let allowed =
            Vec::from_iter(all.iter().filter(|it| a_priori.is_empty() || dominates(it, 1, 0)));
        let outcomes = allowed.iter().map(|it| under(&dataset, |own| ranked_winners(own, it)));
        let outcomes: Vec<Winners> = outcomes.collect();
        let settings = Settings { a_priori, weights: case % 7 == 0, ..Settings::default() };
        let found = typology(&dataset, &settings, &|_, _| ()).unwrap();
        for language in &found.languages {
            let gives = |(_, winners): &(_, &Winners)| found.winners(language).eq(*winners);
            let (right, _): (Vec<_>, Vec<_>) =
                allowed.iter().copied().zip(&outcomes).filter(gives).unzip();
            assert_near(language.share.unwrap(), right.len() as f64 / allowed.len() as f64, 1e-12);
            assert_eq!(language.basis.is_none(), right.is_empty());
            language.basis.iter().for_each(|basis| assert_skeletal(basis, &all, &right));
        }
    }
}

#[test]
fn shares_multiply_over_constraints_that_never_meet() {
    // Forty constraints, of which each tableau sets one against two others.
    let row = |marked: &[usize]| Vec::from_iter((0..40).map(|it| f32::from(marked.contains(&it))));
    let rows = Vec::from_iter((0..8).map(|at| [row(&[5 * at]), row(&[5 * at + 1, 5 * at + 2])]));
    let tableaux = Vec::from_iter(rows.iter().map(|[a, b]| [(0.0, &a[..]), (0.0, &b[..])]));
    let dataset = dataset(&Vec::from_iter(tableaux.iter().map(|rows| &rows[..])));
    for language in typology(&dataset, &Settings::default(), &|_, _| ()).unwrap().languages {
        let each = language.choices.iter().map(|&choice| [2.0 / 3.0, 1.0 / 3.0][choice]);
        assert_near(language.share.unwrap(), each.product(), 1e-15);
    }
}

#[test]
fn t_orders_are_what_holds_in_every_language() {
    let (mut random, mut counts) = (Random::new(13), [0, 0]);
    for case in 0..150 {
        let mut dataset = random_dataset(&mut random, [2 + case % 4, 2 + case % 3, 2 + case % 5]);
        if case % 5 == 0 {
            dataset.tableaux.push(dataset.tableaux[0].clone());
        }
        for weights in [false, true] {
            let a_priori = if case % 4 == 1 { vec![[1, 0]] } else { Vec::new() };
            let settings = Settings { weights, a_priori, ..Settings::default() };
            let all = languages(&dataset, &settings);
            let found = t_order(&dataset, &settings, &|_, _| ()).unwrap();
            let occurring = all.iter().flat_map(|winners| winners.iter().enumerate());
            let mappings = found.mappings.iter().map(|it| (it.tableau, &it.candidates));
            assert!(mappings.eq(BTreeSet::from_iter(occurring)));
            let has = |winners: &Winners, index: usize| {
                winners[found.mappings[index].tableau] == found.mappings[index].candidates
            };
            for (first, entailed) in found.entailed.iter().enumerate() {
                let expected = (0..found.mappings.len()).filter(|&second| {
                    second != first && all.iter().all(|it| !has(it, first) || has(it, second))
                });
                assert_eq!(*entailed, Vec::from_iter(expected));
                counts[usize::from(weights)] += entailed.len();
            }
        }
    }
    assert!(counts[0] != counts[1] && counts[1] > 500, "{counts:?}");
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
