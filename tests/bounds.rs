//! The mistake bounds of the Optimality Theory lecture, and streams on which they are tight.

mod rankings;

use rankings::{Case, Order, Pupil, all_orders, any_order, log2_factorial};
use rankle::learn::Method;
use rankle::learn::majority::Majority;
use rankle::learn::ranking::{Demotion, Mrcd};
use rankle::{Outcome, Random};

const fn pairs(constraints: usize) -> f64 {
    (constraints * (constraints - 1) / 2) as f64
}

/// Every example of two candidates, each of which some constraint prefers.
fn all_pairs(constraints: usize) -> Vec<Case> {
    let side = |pattern: usize, digit: usize| -> Vec<usize> {
        (0..constraints).filter(|&c| pattern / 3usize.pow(c as u32) % 3 == digit).collect()
    };
    let sides = (0..3usize.pow(constraints as u32)).map(|pattern| [1, 2].map(|d| side(pattern, d)));
    let open = sides.filter(|sides| sides.iter().all(|side| !side.is_empty()));
    open.map(|[higher, lower]| Case::pair(constraints, &higher, &lower)).collect()
}

/// A learner, with what every ranking would have been charged on the same stream.
struct Contest<M> {
    pupil: Pupil<M>,
    charges: Vec<(Order, u32)>,
}

impl<M: Method> Contest<M> {
    fn new(method: M, constraints: usize) -> Self {
        let charges = all_orders(constraints).into_iter().map(|order| (order, 0)).collect();
        Self { pupil: Pupil::flat(method, constraints), charges }
    }

    /// Presents `case`, and checks the `bound` for the constraints and the best ranking's errors.
    fn present(&mut self, case: &Case, bound: fn(usize, f64) -> f64) {
        self.pupil.observe(case);
        self.charges.iter_mut().for_each(|(order, charge)| *charge += case.charge(order));
        let errors = self.charges.iter().map(|&(_, charge)| charge).min().unwrap();
        let (mistakes, name) = (self.pupil.mistakes(), self.pupil.learner.method().name());
        let bound = bound(case.constraints, errors.into());
        assert!(mistakes as f64 <= bound, "{name}: {mistakes} mistakes, {errors} errors");
    }

    /// One of `cases` on which the learner would err, if there is any.
    fn trap<'c>(&self, cases: &[&'c Case], random: &mut Random) -> Option<&'c Case> {
        let shuffled = any_order(cases.len(), random).into_iter().map(|index| cases[index]);
        shuffled.into_iter().find(|case| self.pupil.clone().observe(case) != Outcome::Right)
    }
}

/// Holds `method` to `bound` on random streams, and against an adversary who plays only examples
/// that it gets wrong: true ones while there are any, and then up to `lies` false ones.
fn hold<M: Method>(method: M, lies: u32, bound: fn(usize, f64) -> f64) {
    for seed in 0..12 {
        let (random, constraints) = (&mut Random::new(seed), 3 + seed as usize % 3);
        let truth = any_order(constraints, random);
        let mut contest = Contest::new(method, constraints);
        for _ in 0..150 {
            let noise = if lies > 0 { 0.1 } else { 0.0 };
            let case = Case::dense(constraints, 2 + random.below(5), random);
            contest.present(&case.said(&truth, noise, random), bound);
        }

        let cases = all_pairs(constraints);
        let (facts, fictions): (Vec<_>, Vec<_>) = cases.iter().partition(|c| c.charge(&truth) == 0);
        let mut contest = Contest::new(method, constraints);
        for lie in 0..=lies {
            if let Some(case) = contest.trap(&fictions, random).filter(|_| lie > 0) {
                contest.present(case, bound);
            }
            while let Some(case) = contest.trap(&facts, random) {
                contest.present(case, bound);
            }
        }
        assert!(contest.pupil.mistakes() > lies.into());
    }
}

#[test]
fn demotion_makes_at_most_a_mistake_for_each_pair_of_constraints() {
    for method in [Demotion::CD, Demotion::EDCD, Demotion::MINIMAL_GLA] {
        hold(method, 0, |n, _| pairs(n));
    }
    hold(Mrcd::DEFAULT, 0, |n, _| pairs(n));
}

#[test]
fn a_noisy_example_costs_demotion_at_most_n_squared_and_the_minimal_gla_n() {
    for method in [Demotion::CD, Demotion::EDCD] {
        hold(method, 10, |n, errors| pairs(n) + (n * n) as f64 * errors);
    }
    hold(Demotion::MINIMAL_GLA, 10, |n, errors| pairs(n) + n as f64 * errors);
}

#[test]
fn halving_makes_at_most_log_n_factorial_mistakes() {
    hold(Majority::HALVING, 0, |n, _| log2_factorial(n));
}

fn weighted_bound(constraints: usize, errors: f64) -> f64 {
    let rankings = log2_factorial(constraints) * std::f64::consts::LN_2;
    (errors + rankings) / (2.0 / (1.0 + (-1.0f64).exp())).ln()
}

#[test]
fn weighted_majority_keeps_its_bound() {
    hold(Majority::WEIGHTED, 10, weighted_bound);
}

/// The adversary has no ranking in mind: it asks what splits the vote most evenly, and always
/// gives the other answer.
#[test]
fn the_majority_bounds_hold_against_even_splits() {
    let cases = all_pairs(5);
    let closest = |pupil: &mut Pupil<Majority>| {
        let shares = cases.iter().map(|case| (pupil.shares(case)[0], case));
        let losing = shares.filter(|&(share, _)| share > 0.0 && share <= 0.5);
        losing.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, case)| case)
    };
    let mut halving = Contest::new(Majority::HALVING, 5);
    while let Some(case) = closest(&mut halving.pupil) {
        halving.present(case, |n, _| log2_factorial(n));
    }
    assert_eq!(halving.pupil.mistakes(), log2_factorial(5) as u64);

    let mut weighted = Contest::new(Majority::WEIGHTED, 5);
    for _ in 0..200 {
        let case = closest(&mut weighted.pupil).unwrap();
        weighted.present(case, weighted_bound);
    }
    assert_eq!(weighted.pupil.mistakes(), 200);
}

/// The mistakes on the true examples that follow each of ten noisy ones. The truth is 0 ≫ 1 ≫ 2
/// and so on, the noisy example puts the last constraint over the first, and the true ones show
/// every pair of constraints from the top down.
fn cost_of_noise(method: Demotion, constraints: usize) -> Vec<u64> {
    let mut pupil = Pupil::flat(method, constraints);
    let teach = |pupil: &mut Pupil<Demotion>| {
        let before = pupil.mistakes();
        for higher in 0..constraints {
            for lower in higher + 1..constraints {
                pupil.observe(&Case::pair(constraints, &[higher], &[lower]));
            }
        }
        pupil.mistakes() - before
    };
    assert_eq!(teach(&mut pupil) as f64, pairs(constraints), "the bound without noise is tight");
    let round = |_| {
        assert_eq!(teach(&mut pupil), 0);
        pupil.observe(&Case::pair(constraints, &[constraints - 1], &[0]));
        teach(&mut pupil)
    };
    (0..10).map(round).collect()
}

#[test]
fn each_noisy_example_can_cost_demotion_all_that_it_has_learnt() {
    for constraints in [3, 5, 10, 20, 40] {
        for method in [Demotion::CD, Demotion::EDCD] {
            assert_eq!(cost_of_noise(method, constraints), [pairs(constraints) as u64; 10]);
        }
    }
}

#[test]
fn each_noisy_example_can_cost_the_minimal_gla_a_mistake_for_each_constraint() {
    for constraints in [3, 5, 10, 20, 40] {
        assert_eq!(cost_of_noise(Demotion::MINIMAL_GLA, constraints), [constraints as u64 - 1; 10]);
    }
}
