//! The order in which an online learner sees the data.

use rankle_data::{Error, Result};

/// The order in which a learner meets the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// This many draws, with replacement, in proportion to the frequencies.
    Drawn(u64),
    /// This many passes in file order, each datum as often as its frequency says.
    Epochs(u64),
    /// Passes in file order, each datum once, until one brings no mistake or this many are done.
    UntilRight(u64),
}

/// Yields the index of each next datum, in some [`Order`].
pub(super) struct Presenter<'a> {
    order: Order,
    frequencies: &'a [f64],
    aliases: Vec<Alias>,
    /// When presenting in file order: the current datum's `index`, and its `repeats` so far.
    index: usize,
    repeats: f64,
    /// The index of the datum that was presented last.
    pub last: usize,
}

/// One of the equally likely columns of Walker's alias method, which draws in constant time.
#[derive(Clone, Copy)]
struct Alias {
    /// The probability of drawing the column's own index, times 2³². Otherwise `other` is drawn.
    own_share: u32,
    other: u32,
}

impl<'a> Presenter<'a> {
    pub(super) fn new(order: Order, frequencies: &'a [f64]) -> Self {
        Self { order, frequencies, aliases: aliases(frequencies), index: 0, repeats: 0.0, last: 0 }
    }

    /// Returns (the number of examples in one pass, the limit on passes).
    pub(super) fn passes(&self) -> Result<(u64, u64)> {
        let fraction = self.frequencies.iter().find(|frequency| frequency.fract() != 0.0);
        match (self.order, fraction) {
            (Order::Drawn(count), _) => Ok((count, 1)),
            (Order::UntilRight(most), _) => Ok((self.frequencies.len() as u64, most)),
            (Order::Epochs(epochs), None) => {
                Ok((self.frequencies.iter().sum::<f64>() as u64, epochs))
            }
            (Order::Epochs(_), Some(fraction)) => Err(Error::usage(
                format!("a form cannot be presented {fraction} times in order"),
                "give counts as frequencies, or draw from them with <option:data>",
            )),
        }
    }

    #[inline(always)]
    pub(super) fn next(&mut self, bits: impl FnOnce() -> u32) -> usize {
        self.last = self.pick(bits);
        self.last
    }

    #[inline(always)]
    fn pick(&mut self, bits: impl FnOnce() -> u32) -> usize {
        if let Order::Drawn(_) = self.order {
            // The high 32 bits of `product` pick a column. The low 32 are still uniform, and choose
            // between the column and its alias.
            let product = u64::from(bits()) * self.aliases.len() as u64;
            let column = (product >> 32) as usize;
            let Alias { own_share, other } = self.aliases[column];
            return std::hint::select_unpredictable(
                (product as u32) < own_share,
                column,
                other as usize,
            );
        }
        let index = self.index;
        self.repeats += 1.0;
        if matches!(self.order, Order::UntilRight(_)) || self.repeats >= self.frequencies[index] {
            (self.index, self.repeats) = ((index + 1) % self.frequencies.len(), 0.0);
        }
        index
    }
}

fn aliases(frequencies: &[f64]) -> Vec<Alias> {
    let mean =
        frequencies.iter().map(|frequency| frequency / frequencies.len() as f64).sum::<f64>();
    let mut heights: Vec<f64> = frequencies.iter().map(|frequency| frequency / mean).collect();
    let mut aliases: Vec<_> =
        (0..heights.len() as u32).map(|other| Alias { own_share: 0, other }).collect();
    let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
        (0..heights.len()).partition(|&column| heights[column] < 1.0);
    while let (Some(&donor), Some(column)) = (tall.last(), short.pop()) {
        aliases[column] =
            Alias { own_share: (heights[column] * 2f64.powi(32)) as u32, other: donor as u32 };
        heights[donor] -= 1.0 - heights[column];
        if heights[donor] < 1.0 {
            short.extend(tall.pop());
        }
    }
    aliases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_give_each_datum_its_share() {
        let frequencies = [720.0, 4.0, 0.5, 389.0, 2.0, 215.0, 368.0];
        let mut shares = [0.0; 7];
        for (column, alias) in aliases(&frequencies).iter().enumerate() {
            let own = f64::from(alias.own_share) / 2f64.powi(32);
            shares[column] += own / 7.0;
            shares[alias.other as usize] += (1.0 - own) / 7.0;
        }
        for (share, frequency) in shares.iter().zip(frequencies) {
            assert!((share - frequency / 1698.5).abs() < 1e-9);
        }
    }
}
