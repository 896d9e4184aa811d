//! Multinomial logistic regression, for the flag model and the verdict model.

use rankle::structure::DenseList;
use rankle_data::{Quiet, Result, Watcher};
use rankle_learn::likelihood::{Case, Evidence, Likelihood, Prior, Settings};

/// The most probable weights under Gaussian `priors`, one for each feature. Each case is a row of
/// features for each of its outcomes, with the evidence of which outcome occurred.
pub(crate) fn fit<const N: usize>(
    cases: &[(Vec<f32>, Evidence<'_>)],
    priors: [Prior; N],
    iterations: usize,
    watcher: Watcher<'_>,
) -> Result<[f32; N]> {
    let lists = cases.iter().map(|(rows, _)| DenseList::new(N, rows));
    let lists = lists.collect::<rankle::Result<Vec<_>>>()?;
    let case = |(structure, &(_, evidence))| Case { structure, evidence, frequency: 1.0 };
    let cases = lists.iter().map(|list| list as _).zip(cases).map(case).collect();
    let settings = Settings {
        priors: priors.to_vec(),
        start: priors.map(|prior| prior.mean).to_vec(),
        allow_negative: true,
        iterations: Some(iterations),
        ..Settings::default()
    };
    let weights = Likelihood::new(N, cases)?.maximise(&settings, &Quiet(watcher))?.weights;
    Ok(std::array::from_fn(|feature| weights[feature] as f32))
}
