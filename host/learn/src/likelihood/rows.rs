//! Rows of marks in transposed tiles, so that a SIMD vector holds one constraint's marks.

use rankle::number::vector::{LANES, sum};
use rankle::tableau::Marks;

pub(super) struct Rows {
    pub(super) constraints: usize,
    tiles: Vec<Tile>,
}

/// [`LANES`] rows, as one column for each constraint that marks any of them. Counts are stored as
/// bytes so that a large file fits in the CPU cache.
enum Tile {
    Counts(Vec<(u32, [u8; LANES])>),
    Reals(Vec<(u32, [f32; LANES])>),
}

impl Tile {
    fn new(constraints: usize, rows: &[Marks<'_>]) -> Self {
        let counts = rows.iter().map(|row| match row {
            Marks::Counts(counts) => Some(counts.iter().copied()),
            Marks::Reals(_) => None,
        });
        match counts.collect::<Option<Vec<_>>>() {
            Some(counts) => Self::Counts(transpose(constraints, counts)),
            None => Self::Reals(transpose(constraints, rows.iter().map(|row| row.iter()))),
        }
    }

    /// Visits each constraint with its marks.
    #[inline(always)]
    fn each(&self, visit: impl FnMut(usize, &[f64; LANES])) {
        match self {
            Self::Counts(columns) => widen(columns, visit),
            Self::Reals(columns) => widen(columns, visit),
        }
    }
}

fn transpose<M: Copy + Default + PartialEq>(
    constraints: usize,
    rows: impl IntoIterator<Item = impl Iterator<Item = M>>,
) -> Vec<(u32, [M; LANES])> {
    let blank = [M::default(); LANES];
    let mut columns = vec![blank; constraints];
    for (lane, row) in (0..LANES).zip(rows) {
        columns.iter_mut().zip(row).for_each(|(column, mark)| column[lane] = mark);
    }
    (0..).zip(columns).filter(|(_, column)| *column != blank).collect()
}

#[inline(always)]
fn widen<M: Copy + Into<f64>>(
    columns: &[(u32, [M; LANES])],
    mut visit: impl FnMut(usize, &[f64; LANES]),
) {
    for (constraint, marks) in columns {
        let mut wide = [0.0; LANES];
        for lane in 0..LANES {
            wide[lane] = marks[lane].into();
        }
        visit(*constraint as usize, &wide);
    }
}

fn lane<M: Copy + Into<f64>>(
    columns: &[(u32, [M; LANES])],
    lane: usize,
) -> impl Iterator<Item = (usize, f64)> + '_ {
    columns.iter().map(move |(constraint, marks)| (*constraint as usize, marks[lane].into()))
}

impl Rows {
    pub(super) fn new(constraints: usize, rows: &[Marks<'_>]) -> Self {
        let tiles = rows.chunks(LANES).map(|rows| Tile::new(constraints, rows));
        Self { constraints, tiles: tiles.collect() }
    }

    /// The marks of one row that are not 0, with their constraints.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let (counts, reals): (&[_], &[_]) = match &self.tiles[row / LANES] {
            Tile::Counts(columns) => (columns, &[]),
            Tile::Reals(columns) => (&[], columns),
        };
        lane(counts, row % LANES).chain(lane(reals, row % LANES)).filter(|mark| mark.1 != 0.0)
    }

    /// Writes each row's harmony, −Σ weight × mark. `harmonies` must be padded to whole tiles.
    #[inline(always)]
    pub(super) fn score(&self, weights: &[f64], harmonies: &mut [f64]) {
        for (tile, harmonies) in self.tiles.iter().zip(harmonies.as_chunks_mut().0) {
            let mut lanes = [0.0; LANES];
            tile.each(
                #[inline(always)]
                |constraint, marks| subtract(&mut lanes, &[weights[constraint]; LANES], marks),
            );
            *harmonies = lanes;
        }
    }

    /// The chain rule: given `derivatives`, ∂loss/∂harmony for each row (padded to whole tiles), writes
    /// `gradient[c]` = −Σ derivative × the row's mark on constraint c.
    #[inline(always)]
    pub(super) fn pull_back(&self, derivatives: &[f64], gradient: &mut [f64]) {
        let mut totals = vec![[0.0; LANES]; self.constraints];
        for (tile, &derivatives) in self.tiles.iter().zip(derivatives.as_chunks().0) {
            tile.each(
                #[inline(always)]
                |constraint, marks| subtract(&mut totals[constraint], &derivatives, marks),
            );
        }
        gradient.iter_mut().zip(&totals).for_each(|(partial, lanes)| *partial = sum(lanes));
    }

    /// Each constraint's typical mark: 1 for counts, else the mean size of its non-zero marks.
    pub(super) fn scales(&self) -> Vec<f64> {
        let mut totals = vec![(0, 0.0); self.constraints];
        for tile in self.tiles.iter().filter(|tile| matches!(tile, Tile::Reals(_))) {
            tile.each(|constraint, marks| {
                let (count, size) = &mut totals[constraint];
                *count += marks.iter().filter(|&&mark| mark != 0.0).count();
                *size += sum(&marks.map(f64::abs));
            });
        }
        totals
            .iter()
            .map(|&(count, size)| if count > 0 { size / count as f64 } else { 1.0 })
            .collect()
    }
}

#[inline(always)]
fn subtract(lanes: &mut [f64; LANES], factors: &[f64; LANES], marks: &[f64; LANES]) {
    let mut result = *lanes;
    for lane in 0..LANES {
        result[lane] -= factors[lane] * marks[lane];
    }
    *lanes = result;
}
