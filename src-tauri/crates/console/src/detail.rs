//! The detail pane of one object. The store has only its row, so the rest is fetched whenever that changes.

use std::sync::Arc;

use base64::Engine;
use qd_connect::{Capability, Query};
use qd_kinds::kubernetes::detail::{common_sections, deletion_sections, owner_cell};
use qd_kinds::kubernetes::finalizers::Finalizer;
use qd_kinds::registry;
use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::checkout::{ENCRYPTED_CAUSE, Role, is_ciphertext};
use qd_model::kubeadmiral::Federation;
use qd_model::kubernetes::{EVENT, INGRESS};
use qd_model::step::Body;
use qd_model::{
    Action, Cell, Entry, Health, Incomplete, KindId, Object, Reference, Snapshot, catalog, from_value, masked,
    secret_fields,
};
use qd_policy::impact::{UsedBy, used_by, used_by_reads};
use qd_spec::detail::{Block, Detail, DetailSection, Fact, HiddenValue};
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use tokio::runtime::Handle;

use crate::connection::{Connections, Session};
use crate::served_certificates::ServedCertificates;
use crate::table::Table;
use crate::view::ViewId;
use crate::{Error, Result, checks};

/// The most rows under "Used by".
const MOST_USERS: usize = 50;

/// The content of the detail pane.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ObjectDetail {
    pub name: String,
    pub namespace: String,
    pub health: Health,
    pub status: Option<String>,
    pub problem: Option<String>,
    pub actions: Vec<Action>,
    pub summary: Vec<Fact>,
    pub sections: Vec<DetailSection>,
    /// With secret values hidden.
    pub yaml: String,
}

/// The state of the detail pane.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum DetailView {
    Loading,
    Gone,
    Failed { error: Error },
    Shown { detail: Box<ObjectDetail> },
}

/// Caches the fetched object until the store's entry for it changes.
struct Pane {
    session: Arc<Session>,
    reference: Reference,
    fetched: Option<(Arc<Entry>, Body)>,
    certificates: ServedCertificates,
    runtime: Handle,
}

impl Pane {
    fn view(&mut self, snapshot: &Snapshot) -> DetailView {
        let Reference { kind, key, .. } = &self.reference;
        let entry = match snapshot.look_up_key(kind, key) {
            Ok(Some(entry)) => entry,
            Ok(None) => return DetailView::Gone,
            Err(gap) if gap.is_loading() => return DetailView::Loading,
            Err(gap) => {
                let cause = self.session.store.freshness(kind).cause;
                return DetailView::Failed {
                    error: Error::failed(cause.unwrap_or_else(|| Incomplete::sentence(&[gap]))),
                };
            }
        };
        let body = match self.fetched.take().filter(|(known, _)| Arc::ptr_eq(known, entry)) {
            Some((_, body)) => body,
            None => match self.runtime.block_on(self.session.connection.get(kind, key)) {
                Ok(body) => body,
                Err(error) if error.code == crate::ErrorCode::NotFound => return DetailView::Gone,
                Err(error) => return DetailView::Failed { error },
            },
        };
        let fuller = (*kind == INGRESS).then(|| {
            let ingress = from_value(&body.value);
            self.runtime.block_on(self.certificates.add_to(snapshot, &ingress, &*self.session.connection))
        });
        let detail = Box::new(self.describe(entry, &body, fuller.as_ref().unwrap_or(snapshot)));
        self.fetched = Some((entry.clone(), body));
        DetailView::Shown { detail }
    }

    fn describe(&self, entry: &Arc<Entry>, body: &Body, snapshot: &Snapshot) -> ObjectDetail {
        let (kind, meta) = (&self.reference.kind, &entry.meta);
        let definition = registry::kind(kind);
        // The store's row of a Secret was made without its values.
        let fetched = entry.row.cells.contains(&Cell::Unread).then(|| {
            Arc::new(registry::entry(&Object { kind: kind.clone(), key: entry.key.clone(), value: body.value.clone() }))
        });
        let rows = definition.rows(std::slice::from_ref(fetched.as_ref().unwrap_or(entry)), snapshot);
        let row = rows.first().map_or(&entry.row, |(_, row)| row);
        let titles =
            definition.table_columns(self.session.tabled(kind).as_ref()).into_iter().map(|column| column.title);
        let in_heading = |cell: &Cell| matches!(cell, Cell::Status(_, word) if Some(&**word) == row.status());

        let mut detail = Detail::default();
        detail.summary(titles.zip(row.cells.iter().cloned()).filter(|(_, cell)| !in_heading(cell)));
        let owner = meta.owner.as_ref().map_or(Cell::Empty, |owner| owner_cell(owner, &meta.namespace));
        detail.summary([("Owner", owner), ("Age", Cell::time(meta.created))]);
        if let Some(source) =
            self.session.connection.layout().as_ref().and_then(|layout| layout.source(kind, &entry.key))
        {
            let file = source.file.display();
            detail.summary([("File", Cell::text(file.to_string()))]);
            if source.is_encrypted {
                detail.notice(Health::Neutral, format!("{file} {ENCRYPTED_CAUSE}."));
            } else if source.role == Role::Patch {
                detail.notice(
                    Health::Neutral,
                    "This is a patch: it holds only the fields that it changes in another object.",
                );
            }
        }
        deletion_sections(&body.value, entry, &mut detail);
        let is_held = meta.deleting && !Finalizer::all_of(kind, &body.value).is_empty();
        definition.detail(&body.value, entry, snapshot, &mut detail);
        let (secrets, shown) = (secret_fields(kind, &body.value), masked(kind, &body.value, None));
        detail.hidden(
            "Secret values",
            secrets.iter().map(|path| HiddenValue { label: label(kind, path), path: path.clone() }),
        );
        self.used_by(entry, snapshot, &mut detail);
        common_sections(&shown, entry, snapshot, &mut detail);
        let actions = Federation::new(snapshot).actions_of(entry);
        ObjectDetail {
            name: meta.name.to_string(),
            namespace: meta.namespace.to_string(),
            health: row.health,
            status: row.status().map(str::to_owned),
            problem: row.problem.as_deref().map(str::to_owned),
            actions: actions.into_iter().chain(is_held.then_some(Action::RemoveFinalizer)).collect(),
            summary: detail.summary,
            sections: detail.sections,
            // A comment or an anchor in a file's own text could repeat a secret.
            yaml: body.text.clone().filter(|_| secrets.is_empty()).unwrap_or_else(|| without_managed_fields(shown)),
        }
    }

    fn used_by(&self, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let UsedBy { rows, gaps, exists_to_be_used } = used_by(snapshot, entry);
        let (count, why) = (rows.len(), Incomplete::sentence(&gaps));
        let title =
            if count > MOST_USERS { format!("Used by ({MOST_USERS} of {count})") } else { "Used by".to_owned() };
        detail.table(&title, ["Kind", "Name", "As"], rows.into_iter().take(MOST_USERS));
        let text = match (count, gaps.is_empty()) {
            (1.., true) => return,
            (1.., false) => format!("There may be more. {why}"),
            // Few workloads have an autoscaler or a budget, so a section that would vanish again is not shown.
            (0, _) if !exists_to_be_used && gaps.iter().all(Incomplete::is_loading) => return,
            (0, false) => format!("Not known. {why}"),
            (0, true) if self.session.can(Capability::Live) => {
                "Nothing that Quarterdeck reads refers to it. A program or a custom resource still may.".to_owned()
            }
            (0, true) => "Nothing that Quarterdeck reads in this folder refers to it.".to_owned(),
        };
        let title = if count == 0 { title } else { String::new() };
        detail.sections.push(DetailSection { title, block: Block::Notice { health: Health::Neutral, text } });
    }
}

fn label(kind: &KindId, path: &FieldPath) -> String {
    match path.segments().last() {
        Some(Segment::Key(key)) if catalog::is_secret(kind) => key.clone(),
        _ => path.to_string(),
    }
}

fn without_managed_fields(mut object: Value) -> String {
    Edit::Remove { path: FieldPath::of("metadata.managedFields") }.apply_to(&mut object).ok();
    qd_manifest::write(&object)
}

/// Follows the detail pane of one object.
pub async fn watch(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(DetailView) + Send + 'static,
) -> Result<ViewId> {
    let Reference { connection, kind, key } = reference.clone();
    let session = connections.session(&connection).await?;
    session.read_columns(&kind).await;
    let events = match session.connection.name_of(&key) {
        Some((namespace, name)) => Query::events_about(&kind, namespace, name),
        None => Query::from(EVENT),
    };
    let kinds = [&Table::reads(&kind), registry::kind(&kind).detail_reads()].concat();
    let namespace = session.connection.name_of(&key).map_or("", |(namespace, _)| namespace);
    let users = used_by_reads(&kind, namespace).into_iter().map(checks::query);
    let certificates = (kind == INGRESS).then(|| ServedCertificates::query(namespace));
    let queries: Vec<_> = kinds.into_iter().map(Query::from).chain([events]).chain(certificates).chain(users).collect();
    let mut pane =
        Pane { session, reference, fetched: None, certificates: Default::default(), runtime: Handle::current() };
    connections.watch(&connection, &queries, move |snapshot| pane.view(snapshot), sink).await
}

/// One secret value, as text.
pub async fn reveal(connections: &Connections, reference: &Reference, path: &FieldPath) -> Result<String> {
    let body =
        connections.session(&reference.connection).await?.connection.get(&reference.kind, &reference.key).await?;
    let value = path.get(&body.value).ok_or_else(|| Error::not_found(format!("{path} is no longer there.")))?.shown("");
    if is_ciphertext(&value) {
        return Ok("Encrypted with SOPS. Read it with `sops decrypt`.".to_owned());
    }
    if !catalog::is_base64(&reference.kind, path) {
        return Ok(value);
    }
    let decoded = base64::prelude::BASE64_STANDARD.decode(&value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(decoded.unwrap_or_else(|| format!("Not text; in base64: {value}")))
}
