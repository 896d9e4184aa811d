//! Chains, against the enumeration of all their outputs.

use rankle::number::Real;
use rankle::structure::chain::{Chain, Label, SparseChain, Sparsity, Support, Tokens, Trellis};
use rankle::structure::{Cost, Structure, sum_over, tally};
use rankle::{Error, Random};

const ATTRIBUTES: usize = 5;

/// A small random chain, with the scores of its parts and all its outputs.
struct Case<'a> {
    chain: &'a dyn Structure<f64>,
    /// The same parts in the other precision.
    narrow: &'a dyn Structure<f32>,
    trellis: Trellis,
    scores: Vec<f64>,
    outputs: Vec<Vec<u32>>,
    random: Random,
}

impl Case<'_> {
    fn possible(&self) -> Vec<f64> {
        let scores = self.outputs.iter().map(|output| sum_over(output, &self.scores));
        let mut scores: Vec<f64> = scores.filter(|score| score.is_finite()).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        scores
    }

    fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.random.normal().into()).collect()
    }
}

/// The starts and the labels of a table whose rows are short, empty, or full with holes.
fn table(rows: usize, width: usize, random: &mut Random) -> (Vec<[u8; 4]>, Vec<Label>) {
    let (mut starts, mut labels) = (vec![[0; 4]], Vec::new());
    for _ in 0..rows {
        let (is_full, share) = (random.below(4) == 0, random.uniform());
        for label in (0..width as u16).map(u16::to_le_bytes) {
            labels.extend(if random.uniform() < share {
                Some(label)
            } else {
                is_full.then_some(Sparsity::HOLE)
            });
        }
        starts.push((labels.len() as u32).to_le_bytes());
    }
    (starts, labels)
}

/// Cases take turns to have mild scores, ties, huge scores and impossible parts; every weight or
/// only some; and few labels or many.
fn each_case(mut test: impl FnMut(Case<'_>)) {
    for seed in 0..800 {
        let mut random = Random::new(seed);
        let labels = 1 + random.below(if seed % 5 == 0 { 40 } else { 9 });
        let length = 1 + random.below(if labels > 18 {
            2
        } else if labels > 4 {
            3
        } else {
            5
        });
        let (mut starts, mut attributes) = (vec![0], vec![]);
        for _ in 0..length {
            attributes.extend((0..random.below(4)).map(|_| random.below(ATTRIBUTES) as u32));
            starts.push(attributes.len() as u32);
        }
        let valued = attributes.len() * random.below(2);
        let values: Vec<f64> = (0..valued).map(|_| random.normal().into()).collect();
        let tokens = Tokens { starts: &starts, attributes: &attributes, values: &values };
        let bare = Tokens { starts: &vec![0; length + 1], attributes: &[], values: &[] };
        let tables = [ATTRIBUTES, labels].map(|rows| table(rows, labels, &mut random));
        let [attributes, pairs] =
            tables.each_ref().map(|(starts, own)| Sparsity { width: labels, starts, labels: own });
        let (support, is_sparse) =
            (Support { count: ATTRIBUTES, attributes, pairs }, seed % 8 >= 4);
        let full =
            (Chain::new(labels, ATTRIBUTES, tokens).unwrap(), Chain::new(labels, 0, bare).unwrap());
        let sparse = (
            SparseChain::new(&support, tokens).unwrap(),
            SparseChain::new(&support, bare).unwrap(),
        );
        let (chain, narrow): (&dyn Structure<f64>, &dyn Structure<f32>) =
            if is_sparse { (&sparse.0, &sparse.1) } else { (&full.0, &full.1) };
        let trellis = full.0.trellis();
        let score = |_| match (seed % 4, f64::from(random.normal())) {
            (1, score) => score.round(),
            (2, score) => score * 500.0,
            (3, ..-0.7) => f64::NEG_INFINITY,
            (_, score) => score,
        };
        let scores = (0..chain.shape().parts).map(score).collect();
        let output = |code: usize| {
            let digit = |place| (code / labels.pow(place) % labels) as u32;
            let path: Vec<u32> = (0..length as u32).map(digit).collect();
            let mut output = vec![0; chain.shape().longest];
            let written = match is_sparse {
                true => sparse.0.output(&path, &mut output),
                false => trellis.output(&path, &mut output),
            };
            assert_eq!(written, Ok(output.len()));
            assert!(trellis.labels_of(&output).eq(path));
            output
        };
        let outputs = (0..labels.pow(length as u32)).map(output).collect();
        test(Case { chain, narrow, trellis, scores, outputs, random });
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within * (1.0 + expected.abs()), "{found} {expected}");
}

#[test]
fn scoring_and_adding_follow_the_features() {
    each_case(|mut case| {
        let shape = case.chain.shape();
        let (mut weights, amounts) = (vec![0.0; shape.weights], case.normals(shape.parts));
        // Holes stay zero.
        for part in 0..shape.parts {
            case.chain.features(part, &mut |index, _| weights[index] = case.random.normal().into());
        }
        let (mut added, mut expected) = (weights.clone(), weights.clone());
        case.chain.score(&weights, &mut case.scores);
        case.chain.add(&amounts, &mut added);
        for (part, amount) in amounts.iter().enumerate() {
            let mut score = 0.0;
            case.chain.features(part, &mut |index, value| {
                score += weights[index] * value;
                expected[index] += amount * value;
            });
            assert_close(case.scores[part], score, 1e-12);
        }
        added.iter().zip(expected).for_each(|(&a, b)| assert_close(a, b, 1e-12));
    });
}

#[test]
fn the_best_and_the_k_best_are_those_of_enumeration() {
    each_case(|mut case| {
        let (shape, possible, k) = (case.chain.shape(), case.possible(), 1 + case.random.below(9));
        let (mut outputs, mut lengths) = (vec![0; k * shape.longest], vec![0; k]);
        let best = case.chain.best(&case.scores, &mut outputs, &mut vec![0; shape.workspace]);
        let first = outputs[..shape.longest].to_vec();
        let top = sum_over(&first, &case.scores);
        let scratch = &mut vec![0; k * shape.workspace];
        let found = case.chain.k_best(&case.scores, &mut outputs, &mut lengths, scratch);
        if possible.is_empty() {
            return assert_eq!((best, found), (Err(Error::NoMatch), Err(Error::NoMatch)));
        }
        assert_eq!((best, found), (Ok(shape.longest), Ok(k.min(possible.len()))));
        assert_close(top, possible[0], 1e-12);
        let outputs: Vec<&[u32]> = outputs.chunks(shape.longest).take(found.unwrap()).collect();
        assert_eq!(outputs[0], first);
        for (rank, output) in outputs.iter().enumerate() {
            case.chain.check(output).unwrap();
            assert!(!outputs[..rank].contains(output));
            assert_close(sum_over(output, &case.scores), possible[rank], 1e-12);
        }
    });
}

#[test]
fn expected_parts_are_those_of_enumeration_in_both_precisions() {
    each_case(|mut case| {
        let shape = case.chain.shape();
        let narrow: Vec<f32> = case.scores.iter().map(|&score| score as f32).collect();
        case.scores = narrow.iter().map(|&score| score.into()).collect();
        let mut amounts = vec![0.0; shape.parts];
        let total = case.chain.expect(&case.scores, &mut amounts, &mut vec![0; shape.workspace]);
        let Some(&top) = case.possible().first() else {
            return assert_eq!(total, Err(Error::NoMatch));
        };
        let log = top + case.possible().iter().map(|score| (score - top).exp()).sum::<f64>().ln();
        let mut expected = vec![0.0; shape.parts];
        for output in &case.outputs {
            tally(output, (sum_over(output, &case.scores) - log).exp(), &mut expected);
        }
        assert_close(total.unwrap(), log, 1e-12);
        amounts.iter().zip(&expected).for_each(|(&a, &b)| assert_close(a, b, 1e-10));

        let chain = case.narrow;
        let (mut amounts, mut scratch) = (narrow.clone(), vec![0; chain.shape().workspace]);
        assert_close(chain.expect(&narrow, &mut amounts, &mut scratch).unwrap().into(), log, 1e-4);
        amounts.iter().zip(expected).for_each(|(&a, b)| assert_close(a.into(), b, 1e-3));
    });
}

#[test]
fn margin_and_slack_decoding_are_exact_under_each_cost() {
    each_case(|mut case| {
        let (shape, trellis) = (case.chain.shape(), case.trellis);
        let gold = case.outputs[case.random.below(case.outputs.len())].clone();
        let gold_score = sum_over(&gold, &case.scores);
        if !gold_score.is_finite() {
            return;
        }
        let mut draw = |free: bool| if free { 0.0 } else { 3.0 * case.random.uniform() };
        let labels = trellis.labels;
        let matrix: Vec<f32> =
            (0..labels * labels).map(|at| draw(at % (labels + 1) == 0)).collect();
        let own: Vec<f32> =
            (0..shape.parts as u32).map(|part| draw(gold.contains(&part))).collect();
        for cost in [Cost::Hamming, Cost::Matrix(&matrix), Cost::Parts(&own)] {
            let cost_of = |output: &[u32]| -> f64 {
                let both = trellis.labels_of(&gold).zip(trellis.labels_of(output));
                match cost {
                    Cost::Matrix(matrix) => {
                        both.map(|(g, y)| f64::from(matrix[g as usize * labels + y as usize])).sum()
                    }
                    Cost::Parts(own) => output.iter().map(|&at| f64::from(own[at as usize])).sum(),
                    _ => both.filter(|(gold, label)| gold != label).count() as f64,
                }
            };
            let lead = |output: &[u32]| sum_over(output, &case.scores) - gold_score;
            let largest = |loss: &dyn Fn(&[u32]) -> f64| {
                case.outputs.iter().map(|output| loss(output)).fold(0.0, f64::max)
            };
            let (mut costs, mut output) = (vec![0.0; shape.parts], gold.clone());
            case.chain.costs(&gold, cost, &mut costs).unwrap();

            let augmented: Vec<f64> = costs.iter().zip(&case.scores).map(|(e, s)| e + s).collect();
            case.chain.best(&augmented, &mut output, &mut vec![0; shape.workspace]).unwrap();
            let margin = |output: &[u32]| cost_of(output) + lead(output);
            assert_close(margin(&output), largest(&margin), 1e-10);

            let scratch = &mut vec![0; shape.slack_workspace];
            case.chain.slack_best(&case.scores, &costs, &gold, &mut output, scratch).unwrap();
            let slack = |output: &[u32]| cost_of(output) * (1.0 + lead(output));
            assert_close(slack(&output), largest(&slack), 1e-10);
        }
    });
}

#[test]
fn a_long_chain_neither_overflows_nor_underflows() {
    let tokens = Tokens { starts: &[0; 5001], attributes: &[], values: &[] };
    let chain: Chain = Chain::new(3, 0, tokens).unwrap();
    let shape = chain.shape();
    let (scores, mut amounts) = (vec![20.0; shape.parts], vec![0.0; shape.parts]);
    let total = chain.expect(&scores, &mut amounts, &mut vec![0; shape.workspace]).unwrap();
    assert_close(total.into(), 9999.0 * 20.0 + 5000.0 * 3f64.ln(), 1e-5);
    assert_close(amounts[7000].into(), 1.0 / 3.0, 1e-4);
}

#[test]
fn bad_chains_outputs_and_scores_are_refused() {
    let new = |labels, starts, values| {
        Chain::<f32>::new(labels, 2, Tokens { starts, attributes: &[0, 1, 2], values })
    };
    assert_eq!(new(0, &[0, 1], &[]), Err(Error::BadShape));
    assert_eq!(new(2, &[0], &[]), Err(Error::BadShape));
    assert_eq!(new(2, &[0, 2, 1], &[]), Err(Error::BadShape));
    assert_eq!(new(2, &[0, 4], &[]), Err(Error::BadShape));
    assert_eq!(new(2, &[0, 3], &[]), Err(Error::BadIndex));
    assert_eq!(new(2, &[0, 1], &[f32::NAN; 3]), Err(Error::NotFinite));
    assert_eq!(new(1 << 15, &[0, 1], &[]), Err(Error::TooLarge));

    let chain = new(2, &[0, 1, 2], &[]).unwrap();
    assert_eq!(chain.check(&[0, 3, 5]), Ok(()));
    assert_eq!(chain.check(&[0, 3, 4]), Err(Error::BadIndex));
    assert_eq!(chain.costs(&[0, 3, 5], Cost::ZeroOne, &mut [0.0; 8]), Err(Error::Unsupported));
    assert_eq!(chain.best(&[f32::NAN; 8], &mut [0; 3], &mut [0; 64]), Err(Error::NotFinite));
    assert_eq!(chain.best(&[0.0; 8], &mut [0; 3], &mut []), Err(Error::ShortScratch));
}

#[test]
fn the_wide_exponential_is_within_two_units_in_the_last_place() {
    for step in -70_000..70_000 {
        let x = f64::from(step) * 0.010_1;
        assert!(Real::exp(x).to_bits().abs_diff(x.exp().to_bits()) <= 2, "{x}");
    }
    assert_eq!([f64::NEG_INFINITY, 0.0, 1e9].map(Real::exp), [0.0, 1.0, f64::INFINITY]);
}
