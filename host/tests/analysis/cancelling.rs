//! Long work fails promptly, with the right error, wherever its watcher cancels it.

use crate::*;
use rankle::learn::{Choice, Sign};
use rankle_host::analysis::stochastic;
use rankle_host::batch::{Stopping, Trainer, on_tableaux};
use rankle_host::commands::{compare, phonotactics, rank, typology};
use rankle_host::files::{Numbers, WordList};
use rankle_host::likelihood::validation::cross_validate;
use rankle_host::predict::by_grammar;
use rankle_host::{Error, Result, Watch, Watcher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Cancels once it has been asked `patience` times.
struct Impatient {
    patience: u64,
    asked: AtomicU64,
}

impl Watch for Impatient {
    fn report(&self, _: u64, _: Option<u64>) {}

    fn is_cancelled(&self) -> bool {
        self.asked.fetch_add(1, Relaxed) >= self.patience
    }
}

#[track_caller]
fn assert_cancels<T>(work: impl Fn(Watcher<'_>) -> Result<T>) {
    for patience in [0, 3, 30, 100] {
        let watch = Impatient { patience, asked: 0.into() };
        let error = work(&watch).err();
        let asked = watch.asked.into_inner();
        assert_eq!(error, (asked > patience).then(Error::cancelled));
        assert!((1..patience + 30).contains(&asked), "asked {asked} times");
    }
}

#[test]
fn commands_and_trainers_can_be_cancelled() {
    let mut data = random_dataset(&mut Random::new(3), [5, 6, 4]);
    for (tableau, speaker) in (0..6).flat_map(|at| [(at, 0), (at, 1), (at, 2)]) {
        let winner = ranked_winners(&data.tableaux[tableau], &rankings(5)[40 * speaker])[0];
        let datum = Datum::of(tableau, winner, 5.0 - speaker as f64);
        data.data.push(Datum { speaker: Some(speaker.to_string()), ..datum });
    }
    for (weights, other) in [(false, false), (true, false), (false, true)] {
        let options = rank::Options { weights, min_error: other, ..Default::default() };
        assert_cancels(|watcher| rank::rank(&data, &options, watcher));
        let options = typology::Options { weights, entailments: other, ..Default::default() };
        assert_cancels(|watcher| typology::typology(&data, &options, watcher));
    }
    let options = compare::Options { without: vec!["C0".into()], ..Default::default() };
    assert_cancels(|watcher| compare::compare(&[("all".into(), data.clone())], &options, watcher));
    assert_cancels(|watcher| cross_validate(&data, &Default::default(), &[1.0], 2, watcher));
    for theory in [Theory::Ot, Theory::Hg] {
        let settings = stochastic::Settings { theory, ..Default::default() };
        let grammar = noisy(theory, &[1.0; 5], 2.0);
        assert_cancels(|watcher| stochastic::fit(&data, &settings, watcher));
        assert_cancels(|watcher| by_grammar(&data, &grammar, None, 1, watcher));
    }
    for &(_, trainer) in Trainer::NAMES {
        for &loss in trainer.losses() {
            let objective = (loss, 0.1, Sign::Any);
            assert_cancels(|watcher| {
                on_tableaux(&data, &[], objective, |it| {
                    trainer.train(it, Stopping::default(), watcher)
                })
            });
        }
    }
    let words =
        WordList::parse(&b"p a\t9\nt a\t9\np i t a\t5\nt i\t7\n"[..], Numbers::Counts).unwrap();
    assert_cancels(|watcher| phonotactics::learn(&words, &Default::default(), watcher));
}
