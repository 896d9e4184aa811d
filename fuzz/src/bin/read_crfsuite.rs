//! Any bytes as a file in CRFsuite's format. What is accepted must give a pack that opens.

#![no_main]

use rankle::store::Pack;
use rankle::structure::chain::Tagger;
use rankle_host::tagger::{Accuracy, Corpus, Document, LabelColumn, Reading};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let column = [None, None, Some(LabelColumn::At(1)), Some(LabelColumn::Last)][bytes.len() % 4];
    let reading = Reading { label_column: column, encoding: None };
    let Ok(document) = Document::parse(bytes, &reading) else { return };
    let Ok(corpus) = Corpus::new(&document) else { return };
    let pack = corpus.pack(&vec![1e-6; corpus.weights()]).unwrap();
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    if let Ok(accuracy) = Accuracy::measure(&tagger, &document, &mut |_, _| Ok(())) {
        assert_eq!(accuracy.tokens, corpus.tokens());
    }
});
