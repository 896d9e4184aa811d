//! A dataset's data as examples for an online learner, and the order in which they come.

use crate::{Dataset, Error, Result};
use rankle::Prepared;
use rankle::learn::{Evidence, Observation};
use rankle::structure::{Cost, Shape};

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

/// Where a stream of lessons stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    order: Order,
    index: usize,
    repeats: f64,
}

impl Cursor {
    pub(super) const fn new(order: Order) -> Self {
        Self { order, index: 0, repeats: 0.0 }
    }
}

/// The data of a dataset, ready to be observed.
pub struct Lessons<'a> {
    dataset: &'a Dataset,
    lessons: Vec<Lesson<'a>>,
    aliases: Vec<Alias>,
    weighted: bool,
}

struct Lesson<'a> {
    tableau: &'a Prepared<'a>,
    candidate: u32,
    weight: f32,
    likelihoods: Option<Box<[f32]>>,
    costs: Option<&'a [f32]>,
}

/// One of the equally likely columns of Walker's alias method, which draws in constant time.
#[derive(Clone, Copy)]
struct Alias {
    own_share: u32,
    other: u32,
}

impl<'a> Lessons<'a> {
    /// The lessons of `dataset`, whose tableaux are `prepared`. `costs` has, for each datum, the
    /// cost of each candidate, or is empty.
    pub fn new(
        dataset: &'a Dataset,
        prepared: &'a [Prepared<'a>],
        costs: &'a [Vec<f32>],
    ) -> Result<Self> {
        dataset.require_data()?;
        let lessons = dataset.data.iter().enumerate().map(|(index, datum)| {
            let tableau = datum.tableau().ok_or_else(|| {
                let heard = dataset.candidate(datum.parses[0]).heard();
                Error::input(
                    format!("`{heard}` may come from several inputs"),
                    "give the input of each form",
                )
            })?;
            let likelihoods = (datum.parses.len() > 1).then(|| {
                let mut likelihoods =
                    vec![f32::NEG_INFINITY; dataset.tableaux[tableau].candidates.len()];
                datum.parses.iter().for_each(|parse| likelihoods[parse.candidate] = 0.0);
                likelihoods.into()
            });
            let (candidate, costs) =
                (datum.parses[0].candidate as u32, costs.get(index).map(Vec::as_slice));
            Ok(Lesson { tableau: &prepared[tableau], candidate, weight: 1.0, likelihoods, costs })
        });
        let frequencies: Vec<f64> = dataset.data.iter().map(|datum| datum.frequency).collect();
        Ok(Self {
            dataset,
            lessons: lessons.collect::<Result<_>>()?,
            aliases: aliases(&frequencies),
            weighted: false,
        })
    }

    /// The same lessons, each as common as any other and with its frequency as its weight. This
    /// suits a learner that keeps something for each example.
    pub fn weighted(mut self) -> Self {
        for (lesson, datum) in self.lessons.iter_mut().zip(&self.dataset.data) {
            lesson.weight = datum.frequency as f32;
        }
        Self { aliases: aliases(&vec![1.0; self.lessons.len()]), weighted: true, ..self }
    }

    /// The shape of the largest example.
    pub fn shape(&self) -> Shape {
        self.dataset.shape()
    }

    fn once_a_pass(&self, order: Order) -> bool {
        self.weighted || matches!(order, Order::UntilRight(_))
    }

    /// How many examples make one pass in this order.
    pub(super) fn pass(&self, order: Order) -> Result<u64> {
        let frequencies = || self.dataset.data.iter().map(|datum| datum.frequency);
        match order {
            Order::Drawn(count) => Ok(count),
            _ if self.once_a_pass(order) => Ok(self.lessons.len() as u64),
            _ => match frequencies().find(|frequency| frequency.fract() != 0.0) {
                None => Ok(frequencies().sum::<f64>() as u64),
                Some(fraction) => Err(Error::usage(
                    format!("a form cannot be presented {fraction} times in order"),
                    "give counts as frequencies, or draw from them with --data",
                )),
            },
        }
    }

    #[inline(always)]
    pub(super) fn next(&self, cursor: &mut Cursor, bits: impl FnOnce() -> u32) -> usize {
        if let Order::Drawn(_) = cursor.order {
            // The high half picks a column, and the low half is left uniform to pick within it.
            let product = u64::from(bits()) * self.aliases.len() as u64;
            let column = (product >> 32) as usize;
            let Alias { own_share, other } = self.aliases[column];
            return std::hint::select_unpredictable(
                (product as u32) < own_share,
                column,
                other as usize,
            );
        }
        let index = cursor.index;
        cursor.repeats += 1.0;
        if self.once_a_pass(cursor.order) || cursor.repeats >= self.dataset.data[index].frequency {
            (cursor.index, cursor.repeats) = ((index + 1) % self.lessons.len(), 0.0);
        }
        index
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> (&Prepared<'a>, Observation<'_>) {
        let Lesson { tableau, candidate, weight, likelihoods, costs } = &self.lessons[index];
        let evidence =
            likelihoods.as_deref().map_or(Evidence::Candidate(*candidate), Evidence::Likelihoods);
        (
            tableau,
            Observation {
                evidence,
                cost: costs.map_or(Cost::Hamming, Cost::Parts),
                number: Some(index as u32),
                weight: *weight,
            },
        )
    }

    /// The error of a learner that failed on one lesson.
    #[cold]
    pub(super) fn blame(&self, index: usize, learner: &str, error: rankle::Error) -> Error {
        let Error { cause, mend, .. } = error.into();
        let input = &self.dataset.tableaux[self.dataset.data[index].parses[0].tableau].input;
        Error::input(format!("{learner} stopped at the input `{input}`: {cause}"), mend)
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
