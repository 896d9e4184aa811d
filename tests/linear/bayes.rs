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
    // The last has learnt what the person has, and puts it in a new constraint.
    for start in [[0.0; 3], [-3.0, 1.0, 0.0], [4.0, 4.0, 0.0], [0.0, 0.0, harmony(&old)]] {
        let mut new = person(&start);
        new.carry_over(&Snapshot::open(&saved).unwrap(), &Unnamed, &[0, 1, NEW]).unwrap();
        let share = if start == [0.0; 3] { 0.0 } else { 1.0 - 0.75 * 60.0 / 80.0 };
        let between = harmony(&old) + share * (start.iter().sum::<f32>() - harmony(&old));
        assert!((harmony(&new) - between).abs() < 1e-4, "{start:?}: {}", harmony(&new));
    }
}
