//! A watcher can cancel learning that would otherwise never end.

use rankle_host::algorithm::Algorithm;
use rankle_host::commands::learn::{Options, learn};
use rankle_host::tagger::{self, Corpus, Document, Recipe};
use rankle_host::{Error, Watch, files};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Cancels once it has been asked this many times.
struct Countdown(AtomicU32);

impl Watch for Countdown {
    fn report(&self, _: u64, _: Option<u64>) {}

    fn is_cancelled(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn online_learning_is_cancelled() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/data/vcvc.tsv");
    let dataset = files::load(&file.into(), None, &Default::default()).unwrap().dataset;
    for (name, data, runs, asks) in
        [("gla", u64::MAX, None, 5), ("halving", u64::MAX, None, 5), ("gla", 9, Some(10_000), 500)]
    {
        let learner = Algorithm::named(name);
        let options = Options { learner, data: Some(data), runs, ..Options::default() };
        let result = learn(&dataset, &options, &Countdown(asks.into()));
        assert_eq!(result.err(), Some(Error::cancelled()), "{name} {runs:?}");
    }
}

#[test]
fn training_a_tagger_is_cancelled() {
    let document = Document::parse("A\tx\n\nB\ty\n", &Default::default()).unwrap();
    assert_eq!(Corpus::new(&document, &Countdown(1.into())).err(), Some(Error::cancelled()));
    let corpus = Corpus::new(&document, &|_, _| ()).unwrap();
    let mut recipe = Recipe::new(Algorithm::Online("perceptron"));
    recipe.stopping.epochs = Some(u64::MAX);
    assert_eq!(tagger::train(&corpus, &recipe, &Countdown(5.into())), Err(Error::cancelled()));
}
