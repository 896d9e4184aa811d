//! Each update against its definition, written out densely, and the bounds that follow from it.

use super::*;
use rankle::Tableau;
use rankle::learn::Sign;
use rankle::learn::linear::Rivals;
use rankle::structure::Feature;
use rankle::structure::SparseList;

const START: [f32; WIDTH] = [0.5, 0.0, 2.0, 0.1];

fn step(weights: &mut [f32], size: f32, direction: &[f32], sign: Sign) {
    for (weight, change) in weights.iter_mut().zip(direction) {
        *weight = (*weight + size * change).max(sign.floor());
    }
}

/// Checks `method` against `update`, which is given the weights and how many examples came before.
/// The learner must report their mean, in which example `t` counts `share(t)`.
fn follows<M: Method>(
    method: M,
    share: impl Fn(f32) -> f32,
    update: impl Fn(&mut [f32], &Case, f32),
) {
    let (mut latest, mut mean) = (
        begin(with(method, "average", 0.0), Start::at(&START)),
        begin(with(method, "average", 1.0), Start::at(&START)),
    );
    let (mut weights, mut sums, mut total, random) =
        (START, [0.0; WIDTH], 0.0, &mut Random::new(4));
    for t in 0..60u8 {
        let case = Case::random(random);
        let chosen = highest(|candidate| dot(case.row(candidate), &values(&mean)));
        assert_eq!(predict(&mean, &case.list()), chosen as u32);
        teach(&mut latest, &case.list(), case.heard());
        teach(&mut mean, &case.list(), case.heard());
        update(&mut weights, &case, t.into());
        step(&mut sums, share(f32::from(t) + 1.0), &weights, Sign::Any);
        total += share(f32::from(t) + 1.0);
        assert_close(&values(&latest), &weights, 1e-4);
        assert_close(&values(&mean), &sums.map(|sum| sum / total), 1e-4);
    }
}

#[test]
fn the_perceptron_follows_its_definition() {
    for sign in [Sign::Any, Sign::NonNegative] {
        follows(
            Perceptron { rate: 0.03, sign, ..Perceptron::DEFAULT },
            |_| 1.0,
            |weights, case, _| {
                let winner = highest(|candidate| dot(case.row(candidate), weights));
                step(weights, 0.03, &case.difference(winner), sign);
            },
        );
    }
}

#[test]
fn passive_aggressive_steps_have_their_closed_forms() {
    let sizes: [fn(f32, f32) -> f32; 3] = [
        |loss, norm| loss / norm,
        |loss, norm| (loss / norm).min(0.25),
        |loss, norm| loss / (norm + 2.0),
    ];
    for (&method, size) in PassiveAggressive::DEFAULTS.iter().zip(sizes) {
        for rivals in [Rivals::Violating, Rivals::Best] {
            follows(
                PassiveAggressive { c: 4.0, rivals, ..signed(method) },
                |_| 1.0,
                |weights, case, _| {
                    let rival = match rivals {
                        Rivals::Violating => highest(|rival| case.violation(weights, rival)),
                        Rivals::Best => highest(|rival| dot(case.row(rival), weights)),
                    };
                    let (difference, loss) =
                        (case.difference(rival), case.violation(weights, rival));
                    if loss > 0.0 {
                        step(
                            weights,
                            size(loss, dot(&difference, &difference)),
                            &difference,
                            Sign::Any,
                        );
                    }
                },
            );
        }
    }
}

#[test]
fn lazy_shrinking_is_projected_subgradient_descent() {
    for sign in [Sign::Any, Sign::NonNegative] {
        let method = Subgradient { c: 5.0, examples: 10.0, sign, ..Subgradient::DEFAULT };
        follows(
            method,
            |t| 10.0 + 0.5 * t,
            |weights, case, t| {
                let mut direction =
                    case.difference(highest(|rival| case.violation(weights, rival)));
                for ((change, weight), start) in direction.iter_mut().zip(&*weights).zip(START) {
                    *change -= 0.5 * (weight - start);
                }
                step(weights, 1.0 / (10.0 + 0.5 * (t + 1.0)), &direction, sign);
            },
        );
    }
}

#[test]
fn sga_follows_the_exact_gradient_of_what_was_heard() {
    let random = &mut Random::new(5);
    for _ in 0..50 {
        let (case, mut likelihoods) = (Case::random(random), normals(random, CANDIDATES));
        likelihoods[case.gold] = f32::NEG_INFINITY;
        let log_likelihood = |index: usize, nudge: f64| {
            let mass = |y: usize| {
                (f64::from(dot(case.row(y), &START)) + nudge * f64::from(case.row(y)[index])).exp()
            };
            let heard: f64 =
                (0..CANDIDATES).map(|y| mass(y) * f64::from(likelihoods[y]).exp()).sum();
            (heard / (0..CANDIDATES).map(mass).sum::<f64>()).ln()
        };
        let slope =
            |index| ((log_likelihood(index, 1e-5) - log_likelihood(index, -1e-5)) / 2e-5) as f32;
        let mut learner = begin(signed(Sga { rate: 0.1, ..Sga::DEFAULT }), Start::at(&START));
        teach(&mut learner, &case.list(), Evidence::Likelihoods(&likelihoods));
        assert_close(
            &values(&learner),
            &[0, 1, 2, 3].map(|index| START[index] + 0.1 * slope(index)),
            1e-5,
        );
    }
}

#[test]
fn mira_with_one_rival_is_pa1() {
    for (rivals, sign) in [
        (Rivals::Violating, Sign::Any),
        (Rivals::Best, Sign::Any),
        (Rivals::Violating, Sign::NonNegative),
    ] {
        let mut mira =
            begin(Mira { k: 1, c: 3.0, rivals, sign, ..Mira::DEFAULT }, Start::at(&START));
        let mut pa = begin(
            PassiveAggressive { c: 3.0, rivals, sign, ..PassiveAggressive::PA1 },
            Start::at(&START),
        );
        let random = &mut Random::new(6);
        for _ in 0..100 {
            let case = Case::spoken(random, &[1.0, 2.0, 3.0, 4.0]);
            assert_eq!(
                teach(&mut mira, &case.list(), case.heard()),
                teach(&mut pa, &case.list(), case.heard())
            );
            assert_close(&values(&mira), &values(&pa), 1e-4);
        }
    }
}

#[test]
fn no_nearby_weights_beat_an_update_of_mira() {
    let random = &mut Random::new(7);
    for c in [0.1, 1.0, 10.0].into_iter().cycle().take(60) {
        let (case, mut learner) =
            (Case::random(random), begin(Mira { c, ..signed(Mira::DEFAULT) }, Start::at(&START)));
        teach(&mut learner, &case.list(), case.heard());
        let objective = |weights: &[f32]| {
            let moved: f32 =
                weights.iter().zip(START).map(|(weight, start)| (weight - start).powi(2)).sum();
            c / 2.0 * moved
                + case.violation(weights, highest(|rival| case.violation(weights, rival)))
        };
        for reach in [0.3, 0.03, 0.003].into_iter().cycle().take(300) {
            let mut other = values(&learner);
            step(&mut other, reach, &normals(random, WIDTH), Sign::Any);
            assert!(objective(&other) > objective(&values(&learner)) - 1e-3);
        }
    }
}

#[test]
fn mistakes_stay_within_the_bound_with_and_without_clipping() {
    fn check<M: Method>(method: M) {
        let (truth, random) = ([1.0, 0.0, 2.0, 0.5], &mut Random::new(8));
        let mut cases: Vec<_> = (0..200).map(|_| Case::spoken(random, &truth)).collect();
        cases.retain(|case| (0..CANDIDATES).all(|rival| case.violation(&truth, rival) <= 0.0));
        let differences =
            cases.iter().flat_map(|case| (0..CANDIDATES).map(|rival| case.difference(rival)));
        let bound = differences.map(|difference| dot(&difference, &difference)).fold(0.0, f32::max)
            * dot(&truth, &truth);
        for method in [method, signed(method)] {
            let mut learner = begin(method, Start::flat(WIDTH));
            // More passes than the bound, so one that never settled would pass it.
            for case in cases.iter().cycle().take(cases.len() * (bound as usize + 1)) {
                teach(&mut learner, &case.list(), case.heard());
            }
            assert!(learner.progress().mistakes as f32 <= bound, "{}", method.name());
        }
    }
    check(Perceptron::DEFAULT);
    check(Mira::DEFAULT);
    PassiveAggressive::DEFAULTS.iter().copied().for_each(check);
}

#[test]
fn the_mean_stays_precise_over_millions_of_updates() {
    let features = [Feature { index: 0, value: 0.37 }];
    let list = SparseList::new(1, &features, &[0, 1]).unwrap();
    let method = signed(Perceptron::DEFAULT);
    let (mut learner, random, mut sum) =
        (begin(method, Start::at(&[0.1])), &mut Random::new(9), 0.0);
    let scratch = &mut scratch(&learner, &list);
    for _ in 0..3_000_000 {
        learner
            .observe(&list, Evidence::Candidate(u32::from(random.uniform() < 0.3)), scratch)
            .unwrap();
        sum += f64::from(learner.state().values()[0]);
    }
    assert!(learner.progress().mistakes > 1_000_000);
    assert_close(&values(&learner), &[(sum / 3e6) as f32], 1e-4);
}

#[test]
fn sga_learns_the_same_from_counts_as_from_real_marks() {
    let random = &mut Random::new(7);
    for (constraints, candidates) in [(1, 2), (5, 3), (12, 40), (37, 20)] {
        let counts = Vec::from_iter((0..constraints * candidates).map(|_| random.below(3) as u8));
        let reals = Vec::from_iter(counts.iter().map(|&count| f32::from(count)));
        let heard = Vec::from_iter((0..50).map(|_| random.below(candidates) as u32));
        let learn = |tableau: rankle::Result<Tableau<'_>>| {
            let (mut learner, tableau) =
                (begin(Sga::DEFAULT, Start::flat(constraints)), tableau.unwrap());
            heard.iter().for_each(|&it| _ = teach(&mut learner, &tableau, Evidence::Candidate(it)));
            values(&learner)
        };
        assert_eq!(
            learn(Tableau::new(constraints, &counts[..])),
            learn(Tableau::new(constraints, &reals[..]))
        );
    }
}
