//! Events.

use serde_json::Value;

use super::owner_cell;
use crate::kubernetes::EVENT;
use crate::registry::KindDef;
use crate::snapshot::Owner;
use crate::{Cell, Column, Entry, Health, Json, KindId, Row};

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
}

impl EventSummary {
    fn new(event: &Value) -> Self {
        let subject = event.at("involvedObject");
        let times = ["series.lastObservedTime", "lastTimestamp", "eventTime", "metadata.creationTimestamp"];
        Self {
            subject: Owner {
                kind: KindId::stated_by(subject).unwrap_or_default(),
                name: subject.text("name").into(),
                uid: subject.text("uid").into(),
            },
            namespace: subject.text("namespace").into(),
            warning: event.text("type") == "Warning",
            reason: event.text("reason").into(),
            message: event.text("message").into(),
            count: event.int("series.count").or(event.int("count")).unwrap_or(1),
            last_seen: times.into_iter().find_map(|field| event.time(field)),
        }
    }

    /// An earlier object of the same name keeps its events to itself. Kubelets give a node's name as its uid.
    pub fn concerns(&self, kind: &KindId, entry: &Entry) -> bool {
        let Owner { kind: own_kind, name, uid } = &self.subject;
        let same_one = uid.is_empty() || uid == name || entry.meta.uid.is_empty() || *uid == entry.meta.uid;
        own_kind.name() == kind.name() && entry.is_named(&self.namespace, name) && same_one
    }

    pub(super) fn status(&self) -> Cell {
        if self.warning { Cell::status(Health::Warning, "Warning") } else { Cell::status(Health::Neutral, "Normal") }
    }
}

pub(super) fn attach(kind: &mut KindDef) {
    if kind.info.id != EVENT {
        return;
    }
    kind.columns = vec![
        Column::number("Type"),
        Column::text("Reason"),
        Column::wide("Object"),
        Column::wide("Message"),
        Column::number("Count"),
        Column::number("Last seen"),
    ];
    kind.summary = Some(|event| Box::new(EventSummary::new(event)));
    kind.row = |event| {
        let event = EventSummary::new(event);
        Row::new([
            event.status(),
            Cell::text(event.reason),
            owner_cell(&event.subject, &event.namespace),
            Cell::text(event.message),
            Cell::Number(event.count),
            Cell::time(event.last_seen),
        ])
    };
}
