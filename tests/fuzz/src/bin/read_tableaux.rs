//! Any bytes as a table of tableaux, which if accepted is written in every format.

#![no_main]

use rankle::learn::Choice;
use rankle_host::files::{self, Format};
use rankle_host::writers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = files::parse(bytes, Some(Format::Otsoft));
    // Valid headers, so that the fuzzer reaches the rows even without a seed corpus.
    let headers: [&[u8]; 4] =
        [b"", b"input,output,overt,speaker,frequency,A\n", b"UR,SR,p,HR,A\n", b"\t\t\tA\tB\n"];
    for header in headers {
        let Ok(dataset) = files::parse(&[header, bytes].concat(), None) else { continue };
        for &(_, format) in Format::NAMES {
            let _ = writers::write(&dataset, format);
        }
    }
});
