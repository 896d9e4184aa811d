//! What a person keeps when an update brings another start, learner or theory.
//!
//! There are two words, each with two candidates and two constraints of its own.

use crate::{NAMES, saved};
use rankle::learn::ranking::Gla;
use rankle::learn::{Observation, Value};
use rankle::store::{Carried, Snapshot};
use rankle::structure::Shape;
use rankle::{Evidence, Learner, Start, Tableau, Theory};
use rankle_host::online::{self, Online};

const MARKS: [[u8; 8]; 2] = [[1, 0, 0, 0, 0, 1, 0, 0], [0, 0, 1, 0, 0, 0, 0, 1]];

/// A learner's name and, for a GLA, its theory.
type Kind = (&'static str, Option<&'static str>);

fn kinds() -> Vec<Kind> {
    let theories = ["hg", "maxent", "exponential-hg", "exponential-maxent"];
    let learners = online::names().into_iter().map(|name| (name, None));
    learners.chain(theories.map(|theory| ("gla", Some(theory)))).collect()
}

fn begin((name, theory): Kind, start: Option<[f32; 4]>) -> Box<dyn Online> {
    let mut settings: Vec<_> = theory.iter().map(|&word| ("theory", Value::Word(word))).collect();
    settings
        .extend((theory == Some("exponential-hg")).then_some(("plasticity", Value::Number(0.01))));
    online::begin(name, &settings, start.as_ref().map_or(Start::flat(4), |start| Start::at(start)))
        .unwrap()
}

fn scratch(learner: &dyn Online) -> Vec<u32> {
    vec![0; learner.scratch_words(Shape::list(4, 2))]
}

/// The person says the first candidate of `word` this many times in ten, evenly spread.
fn hear(learner: &mut dyn Online, word: usize, in_ten: u32, turns: u32) {
    let (tableau, mut scratch) = (Tableau::new(4, &MARKS[word][..]).unwrap(), scratch(learner));
    for turn in 0..turns {
        let heard = u32::from(turn * 3 % 10 >= in_ten);
        let number = Some(20 * word as u32 + 10 * heard + turn % 10);
        let observation = Observation { number, ..Evidence::Candidate(heard).into() };
        learner.observe(&tableau, observation, &mut scratch).unwrap();
    }
}

/// The chance of the first candidate of `word`.
fn share(learner: &dyn Online, word: usize) -> f32 {
    let (tableau, mut shares) = (Tableau::new(4, &MARKS[word][..]).unwrap(), [0.0; 2]);
    learner.probabilities(&tableau, &mut shares, &mut scratch(learner)).unwrap();
    shares[0]
}

fn update(old: &dyn Online, mut new: Box<dyn Online>) -> (Box<dyn Online>, Carried) {
    let bytes = saved(old);
    let carried =
        new.stored().carry_over(&Snapshot::open(&bytes).unwrap(), &NAMES, &[0, 1, 2, 3]).unwrap();
    (new, carried)
}

/// A start that prefers each word's first candidate by about these log odds, `offset` above flat.
fn fitted(kind: Kind, odds: [f32; 2], offset: f32) -> Box<dyn Online> {
    let flat = begin(kind, None);
    let (noise, base) = (flat.about().noise, flat.values()[0]);
    let unit = if noise > 0.0 { noise / 1.2 } else { 1.0 };
    let [a, b] =
        odds.map(|odds| [(-odds).max(0.0), odds.max(0.0)].map(|x| base + (x + offset) * unit));
    begin(kind, Some([a[0], a[1], b[0], b[1]]))
}

fn is_between(share: f32, ends: [f32; 2]) -> bool {
    // Chances under noise are estimated from 1,000 utterances.
    (ends[0].min(ends[1]) - 0.03..=ends[0].max(ends[1]) + 0.03).contains(&share)
}

#[test]
fn what_the_population_has_learnt_too_is_not_counted_twice() {
    for (from, in_ten) in kinds().into_iter().flat_map(|kind| [8, 6, 2].map(|n| (kind, n))) {
        let mut old = begin(from, None);
        hear(&mut *old, 0, in_ten, 400);
        for (to, offset) in kinds().into_iter().flat_map(|kind| [(kind, 0.0), (kind, 3.0)]) {
            let (before, theory) = (old.about(), begin(to, None).about().theory);
            // Values that never vary have no chances to compare with those of another learner.
            let varies = before.noise > 0.0 || before.theory.is_maxent();
            let comparable = varies && (theory.is_maxent() || to.0 == "gla");
            if !(from == to || comparable) || theory == Theory::ExponentialMaxent && offset > 0.0 {
                continue;
            }
            let new = fitted(to, [1.24, 0.0], offset);
            let ends = [share(&*old, 0), share(&*new, 0)];
            let share = share(&*update(&*old, new).0, 0);
            assert!(is_between(share, ends), "{from:?} {in_ten} {to:?} {offset}: {share} {ends:?}");
        }
    }
}

#[test]
fn the_weights_of_learners_that_never_vary_are_not_added_up() {
    for name in ["perceptron", "pa", "pa1", "pa2", "mira", "subgradient", "eg"] {
        let mut old = begin((name, None), None);
        hear(&mut *old, 0, 10, 100);
        let learnt = old.values();
        let (new, _) = update(&*old, begin((name, None), Some([0.0, 0.8 * learnt[1], 0.0, 0.0])));
        assert!((0.8..=1.001).contains(&(new.values()[1] / learnt[1])), "{name}");
    }
}

#[test]
fn a_person_keeps_their_own_way_and_gains_the_rest_through_many_updates() {
    for kind in kinds() {
        let mut person = begin(kind, None);
        hear(&mut *person, 0, 0, 400);
        for odds in [1.0, 1.3, 1.1, 1.2, 1.0] {
            let new = fitted(kind, [odds, 2.0 * odds], 0.0);
            let unheard = share(&*new, 1);
            person = update(&*person, new).0;
            assert!(share(&*person, 0) < 0.3, "{kind:?}: {}", share(&*person, 0));
            assert!(share(&*person, 1) > unheard - 0.1, "{kind:?}: {}", share(&*person, 1));
            let (again, carried) = update(&*person, fitted(kind, [odds, 2.0 * odds], 0.0));
            assert!(saved(&*again) == saved(&*person), "{kind:?}");
            assert_eq!(carried, Carried { kept: 4, ..Carried::default() });
        }
    }
}

#[test]
fn a_person_who_varies_against_the_population_stays_so() {
    for kind in [("gla", None), ("gla", Some("maxent")), ("sga", None)] {
        let mut person = begin(kind, None);
        hear(&mut *person, 0, 2, 1000);
        let after = share(&*update(&*person, fitted(kind, [1.4, 3.0], 0.0)).0, 0);
        assert!((after - share(&*person, 0)).abs() < 0.07, "{kind:?}: {after}");
    }
}

#[test]
fn a_person_who_has_hardly_been_heard_takes_the_new_start() {
    for kind in [("gla", None), ("gla", Some("maxent"))] {
        let mut person = begin(kind, None);
        hear(&mut *person, 0, 0, 3);
        assert!(share(&*update(&*person, fitted(kind, [3.0, 0.0], 0.0)).0, 0) > 0.9, "{kind:?}");
    }
}

#[test]
fn every_learner_takes_over_from_every_other_and_goes_on() {
    for from in kinds() {
        let mut old = begin(from, None);
        hear(&mut *old, 0, 0, 400);
        hear(&mut *old, 1, 10, 400);
        for to in kinds().into_iter().filter(|&to| to != from) {
            let (mut new, carried) = update(&*old, begin(to, None));
            assert_eq!((carried.converted, new.about().progress), (1, old.about().progress));
            for _ in 0..2 {
                let shares = [share(&*new, 0), share(&*new, 1)];
                assert!(shares[0] < 0.4 && shares[1] > 0.6, "{from:?} to {to:?}: {shares:?}");
                hear(&mut *new, 0, 0, 3);
                new = update(&*new, begin(to, None)).0;
            }
        }
    }
}

#[test]
fn a_ranking_of_mrcd_holds_in_a_learner_that_then_forgives_it() {
    let mut old = begin(("mrcd", None), Some([99.0, 100.0, 99.0, 100.0]));
    let mut flat = begin(("mrcd", None), None);
    hear(&mut *flat, 0, 0, 1);
    hear(&mut *old, 1, 10, 1);
    for to in [("gla", None), ("sga", None)] {
        assert_eq!(
            update(&*old, fitted(to, [1.0; 2], 0.0)).0.values(),
            fitted(to, [1.0; 2], 0.0).values()
        );
        let (mut new, _) = update(&*flat, fitted(to, [5.0; 2], 0.0));
        assert!(share(&*new, 0) < 0.05 && share(&*new, 1) > 0.95, "{to:?}");
        hear(&mut *new, 0, 10, 1000);
        assert!(share(&*new, 0) > 0.95, "{to:?}");
    }
}

#[test]
fn what_a_program_gave_a_gla_is_carried_over() {
    let settings = Gla { fixed_rankings: 1, ..Gla::DEFAULT };
    let fresh = |start| Learner::new(settings, Start::at(start), [0; 32]).unwrap();
    let (mut old, mut page) = (fresh(&[100.0; 4]), [0; 512]);
    old.set_plasticity_factors(&[0.0, 1.0, 2.0, 3.0]).unwrap();
    old.fix_rankings(&[[3, 1]], &mut [0; 4]).unwrap();
    old.save(&NAMES, &mut page).unwrap();
    for start in [&[100.0; 4], &[100.0, 90.0, 100.0, 110.0]] {
        let mut new = fresh(start);
        new.resume(&page, &NAMES, &[], &mut [0; 4]).unwrap();
        assert_eq!(new.given(), old.given());
    }
}
