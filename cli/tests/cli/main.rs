//! The command, run as its users run it.

mod acquisition;
mod agreement;
mod analysis;
mod coach;
mod defaults;
mod export;
mod files;
mod generate;
mod learn;
mod linear;
#[cfg(feature = "english")]
mod listen;
mod majority;
mod paper;
mod prosody;
mod speakers;
mod tagger;
mod words;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder to work in, which holds a copy of `examples/data`.
struct Desk(tempfile::TempDir);

/// What one run printed, and its exit status.
#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn open() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for file in Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../examples/data")
            .read_dir()
            .unwrap()
            .flatten()
        {
            std::fs::copy(file.path(), desk.0.path().join(file.file_name())).unwrap();
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs `rankle` with arguments that are split at spaces, except between single quotes.
    fn run(&self, line: &str) -> Run {
        let pieces = line.split('\'').enumerate();
        let arguments = pieces.flat_map(|(index, piece)| {
            if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
        });
        let output = Command::new(env!("CARGO_BIN_EXE_rankle"))
            .args(arguments)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// What a run that must succeed prints.
    fn text(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.status, 0, "{line}: {}", run.err);
        run.out
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a run fails with `status`, prints no result, and says all of `words`.
    fn refuses(&self, line: &str, status: i32, words: &[&str]) {
        let run = self.run(line);
        assert!(
            run.status == status
                && run.out.is_empty()
                && words.iter().all(|word| run.err.contains(word)),
            "{line}: {run:?}"
        );
    }
}
