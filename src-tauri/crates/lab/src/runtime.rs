//! The lab's own async runtime. Tests share a lab but each has its own runtime, so the lab cannot use theirs.

use std::sync::mpsc;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::error::{During, Result};

pub(crate) struct BackgroundRuntime {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl BackgroundRuntime {
    pub fn new() -> Result<Self> {
        let built = Builder::new_multi_thread().worker_threads(1).thread_name("lab").enable_all().build();
        let runtime = built.during("start its background thread")?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.handle.spawn(work);
    }

    /// Runs a future and blocks until it finishes. Unlike `block_on`, this may be called from inside another runtime.
    pub fn wait<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        self.spawn(async move {
            let _ = sender.send(work.await);
        });
        receiver.recv().during("finish its background work")?
    }
}

impl Drop for BackgroundRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
