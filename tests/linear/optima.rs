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

/// Each case, with the weight that [`epoch`] gives it.
fn weighted(cases: &[Case]) -> impl Iterator<Item = (&Case, f32)> {
    cases.iter().zip((0..).map(weight))
}

fn objective<'a>(
    loss: Loss,
    c: f32,
    weights: &[f32],
    data: impl Iterator<Item = (&'a Case, f32)>,
) -> f32 {
    let of = |(case, weight): (&Case, f32)| {
        let mass = |rival| (-dot(weights, &case.difference(rival))).exp();
        weight
            * match loss {
                Loss::Log => (0..CANDIDATES).map(mass).sum::<f32>().ln(),
                _ => case.violation(weights, highest(|rival| case.violation(weights, rival))),
            }
    };
    c / 2.0 * dot(weights, weights) + data.map(of).sum::<f32>()
}

fn epoch<M: Method>(learner: &mut Owned<M>, cases: &[Case]) {
    for (case, number) in cases.iter().zip(0..) {
        let observation =
            Observation { number: Some(number), weight: weight(number), ..case.heard().into() };
        teach(learner, &case.list(), observation);
    }
}

/// The dual objective, and the weights that the duals give.
fn dual<'a>(
    learner: &Owned<Eg>,
    data: impl Iterator<Item = (&'a Case, f32)>,
) -> (f32, [f32; WIDTH]) {
    let (mut terms, mut pulls, mut pull) = (0.0, [0.0; WIDTH], [0.0; CANDIDATES]);
    let eg @ Eg { c, sign, .. } = learner.method();
    for ((case, weight), number) in data.zip(0..) {
        let Some(duals) = learner.duals(number) else { continue };
        let (list, gold) = (case.list(), [case.gold as u32]);
        let term = eg.dual_term(&list, duals, &gold, Cost::Hamming, &mut pull, &mut [0; 64]);
        terms += weight * term.unwrap();
        list.add(&pull.map(|amount| weight * amount), &mut pulls);
    }
    let weights = pulls.map(|pull| (pull / c).max(sign.floor()));
    (terms - c / 2.0 * dot(&weights, &weights), weights)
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
            let (reached, weights) = dual(&eg, weighted(&cases));
            assert_close(&weights, &values(&eg), 1e-3);
            let before = std::mem::replace(&mut bound, reached);
            assert!(bound > before - 1e-3, "the dual fell from {before} to {bound}");
        }
        for found in [values(&eg), values(&descent)] {
            let excess = objective(loss, C, &found, weighted(&cases)) / bound - 1.0;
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

/// The largest share by which the objective lies above the dual's bound, in the second half of a long
/// run on words that vary and are each heard hundreds of times.
fn late_excess(seed: u64) -> f32 {
    const EPOCHS: usize = 6000;
    let (random, mut data) = (&mut Random::new(seed), Vec::new());
    for _ in 0..6 {
        let cells: Vec<f32> = (0..WIDTH * CANDIDATES).map(|_| -(random.below(2) as f32)).collect();
        let usual = highest(|row| dot(&cells[row * WIDTH..][..WIDTH], &[4.0, 3.0, 2.0, 0.5]));
        let case = |gold| Case { cells: cells.clone(), gold };
        data.push((case(usual), 300 + random.below(300)));
        data.push((case((usual + 1) % CANDIDATES), 1 + random.below(30)));
    }
    let mut eg = begin(Eg::DEFAULT, Start::flat(WIDTH));
    let (mut worst, mut bound) = (0.0f32, 0.0f32);
    for epoch in 0..EPOCHS {
        for ((case, count), number) in data.iter().zip(0..) {
            let (number, weight) = (Some(number), *count as f32);
            teach(&mut eg, &case.list(), Observation { number, weight, ..case.heard().into() });
        }
        if epoch >= EPOCHS / 2 {
            let data = data.iter().map(|(case, count)| (case, *count as f32));
            worst = worst.max(objective(Loss::Margin, 1.0, &values(&eg), data.clone()));
            bound = bound.max(dual(&eg, data).0);
        }
    }
    worst / bound - 1.0
}

#[test]
fn eg_settles_however_frequent_the_examples() {
    for seed in 1..=4 {
        let excess = late_excess(seed);
        assert!(excess < 1e-3, "seed {seed}: {excess}");
    }
}
