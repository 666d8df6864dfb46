//! The messages of an event.

use super::common::object_meta;
use super::wire::{messages, nonzero};
use crate::kubernetes::{Event, EventSeries, EventSource, ObjectReference};

messages! {
    event: Event {
        1 metadata: object_meta, 2 involved_object: object_reference, 3 reason, 4 message, 5 source: event_source,
        7 last_timestamp, 8 count: nonzero, 9 level, 10 event_time, 11 series: event_series, 14 reporting_component
    }
    object_reference: ObjectReference { 1 kind, 2 namespace, 3 name, 4 uid, 5 api_version; controller: _ }
    event_source: EventSource { 1 component }
    event_series: EventSeries { 1 count: nonzero, 2 last_observed_time }
}
