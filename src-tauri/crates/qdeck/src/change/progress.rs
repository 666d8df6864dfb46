//! One line on the terminal that says how far a review has come.

use std::io::{IsTerminal, stderr};
use std::pin::pin;
use std::time::Duration;

use qd_console::Console;
use tokio::time::sleep;

/// A review that is ready sooner shows no line at all.
const INTERVAL: Duration = Duration::from_millis(200);

/// Shows the line while `work` runs, and then wipes it.
pub async fn shown<T>(console: &Console, work: impl Future<Output = T>) -> T {
    if !stderr().is_terminal() {
        return work.await;
    }
    let (mut work, progress, mut width) = (pin!(work), console.changes.review_progress(), 0);
    loop {
        tokio::select! {
            done = &mut work => {
                if width > 0 {
                    eprint!("\r{:width$}\r", "");
                }
                return done;
            }
            () = sleep(INTERVAL) => {}
        }
        // A login plugin that is running has the terminal.
        if let Some(now) = progress.borrow().as_ref().filter(|_| qd_connect::kubernetes::sign_ins().borrow().is_empty())
        {
            let line = format!("{} (Ctrl+C cancels)", now.text);
            width = line.len().max(width);
            eprint!("\r{line:width$}\r");
        }
    }
}
