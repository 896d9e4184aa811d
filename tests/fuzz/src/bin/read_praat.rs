//! Any bytes as one of Praat's files, whole or after its header.

#![no_main]

use rankle_host::Input;
use rankle_host::files::{self, Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = files::parse(bytes, Some(Format::Praat));
    let mut loaded =
        files::parse_as(b"input,output,A\na,b,1\n,a,0", None, &Default::default()).unwrap();
    for class in ["OTGrammar", "OTGrammar 2", "PairDistribution", "Distributions", "Strings"] {
        let text = format!("ooTextFile\n\"{class}\"\n");
        let binary = format!("ooBinaryFile{}{class}", char::from(class.len() as u8));
        for file in [text, binary].map(|header| [header.as_bytes(), bytes].concat()) {
            let _ = files::parse(&file, None);
            let _ = loaded.observe(&Input::in_memory("file", file), &Default::default());
        }
    }
});
