use crate::*;
use rankle::Tableau;
use rankle::learn::Choice;
use rankle_host::analysis::stochastic::{Settings, fit, probabilities};
use rankle_host::predict::by_grammar;

#[test]
fn two_constraints_follow_the_normal_curve_far_into_its_tail() {
    let tableau = Tableau::new(2, [1u8, 0, 0, 1].as_slice()).unwrap();
    for gap in [0.0, 1.0, 5.0, 20.0, 60.0, 90.0] {
        let found = probabilities(&tableau, &[100.0 + gap, 100.0], 2.0).unwrap();
        assert_near(found[0] / (libm::erfc(f64::from(gap) / 4.0) / 2.0), 1.0, 1e-9);
    }
    assert_eq!(probabilities(&tableau, &[1e30, -1e30], 1e-30), Some(vec![0.0, 1.0]));
    assert_eq!(probabilities(&tableau, &[1.0, 0.0], 0.0), None);
}

#[test]
fn a_rare_order_of_three_constraints_has_its_exact_chance() {
    // The first candidate wins only under C0 >> C1 >> C2.
    let tableau = Tableau::new(3, [0u8, 1, 1, 1, 0, 1, 0, 2, 0].as_slice()).unwrap();
    let pdf = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let cdf = |z: f64| libm::erfc(-z / 2f64.sqrt()) / 2.0;
    for (gap, tolerance) in [(0.0, 1e-6), (1.0, 1e-6), (3.0, 1e-4), (6.0, 2e-3), (15.0, 1e-2)] {
        let levels = (-1000..1000).map(|level| f64::from(level) / 100.0);
        let exact: f64 = levels.map(|z| pdf(z) * cdf(-gap - z) * cdf(z - gap) / 100.0).sum();
        let found = probabilities(&tableau, &[-gap as f32, 0.0, gap as f32], 1.0).unwrap();
        assert_near(found[0] / exact, 1.0, tolerance);
    }
}

#[test]
fn probabilities_lie_within_sampling_error_of_a_million_draws() {
    const DRAWS: u32 = 1_000_000;
    let mut random = Random::new(1);
    for shape in [[3, 1, 8], [5, 1, 6], [7, 1, 12], [9, 1, 5]] {
        let dataset = random_dataset(&mut random, shape);
        let tableau = dataset.tableaux[0].view();
        let values: Vec<f32> = (0..shape[0]).map(|_| 100.0 + 2.0 * random.normal()).collect();
        let grammar = noisy(Theory::Ot, &values, 2.0);
        let mut counts = vec![0; shape[2]];
        grammar.count(&tableau, DRAWS, &mut random, &mut counts, &mut [0; 512]).unwrap();
        for (chance, count) in probabilities(&tableau, &values, 2.0).unwrap().iter().zip(counts) {
            let expected = chance * f64::from(DRAWS);
            assert_near(count.into(), expected, 4.5 * (expected * (1.0 - chance)).sqrt());
        }
    }
}

#[test]
fn shared_draws_agree_with_each_theorys_own() {
    const DRAWS: u32 = 3001;
    let random = &mut Random::new(5);
    let mut dataset = random_dataset(random, [9, 2, 5]);
    // Real marks with two equal rows, and more contenders than fill a word: all choices of 4 in 9.
    let reals = [[0.5, -1.0, 0.0], [0.5, -1.0, 0.0], [-0.25, 0.0, 1.0]].map(|row| row.repeat(3));
    let choices = (0..512u32).filter(|set| set.count_ones() == 4);
    let many = choices.flat_map(|set| (0..9).map(move |bit| (set >> bit & 1) as f32)).collect();
    for marks in [reals.concat(), many] {
        let candidates = vec![Candidate::default(); marks.len() / 9];
        dataset.tableaux.push(Labelled::new("more".into(), candidates, &marks).unwrap());
    }
    // Exponential weights this far apart swallow each other, and the lowest are clipped to ties.
    let values = [30.0, 3.0, 2.0, 1.0, 0.5, 0.0, -1.0, -2.0, -30.0];
    for &(name, theory) in Theory::NAMES {
        let grammar = noisy(theory, &values, 1.0);
        let found = by_grammar(&dataset, &grammar, Some(DRAWS), 1, &|_, _| ()).unwrap();
        for (tableau, shares) in dataset.tableaux.iter().zip(found.probabilities) {
            let mut counts = vec![0; shares.len()];
            grammar.count(&tableau.view(), DRAWS, random, &mut counts, &mut [0; 1024]).unwrap();
            assert_near(shares.iter().sum(), 1.0, 1e-5);
            for (share, count) in shares.iter().zip(counts) {
                let [own, other] = [share * f64::from(DRAWS), count.into()];
                assert!((own - other).abs() <= 4.5 * (own + other).sqrt(), "{name}: {own} {other}");
            }
        }
    }
}

#[test]
fn shared_draws_rank_hundreds_of_constraints() {
    let mut marks = [[0.0; 300]; 2];
    marks[0][..200].fill(1.0);
    marks[1][200..].fill(1.0);
    let dataset = dataset(&[&[(0.0, &marks[0]), (0.0, &marks[1])]]);
    let grammar = noisy(Theory::Ot, &[100.0; 300], 2.0);
    for (samples, tolerance) in [(None, 1e-5), (Some(500), 0.08)] {
        let found = by_grammar(&dataset, &grammar, samples, 1, &|_, _| ()).unwrap();
        assert_near(found.probabilities[0][0], 1.0 / 3.0, tolerance);
    }
}

#[test]
fn values_far_apart_rank_as_strata_of_an_intricate_tableau() {
    let dataset = random_dataset(&mut Random::new(6), [14, 1, 30]);
    let tableau = dataset.tableaux[0].view();
    // Only the top two change places, and each is then the highest half of the time.
    let values = Vec::from_iter((0..14).map(|place: i32| -100.0 * place.max(1) as f32));
    let mut expected = vec![0.0; 30];
    for top in [[0, 1], [1, 0]] {
        let ranking = Vec::from_iter(top.into_iter().chain(2..14));
        expected[ranked_winners(&dataset.tableaux[0], &ranking)[0]] += 0.5;
    }
    let found = probabilities(&tableau, &values, 2.0).unwrap();
    found
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_near(found, expected, 1e-9));
}

#[test]
fn a_tableau_past_the_budget_has_no_exact_answer() {
    let dataset = random_dataset(&mut Random::new(2), [60, 1, 300]);
    assert_eq!(probabilities(&dataset.tableaux[0].view(), &[100.0; 60], 2.0), None);
}

#[test]
fn a_simulated_fit_is_as_good_as_the_grammar_that_made_the_data() {
    for (theory, shape, tokens) in [(Theory::Ot, [60, 1, 300], 30), (Theory::Hg, [6, 8, 4], 200)] {
        let random = &mut Random::new(4);
        let mut dataset = random_dataset(random, shape);
        let truth: Vec<f32> = (0..shape[0]).map(|_| 10.0 + 3.0 * random.normal()).collect();
        let mut counts = |values: &[f32], tableau: &Labelled, draws| {
            let grammar = noisy(theory, values, 2.0);
            let mut counts = vec![0; shape[2]];
            grammar.count(&tableau.view(), draws, random, &mut counts, &mut [0; 4096]).unwrap();
            counts
        };
        for (index, tableau) in dataset.tableaux.iter().enumerate() {
            let heard = counts(&truth, tableau, tokens).into_iter().enumerate().filter(|c| c.1 > 0);
            dataset.data.extend(heard.map(|(form, count)| Datum::of(index, form, count.into())));
        }
        let found = fit(&dataset, &Settings { theory, ..Settings::default() }, &|_, _| ()).unwrap();
        assert!(found.converged && !found.is_exact && found.impossible.is_empty(), "{found:?}");
        let [of_truth, of_fit] = [&truth, &found.values].map(|values| {
            let drawn: Vec<_> =
                dataset.tableaux.iter().map(|t| counts(values, t, 50_000)).collect();
            let share = |parse: Parse| f64::from(drawn[parse.tableau][parse.candidate]) / 50_000.0;
            dataset.data.iter().map(|d| d.frequency * share(d.parses[0]).ln()).sum::<f64>()
        });
        assert!(of_fit > of_truth - 1.0, "{theory:?}: {of_fit} against {of_truth}");
    }
}

#[test]
fn a_simulated_fit_heeds_a_form_too_rare_to_be_drawn() {
    let dataset = dataset(&[&[(1.0, &[1.0]), (99_999.0, &[0.0])]]);
    let settings = Settings { theory: Theory::Hg, ..Settings::default() };
    let weight = f64::from(fit(&dataset, &settings, &|_, _| ()).unwrap().values[0]);
    let rare = libm::erfc(weight / 2.0 / 2f64.sqrt()) / 2.0;
    assert!((2e-6..4e-5).contains(&rare), "{rare}");
}

#[test]
fn the_fit_recovers_the_grammar_behind_exact_frequencies_of_overt_forms() {
    let mut dataset = random_dataset(&mut Random::new(3), [5, 12, 4]);
    let truth = [103.0, 101.0, 100.0, 99.0, 97.0];
    for tableau in 0..12 {
        let chances = probabilities(&dataset.tableaux[tableau].view(), &truth, 2.0).unwrap();
        for form in [&[0, 1][..], &[2], &[3]] {
            let parses = form.iter().map(|&candidate| Parse { tableau, candidate }).collect();
            let frequency = 1000.0 * form.iter().map(|&parse| chances[parse]).sum::<f64>();
            dataset.data.extend((frequency > 0.0).then_some(datum(parses, frequency)));
        }
    }
    let found = fit(&dataset, &Settings::default(), &|_, _| ()).unwrap();
    assert!(found.converged && found.is_exact);
    found.values.iter().zip(truth).for_each(|(&a, b)| assert_near(a.into(), b.into(), 1e-3));
    let at = |values: &[f32]| {
        let grammar = noisy(Theory::Ot, values, 2.0);
        let exact = by_grammar(&dataset, &grammar, None, 1, &|_, _| ()).unwrap();
        assert_eq!(exact.samples, None);
        rankle_host::fit::Fit::new(&dataset, &exact.probabilities).log_likelihood
    };
    assert_near(at(&found.values), at(&truth), 1e-4);
}

#[test]
fn the_fit_ends_finite_on_categorical_data_and_names_what_cannot_win() {
    let dataset = dataset(&[&[(9.0, &[0.0, 1.0]), (0.0, &[1.0, 0.0]), (1.0, &[1.0, 1.0])]]);
    let found = fit(&dataset, &Settings::default(), &|_, _| ()).unwrap();
    assert_eq!(found.impossible, [1]);
    assert!((8.0..20.0).contains(&(found.values[0] - found.values[1])), "{found:?}");
}
