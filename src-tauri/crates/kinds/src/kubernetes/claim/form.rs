//! The form of a claim, and the text that a new one starts as.

use qd_spec::form::*;

use crate::kubernetes::forms::volumes::claim_spec;
use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

pub(super) fn form() -> Form {
    Form::new([section("Basics", [identity(true)]), section("Storage", [claim_spec()]), labels_and_annotations()])
}

pub(super) fn blank(namespace: &str) -> String {
    let rest = "spec:\n  accessModes:\n    - ReadWriteOnce\n  resources:\n    requests:\n      storage: 1Gi\n";
    metadata::blank("v1", "PersistentVolumeClaim", namespace, rest)
}
