//! An intent taken apart: what is wanted of one object.

use std::sync::Arc;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::step::{Body, Restoration};
use qd_model::{ConnectionId, Key, KindId, KindInfo, Note, Object, catalog};
use serde_json::Value;

use super::{Base, Intent};

/// Why an intent cannot be planned at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(super) String);

impl PlanError {
    pub(super) fn from(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// What planning must know of a connection.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// A running system, as opposed to saved files.
    pub live: bool,
    /// Whether an object's key is its namespace and name, so that a name can be taken.
    pub keyed_by_name: bool,
    pub kinds: Arc<[KindInfo]>,
    pub default_namespace: Option<String>,
}

impl Site {
    /// The kind as the connection serves it.
    pub fn served(&self, kind: &KindId) -> Option<&KindInfo> {
        self.kinds.iter().find(|info| info.id == *kind)
    }

    /// The namespace that an object lands in; empty for a cluster-wide one.
    pub fn namespace_of(&self, kind: &KindId, value: &Value) -> String {
        let stated = catalog::meta(kind, value).namespace;
        match self.served(kind).map(|info| info.namespaced).or(catalog::find(kind).map(|known| known.namespaced)) {
            Some(false) => String::new(),
            Some(_) if stated.is_empty() => self.default_namespace.as_deref().unwrap_or("default").to_owned(),
            _ => stated.to_string(),
        }
    }

    /// Whether it is a Kubernetes API server.
    pub fn is_cluster(&self) -> bool {
        self.live && self.keyed_by_name
    }

    /// Whether the checks of `policy` apply: on a cluster and on saved files. Other systems have no policies, and a
    /// service that installs into a cluster sees too little of it.
    pub fn has_policies(&self) -> bool {
        !self.live || self.is_cluster()
    }

    /// The document with the namespace that it lands in written out, so that checks read it as the cluster will.
    pub fn placed(&self, kind: &KindId, mut value: Value) -> Value {
        let namespace = self.namespace_of(kind, &value);
        match value.get_mut("metadata").and_then(Value::as_object_mut).filter(|_| self.is_cluster()) {
            // Charts often give a cluster-wide object a namespace, which the server ignores.
            Some(metadata) if namespace.is_empty() => drop(metadata.shift_remove("namespace")),
            Some(metadata) if metadata.get("namespace").is_none_or(|stated| stated.is_null() || stated == "") => {
                metadata.insert("namespace".to_owned(), namespace.into());
            }
            _ => {}
        }
        value
    }

    /// The key by namespace and name, which a connection may resolve to a longer one.
    pub fn key_of(&self, kind: &KindId, value: &Value) -> Option<Key> {
        let name = catalog::meta(kind, value).name;
        (self.keyed_by_name && !name.is_empty()).then(|| Key::named(&self.namespace_of(kind, value), &name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Goal {
    /// Refused where the name is taken.
    Create(Body),
    /// A create that leaves an existing object alone.
    Ensure(Body),
    Merge {
        base: Body,
        draft: Body,
    },
    Apply(Body),
    Put(Value),
    Edit(Vec<Edit>),
    /// With the object that is expected, anything that others have changed in it since is asked about first.
    Delete(Option<Body>),
    Action {
        name: String,
        arguments: Value,
    },
}

/// Who made a request. It decides which of two requests for the same object is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    Hook,
    Undo,
}

/// What is wanted of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub(super) key: Option<Key>,
    /// The uid of the very object that is meant; empty where any of that key will do.
    pub(super) uid: String,
    pub(super) goal: Goal,
    pub(super) restores: Option<Restoration>,
    /// For a scale and its undo: where the object keeps its number of replicas.
    pub(super) scales: Option<FieldPath>,
    /// For a delete: whether the object's dependents stay, whatever the user answers.
    pub(super) orphan: bool,
    pub(super) is_prune: bool,
    /// What Review should say, should the request come to a step.
    pub(super) notes: Vec<Note>,
    pub(super) origin: Origin,
    /// Which of the change's documents this is.
    pub(super) document: Option<u32>,
    /// The key of the object that a renamed draft was opened from.
    pub(super) renamed_from: Option<Key>,
    pub(super) id: usize,
    /// The id of the source request, its field, and the field of this one to fill.
    pub(super) assigned: Vec<(usize, FieldPath, FieldPath)>,
}

/// How to find the live object of a request.
#[derive(Debug, PartialEq, Eq)]
pub enum Lookup {
    Key(Key),
    Named { namespace: String, name: String },
    Nothing,
}

impl Request {
    pub(super) fn new(connection: ConnectionId, kind: KindId, key: Option<Key>, goal: Goal) -> Self {
        Self {
            connection,
            kind,
            key,
            uid: String::new(),
            goal,
            restores: None,
            scales: None,
            orphan: false,
            is_prune: false,
            notes: Vec::new(),
            origin: Origin::User,
            document: None,
            renamed_from: None,
            id: 0,
            assigned: Vec::new(),
        }
    }

    pub(super) fn all_of(intent: Intent) -> Result<Vec<Self>, PlanError> {
        let one = match intent {
            Intent::Save { connection, text, bases, kind, .. } => return documents(&connection, &text, &bases, kind),
            Intent::Apply { connection, kind, body } => {
                Self { document: Some(0), ..Self::new(connection, kind, None, Goal::Apply(body)) }
            }
            Intent::Prune { reference: to, uid, written } => {
                Self { uid, is_prune: true, ..Self::new(to.connection, to.kind, Some(to.key), Goal::Delete(written)) }
            }
            Intent::Put { connection, kind, value } => Self::new(connection, kind, None, Goal::Put(value)),
            Intent::Edit { reference: to, edits } => Self::new(to.connection, to.kind, Some(to.key), Goal::Edit(edits)),
            Intent::Scale { reference: to, path, replicas } => {
                let goal = Goal::Edit(vec![Edit::set(path.clone(), replicas)]);
                Self { scales: Some(path), ..Self::new(to.connection, to.kind, Some(to.key), goal) }
            }
            Intent::Delete { reference: to } => Self::new(to.connection, to.kind, Some(to.key), Goal::Delete(None)),
            Intent::Action { connection, kind, key, name, arguments } => {
                Self::new(connection, kind, key, Goal::Action { name, arguments })
            }
        };
        Ok(vec![one])
    }

    /// Whether it is for a new object, which is refused if the name is taken.
    pub fn is_create(&self) -> bool {
        matches!(self.goal, Goal::Create(_))
    }

    /// Whether it creates an object that an earlier step may be about to delete.
    pub fn creates_again(&self) -> bool {
        matches!(self.goal, Goal::Ensure(_))
    }

    /// Whether it brings a deleted object back to its own place, beside any namesakes.
    pub fn restores_in_place(&self) -> bool {
        matches!(self.goal, Goal::Ensure(_)) && self.restores.as_ref().is_some_and(|it| it.receipt.is_some())
    }

    /// The object as it was when the request was made, if that is known.
    pub fn base(&self) -> Option<&Value> {
        match &self.goal {
            Goal::Merge { base, .. } => Some(&base.value),
            Goal::Delete(expected) => expected.as_ref().map(|body| &body.value),
            _ => None,
        }
    }

    /// The version that its document is written in, which the live object must be read in too.
    pub fn api_version(&self) -> Option<&str> {
        self.wanted_value().or(self.base())?.stated("apiVersion")
    }

    /// The owners that the wanted object names: each one's stated uid, kind and key.
    pub fn owners(&self, site: &Site) -> Vec<(String, KindId, Key)> {
        let Some(value) = self.wanted_value().filter(|_| site.is_cluster()) else { return Vec::new() };
        let namespace = site.namespace_of(&self.kind, value);
        let owner = |reference: &Value| {
            let kind = KindId::stated_by(reference)?;
            let namespace = if site.served(&kind).is_some_and(|info| !info.namespaced) { "" } else { &namespace };
            Some((reference.stated("uid")?.to_owned(), kind, Key::named(namespace, reference.text("name"))))
        };
        value.list("metadata.ownerReferences").iter().filter_map(owner).collect()
    }

    /// Whether it lays fields over the live object, which takes that object's schema.
    pub fn merges(&self) -> bool {
        matches!(self.goal, Goal::Create(_) | Goal::Merge { .. } | Goal::Put(_))
    }

    pub(super) fn wanted_value(&self) -> Option<&Value> {
        match &self.goal {
            Goal::Create(body) | Goal::Ensure(body) | Goal::Apply(body) | Goal::Merge { draft: body, .. } => {
                Some(&body.value)
            }
            Goal::Put(value) => Some(value),
            Goal::Edit(_) | Goal::Delete(_) | Goal::Action { .. } => None,
        }
    }

    pub(super) fn object(&self) -> Option<Object> {
        self.wanted_value().map(|value| Object::named(self.kind.clone(), value.clone()))
    }

    /// The key that the object's own namespace and name give.
    pub(super) fn named_key(&self, site: &Site) -> Option<Key> {
        site.key_of(&self.kind, self.wanted_value().or(self.base())?)
    }

    /// Works out how to find the request's object. A draft whose name was changed becomes a create.
    pub fn locate(&mut self, site: &Site) -> Lookup {
        if let Goal::Merge { base, draft } = &self.goal
            && site.key_of(&self.kind, &base.value) != site.key_of(&self.kind, &draft.value)
        {
            self.goal = Goal::Create(draft.clone());
            (self.renamed_from, self.uid) = (self.key.take(), String::new());
        }
        self.key = self.key.take().or_else(|| self.named_key(site));
        match (&self.key, &self.goal) {
            (Some(key), _) => Lookup::Key(key.clone()),
            (None, Goal::Put(value) | Goal::Ensure(Body { value, .. })) if !site.keyed_by_name => Lookup::Named {
                namespace: site.namespace_of(&self.kind, value),
                name: catalog::meta(&self.kind, value).name.into(),
            },
            _ => Lookup::Nothing,
        }
    }
}

fn documents(
    connection: &ConnectionId,
    text: &str,
    bases: &[Base],
    unstated: Option<KindId>,
) -> Result<Vec<Request>, PlanError> {
    let drafts = bodies(text)?;
    if drafts.is_empty() {
        return Err(PlanError::from("The draft holds no object. Write or paste one first."));
    }
    let mut originals = Vec::new();
    for base in bases {
        originals.extend(bodies(&base.text)?.into_iter().next().map(|body| (base, body)));
    }
    let sole_base = bases.first().filter(|_| bases.len() == 1 && drafts.len() == 1);

    let mut requests = Vec::new();
    for (document, draft) in (0..).zip(drafts) {
        let kind = catalog::identify(&draft.value).or(unstated.clone()).ok_or_else(|| {
            PlanError(format!("Document {} does not say what it is. Give it an apiVersion and a kind.", document + 1))
        })?;
        let name = |body: &Body| Object::named(kind.clone(), body.value.clone()).key;
        let opened_from = originals
            .iter()
            .position(|(base, body)| base.kind == kind && (sole_base.is_some() || name(body) == name(&draft)));
        let (key, uid, goal) = match opened_from.map(|position| originals.remove(position)) {
            Some((original, base)) => (Some(original.key.clone()), original.uid.clone(), Goal::Merge { base, draft }),
            None => (None, String::new(), Goal::Create(draft)),
        };
        requests.push(Request { document: Some(document), uid, ..Request::new(connection.clone(), kind, key, goal) });
    }
    Ok(requests)
}

fn bodies(text: &str) -> Result<Vec<Body>, PlanError> {
    let documents = qd_manifest::read(text).map_err(PlanError::from)?;
    let bodies = documents.into_iter().map(|document| Body { text: Some(document.text(text)), value: document.value });
    Ok(bodies.collect())
}
