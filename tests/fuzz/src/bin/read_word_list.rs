//! Any bytes as a table of features, and after a form feed as a list of words, are refused with a
//! cause or give a grammar.

#![no_main]

use rankle_host::commands::phonotactics::{Options, learn};
use rankle_host::features::Table;
use rankle_host::files::{Numbers, WordList};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (table, words) = bytes.split_at(bytes.iter().position(|&byte| byte == 0xc).unwrap_or(0));
    let (features, test) =
        (Table::parse(table).ok(), WordList::parse(words, Numbers::Ratings).ok());
    let Ok(list) = WordList::parse(words, Numbers::Counts) else { return };
    // Larger inputs would only take longer.
    if bytes.len() < 200 {
        match learn(
            &list,
            &Options { features, test, most: Some(6), ..Options::default() },
            &|_, _| (),
        ) {
            Ok(learnt) => {
                assert!(learnt.values.iter().all(|weight| weight.is_finite() && *weight > 0.0))
            }
            Err(error) => assert!(!error.cause.is_empty()),
        }
    }
});
