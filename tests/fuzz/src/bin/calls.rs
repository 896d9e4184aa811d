//! Any sequence of C calls, on one of the packs that scripts/reference.py writes.
#![no_main]

use rankle_fuzz::Program;
use std::sync::LazyLock;

static PACKS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = std::env::var("RANKLE_REFERENCE").expect("scripts/fuzz sets RANKLE_REFERENCE");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "pack"));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&pack, choices)) = bytes.split_first() {
        let mut program = Program::new(choices);
        assert!(program.open(&PACKS[usize::from(pack) % PACKS.len()]));
        program.run();
    }
});
