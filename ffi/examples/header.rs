//! Writes `include/rankle.h`.

use heck::{ToShoutySnakeCase, ToSnakeCase};
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ffi = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut header = Vec::new();
    cbindgen::generate(ffi)?.write(&mut header);
    let pieces =
        str::from_utf8(&header)?.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_'));
    Ok(std::fs::write(ffi.join("../include/rankle.h"), pieces.map(in_c_style).collect::<String>())?)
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

/// cbindgen writes a struct's Rust constants after it, as macros that C cannot use.
fn without_associated_constants(item: &str) -> String {
    match item
        .find("\n} ")
        .filter(|_| item.contains("\n#define ") && item.contains("typedef struct"))
    {
        Some(end) => {
            item[..end].to_owned()
                + item[end..].split_inclusive(';').next().unwrap_or_default()
                + "\n\n"
        }
        None => item.to_owned(),
    }
}
