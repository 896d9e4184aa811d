//! Grammars against the lecture and brute force, and the fast path against the plain scan.

mod common;

use common::{Case, total_ranking};
use rankle::grammar::{Evaluation, GrammarBuf, Ties, ranking};
use rankle::learn::Choice;
use rankle::number::Real;
use rankle::structure::{Example, Shape, Structure};
use rankle::tableau::TableauBuf;
use rankle::{Error, Grammar, Prepared, Random, Tableau, Theory};

/// /VCVC/ under Onset, NoCoda, Fill-Nuc, Parse and Fill-Ons.
const LECTURE: [[u8; 5]; 4] = [[1, 1, 0, 0, 0], [0, 0, 0, 2, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1]];

fn scratch(tableau: &Tableau<'_>) -> Vec<u32> {
    vec![0; Grammar::scratch_words(Shape::list(tableau.constraints(), tableau.candidates()))]
}

fn shares(grammar: Grammar<'_>, tableau: &Tableau<'_>) -> Vec<f32> {
    let mut shares = vec![0.0; tableau.candidates()];
    grammar
        .probabilities(tableau, 200_000, &mut Random::new(1), &mut shares, &mut scratch(tableau))
        .unwrap();
    shares
}

fn grammar(theory: Theory, values: &[f32]) -> Grammar<'_> {
    Grammar::new(theory, values).unwrap()
}

#[test]
fn the_lecture_rankings_give_the_lecture_winners() {
    let mut owner = TableauBuf::<5, 4>::new();
    assert_eq!(LECTURE.map(|row| owner.push(row)), [Ok(0), Ok(1), Ok(2), Ok(3)]);
    assert_eq!(owner.push([0; 5]), Err(Error::Full));
    let tableau = owner.view().unwrap();
    let mut kept = GrammarBuf::<5>::new(Theory::Ot);
    for (values, expected) in [
        ([5.0, 4.0, 3.0, 2.0, 1.0], [0.0, 0.0, 0.0, 1.0]),
        ([5.0, 3.0, 2.0, 1.0, 4.0], [0.0, 1.0, 0.0, 0.0]),
        ([2.0, 2.0, 2.0, 1.0, 1.0], [0.0, 0.5, 0.0, 0.5]),
    ] {
        kept.assign(grammar(Theory::Ot, &values)).unwrap();
        assert_eq!(shares(kept.view(), &tableau), expected);
    }
}

#[test]
fn rankings_agree_with_sorting_the_candidates() {
    let random = &mut Random::new(1);
    for _ in 0..2000 {
        let (constraints, candidates) = (1 + random.below(7), 1 + random.below(9));
        let case = Case::random(random, constraints, candidates, 3);
        let values: Vec<f32> = (0..constraints).map(|_| random.below(5) as f32).collect();
        let (grammar, tableau, costs) =
            (grammar(Theory::Ot, &values), case.tableau(), case.costs(&values));

        let winners = case.winners(&values);
        let expected: Vec<f32> = (0..candidates)
            .map(|c| if winners.contains(&c) { 1.0 / winners.len() as f32 } else { 0.0 })
            .collect();
        assert_eq!(shares(grammar, &tableau), expected);

        let mut sorted: Vec<u32> = (0..candidates as u32).collect();
        sorted.sort_by_key(|&candidate| &costs[candidate as usize]);
        let mut best = vec![0; 1 + random.below(candidates + 1)];
        let found = grammar.n_best(&tableau, &mut best, &mut scratch(&tableau)).unwrap();
        assert_eq!(best[..found], sorted[..best.len().min(candidates)]);

        let mut strata = vec![0; constraints];
        ranking::strata(&values, &mut strata).unwrap();
        for loser in 0..candidates {
            let fatal = grammar.fatal(&tableau, winners[0], loser).unwrap();
            let deciding = costs[loser]
                .iter()
                .zip(&costs[winners[0]])
                .position(|(loser, winner)| loser != winner);
            assert_eq!(fatal.map(|constraint| strata[constraint] as usize), deciding);
            assert!(
                fatal.is_none_or(|constraint| tableau.mark(loser, constraint)
                    > tableau.mark(winners[0], constraint))
            );
        }

        let mut weights = vec![0.0; constraints];
        ranking::to_weights(&values, 3, &mut weights).unwrap();
        assert_eq!(shares(Grammar::new(Theory::Hg, &weights).unwrap(), &tableau), expected);
    }
}

#[test]
fn weights_for_a_ranking_are_exact_or_refused() {
    let mut weights = [0.0; 5];
    ranking::to_weights(&[5.0, 3.0, 2.0, 4.0, 1.0], 9, &mut weights).unwrap();
    assert_eq!(weights, [1e4, 1e2, 1e1, 1e3, 1e0]);
    let (values, mut weights) = (total_ranking(&mut Random::new(1), 8), [0.0; 8]);
    assert_eq!(ranking::to_weights(&values, 9, &mut weights), Err(Error::TooLarge));
    assert_eq!(weights, [0.0; 8]);
}

#[test]
fn maxent_is_the_softmax_of_harmony_and_samples_it() {
    let random = &mut Random::new(2);
    for candidates in [2, 5, 16, 21, 50] {
        let case = Case::random(random, 4, candidates, 2);
        let weights: Vec<f32> = (0..4).map(|_| random.uniform() * 2.0 - 0.5).collect();
        let mass = |row: &&[u8]| {
            (-row.iter().zip(&weights).map(|(&m, &w)| f64::from(m) * f64::from(w)).sum::<f64>())
                .exp()
        };
        let masses: Vec<f64> = case.rows().iter().map(mass).collect();
        let (grammar, tableau, mut counts) =
            (grammar(Theory::Maxent, &weights), case.tableau(), vec![0; candidates]);
        grammar.count(&tableau, 40_000, random, &mut counts, &mut scratch(&tableau)).unwrap();
        for ((share, count), mass) in shares(grammar, &tableau).into_iter().zip(counts).zip(&masses)
        {
            let exact = mass / masses.iter().sum::<f64>();
            assert!((f64::from(share) - exact).abs() < 1e-6);
            assert!(
                (f64::from(count) - 40_000.0 * exact).abs() < 5.0 * (40_000.0 * exact).sqrt() + 2.0
            );
        }
    }
}

#[test]
fn huge_weights_still_give_probabilities() {
    let tableau = Tableau::new(5, LECTURE.as_flattened()).unwrap();
    let shares =
        shares(grammar(Theory::Maxent, &[9000.0, 8000.0, 5000.0, 5000.0, 5001.0]), &tableau);
    assert!((shares.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    assert!((shares[1] / shares[3] - std::f32::consts::E).abs() < 1e-5);
}

#[test]
fn an_exponential_weight_does_not_swallow_a_smaller_one() {
    let tableau = Tableau::new(3, [1u8, 0, 1, 0, 1, 0, 2, 0, 0].as_slice()).unwrap();
    for theory in [Theory::ExponentialHg, Theory::ExponentialMaxent] {
        assert_eq!(shares(grammar(theory, &[100.0, 100.0, 60.0]), &tableau), [0.0, 1.0, 0.0]);
        assert_eq!(shares(grammar(theory, &[1000.0, 1001.0, 999.0]), &tableau), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn noise_reverses_two_constraints_as_often_as_the_normal_curve_says() {
    let tableau = Tableau::new(2, [1u8, 0, 0, 1].as_slice()).unwrap();
    for theory in [Theory::Ot, Theory::Hg] {
        let share = shares(grammar(theory, &[102.7, 100.0]).with_noise(2.0).unwrap(), &tableau)[0];
        assert!((f64::from(share) - 0.5 * libm::erfc(2.7 / 4.0)).abs() < 0.004);
    }
}

#[test]
fn normal_draws_fill_each_band_of_the_curve() {
    const DRAWS: f64 = 4e6;
    let (mut random, mut counts) = (Random::new(3), [0.0; 40]);
    (0..DRAWS as u32)
        .for_each(|_| counts[((random.normal() + 5.0) * 4.0).clamp(0.0, 39.0) as usize] += 1.0);
    let below = |band: usize| 0.5 * libm::erfc((5.0 - band as f64 / 4.0) / 2f64.sqrt());
    for (band, count) in counts.into_iter().enumerate() {
        let expected = DRAWS * (below(band + 1) - below(band));
        assert!(
            (count - expected).abs() < 4.5 * expected.sqrt() + 3.0,
            "band {band}: {count} for {expected}"
        );
    }
}

#[test]
fn the_vector_exponential_is_accurate() {
    for x in (-87_000..88_000).map(|step| step as f32 / 1000.0) {
        assert!((f64::from(Real::exp(x)) / f64::from(x).exp() - 1.0).abs() < 2.5e-7, "{x}");
    }
    assert_eq!(
        [f32::NEG_INFINITY, -100.0, 0.0, 100.0].map(Real::exp),
        [0.0, 0.0, 1.0, f32::INFINITY]
    );
}

#[test]
fn the_fast_path_gives_the_bits_of_the_plain_scan() {
    let random = &mut Random::new(4);
    for round in 0..1500 {
        let constraints = 1 + random.below([4, 12, 40][round % 3]);
        let candidates = 1 + random.below([4, 4, 20, 150][round % 4]);
        let case = Case::random(random, constraints, candidates, [1, 2, 5, 255, 2][round % 5]);
        let reals: Vec<f32> = case.marks.iter().map(|&mark| f32::from(mark) * 0.37 - 1.0).collect();
        let tableau = if round % 11 == 0 {
            Tableau::new(constraints, reals.as_slice()).unwrap()
        } else {
            case.tableau()
        };
        // Whole values with faint noise leave some of them equal.
        let values: Vec<f32> = (0..constraints).map(|_| random.below(6) as f32 - 1.0).collect();
        for &(_, theory) in Theory::NAMES {
            let mut memory = vec![u32::MAX; Prepared::words(constraints, candidates, theory)];
            let prepared = Prepared::new(tableau, theory, &mut memory).unwrap();
            let noise = [0.0, 1e-7, 2.0][random.below(3)];
            let (grammar, scratch) =
                (grammar(theory, &values).with_noise(noise).unwrap(), &mut scratch(&tableau));
            let samples = if theory.is_exponential() { 2 } else { [3, 70][round % 2] };
            let heard: Vec<f32> = (0..candidates).map(|_| -(random.below(3) as f32)).collect();
            let mut run = |example: &dyn Example| {
                let (mut random, mut counts, mut one) =
                    (Random::new(round as u64), vec![0; candidates], [0]);
                grammar.count(example, samples, &mut random, &mut counts, scratch).unwrap();
                grammar.produce(example, &mut random, &mut one, scratch).unwrap();
                let (evaluation, mut parse) = (grammar.noiseless(), [0]);
                example
                    .winner(&evaluation, Some(&heard), Some(&mut random), &mut parse, scratch)
                    .unwrap();
                let mut scores = vec![0.0f32; candidates];
                example.score(&values, &mut scores);
                (
                    counts,
                    one,
                    parse,
                    random,
                    scores.into_iter().map(f32::to_bits).collect::<Vec<_>>(),
                )
            };
            assert_eq!(run(&prepared), run(&tableau), "{theory:?} {noise} {case:?}");
        }
    }
}

#[test]
fn a_rival_under_open_ties_is_one_that_some_refinement_prefers() {
    let random = &mut Random::new(5);
    for _ in 0..500 {
        let case = Case::random(random, 4, 4, 2);
        let values: Vec<f32> = (0..4).map(|_| random.below(3) as f32 * 10.0).collect();
        let loses_somehow = (0..200).any(|_| {
            let refined: Vec<f32> = total_ranking(random, 4)
                .iter()
                .zip(&values)
                .map(|(small, value)| small + value)
                .collect();
            !case.winners(&refined).contains(&0)
        });
        let tableau = case.tableau();
        let found = tableau.rival(
            &Evaluation::ranking(&values, Ties::Open),
            &[0],
            &mut [0.0; 4],
            &mut scratch(&tableau),
        );
        assert_eq!(found, Ok(loses_somehow));
    }
}

#[test]
fn bad_tableaux_and_grammars_are_errors() {
    assert_eq!(Tableau::new(2, [0u8; 3].as_slice()), Err(Error::BadShape));
    assert_eq!(Tableau::new(0, [0u8; 0].as_slice()), Err(Error::BadShape));
    assert_eq!(Tableau::new(1, [f32::NAN].as_slice()), Err(Error::NotFinite));
    assert_eq!(Grammar::new(Theory::Hg, &[f32::INFINITY]), Err(Error::NotFinite));
    let tableau = Tableau::new(5, LECTURE.as_flattened()).unwrap();
    assert_eq!(Structure::<f32>::check(&tableau, &[4]), Err(Error::BadIndex));
    assert_eq!(
        grammar(Theory::Ot, &[1.0; 4]).best(&tableau, &mut [0], &mut [0; 99]),
        Err(Error::BadShape)
    );
    assert_eq!(
        grammar(Theory::Ot, &[1.0; 5]).best(&tableau, &mut [0], &mut [0; 3]),
        Err(Error::ShortScratch)
    );
    assert_eq!(Prepared::new(tableau, Theory::Ot, &mut [0; 3]).err(), Some(Error::ShortBuffer));
}
