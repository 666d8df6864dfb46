//! What holds for every kind that a Kubernetes API server serves, built-in or custom.

use qd_model::kubernetes::ObjectMeta;
use qd_model::{NoteLevel, Object, Report};
use qd_spec::plan::{Plan, Write};
use qd_spec::{Api, Deletion, NameSyntax, RuleContext};

use super::{finalizers, ownership, propagation, rules};

pub(crate) struct KubernetesApi;

impl Api for KubernetesApi {
    fn rules(object: &Object, name_syntax: NameSyntax, schema_checked: bool, report: &mut Report) {
        propagation::rules::check(&object.value, report);
        if schema_checked {
            rules::metadata::check(object, name_syntax, report);
        }
    }

    fn update_rules(object: &Object, context: &RuleContext, report: &mut Report) {
        rules::updates::check(object, context, report);
    }

    /// Says who else manages the object, and what holds up a delete.
    fn plan(write: &Write, deletion: &Deletion, plan: &mut Plan) {
        let Some(before) = write.before.filter(|_| write.live && write.action.is_none()) else { return };
        let metadata = ObjectMeta::of(before);
        if metadata.is_deleting() && !write.is_delete() {
            return finalizers::explain_removal(write, plan);
        }
        ownership::explain(before, &metadata, write.after, write.step, plan);
        if write.is_delete() {
            return explain_finalizers(&metadata, plan);
        }

        if let Some(owner) = deletion.replacer(&metadata) {
            plan.note(
                NoteLevel::Warning,
                format!("{owner} controls this object. The change lasts only until it is replaced."),
            );
        }
    }
}

fn explain_finalizers(metadata: &ObjectMeta, plan: &mut Plan) {
    if !metadata.finalizers.is_empty() {
        let finalizers = metadata.finalizers.join(", ");
        plan.note(NoteLevel::Info, format!("It stays until its finalizers are removed: {finalizers}."));
    }
}
