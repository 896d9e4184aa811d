//! What users count on: ties, hidden structure, failures, updates of an app, and large models.

use super::*;
use rankle::learn::linear::{Averaging, Eg};
use rankle::store::{NEW, Snapshot, Unnamed};
use rankle::structure::chain::{Chain, Tokens};
use rankle::structure::{Feature, SparseList};
use rankle::{Error, Tableau};

#[test]
fn every_learner_trains_the_parser() {
    for (learner, accuracy) in cky::train::with_each_learner(100).unwrap() {
        assert!(accuracy > 0.95, "{learner}: {accuracy}");
    }
}

#[test]
fn a_tie_is_a_mistake_unless_the_marks_are_the_same() {
    fn check<M: Method>(method: M) {
        // The first two candidates are twins, and must not hide the tie with the third.
        let tableau = Tableau::new(2, [1u8, 0, 1, 0, 0, 1].as_slice()).unwrap();
        for heard in [0, 1] {
            let (mut learner, mut shares) = (begin(method, Start::flat(2)), [0.0; 3]);
            assert_eq!(teach(&mut learner, &tableau, Evidence::Candidate(heard)), Outcome::Mistake);
            assert_eq!(teach(&mut learner, &tableau, Evidence::Candidate(heard)), Outcome::Right);
            learner.probabilities(&tableau, &mut shares, &mut scratch(&learner, &tableau)).unwrap();
            assert_eq!(shares, [0.5, 0.5, 0.0]);
        }
    }
    check(Perceptron::DEFAULT);
    check(Mira::DEFAULT);
    PassiveAggressive::DEFAULTS.iter().copied().for_each(check);
}

#[test]
fn likelihoods_teach_the_best_candidate_that_fits_best() {
    fn check<M: Method>(method: M) {
        let (start, random) = ([0.3, 0.2, 0.1, 0.4], &mut Random::new(12));
        for _ in 0..30 {
            let (mut hidden, case) =
                (begin(signed(method), Start::at(&start)), Case::random(random));
            let (mut told, score) = (hidden.clone(), |candidate| dot(case.row(candidate), &start));
            let outcome = teach(
                &mut hidden,
                &case.list(),
                Evidence::Likelihoods(&[-3.0, -3.0, -4.0, -9.0, f32::NEG_INFINITY]),
            );
            assert_eq!(outcome, Outcome::of(highest(score) < 2));
            if method.theory() == rankle::Theory::Hg {
                // The parse that loses is no rival, so it is as if it were not listed.
                let parse = usize::from(score(1) > score(0));
                let cells = [case.row(parse), &case.cells[2 * WIDTH..]].concat();
                teach(&mut told, &DenseList::new(WIDTH, &cells).unwrap(), Evidence::Candidate(0));
                assert_close(&values(&hidden), &values(&told), 1e-5);
            }
        }
    }
    each_streaming!(check);
}

#[test]
fn a_partly_labelled_chain_keeps_its_own_guess_at_the_rest() {
    let tokens = Tokens { starts: &[0, 1, 2], attributes: &[0, 1], values: &[] };
    let chain = Chain::new(2, 2, tokens).unwrap();
    let start = [50.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    let mut learner = begin(signed(Perceptron::DEFAULT), Start::at(&start));
    let second_label_first = [-0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    teach(&mut learner, &chain, Evidence::Likelihoods(&second_label_first));
    assert_eq!(values(&learner), [49.0, 1.0, 0.0, 1.0, 0.0, -1.0, 0.0, 1.0]);
}

#[test]
fn a_failed_update_changes_nothing() {
    fn check<M: Method>(method: M) {
        let mut learner = begin(signed(method), Start::flat(1));
        let before = learner.clone();
        let heard = Observation { number: Some(0), ..Evidence::Candidate(1).into() };
        let huge = DenseList::new(1, &[3e38, -3e38]).unwrap();
        assert_eq!(
            learner.observe(&huge, heard, &mut [0; 256]),
            Err(Error::NotFinite),
            "{}",
            method.name()
        );
        let list = DenseList::new(1, &[1.0, 2.0]).unwrap();
        for (weight, error) in [(f32::NAN, Error::NotFinite), (-1.0, Error::BadSetting)] {
            assert_eq!(
                learner.observe(&list, Observation { weight, ..heard }, &mut [0; 256]),
                Err(error)
            );
        }
        let mut words = 0;
        while let Err(error) = learner.observe(&list, heard, &mut vec![0; words]) {
            assert!(error == Error::ShortScratch && learner == before);
            words += 1;
        }
    }
    each_streaming!(check);
    check(Eg::DEFAULT);
}

/// The weights after `examples` and a change of start, by the formula in `docs/formats.md`.
fn blended(values: [f32; 3], old_start: [f32; 3], start: [f32; 3], examples: f32) -> [f32; 3] {
    let largest = |numbers: [f32; 3]| numbers.into_iter().fold(0.0, f32::max);
    let moves = [0, 1, 2].map(|at| (values[at] - old_start[at]).abs());
    let changes = [0, 1, 2].map(|at| (start[at] - old_start[at]).abs());
    let heard = moves.map(|moved| (10.0 * moved / largest(moves)).powi(2).min(1.0));
    let r = largest([0, 1, 2].map(|at| heard[at] * changes[at])) / largest(moves);
    [0, 1, 2].map(|at| {
        let trust = heard[at] * examples / (examples + 10.0 * (1.0 + r * r));
        values[at] + (1.0 - trust) * (changes[at] / moves[at]).min(1.0) * (start[at] - values[at])
    })
}

#[test]
fn carrying_over_keeps_each_weight_or_moves_it_toward_its_new_start() {
    fn check<M: Method>(method: M) {
        for method in [signed(method), method] {
            let (mut old, random) =
                (begin(method, Start::at(&[1.0, 9.0, 3.0, 4.0])), &mut Random::new(13));
            for number in 0..50 {
                let case = Case::spoken(random, &[2.0, 0.0, 1.0, 3.0]);
                teach(
                    &mut old,
                    &case.list(),
                    Observation { number: Some(number), ..case.heard().into() },
                );
            }
            let mut bytes = vec![0; old.snapshot_size(&Unnamed)];
            old.save(&Unnamed, &mut bytes).unwrap();
            let (snapshot, was) = (Snapshot::open(&bytes).unwrap(), values(&old));
            assert!(
                Learner::from_snapshot(&snapshot, vec![0; method.layout(WIDTH).words()]) == Ok(old)
            );

            let mut carry = |start: [f32; WIDTH]| {
                let mut new = begin(method, Start::at(&start));
                let carried = new.carry_over(&snapshot, &Unnamed, &[2, NEW, 0, 1]).unwrap();
                let now = values(&new);
                for _ in 0..20 {
                    let case = Case::random(random);
                    let best = highest(|y| dot(case.row(y), &now));
                    assert_eq!(predict(&new, &case.list()) as usize, best);
                }
                (now, carried)
            };
            let (now, carried) = carry([3.0, 7.0, 1.0, 9.0]);
            assert_close(&now, &[was[2], 7.0, was[0], was[1]], 1e-4);
            assert_eq!(carried.reset == 1, method.name() == "eg");

            let (now, _) = carry([3.0, 7.0, 2.5, 0.0]);
            let [a, b, c] =
                blended([was[2], was[0], was[1]], [3.0, 1.0, 9.0], [3.0, 2.5, 0.0], 50.0);
            assert_close(&now, &[a, 7.0, b, c], 1e-4);
        }
    }
    each_streaming!(check);
    check(PassiveAggressive { averaging: Averaging::Mean, ..PassiveAggressive::PA1 });
    check(Eg::DEFAULT);
}

#[test]
fn an_update_leaves_alone_the_words_of_features_that_it_lacks() {
    fn check<M: Method>(method: M) {
        const LARGE: usize = 10_000;
        let features = [(7, 1.0), (9_000, 0.5), (7, 1.0), (40, 1.0)]
            .map(|(index, value)| Feature { index, value });
        let sparse = SparseList::new(LARGE, &features, &[3, 4]).unwrap();
        let dense = DenseList::new(3, &[2.0, 0.0, 0.5, 0.0, 1.0, 0.0]).unwrap();
        let (mut large, mut small) =
            (begin(method, Start::at(&[1.0; LARGE])), begin(method, Start::at(&[1.0; 3])));
        let (before, scratch) = (large.clone(), &mut scratch(&large, &sparse));
        for (heard, number) in [1, 1, 0, 1].into_iter().zip(0..) {
            let observation =
                Observation { number: Some(number), ..Evidence::Candidate(heard).into() };
            large.observe(&sparse, observation, scratch).unwrap();
            teach(&mut small, &dense, observation);
        }
        let weights = values(&large);
        assert_close(&[weights[7], weights[40], weights[9_000]], &values(&small), 1e-5);
        let changed = large.state().words.iter().zip(before.state().words).filter(|(a, b)| a != b);
        assert!(changed.count() + scratch.iter().filter(|&&word| word != u32::MAX).count() < 100);
    }
    each_streaming!(check);
    check(Eg::DEFAULT);
}
