//! The analyses, against brute force on small random files.

mod stochastic;

use rankle::Random;
use rankle_host::Dataset;
use rankle_host::dataset::{Candidate, Constraint, Datum, Labelled};

/// A file of these tableaux, each a list of candidates with their frequency and marks.
fn dataset(tableaux: &[&[(f64, &[f32])]]) -> Dataset {
    let constraint = |index| Constraint { name: format!("C{index}"), abbreviation: None };
    let constraints = (0..tableaux[0][0].1.len()).map(constraint).collect();
    let mut dataset = Dataset { constraints, ..Dataset::default() };
    for (tableau, rows) in tableaux.iter().enumerate() {
        let marks: Vec<f32> = rows.iter().flat_map(|row| row.1).copied().collect();
        let candidates = vec![Candidate::default(); rows.len()];
        dataset.tableaux.push(Labelled::new(format!("t{tableau}"), candidates, &marks).unwrap());
        let observed = rows.iter().enumerate().filter(|(_, row)| row.0 > 0.0);
        dataset.data.extend(observed.map(|(candidate, row)| Datum::of(tableau, candidate, row.0)));
    }
    dataset
}

/// A file with random marks from 0 to 2, and no data.
fn random_dataset(random: &mut Random, shape: [usize; 3]) -> Dataset {
    let [constraints, tableaux, candidates] = shape;
    let mut dataset = dataset(&[&[(0.0, &vec![0.0; constraints])]]);
    let tableau = |index| {
        let marks: Vec<f32> = (0..constraints * candidates)
            .map(|_| random.below(4).saturating_sub(1) as f32)
            .collect();
        Labelled::new(format!("t{index}"), vec![Candidate::default(); candidates], &marks).unwrap()
    };
    dataset.tableaux = (0..tableaux).map(tableau).collect();
    dataset
}

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
