//! Which objects a timeline is about.

use std::collections::HashSet;

use qd_model::kubernetes::{JOB, NAMESPACE, POD, REPLICA_SET};
use qd_model::{Incomplete, KindId, Snapshot, catalog};

use crate::recorder::ObjectName;

/// The kinds through which a workload runs its pods, each before those that it may own.
pub(super) const OWNED_KINDS: [&str; 3] = [REPLICA_SET, JOB, POD];

#[derive(Clone)]
pub(super) enum Scope {
    /// With none, the whole cluster.
    Namespaces(Vec<String>),
    Object {
        object: ObjectName,
        /// The kind and name of each object that it controls, directly or not.
        owned: HashSet<(KindId, Box<str>)>,
    },
}

impl Scope {
    /// A Namespace stands for all that is in it.
    pub fn new(object: Option<ObjectName>, namespaces: Vec<String>) -> Self {
        match object {
            Some(object) if object.kind == NAMESPACE => Self::Namespaces(vec![object.name]),
            Some(object) => Self::Object { object, owned: HashSet::new() },
            None => Self::Namespaces(namespaces),
        }
    }

    pub fn object(&self) -> Option<&ObjectName> {
        match self {
            Self::Object { object, .. } => Some(object),
            Self::Namespaces(_) => None,
        }
    }

    /// Its object, if that runs pods.
    pub fn workload(&self) -> Option<&ObjectName> {
        self.object().filter(|object| catalog::pod_template_path(&object.kind).is_some_and(|path| !path.is_empty()))
    }

    /// The one namespace that has to be read, or an empty name for all.
    pub fn namespace(&self) -> &str {
        match self {
            Self::Object { object, .. } => &object.namespace,
            Self::Namespaces(names) if names.len() == 1 => &names[0],
            Self::Namespaces(_) => "",
        }
    }

    /// The scope with what its workload controls now.
    pub fn with_owned(&self, snapshot: &Snapshot, gaps: &mut Vec<Incomplete>) -> Self {
        let Some(object) = self.workload() else { return self.clone() };
        let mut family: Vec<(KindId, Box<str>)> = vec![(object.kind.clone(), object.name.as_str().into())];
        for kind in OWNED_KINDS {
            let entries = snapshot.seen_as_asked(kind).reporting(|gap| gaps.push(gap));
            let owned = family.iter().flat_map(|(owner, name)| entries.owned_by(owner, name));
            let owned = owned.filter(|entry| *entry.meta.namespace == *object.namespace);
            let owned: Vec<_> = owned.map(|entry| (entry.kind.clone(), entry.meta.name.clone())).collect();
            family.extend(owned);
        }
        Self::Object { object: object.clone(), owned: family.into_iter().skip(1).collect() }
    }

    pub fn includes(&self, kind: &KindId, namespace: &str, name: &str) -> bool {
        match self {
            Self::Namespaces(names) => {
                let own = if *kind == NAMESPACE { name } else { namespace };
                names.is_empty() || names.iter().any(|wanted| wanted == own)
            }
            Self::Object { object, owned } => {
                // Some events name a kind without its group.
                let is_kind = *kind == object.kind || *kind == object.kind.name() && catalog::find(kind).is_none();
                object.namespace == namespace && (is_kind && object.name == name || is_owned(owned, kind, name))
            }
        }
    }
}

/// A pod that has gone is known by its name, which is that of its ReplicaSet or Job with a suffix.
fn is_owned(owned: &HashSet<(KindId, Box<str>)>, kind: &KindId, name: &str) -> bool {
    let holds = |kind: &str, name: &str| owned.contains(&(kind.into(), name.into()));
    let maker = name.rsplit_once('-').filter(|_| *kind == POD);
    holds(kind, name) || maker.is_some_and(|(maker, _)| holds(REPLICA_SET, maker) || holds(JOB, maker))
}
