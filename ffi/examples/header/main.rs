//! Writes `include/rankle.h`, and from it the parts of the wrappers that mirror it.

mod wrappers;

use heck::{ToShoutySnakeCase, ToSnakeCase};
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ffi = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut header = Vec::new();
    let mut config = cbindgen::Config::from_root_or_default(ffi);
    config.after_includes = Some(version_macro()?);
    cbindgen::generate_with_config(ffi, config)?.write(&mut header);
    let pieces =
        str::from_utf8(&header)?.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_'));
    let header = without_rust_constants(&pieces.map(in_c_style).collect::<String>());
    for (file, text) in wrappers::files(&header) {
        std::fs::write(ffi.join("..").join(file), text)?;
    }
    Ok(std::fs::write(ffi.join("../include/rankle.h"), header)?)
}

/// Defines `RANKLE_VERSION` from the version in Cargo.toml.
fn version_macro() -> Result<String, std::num::ParseIntError> {
    let mut parts = env!("CARGO_PKG_VERSION").split('.').map(str::parse::<u32>);
    let version = parts.try_fold(0, |version, part| part.map(|part| 100 * version + part))?;
    Ok(format!(
        "\n// The version of this header: 10,000 times the major number, 100 times the minor, and the patch.\n\
         #define RANKLE_VERSION {version}"
    ))
}

/// cbindgen can put a prefix on a name, but cannot change its case.
fn in_c_style(piece: &str) -> String {
    let name = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
    let styled = match name.strip_prefix("Rankle") {
        Some(constant) if constant.starts_with("RANKLE_") => constant.to_owned(),
        Some(constant) if !constant.contains(char::is_lowercase) => {
            format!("RANKLE_{}", constant.to_shouty_snake_case())
        }
        Some(_) => name.to_snake_case(),
        None => name.to_owned(),
    };
    styled + &piece[name.len()..]
}

/// cbindgen writes the constants of a Rust type as macros that C cannot compile.
fn without_rust_constants(header: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for line in header.split_inclusive('\n') {
        if line.starts_with("#define rankle_") {
            while lines.pop_if(|comment| comment.starts_with("//")).is_some() {}
        } else if line != "\n" || lines.last() != Some(&"\n") {
            lines.push(line);
        }
    }
    lines.concat()
}
