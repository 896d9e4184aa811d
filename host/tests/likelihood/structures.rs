use crate::{assert_all_near, assert_near};
use rankle::Random;
use rankle::learn::Sign;
use rankle::structure::chain::{Chain, Tokens};
use rankle::structure::{Cost, DenseList, Feature, Loss, SparseList, Structure};
use rankle_host::batch::{self, Problem, Stopping, Trainer};
use rankle_host::likelihood::{Case, Evidence, Likelihood, Optimum, Prior, Settings};

fn normal(weights: usize, variance: f64) -> Settings {
    let priors = vec![Prior::centred(variance); weights];
    Settings { priors, allow_negative: true, ..Settings::default() }
}

/// The optimum under a variance of 2, and its standard errors.
fn fitted(weights: usize, cases: Vec<Case<'_>>) -> (Optimum, Vec<f64>) {
    let (mut likelihood, settings) =
        (Likelihood::new(weights, cases).unwrap(), normal(weights, 2.0));
    let optimum = likelihood.maximise(&settings, &|_, _| ()).unwrap();
    let errors = likelihood.uncertainties(&settings, &optimum.weights).unwrap();
    (optimum, errors.iter().map(|each| each.standard_error.unwrap()).collect())
}

#[test]
fn a_chain_is_fitted_as_the_list_of_its_label_sequences() {
    let tokens =
        Tokens { starts: &[0, 1, 3, 4], attributes: &[0, 1, 2, 0], values: &[1.0, 0.5, -2.0, 1.0] };
    let chain = Chain::<f64>::new(2, 3, tokens).unwrap();
    let shape = chain.shape();
    let output = |bits: u32| {
        let mut parts = vec![0; shape.longest];
        chain.trellis().output(&[bits & 1, bits >> 1 & 1, bits >> 2], &mut parts).unwrap();
        parts
    };
    let outputs: Vec<Vec<u32>> = (0..8).map(output).collect();
    let mut rows = vec![0.0; 8 * shape.weights];
    for (row, output) in rows.chunks_mut(shape.weights).zip(&outputs) {
        for &part in output {
            chain.features(part as usize, &mut |index, value| row[index] += value as f32);
        }
    }
    let list = DenseList::new(shape.weights, &rows).unwrap();

    // The first label is known to be 1, and the last is probably 0.
    let mut by_part = vec![0.0; shape.parts];
    (by_part[0], by_part[5]) = (f32::NEG_INFINITY, -1.5);
    let by_output: Vec<f32> =
        outputs.iter().map(|output| rankle::structure::sum_over(output, &by_part)).collect();
    fn cases<'a>(on: &'a (dyn Structure<f64> + Sync), seen: [Evidence<'a>; 3]) -> Vec<Case<'a>> {
        let case = |(evidence, frequency)| Case { structure: on, evidence, frequency };
        seen.into_iter().zip([3.0, 1.0, 2.5]).map(case).collect()
    }
    use Evidence::{Likelihoods, Output};
    let on_chain = [Output(&outputs[6]), Output(&outputs[3]), Likelihoods(&by_part)];
    let on_list = [Output(&[6]), Output(&[3]), Likelihoods(&by_output)];
    let (found, errors) = fitted(shape.weights, cases(&chain, on_chain));
    let (listed, listed_errors) = fitted(shape.weights, cases(&list, on_list));
    assert_near(found.objective, listed.objective, 1e-9);
    assert_all_near(&found.weights, &listed.weights, 1e-5);
    assert_all_near(&errors, &listed_errors, 1e-5);
    assert_eq!(found.lower_bound, None);

    let mass = |row: &[f32]| -> f64 {
        row.iter().zip(&found.weights).map(|(&value, w)| f64::from(value) * w).sum::<f64>().exp()
    };
    let masses: Vec<f64> = rows.chunks(shape.weights).map(mass).collect();
    let soft: f64 = masses.iter().zip(&by_output).map(|(m, &log)| m * f64::from(log).exp()).sum();
    let log = |mass: f64| (mass / masses.iter().sum::<f64>()).ln();
    assert_near(
        found.log_likelihood,
        3.0 * log(masses[6]) + log(masses[3]) + 2.5 * log(soft),
        1e-9,
    );
}

#[test]
fn many_sparse_lists_with_soft_evidence_give_back_the_simulated_weights() {
    const WEIGHTS: usize = 40;
    let mut random = Random::new(2);
    let truth: Vec<f64> = (0..WEIGHTS).map(|_| random.normal().into()).collect();
    // In each list the first candidate has no feature, and the second has two. The listener is
    // right nine times in ten, and the frequencies are those that are expected.
    let pairs: Vec<[Feature; 2]> = (0..400)
        .map(|_| [1.0, -1.0].map(|value| Feature { index: random.below(WEIGHTS) as u32, value }))
        .collect();
    let lists: Vec<_> =
        pairs.iter().map(|two| SparseList::new(WEIGHTS, two, &[0, 2]).unwrap()).collect();
    let heard = [[0.9f32, 0.1].map(f32::ln), [0.1f32, 0.9].map(f32::ln)];
    let mut cases = Vec::new();
    for (structure, [up, down]) in lists.iter().zip(&pairs) {
        let odds = (truth[up.index as usize] - truth[down.index as usize]).exp();
        let second = 0.1 + 0.8 * odds / (1.0 + odds);
        for (likelihoods, share) in heard.iter().zip([1.0 - second, second]) {
            let evidence = Evidence::Likelihoods(likelihoods);
            cases.push(Case { structure, evidence, frequency: 1e4 * share });
        }
    }
    let settings = Settings { start: vec![0.0; WEIGHTS], ..normal(WEIGHTS, 10.0) };
    let found = Likelihood::new(WEIGHTS, cases).unwrap().maximise(&settings, &|_, _| ()).unwrap();
    let mean = truth.iter().sum::<f64>() / WEIGHTS as f64;
    assert_all_near(&found.weights, &Vec::from_iter(truth.iter().map(|w| w - mean)), 1e-3);
}

#[test]
fn cases_that_do_not_fit_their_structure_are_refused() {
    let list = DenseList::new(1, &[1.0, 0.0]).unwrap();
    let fit = |weights, evidence, frequency| {
        let cases = vec![Case { structure: &list, evidence, frequency }];
        Likelihood::new(weights, cases)?.maximise(&Settings::default(), &|_, _| ())
    };
    assert!(fit(1, Evidence::Output(&[1]), 1.0).is_ok());
    assert!(fit(2, Evidence::Output(&[1]), 1.0).is_err());
    assert!(fit(1, Evidence::Output(&[2]), 1.0).is_err());
    assert!(fit(1, Evidence::Output(&[1]), f64::NAN).is_err());
    assert!(fit(1, Evidence::Likelihoods(&[0.0]), 1.0).is_err());
    assert!(fit(1, Evidence::Likelihoods(&[f32::NEG_INFINITY; 2]), 1.0).is_err());
}

#[test]
fn a_huge_value_never_makes_the_gap_false() {
    let train = |value: f64| {
        let values = [1.0, value, 1.0];
        let tokens = Tokens { starts: &[0, 2, 3], attributes: &[0, 1, 2], values: &values };
        let (chain, mut gold) = (Chain::new(2, 3, tokens).unwrap(), [0; 3]);
        chain.trellis().output(&[0, 1], &mut gold).unwrap();
        let case =
            batch::Case { structure: &chain, gold: &gold, cost: Cost::Hamming, frequency: 1.0 };
        let problem = Problem::new(vec![case], Loss::Log, 1.0, Sign::Any).unwrap();
        Trainer::Lbfgs.train(&problem, Stopping::default(), &|_, _| ()).unwrap()
    };
    // The first label costs next to nothing. Two weights and one pair of labels settle the second:
    // with a lead of d between its labels, the objective is d²/8 + ln(1 + exp −d).
    let objective = |d: f64| d * d / 8.0 + (-d).exp().ln_1p();
    let minimum = (0..30_000).map(|step| objective(f64::from(step) / 1e4)).fold(9.0, f64::min);
    for value in [1e4, 1e7, 1e10, 1e13, 1e17, 1e30] {
        let fit = train(value);
        assert_near(fit.objective, minimum, 1e-4);
        assert!(fit.objective - fit.gap <= minimum + 1e-5, "{value}: {fit:?}");
    }
}
