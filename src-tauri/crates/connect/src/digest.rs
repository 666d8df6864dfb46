//! Digests that are stored, and so must stay the same from one release to the next.

use aws_lc_rs::digest::{SHA256, digest};

/// SHA-256, in hexadecimal.
pub(crate) fn hex_digest(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}
