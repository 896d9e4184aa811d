//! A rules file is refused with a cause, or compiles to rules that the core takes and generates by.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| match rankle_host::rules::parse(text) {
    Ok(rules) => {
        let word = rules.spell(&[1, 2, 1]);
        if let Ok(generated) = rules.tableau(&word, 20) {
            assert!(generated.tableau.candidates.len() <= 20);
        }
    }
    Err(error) => assert!(!error.cause.is_empty()),
});
