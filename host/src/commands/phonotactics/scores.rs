//! The harmony of test forms, and how well it agrees with their ratings.

use super::forms;
use rankle::generate::Edits;
use rankle_data::Order;
use rankle_data::Result;
use rankle_data::files::WordList;
use rankle_data::rules::Compiled;
use serde::Serialize;

/// What a grammar makes of the test forms.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scores {
    /// Each form, in file order.
    pub test: Vec<Scored>,
    /// Spearman's correlation of harmony with rating, over the forms that have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spearman: Option<f64>,
    /// The area under the ROC curve, if the ratings take just two values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
}

/// One test form.
#[derive(Clone, Debug, Serialize)]
pub struct Scored {
    /// The form as it is written in the test file.
    pub form: String,
    /// −Σ weight × violations, computed in `f32` as on a device. Higher is better.
    pub harmony: f32,
    /// Its rating, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    /// The indices of the violated constraints, with one entry for each violation.
    pub marks: Vec<usize>,
}

pub(super) fn score(list: &WordList, compiled: &Compiled, weights: &[f32]) -> Result<Scores> {
    let (rules, mut test) = (compiled.rules(), Vec::new());
    for (word, listed) in forms::segments(list, compiled)?.iter().zip(&list.forms) {
        let (edits, mut marks) = (Edits::new(&rules, word), Vec::new());
        edits.each_faithful_mark(|constraint| marks.push(constraint));
        test.push(Scored {
            form: listed.form.clone(),
            harmony: edits.harmony(weights)?,
            rating: listed.number,
            marks,
        });
    }
    let rated = test.iter().filter_map(|scored| Some((f64::from(scored.harmony), scored.rating?)));
    let (harmonies, ratings): (Vec<f64>, Vec<f64>) = rated.unzip();
    let (harmonies, ratings) = (ranks(&harmonies), ranks(&ratings));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let spread = (product(&harmonies, &harmonies) * product(&ratings, &ratings)).sqrt();
    let spearman = (spread > 0.0).then(|| product(&harmonies, &ratings) / spread);

    // Mann-Whitney: AUC = ½ + Σ centred ranks of the good forms / (good × bad).
    let (good, bad): (Vec<_>, Vec<_>) =
        ratings.iter().zip(&harmonies).partition(|(rating, _)| **rating > 0.0);
    let is_one_rating =
        |forms: &[(&f64, &f64)]| !forms.is_empty() && forms.iter().all(|form| form.0 == forms[0].0);
    let lead =
        good.iter().map(|(_, rank)| **rank).sum::<f64>() / (good.len() as f64 * bad.len() as f64);
    Ok(Scores {
        test,
        spearman,
        auc: (is_one_rating(&good) && is_one_rating(&bad)).then_some(0.5 + lead),
    })
}

/// The centred ranks: each value's rank minus the mean rank. Tied values get their average rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.order_by(f64::total_cmp);
    let rank = |value: &f64| {
        sorted.partition_point(|other| other < value)
            + sorted.partition_point(|other| other <= value)
    };
    values.iter().map(|value| (rank(value) as f64 - values.len() as f64) / 2.0).collect()
}
