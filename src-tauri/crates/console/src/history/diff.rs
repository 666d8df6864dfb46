//! The two texts that a difference is drawn from, with secrets masked.

use std::time::Duration;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::helm::{RELEASE, Request};
use qd_model::kubernetes::removes_pod;
use qd_model::step::{Body, Operation, Step};
use qd_model::{editable, from_value, masked, portable, secret_fields};
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use specta::Type;

const ASSIGNED: &str = "(assigned on apply)";

/// A side is empty where the object does not exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct StepDiff {
    pub before: String,
    pub after: String,
}

impl StepDiff {
    /// `answer` is the object as the server has it, or would have it, after the step.
    pub(crate) fn new(step: &Step, answer: Option<&Value>, live: bool) -> Self {
        let (kind, before, sent) = (&step.kind, step.operation.before(), step.operation.body());
        if let Operation::Action { name, arguments, .. } = &step.operation {
            if *kind == RELEASE {
                let [before, after] = from_value::<Request>(arguments).difference;
                return Self { before, after };
            }
            let shown = (!removes_pod(name) && !arguments.is_null())
                .then(|| qd_manifest::write(&masked(kind, arguments, None)));
            return Self { before: String::new(), after: shown.unwrap_or_default() };
        }
        if !live && before.iter().chain(&sent).all(|body| secret_fields(kind, &body.value).is_empty()) {
            let text = |body: &Body| body.text.clone().unwrap_or_else(|| qd_manifest::write(&body.value));
            return Self { before: before.map(text).unwrap_or_default(), after: sent.map(text).unwrap_or_default() };
        }

        let before = before.map(|body| editable(&body.value));
        let after = sent.map(|sent| match answer {
            // The names and addresses that a dry run makes up are not those that the object will get.
            Some(answer) if before.is_none() => {
                let mut shown = with_missing(portable(kind, answer), &editable(&sent.value));
                let ports = (0..shown.list("spec.ports").len())
                    .map(|port| FieldPath::of("spec.ports").index(port).key("nodePort"));
                for made_up in
                    ports.chain([FieldPath::of("metadata.name")]).filter(|path| path.get(&sent.value).is_none())
                {
                    if made_up.get(&shown).is_some() {
                        Edit::set(made_up, ASSIGNED).apply_to(&mut shown).ok();
                    }
                }
                shown
            }
            _ => editable(answer.unwrap_or(&sent.value)),
        });
        let after = after.map(|mut after| {
            for assignment in &step.assigned {
                Edit::set(assignment.to.clone(), ASSIGNED).apply_to(&mut after).ok();
            }
            qd_manifest::write(&masked(kind, &after, before.as_ref()))
        });
        let before = before.map(|before| qd_manifest::write(&masked(kind, &before, None)));
        Self { before: before.unwrap_or_default(), after: after.unwrap_or_default() }
    }

    /// How many lines it adds and removes.
    pub(crate) fn changed_lines(&self) -> (u32, u32) {
        let diff = TextDiff::configure().timeout(Duration::from_millis(100)).diff_lines(&self.before, &self.after);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count() as u32;
        (count(ChangeTag::Insert), count(ChangeTag::Delete))
    }
}

/// Adds to `answer` the fields that only `sent` has. Its lists are kept, with whatever a webhook added to them.
fn with_missing(mut answer: Value, sent: &Value) -> Value {
    if let (Value::Object(fields), Value::Object(sent)) = (&mut answer, sent) {
        for (key, value) in sent.iter().filter(|(_, value)| !value.is_null()) {
            let own = fields.entry(key).or_insert_with(|| value.clone());
            *own = with_missing(own.take(), value);
        }
    }
    answer
}
