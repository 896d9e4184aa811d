//! A weighted finite automaton over all strings of segments, for an exact partition function.

use super::Counted;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rankle::Random;
use rankle_data::rules::matcher::{Begun, Matcher, Sequence};

#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    /// The index in [`Automaton::marks`] of the constraints that taking this arc violates.
    marks: u32,
}

/// An automaton that starts in state 0. Each state has an arc for the end of the word, and then one
/// for each segment.
pub struct Automaton {
    symbols: usize,
    arcs: Vec<Arc>,
    marks: Vec<Vec<usize>>,
    /// The number of constraints.
    pub constraints: usize,
}

/// The backward pass: `rows[n][state]` is Σ exp(harmony) over all ways to end the word from `state`
/// in n more segments. Each row is scaled to sum to 1.
struct Backward {
    rows: Vec<Vec<f64>>,
    /// For each of `rows`, its sum before it was normalised to 1.
    scales: Vec<f64>,
    /// The exponentiated harmony of each list of marks.
    factors: Vec<f64>,
}

impl Automaton {
    /// The limit on arcs, which bounds the time to compute the partition function.
    pub const MOST_ARCS: usize = 1 << 20;

    /// The automaton of `sequences`, each with the index of its constraint. `None` if it would have
    /// over [`Self::MOST_ARCS`] arcs.
    pub fn new(
        sequences: &[(usize, Sequence)],
        constraints: usize,
        segments: usize,
    ) -> Option<Self> {
        let symbols = segments + 1;
        let matcher = Matcher::new(
            sequences.iter().map(|(_, sequence)| sequence),
            &Vec::from_iter(0..symbols as u16),
        );
        let mut states = IndexSet::<Begun, FixedState>::from_iter([matcher.start()]);
        let mut marks = IndexSet::<Vec<usize>, FixedState>::default();
        let (mut arcs, mut next, mut marked) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(state) = states.get_index(arcs.len() / symbols).cloned() {
            for symbol in 0..symbols {
                next.clone_from(&state);
                marked.clear();
                matcher.read(&mut next, symbol, |ended| marked.push(sequences[ended].0));
                marked.dedup();
                let to = if symbol == 0 { 0 } else { number(&mut states, &next) };
                arcs.push(Arc { to, marks: number(&mut marks, &marked) });
            }
            if states.len() * symbols > Self::MOST_ARCS {
                return None;
            }
        }
        Some(Self { symbols, arcs, marks: marks.into_iter().collect(), constraints })
    }

    /// Yields a constraint's index once for each time that `word` violates it.
    pub fn marks<'a>(&'a self, word: &'a [u16]) -> impl Iterator<Item = usize> + 'a {
        let follow = |state: &mut u32, &symbol: &u16| {
            let arc = self.arcs[*state as usize * self.symbols + usize::from(symbol)];
            *state = arc.to;
            Some(&self.marks[arc.marks as usize])
        };
        word.iter().chain(&[0]).scan(0, follow).flatten().copied()
    }

    /// The number of arcs in the automaton.
    pub fn size(&self) -> usize {
        self.arcs.len()
    }

    fn backward(&self, weights: &[f64], longest: usize) -> Backward {
        let factor =
            |marks: &Vec<usize>| libm::exp(-marks.iter().map(|&at| weights[at]).sum::<f64>());
        let factors: Vec<f64> = self.marks.iter().map(factor).collect();
        let (mut rows, mut scales) = (Vec::<Vec<f64>>::new(), Vec::new());
        for _ in 0..=longest {
            let sum = |arcs: &[Arc]| match rows.last() {
                None => factors[arcs[0].marks as usize],
                Some(onward) => {
                    let by = |arc: &Arc| factors[arc.marks as usize] * onward[arc.to as usize];
                    arcs[1..].iter().map(by).sum()
                }
            };
            let mut row: Vec<f64> = self.arcs.chunks(self.symbols).map(sum).collect();
            let scale: f64 = row.iter().sum();
            row.iter_mut().for_each(|sum| *sum /= scale);
            rows.push(row);
            scales.push(scale);
        }
        Backward { rows, scales, factors }
    }

    /// Forward-backward. `lengths[n]` is the number of words of length n. Returns Σ `lengths[n]` ·
    /// log Z(n), and writes each constraint's expected violations.
    pub fn expect(&self, weights: &[f64], lengths: &[f64], expected: &mut [f64]) -> f64 {
        let Backward { rows, scales, factors } = self.backward(weights, lengths.len() - 1);
        let (mut total, mut flows) = (0.0, vec![0.0; factors.len()]);
        // The forward pass: the expected number of words in each state with `left` segments to
        // come, divided by that state's backward sum.
        let mut here = vec![0.0; rows[0].len()];
        for (left, &words) in lengths.iter().enumerate().rev() {
            if words > 0.0 {
                here[0] += words / rows[left][0];
                let scaled: f64 = scales[..=left].iter().copied().map(libm::log).sum();
                total += words * (libm::log(rows[left][0]) + scaled);
            }
            let mut next = vec![0.0; here.len()];
            let states = self.arcs.chunks(self.symbols).zip(&here);
            for (arcs, share) in states.filter(|(_, share)| **share > 0.0) {
                let share = share / scales[left];
                let Some(onward) = left.checked_sub(1).map(|fewer| &rows[fewer]) else {
                    flows[arcs[0].marks as usize] += share * factors[arcs[0].marks as usize];
                    continue;
                };
                for &Arc { to, marks } in &arcs[1..] {
                    let share = share * factors[marks as usize];
                    next[to as usize] += share;
                    flows[marks as usize] += share * onward[to as usize];
                }
            }
            here = next;
        }
        expected.fill(0.0);
        for (marks, flow) in self.marks.iter().zip(flows) {
            marks.iter().for_each(|&constraint| expected[constraint] += flow);
        }
        total
    }

    /// Samples about `draws` strings from the grammar. Those of length n get counts that sum to `lengths[n]`.
    /// Draws that share a prefix are divided among its continuations by systematic sampling, which reduces
    /// the variance.
    pub fn sample(
        &self,
        weights: &[f64],
        lengths: &[f64],
        draws: f64,
        random: &mut Random,
    ) -> Vec<Counted> {
        let Backward { rows, scales, factors } = self.backward(weights, lengths.len() - 1);
        let (total, mut sample) = (lengths.iter().sum::<f64>(), Vec::new());
        for (length, &words) in lengths.iter().enumerate().filter(|(_, words)| **words > 0.0) {
            let draws = (draws * words / total).ceil();
            let (mut open, mut word) = (vec![(0, 0, 0, draws)], vec![0; length + 1]);
            while let Some((said, segment, state, own)) = open.pop() {
                word[said] = segment;
                if said == length {
                    sample.push((word[1..].to_vec(), own * words / draws));
                    continue;
                }
                let left = length - said;
                let each = own / (rows[left][state] * scales[left]);
                let mut due = f64::from(random.uniform());
                for (segment, arc) in (1..).zip(&self.arcs[state * self.symbols..][1..self.symbols])
                {
                    due += each * factors[arc.marks as usize] * rows[left - 1][arc.to as usize];
                    if due >= 1.0 {
                        let dealt = f64::from(due as u32);
                        open.push((said + 1, segment, arc.to as usize, dealt));
                        due -= dealt;
                    }
                }
            }
        }
        sample
    }
}

/// The index of `item` in `set`, to which it is added if it is new.
fn number<T: Clone + Eq + std::hash::Hash>(set: &mut IndexSet<T, FixedState>, item: &T) -> u32 {
    set.get_index_of(item).unwrap_or_else(|| set.insert_full(item.clone()).0) as u32
}
