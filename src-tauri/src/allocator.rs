//! The app's memory allocator.

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RETURN_INTERVAL: Duration = Duration::from_secs(2);

/// mimalloc gives freed memory back to the system only while it allocates, so an idle window would stay at its peak.
pub async fn return_freed_memory() {
    loop {
        tokio::time::sleep(RETURN_INTERVAL).await;
        mimalloc::collect(true);
    }
}
