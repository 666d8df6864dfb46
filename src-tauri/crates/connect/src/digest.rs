//! Digests that are stored, and so must stay the same from one release to the next.

use aws_lc_rs::digest::{SHA256, digest};

/// SHA-256, in hexadecimal.
pub(crate) fn hex_digest(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
