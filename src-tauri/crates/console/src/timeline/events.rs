//! The cluster's events, as lines of a timeline.

use qd_model::kubernetes::{EVENT, Event};
use qd_model::{Health, Incomplete, Snapshot, Stated};

use super::item::{Items, TimelineItem, TimelineSource};
use super::scope::Scope;

pub(super) fn add(snapshot: &Snapshot, scope: &Scope, items: &mut Items, gaps: &mut Vec<Incomplete>) {
    for entry in snapshot.seen_as_asked(EVENT).reporting(|gap| gaps.push(gap)).iter() {
        let Some(event) = entry.summary::<Event>() else { continue };
        let (kind, namespace, name) = (&event.subject.kind, &*event.namespace, &*event.subject.name);
        let Some(time) = event.last_seen.filter(|_| scope.includes(kind, namespace, name)) else { continue };
        items.add(time, nanoseconds(&entry.meta.name).unwrap_or_default(), || {
            let times = if event.count > 1 { format!(" ({} times)", event.count) } else { String::new() };
            let (id, title) = (format!("event {}", entry.key), format!("{}{times}", event.reason));
            TimelineItem {
                health: if event.warning { Health::Warning } else { Health::Neutral },
                detail: event.message.to_string(),
                by: Vec::from_iter(event.reporter.stated().map(str::to_owned)),
                ..TimelineItem::new(TimelineSource::Event, id, title, kind, namespace, name)
            }
        });
    }
}

/// An event's times are in whole seconds, but client-go ends its name with the time in nanoseconds, in hexadecimal.
fn nanoseconds(name: &str) -> Option<u32> {
    let since_1970 = u64::from_str_radix(name.rsplit_once('.')?.1, 16).ok()?;
    Some((since_1970 % 1_000_000_000) as u32)
}
