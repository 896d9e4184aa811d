//! Reading files within the limit, and replacing them safely.

use super::{decode, limits};
use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

/// The bytes of a file, unless it is over [`limits::BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| failure("read", &error).in_file(path);
    let within_limit =
        |size| limits::check(size, limits::BYTES, "bytes").map_err(|error| error.in_file(path));
    let file = File::open(path).map_err(unreadable)?;
    let size = usize::try_from(file.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
    within_limit(size)?;
    // A pipe has no size until it has been read.
    let mut bytes = Vec::with_capacity(size);
    file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    within_limit(bytes.len())?;
    Ok(bytes)
}

/// The text of a file, as [`decode`] gives it.
pub fn read_text(path: &Path) -> Result<String> {
    read_with(path, |bytes| Ok(decode(bytes)?.into_owned()))
}

/// Parses a file's bytes, and names the file in any error.
pub(super) fn read_with<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    parse(&read_bytes(path)?).map_err(|error| error.in_file(path))
}

/// Writes a file whole or not at all.
///
/// A symbolic link is followed, and a file that exists keeps its permissions.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_whole(path, bytes.as_ref()).map_err(|error| failure("written", &error).in_file(path))
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // A device or a pipe, such as /dev/stdout, must stay what it is.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
    // Made like any new file, so that the umask decides who may read it.
    let mut draft = tempfile::Builder::new()
        .prefix(".rankle")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Whether two paths lead to one file, even through links.
#[cfg(unix)]
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| {
        fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
    };
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Whether two paths lead to one file.
#[cfg(not(unix))]
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

fn failure(verb: &str, error: &io::Error) -> Error {
    let (cause, mend) = match error.kind() {
        ErrorKind::NotFound => ("there is no such file or folder".into(), "check the path"),
        ErrorKind::IsADirectory => ("it is a folder".into(), "name a file in it"),
        ErrorKind::PermissionDenied => ("permission is denied".into(), "check its permissions"),
        _ => (error.to_string(), ""),
    };
    Error::input(format!("the file cannot be {verb}: {cause}"), mend)
}
