//! With their defaults, `sga` and `pool` settle at the best fit and still follow a change.

use super::*;
use rankle::Tableau;
use rankle::learn::hidden::Pool;
use rankle::store::{Snapshot, Unnamed};

fn shares<M: Method>(learner: &Owned<M>, example: &impl Example) -> Vec<f32> {
    let mut shares = vec![0.0; example.shape().parts];
    learner.probabilities(example, &mut shares, &mut scratch(learner, example)).unwrap();
    shares
}

/// Teaches `count` simulated outputs, of which the second has the chance `chance`.
fn speak<M: Method>(learner: &mut Owned<M>, example: &impl Example, count: u32, chance: f32) {
    let (random, scratch) = (&mut Random::new(count.into()), &mut scratch(learner, example));
    for _ in 0..count {
        let heard = Evidence::Candidate((random.uniform() < chance).into());
        learner.observe(example, heard, scratch).unwrap();
    }
}

#[test]
fn they_settle_at_the_best_fit_whatever_the_scale_of_the_marks() {
    fn check<M: Method>(method: M) {
        // In the first two tableaux the weights can match any chances. In the third they would
        // have to be negative, so equal odds fit best. The last candidate of each is hopeless.
        let chances = [(0.3, 0.3f32), (0.02, 0.02), (0.8, 0.5)];
        let marks: [[f32; 9]; 3] = [
            [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 90.0, 90.0, 90.0],
            [0.0, 7.0, 0.0, 1.0, 8.0, 0.0, 90.0, 90.0, 90.0],
            [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 90.0, 90.0, 90.0],
        ];
        for scales in [[1.0; 3], [300.0, 0.004, 20.0], [0.001, 1000.0, 0.1]] {
            let cells = marks.map(|marks| {
                let features = marks.iter().zip(scales.iter().cycle());
                features.map(|(mark, scale)| -mark * scale).collect::<Vec<_>>()
            });
            let lists = cells.each_ref().map(|cells| DenseList::new(3, cells).unwrap());
            let (mut learner, random) = (begin(method, Start::flat(3)), &mut Random::new(4));
            let scratch = &mut scratch(&learner, &lists[0]);
            for round in 0..4 {
                for _ in 0..30_000 {
                    let input = random.below(3);
                    let heard = Evidence::Candidate((random.uniform() < chances[input].0).into());
                    learner.observe(&lists[input], heard, scratch).unwrap();
                }
                for (list, (_, best)) in lists.iter().zip(chances) {
                    // Four standard errors of a share among 4,000 forms.
                    let (share, error) =
                        (shares(&learner, list)[1], (best * (1.0 - best) / 250.0).sqrt());
                    assert!((share - best).abs() < error, "{scales:?} {round}: {share} for {best}");
                }
            }
        }
    }
    check(Sga::DEFAULT);
    check(Pool::DEFAULT);
}

#[test]
fn they_follow_a_change_however_long_they_have_learnt() {
    fn check<M: Method>(method: M) {
        let tableau = Tableau::new(2, [0u8, 1, 1, 0].as_slice()).unwrap();
        for (before, after, count) in [(0.0, 1.0, 100), (0.01, 0.7, 150), (0.2, 0.5, 1000)] {
            let mut learner = begin(method, Start::flat(2));
            speak(&mut learner, &tableau, 100_000, before);
            let settled = shares(&learner, &tableau)[1];
            speak(&mut learner, &tableau, 1, 1.0);
            assert!((shares(&learner, &tableau)[1] - settled).abs() < 0.01, "one slip");
            speak(&mut learner, &tableau, count, after);
            let share = shares(&learner, &tableau)[1];
            assert!((share - after).abs() < 0.12, "from {before} to {after}: {share}");
        }
    }
    check(Sga::DEFAULT);
    check(Pool::DEFAULT);
}

#[test]
fn what_they_learnt_carries_to_a_constant_step_and_back() {
    fn carried<M: Method>(old: &Owned<M>, method: M) -> Owned<M> {
        let (mut new, mut bytes) = (begin(method, Start::flat(2)), vec![0; 1024]);
        old.save(&Unnamed, &mut bytes).unwrap();
        new.carry_over(&Snapshot::open(&bytes).unwrap(), &Unnamed, &[0, 1]).unwrap();
        assert_eq!(values(&new), values(old));
        new
    }
    fn check<M: Method>(method: M) {
        let tableau = Tableau::new(2, [0u8, 1, 1, 0].as_slice()).unwrap();
        let mut learner = begin(method, Start::flat(2));
        speak(&mut learner, &tableau, 1000, 0.1);
        carried(&carried(&learner, with(method, "plasticity", 0.2)), method);
    }
    check(Sga::DEFAULT);
    check(Pool::DEFAULT);
}
