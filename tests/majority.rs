//! The majority learners, against a count over all rankings.

mod rankings;

use rankings::{Case, Order, Pupil, all_orders, any_order, log2_factorial, order_of};
use rankle::learn::majority::{Majority, SampledMajority, Vote};
use rankle::learn::{Method, Value};
use rankle::store::NEW;
use rankle::{Error, Evidence, Learner, Outcome, Random, Start};
use std::collections::HashMap;

const SAMPLED: SampledMajority = SampledMajority::DEFAULT;

/// Every ranking, with its errors.
struct Census {
    beta: f64,
    errors: Vec<(Order, u64)>,
}

impl Census {
    fn new(beta: f32, constraints: usize) -> Self {
        let errors = all_orders(constraints).into_iter().map(|order| (order, 0)).collect();
        Self { beta: beta.into(), errors }
    }

    fn charge(&mut self, case: &Case, times: u64) {
        for (order, errors) in &mut self.errors {
            *errors += u64::from(case.charge(order)) * times;
        }
    }

    fn fewest(&self) -> u64 {
        self.errors.iter().map(|&(_, errors)| errors).min().unwrap()
    }

    /// The weighted mean over all rankings.
    fn mean(&self, of: impl Fn(&Order) -> f64) -> f64 {
        let fewest = self.fewest();
        let weight = |errors: u64| self.beta.powf((errors - fewest) as f64);
        let sum = |of: &dyn Fn(&Order) -> f64| -> f64 {
            self.errors.iter().map(|(order, errors)| weight(*errors) * of(order)).sum()
        };
        sum(&of) / sum(&|_| 1.0)
    }

    fn vote(&self, case: &Case, candidate: usize) -> f64 {
        self.mean(|order| {
            let winners = case.winners(order);
            f64::from(winners.contains(&candidate)) / winners.len() as f64
        })
    }

    /// Checks the votes on `case`, the table of dominance and the best ranking.
    fn check<M: Vote>(&self, pupil: &mut Pupil<M>, case: &Case, tolerance: f64) {
        let near = |share: f32, exact: f64| {
            assert!((f64::from(share) - exact).abs() < tolerance, "{share} is not {exact}");
        };
        for (candidate, share) in pupil.shares(case).into_iter().enumerate() {
            near(share, self.vote(case, candidate));
        }
        for (index, share) in dominance(pupil).into_iter().enumerate() {
            let pair = [index / case.constraints, index % case.constraints];
            let place = |order: &Order, of: usize| order.iter().position(|&c| c == pair[of]);
            near(share, self.mean(|order| f64::from(place(order, 0) < place(order, 1))));
        }
        assert!(self.errors.contains(&(order_of(&pupil.values()), self.fewest())));
    }
}

fn dominance<M: Vote>(pupil: &mut Pupil<M>) -> Vec<f32> {
    let mut shares = vec![0.0; pupil.learner.constraints().pow(2)];
    pupil.learner.dominance(&mut shares, &mut pupil.scratch).unwrap();
    shares
}

#[test]
fn votes_equal_a_count_over_all_rankings() {
    for constraints in 1..=7 {
        let random = &mut Random::new(constraints as u64);
        let beta = [Majority::WEIGHTED.beta, 0.01, 0.9][constraints % 3];
        let (mut pupil, mut census) =
            (Pupil::flat(Majority { beta }, constraints), Census::new(beta, constraints));
        let truth = any_order(constraints, random);
        for step in 0..24 {
            let case =
                Case::dense(constraints, 2 + random.below(7), random).said(&truth, 0.3, random);
            if step % 8 == 0 {
                census.check(&mut pupil, &case, 1e-5);
            }
            let shares = pupil.shares(&case);
            let predicted = pupil.predict(&case);
            if pupil.observe(&case) == Outcome::Right {
                assert_eq!(case.tableau().row(predicted), case.tableau().row(case.heard));
            } else {
                assert!(shares[case.heard] < 0.501);
            }
            census.charge(&case, 1);
        }
    }
}

#[test]
fn votes_are_still_exact_after_100_000_noisy_examples() {
    let (constraints, random) = (7, &mut Random::new(1));
    let truth = any_order(constraints, random);
    // With few tableaux many rankings tie, so the votes are not all 0 or 1.
    let tableaux: Vec<Case> =
        (2..5).map(|candidates| Case::dense(constraints, candidates, random)).collect();
    let (mut pupil, mut counts) = (Pupil::flat(Majority::WEIGHTED, constraints), HashMap::new());
    for _ in 0..100_000 {
        let index = random.below(tableaux.len());
        let case = tableaux[index].clone().said(&truth, 0.2, random);
        pupil.observe(&case);
        counts.entry((index, case.heard)).or_insert((case, 0)).1 += 1;
    }
    let mut census = Census::new(Majority::WEIGHTED.beta, constraints);
    counts.values().for_each(|(case, times)| census.charge(case, *times));
    assert!(census.fewest() > 10_000);
    assert!(dominance(&mut pupil).iter().any(|share| (0.1..0.9).contains(share)));
    for candidates in [2, 5, 9] {
        census.check(&mut pupil, &Case::dense(constraints, candidates, random), 1e-5);
    }
}

#[test]
fn halving_keeps_the_rankings_that_survive_its_mistakes_and_says_when_none_would() {
    let (constraints, random) = (5, &mut Random::new(3));
    let truth = any_order(constraints, random);
    let (mut pupil, mut census) =
        (Pupil::flat(Majority::HALVING, constraints), Census::new(0.0, constraints));
    let mut contradictions = 0;
    for _ in 0..100 {
        let case = Case::dense(constraints, 4, random).said(&truth, 0.2, random);
        census.check(&mut pupil, &case, 1e-6);
        let (outcome, possible) = (pupil.observe(&case), census.vote(&case, case.heard) > 0.0);
        assert_eq!(outcome != Outcome::Contradiction, possible);
        census.charge(&case, (outcome == Outcome::Mistake).into());
        contradictions += u32::from(!possible);
    }
    assert!(contradictions > 0);
}

#[test]
fn weighted_majority_takes_20_constraints_and_refuses_25() {
    let mut pupil = Pupil::flat(Majority::WEIGHTED, 20);
    let case = Case::pair(20, &[19], &[0]);
    assert_eq!(pupil.observe(&case), Outcome::Mistake);
    assert!((pupil.shares(&case)[0] - 1.0 / (1.0 + Majority::WEIGHTED.beta)).abs() < 1e-5);

    for constraints in [25, 64, 1000] {
        let needed = Learner::<_, ()>::words_needed(&Majority::HALVING, constraints);
        assert_eq!(needed, Err(Error::TooLarge));
        assert!(Majority::HALVING.layout(constraints).words() > 400_000_000);
    }
}

#[test]
fn sampled_votes_come_near_the_exact_ones() {
    let (constraints, random) = (6, &mut Random::new(4));
    let method = SampledMajority { beta: 0.5, rankings: 1024, moves: 48, ..SAMPLED };
    let (mut pupil, mut census) = (Pupil::flat(method, constraints), Census::new(0.5, constraints));
    let truth = any_order(constraints, random);
    for _ in 0..12 {
        let case = Case::sparse(constraints, random).said(&truth, 0.2, random);
        pupil.observe(&case);
        census.charge(&case, 1);
    }
    census.check(&mut pupil, &Case::dense(constraints, 5, random), 0.06);
}

/// The mistakes on a noisy stream beyond those of the ranking that it comes from.
fn regret<M: Method>(
    pupil: &mut Pupil<M>,
    truth: &Order,
    examples: usize,
    random: &mut Random,
) -> f64 {
    let mut regret = 0.0;
    for _ in 0..examples {
        let case = Case::sparse(truth.len(), random).said(truth, 0.05, random);
        regret += f64::from(pupil.observe(&case) != Outcome::Right) - f64::from(case.charge(truth));
    }
    regret
}

#[test]
fn sampled_majority_stays_within_log_n_factorial_of_the_truth_although_its_store_overflows() {
    for (constraints, capacity, examples) in [(12, 200, 2000), (50, 0, 5000)] {
        let random = &mut Random::new(2);
        let truth = any_order(constraints, random);
        let mut pupil = Pupil::flat(SampledMajority { capacity, ..SAMPLED }, constraints);
        assert!(regret(&mut pupil, &truth, examples, random) < log2_factorial(constraints) * 0.7);
        assert!(regret(&mut pupil, &truth, 1000, random) < 10.0);
    }
}

#[test]
fn with_decay_it_follows_a_grammar_that_changes() {
    let [steady, fading] = [0.0, 0.005].map(|decay| {
        let random = &mut Random::new(6);
        let mut truth = any_order(8, random);
        let mut pupil = Pupil::flat(SampledMajority { decay, ..SAMPLED }, 8);
        regret(&mut pupil, &truth, 1500, random);
        truth.reverse();
        regret(&mut pupil, &truth, 1000, random)
    });
    assert!(fading < 100.0 && steady > 2.0 * fading, "{steady} {fading}");
}

fn follows_its_start_until_taught_otherwise<M: Vote>(method: M) {
    let mut pupil = Pupil::new(method, Start::at(&[90.0, 110.0, 0.0, 100.0]));
    assert_eq!(order_of(&pupil.values()), [1, 3, 0, 2]);
    let swapped = Case::pair(4, &[2], &[0]);
    assert!(pupil.shares(&swapped)[0] < 0.25);
    let mistakes = (0..20).filter(|_| pupil.observe(&swapped) != Outcome::Right).count();
    assert!((1..=4).contains(&mistakes), "{mistakes}");
    assert_eq!(order_of(&pupil.values()), [1, 3, 2, 0]);
}

/// The likelihoods favour the heard candidate without ruling out the others, as a recogniser's do.
fn learns_from_likelihoods<M: Vote>(method: M) {
    let marks = vec![1, 0, 0, 0, 1, 0, 0, 0, 1];
    let case = Case { constraints: 3, marks, heard: 0 };
    for likelihoods in [[f32::NEG_INFINITY, -1.0, 0.0], [-7.4, -7.0, -7.4]] {
        let mut pupil = Pupil::flat(method, 3);
        (0..60).for_each(|_| _ = pupil.hear(&case, Evidence::Likelihoods(&likelihoods)));
        assert_eq!(pupil.hear(&case, Evidence::Likelihoods(&likelihoods)), Outcome::Right);
        assert!(likelihoods[pupil.predict(&case)] > likelihoods[0]);
    }
    let mut pupil = Pupil::flat(method, 3);
    (0..30).for_each(|_| _ = pupil.hear(&case, Evidence::Likelihoods(&[-3.0; 3])));
    assert!(pupil.shares(&case).iter().all(|&share| share > 0.1) && pupil.mistakes() == 0);
}

fn resumes_and_carries_over<M: Vote>(method: M) {
    let mut pupil = Pupil::flat(method, 5);
    for _ in 0..30 {
        (0..4).for_each(|higher| _ = pupil.observe(&Case::pair(5, &[higher], &[higher + 1])));
    }
    let (heir, _) = pupil.carried(method, Start::flat(5), &[3, NEW, 1, 0, 2]);
    let order: Order = order_of(&heir.values()).into_iter().filter(|&c| c != 1).collect();
    assert!(method.name() == "halving" || order == [3, 2, 4, 0], "{order:?}");

    pupil.assert_resumes(|pupil, random| {
        pupil.observe(&Case::dense(5, 4, random).said(&[4, 2, 0, 1, 3], 0.1, random));
    });
    let (before, case) = (pupil.save(), Case::pair(5, &[0], &[1]));
    let failed = pupil.learner.observe(&case.tableau(), Evidence::Candidate(1), &mut [0; 12]);
    assert_eq!((failed, pupil.save()), (Err(Error::ShortScratch), before));
}

#[test]
fn all_three_take_a_prior_and_likelihoods_and_can_be_stored() {
    fn check<M: Vote>(method: M) {
        follows_its_start_until_taught_otherwise(method);
        learns_from_likelihoods(method);
        resumes_and_carries_over(method);
    }
    check(Majority::HALVING);
    check(Majority::WEIGHTED);
    check(SampledMajority { capacity: 40, ..SAMPLED });
}

#[test]
fn carrying_over_equals_having_learnt_with_the_new_constraints_and_start() {
    let (origins, random) = ([4, NEW, 0, 3, 1], &mut Random::new(8));
    let start = Start::at(&[3.0, 1.0, 2.0, 2.0, 0.0]);
    let mut old = Pupil::new(Majority::WEIGHTED, Start::at(&[1.0, 2.0, 0.0, 3.0, 4.0]));
    let mut fresh = Pupil::new(Majority::WEIGHTED, start);
    for _ in 0..12 {
        let case = Case::dense(5, 3, random);
        let moved =
            |row: &[u8]| origins.map(|origin| row.get(origin as usize).copied().unwrap_or(0));
        fresh.observe(&Case { marks: case.marks.chunks(5).flat_map(moved).collect(), ..case });
        old.observe(&case);
    }
    let (mut heir, kept) = old.carried(Majority::WEIGHTED, start, &origins);
    assert!(kept);
    assert_eq!(dominance(&mut heir), dominance(&mut fresh));
}

#[test]
fn settings_out_of_range_are_refused() {
    let refused = |method: SampledMajority| method.check(5) == Err(Error::BadSetting);
    assert!(refused(SampledMajority { beta: 0.0, ..SAMPLED }));
    assert!(refused(SampledMajority { decay: 1.0, ..SAMPLED }));
    assert!(refused(SampledMajority { rankings: 20, ..SAMPLED }));
    assert_eq!(Majority { beta: 1.0 }.check(5), Err(Error::BadSetting));
    assert_eq!({ Majority::HALVING }.set("beta", Value::Number(0.5)), Err(Error::UnknownSetting));
}

#[test]
fn a_vote_refuses_a_form_whose_parse_depends_on_the_ranking() {
    fn check<M: Vote>(method: M) {
        let either = Evidence::Likelihoods(&[f32::NEG_INFINITY, 0.0, 0.0]);
        let open = Case { constraints: 3, marks: vec![1, 0, 0, 0, 1, 0, 0, 0, 1], heard: 0 };
        let mut pupil = Pupil::flat(method, 3);
        let before = pupil.save();
        let refused = pupil.learner.observe(&open.tableau(), either, &mut pupil.scratch);
        assert_eq!((refused, pupil.save()), (Err(Error::Unsupported), before));

        // Every ranking prefers the second parse to the first.
        let settled = Case { marks: vec![1, 0, 0, 0, 1, 1, 0, 0, 1], ..open };
        (0..30).for_each(|_| _ = pupil.hear(&settled, either));
        assert_eq!(pupil.predict(&settled), 2);
    }
    check(Majority::HALVING);
    check(Majority::WEIGHTED);
    check(SampledMajority::DEFAULT);
}
