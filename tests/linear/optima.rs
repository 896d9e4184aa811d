//! `eg` proves its own optimum through the duality gap, and `subgradient` must find the same one.

use super::*;
use rankle::Error;
use rankle::learn::Sign;
use rankle::learn::linear::Eg;
use rankle::structure::{Cost, Structure};

const C: f32 = 2.0;

fn weight(number: u32) -> f32 {
    1.0 + (number % 3) as f32
}

fn objective(loss: Loss, weights: &[f32], cases: &[Case]) -> f32 {
    let of = |(case, number): (&Case, u32)| {
        let mass = |rival| (-dot(weights, &case.difference(rival))).exp();
        weight(number)
            * match loss {
                Loss::Log => (0..CANDIDATES).map(mass).sum::<f32>().ln(),
                _ => case.violation(weights, highest(|rival| case.violation(weights, rival))),
            }
    };
    C / 2.0 * dot(weights, weights) + cases.iter().zip(0..).map(of).sum::<f32>()
}

fn epoch<M: Method>(learner: &mut Owned<M>, cases: &[Case]) {
    for (case, number) in cases.iter().zip(0..) {
        let observation =
            Observation { number: Some(number), weight: weight(number), ..case.heard().into() };
        teach(learner, &case.list(), observation);
    }
}

fn dual(learner: &Owned<Eg>, cases: &[Case]) -> f32 {
    let (mut terms, mut pulls, mut pull) = (0.0, [0.0; WIDTH], [0.0; CANDIDATES]);
    for (case, number) in cases.iter().zip(0..) {
        let Some(duals) = learner.duals(number) else { continue };
        let (list, gold) = (case.list(), [case.gold as u32]);
        let term =
            learner.method().dual_term(&list, duals, &gold, Cost::Hamming, &mut pull, &mut [0; 64]);
        terms += weight(number) * term.unwrap();
        list.add(&pull.map(|amount| weight(number) * amount), &mut pulls);
    }
    let weights = pulls.map(|pull| (pull / C).max(learner.method().sign.floor()));
    assert_close(&weights, &values(learner), 1e-3);
    terms - C / 2.0 * dot(&weights, &weights)
}

#[test]
fn both_reach_the_optimum_with_and_without_clipping() {
    let random = &mut Random::new(10);
    let mut cases: Vec<_> = (0..25).map(|_| Case::spoken(random, &[1.0, -1.0, 2.0, 0.5])).collect();
    cases.extend((0..5).map(|_| Case::random(random)));
    for (loss, sign) in [Loss::Margin, Loss::Log]
        .into_iter()
        .flat_map(|loss| [(loss, Sign::Any), (loss, Sign::NonNegative)])
    {
        let mut eg = begin(Eg { loss, c: C, sign, ..Eg::DEFAULT }, Start::flat(WIDTH));
        let mut descent = begin(
            Subgradient { loss, c: C, examples: 30.0, sign, ..Subgradient::DEFAULT },
            Start::flat(WIDTH),
        );
        let mut bound = 0.0;
        for _ in 0..1500 {
            epoch(&mut eg, &cases);
            epoch(&mut descent, &cases);
            let before = std::mem::replace(&mut bound, dual(&eg, &cases));
            assert!(bound > before - 1e-3, "the dual fell from {before} to {bound}");
        }
        for found in [values(&eg), values(&descent)] {
            let excess = objective(loss, &found, &cases) / bound - 1.0;
            assert!((-1e-5..1e-2).contains(&excess), "{loss:?} {sign:?}: {excess}");
            assert_eq!(found[1] < 0.0, sign == Sign::Any);
        }
    }
}

#[test]
fn eg_refuses_what_its_duals_cannot_hold() {
    let case = Case { gold: 0, ..Case::random(&mut Random::new(11)) };
    let mut learner = begin(Eg { examples: 2, capacity: 9, ..Eg::DEFAULT }, Start::flat(WIDTH));
    let numbered = |evidence: Evidence<'static>, number| Observation { number, ..evidence.into() };
    teach(&mut learner, &case.list(), numbered(case.heard(), Some(0)));
    let before = learner.clone();
    for (observation, error) in [
        (numbered(case.heard(), None), Error::Unsupported),
        (numbered(Evidence::Likelihoods(&[0.0; CANDIDATES]), Some(0)), Error::Unsupported),
        (numbered(case.heard(), Some(1)), Error::Full),
        (numbered(case.heard(), Some(2)), Error::BadIndex),
        (numbered(Evidence::Candidate(1), Some(0)), Error::BadIndex),
    ] {
        assert_eq!(learner.observe(&case.list(), observation, &mut [0; 256]), Err(error));
        assert_eq!(learner, before);
    }
}
