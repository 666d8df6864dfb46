//! The error of a stream that the API server would not open.

use crate::kubernetes::error::RequestError;
use crate::kubernetes::wording;
use crate::{Error, ErrorCode};

pub(super) fn stream_error(error: RequestError) -> Error {
    if wording::is_node_without_address(&error.body.message) {
        return Error::new(
            ErrorCode::Unsupported,
            "This pod's node has no kubelet to reach. On the lab's simulated nodes no container runs.",
        )
        .with_source(error.inner);
    }
    error.inner
}
