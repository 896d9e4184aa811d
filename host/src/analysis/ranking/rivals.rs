//! Comparing one candidate with 64 others in a step.

use super::columns::{Columns, ROWS, Sides};
use rankle::Tableau;

/// Some candidates of a tableau, sorted so that any other is quickly compared with them all.
pub(in crate::analysis) struct Rivals<'a> {
    tableau: Tableau<'a>,
    /// For each block and constraint, each mark from the least up, with the rows that have no more.
    levels: Vec<Vec<(f32, u64)>>,
}

impl<'a> Rivals<'a> {
    pub(in crate::analysis) fn new(tableau: Tableau<'a>, candidates: &[usize]) -> Self {
        let of_cell = |block: &[usize], constraint: usize| {
            let mut levels: Vec<(f32, u64)> = Vec::new();
            for (row, &candidate) in block.iter().enumerate() {
                let mark = tableau.mark(candidate, constraint);
                let place = levels.iter().take_while(|level| level.0 < mark).count();
                if levels.get(place).is_none_or(|level| level.0 != mark) {
                    levels.insert(place, (mark, 0));
                }
                levels[place].1 |= 1 << row;
            }
            (1..levels.len()).for_each(|place| levels[place].1 |= levels[place - 1].1);
            levels
        };
        let of_block =
            |block| (0..tableau.constraints()).map(move |constraint| of_cell(block, constraint));
        Self { tableau, levels: candidates.chunks(ROWS).flat_map(of_block).collect() }
    }

    /// What a ranking must meet for `winner` to beat them all.
    pub(in crate::analysis) fn against(&self, winner: usize) -> Columns {
        let marks = self.tableau.row(winner).iter().cycle();
        let cells = self.levels.iter().zip(marks).map(|(levels, mark)| sides(levels, mark));
        Columns { constraints: self.tableau.constraints(), cells: cells.collect() }
    }

    /// Whether some rival is nowhere worse than `candidate`, and somewhere better.
    pub(in crate::analysis) fn bounds(&self, candidate: usize) -> bool {
        let marks = self.tableau.row(candidate);
        self.levels.chunks(marks.len()).any(|levels| {
            let cells = levels.iter().zip(marks.iter()).map(|(levels, mark)| sides(levels, mark));
            let [worse, better] =
                cells.fold([0; 2], |[w, l], cell| [w | cell.winner, l | cell.loser]);
            better & !worse != 0
        })
    }

    /// The place of the first rival that is nowhere worse than `candidate`.
    pub(super) fn first_bound(&self, candidate: usize) -> Option<usize> {
        let marks = self.tableau.row(candidate);
        self.levels.chunks(marks.len()).enumerate().find_map(|(block, levels)| {
            let narrow = |rows: u64, (levels, mark): (&Vec<(f32, u64)>, f32)| {
                let no_more = levels.iter().rfind(|level| level.0 <= mark)?.1;
                Some(rows & no_more).filter(|&rows| rows != 0)
            };
            let rows = levels.iter().zip(marks.iter()).try_fold(!0, narrow)?;
            Some(block * ROWS + rows.trailing_zeros() as usize)
        })
    }
}

/// The rows with more marks than `mark`, and those with fewer.
fn sides(levels: &[(f32, u64)], mark: f32) -> Sides {
    let below = |count: usize| count.checked_sub(1).map_or(0, |last| levels[last].1);
    let fewer = levels.partition_point(|level| level.0 < mark);
    let no_more = fewer + usize::from(levels.get(fewer).is_some_and(|level| level.0 == mark));
    Sides { winner: below(levels.len()) & !below(no_more), loser: below(fewer) }
}
