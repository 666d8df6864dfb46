//! An intent taken apart: what is wanted of one object.

use std::sync::Arc;

use serde_json::Value;

use super::{Base, Intent};
use crate::step::Body;
use crate::{ConnectionId, Edit, FieldPath, Key, KindId, KindInfo, Object, manifest, registry};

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
    pub fn served(&self, kind: &KindId) -> Option<&KindInfo> {
        self.kinds.iter().find(|info| info.id == *kind)
    }

    /// The namespace that an object lands in; empty for a cluster-wide one.
    pub fn namespace_of(&self, kind: &KindId, value: &Value) -> String {
        let stated = (registry::definition(kind).meta)(value).namespace;
        match self.served(kind).or(registry::known(kind).map(|definition| &definition.info)) {
            Some(info) if !info.namespaced => String::new(),
            Some(_) if stated.is_empty() => self.default_namespace.as_deref().unwrap_or("default").to_owned(),
            _ => stated.into(),
        }
    }

    fn key_of(&self, kind: &KindId, value: &Value) -> Option<Key> {
        let name = (registry::definition(kind).meta)(value).name;
        (self.keyed_by_name && !name.is_empty()).then(|| Key::named(&self.namespace_of(kind, value), &name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Want {
    /// Refused where the name is taken.
    Create(Body),
    /// A create that leaves an existing object alone.
    Ensure(Body),
    Merge {
        base: Body,
        draft: Body,
    },
    Put(Value),
    Edit(Vec<Edit>),
    /// With an object, only that very one, and not a successor of the same name.
    Delete(Option<Value>),
    Action {
        name: String,
        arguments: Value,
    },
}

/// Whose request stands where two are for the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    Hook,
    Undo,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub(super) key: Option<Key>,
    pub(super) want: Want,
    pub(super) origin: Origin,
    /// Which document of a saved text this is.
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
    pub(super) fn new(connection: ConnectionId, kind: KindId, key: Option<Key>, want: Want) -> Self {
        let (origin, assigned) = (Origin::User, Vec::new());
        Self { connection, kind, key, want, origin, document: None, renamed_from: None, id: 0, assigned }
    }

    pub(super) fn all_of(intent: Intent) -> Result<Vec<Self>, PlanError> {
        let one = match intent {
            Intent::Save { connection, text, bases, kind } => return documents(&connection, &text, &bases, kind),
            Intent::Put { connection, kind, value } => Self::new(connection, kind, None, Want::Put(value)),
            Intent::Edit { reference: to, edits } => Self::new(to.connection, to.kind, Some(to.key), Want::Edit(edits)),
            Intent::Delete { reference: to } => Self::new(to.connection, to.kind, Some(to.key), Want::Delete(None)),
            Intent::Action { connection, kind, key, name, arguments } => {
                Self::new(connection, kind, key, Want::Action { name, arguments })
            }
        };
        Ok(vec![one])
    }

    pub fn is_create(&self) -> bool {
        matches!(self.want, Want::Create(_))
    }

    /// Whether it lays fields over the live object, which takes that object's schema.
    pub fn merges(&self) -> bool {
        matches!(self.want, Want::Create(_) | Want::Merge { .. } | Want::Put(_))
    }

    pub(super) fn wanted_value(&self) -> Option<&Value> {
        match &self.want {
            Want::Create(body) | Want::Ensure(body) | Want::Merge { draft: body, .. } => Some(&body.value),
            Want::Put(value) => Some(value),
            Want::Edit(_) | Want::Delete(_) | Want::Action { .. } => None,
        }
    }

    pub(super) fn object(&self) -> Option<Object> {
        self.wanted_value().map(|value| Object::named(self.kind.clone(), value.clone()))
    }

    pub(super) fn key_on(&self, site: &Site) -> Option<Key> {
        let named = if let Want::Delete(expected) = &self.want { expected.as_ref() } else { self.wanted_value() };
        self.key.clone().or_else(|| site.key_of(&self.kind, named?))
    }

    /// Settles which object the request is about.
    pub fn locate(&mut self, site: &Site) -> Lookup {
        if let Want::Merge { base, draft } = &self.want
            && site.key_of(&self.kind, &base.value) != site.key_of(&self.kind, &draft.value)
        {
            self.want = Want::Create(draft.clone());
            self.renamed_from = self.key.take();
        }
        self.key = self.key_on(site);
        match (&self.key, &self.want) {
            (Some(key), _) => Lookup::Key(key.clone()),
            (None, Want::Put(value) | Want::Ensure(Body { value, .. })) if !site.keyed_by_name => Lookup::Named {
                namespace: site.namespace_of(&self.kind, value),
                name: (registry::definition(&self.kind).meta)(value).name.into(),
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
        let kind = registry::identify(&draft.value).or(unstated.clone()).ok_or_else(|| {
            PlanError(format!("Document {} does not say what it is. Give it an apiVersion and a kind.", document + 1))
        })?;
        let name = |body: &Body| Object::named(kind.clone(), body.value.clone()).key;
        let opened_from = originals
            .iter()
            .position(|(base, body)| base.kind == kind && (sole_base.is_some() || name(body) == name(&draft)));
        let (key, want) = match opened_from.map(|position| originals.remove(position)) {
            Some((original, base)) => (Some(original.key.clone()), Want::Merge { base, draft }),
            None => (None, Want::Create(draft)),
        };
        requests.push(Request { document: Some(document), ..Request::new(connection.clone(), kind, key, want) });
    }
    Ok(requests)
}

fn bodies(text: &str) -> Result<Vec<Body>, PlanError> {
    let documents = manifest::read(text).map_err(PlanError::from)?;
    let bodies = documents.into_iter().map(|document| Body { text: Some(document.text(text)), value: document.value });
    Ok(bodies.collect())
}
