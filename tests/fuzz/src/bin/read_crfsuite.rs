//! Any bytes as a file in CRFsuite's format. What is accepted must give a pack that opens.

#![no_main]

use rankle::store::Pack;
use rankle::structure::chain::Tagger;
use rankle_host::algorithm::Algorithm;
use rankle_host::batch::Stopping;
use rankle_host::tagger::{Accuracy, Corpus, Document, LabelColumn, Reading, Recipe, train};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let column = [None, None, Some(LabelColumn::At(1)), Some(LabelColumn::Last)][bytes.len() % 4];
    let reading = Reading { label_column: column, ..Reading::default() };
    let Ok(document) = Document::parse(bytes, &reading) else { return };
    let Ok(mut corpus) = Corpus::new(&document, &|_, _| {}) else { return };
    let learner = [Algorithm::Online("perceptron"), Algorithm::LBFGS][bytes.len() / 4 % 2];
    let stopping = Stopping { epochs: Some(2), tolerance: None };
    let recipe = Recipe { stopping, ..Recipe::new(learner) };
    let Ok(trained) = train(&corpus, &recipe, &|_, _| {}) else { return };
    let tagger = Tagger::open(&Pack::open(&trained.pack).unwrap()).unwrap();
    corpus.go_on_from(&tagger).unwrap();
    if let Ok(accuracy) = Accuracy::measure(&tagger, &document, &|_, _| (), &mut |_, _| Ok(())) {
        assert_eq!(accuracy.tokens, corpus.tokens());
    }
});
