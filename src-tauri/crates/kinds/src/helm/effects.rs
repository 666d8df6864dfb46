//! What Helm makes of each live object as it takes a release from one manifest to another.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::managers::ManagedFields;
use qd_model::step::Step;
use qd_model::{Object, Snapshot};
use qd_spec::AnyKind;
use qd_spec::plan::{Plan, Planned, Write, merge, overlay};
use qd_spec::schema::Schema;
use serde_json::{Value, json};

const RELEASE_NAME: &str = "meta.helm.sh/release-name";

/// The object as Helm sends it: marked as the release's own, and without the nulls that templates leave.
pub fn marked(object: &Value, release: &str, namespace: &str) -> Value {
    let marks = json!({"metadata": {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {RELEASE_NAME: release, "meta.helm.sh/release-namespace": namespace},
    }});
    overlay(&overlay(&Value::Null, object, None), &marks, None)
}

/// The live object once it has lost what only `old` states, and gained what `new` changes. With `resets`, whatever
/// else `new` states is put back too, should someone have changed it.
pub fn updated(old: &Value, new: &Value, live: &Value, schema: Option<Schema>, resets: bool) -> Value {
    let merged = merge(old, new, live, schema, &mut |_| true);
    if resets { merge(&json!({}), new, &merged, schema, &mut |_| true) } else { merged }
}

/// The object's `helm.sh/resource-policy`.
pub fn resource_policy(object: &Value) -> Option<&str> {
    object.at("metadata.annotations").get("helm.sh/resource-policy")?.as_str()
}

/// The fields that an update takes from managers other than Helm, by manager.
pub fn overwritten(before: &Value, after: &Value) -> Vec<(String, Vec<FieldPath>)> {
    let others = ManagedFields::of(before).into_iter().filter(|it| it.manager != "helm" && it.subresource != "status");
    let taken = others.map(|entry| {
        let changed = entry.fields().changes(before, after).into_iter().filter(|(_, is_removed)| !is_removed);
        (entry.manager, changed.map(|(path, _)| path).collect::<Vec<_>>())
    });
    taken.filter(|(_, paths)| !paths.is_empty()).collect()
}

/// A write of Helm's with what its kind says of it. Writes that the kind would add are left out, as Helm makes none.
pub fn planned(kind: &dyn AnyKind, step: Step, snapshot: &Snapshot, alongside: &[Object]) -> Planned {
    // With these, the kind would warn that the change goes behind Helm's back.
    let marks = [FieldPath::of("metadata.managedFields"), FieldPath::of("metadata.annotations").key(RELEASE_NAME)];
    let unmarked = |object: &Value| {
        let mut object = object.clone();
        for path in marks.clone() {
            Edit::Remove { path }.apply_to(&mut object).ok();
        }
        object
    };
    let [before, after] = [step.operation.before(), step.operation.body()].map(|body| Some(unmarked(&body?.value)));
    let write = Write {
        step: &step,
        connection: &step.connection,
        kind: &step.kind,
        key: step.operation.key(),
        before: before.as_ref(),
        after: after.as_ref(),
        action: None,
        snapshot,
        alongside,
        live: true,
    };
    let mut plan = Plan::new(&step.connection);
    kind.plan(&write, &mut plan);
    Planned::effect(step, plan.notes, plan.confirmation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_drops_what_left_the_chart_and_keeps_what_others_added() {
        let (old, new) = (json!({"a": 1, "gone": 1, "same": 1}), json!({"a": 2, "same": 1}));
        let live = json!({"a": 1, "gone": 1, "same": 5, "theirs": 1});
        assert_eq!(updated(&old, &new, &live, None, true), json!({"a": 2, "same": 1, "theirs": 1}));
        assert_eq!(updated(&old, &new, &live, None, false), json!({"a": 2, "same": 5, "theirs": 1}));
    }
}
