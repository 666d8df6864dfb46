//! The revisions of Helm releases, as lines of a timeline.

use qd_model::helm::{RELEASE, Release};
use qd_model::{Cell, Health, Incomplete, Key, Link, Snapshot};

use super::item::{Items, TimelineDifference, TimelineItem, TimelineSource};
use super::scope::Scope;

/// An object's timeline has the revisions of the release that holds it now.
pub(super) fn add(snapshot: &Snapshot, scope: &Scope, items: &mut Items, gaps: &mut Vec<Incomplete>) {
    let wanted = scope.object().map(|it| Link { kind: it.kind.clone(), key: Key::named(&it.namespace, &it.name) });
    for entry in snapshot.seen_as_asked(RELEASE).reporting(|gap| gaps.push(gap)).iter() {
        let Some(release) = entry.summary::<Release>() else { continue };
        let (namespace, name) = (&*entry.meta.namespace, &*entry.meta.name);
        let holds_object = wanted.as_ref().is_some_and(|wanted| release.objects.contains(wanted));
        if !holds_object && !scope.includes(&entry.kind, namespace, name) {
            continue;
        }
        // An unread revision has the time of its Secret, which is too late if that was restored from a backup.
        let mut latest = i64::MAX;
        for (position, revision) in release.history.iter().enumerate() {
            let Some(time) = revision.time else { continue };
            latest = latest.min(time);
            let (number, before) = (revision.number, release.history.get(position + 1).map(|it| it.number));
            items.add(latest, number, || {
                let (id, title) =
                    (format!("release {} {number}", entry.key), format!("Revision {number}: {}", revision.status));
                let is_failed = matches!(revision.status_cell(), Cell::Status(Health::Failing, _));
                let details = [&revision.chart, &revision.description].into_iter().chain(&revision.damage);
                TimelineItem {
                    health: if is_failed { Health::Failing } else { Health::Neutral },
                    detail: Cell::joined(details).as_text().into_owned(),
                    by: vec!["helm".to_owned()],
                    difference: Some(TimelineDifference::Release { key: entry.key.clone(), before, after: number }),
                    ..TimelineItem::new(TimelineSource::Helm, id, title, &entry.kind, namespace, name)
                }
            });
        }
    }
}
