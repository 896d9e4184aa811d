//! The analyses, against brute force on small random files.

mod cancelling;
mod maxent;
mod ranking;
mod stochastic;
mod tableaux;
mod typology;

use rankle::{Grammar, Random, Theory};
use rankle_host::Dataset;
use rankle_host::analysis::ranking::Argument;
use rankle_host::dataset::{Candidate, Constraint, Datum, Labelled, Parse};

/// A file of these tableaux, each a list of candidates with their frequency and marks.
fn dataset(tableaux: &[&[(f64, &[f32])]]) -> Dataset {
    let constraint = |index| Constraint { name: format!("C{index}"), ..Constraint::default() };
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

fn datum(parses: Vec<Parse>, frequency: f64) -> Datum {
    Datum { parses, ..Datum::of(0, 0, frequency) }
}

fn noisy(theory: Theory, values: &[f32], noise: f32) -> Grammar<'_> {
    Grammar::new(theory, values).unwrap().with_noise(noise).unwrap()
}

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// Every total ranking, as constraints from the highest down.
fn rankings(constraints: usize) -> Vec<Vec<usize>> {
    let Some(last) = constraints.checked_sub(1) else { return vec![Vec::new()] };
    let insert = |shorter: Vec<usize>| {
        (0..constraints).map(move |place| [&shorter[..place], &[last], &shorter[place..]].concat())
    };
    rankings(last).into_iter().flat_map(insert).collect()
}

/// The candidates whose `cost` is least.
fn cheapest<T: PartialOrd>(tableau: &Labelled, cost: impl Fn(Vec<f32>) -> T) -> Vec<usize> {
    let view = tableau.view();
    let costs: Vec<T> =
        (0..view.candidates()).map(|row| cost(view.row(row).iter().collect())).collect();
    (0..costs.len()).filter(|&row| costs.iter().all(|other| costs[row] <= *other)).collect()
}

fn ranked_winners(tableau: &Labelled, ranking: &[usize]) -> Vec<usize> {
    cheapest(tableau, |marks| {
        ranking.iter().map(|&constraint| marks[constraint]).collect::<Vec<_>>()
    })
}

fn weighted_winners(tableau: &Labelled, weights: &[f64]) -> Vec<usize> {
    cheapest(tableau, |marks| {
        marks.iter().zip(weights).map(|(&mark, weight)| f64::from(mark) * weight).sum::<f64>()
    })
}

/// Whether `ranking` meets every row of `basis`.
fn meets_all(ranking: &[usize], basis: &[Argument]) -> bool {
    basis.iter().all(|Argument { above, below }| {
        let mut involved = ranking.iter().filter(|it| above.contains(it) || below.contains(it));
        above.contains(involved.next().unwrap())
    })
}

/// Checks that `basis` admits just the rankings `right` of `all`, and that no W or L can be spared.
fn assert_skeletal(basis: &[Argument], all: &[Vec<usize>], right: &[&Vec<usize>]) {
    let admits = |basis: &[Argument]| Vec::from_iter(all.iter().filter(|it| meets_all(it, basis)));
    assert_eq!(admits(basis), right);
    for (row, Argument { above, below }) in basis.iter().enumerate() {
        assert!(basis[..row].iter().all(|other| other.above != *above) && !below.is_empty());
        for spared in above.iter().chain(below) {
            let mut smaller = basis.to_vec();
            smaller[row].above.retain(|other| other != spared);
            smaller[row].below.retain(|other| other != spared);
            assert_ne!(admits(&smaller), right);
        }
    }
}

fn dominates(ranking: &[usize], higher: usize, lower: usize) -> bool {
    ranking.iter().find(|&&constraint| constraint == higher || constraint == lower) == Some(&higher)
}
