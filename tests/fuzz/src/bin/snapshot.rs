//! Any bytes as a snapshot, with a valid checksum. One that opens is then used and carried over.
#![no_main]

use rankle_fuzz::{Program, choices_for, sealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = choices_for(bytes);
    let mut program = Program::new(&choices);
    if program.resume(&sealed(bytes)) {
        program.run();
    }
});
