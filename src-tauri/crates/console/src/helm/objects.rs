//! The objects of a release, each with its health.

use qd_connect::Query;
use qd_model::helm::{Manifest, Release, status};
use qd_model::kubeadmiral::{Federation, HEALTH_READS};
use qd_model::wording::counted;
use qd_model::{Cell, CellView, Health, Incomplete, Reference, Snapshot, catalog};
use serde::Serialize;
use specta::Type;

use super::revisions::record;
use crate::connection::Connections;
use crate::view::ViewId;
use crate::{Result, blocking};

/// A release's latest revision. Its objects are followed anew whenever this changes.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReleaseState {
    pub revision: u32,
    pub status: String,
}

/// The objects of one revision as they are now.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReleaseObjects {
    pub health: Health,
    pub headline: String,
    /// The name, the kind and the status of each, the least healthy first.
    pub rows: Vec<Vec<CellView>>,
}

/// Follows a release's latest revision. There is none while the release is missing or cannot be read.
pub async fn watch_state(
    connections: &Connections,
    release: Reference,
    sink: impl Fn(Option<ReleaseState>) + Send + 'static,
) -> Result<ViewId> {
    let (connection, queries) = (release.connection.clone(), [Query::from(&release.kind)]);
    let compute = move |snapshot: &Snapshot| {
        let latest = snapshot.look_up_key(&release.kind, &release.key).ok()??.summary::<Release>()?.history.first()?;
        latest.damage.is_none().then(|| ReleaseState { revision: latest.number, status: latest.status.clone() })
    };
    connections.watch(&connection, &queries, compute, sink).await
}

/// Follows the health of the objects that a revision installs.
pub async fn watch_objects(
    connections: &Connections,
    release: &Reference,
    revision: u32,
    sink: impl Fn(ReleaseObjects) + Send + 'static,
) -> Result<ViewId> {
    let record = record(connections, release, Some(revision)).await?;
    let kinds = connections.session(&release.connection).await?.status().kinds;
    let is_installed = record.status() != status::UNINSTALLED;
    let Manifest { objects, unreadable } = blocking::run(move || record.objects(&kinds)).await;
    let named = objects.into_iter().map(|object| {
        let meta = catalog::meta(&object.kind, &object.value);
        Named { kind: object.kind, namespace: meta.namespace.as_ref().into(), name: meta.name }
    });
    let objects: Vec<_> = named.collect();
    let queries = objects.iter().map(|own| Query::from(&own.kind).in_namespace(&own.namespace));
    let queries: Vec<_> = queries.chain(HEALTH_READS.iter().map(Query::from)).collect();
    let compute = move |snapshot: &Snapshot| judge(&objects, unreadable, is_installed, snapshot);
    connections.watch(&release.connection, &queries, compute, sink).await
}

struct Named {
    kind: qd_model::KindId,
    namespace: Box<str>,
    name: Box<str>,
}

fn judge(objects: &[Named], unreadable: usize, is_installed: bool, snapshot: &Snapshot) -> ReleaseObjects {
    let (mut rows, mut gaps) = (Vec::new(), Vec::new());
    let federation = Federation::new(snapshot);
    for Named { kind, namespace, name } in objects {
        let (health, word) = match snapshot.look_up(kind, namespace, name) {
            Ok(Some(entry)) if entry.meta.deleting => (Health::Working, qd_model::TERMINATING),
            Ok(Some(entry)) => match federation.health_of(entry) {
                Some(fleet) => (fleet.health, fleet.status),
                None => (entry.row.health, entry.row.status().unwrap_or("Present")),
            },
            Ok(None) if is_installed => (Health::Failing, "Missing"),
            Ok(None) => (Health::Neutral, "Deleted"),
            Err(gap) => {
                gaps.push(gap);
                (Health::Neutral, "Not known")
            }
        };
        let cells = [Cell::named(kind.clone(), namespace, name), Cell::text(kind.name()), Cell::status(health, word)];
        rows.push((health, cells.iter().map(Cell::view).collect()));
    }
    gaps.extend(objects.iter().filter_map(|own| snapshot.list_covering(&own.kind, &own.namespace).err()));
    rows.sort_by_key(|(health, _)| *health);

    let (unready, all) = (rows.iter().filter(|(health, _)| *health < Health::Healthy).count(), rows.len());
    let unknown = match (&gaps[..], unreadable) {
        ([], 0) => String::new(),
        ([], count) => format!("{} of its manifest cannot be read.", counted(count, "document")),
        _ => Incomplete::sentence(&gaps),
    };
    let (health, headline) = match rows.first() {
        _ if !is_installed => (Health::Neutral, "The release is uninstalled.".to_owned()),
        Some((worst, _)) if unready > 0 => {
            let verb = if unready == 1 { "is" } else { "are" };
            (*worst, format!("{unready} of {} {verb} not ready. {unknown}", counted(all, "object")))
        }
        _ if !unknown.is_empty() => (Health::Neutral, format!("Whether all is well is not known. {unknown}")),
        Some(_) => (Health::Healthy, "Every object is there, and none reports a problem.".to_owned()),
        None => (Health::Neutral, "The release has no objects.".to_owned()),
    };
    ReleaseObjects { health, headline: headline.trim_end().to_owned(), rows: rows.into_iter().map(|it| it.1).collect() }
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::kubernetes::{CONFIG_MAP, SECRET};
    use qd_model::{Availability, Object};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_release_is_green_only_if_every_object_was_seen() {
        let named = |kind: &str| Named { kind: kind.into(), namespace: "shop".into(), name: "web".into() };
        let settings = Object::named(CONFIG_MAP.into(), json!({"metadata": {"namespace": "shop", "name": "web"}}));
        let (snapshot, objects) = (registry::snapshot(&[settings]), [named(CONFIG_MAP), named(SECRET)]);
        assert_eq!(judge(&objects[..1], 0, true, &snapshot).health, Health::Healthy);
        assert_eq!(judge(&objects[..1], 1, true, &snapshot).health, Health::Neutral);
        let missing = judge(&objects, 0, true, &snapshot);
        assert_eq!((&*missing.headline, missing.rows[0][2].text()), ("1 of 2 objects is not ready.", "Missing"));
        let forbidden = judge(&objects, 0, true, &snapshot.marked(SECRET, Availability::Forbidden));
        assert_eq!(forbidden.headline, "Whether all is well is not known. You may not list secrets.");
    }
}
