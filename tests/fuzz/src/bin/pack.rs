//! Any bytes as a pack, with its checksums recomputed. One that opens is then used.
#![no_main]

use rankle_fuzz::{Program, choices_for, sealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = choices_for(bytes);
    let mut program = Program::new(&choices);
    if program.open(&sealed(bytes)) {
        program.run();
    }
});
