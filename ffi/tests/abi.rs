//! Compiles each program in `c/` against the header and the library, and runs it.
//! `tests/system/test_memory.py` runs them under Valgrind.
#![cfg(unix)]

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

const FFI: &str = env!("CARGO_MANIFEST_DIR");

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn programs() -> impl Iterator<Item = PathBuf> {
    let files = std::fs::read_dir(Path::new(FFI).join("tests/c")).unwrap();
    files.map(|file| file.unwrap().path()).filter(|file| file.extension().unwrap() == "c")
}

fn compiler() -> Command {
    let mut cc = Command::new("cc");
    cc.current_dir(FFI).args("-std=c99 -Wall -Wextra -Werror -pedantic -I../include".split(' '));
    cc
}

#[test]
fn c_programs_get_results_and_statuses() {
    let temporary = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let target = temporary.parent().unwrap();
    // Cargo builds no static library for a test.
    run(Command::new(env!("CARGO")).current_dir(FFI).args(["build", "--target-dir"]).arg(target));
    for source in programs() {
        let program = temporary.join(source.file_stem().unwrap());
        let library = target.join("debug/librankle_ffi.a");
        run(compiler()
            .args([source, library])
            .args(["-lm", "-lpthread", "-ldl", "-o"])
            .arg(&program));
        run(Command::new(program).current_dir(Path::new(FFI).join("../host/tests/samples/1")));
    }
}

#[test]
fn the_header_has_the_version_of_the_crate() {
    let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
    let version = parts.fold(0, |version, part| 100 * version + part);
    let definition = format!("#define RANKLE_VERSION {version}\n");
    assert!(include_str!("../../include/rankle.h").contains(&definition));
}

/// Each of rankle's names that a parenthesis follows.
fn functions(code: &str) -> HashSet<&str> {
    let names = code.split('(').filter_map(|code| {
        code.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
    });
    names.filter(|name| name.starts_with("rankle_")).collect()
}

#[test]
fn every_exported_function_is_called_by_some_program() {
    let preprocessed = |file: &Path| run(compiler().args(["-E", "-P"]).arg(file));
    let header = preprocessed(Path::new("../include/rankle.h"));
    let declarations: HashSet<&str> = header.lines().collect();
    let code: String = programs().map(|source| preprocessed(&source)).collect();
    let calls: Vec<&str> = code.lines().filter(|line| !declarations.contains(line)).collect();
    let (exported, calls) = (functions(&header), calls.join("\n"));
    let uncalled = &exported - &functions(&calls);
    assert!(exported.len() > 100 && uncalled.is_empty(), "no test calls {uncalled:?}");
}
