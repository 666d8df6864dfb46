//! Passes on what a login plugin tells the user, as kubectl does.

use std::collections::HashMap;

use qd_connect::kubernetes::sign_ins;

use crate::output::sanitize;

/// Prints each plugin's standard error as it comes, until the process ends.
pub fn relay() {
    let (mut running, mut printed) = (sign_ins(), HashMap::<u32, String>::new());
    let print = async move {
        while running.changed().await.is_ok() {
            for sign_in in running.borrow_and_update().iter() {
                let text: String = sign_in.output.iter().map(|piece| &*piece.text).collect();
                let before = printed.insert(sign_in.id, text.clone()).unwrap_or_default();
                let lines: Vec<_> = text
                    .strip_prefix(&before)
                    .unwrap_or(&text)
                    .split('\n')
                    .map(|line| sanitize(line.trim_end_matches('\r')))
                    .collect();
                eprint!("{}", lines.join("\n"));
            }
        }
    };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().build().map(|runtime| runtime.block_on(print)));
}
