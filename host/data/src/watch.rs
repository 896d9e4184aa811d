//! What long work needs from a front end: somewhere to report progress, a way to be cancelled, and
//! a clock.

use crate::{Error, Result};
use std::sync::LazyLock;
use std::time::Instant;

/// Callbacks for progress, cancellation and time. A closure `|done, total| …` is a progress-only `Watch`.
pub trait Watch: Sync {
    /// Called when `done` units of work are finished, out of `total` if that is known.
    fn report(&self, done: u64, total: Option<u64>);

    /// Called when a new stage begins, such as `reading` or `learning`.
    fn begin(&self, _stage: &'static str) {}

    /// Whether to stop. Polled several times a second; if true, the work fails with [`Error::cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }

    /// The seconds since any fixed moment. WebAssembly has no system clock, so a front end there
    /// must override this.
    fn now(&self) -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64()
    }
}

/// A borrowed [`Watch`] trait object.
pub type Watcher<'a> = &'a (dyn Watch + 'a);

impl<F: Fn(u64, Option<u64>) + Sync> Watch for F {
    fn report(&self, done: u64, total: Option<u64>) {
        self(done, total);
    }
}

impl dyn Watch + '_ {
    /// Fails if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Reports progress, and fails if the work has been cancelled.
    pub fn progress(&self, done: u64, total: Option<u64>) -> Result<()> {
        self.report(done, total);
        self.check()
    }

    /// Starts to time some work.
    pub fn stopwatch(&self) -> Stopwatch<'_> {
        Stopwatch { clock: self, start: self.now() }
    }
}

/// The watcher of a subtask: it can be cancelled, but its progress is not shown.
pub struct Quiet<'a>(pub Watcher<'a>);

impl Watch for Quiet<'_> {
    fn report(&self, _: u64, _: Option<u64>) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn now(&self) -> f64 {
        self.0.now()
    }
}

/// Times work by a watcher's clock.
pub struct Stopwatch<'a> {
    clock: Watcher<'a>,
    start: f64,
}

impl Stopwatch<'_> {
    /// The seconds since it was started.
    pub fn seconds(&self) -> f64 {
        self.clock.now() - self.start
    }
}
