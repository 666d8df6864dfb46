//! What one object says of another: the edges of the index of who refers to whom.

use std::sync::{Arc, LazyLock};

use crate::interner::Interner;
use crate::{KindId, Labels, Selector};

static LISTS: LazyLock<Interner<[Dependency]>> = LazyLock::new(Interner::default);

/// An object's reference to another object, or to the pods that a selector matches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    pub kind: KindId,
    /// `None` for the namespace of the object that refers. Empty for a cluster-wide kind.
    pub namespace: Option<Box<str>>,
    pub target: Target,
    /// `None` where it takes the object as a whole.
    pub part: Option<Part>,
    pub purpose: Purpose,
    /// Whether the object that refers works without it.
    pub optional: bool,
}

/// Which objects of a kind are meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Named(Box<str>),
    Selected(Selector),
}

/// The one piece of an object that is needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    /// Of a ConfigMap or a Secret.
    Key(Box<str>),
    /// Of a Service.
    Port(i64),
    PortName(Box<str>),
}

/// What an object is needed for, which decides what happens without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Purpose {
    /// `env` or `envFrom`, which a container reads once, as it starts.
    Environment,
    /// A file that is mounted by `subPath`, and so is never updated.
    SubPath,
    Volume,
    /// What a storage driver logs in with.
    VolumeCredentials,
    ImagePull,
    /// The account that a pod runs as.
    Account,
    /// A priority, runtime, storage, ingress or gateway class.
    Class,
    /// One of an account's `secrets`.
    Token,
    /// The volume that a claim is bound to.
    Storage,
    /// The Service that gives a StatefulSet's pods their DNS names.
    PodNames,
    Backend,
    Certificate,
    /// The Gateway that a route attaches to.
    Parent,
    ScaleTarget,
    Role,
    /// An account that a binding gives its role to.
    Subject,
    /// The pods behind a Service.
    Endpoints,
    /// The pods that a disruption budget counts.
    Budget,
}

impl Dependency {
    /// A reference by name within the same namespace. `None` for an empty name.
    pub fn on(kind: &str, name: &str, purpose: Purpose) -> Option<Self> {
        (!name.is_empty()).then(|| Self::new(kind, Target::Named(name.into()), purpose))
    }

    /// A reference to an object of a kind that has no namespaces. `None` for an empty name.
    pub fn on_cluster_wide(kind: &str, name: &str, purpose: Purpose) -> Option<Self> {
        Some(Self { namespace: Some(Box::default()), ..Self::on(kind, name, purpose)? })
    }

    /// A reference to the objects in the same namespace that a selector matches.
    pub fn selecting(kind: &str, selector: Selector, purpose: Purpose) -> Self {
        Self::new(kind, Target::Selected(selector), purpose)
    }

    fn new(kind: &str, target: Target, purpose: Purpose) -> Self {
        Self { kind: kind.into(), namespace: None, target, part: None, purpose, optional: false }
    }

    /// The same in another namespace. An empty name leaves it where it is.
    pub fn in_namespace(self, namespace: &str) -> Self {
        if namespace.is_empty() { self } else { Self { namespace: Some(namespace.into()), ..self } }
    }

    /// The same for one piece of the object.
    pub fn with_part(self, part: Option<Part>) -> Self {
        Self { part, ..self }
    }

    /// The same, made optional if `optional` says so.
    pub fn optional_if(self, optional: bool) -> Self {
        Self { optional: self.optional || optional, ..self }
    }

    /// `None` for a selector.
    pub fn name(&self) -> Option<&str> {
        if let Target::Named(name) = &self.target { Some(name) } else { None }
    }

    /// Where it leads, when it is made by an object in `own`.
    pub fn namespace_from<'a>(&'a self, own: &'a str) -> &'a str {
        self.namespace.as_deref().unwrap_or(own)
    }

    /// Whether it names this object, when it is made by one in `own`.
    pub fn names(&self, own: &str, kind: &str, namespace: &str, name: &str) -> bool {
        self.name() == Some(name) && self.kind == kind && self.namespace_from(own) == namespace
    }

    /// Whether its selector matches an object of this kind with these labels.
    pub fn selects(&self, kind: &str, labels: &Labels) -> bool {
        self.kind == kind && matches!(&self.target, Target::Selected(selector) if selector.matches(labels))
    }
}

/// All that one object refers to. Equal lists share one allocation, so a workload's replicas cost a pointer each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependencies(Option<Arc<[Dependency]>>);

impl From<Vec<Dependency>> for Dependencies {
    fn from(mut list: Vec<Dependency>) -> Self {
        list.dedup();
        Self((!list.is_empty()).then(|| LISTS.share(list)))
    }
}

impl std::ops::Deref for Dependencies {
    type Target = [Dependency];

    fn deref(&self) -> &[Dependency] {
        self.0.as_deref().unwrap_or_default()
    }
}
