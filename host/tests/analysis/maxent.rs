use crate::*;
use rankle_host::likelihood::statistics::{
    Criteria, RatioTest, Uncertainty, added_dimensions, nesting,
};
use rankle_host::likelihood::validation::{VARIANCES, cross_validate};
use rankle_host::likelihood::{Likelihood, Optimum, Prior, Settings, fit};

fn uncertainties(dataset: &Dataset, settings: &Settings, found: &Optimum) -> Vec<Uncertainty> {
    Likelihood::of(dataset).unwrap().uncertainties(settings, &found.weights).unwrap()
}

fn probabilities(dataset: &Dataset, weights: &[f64]) -> Vec<Vec<f64>> {
    rankle_host::predict::by_weights(dataset, weights).unwrap().probabilities
}

fn log_likelihood(dataset: &Dataset, weights: &[f64]) -> f64 {
    Likelihood::of(dataset).unwrap().at(weights).unwrap()
}

fn flat(dataset: &Dataset) -> Settings {
    Settings { allow_negative: true, ..Settings::default() }.with_variance(dataset, f64::INFINITY)
}

/// A two-by-two table of counts: a logistic regression with an intercept and one effect.
fn table() -> Dataset {
    dataset(&[
        &[(30.0, &[0.0, 0.0]), (10.0, &[1.0, 0.0])],
        &[(45.0, &[0.0, 0.0]), (5.0, &[1.0, 1.0])],
    ])
}

#[test]
fn a_two_by_two_table_has_the_textbook_weights_and_errors() {
    let (dataset, settings) = (table(), flat(&table()));
    let found = fit(&dataset, &settings).unwrap();
    found.weights.iter().for_each(|&weight| assert_near(weight, 3f64.ln(), 1e-8));
    let errors = uncertainties(&dataset, &settings, &found);
    let variances = [1.0 / 30.0 + 0.1, 1.0 / 30.0 + 0.1 + 1.0 / 45.0 + 0.2];
    for (error, variance) in errors.iter().zip(variances) {
        assert_near(error.standard_error.unwrap(), f64::sqrt(variance), 1e-8);
        assert!(!error.held_by_prior);
    }
    let criteria = Criteria::new(&dataset, found.log_likelihood, 2).unwrap();
    assert_near(criteria.aic, 81.4951, 1e-4);
    assert_near(criteria.aicc.unwrap(), 81.4951 + 12.0 / 87.0, 1e-4);
    assert_near(criteria.bic, 86.4947, 1e-4);
}

#[test]
fn the_ratio_test_is_the_g_test_and_only_for_nested_models() {
    let (larger, smaller) = (table(), table().restricted(&[0]).unwrap());
    let best = |dataset: &Dataset| fit(dataset, &flat(dataset)).unwrap().log_likelihood;
    let ratio_test = |larger, smaller: &Dataset, gain| {
        assert!(nesting(larger, smaller).unwrap().is_some());
        RatioTest::new(gain, added_dimensions(larger, smaller)).unwrap()
    };
    let test = ratio_test(&larger, &smaller, best(&larger) - best(&smaller));
    assert_near(test.statistic, 3.6059, 1e-4);
    assert_near(test.p_value, 0.05757, 1e-5);

    let mut wide = random_dataset(&mut Random::new(1), [8, 9, 4]);
    wide.data.push(Datum::of(0, 0, 1.0));
    // The 5% points of the chi-squared law.
    for (kept, point) in [(&[0, 1, 2, 3][..], 9.487729), (&[7, 2, 4], 11.070498)] {
        let test = ratio_test(&wide, &wide.restricted(kept).unwrap(), point / 2.0);
        assert_near(test.p_value, 0.05, 1e-7);
    }
    let [first, other] = [&[0, 1, 2][..], &[0, 5]].map(|kept| wide.restricted(kept).unwrap());
    assert_eq!(nesting(&first, &other), Ok(None));
    assert!(nesting(&wide, &smaller).is_err());
}

#[test]
fn separable_data_end_in_finite_weights_that_are_put_down_to_the_prior() {
    let dataset = dataset(&[
        &[(500.0, &[0.0, 0.0]), (0.0, &[1.0, 0.0])],
        &[(1.0, &[0.0, 0.0]), (3.0, &[0.0, 1.0])],
    ]);
    let found = fit(&dataset, &Settings::default()).unwrap();
    assert!(
        found.stop.converged()
            && (10.0..20.0).contains(&found.weights[0])
            && found.weights[1] == 0.0
    );
    let errors = uncertainties(&dataset, &Settings::default(), &found);
    assert!(errors[0].held_by_prior && errors[1].standard_error.is_none());
}

#[test]
fn each_constraint_follows_its_own_prior_and_the_likelihood_leaves_it_out() {
    let priors = vec![Prior { mean: 5.0, variance: 1e-9 }, Prior::centred(4.0)];
    let found =
        fit(&table(), &Settings { priors, allow_negative: true, ..Settings::default() }).unwrap();
    assert_near(found.weights[0], 5.0, 1e-6);
    assert_near(found.log_likelihood, log_likelihood(&table(), &found.weights), 1e-12);
    assert_near(found.objective + found.log_likelihood, found.weights[1].powi(2) / 8.0, 1e-6);
    assert_near(
        50.0 * probabilities(&table(), &found.weights)[1][1] - 5.0,
        found.weights[1] / 4.0,
        1e-5,
    );
}

#[test]
fn weights_in_the_thousands_stay_exact() {
    let weights = [3000.0, 2000.0];
    assert_eq!(probabilities(&table(), &weights), [[1.0, 0.0], [1.0, 0.0]]);
    assert_eq!(log_likelihood(&table(), &weights), -55_000.0);
    let found = fit(&table(), &Settings { start: weights.into(), ..flat(&table()) }).unwrap();
    assert_near(found.weights[1], 3f64.ln(), 1e-6);
}

#[test]
fn hidden_parses_and_unknown_inputs_have_the_exact_gradient_and_curvature() {
    let mut random = Random::new(4);
    let mut dataset = random_dataset(&mut random, [2, 8, 5]);
    for form in 0..24 {
        let parse = |offset: usize| Parse {
            tableau: (form / 3 + offset / 2 * (form % 2)) % 8,
            candidate: (form + offset) % 5,
        };
        let mut parses: Vec<_> = (0..3).map(parse).collect();
        parses.sort();
        dataset.data.push(datum(parses, 1.0 + random.below(9) as f64));
    }
    let found = fit(&dataset, &flat(&dataset)).unwrap();
    let step = 1e-4;
    let at = |a: f64, b: f64| {
        let shares =
            probabilities(&dataset, &[found.weights[0] + a * step, found.weights[1] + b * step]);
        let chance = |datum: &Datum| {
            datum.parses.iter().map(|p| shares[p.tableau][p.candidate]).sum::<f64>() / 8.0
        };
        dataset.data.iter().map(|datum| -datum.frequency * chance(datum).ln()).sum::<f64>()
    };
    assert_near(at(0.0, 0.0), -found.log_likelihood, 1e-9);
    assert_near(at(1.0, 0.0), at(-1.0, 0.0), 1e-9);
    assert_near(at(0.0, 1.0), at(0.0, -1.0), 1e-9);
    let curvature = |a: f64, b: f64| (at(a, b) + at(-a, -b) - 2.0 * at(0.0, 0.0)) / (step * step);
    let (first, second, mixed) = (
        curvature(1.0, 0.0),
        curvature(0.0, 1.0),
        (curvature(1.0, 1.0) - curvature(1.0, -1.0)) / 4.0,
    );
    let errors = uncertainties(&dataset, &flat(&dataset), &found);
    assert_near(
        errors[0].standard_error.unwrap(),
        (second / (first * second - mixed * mixed)).sqrt(),
        1e-5,
    );
}

#[test]
fn hidden_structure_leaves_the_saddle_at_zero() {
    // Either parse would do, and at zero their gradients cancel.
    let mut dataset = dataset(&[&[(0.0, &[2.0, 0.0]), (0.0, &[0.0, 2.0]), (0.0, &[1.0, 1.0])]]);
    let parses = [0, 1].map(|candidate| Parse { tableau: 0, candidate }).into();
    dataset.data.push(datum(parses, 1.0));
    assert!(fit(&dataset, &Settings::default()).unwrap().log_likelihood > -1e-3);
}

#[test]
fn cross_validation_narrows_the_prior_on_noise_and_widens_it_on_signal() {
    let mut random = Random::new(5);
    let mut noise = random_dataset(&mut random, [20, 60, 2]);
    noise.data = (0..60).map(|tableau| Datum::of(tableau, random.below(2), 1.0)).collect();
    let validate =
        |dataset| cross_validate(dataset, &flat(dataset), &VARIANCES, 5, &|_, _| ()).unwrap();
    assert!(validate(&noise).sigma2 <= 0.1);
    let signal = dataset(&[&[(1e9, &[0.0]), (1e4, &[1.0])]]);
    let found = validate(&signal);
    assert!(found.held_out == "tokens" && found.sigma2 >= 1.0);
    assert_near(
        found.scores[7].log_likelihood,
        fit(&signal, &flat(&signal)).unwrap().log_likelihood,
        10.0,
    );
}
