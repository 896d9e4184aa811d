//! Any bytes as a file that goes with tableaux: data, priors, rankings, kinds or a grammar.

#![no_main]

use rankle_host::files::{self, Spread, grammar};

const TABLEAUX: &[u8] = b"input,output,overt,A,B,C\n,,,a,b,b\nx,y,z,1\n,z,z,,1\ny,y,z";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dataset = files::parse(TABLEAUX, None).unwrap();
    let _ = files::parse_priors(bytes, &dataset, None);
    let _ = files::parse_priors(bytes, &dataset, Some(Spread::Sigma));
    let _ = files::parse_a_priori(bytes, &dataset);
    let _ = files::parse_kinds(bytes, &dataset);
    for file in [bytes, &[b"theory,ot\n", bytes, b"\nconstraint,value\nA,1\nB,2\nC,3"].concat()] {
        if let Ok(stored) = grammar::parse(file, &dataset) {
            let text = grammar::write(&stored, &dataset);
            assert_eq!(grammar::parse(text.as_bytes(), &dataset), Ok(stored));
        }
    }
    let _ = files::parse_observed(bytes, &mut dataset);
    let _ = files::parse_observed(&[b"input,output,count\n", bytes].concat(), &mut dataset);
});
