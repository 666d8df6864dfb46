//! Where a draft's first text comes from, and reading and writing it as a file.

use std::fs;
use std::io::Write;
use std::path::Path;

use qd_kinds::{kubernetes, registry};
use qd_manifest::Json;
use qd_model::checkout::{ENCRYPTED_CAUSE, holds_encrypted};
use qd_model::{ConnectionId, KindId, Object, Reference, ResourceType, Snapshot, catalog};
use qd_spec::form::{Context, FieldView, FormAction};
use qd_spec::plan::Base;
use qd_spec::schema::Schemas;
use serde::Deserialize;
use specta::Type;

use super::state::{Body, check_size};
use crate::checkout::ensure_not_encrypted;
use crate::connection::{Connections, Session};
use crate::controller::workload_of;
use crate::{Error, Result};

/// What a draft starts from.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DraftSource {
    New {
        connection: ConnectionId,
        kind: KindId,
        namespace: Option<String>,
    },
    /// A Deployment and its Service, under one form that adds whatever else they need.
    NewService {
        connection: ConnectionId,
        namespace: Option<String>,
    },
    /// Resumes an unfinished draft of the object, if there is one.
    Edit {
        reference: Reference,
    },
    /// As `Edit`, but of the workload that made the pod, where there is one.
    Workload {
        reference: Reference,
    },
    Clone {
        reference: Reference,
    },
    /// A new Service for a pod or a workload, or a new Ingress for a Service.
    Publish {
        reference: Reference,
    },
    /// `kind` is for documents that state none.
    Text {
        connection: ConnectionId,
        text: String,
        kind: Option<KindId>,
    },
}

/// Replaces a `Workload` source by the `Edit` that it stands for, and gives an `Edit` its object's full key.
pub(super) async fn resolve(connections: &Connections, source: DraftSource) -> Result<DraftSource> {
    let Reference { connection, kind, key } = match source {
        DraftSource::Edit { reference } => reference,
        DraftSource::Workload { reference: pod } => {
            let session = connections.session(&pod.connection).await?;
            let stored = session.connection.get(&pod.kind, &pod.key).await?;
            workload_of(&session, &pod.kind, &stored.value).await.map_or(pod, |(workload, _)| workload)
        }
        other => return Ok(other),
    };
    let key = connections.session(&connection).await?.connection.locate(&kind, &key, None).unwrap_or(key);
    Ok(DraftSource::Edit { reference: Reference { connection, kind, key } })
}

/// The body that a new draft starts with. `source` has been through [`resolve`].
pub(super) async fn initial_body(connections: &Connections, source: DraftSource) -> Result<Body> {
    let mut body = match source {
        DraftSource::New { connection, kind, namespace } => {
            let text = blank(connections, &connection, &kind, namespace).await?;
            Body::untouched(connection, text, &kind)
        }
        DraftSource::NewService { connection, namespace } => {
            let session = connections.session(&connection).await?;
            let text = kubernetes::new_service::blank(&or_default(namespace, &session));
            Body { is_new_service: true, ..Body::of(connection, text) }
        }
        DraftSource::Edit { reference } | DraftSource::Workload { reference } => {
            let Reference { connection, kind, key } = reference;
            let session = connections.session(&connection).await?;
            ensure_not_encrypted(&session, &kind, &key)?;
            let stored = session.connection.get(&kind, &key).await?;
            let uid = catalog::meta(&kind, &stored.value).uid.into();
            let text = stored.text.unwrap_or_else(|| qd_manifest::write(&qd_model::editable(&stored.value)));
            let body = Body::untouched(connection, text.clone(), &kind);
            Body { bases: vec![Base { kind, key, text, uid }], ..body }
        }
        DraftSource::Publish { reference: Reference { connection, kind, key } } => {
            let value = connections.session(&connection).await?.connection.get(&kind, &key).await?.value;
            let front = kubernetes::publishing::front_for(&Object { kind, key, value }).map_err(Error::invalid)?;
            Body::of(connection, qd_manifest::write(&front))
        }
        DraftSource::Clone { reference: Reference { connection, kind, key } } => {
            let session = connections.session(&connection).await?;
            ensure_not_encrypted(&session, &kind, &key)?;
            let stored = session.connection.get(&kind, &key).await?;
            let copy = Object { value: qd_model::portable(&kind, &stored.value), kind, key };
            let text = renamed_copy(&copy, stored.text.as_deref());
            let text = text.map_err(|cause| Error::invalid(format!("Cannot copy this object: {cause}.")))?;
            Body::untouched(connection, text, &copy.kind)
        }
        DraftSource::Text { connection, text, kind } => Body { text, kind, ..Body::of(connection, String::new()) },
    };
    check_size(body.text.len())?;
    body.cluster = connections.profile(&body.connection).ok().and_then(|profile| profile.cluster);
    Ok(body)
}

async fn blank(
    connections: &Connections,
    connection: &ConnectionId,
    kind: &KindId,
    namespace: Option<String>,
) -> Result<String> {
    let session = connections.session(connection).await?;
    let namespace = or_default(namespace, &session);
    if let Some(blank) = registry::kind(kind).blank(&namespace) {
        return Ok(blank);
    }
    let info = session.served(kind).or_else(|| catalog::find(kind).map(ResourceType::info));
    let info = info.ok_or_else(|| Error::unsupported(kind).on(connection))?;
    let namespace = if info.namespaced { &namespace } else { "" };
    Ok(kubernetes::blank(&info.api_version, kind.name(), namespace, ""))
}

fn or_default(namespace: Option<String>, session: &Session) -> String {
    namespace.or(session.status().default_namespace).unwrap_or_else(|| "default".to_owned())
}

impl Body {
    fn of(connection: ConnectionId, text: String) -> Self {
        let untouched = text.clone();
        Self { connection, text, untouched, bases: Vec::new(), kind: None, cluster: None, is_new_service: false }
    }
    fn untouched(connection: ConnectionId, text: String, kind: &KindId) -> Self {
        let states_kind = qd_manifest::read_one(&text).is_ok_and(|value| value.has("kind"));
        Self { kind: (!states_kind).then(|| kind.clone()), ..Self::of(connection, text) }
    }
}

/// Renames the copy through its form, so that fields which follow the name, such as selectors, change with it.
fn renamed_copy(copy: &Object, text: Option<&str>) -> qd_manifest::Result<String> {
    let text =
        text.map_or_else(|| Ok(qd_manifest::write(&copy.value)), |text| qd_manifest::update(text, 0, &copy.value))?;
    let form = registry::form(copy, &Schemas::new());
    let snapshot = Snapshot::default();
    let context = Context::new(&copy.value, &snapshot);
    let sections = form.view(&context, &[]);
    let name = ["metadata.name", "name"].into_iter().find_map(|path| FieldView::find(&sections, path));
    let rename = |name: &FieldView| {
        form.edits(&context, &name.id, &FormAction::Input { text: format!("{}-copy", name.value) }).ok()
    };
    qd_manifest::apply(&text, 0, &name.and_then(rename).unwrap_or_default())
}

/// A file's text, in whatever encoding. This blocks.
pub(super) fn read_file(file: &Path) -> Result<String> {
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::invalid(format!("Cannot read {}: {cause}.", file.display()));
    let size = fs::metadata(file).map_err(|cause| unreadable(&cause))?.len();
    check_size(usize::try_from(size).unwrap_or(usize::MAX))?;
    let bytes = fs::read(file).map_err(|cause| unreadable(&cause))?;
    qd_manifest::decode(&bytes).map_err(|cause| unreadable(&cause))
}

/// Replaces a file whole or not at all. This blocks.
pub(super) fn write_file(file: &Path, text: &str) -> Result<()> {
    if read_file(file).is_ok_and(|old| holds_encrypted(&old)) {
        return Err(Error::invalid(format!("{} {ENCRYPTED_CAUSE}.", file.display())));
    }
    let write = || {
        let file = fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
        let mut beside = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
        beside.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&file) {
            beside.as_file().set_permissions(old.permissions())?;
        }
        beside.as_file().sync_all()?;
        beside.persist(file).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|cause: std::io::Error| Error::failed(format!("Cannot write {}: {cause}.", file.display())))
}
