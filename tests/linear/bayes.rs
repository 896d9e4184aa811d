//! The learner with a mean and a precision for each weight.

use rankle::learn::linear::Bayes;
use rankle::learn::{Method, Sign};
use rankle::store::{NEW, Snapshot, Unnamed};
use rankle::{Evidence, Learner, Random, Start, Tableau};

type Person = Learner<Bayes, Vec<u32>>;

fn person(start: &[f32]) -> Person {
    let method = Bayes { variance: 1.0, forgetting: 0.0, sign: Sign::Any };
    Learner::new(method, Start::at(start), vec![0; 4 * start.len()]).unwrap()
}

/// Hears the candidate with a mark for each constraint `times` times, each with the chance `rate`.
fn hear(person: &mut Person, mark: u8, times: usize, rate: f32) {
    let marks = [vec![0; person.constraints()], vec![mark; person.constraints()]].concat();
    let (tableau, random) = (
        Tableau::new(person.constraints(), marks.as_slice()).unwrap(),
        &mut Random::new(4 + person.state().data),
    );
    for _ in 0..times {
        person
            .observe(&tableau, Evidence::Candidate((random.uniform() < rate).into()), &mut [0; 256])
            .unwrap();
    }
}

fn belief(person: &Person) -> (f32, f32) {
    (person.state().values()[0], person.method().variance(person.state(), 0).unwrap())
}

#[test]
fn one_example_gives_newtons_step_and_laplaces_variance() {
    let mut person = person(&[0.0]);
    hear(&mut person, 1, 1, 0.0);
    // The gradient is 1/2 and the curvature 1/4, beside the prior's 1.
    let (mean, variance) = belief(&person);
    assert!((mean - 0.4).abs() < 1e-6 && (variance - 0.8).abs() < 1e-6, "{mean} {variance}");
}

#[test]
fn it_settles_at_the_observed_odds_whatever_the_size_and_number_of_the_marks() {
    for (constraints, mark) in [(1, 1), (1, 50), (12, 1)] {
        let mut person = person(&vec![0.0; constraints]);
        // It keeps watch for a change, so it never stands still.
        let mut harmony = 0.0;
        for _ in 0..30 {
            hear(&mut person, mark, 200, 0.2);
            harmony += f32::from(mark) * person.state().values().iter().sum::<f32>() / 30.0;
        }
        assert!((harmony - 4f32.ln()).abs() < 0.25, "{constraints} × {mark}: {harmony}");
    }
}

#[test]
fn after_an_update_the_harmony_lies_between_the_persons_and_the_new_starts() {
    let (mut old, mut saved) = (person(&[0.0, 0.0]), [0; 256]);
    hear(&mut old, 1, 60, 0.1);
    old.save(&Unnamed, &mut saved).unwrap();
    let harmony = |person: &Person| person.state().values().iter().sum::<f32>();
    for start in [[0.0; 2], [-3.0, 1.0], [4.0, 4.0]] {
        let mut new = person(&start);
        new.carry_over(&Snapshot::open(&saved).unwrap(), &Unnamed, &[0, 1]).unwrap();
        let (change, moved) = (start.iter().sum::<f32>(), harmony(&new) - harmony(&old));
        let is_between = (0.0..0.1).contains(&(moved / change));
        assert!(if change == 0.0 { moved == 0.0 } else { is_between }, "{start:?}: {moved}");
    }
    // A new constraint may overlap with what has been learnt, so it gets only a share of its weight.
    let mut new = person(&[0.0, 0.0, 2.0]);
    new.carry_over(&Snapshot::open(&saved).unwrap(), &Unnamed, &[0, 1, NEW]).unwrap();
    assert!((harmony(&new) - harmony(&old) - 2.0 * (1.0 - 0.75 * 60.0 / 80.0)).abs() < 1e-4);
}

#[test]
fn what_was_learnt_does_not_fade_over_many_updates() {
    let (mut now, mut saved) = (person(&[0.0, 0.0]), [0; 256]);
    hear(&mut now, 1, 60, 0.1);
    let learnt = now.state().values().to_vec();
    for start in [[1.0, -1.0], [0.0, 0.0]].iter().cycle().take(20) {
        now.save(&Unnamed, &mut saved).unwrap();
        now = person(start);
        now.carry_over(&Snapshot::open(&saved).unwrap(), &Unnamed, &[0, 1]).unwrap();
    }
    for (now, learnt) in now.state().values().iter().zip(learnt) {
        assert!((now - learnt).abs() < 1e-4, "{now} was {learnt}");
    }
}
