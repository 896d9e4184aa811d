//! The file system: reading a file within the size limit, and replacing one atomically.

mod guard;

pub use guard::{Guard, Product, check_name};

use crate::{Error, Result, limits};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

/// The prefix and suffix of a temporary file's name, with random characters between them.
const DRAFT: [&str; 2] = [".rankle", ".draft"];

/// Read-locked while a temporary file exists. [`between_writes`] write-locks it to wait for all writers.
static WRITING: RwLock<()> = RwLock::new(());

/// The bytes of a file, or of standard input for `-`, unless it is over [`limits::BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| failure("read", &error).in_file(path);
    let within_limit =
        |size| limits::check(size, limits::BYTES, "bytes").map_err(|error| error.in_file(path));
    let (source, size): (Box<dyn Read>, _) = if is_stdin(path) {
        guard::before_reading(path)?;
        (Box::new(io::stdin()), 0)
    } else {
        let file = open(path)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), usize::try_from(size).unwrap_or(usize::MAX))
    };
    within_limit(size)?;
    // A pipe has no size until it has been read.
    let mut bytes = Vec::with_capacity(size);
    source.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    within_limit(bytes.len())?;
    Ok(bytes)
}

/// Opens a file for reading.
pub(crate) fn open(path: &Path) -> Result<File> {
    guard::before_reading(path)?;
    File::open(path).map_err(|error| failure("read", &error).in_file(path))
}

/// Creates `folder` and any missing parent folders.
pub fn make_folder(folder: &Path) -> Result<()> {
    let failure = |error| Error::input(format!("the folder cannot be made: {error}"), "");
    fs::create_dir_all(folder).map_err(|error| failure(error).in_file(folder))
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes a file atomically, by renaming a temporary file over it.
///
/// A symbolic link is followed, and an existing file keeps its permissions.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    guard::before_writing(path)?;
    write_whole(path, bytes.as_ref()).map_err(|error| failure("written", &error).in_file(path))
}

/// Runs `end` while no [`replace`] is in progress, so that exiting in `end` leaves no temporary file.
pub fn between_writes<T>(end: impl FnOnce() -> T) -> T {
    let _alone = WRITING.write().unwrap_or_else(PoisonError::into_inner);
    end()
}

/// Checks that [`replace`] could write to `path`, without changing the file.
fn check_writable(path: &Path) -> Result<()> {
    let _writing = WRITING.read();
    let probe = |(_, folder)| tempfile::tempfile_in::<PathBuf>(folder).map(drop);
    target(path)
        .and_then(|target| target.map_or(Ok(()), probe))
        .map_err(|error| failure("written", &error).in_file(path))
}

/// Whether writing to these two paths would replace one file, which need not exist yet.
fn is_same_target(one: &Path, other: &Path) -> bool {
    let resolved = |path| {
        let (file, folder) = target(path).ok()??;
        Some(fs::canonicalize(folder).ok()?.join(file.file_name()?))
    };
    one == other || resolved(one).is_some_and(|one| Some(one) == resolved(other))
}

/// Resolves `path` to (file, parent folder). `None` for a device or a pipe, such as /dev/stdout.
fn target(path: &Path) -> io::Result<Option<(PathBuf, PathBuf)>> {
    let target = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Ok(_) => fs::canonicalize(path)?,
        Err(error)
            if error.kind() != ErrorKind::NotFound || path.to_string_lossy().ends_with('/') =>
        {
            return Err(error);
        }
        Err(_) => std::path::absolute(path)?,
    };
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?.to_owned();
    Ok(Some((target, folder)))
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some((target, folder)) = target(path)? else { return fs::write(path, bytes) };
    let _writing = WRITING.read();
    remove_abandoned_drafts(&folder);
    let mut draft =
        tempfile::Builder::new().prefix(DRAFT[0]).suffix(DRAFT[1]).make_in(folder, create_draft)?;
    if let Ok(old) = fs::metadata(&target) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Makes a temporary file like any new file, so that the umask decides who may read it. It stays
/// locked until its writer closes it or dies.
fn create_draft(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Where the file system has no locks, `try_lock` fails too, and no draft is removed.
    _ = file.lock();
    // Another writer may have deleted the file before the lock. `AlreadyExists` makes `tempfile` retry.
    if path.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

/// Removes the temporary files of writers that were killed: those that nobody has locked.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        if name.to_str().is_some_and(|name| name.starts_with(DRAFT[0]) && name.ends_with(DRAFT[1]))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && guard::before_writing(&path).is_ok()
            && let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(path);
        }
    }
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
    let cause = format!("the file cannot be {verb}: {cause}");
    Error { io: Some(error.kind()), ..Error::input(cause, mend) }
}
