//! How far the checking of a change has come.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::Serialize;
use specta::Type;
use tokio::sync::watch;

/// What a review that is not ready yet is waiting for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct ReviewProgress {
    /// Identifies this checking, to cancel it.
    pub serial: u32,
    pub text: String,
    pub percent: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Connecting,
    Reading { done: usize, total: usize },
    DryRuns { done: usize, total: usize },
    Consequences,
}

/// Reports one checking's progress, and withdraws it when dropped.
pub(super) struct Progress {
    pub serial: u32,
    shown: watch::Sender<Option<ReviewProgress>>,
}

impl Progress {
    pub fn start(shown: watch::Sender<Option<ReviewProgress>>) -> Self {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let progress = Self { serial: STARTED.fetch_add(1, Ordering::Relaxed), shown };
        progress.report(Stage::Connecting);
        progress
    }

    pub fn report(&self, stage: Stage) {
        let (text, percent) = match stage {
            Stage::Connecting => ("Preparing".to_owned(), 0),
            Stage::Reading { done, total } => (format!("Reading objects: {done} of {total}"), 50 * done / total.max(1)),
            Stage::DryRuns { done, total } => {
                (format!("Trying steps: {done} of {total}"), 50 + 30 * done / total.max(1))
            }
            Stage::Consequences => ("Working out what follows".to_owned(), 80),
        };
        let now = ReviewProgress { serial: self.serial, text, percent: percent as u32 };
        self.shown.send_if_modified(|shown| {
            // The latest checking is the one on screen, and its bar never goes back.
            let is_news = shown.as_ref().is_none_or(|it| (it.serial, it.percent) <= (now.serial, now.percent));
            if is_news {
                *shown = Some(now);
            }
            is_news
        });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.shown.send_if_modified(|shown| shown.take_if(|it| it.serial == self.serial).is_some());
    }
}
