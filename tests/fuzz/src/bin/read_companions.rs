//! Any bytes as a file that goes with tableaux: data, priors, rankings, kinds or a grammar.

#![no_main]

use rankle_host::Input;
use rankle_host::files::{self, Spread, grammar};

const TABLEAUX: &[u8] = b"input,output,overt,A,B,C\n,,,a,b,b\nx,y,z,1\n,z,z,,1\ny,y,z";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = |parts: &[&[u8]]| Input::in_memory("file", parts.concat());
    let (input, reading) = (file(&[bytes]), Default::default());
    let mut loaded = files::load(&file(&[TABLEAUX]), None, &reading).unwrap();
    let dataset = &loaded.dataset;
    let _ = files::read_priors(&input, dataset, None);
    let _ = files::read_priors(&input, dataset, Some(Spread::Sigma));
    let _ = files::read_a_priori(&input, dataset);
    let _ = files::read_kinds(&input, dataset);
    for input in [&input, &file(&[b"theory,ot\n", bytes, b"\nconstraint,value\nA,1\nB,2\nC,3"])] {
        if let Ok(stored) = grammar::read(input, dataset) {
            let text = grammar::write(&stored, dataset);
            assert_eq!(grammar::read(&file(&[text.as_bytes()]), dataset), Ok(stored));
        }
    }
    let _ = loaded.observe(&input, &reading);
    let _ = loaded.observe(&file(&[b"input,output,count\n", bytes]), &reading);
});
