//! Telling the page how far a command has come.

use rankle_host::Watch;
use serde_json::{Value as Json, json};
use std::io::Write;
use std::sync::Mutex;

/// The least time between two reports.
const SECONDS_APART: f64 = 0.1;

/// Writes each report to standard error, as a line of JSON. It never cancels: the page ends the whole worker instead.
#[derive(Default)]
pub struct Progress {
    /// When the last report was written.
    reported: Mutex<f64>,
}

fn tell(report: &Json) {
    _ = std::io::stderr().write_all(format!("{report}\n").as_bytes());
}

impl Watch for Progress {
    fn report(&self, done: u64, total: Option<u64>) {
        let (now, mut reported) = (self.now(), self.reported.lock().expect("there is one thread"));
        if now - *reported >= SECONDS_APART {
            *reported = now;
            tell(&json!({ "done": done, "total": total }));
        }
    }

    fn begin(&self, stage: &'static str) {
        tell(&json!({ "stage": stage, "done": 0, "total": null }));
    }
}
