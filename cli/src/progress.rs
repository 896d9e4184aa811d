//! The progress bar for long commands.

use indicatif::{ProgressBar, ProgressStyle};
use rankle_host::{Watch, Watcher};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The delay before the bar appears, and the interval between redraws.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// How far the work has come. Another thread draws it.
#[derive(Default)]
struct Progress {
    stage: Mutex<&'static str>,
    done: AtomicU64,
    /// 0 if the total is not known.
    total: AtomicU64,
}

impl Watch for Progress {
    fn report(&self, done: u64, total: Option<u64>) {
        self.done.store(done, Relaxed);
        self.total.store(total.unwrap_or(0), Relaxed);
    }

    fn begin(&self, stage: &'static str) {
        *self.stage.lock().expect("no holder panics") = stage;
        self.report(0, None);
    }
}

/// Runs `work` under a progress bar, which appears only on a terminal and only if the work is long.
/// Work that cannot tell how far it has come gets a spinner and a clock.
pub fn with_progress<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let (progress, bar) = (&Progress::default(), ProgressBar::no_length());
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        if !bar.is_hidden() {
            scope.spawn(move || {
                let mut wait = DELAY;
                while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    draw(&bar, progress);
                    wait = TICK;
                }
                bar.finish_and_clear();
            });
        }
        // Dropping the sender ends the drawing, even if the work unwinds.
        let _running = running;
        work(progress)
    })
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    let (done, total) = (progress.done.load(Relaxed), progress.total.load(Relaxed));
    let template = match done {
        _ if done < total => "{msg} {spinner} {wide_bar} {percent}%, {elapsed}",
        1.. if total == 0 => "{msg} {spinner} {human_pos}, {elapsed}",
        _ => "{msg} {spinner} {elapsed}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is sound"));
    bar.set_message(*progress.stage.lock().expect("no holder panics"));
    bar.update(|state| {
        state.set_len(total);
        state.set_pos(done);
    });
}
