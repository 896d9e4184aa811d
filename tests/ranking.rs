//! The error-driven learners: their bound, and the GLA's particulars.

mod common;

use common::{Case, learner, total_ranking, values};
use rankle::learn::Method;
use rankle::learn::ranking::{Demotion, Gla, Mrcd, Parse, Schedule, Stage};
use rankle::store::{NEW, Snapshot, Unnamed};
use rankle::{Error, Evidence, Learner, Outcome, Random, Start, Tableau, Theory};

const SCRATCH: usize = 512;

fn hear<M: Method>(learner: &mut Learner<M, Vec<u32>>, marks: &[u8], heard: u32) -> Outcome {
    let tableau = Tableau::new(learner.constraints(), marks).unwrap();
    learner.observe(&tableau, Evidence::Candidate(heard), &mut [0; SCRATCH]).unwrap()
}

fn stays_within_the_bound<M: Method>(method: M, under_every_refinement: bool) {
    let random = &mut Random::new(1);
    for round in 0..300 {
        let constraints = 2 + round % 11;
        let truth = total_ranking(random, constraints);
        let cases: Vec<Case> =
            (0..30).map(|index| Case::random(random, constraints, 2 + index % 6, 3)).collect();
        let mut learner = learner(method, Start::flat(constraints));
        let bound = (constraints * (constraints - 1) / 2) as u64;
        loop {
            let before = learner.progress().mistakes;
            for case in &cases {
                assert_ne!(
                    hear(&mut learner, &case.marks, case.winners(&truth)[0] as u32),
                    Outcome::Contradiction
                );
            }
            assert!(learner.progress().mistakes <= bound, "{}", method.name());
            if learner.progress().mistakes == before {
                break;
            }
        }
        let mut learnt = values(&learner);
        if under_every_refinement {
            learnt
                .iter_mut()
                .zip(total_ranking(random, constraints))
                .for_each(|(value, small)| *value += small / 100.0);
        }
        assert!(cases.iter().all(|case| case.winners(&learnt) == case.winners(&truth)));
    }
}

#[test]
fn consistent_data_cost_at_most_half_n_squared_mistakes() {
    Demotion::DEFAULTS.iter().for_each(|&method| stays_within_the_bound(method, false));
    stays_within_the_bound(Mrcd::DEFAULT, true);
}

#[test]
fn each_demotion_moves_what_the_lecture_says() {
    // The first two constraints prefer the learner's form, and the last what was heard.
    for (method, expected) in [
        (Demotion::CD, [96.0, 99.0, 97.0]),
        (Demotion::EDCD, [96.0, 96.0, 97.0]),
        (Demotion::MINIMAL_GLA, [99.0, 99.0, 97.0]),
    ] {
        let mut learner = learner(method, Start::at(&[100.0, 99.0, 97.0]));
        assert_eq!(hear(&mut learner, &[1, 1, 0, 0, 0, 1], 0), Outcome::Mistake);
        assert_eq!(values(&learner), expected);
    }
}

#[test]
fn a_tie_is_a_mistake_only_if_the_marks_differ() {
    let mut cd = learner(Demotion::CD, Start::flat(2));
    assert_eq!(hear(&mut cd, &[1, 0, 1, 0], 1), Outcome::Right);
    assert_eq!(hear(&mut cd, &[1, 0, 0, 1], 0), Outcome::Mistake);
}

#[test]
fn mrcd_reports_a_contradiction_and_keeps_its_ranking() {
    let mut mrcd = learner(Mrcd::DEFAULT, Start::flat(2));
    assert_eq!(hear(&mut mrcd, &[1, 0, 0, 1], 0), Outcome::Mistake);
    assert_eq!(hear(&mut mrcd, &[1, 0, 0, 1], 1), Outcome::Contradiction);
    assert_eq!((values(&mrcd), mrcd.progress().mistakes), (vec![99.0, 100.0], 2));
}

#[test]
fn mrcd_keeps_a_low_start_as_low_as_it_can() {
    // Two markedness constraints start above faithfulness, and only the first must give way.
    let mut mrcd = learner(Mrcd::DEFAULT, Start::at(&[100.0, 100.0, 50.0, 50.0]));
    hear(&mut mrcd, &[1, 0, 0, 0, 0, 0, 1, 0], 0);
    assert_eq!(values(&mrcd), [98.0, 100.0, 99.0, 97.0]);
}

#[test]
fn the_gla_matches_frequencies_under_each_kind_of_theory() {
    for (theory, noise) in [(Theory::Ot, 2.0), (Theory::Hg, 2.0), (Theory::Maxent, 0.0)] {
        let stages =
            [(5000, 0.1), (0, 0.002)].map(|(data, plasticity)| Stage { data, plasticity, noise });
        let gla = Gla {
            theory,
            samples: 50_000,
            schedule: Schedule::new(&stages).unwrap(),
            ..Gla::DEFAULT
        };
        let (mut gla, marks) = (learner(gla, Start::at(&[10.0, 10.0])), [1u8, 0, 0, 1]);
        for datum in 0..40_000 {
            hear(&mut gla, &marks, u32::from(datum % 5 > 0));
        }
        let (before, mut shares) = (gla.clone(), [0.0; 2]);
        gla.probabilities(
            &Tableau::new(2, marks.as_slice()).unwrap(),
            &mut shares,
            &mut [0; SCRATCH],
        )
        .unwrap();
        assert!((shares[0] - 0.2).abs() < 0.025, "{theory:?}: {shares:?}");
        assert_eq!(gla, before);
    }
}

#[test]
fn fixed_rankings_hold_and_cycles_are_refused() {
    let mut gla =
        learner(Gla { fixed_rankings: 3, ..Gla::DEFAULT }, Start::at(&[0.0, 500.0, 1000.0]));
    assert_eq!(gla.fix_rankings(&[[0, 1], [1, 2], [2, 0]], &mut [0; 3]), Err(Error::Inconsistent));
    assert_eq!(gla.fix_rankings(&[[0, 3]], &mut [0; 3]), Err(Error::BadIndex));
    gla.fix_rankings(&[[1, 2], [0, 1]], &mut [0; 3]).unwrap();
    hear(&mut gla, &[0, 0, 1, 1, 0, 0], 0);
    for _ in 0..200 {
        hear(&mut gla, &[0, 0, 1, 1, 0, 0], 1);
        hear(&mut gla, &[1, 0, 0, 0, 0, 1], 0);
        assert!(values(&gla).is_sorted_by(|higher, lower| higher > lower));
    }
}

#[test]
fn each_way_of_parsing_learns_an_overt_form() {
    // The last two candidates sound alike, and at first the first one wins.
    let tableau = Tableau::new(3, [1u8, 0, 0, 0, 1, 0, 0, 0, 1].as_slice()).unwrap();
    let heard = Evidence::Likelihoods(&[f32::NEG_INFINITY, 0.0, 0.0]);
    for parse in [Parse::Rip, Parse::Rrip, Parse::Eip] {
        let mut gla = learner(
            Gla { parse, schedule: Schedule::constant(0.5, 2.0), ..Gla::DEFAULT },
            Start::at(&[96.0, 100.0, 100.0]),
        );
        let outcomes: Vec<_> =
            (0..2000).map(|_| gla.observe(&tableau, heard, &mut [0; SCRATCH]).unwrap()).collect();
        assert!(outcomes[..10].contains(&Outcome::Mistake));
        assert!(
            outcomes[1000..].iter().filter(|&&outcome| outcome == Outcome::Mistake).count() < 10
        );
    }
}

#[test]
fn a_failed_observation_changes_nothing() {
    let huge = Gla { theory: Theory::Hg, schedule: Schedule::constant(1e38, 2.0), ..Gla::DEFAULT };
    let mut gla = learner(huge, Start::at(&[0.0, 100.0]));
    let (tableau, before) = (Tableau::new(2, [200u8, 0, 0, 200].as_slice()).unwrap(), gla.clone());
    for (evidence, scratch, error) in [
        (Evidence::Candidate(1), SCRATCH, Error::NotFinite),
        (Evidence::Candidate(1), 7, Error::ShortScratch),
        (Evidence::Candidate(2), SCRATCH, Error::BadIndex),
        (Evidence::Likelihoods(&[0.0, f32::NAN]), SCRATCH, Error::NotFinite),
        (Evidence::Likelihoods(&[f32::NEG_INFINITY; 2]), SCRATCH, Error::NoMatch),
        (Evidence::Likelihoods(&[0.0]), SCRATCH, Error::BadShape),
    ] {
        assert_eq!(gla.observe(&tableau, evidence, &mut vec![0; scratch]), Err(error));
        assert_eq!(gla, before);
    }
}

#[test]
fn factors_and_rankings_that_were_set_at_run_time_outlive_those_of_a_pack() {
    let gla = Gla { fixed_rankings: 2, ..Gla::DEFAULT };
    let shipped = |factors: &[f32], fixed: &[[u32; 2]]| {
        let mut model = learner(gla, Start::flat(3));
        model.set_plasticity_factors(factors).unwrap();
        model.fix_rankings(fixed, &mut [0; 3]).unwrap();
        model.ship_given().unwrap();
        model
    };
    let relaunch =
        |old: &Learner<Gla, Vec<u32>>, mut new: Learner<Gla, Vec<u32>>, origins: &[u32]| {
            let mut bytes = vec![0; old.snapshot_size(&Unnamed)];
            old.save(&Unnamed, &mut bytes).unwrap();
            new.carry_over(&Snapshot::open(&bytes).unwrap(), &Unnamed, origins).unwrap();
            new
        };
    let (pack, update) = (shipped(&[1.0, 2.0, 3.0], &[[0, 1]]), shipped(&[4.0; 3], &[]));
    assert_eq!(relaunch(&pack, update.clone(), &[0, 1, 2]).given(), update.given());

    let mut person = pack.clone();
    person.set_plasticity_factors(&[0.0, 0.5, 1.0]).unwrap();
    person.fix_rankings(&[[2, 1], [1, 0]], &mut [0; 3]).unwrap();
    let again = relaunch(&person, pack, &[0, 1, 2]);
    assert_eq!(again.given(), person.given());
    let updated = relaunch(&again, update, &[2, NEW, 1]);
    assert_eq!(updated.given(), Ok((&[1.0, 4.0, 0.5][..], &[[0, 2]][..])));
}
