//! The previews on the members' nodes, kept live for the detail pane, the editor and the Scale dialog.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubeadmiral::Workload;
use qd_model::{Object, Reference, Snapshot};
use serde::Deserialize;
use specta::Type;

use super::copies::query_for;
use super::fit::{MemberFits, host_queries};
use super::follow::watch_with_members;
use crate::Result;
use crate::connection::{Connections, Members};
use crate::draft::{DraftId, Drafts};
use crate::view::ViewId;

/// What to preview in the members.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FitSubject {
    Stored {
        reference: Reference,
    },
    Scaled {
        reference: Reference,
        replicas: u32,
    },
    /// One document of a draft as it is now. A new `revision` only tells the window to ask again.
    Draft {
        draft: DraftId,
        document: u32,
        revision: u32,
    },
}

/// The stored workload, with another replica count.
pub(super) async fn scaled(connections: &Connections, reference: &Reference, replicas: u32) -> Result<Object> {
    let Reference { connection, kind, key } = reference.clone();
    let mut value = connections.session(&connection).await?.connection.get(&kind, &key).await?.value;
    Edit::set(FieldPath::of("spec.replicas"), replicas).apply_to(&mut value).ok();
    Ok(Object { kind, key, value })
}

/// Follows how the subject would fare on the nodes of the members that it goes to.
pub async fn watch_fits(
    connections: &Connections,
    drafts: &Drafts,
    subject: FitSubject,
    sink: impl Fn(MemberFits) + Send + 'static,
) -> Result<ViewId> {
    let (host, objects, position) = match subject {
        FitSubject::Stored { reference } => return watch_stored(connections, reference, sink).await,
        FitSubject::Scaled { reference, replicas } => {
            let object = scaled(connections, &reference, replicas).await?;
            (reference.connection, vec![object], 0)
        }
        FitSubject::Draft { draft, document, .. } => {
            let (host, objects) = drafts.objects(&draft).await?;
            (host, objects, document as usize)
        }
    };
    let queries = host_queries(&*connections.session(&host).await?);
    let workload = objects.get(position).map(|object| Workload::read(&object.value));
    let fits = move |snapshot: &Snapshot, members: &mut Members| {
        MemberFits::after_saving(snapshot, workload.as_slice(), &objects, members)
    };
    watch_with_members(connections, &host, &queries, fits, sink).await
}

async fn watch_stored(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(MemberFits) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(&reference.connection).await?;
    let mut queries = host_queries(&session);
    queries.push(query_for(&session, &reference));
    let fits = move |snapshot: &Snapshot, members: &mut Members| {
        let entry = snapshot.look_up_key(&reference.kind, &reference.key).ok().flatten();
        let workload = entry.and_then(|entry| entry.federated.as_deref());
        workload.map(|own| MemberFits::as_placed(snapshot, own, members)).unwrap_or_default()
    };
    watch_with_members(connections, &session.id, &queries, fits, sink).await
}
