//! Labelled binary trees as a [`Structure`]: a part is a span of two or more words with a label.

use rankle::structure::{Cost, Example, Shape, Structure, same_parts, sum_over};
use rankle::{Error, Result};

/// S, NP, VP and PP.
pub const LABELS: usize = 4;

/// How many words there are, counting 0 for the edge of the sentence.
pub const VOCABULARY: usize = 16;

/// A weight for each label, word, and place of the word: before, first, last or after.
pub const WEIGHTS: usize = LABELS * VOCABULARY * 4;

/// The words to parse.
pub struct Sentence(pub Vec<usize>);

/// A tree over some span, with its score.
#[derive(Clone, Default)]
struct Tree {
    score: f32,
    parts: Vec<u32>,
}

/// The part for the words from `start` up to `end`, with `label`.
pub fn part(start: usize, end: usize, label: usize) -> u32 {
    (((end - 1) * (end - 2) / 2 + start) * LABELS + label) as u32
}

impl Sentence {
    /// The spans of two or more words, in the order of their parts.
    fn spans(&self) -> impl Iterator<Item = (usize, usize)> {
        (2..=self.0.len()).flat_map(|end| (0..end - 1).map(move |start| (start, end)))
    }

    /// The same spans, each after those inside it.
    fn bottom_up(&self) -> Vec<(usize, usize)> {
        let mut spans: Vec<_> = self.spans().collect();
        spans.sort_by_key(|(start, end)| end - start);
        spans
    }

    /// CKY. `prune` is given the trees over a span, best first, and keeps those that may matter.
    fn chart(&self, scores: &[f32], prune: impl Fn(&mut Vec<Tree>)) -> Vec<Tree> {
        let n = self.0.len();
        let mut chart = vec![vec![vec![Tree::default()]; n + 1]; n];
        let keep = |mut trees: Vec<Tree>| {
            trees.retain(|tree| tree.score > f32::NEG_INFINITY);
            trees.sort_by(|a, b| b.score.total_cmp(&a.score));
            prune(&mut trees);
            trees
        };
        let joined = |lefts: &[Tree], rights: &[Tree]| -> Vec<Tree> {
            let join = |a: &Tree, b: &Tree| Tree {
                score: a.score + b.score,
                parts: [&*a.parts, &b.parts].concat(),
            };
            lefts.iter().flat_map(|a| rights.iter().map(move |b| join(a, b))).collect()
        };
        for (start, end) in self.bottom_up() {
            let splits = (start + 1..end).flat_map(|at| joined(&chart[start][at], &chart[at][end]));
            let tops = (0..LABELS).map(|label| part(start, end, label));
            let tops = tops.map(|top| Tree { score: scores[top as usize], parts: vec![top] });
            chart[start][end] = keep(joined(&keep(splits.collect()), &keep(tops.collect())));
        }
        chart.swap_remove(0).swap_remove(n)
    }
}

fn write(tree: Option<&Tree>, output: &mut [u32]) -> Result<usize> {
    let parts = &tree.ok_or(Error::NoMatch)?.parts;
    output.get_mut(..parts.len()).ok_or(Error::ShortBuffer)?.copy_from_slice(parts);
    Ok(parts.len())
}

/// Log-sum-exp, shifted by the maximum to avoid overflow.
fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logs.clone().fold(f64::MIN, f64::max);
    top + logs.map(|log| (log - top).exp()).sum::<f64>().ln()
}

impl Structure for Sentence {
    fn shape(&self) -> Shape {
        let (parts, longest) = (self.spans().count() * LABELS, self.0.len() - 1);
        // This parser has std, so its charts are on the heap and it asks for no scratch.
        Shape { weights: WEIGHTS, parts, longest, workspace: 0, slack_workspace: 0 }
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f32)) {
        let Some((start, end)) = self.spans().nth(part / LABELS) else { return };
        for (place, at) in [start.wrapping_sub(1), start, end - 1, end].into_iter().enumerate() {
            let word = self.0.get(at).unwrap_or(&0);
            visit((place * VOCABULARY + word) * LABELS + part % LABELS, 1.0);
        }
    }

    /// `output` is a tree if CKY returns it when every other part has the score −∞.
    fn check(&self, output: &[u32]) -> Result<()> {
        let mut scores = vec![f32::NEG_INFINITY; self.shape().parts];
        for &part in output {
            *scores.get_mut(part as usize).ok_or(Error::BadIndex)? = 0.0;
        }
        let trees = self.chart(&scores, |trees| trees.truncate(1));
        trees.iter().find(|tree| same_parts(&tree.parts, output)).map(drop).ok_or(Error::BadIndex)
    }

    /// PARSEVAL counts wrong spans plus missed spans. Up to a constant, that is +1 for each span
    /// outside `gold` and −1 for each span in it.
    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()> {
        if cost != Cost::Hamming {
            return Err(Error::Unsupported);
        }
        costs.fill(1.0);
        gold.iter().for_each(|&part| costs[part as usize] = -1.0);
        Ok(())
    }

    fn best(&self, scores: &[f32], output: &mut [u32], _: &mut [u32]) -> Result<usize> {
        write(self.chart(scores, |trees| trees.truncate(1)).first(), output)
    }

    fn k_best(
        &self,
        scores: &[f32],
        outputs: &mut [u32],
        lengths: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let trees = self.chart(scores, |trees| trees.truncate(lengths.len()));
        for ((tree, row), length) in
            trees.iter().zip(outputs.chunks_mut(self.0.len() - 1)).zip(lengths)
        {
            *length = write(Some(tree), row)? as u32;
        }
        Ok(trees.len())
    }

    /// The inside-outside algorithm.
    fn expect(&self, scores: &[f32], amounts: &mut [f32], _: &mut [u32]) -> Result<f32> {
        let n = self.0.len();
        let tops = |start, end| (0..LABELS).map(move |label| part(start, end, label) as usize);
        let own = |start, end| log_sum(tops(start, end).map(|top| scores[top].into()));
        let mut inside = vec![vec![0.0; n + 1]; n];
        for (start, end) in self.bottom_up() {
            let splits = (start + 1..end).map(|at| inside[start][at] + inside[at][end]);
            inside[start][end] = own(start, end) + log_sum(splits);
        }
        let mut chance = vec![vec![0.0; n + 1]; n];
        chance[0][n] = 1.0;
        for (start, end) in self.bottom_up().into_iter().rev() {
            let (used, own) = (chance[start][end], own(start, end));
            for top in tops(start, end) {
                amounts[top] = (used * (f64::from(scores[top]) - own).exp()) as f32;
            }
            for at in start + 1..end {
                let split = (own + inside[start][at] + inside[at][end] - inside[start][end]).exp();
                chance[start][at] += used * split;
                chance[at][end] += used * split;
            }
        }
        Ok(inside[0][n] as f32)
    }

    /// Maximises cost × (1 + score − gold score). At a given cost the top-scoring tree has the
    /// largest loss, so each cell of the chart keeps the best tree of each cost.
    fn slack_best(
        &self,
        scores: &[f32],
        costs: &[f32],
        gold: &[u32],
        output: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let cost = |tree: &Tree| sum_over(&tree.parts, costs) - sum_over(gold, costs);
        let trees = self.chart(scores, |trees| {
            let mut seen = std::collections::HashSet::new();
            trees.retain(|tree| seen.insert(cost(tree) as i32));
        });
        let loss = |tree: &Tree| cost(tree) * (1.0 + tree.score - sum_over(gold, scores));
        write(trees.iter().max_by(|a, b| loss(a).total_cmp(&loss(b))), output)
    }
}

impl Example for Sentence {}
