//! Tables with a column for each label, of which only some entries are kept.

use crate::error::ensure;
use crate::memory::Assured;
use crate::number::vector;
use crate::{Error, Result};
use core::ops::Range;

/// A label as it is stored: a little-endian `u16`, at any alignment.
pub type Label = [u8; 2];

/// Which entries of a table are kept. They are numbered row after row, and the others are zero.
///
/// A row is *full*, with an entry for each label, or *short*, with entries for some labels in rising
/// order. Full rows are summed as vectors, so a row that would have many entries is better kept
/// full, with a [`Sparsity::HOLE`] for each entry that must stay zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sparsity<'a> {
    /// How many labels there are.
    pub width: usize,
    /// Where each row starts, and then where the last one ends, or nothing if all rows are full.
    pub starts: &'a [[u8; 4]],
    /// The label of each entry, or nothing if all rows are full and have no holes.
    pub labels: &'a [Label],
}

/// The entries of one row.
pub(super) struct Row<'a> {
    pub entries: Range<usize>,
    /// The label of each entry, or `None` if the row has an entry for every label.
    pub labels: Option<&'a [Label]>,
}

impl<'a> Sparsity<'a> {
    /// The label of a padding entry in a full row, whose weight must stay zero.
    pub const HOLE: Label = [0xff; 2];

    /// A dense table: every row has an entry for each of `width` labels.
    #[inline(always)]
    pub const fn full(width: usize) -> Self {
        Self { width, starts: &[], labels: &[] }
    }

    /// How many entries a table of this many rows keeps.
    #[inline(always)]
    pub const fn entries(&self, rows: usize) -> usize {
        if self.is_full() { rows.saturating_mul(self.width) } else { self.labels.len() }
    }

    #[inline(always)]
    pub(super) const fn is_full(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> Row<'a> {
        let Some(&[start, end, ..]) = self.starts.get(row..) else {
            let start = row.wrapping_mul(self.width);
            return Row { entries: start..start.wrapping_add(self.width), labels: None };
        };
        let entries = u32::from_le_bytes(start) as usize..u32::from_le_bytes(end) as usize;
        let labels = self.labels.get(entries.clone()).filter(|labels| labels.len() != self.width);
        Row { entries, labels }
    }

    /// The entry of `label` in `row`, which may be a hole.
    #[inline(always)]
    pub fn find(&self, row: usize, label: usize) -> Option<usize> {
        let Row { entries, labels } = self.row(row);
        let Some(labels) = labels else { return Some(entries.start.wrapping_add(label)) };
        let place = labels.binary_search_by_key(&label, |&stored| index_of(stored)).ok()?;
        Some(entries.start.wrapping_add(place))
    }

    /// Whether an entry must stay zero.
    #[inline(always)]
    pub fn is_hole(&self, entry: usize) -> bool {
        self.labels.get(entry) == Some(&Self::HOLE)
    }

    /// The (label, entry index) of each entry of `row` that is not a hole.
    #[inline(always)]
    pub fn each_in(self, row: usize) -> impl Iterator<Item = (usize, usize)> {
        let Row { entries, labels } = self.row(row);
        let label = move |place| labels.and_then(|all| all.get(place)).copied().map(index_of);
        let labelled = move |(place, entry)| (label(place).unwrap_or(place), entry);
        entries.enumerate().map(labelled).filter(move |&(_, entry)| !self.is_hole(entry))
    }

    /// Checks that the rows are contiguous and cover `labels`, and that short rows have ascending labels.
    pub(super) fn check(&self) -> Result<()> {
        let mut end = 0;
        for row in 0..self.starts.len().saturating_sub(1) {
            let Row { entries, labels } = self.row(row);
            let is_valid = labels
                .map_or(entries.len() == self.width, |labels| are_ascending(labels, self.width));
            ensure(entries.start == end && is_valid, Error::Corrupt)?;
            end = entries.end;
        }
        ensure(end == self.labels.len(), Error::Corrupt)
    }
}

#[inline(always)]
pub(super) fn index_of(label: Label) -> usize {
    u16::from_le_bytes(label).into()
}

/// Whether `labels` are strictly ascending and below `width`, as those of a short row must be.
pub(super) fn are_ascending(labels: &[Label], width: usize) -> bool {
    labels.iter().copied().map(index_of).chain([width]).is_sorted_by(|low, high| low < high)
}

/// Sets `by_label[label] = combine(by_label[label], number)` for each number of `row`. `labels` are
/// those of a short row, or `None` for a full one.
#[inline(always)]
pub(super) fn combine_row<N: Copy, T: Copy>(
    labels: Option<&[Label]>,
    row: &[N],
    by_label: &mut [T],
    combine: impl Fn(T, N) -> T,
) {
    if let Some(labels) = labels {
        for (&number, &label) in row.iter().zip(labels) {
            if let Some(item) = by_label.get_mut(index_of(label)) {
                *item = combine(*item, number);
            }
        }
        return;
    }
    // Vectorise by hand in blocks of 8: the compiler's wider unrolling would leave most of a short
    // row to its scalar tail loop.
    let row = row.get(..by_label.len()).assured();
    let ((blocks, tail), (numbers, last)) = (by_label.as_chunks_mut::<8>(), row.as_chunks::<8>());
    for (items, &numbers) in blocks.iter_mut().zip(numbers) {
        *items = combine_lanes(*items, numbers, &combine);
        vector::keep_lanes();
    }
    tail.iter_mut().zip(last).for_each(|(item, &number)| *item = combine(*item, number));
}

#[inline(always)]
pub(super) fn combine_lanes<const LANES: usize, N: Copy, T: Copy>(
    mut items: [T; LANES],
    numbers: [N; LANES],
    combine: &impl Fn(T, N) -> T,
) -> [T; LANES] {
    for (item, &number) in items.iter_mut().zip(&numbers) {
        *item = combine(*item, number);
    }
    items
}
