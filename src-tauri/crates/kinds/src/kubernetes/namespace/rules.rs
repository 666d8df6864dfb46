//! What the API server refuses in a Namespace.

use crate::kubernetes::rules::Field;
use crate::kubernetes::rules::metadata::standard_finalizer;
use crate::kubernetes::rules::syntax::Syntax;

pub(super) fn check(namespace: &Field) {
    namespace.each("spec.finalizers", Syntax::QualifiedName);
    namespace.items("spec.finalizers").iter().for_each(standard_finalizer);
    for (key, level) in namespace.pairs("metadata.labels") {
        if matches!(key.strip_prefix("pod-security.kubernetes.io/"), Some("enforce" | "audit" | "warn")) {
            level.among(&["privileged", "baseline", "restricted"]);
        }
    }
}
