//! Showing that long work goes on.

use crate::embedded;
use indicatif::{ProgressBar, ProgressStyle};
use rankle_host::Watcher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long work goes on before the bar appears, and then between two drawings.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work` under a progress bar, which appears only on a terminal and only if the work is long.
/// Work that cannot tell how far it has come gets a spinner and a clock.
pub fn with_progress<T>(what: &str, work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let interrupt = embedded::interrupt().unwrap_or_default();
    // A total of 0 is not known.
    let (done, total) = (&AtomicU64::new(0), &AtomicU64::new(0));
    let bar = ProgressBar::no_length().with_message(what.to_owned());
    let (running, ended) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        if !bar.is_hidden() {
            scope.spawn(move || {
                let mut wait = DELAY;
                while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    draw(&bar, done.load(Relaxed), total.load(Relaxed));
                    wait = TICK;
                }
                bar.finish_and_clear();
            });
        }
        // Dropping this ends the drawing, even if the work unwinds.
        let _running = running;
        work(&|so_far, of| {
            interrupt.heed();
            done.store(so_far, Relaxed);
            total.store(of.unwrap_or(0), Relaxed);
        })
    });
    interrupt.heed();
    result
}

fn draw(bar: &ProgressBar, done: u64, total: u64) {
    let template = match done {
        _ if done < total => "{msg} {spinner} {wide_bar} {percent}%, {elapsed}",
        1.. if total == 0 => "{msg} {spinner} {human_pos}, {elapsed}",
        _ => "{msg} {spinner} {elapsed}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is sound"));
    bar.update(|state| {
        state.set_len(total);
        state.set_pos(done);
    });
}
