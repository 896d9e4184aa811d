//! Statuses, their messages, and the version.

use core::ffi::c_char;
use rankle::{Error, Result};

/// `RANKLE_OK`, or a `rankle_error`.
pub type Status = u32;

/// The status of a call that succeeded.
pub const RANKLE_OK: Status = 0;

/// A sentinel index that means "none".
pub const RANKLE_NONE: u32 = 0xFFFF_FFFF;

const fn number(digits: &str) -> u32 {
    match u32::from_str_radix(digits, 10) {
        Ok(number) => number,
        Err(_) => 0,
    }
}

/// The library's version, 10000 × major + 100 × minor + patch. Compare it with the header's `RANKLE_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_version() -> u32 {
    const {
        10_000 * number(env!("CARGO_PKG_VERSION_MAJOR"))
            + 100 * number(env!("CARGO_PKG_VERSION_MINOR"))
            + number(env!("CARGO_PKG_VERSION_PATCH"))
    }
}

/// Runs the body of an exported function.
#[inline(always)]
pub(crate) fn status(body: impl FnOnce() -> Result<()>) -> Status {
    body().map_or_else(|error| error as Status, |()| RANKLE_OK)
}

/// Runs the body of an exported function that has one result, and writes that to `result`. The
/// pointer is checked first, so that a call with a null one changes nothing.
#[inline(always)]
pub(crate) unsafe fn give<T>(result: *mut T, body: impl FnOnce() -> Result<T>) -> Status {
    status(|| {
        crate::memory::result(result)?.write(body()?);
        Ok(())
    })
}

/// The cause of a status and its remedy, in English. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_message(status: Status) -> *const c_char {
    match bytemuck::checked::try_cast::<Status, Error>(status) {
        Ok(error) => error.message(),
        Err(_) if status == RANKLE_OK => c"no error",
        Err(_) => c"this is not a status",
    }
    .as_ptr()
}
