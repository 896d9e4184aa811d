//! Any bytes as a file in CRFsuite's format. What is accepted must give a pack that opens.

#![no_main]

use rankle::store::Pack;
use rankle::structure::chain::Tagger;
use rankle_host::files::decode;
use rankle_host::tagger::{Accuracy, Corpus};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(corpus) = Corpus::parse(bytes) else { return };
    let pack = corpus.pack(&vec![1e-6; corpus.weights()]).unwrap();
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    if let Ok(accuracy) = Accuracy::measure(&tagger, &decode(bytes).unwrap(), |_, _| Ok(())) {
        assert_eq!(accuracy.tokens, corpus.tokens());
    }
});
