//! Matching many sequences at once in a stream of symbols, by the Shift-And algorithm (Baeza-Yates and
//! Gonnet 1992).

use std::collections::BTreeSet;

/// Segments by number. 0 stands for nothing, or for the edge of the word.
pub type Set = BTreeSet<u16>;

/// One symbol of a sequence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Item {
    /// The segments that match.
    pub set: Set,
    /// The segments that may occur any number of times between the previous item and this one.
    pub skipped: Set,
}

/// A pattern: items that must match in order.
pub type Sequence = Vec<Item>;

/// The matcher's state: one bit per item, set if its sequence is matched up to and including that item.
pub type Begun = Vec<u64>;

/// The Shift-And masks for a list of sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matcher {
    /// For each bit of the state, the index of the sequence that it belongs to.
    owners: Vec<usize>,
    /// Bit masks of each sequence's first item (`firsts`) and last item (`lasts`).
    firsts: Begun,
    lasts: Begun,
    /// Masks per symbol: the items it matches (`holding`), and the items it may be skipped after (`waiting`).
    holding: Vec<Begun>,
    waiting: Vec<Begun>,
}

impl Matcher {
    /// Builds the masks. [`Matcher::read`] takes indices into `symbols`; `symbols[0]` must be the word edge.
    pub fn new<'a>(sequences: impl IntoIterator<Item = &'a Sequence>, symbols: &[u16]) -> Self {
        let sequences = Vec::from_iter(sequences);
        let items = |owner: usize| (0..sequences[owner].len()).map(move |at| (owner, at));
        let places: Vec<_> = (0..sequences.len()).flat_map(items).collect();
        let bits = |holds: &dyn Fn(&Sequence, usize) -> bool| {
            let mut bits = vec![0; places.len().div_ceil(64)];
            for (bit, &(owner, at)) in places.iter().enumerate() {
                bits[bit / 64] |= u64::from(holds(sequences[owner], at)) << (bit % 64);
            }
            bits
        };
        let holding = |symbol| bits(&|items, at| items[at].set.contains(symbol));
        let waiting = |symbol| {
            bits(&|items, at| items.get(at + 1).is_some_and(|next| next.skipped.contains(symbol)))
        };
        Self {
            firsts: bits(&|_, at| at == 0),
            lasts: bits(&|items, at| at + 1 == items.len()),
            holding: symbols.iter().map(holding).collect(),
            waiting: symbols.iter().map(waiting).collect(),
            owners: places.into_iter().map(|(owner, _)| owner).collect(),
        }
    }

    /// The state after reading the left edge of a word.
    pub fn start(&self) -> Begun {
        let mut begun = vec![0; self.firsts.len()];
        self.read(&mut begun, 0, |_| ());
        begun
    }

    /// For each state of an automaton that accepts every stream that will be read, the bits that can still lead to a
    /// match from there. `transitions` are (from, symbol, to). Clearing the other bits changes no result.
    pub fn live_bits(&self, states: usize, transitions: &[(usize, usize, usize)]) -> Vec<Begun> {
        let mut live = vec![vec![0; self.firsts.len()]; states];
        loop {
            let before = live.clone();
            for &(from, symbol, to) in transitions {
                // A bit is live if the symbol ends its sequence, advances it to a live bit, or leaves it waiting.
                let advanced = |at: usize| {
                    self.holding[symbol][at] & (self.lasts[at] | before[to][at]) & !self.firsts[at]
                };
                for (at, word) in live[from].iter_mut().enumerate() {
                    let carry = if at + 1 < self.firsts.len() { advanced(at + 1) << 63 } else { 0 };
                    *word |= advanced(at) >> 1 | carry | self.waiting[symbol][at] & before[to][at];
                }
            }
            if live == before {
                return live;
            }
        }
    }

    /// Advances the state `begun` by one symbol, and calls `visit` with the index of each sequence that
    /// ends there, in order.
    pub fn read(&self, begun: &mut [u64], symbol: usize, mut visit: impl FnMut(usize)) {
        let (holding, waiting, mut carry) = (&self.holding[symbol], &self.waiting[symbol], 0);
        for (at, word) in begun.iter_mut().enumerate() {
            let advanced = (*word << 1 | carry | self.firsts[at]) & holding[at];
            carry = *word >> 63;
            *word = advanced & !self.lasts[at] | *word & waiting[at];
            let mut ended = advanced & self.lasts[at];
            while ended != 0 {
                visit(self.owners[64 * at + ended.trailing_zeros() as usize]);
                ended &= ended - 1;
            }
        }
    }
}
