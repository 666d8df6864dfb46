//! Snapshots and transitions from YAML, for tests.

use qd_model::{Object, Snapshot};

use crate::{ObjectChange, Transition};

pub fn objects(yaml: &str) -> Vec<Object> {
    qd_manifest::read(yaml).unwrap().into_iter().map(|it| Object::from_document(it.value).unwrap()).collect()
}

/// A live cluster that holds `stored`, to which `written` is applied and from which `deleted` is deleted.
pub fn transition(stored: &str, written: &str, deleted: &str) -> Transition {
    let stored = objects(stored);
    let old = |object: &Object| stored.iter().find(|it| it.kind == object.kind && it.key == object.key).cloned();
    let writes = objects(written).into_iter().filter_map(|object| ObjectChange::new(old(&object), Some(object)));
    let deletes = objects(deleted).into_iter().filter_map(|object| ObjectChange::new(old(&object), None));
    Transition::new(&Snapshot::of(&stored), writes.chain(deletes).collect(), true)
}
