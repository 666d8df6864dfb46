//! Where drafts come from, and their way out to a file.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_spec::form::{Context, FieldView, Form, FormAction};
use qd_spec::plan::{self, Base};
use qd_spec::schema::Schemas;
use qd_spec::{ConnectionId, Json, Key, KindId, Object, Reference, Snapshot, kubernetes, manifest, registry};
use serde::Deserialize;
use specta::Type;

use super::state::{Body, Draft};
use super::{DraftId, Keeping};
use crate::{Console, Error, Result, Session};

/// More than any API server stores in one object, and little enough to check at every key.
const MOST_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DraftSource {
    New {
        connection: ConnectionId,
        kind: KindId,
        namespace: Option<String>,
    },
    /// Takes up an unfinished draft of the object, if there is one.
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

impl Console {
    pub async fn open_draft(self: &Arc<Self>, source: DraftSource) -> Result<DraftId> {
        let mut body = match source {
            DraftSource::New { connection, kind, namespace } => {
                let text = self.blank(&connection, &kind, namespace).await?;
                Body::untouched(connection, text, &kind)
            }
            DraftSource::Edit { reference: Reference { connection, kind, key } } => {
                let session = self.session(&connection).await?;
                let key = session.connection.locate(&kind, &key, None).unwrap_or(key);
                if let Some(unfinished) = self.unfinished_draft_of(&session, &kind, &key).await? {
                    return Ok(unfinished);
                }
                let stored = session.connection.get(&kind, &key).await?;
                let uid = (registry::definition(&kind).meta)(&stored.value).uid.into();
                let text = stored.text.unwrap_or_else(|| manifest::write(&plan::editable(&stored.value)));
                let body = Body::untouched(connection, text.clone(), &kind);
                Body { bases: vec![Base { kind, key, text, uid }], ..body }
            }
            DraftSource::Workload { reference: pod } => {
                let stored = self.session(&pod.connection).await?.connection.get(&pod.kind, &pod.key).await?;
                let workload = self.workload_of(&pod.connection, &pod.kind, &stored.value).await;
                let reference = workload.map_or(pod, |(workload, _)| workload);
                return Box::pin(self.open_draft(DraftSource::Edit { reference })).await;
            }
            DraftSource::Publish { reference: Reference { connection, kind, key } } => {
                let value = self.session(&connection).await?.connection.get(&kind, &key).await?.value;
                let front = kubernetes::publishing::front_for(&Object { kind, key, value }).map_err(Error::invalid)?;
                let text = manifest::write(&front);
                Body { connection, untouched: text.clone(), text, bases: Vec::new(), kind: None, cluster: None }
            }
            DraftSource::Clone { reference: Reference { connection, kind, key } } => {
                let stored = self.session(&connection).await?.connection.get(&kind, &key).await?;
                let copy = Object { value: plan::portable(&kind, &stored.value), kind, key };
                let text = renamed_copy(&copy, stored.text.as_deref());
                let text = text.map_err(|cause| Error::invalid(format!("Cannot copy this object: {cause}.")))?;
                Body::untouched(connection, text, &copy.kind)
            }
            DraftSource::Text { connection, text, kind } => {
                Body { connection, text, untouched: String::new(), bases: Vec::new(), kind, cluster: None }
            }
        };
        check_size(body.text.len())?;
        body.cluster = self.profile(&body.connection).ok().and_then(|profile| profile.cluster);
        self.forget_oldest_unchanged();
        let id = DraftId::fresh();
        let draft = Draft::new(body, jiff::Timestamp::now().as_second(), Keeping::Untouched);
        self.drafts.open.lock().insert(id.clone(), Arc::new(Mutex::new(draft)));
        self.save_draft_soon(&id);
        Ok(id)
    }

    /// A draft of a file's text. The file itself is never written.
    pub async fn import_draft(self: &Arc<Self>, connection: ConnectionId, file: &Path) -> Result<DraftId> {
        let unreadable =
            |cause: &dyn std::fmt::Display| Error::invalid(format!("Cannot read {}: {cause}.", file.display()));
        let size = fs::metadata(file).map_err(|cause| unreadable(&cause))?.len();
        check_size(usize::try_from(size).unwrap_or(usize::MAX))?;
        let bytes = fs::read(file).map_err(|cause| unreadable(&cause))?;
        let text = manifest::decode(&bytes).map_err(|cause| unreadable(&cause))?;
        self.open_draft(DraftSource::Text { connection, text, kind: None }).await
    }

    /// A name to offer for the draft's file.
    pub fn draft_file_name(&self, id: &DraftId) -> Result<String> {
        let first = self.draft(id)?.lock().objects.first().map(super::view::name_of).unwrap_or_default();
        let stem = first.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
        Ok(format!("{}.yaml", if stem.is_empty() { "draft" } else { &stem }))
    }

    /// Replaces the file whole or not at all.
    pub fn export_draft(&self, id: &DraftId, file: &Path) -> Result<()> {
        let text = self.draft(id)?.lock().body.text.clone();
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

    async fn blank(&self, connection: &ConnectionId, kind: &KindId, namespace: Option<String>) -> Result<String> {
        let session = self.session(connection).await?;
        let namespace = namespace.or(session.status().default_namespace).unwrap_or_else(|| "default".to_owned());
        let definition = registry::known(kind);
        if let Some(blank) = definition.and_then(|definition| definition.blank) {
            return Ok(blank(&namespace));
        }
        let info = session.served(kind).or_else(|| definition.map(|definition| definition.info.clone()));
        let info = info.ok_or_else(|| Error::unsupported(kind).on(connection))?;
        let namespace = if info.namespaced { &namespace } else { "" };
        Ok(kubernetes::forms::blank(&info.api_version, kind.name(), namespace, ""))
    }

    async fn unfinished_draft_of(&self, session: &Session, kind: &KindId, key: &Key) -> Result<Option<DraftId>> {
        self.restore_drafts().await?;
        self.adopt_drafts(&session.id);
        let is_it = |base: &Base| {
            base.kind == *kind
                && (base.key == *key || session.connection.locate(kind, &base.key, None).is_ok_and(|own| own == *key))
        };
        let edits_it = |draft: &Draft| {
            draft.holds_work()
                && draft.body.connection == session.id
                && draft.body.cluster.iter().zip(&session.cluster()).all(|(then, now)| then.is_same(now))
                && draft.body.bases.iter().any(is_it)
        };
        Ok(self.open_drafts().into_iter().find(|(_, draft)| edits_it(&draft.lock())).map(|(id, _)| id))
    }
}

impl Body {
    fn untouched(connection: ConnectionId, text: String, kind: &KindId) -> Self {
        let states_kind = manifest::read_one(&text).is_ok_and(|value| value.has("kind"));
        Self {
            connection,
            untouched: text.clone(),
            text,
            bases: Vec::new(),
            kind: (!states_kind).then(|| kind.clone()),
            cluster: None,
        }
    }
}

/// The name is typed into the form, so that whatever follows a name there follows it here too.
fn renamed_copy(copy: &Object, text: Option<&str>) -> manifest::Result<String> {
    let text = text.map_or_else(|| Ok(manifest::write(&copy.value)), |text| manifest::update(text, 0, &copy.value))?;
    let form = Form::of(copy, &Schemas::new());
    let snapshot = Snapshot::default();
    let context = Context::new(&copy.value, &snapshot);
    let sections = form.view(&context, &[]);
    let name = ["metadata.name", "name"].into_iter().find_map(|path| FieldView::find(&sections, path));
    let rename = |name: &FieldView| {
        form.edits(&context, &name.id, &FormAction::Input { text: format!("{}-copy", name.value) }).ok()
    };
    manifest::apply(&text, 0, &name.and_then(rename).unwrap_or_default())
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let limit = MOST_BYTES >> 20;
    Err(Error::invalid(format!("A draft holds at most {limit} MiB. To work with a larger file, open its folder.")))
}
