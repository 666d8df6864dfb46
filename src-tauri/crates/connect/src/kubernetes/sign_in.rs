//! The login plugins that are running, and what they have to tell the user, such as a device code.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use qd_model::invisible::without_escapes;
use regex::Regex;
use serde::Serialize;
use specta::Type;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::watch;

use crate::program::tail;

/// How many bytes of a plugin's latest output are kept.
const KEPT: usize = 8 << 10;

static RUNNING: LazyLock<watch::Sender<Vec<SignIn>>> = LazyLock::new(watch::Sender::default);
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s<>"']*[^\s<>"'.,;:)]"#).expect("a valid pattern"));

/// A login plugin that has not finished.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SignIn {
    pub id: u32,
    pub program: String,
    /// What it has written to standard error.
    pub output: Vec<SignInText>,
}

/// A piece of a plugin's output.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SignInText {
    pub text: String,
    pub link: bool,
}

/// Follows the plugins that are running, for any connection.
pub fn sign_ins() -> watch::Receiver<Vec<SignIn>> {
    RUNNING.subscribe()
}

/// Stops a plugin. Its sign-in fails, and is repeated only on request.
pub fn cancel_sign_in(id: u32) {
    RUNNING.send_modify(|all| all.retain(|own| own.id != id));
}

/// One run of a plugin, listed until this is dropped.
pub(super) struct Listed {
    id: u32,
    written: Arc<Mutex<Vec<u8>>>,
}

impl Listed {
    pub fn new(program: &str) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        RUNNING.send_modify(|all| all.push(SignIn { id, program: program.to_owned(), output: Vec::new() }));
        Self { id, written: Arc::default() }
    }

    /// Shows what comes from `stderr`, until it is closed. That may be long after the plugin has ended.
    pub fn show<R: AsyncRead + Unpin>(&self, mut stderr: R) -> impl Future<Output = ()> + use<R> {
        let (id, written) = (self.id, self.written.clone());
        async move {
            let mut piece = [0; 1024];
            while let Ok(length @ 1..) = stderr.read(&mut piece).await {
                let mut written = written.lock();
                written.extend(&piece[..length]);
                let excess = written.len().saturating_sub(KEPT);
                written.drain(..excess);
                RUNNING.send_if_modified(|all| {
                    let own = all.iter_mut().find(|own| own.id == id);
                    own.map(|own| own.output = pieces(&String::from_utf8_lossy(&written))).is_some()
                });
            }
        }
    }

    pub async fn cancelled(&self) {
        sign_ins().wait_for(|all| all.iter().all(|own| own.id != self.id)).await.ok();
    }

    pub fn last_words(&self) -> String {
        without_escapes(&tail(&self.written.lock())).into_owned()
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        cancel_sign_in(self.id);
    }
}

fn pieces(output: &str) -> Vec<SignInText> {
    let output = without_escapes(output);
    let mut links = LINK.find_iter(&output);
    let piece = |text: &str, link| SignInText { text: text.to_owned(), link };
    let all = LINK
        .split(&output)
        .flat_map(|text| [Some(piece(text, false)), links.next().map(|it| piece(it.as_str(), true))]);
    all.flatten().filter(|piece| !piece.text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn web_addresses_become_links_without_their_punctuation() {
        let shown = pieces("Open \x1b[1mhttps://login.test/device?a=1\x1b[0m, not file:///etc.");
        let shown: Vec<_> = shown.iter().map(|piece| (&*piece.text, piece.link)).collect();
        assert_eq!(shown, [("Open ", false), ("https://login.test/device?a=1", true), (", not file:///etc.", false)]);
    }
}
