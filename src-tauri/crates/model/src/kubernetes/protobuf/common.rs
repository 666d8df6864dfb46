//! The messages that several kinds have.

use super::wire::{Plain, Wire, list, messages, nonzero, quantity_map, text_map, texts};
use crate::kubernetes::{
    AnyObject, Condition, Conditions, LocalReference, ObjectMeta, ObjectReference, ResourceRequirements,
};
use crate::{Operator, Pairs, Requirement, Scalar, Selector, Time, timestamp};

messages! {
    partial_object_metadata: AnyObject { 1 metadata: object_meta; spec: _, status: _ }
    object_meta: ObjectMeta {
        1 name, 3 namespace, 5 uid, 7 generation: nonzero, 8 creation_timestamp, 9 deletion_timestamp: time_as_text,
        11 labels: text_map, 12 annotations: text_map, 13 owner_references: list(owner_reference), 14 finalizers: texts
    }
    owner_reference: ObjectReference { 1 kind, 3 name, 4 uid, 5 api_version, 6 controller; namespace: _ }
    local_reference: LocalReference { 1 name }
    condition: Condition { 1 name, 2 status, 4 last_transition_time, 5 reason, 6 message; time: _ }
    resource_requirements: ResourceRequirements { 1 limits: quantity_map, 2 requests: quantity_map }
    requirement: Requirement { 1 key, 2 operator, 3 values: requirement_value }
}

impl Plain for Operator {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        String::from_wire(value).map(|name| Self::named(&name))
    }
}

/// A pod's and a node's have the same numbers.
pub(super) fn conditions(Conditions(all): &mut Conditions, message: Wire<'_>) {
    list(condition)(all, message);
}

pub(super) fn label_selector(selector: &mut Selector, message: Wire<'_>) {
    let (mut labels, mut expressions) = (Pairs::default(), Vec::new());
    for (number, value) in message.fields() {
        match number {
            1 => text_map(&mut labels, value),
            2 => list(requirement)(&mut expressions, value),
            _ => {}
        }
    }
    *selector = Selector::from(&labels);
    selector.0.append(&mut expressions);
}

fn requirement_value(values: &mut Box<[Box<str>]>, value: Wire<'_>) {
    *values = std::mem::take(values).into_iter().chain(Plain::from_wire(value)).collect();
}

fn time_as_text(text: &mut Option<Scalar>, value: Wire<'_>) {
    *text = Time::from_wire(value).and_then(|time| time.0).map(|seconds| timestamp(seconds).into());
}
