//! The learners that hear overt forms and not their parses.

mod rankings;

use rankings::{Case, Pupil, all_orders, any_order, order_of};
use rankle::learn::Method;
use rankle::learn::hidden::{Inconsistency, Pool};
use rankle::learn::linear::Sga;
use rankle::learn::majority::{Majority, SampledMajority};
use rankle::store::NEW;
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Structure, sum_over};
use rankle::{Error, Evidence, Outcome, Random, Start};

/// The likelihoods of a case in which candidates sound alike in threes.
fn overt(case: &Case) -> Vec<f32> {
    let fit =
        |candidate: usize| if candidate / 3 == case.heard / 3 { 0.0 } else { f32::NEG_INFINITY };
    (0..case.candidates()).map(fit).collect()
}

fn hear<M: Method>(pupil: &mut Pupil<M>, case: &Case) -> Outcome {
    pupil.hear(case, Evidence::Likelihoods(&overt(case)))
}

fn says(order: &[usize], case: &Case) -> bool {
    case.winners(order).iter().any(|winner| winner / 3 == case.heard / 3)
}

fn language(constraints: usize, forms: usize, noise: f32, random: &mut Random) -> Vec<Case> {
    let truth = any_order(constraints, random);
    (0..forms).map(|_| Case::dense(constraints, 9, random).said(&truth, noise, random)).collect()
}

#[test]
fn inconsistency_finds_a_ranking_exactly_when_there_is_one() {
    let mut seen = [0; 2];
    for seed in 0..60 {
        let cases = language(6, 8, 0.12, &mut Random::new(seed));
        let exists = all_orders(6).iter().any(|order| cases.iter().all(|case| says(order, case)));
        let mut pupil = Pupil::flat(Inconsistency::DEFAULT, 6);
        let mut pass = || cases.iter().map(|case| hear(&mut pupil, case)).collect::<Vec<_>>();
        let settled = (0..40).map(|_| pass()).find(|pass| !pass.contains(&Outcome::Mistake));
        assert_eq!(!settled.unwrap().contains(&Outcome::Contradiction), exists, "seed {seed}");
        assert!(!exists || cases.iter().all(|case| says(&order_of(&pupil.values()), case)));
        seen[usize::from(exists)] += 1;
    }
    assert!(seen.iter().all(|&count| count > 10), "{seen:?}");
}

#[test]
fn a_form_with_too_many_parses_waits_for_room_and_at_last_reports_that_there_is_none() {
    // Any of four constraints may be the lowest, and the last sounds different.
    let marks = (0..16).map(|cell| u8::from(cell % 5 == 0)).collect();
    let ambiguous = Case { constraints: 4, marks, heard: 0 };
    let mut pupil = Pupil::flat(Inconsistency { capacity: 3, pairs: 0 }, 4);
    let mut stuck = pupil.clone();
    assert_eq!(hear(&mut pupil, &ambiguous), Outcome::Mistake);
    assert_eq!(pupil.values(), [100.0; 4]);
    pupil.observe(&Case::pair(4, &[0], &[3]));
    assert_eq!(pupil.predict(&ambiguous), 3);
    hear(&mut pupil, &ambiguous);
    assert_eq!(pupil.predict(&ambiguous), 1);

    (0..1000).for_each(|_| _ = hear(&mut stuck, &ambiguous));
    let (before, evidence) = (stuck.save(), Evidence::Likelihoods(&overt(&ambiguous)));
    let failed = stuck.learner.observe(&ambiguous.tableau(), evidence, &mut stuck.scratch);
    assert_eq!((failed, stuck.save()), (Err(Error::Full), before));
}

#[test]
fn a_pool_of_one_that_trusts_its_ears_is_sga() {
    let method = Pool { rate: 0.5, members: 1, mishearing: 0.0, ..Pool::DEFAULT };
    let (mut pool, mut sga) =
        (Pupil::flat(method, 5), Pupil::flat(Sga { rate: method.rate, sign: method.sign }, 5));
    for case in language(5, 200, 0.1, &mut Random::new(1)) {
        assert_eq!(hear(&mut pool, &case), hear(&mut sga, &case));
    }
    assert_eq!(pool.values(), sga.values());
}

#[test]
fn a_pool_steps_along_the_gradient_of_the_likelihood_with_mishearing() {
    let case = Case::dense(4, 9, &mut Random::new(2));
    let likelihood = |weights: [f64; 4]| {
        let harmony =
            |row: &[u8]| -row.iter().zip(weights).map(|(&m, w)| f64::from(m) * w).sum::<f64>();
        let masses: Vec<f64> = case.marks.chunks(4).map(|row| harmony(row).exp()).collect();
        (0.8 * masses[..3].iter().sum::<f64>() / masses.iter().sum::<f64>() + 0.2 / 3.0).ln()
    };
    let start = [1.0, 2.0, 3.0, 4.0];
    let method = Pool { rate: 0.5, members: 1, mishearing: 0.2, ..Pool::DEFAULT };
    let mut pupil = Pupil::new(method, Start::at(&start.map(|weight| weight as f32)));
    // Likelihoods may have any offset.
    let shifted: Vec<f32> = overt(&case).iter().map(|fit| fit - 9.0).collect();
    pupil.hear(&case, Evidence::Likelihoods(&shifted));
    for (index, value) in pupil.values().into_iter().enumerate() {
        let mut nudged = start;
        nudged[index] += 1e-6;
        let slope = (likelihood(nudged) - likelihood(start)) / 1e-6;
        assert!((f64::from(value) - start[index] - 0.5 * slope).abs() < 1e-4);
    }
}

fn learns_and_is_stored<M: Method>(method: M, noise: f32) {
    let random = &mut Random::new(3);
    let cases = language(5, 12, 0.0, random);
    let teach = |pupil: &mut Pupil<M>, random: &mut Random| {
        let mut case = cases[random.below(cases.len())].clone();
        if random.uniform() < noise {
            case.heard = random.below(9);
        }
        hear(pupil, &case);
    };
    let knows = |pupil: &mut Pupil<M>, case: &Case| pupil.predict(case) / 3 == case.heard / 3;
    let mut pupil = Pupil::flat(method, 5);
    (0..20).for_each(|_| teach(&mut pupil, random));
    pupil.assert_resumes(teach);
    (0..3000).for_each(|_| teach(&mut pupil, random));
    assert!(cases.iter().all(|case| knows(&mut pupil, case)));

    let (mut heir, kept) = pupil.carried(method, Start::flat(5), &[4, 3, 2, 1, 0]);
    for case in &cases {
        let marks = case.marks.chunks(5).flat_map(|row| row.iter().rev().copied()).collect();
        assert!(kept && knows(&mut heir, &Case { marks, ..*case }));
    }
}

#[test]
fn both_learn_a_language_and_can_be_stored() {
    learns_and_is_stored(Inconsistency::DEFAULT, 0.0);
    learns_and_is_stored(Pool { patience: 100, ..Pool::DEFAULT }, 0.05);
    learns_and_is_stored(Pool { rate: 0.5, patience: 100, ..Pool::DEFAULT }, 0.05);
}

#[test]
fn a_new_constraint_may_allow_any_parse_so_inconsistency_says_that_it_starts_again() {
    let mut pupil = Pupil::flat(Inconsistency::DEFAULT, 2);
    pupil.observe(&Case::pair(2, &[1], &[0]));
    let (heir, kept) = pupil.carried(Inconsistency::DEFAULT, Start::flat(3), &[0, 1, NEW]);
    assert_eq!((heir.values(), kept), (vec![100.0; 3], false));
}

/// Two steps of two arcs each. What is heard tells only that the second step took its second arc,
/// which constraint 2 prefers and constraint 3 does not.
#[test]
fn overt_forms_are_learnt_on_a_lattice_and_refused_by_the_votes() {
    fn learns<M: Method>(method: M) -> Result<bool, Error> {
        let arcs = [0, 0, 1, 1].map(|from| Arc { from, to: from + 1, label: 0 });
        let marks: Vec<u8> = (0..16).map(|cell| u8::from(cell % 5 == 0)).collect();
        let lattice = Lattice::new(4, &arcs, marks.as_slice())?;
        let likelihoods = [0.0, 0.0, f32::NEG_INFINITY, 0.0];
        let mut learner = Pupil::new(method, Start::at(&[1.0, 1.0, 1.0, 2.0])).learner;
        let scratch = &mut vec![0; learner.scratch_words(Structure::<f32>::shape(&lattice))];
        for _ in 0..40 {
            learner.observe(&lattice, Evidence::Likelihoods(&likelihoods), scratch)?;
        }
        let (mut path, mut amounts) = ([0; 2], [0.0; 4]);
        learner.predict(&lattice, &mut path, scratch)?;
        learner.probabilities(&lattice, &mut amounts, scratch)?;
        Ok(learner.progress().mistakes > 0
            && sum_over(&path, &likelihoods) == 0.0
            && amounts[3] > 0.7)
    }
    assert_eq!(learns(Inconsistency::DEFAULT), Ok(true));
    assert_eq!(learns(Pool::DEFAULT), Ok(true));
    assert_eq!(learns(SampledMajority::DEFAULT), Err(Error::Unsupported));
    assert_eq!(learns(Majority::WEIGHTED), Err(Error::Unsupported));
}
