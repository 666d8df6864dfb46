//! A question about access as it is typed, and the request that the authorizer would be asked about.

use qd_model::{KindInfo, Note, NoteLevel, Stated, catalog};
use serde::Deserialize;
use serde_json::{Value, json};
use specta::Type;

use super::identity::Identity;
use super::permission::{Permission, Target, VERBS, is_asked_where_used};
use super::wording;

/// Verbs that Kubernetes checks although no request has them.
const SPECIAL_VERBS: [&str; 8] = ["*", "bind", "escalate", "impersonate", "use", "approve", "sign", "attest"];

/// An action, as a person writes it. Empty parts are left open.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct AccessQuestion {
    pub verb: String,
    /// `pods`, `deployments.apps`, `pods/log`, a short name, or a path such as `/healthz`.
    pub resource: String,
    pub subresource: String,
    pub name: String,
    pub namespace: String,
}

/// Why a question cannot be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidQuestion {
    #[error("Give a verb and a resource, such as get and pods.")]
    Blank,
    #[error("A path such as /healthz has no subresource and no name.")]
    NamedPath,
    #[error("The subresource is given twice. Write it after the slash or by itself.")]
    TwoSubresources,
}

/// A request as the API server would put it to the authorizer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    verb: String,
    group: String,
    /// With any subresource, or a path.
    resource: String,
    name: String,
    /// Empty across the cluster.
    pub(super) namespace: String,
    /// Whether a RoleBinding could allow it in some namespace.
    pub(super) has_namespaces: bool,
    /// How the question was understood, where that may be a surprise.
    pub(super) remarks: Vec<Note>,
}

impl Request {
    /// Spells the resource as `kinds` do. A folder only guesses which kinds have namespaces, so that is taken from
    /// `kinds` only if they are `live`.
    pub fn new(question: &AccessQuestion, kinds: &[KindInfo], live: bool) -> Result<Self, InvalidQuestion> {
        let AccessQuestion { verb, resource, subresource, name, namespace } = question;
        let [verb, typed, subresource, name, namespace] =
            [verb, resource, subresource, name, namespace].map(|part| part.trim());
        if verb.is_empty() || typed.is_empty() {
            return Err(InvalidQuestion::Blank);
        }
        let mut request = Self { verb: verb.into(), name: name.into(), ..Self::default() };
        if typed.starts_with('/') {
            let is_named = !name.is_empty() || !subresource.is_empty();
            return if is_named {
                Err(InvalidQuestion::NamedPath)
            } else {
                Ok(Self { resource: typed.into(), ..request })
            };
        }
        let (word, subresource) = match typed.split_once('/') {
            Some(_) if !subresource.is_empty() => return Err(InvalidQuestion::TwoSubresources),
            parts => parts.unwrap_or((typed, subresource)),
        };
        let answering = kinds.iter().filter(|kind| kind.answers_to(word));
        let kind = answering.min_by_key(|kind| (!kind.id.group().is_empty(), catalog::find(&kind.id).is_none()));
        let written = word.split_once('.').unwrap_or((word, ""));
        let (plural, group) = kind.map_or(written, |kind| (&kind.plural, kind.id.group()));
        request.group = if word == "*" { word } else { group }.into();
        request.resource = subresource.stated().map_or(plural.into(), |part| format!("{plural}/{part}"));

        if kind.is_none() && group.is_empty() && !["*", "users", "groups"].contains(&word) {
            request.remark(format!("No kind here is called {word}, so it is taken as written, in the core API group."));
        }
        if !VERBS.contains(&verb) && !SPECIAL_VERBS.contains(&verb) {
            request.remark(format!("{verb} is not a verb that Kubernetes itself asks about."));
        }
        let is_namespace = group.is_empty() && plural == "namespaces";
        let is_served_cluster_wide = live && kind.is_some_and(|kind| !kind.namespaced);
        request.has_namespaces = request.permission().applies_in_a_namespace()
            && (!is_served_cluster_wide || is_namespace || is_asked_where_used(verb));
        if request.has_namespaces && is_namespace {
            request.name = name.stated().unwrap_or(namespace).into();
            request.namespace = request.name.clone();
        } else if request.has_namespaces {
            request.namespace = namespace.into();
        } else if !namespace.is_empty() {
            request.remark(format!("{plural} are cluster-wide, so the namespace {namespace} plays no part."));
        }
        Ok(request)
    }

    fn remark(&mut self, text: String) {
        self.remarks.push(Note::new(NoteLevel::Info, text));
    }

    pub(super) fn permission(&self) -> Permission<'_> {
        let target = match self.resource.starts_with('/') {
            true => Target::Url(&self.resource),
            false => Target::Resource { group: &self.group, resource: &self.resource, name: self.name.stated() },
        };
        Permission { target, verb: &self.verb }
    }

    /// `get secrets named tls in shop`.
    pub fn describe(&self) -> String {
        let action = format!("{} {}", self.verb, wording::target(&self.permission().target));
        if self.has_namespaces { format!("{action} {}", wording::place(&self.namespace)) } else { action }
    }

    /// The `spec` of a SubjectAccessReview that asks a server the same.
    pub fn review_spec(&self, identity: &Identity) -> Value {
        let Self { verb, group, name, namespace, .. } = self;
        let (key, attributes) = match self.permission().target {
            Target::Url(path) => ("nonResourceAttributes", json!({"verb": verb, "path": path})),
            Target::Resource { resource, .. } => {
                let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
                let attributes = json!({
                    "verb": verb, "group": group, "resource": resource, "subresource": subresource, "name": name,
                    "namespace": namespace,
                });
                ("resourceAttributes", attributes)
            }
        };
        json!({"user": identity.user_name(), "groups": identity.groups().collect::<Vec<_>>(), key: attributes})
    }
}
