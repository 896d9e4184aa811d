//! Choosing which entries of a table of weights to keep.

use rankle::structure::chain::{Label, Sparsity};

/// A table of at most this many entries stores every row densely.
const SMALL: usize = 64 * 64;

/// The owned form of a [`Sparsity`]: which (row, label) entries have a weight.
#[derive(Clone, Debug)]
pub(super) struct Table {
    width: usize,
    starts: Vec<[u8; 4]>,
    labels: Vec<Label>,
}

/// Whether a row with weights for `count` of `width` labels is quicker to sum densely, with
/// padding.
pub(super) fn is_worth_filling(count: usize, width: usize) -> bool {
    4 * count.max(1) >= width
}

impl Table {
    pub fn full(width: usize) -> Self {
        Self { width, starts: Vec::new(), labels: Vec::new() }
    }

    /// The table that has these entries, each a row and a label.
    pub fn of(rows: usize, width: usize, mut entries: Vec<(u32, u16)>) -> Self {
        entries.sort_unstable();
        entries.dedup();
        let (mut table, mut rest) = (Self::full(width), entries.as_slice());
        table.starts.push([0; 4]);
        for row in 0..rows as u32 {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|entry| entry.0 == row).count());
            let start = table.labels.len();
            if rows * width <= SMALL || is_worth_filling(own.len(), width) {
                table.labels.resize(start + width, Sparsity::HOLE);
                for &(_, label) in own {
                    table.labels[start + usize::from(label)] = label.to_le_bytes();
                }
            } else {
                table.labels.extend(own.iter().map(|(_, label)| label.to_le_bytes()));
            }
            table.starts.push((table.labels.len() as u32).to_le_bytes());
        }
        if table.labels.len() == rows * width {
            table.starts.clear();
        }
        table
    }

    pub fn view(&self) -> Sparsity<'_> {
        Sparsity { width: self.width, starts: &self.starts, labels: &self.labels }
    }
}
