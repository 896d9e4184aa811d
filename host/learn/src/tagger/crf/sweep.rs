//! The forward-backward algorithm on `N` sequences at once, each in one lane of a vector.

use super::transitions::{Transition, Transitions};
use crate::tagger::corpus::Span;
use crate::tagger::model::Model;
use rankle::number::Real;
use std::array::from_fn;

/// The number of lanes in which each transition's expected count is accumulated.
pub(super) const HALF: usize = super::LANES / 2;

/// The model and weights for one forward-backward pass over the corpus.
pub(super) struct Sweep<'a> {
    pub model: &'a Model<'a>,
    pub weights: &'a [f64],
    pub transitions: &'a Transitions,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Workspace {
    /// One number for each (position, label) of a single sequence.
    single: Aligned,
    lanes: Aligned,
}

/// A buffer that starts on a cache line: a SIMD load that straddles two lines takes twice as long.
#[derive(Default)]
pub(super) struct Aligned(Vec<f64>);

impl Aligned {
    /// An aligned slice of `len` numbers, which are not cleared.
    fn take(&mut self, len: usize) -> &mut [f64] {
        self.0.resize(self.0.len().max(len + 8), 0.0);
        let start = self.0.as_ptr().align_offset(64).min(8);
        &mut self.0[start..][..len]
    }

    pub fn zeroed(&mut self, len: usize) -> &mut [f64] {
        self.0.clear();
        self.take(len)
    }
}

impl Sweep<'_> {
    /// Returns the loss of the sequences `numbers`, which are sorted longest first, without the
    /// gold transitions' scores. Adds the attributes' gradient to the start of `gradient`, and the
    /// input of [`Transitions::add_expected`] to the rest.
    #[inline(always)]
    pub fn add_gradient<const N: usize>(
        &self,
        numbers: &[u32],
        Workspace { single, lanes }: &mut Workspace,
        gradient: &mut [f64],
    ) -> f64 {
        let (Model { corpus, support, .. }, labels) = (self.model, self.model.support.pairs.width);
        let spans = || numbers.iter().map(|&number| &corpus.spans[number as usize]).take(N);
        let (mut lengths, mut frequencies) = ([0.0; N], [0.0; N]);
        for (lane, &Span { length, weight, .. }) in spans().enumerate() {
            (lengths[lane], frequencies[lane]) = (length.into(), weight);
        }
        let states = lengths[0] as usize * labels;
        let (single, lanes) = (single.take(states), lanes.take(2 * N * (states + labels)));
        let (own, rest) = lanes.as_chunks_mut::<N>().0.split_at_mut(states);
        let (alpha, spare) = rest.split_at_mut(states);

        // Subtract the gold label's score at each position, so that the loss is not a small
        // difference of two large sums.
        for (lane, span) in spans().enumerate() {
            let scores = &mut single[..span.length as usize * labels];
            support.score(&corpus.tokens_of(span, &corpus.values), self.weights, scores);
            let rows = own.chunks_exact_mut(labels).zip(scores.chunks_exact(labels));
            for ((own, scores), &gold) in rows.zip(corpus.tags(span)) {
                let gold = scores[gold as usize];
                own.iter_mut().zip(scores).for_each(|(own, score)| own[lane] = score - gold);
            }
        }
        for (lane, &length) in lengths.iter().enumerate() {
            own[length as usize * labels..].iter_mut().for_each(|own| own[lane] = 0.0);
        }
        let logs = self.forward(own, alpha, lengths);
        let (by_attribute, products) = gradient.split_at_mut(support.first_pair());
        self.backward((own, alpha), [lengths, frequencies], spare, products.as_chunks_mut().0);
        for (lane, span) in spans().enumerate() {
            let amounts = &mut single[..span.length as usize * labels];
            amounts.iter_mut().zip(&*alpha).for_each(|(amount, shares)| *amount = shares[lane]);
            for (position, &gold) in corpus.tags(span).iter().enumerate() {
                amounts[position * labels + gold as usize] -= span.weight;
            }
            support.add(&corpus.tokens_of(span, &corpus.values), amounts, by_attribute);
        }
        times(logs, frequencies).iter().sum()
    }

    /// The scaled forward pass: writes α for each (position, label), scaled to sum to 1 at each
    /// position. Exponentiates the scores in `own`, at the same scale. Returns log Z for each lane.
    #[inline(always)]
    fn forward<const N: usize>(
        &self,
        own: &mut [[f64; N]],
        alpha: &mut [[f64; N]],
        lengths: [f64; N],
    ) -> [f64; N] {
        let (labels, mut logs, mut product) = (self.model.support.pairs.width, [0.0; N], [1.0; N]);
        for own in own.chunks_exact_mut(labels) {
            let top = own.iter().fold([0.0; N], |top, &own| each(top, own, Real::larger));
            own.iter_mut().for_each(|own| *own = each(*own, top, |own, top| own - top));
            logs = plus(logs, top);
        }
        own.as_flattened_mut().iter_mut().for_each(|own| *own = Real::exp(*own));

        let mut before: &[[f64; N]] = &[];
        let steps = alpha.chunks_exact_mut(labels).zip(own.chunks_exact_mut(labels));
        for (position, (now, own)) in steps.enumerate() {
            let mut to_all = [if position == 0 { 1.0 } else { 0.0 }; N];
            now.fill([0.0; N]);
            for (&from, (share, transitions)) in before.iter().zip(self.transitions.rows()) {
                to_all = plus(to_all, times(from, [share; N]));
                for &Transition { label, mass } in transitions {
                    now[label] = plus(now[label], times(from, [mass; N]));
                }
            }
            let mut total = [0.0; N];
            for (now, &own) in now.iter_mut().zip(&*own) {
                *now = times(plus(*now, to_all), own);
                total = plus(total, *now);
            }
            let scale = each([1.0; N], total, |one, total| one / total);
            for (now, own) in now.iter_mut().zip(own) {
                (*now, *own) = (times(*now, scale), times(*own, scale));
            }
            let is_past = |length| position as f64 >= length;
            product = times(
                product,
                each(total, lengths, |sum, end| if is_past(end) { 1.0 } else { sum }),
            );
            // A logarithm costs as much as a whole position, so multiply the normalisers, and take
            // the log only when the product nears overflow or underflow.
            if !product.iter().fold(true, |all, &sum| all & (sum > 1e-150) & (sum < 1e150)) {
                (logs, product) = (plus(logs, product.map(Real::ln)), [1.0; N]);
            }
            before = now;
        }
        plus(logs, product.map(Real::ln))
    }

    /// The backward pass: turns `alpha` into marginal probabilities times the frequency, and adds
    /// α(previous) · β(next) to the entry in `products` of each transition.
    #[inline(always)]
    fn backward<const N: usize>(
        &self,
        (own, alpha): (&[[f64; N]], &mut [[f64; N]]),
        [lengths, frequencies]: [[f64; N]; 2],
        spare: &mut [[f64; N]],
        products: &mut [[f64; HALF]],
    ) {
        let labels = self.model.support.pairs.width;
        // β × the emission potential of each label: `later` at the next position, `now` at this
        // one.
        let (mut later, mut now) = spare[..2 * labels].split_at_mut(labels);
        let (mut later_total, last) = ([0.0; N], lengths[0] as usize - 1);
        let steps = alpha.chunks_exact_mut(labels).zip(own.chunks_exact(labels));
        for (position, (alpha, own)) in steps.enumerate().rev() {
            // A lane stays 0 until its own sequence's end, where β starts at the frequency.
            let is_end = |length| (position + 1) as f64 == length;
            let ending =
                each(lengths, frequencies, |end, count| if is_end(end) { count } else { 0.0 });
            let (mut products, mut total) = (products.iter_mut(), [0.0; N]);
            let states = alpha.iter_mut().zip(own).zip(&mut *now);
            for (((alpha, &own), now), (share, transitions)) in states.zip(self.transitions.rows())
            {
                let (from, mut after) = (*alpha, plus(ending, times(later_total, [share; N])));
                let transitions = if position == last { &[] } else { transitions };
                for (&Transition { label, mass }, product) in transitions.iter().zip(&mut products)
                {
                    let later = later[label];
                    after = plus(after, times(later, [mass; N]));
                    *product = plus(*product, halved(times(from, later)));
                }
                (*alpha, *now) = (times(from, after), times(own, after));
                total = plus(total, *now);
            }
            (later, now, later_total) = (now, later, total);
        }
    }
}

#[inline(always)]
fn each<const N: usize>(a: [f64; N], b: [f64; N], combine: impl Fn(f64, f64) -> f64) -> [f64; N] {
    from_fn(
        #[inline(always)]
        |lane| combine(a[lane], b[lane]),
    )
}

#[inline(always)]
fn plus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    each(a, b, |a, b| a + b)
}

#[inline(always)]
fn times<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    each(a, b, |a, b| a * b)
}

/// Folds a vector to [`HALF`] lanes: entry i is `lanes[i] + lanes[i + HALF]`, with 0 past the end.
#[inline(always)]
fn halved<const N: usize>(lanes: [f64; N]) -> [f64; HALF] {
    let lane = |lane: usize| lanes.get(lane).copied().unwrap_or(0.0);
    from_fn(|place| lane(place) + lane(place + HALF))
}
