//! Evaluated tableaux, against every total ranking.

use crate::{random_dataset, ranked_winners, rankings};
use rankle::Random;
use rankle_host::commands::Values;
use rankle_host::commands::eval::{Options, eval};
use rankle_host::tableaux::{Role, Rows, Standing};
use std::collections::BTreeSet;

#[test]
fn a_tableau_is_undecided_exactly_if_the_order_within_a_stratum_changes_its_winner() {
    let (random, mut undecided) = (&mut Random::new(5), 0);
    for _ in 0..300 {
        let dataset = random_dataset(random, [5, 1, 6]);
        let values: Vec<f64> = (0..5).map(|_| random.below(3) as f64).collect();
        let refinements = rankings(5)
            .into_iter()
            .filter(|order| order.is_sorted_by(|&a, &b| values[a] >= values[b]));
        let outcomes: BTreeSet<Vec<usize>> =
            refinements.map(|order| ranked_winners(&dataset.tableaux[0], &order)).collect();

        let options = Options { values: Some(Values::InOrder(values)), ..Options::default() };
        let evaluated = eval(&dataset, &options, &|_, _| ()).unwrap();
        let tableau = evaluated.tableaux.describe(0, Rows::All);
        assert_eq!(tableau.is_undecided, outcomes.len() > 1);
        assert_eq!(evaluated.notes.iter().any(|note| note.is_doubt), tableau.is_undecided);
        undecided += usize::from(tableau.is_undecided);
        for (index, row) in tableau.rows.iter().enumerate() {
            let could_win = outcomes.iter().any(|winners| winners.contains(&index));
            let is_fatal = row.cells.iter().any(|cell| cell.role == Role::Fatal);
            let expected = match (row.probability.unwrap() > 0.0, could_win) {
                (true, _) => Standing::Wins,
                (false, true) => Standing::CouldWin,
                (false, false) => Standing::Loses,
            };
            assert_eq!((row.standing, is_fatal), (expected, expected == Standing::Loses));
        }
    }
    assert!((50..250).contains(&undecided), "{undecided}");
}
