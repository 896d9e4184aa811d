use crate::*;
use rankle_host::analysis::ranking::{Bias, Comparisons, Faithfulness, Reason, Weighting, bounded};

/// Random files with a winner in each tableau. Most winners come from one ranking.
fn cases() -> impl Iterator<Item = (Dataset, Vec<[u32; 2]>)> {
    let (mut random, all) = (Random::new(7), rankings(5));
    (0..300).map(move |case| {
        let mut dataset = random_dataset(&mut random, [5, 1 + case % 5, 2 + case % 4]);
        for tableau in 0..dataset.tableaux.len() {
            let ranking = &all[if random.below(4) == 0 { random.below(120) } else { case % 120 }];
            let winner = ranked_winners(&dataset.tableaux[tableau], ranking)[0];
            dataset.data.push(Datum::of(tableau, if case % 11 == 0 { 0 } else { winner }, 1.0));
        }
        (dataset, if case % 3 == 0 { vec![[3, 1]] } else { Vec::new() })
    })
}

fn meets(comparisons: &Comparisons, ranking: &[usize], reasons: &[Reason]) -> bool {
    reasons.iter().all(|reason| {
        let by: Vec<f64> = reason.preferences(&comparisons.tableaux).collect();
        ranking.iter().map(|&constraint| by[constraint]).find(|&by| by != 0.0) > Some(0.0)
    })
}

fn is_right(dataset: &Dataset, given: &[[u32; 2]], ranking: &[usize]) -> bool {
    let wins = |parse: Parse| {
        ranked_winners(&dataset.tableaux[parse.tableau], ranking).contains(&parse.candidate)
    };
    given.iter().all(|&[higher, lower]| dominates(ranking, higher as usize, lower as usize))
        && dataset.data.iter().all(|datum| wins(datum.parses[0]))
}

/// Checks that `reasons` do what `suffice` asks, and that they do not if any one is dropped.
fn assert_minimal(reasons: &[Reason], suffice: impl Fn(&[Reason]) -> bool) {
    assert!(suffice(reasons));
    assert!(
        (0..reasons.len()).all(|drop| !suffice(&[&reasons[..drop], &reasons[drop + 1..]].concat()))
    );
}

#[test]
fn consistency_strata_and_conflicts_equal_brute_force() {
    let (all, kinds) = (rankings(5), Faithfulness(vec![true, false, true, false, true]));
    let mut inconsistent = 0;
    for (dataset, given) in cases() {
        let comparisons = Comparisons::new(&dataset, &given, &|_, _| ()).unwrap();
        let consistent = all.iter().any(|ranking| is_right(&dataset, &given, ranking));
        for bias in [None, Some(Bias::Bcd), Some(Bias::BcdSpecific), Some(Bias::Lfcd)] {
            let found = comparisons.rank(bias.map(|bias| (bias, &kinds)));
            assert_eq!(found.is_consistent(), consistent);
            let reversed: Vec<usize> =
                found.strata.iter().flat_map(|stratum| stratum.iter().rev().copied()).collect();
            for ranking in [found.strata.concat(), reversed].iter().filter(|_| consistent) {
                assert!(is_right(&dataset, &given, ranking));
            }
        }
        assert_eq!(comparisons.conflict().is_empty(), consistent);
        if !consistent {
            inconsistent += 1;
            assert_minimal(&comparisons.conflict(), |reasons| {
                !all.iter().any(|ranking| meets(&comparisons, ranking, reasons))
            });
        }
    }
    assert!((50..250).contains(&inconsistent));
}

#[test]
fn a_basis_admits_exactly_the_right_rankings_and_has_nothing_to_spare() {
    let all = rankings(5);
    for (dataset, given) in cases() {
        let right = Vec::from_iter(all.iter().filter(|it| is_right(&dataset, &given, it)));
        match Comparisons::new(&dataset, &given, &|_, _| ()).unwrap().basis() {
            Some(basis) => assert_skeletal(&basis, &all, &right),
            None => assert!(right.is_empty()),
        }
    }
}

#[test]
fn requirements_admit_exactly_the_right_rankings_and_are_proved() {
    let all = rankings(5);
    for (dataset, given) in cases() {
        let comparisons = Comparisons::new(&dataset, &given, &|_, _| ()).unwrap();
        let right: Vec<_> =
            all.iter().filter(|ranking| is_right(&dataset, &given, ranking)).collect();
        let Some(required) = comparisons.requirements() else {
            assert!(right.is_empty());
            continue;
        };
        let holds = |ranking: &[usize], above: &[usize], below| {
            above.iter().any(|&higher| dominates(ranking, higher, below))
        };
        let admitted =
            all.iter().filter(|ranking| required.iter().all(|r| holds(ranking, &r.above, r.below)));
        assert_eq!(admitted.collect::<Vec<_>>(), right);

        let must = |a, b| a != b && right.iter().all(|ranking| dominates(ranking, a, b));
        let pairs = (0..5).flat_map(|a| (0..5).map(move |b| (a, b)));
        let hasse = pairs.filter(|&(a, b)| must(a, b) && !(0..5).any(|c| must(a, c) && must(c, b)));
        let edges = required.iter().filter(|r| r.above.len() == 1).map(|r| (r.above[0], r.below));
        assert!(edges.eq(hasse));
        for requirement in &required {
            assert_minimal(&requirement.proof, |reasons| {
                let mut left = all.iter().filter(|ranking| meets(&comparisons, ranking, reasons));
                left.all(|ranking| holds(ranking, &requirement.above, requirement.below))
            });
        }
    }
}

#[test]
fn bounded_candidates_are_those_that_no_ranking_picks() {
    let (all, mut random) = (rankings(4), Random::new(8));
    let dataset = random_dataset(&mut random, [4, 200, 9]);
    let never = (0..200).flat_map(|tableau| {
        let winners: Vec<_> = all
            .iter()
            .flat_map(|ranking| ranked_winners(&dataset.tableaux[tableau], ranking))
            .collect();
        (0..9)
            .filter(move |row| !winners.contains(row))
            .map(move |candidate| Parse { tableau, candidate })
    });
    let found = bounded(&dataset);
    assert!(found.iter().map(|bounded| bounded.loser).eq(never));
    assert!(found.iter().any(|bounded| bounded.by.is_none()));
}

#[test]
fn weights_pick_the_winners_or_come_with_a_proof_that_none_do() {
    let mut only_weights = 0;
    for (dataset, given) in cases() {
        let comparisons = Comparisons::new(&dataset, &given, &|_, _| ()).unwrap();
        match comparisons.weights().unwrap() {
            Weighting::Found(weights) => {
                only_weights += usize::from(!comparisons.rank(None).is_consistent());
                assert!(given.is_empty() || weights[3] > weights[1]);
                for winner in &comparisons.winners {
                    let found = weighted_winners(&dataset.tableaux[winner.tableau], &weights);
                    let ties = comparisons.ties.iter().filter(|tie| tie.tableau == winner.tableau);
                    assert!(found.contains(&winner.candidate) && found.len() == 1 + ties.count());
                }
            }
            Weighting::Impossible(proof) => {
                assert!(!proof.is_empty() && proof.iter().all(|&(_, times)| times >= 1.0));
                for constraint in 0..5 {
                    let by = |reason: Reason| {
                        reason.preferences(&comparisons.tableaux).nth(constraint).unwrap()
                    };
                    assert!(
                        proof.iter().map(|&(reason, times)| times * by(reason)).sum::<f64>() < 1e-9
                    );
                }
            }
        }
    }
    assert!(only_weights > 0);
}

#[test]
fn bcd_lets_in_the_one_faithfulness_constraint_that_frees_the_most() {
    // C2 and C3 are faithfulness. Either frees C0, but C3 frees C1 too.
    let dataset = dataset(&[
        &[(1.0, &[1.0, 0.0, 0.0, 0.0]), (0.0, &[0.0, 0.0, 1.0, 1.0])],
        &[(1.0, &[0.0, 1.0, 0.0, 0.0]), (0.0, &[0.0, 0.0, 0.0, 1.0])],
    ]);
    let kinds = Faithfulness(vec![false, false, true, true]);
    let comparisons = Comparisons::new(&dataset, &[], &|_, _| ()).unwrap();
    assert_eq!(comparisons.rank(Some((Bias::Bcd, &kinds))).strata, [vec![3], vec![0, 1], vec![2]]);
    assert_eq!(comparisons.rank(Some((Bias::Lfcd, &kinds))).strata[0], [2]);
}
