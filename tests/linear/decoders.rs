//! Each decoder against enumeration.

use super::cky::parser::{LABELS, Sentence, part};
use super::*;
use rankle::Error;
use rankle::structure::chain::{Chain, Tokens};
use rankle::structure::{Cost, Feature, SparseList, Structure, same_parts, sum_over, tally};

/// A cost, and what it charges for an output.
type Charge<'a> = (Cost<'a>, &'a dyn Fn(&[u32]) -> f32);

fn agrees(
    structure: &impl Structure,
    outputs: &[Vec<u32>],
    gold: &[u32],
    charges: &[Charge<'_>],
    random: &mut Random,
) {
    let shape = structure.shape();
    let scores = normals(random, shape.parts);
    let lead = |output: &[u32]| sum_over(output, &scores) - sum_over(gold, &scores);
    let mut leads: Vec<f32> = outputs.iter().map(|output| lead(output)).collect();
    leads.sort_by(|a, b| b.total_cmp(a));

    let (mut rows, mut lengths) = (vec![0; 4 * shape.longest], [0; 4]);
    let found = structure
        .k_best(&scores, &mut rows, &mut lengths, &mut vec![0; 4 * shape.workspace])
        .unwrap();
    let best: Vec<f32> = rows.chunks(shape.longest).take(found).map(lead).collect();
    assert_close(&best, &leads[..leads.len().min(4)], 1e-4);

    let mass: f32 = leads.iter().map(|lead| lead.exp()).sum();
    for (loss, value, scale) in [(Loss::Log, mass.ln(), 1.0), (Loss::Exp, mass - 1.0, mass)] {
        let (mut expected, mut slopes) = (vec![0.0; shape.parts], vec![0.0; shape.parts]);
        outputs
            .iter()
            .for_each(|output| tally(output, scale * lead(output).exp() / mass, &mut expected));
        tally(gold, -scale, &mut expected);
        let scratch = &mut vec![0; loss.scratch_words::<f32>(shape)];
        let found =
            loss.gradient(structure, &scores, gold, Cost::Hamming, &mut slopes, scratch).unwrap();
        assert_close(&[found], &[value], 1e-4 * scale);
        assert_close(&slopes, &expected, 1e-4 * scale);
    }

    let zero_one: Charge<'_> = (Cost::ZeroOne, &|output| f32::from(!same_parts(output, gold)));
    for &(cost, charge) in charges.iter().chain([&zero_one]) {
        for loss in [Loss::Margin, Loss::Slack] {
            let value = |output: &[u32]| match loss {
                Loss::Margin => charge(output) + lead(output),
                _ => charge(output) * (1.0 + lead(output)),
            };
            let most = outputs.iter().map(|output| value(output)).fold(0.0, f32::max);
            let (output, scratch) =
                (&mut vec![0; shape.longest], &mut vec![0; loss.scratch_words::<f32>(shape)]);
            let worst =
                loss.most_violating(structure, &scores, gold, cost, output, scratch).unwrap();
            structure.check(output).unwrap();
            assert_close(
                &[worst.loss, value(output), worst.cost],
                &[most, most, charge(output)],
                1e-4,
            );
        }
    }
}

#[test]
fn lists() {
    let random = &mut Random::new(1);
    for count in (1..8).cycle().take(200) {
        let (cells, gold) = (vec![0.0; count], random.below(count));
        let mut matrix: Vec<f32> = (0..count * count).map(|_| 3.0 * random.uniform()).collect();
        matrix[gold * count + gold] = 0.0;
        let row = &matrix[gold * count..][..count];
        let given = |output: &[u32]| row[output[0] as usize];
        let wrong = |output: &[u32]| f32::from(output != [gold as u32]);
        let charges: [Charge<'_>; 3] =
            [(Cost::Hamming, &wrong), (Cost::Matrix(&matrix), &given), (Cost::Parts(row), &given)];
        let outputs: Vec<_> = (0..count as u32).map(|candidate| vec![candidate]).collect();
        agrees(&DenseList::new(1, &cells).unwrap(), &outputs, &outputs[gold], &charges, random);
    }
}

#[test]
fn chains() {
    let random = &mut Random::new(2);
    for length in (1..5).cycle().take(100) {
        let starts = vec![0; length + 1];
        let chain =
            Chain::<f32>::new(2, 1, Tokens { starts: &starts, attributes: &[], values: &[] })
                .unwrap();
        let output = |bits: u32| {
            let (labels, mut output): (Vec<_>, _) =
                ((0..length).map(|at| bits >> at & 1).collect(), vec![0; 2 * length - 1]);
            chain.trellis().output(&labels, &mut output).unwrap();
            output
        };
        let outputs: Vec<_> = (0..1 << length).map(output).collect();
        let gold = &outputs[random.below(outputs.len())];
        let wrong =
            |output: &[u32]| (0..length).filter(|&at| output[at] != gold[at]).count() as f32;
        agrees(&chain, &outputs, gold, &[(Cost::Hamming, &wrong)], random);
    }
}

fn trees(start: usize, end: usize) -> Vec<Vec<u32>> {
    let mut all = vec![Vec::new(); usize::from(end - start == 1)];
    for at in start + 1..end {
        for (left, label) in
            trees(start, at).iter().flat_map(|left| (0..LABELS).map(move |label| (left, label)))
        {
            all.extend(
                trees(at, end)
                    .iter()
                    .map(|right| [&[part(start, end, label)], &left[..], right].concat()),
            );
        }
    }
    all
}

#[test]
fn parses() {
    let random = &mut Random::new(3);
    for length in (2..6).cycle().take(20) {
        let outputs = trees(0, length);
        let gold = &outputs[random.below(outputs.len())];
        let lacks =
            |one: &[u32], other: &[u32]| other.iter().filter(|span| !one.contains(span)).count();
        let parseval = |tree: &[u32]| (lacks(gold, tree) + lacks(tree, gold)) as f32;
        agrees(&Sentence(vec![1; length]), &outputs, gold, &[(Cost::Hamming, &parseval)], random);
    }
}

#[test]
fn lists_refuse_bad_features() {
    let feature = |index, value| [Feature { index, value }];
    assert_eq!(DenseList::new(2, &[1.0; 3]), Err(Error::BadShape));
    assert_eq!(DenseList::new(0, &[]), Err(Error::BadShape));
    assert_eq!(DenseList::new(1, &[f32::NAN]), Err(Error::NotFinite));
    assert_eq!(SparseList::new(2, &feature(2, 1.0), &[1]), Err(Error::BadIndex));
    assert_eq!(SparseList::new(2, &feature(0, f32::INFINITY), &[1]), Err(Error::NotFinite));
    for ends in [&[][..], &[2], &[2, 1], &[0]] {
        assert_eq!(SparseList::new(2, &feature(0, 1.0), ends), Err(Error::BadShape));
    }
}
