//! A rules file is refused with a cause, or compiles to rules that generate candidates and derive a word.

#![no_main]

use rankle_host::Error;
use rankle_host::analysis::derivation::Derivation;
use rankle_host::files::Observation;
use rankle_host::rules::serial::{Serial, Step};

libfuzzer_sys::fuzz_target!(|text: &str| match rankle_host::rules::parse(text) {
    Ok(rules) => {
        let word = rules.spell(&[1, 2, 1]);
        if let Ok(generated) = rules.tableau(&word, 20) {
            assert!(generated.tableau.candidates.len() <= 20);
        }
        let rows = [Observation { input: Some(word), ..Observation::default() }];
        if let Some(Ok(serial)) = rules.is_serial().then(|| Serial::new(rules, &rows)) {
            // Any choice of winners must lead to an output or to an error. Arbitrary ones can make a form grow,
            // so stop after a few steps.
            let mut steps = 0..4;
            let mut last = |step: &Step| {
                steps
                    .next()
                    .map(|_| vec![step.moves.len() - 1])
                    .ok_or_else(|| Error::input("stopped", ""))
            };
            if let Ok(derivation) = Derivation::under(&serial, &serial.words[0], &mut last) {
                assert_eq!(derivation.paths().len(), derivation.outputs().len());
            }
        }
    }
    Err(error) => assert!(!error.cause.is_empty()),
});
