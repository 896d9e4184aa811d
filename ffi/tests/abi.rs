//! Compiles `abi.c` against the header and the library, and runs it.

use std::path::Path;
use std::process::Command;

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[cfg(unix)]
fn a_c_program_gets_results_and_statuses() {
    let (ffi, temporary) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let (target, program) = (temporary.parent().unwrap(), temporary.join("abi"));
    // Cargo builds no static library for a test.
    run(Command::new(env!("CARGO")).current_dir(ffi).args(["build", "--target-dir"]).arg(target));
    run(Command::new("cc")
        .current_dir(ffi)
        .args([
            "-std=c99",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pedantic",
            "-I../include",
            "tests/abi.c",
        ])
        .arg(concat!(
            "-DCRATE_VERSION=",
            env!("CARGO_PKG_VERSION_MAJOR"),
            "*10000+",
            env!("CARGO_PKG_VERSION_MINOR"),
            "*100+",
            env!("CARGO_PKG_VERSION_PATCH")
        ))
        .arg(target.join("debug/librankle_ffi.a"))
        .args(["-lm", "-lpthread", "-ldl", "-o"])
        .arg(&program));
    run(&mut Command::new(program));
}
