//! Events.

use serde::Deserialize;

use crate::kubernetes::{EVENT, GROUPED_EVENT, ObjectMeta, ObjectReference};
use crate::{KindId, Meta, Model, Owner, ResourceType, Stated, Time};

/// An Event of the core group.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub metadata: ObjectMeta,
    pub involved_object: ObjectReference,
    /// `Normal` or `Warning`.
    #[serde(rename = "type")]
    pub level: String,
    pub reason: String,
    pub message: String,
    pub count: Option<i64>,
    pub series: EventSeries,
    pub last_timestamp: Time,
    pub event_time: Time,
    pub source: EventSource,
    pub reporting_component: String,
}

/// Who reported an event, as older components record it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSource {
    pub component: String,
}

/// How often an event has repeated, as newer components record it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSeries {
    pub count: Option<i64>,
    pub last_observed_time: Time,
}

impl Model for Event {
    const TYPE: ResourceType = ResourceType::new(EVENT, "v1", "events", "Events").short_name("ev");
    type Summary = EventSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> EventSummary {
        EventSummary::new(&self)
    }
}

/// An event, with its old and new ways of counting folded into one.
#[derive(Debug)]
pub struct EventSummary {
    /// The object that it is about.
    pub subject: Owner,
    pub namespace: Box<str>,
    pub warning: bool,
    pub reason: Box<str>,
    pub message: Box<str>,
    pub count: i64,
    pub last_seen: Option<i64>,
    /// The component that reported it.
    pub reporter: Box<str>,
}

impl EventSummary {
    /// Takes the most recent of the event's times.
    pub fn new(event: &Event) -> Self {
        let subject = &event.involved_object;
        let times = [
            event.series.last_observed_time,
            event.last_timestamp,
            event.event_time,
            event.metadata.creation_timestamp,
        ];
        Self {
            subject: Owner {
                kind: KindId::kubernetes(&subject.api_version, &subject.kind),
                name: subject.name.as_str().into(),
                uid: subject.uid.as_str().into(),
            },
            namespace: subject.namespace.as_str().into(),
            warning: event.level == "Warning",
            reason: event.reason.as_str().into(),
            message: event.message.as_str().into(),
            count: event.series.count.or(event.count).unwrap_or(1),
            last_seen: times.into_iter().find_map(|time| time.0),
            reporter: event.reporting_component.stated().unwrap_or(&event.source.component).into(),
        }
    }

    /// Whether it is about this very object, and not an earlier namesake. Kubelets give a node's name as its uid.
    pub fn concerns(&self, kind: &KindId, object: &Meta) -> bool {
        let Owner { kind: own_kind, name, uid } = &self.subject;
        let same_one = uid.is_empty() || uid == name || object.uid.is_empty() || *uid == object.uid;
        own_kind.name() == kind.name() && *object.namespace == *self.namespace && object.name == *name && same_one
    }
}

/// An Event as `events.k8s.io` serves it: the same object, with other names for its fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupedEvent {
    pub metadata: ObjectMeta,
    pub regarding: ObjectReference,
    #[serde(rename = "type")]
    pub level: String,
    pub reason: String,
    pub note: String,
    pub deprecated_count: Option<i64>,
    pub series: EventSeries,
    pub deprecated_last_timestamp: Time,
    pub event_time: Time,
}

impl Model for GroupedEvent {
    const TYPE: ResourceType =
        ResourceType::new(GROUPED_EVENT, "events.k8s.io/v1", "events", "Events (events.k8s.io)").short_name("ev");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl From<GroupedEvent> for Event {
    fn from(event: GroupedEvent) -> Self {
        Self {
            metadata: event.metadata,
            involved_object: event.regarding,
            level: event.level,
            reason: event.reason,
            message: event.note,
            count: event.deprecated_count,
            series: event.series,
            last_timestamp: event.deprecated_last_timestamp,
            event_time: event.event_time,
            ..Self::default()
        }
    }
}
