//! The connections that the user can open, and their settings.

use std::path::PathBuf;

use aws_lc_rs::digest::{SHA256, digest};
use qd_connect::Target;
use qd_connect::kubernetes::{ContextListing, contexts};
use qd_model::{ClusterIdentity, ConnectionId};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::marks::Marks;
use super::sample::SAMPLE;
use crate::{Error, Result};

/// The colour that marks a connection in the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Colour {
    #[default]
    Slate,
    Blue,
    Teal,
    Green,
    Amber,
    Red,
    Violet,
    Pink,
}

/// A listed connection: its target and its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub id: ConnectionId,
    pub name: String,
    pub target: Target,
    /// The server's URL or the folder's path, for display.
    pub address: String,
    pub colour: Colour,
    pub read_only: bool,
    pub production: bool,
    pub namespaces: Vec<String>,
    #[serde(default)]
    pub group: String,
    #[serde(default)]
    pub pinned: bool,
    #[serde(default)]
    pub hidden: bool,
    /// The short name of a context that the user has not named. It is never stored, since it depends on the others.
    #[serde(skip)]
    pub derived_name: Option<String>,
    /// Why a kubeconfig context cannot be used.
    #[serde(skip)]
    pub problem: Option<String>,
    /// The Kubernetes cluster that it leads to, as far as that is known.
    #[serde(skip)]
    pub cluster: Option<ClusterIdentity>,
    /// The name of a context's user.
    #[serde(skip)]
    pub user: Option<String>,
}

/// What the user may change about a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionSettings {
    pub name: String,
    pub colour: Colour,
    pub read_only: bool,
    pub production: bool,
    pub namespaces: Vec<String>,
    /// Empty for none.
    pub group: String,
    pub pinned: bool,
    pub hidden: bool,
}

/// A change to where connections are listed.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Arrangement {
    /// Empty for none.
    Group(String),
    Pinned(bool),
    Hidden(bool),
}

impl Profile {
    pub(crate) fn new(name: impl Into<String>, address: impl Into<String>, target: Target) -> Self {
        use Colour::{Blue, Green, Pink, Teal, Violet};
        let hash = digest(&SHA256, &serde_json::to_vec(&target).unwrap_or_default());
        let hash = &hash.as_ref()[..6];
        let read_only = matches!(target, Target::Rendered { .. });
        Self {
            id: hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
            name: name.into(),
            target,
            address: address.into(),
            // Red and amber are never assigned, so that users can keep them for warnings.
            colour: [Blue, Teal, Green, Violet, Pink][usize::from(hash[0]) % 5],
            read_only,
            production: false,
            namespaces: Vec::new(),
            group: String::new(),
            pinned: false,
            hidden: false,
            derived_name: None,
            problem: None,
            cluster: None,
            user: None,
        }
    }

    pub(super) fn listed(context: ContextListing) -> Self {
        let target = Target::Context { file: context.file, name: context.name.clone() };
        let server = context.cluster.as_ref().map(|cluster| cluster.server.clone()).unwrap_or_default();
        Self {
            problem: context.problem,
            cluster: context.cluster,
            user: context.user,
            ..Self::new(context.name, server, target)
        }
    }

    /// The first context of that name, as kubectl picks it; with no name, the current one.
    pub fn context(kubeconfigs: &[PathBuf], name: Option<&str>) -> Result<Self> {
        let listed = contexts(kubeconfigs);
        let names: Vec<_> =
            listed.iter().map(|context| context.problem.as_ref().unwrap_or(&context.name).clone()).collect();
        let found = listed.into_iter().find(|context| name.map_or(context.current, |name| context.name == name));
        found.map(Self::listed).ok_or_else(|| {
            let missing = name.map_or("no current context".to_owned(), |name| format!("no context named {name}"));
            let instead = if names.is_empty() {
                "Set KUBECONFIG, or use --folder".to_owned()
            } else {
                format!("It has: {}", names.join(", "))
            };
            Error::not_found(format!("The kubeconfig has {missing}. {instead}."))
        })
    }

    /// The part that the user may change.
    pub fn settings(&self) -> ConnectionSettings {
        let Self { name, colour, read_only, production, namespaces, group, pinned, hidden, .. } = self.clone();
        ConnectionSettings { name, colour, read_only, production, namespaces, group, pinned, hidden }
    }

    pub(super) fn with(self, settings: ConnectionSettings) -> Self {
        let ConnectionSettings { name, colour, read_only, production, namespaces, group, pinned, hidden } = settings;
        let (read_only, group) = (read_only || self.is_rendered(), group.trim().to_owned());
        Self { name, colour, read_only, production, namespaces, group, pinned, hidden, ..self }
    }

    pub(super) fn arranged(self, arrangement: &Arrangement) -> Self {
        match arrangement {
            Arrangement::Group(group) => Self { group: group.trim().to_owned(), ..self },
            Arrangement::Pinned(pinned) => Self { pinned: *pinned, ..self },
            Arrangement::Hidden(hidden) => Self { hidden: *hidden, ..self },
        }
    }

    /// Its name in the kubeconfig, whatever it is called here.
    pub fn context_name(&self) -> Option<&str> {
        if let Target::Context { name, .. } = &self.target { Some(name) } else { None }
    }

    /// Whether it is a context that still has the kubeconfig's name for it.
    pub(super) fn is_unnamed(&self) -> bool {
        self.context_name() == Some(self.name.as_str())
    }

    /// The name that is stored, and that programs are given: the user's own, or else the kubeconfig's. A derived name
    /// would change as other contexts come and go.
    pub fn lasting_name(&self) -> &str {
        let is_default = self.name.trim().is_empty() || self.derived_name.as_ref() == Some(&self.name);
        self.context_name().filter(|_| is_default).unwrap_or(&self.name)
    }

    pub(super) fn for_storing(&self) -> Self {
        Self { name: self.lasting_name().to_owned(), ..self.clone() }
    }

    pub(super) fn marks(&self) -> Marks {
        Marks { read_only: self.read_only, production: self.production }
    }

    pub(super) fn marked(self, Marks { read_only, production }: Marks) -> Self {
        Self { read_only, production, ..self }
    }

    pub(crate) fn leads_to(&self, cluster: &ClusterIdentity) -> bool {
        self.cluster.as_ref().is_some_and(|own| own.is_same(cluster))
    }

    /// The cluster whose lock and production mark it shares: the one that it leads to, or that its Service is in.
    pub(super) fn marked_cluster(&self) -> Option<&ClusterIdentity> {
        self.target.service().map(|service| &service.identity).or(self.cluster.as_ref())
    }

    /// Whether the user added it here, as opposed to its coming with the app or from a kubeconfig.
    pub(super) fn is_added(&self) -> bool {
        self.id != SAMPLE && !matches!(self.target, Target::Context { .. }) && !self.is_rendered()
    }

    /// Whether it shows what a program rendered. Such a connection is always locked, and is not listed in a later run,
    /// where opening it would run the program unasked.
    pub(super) fn is_rendered(&self) -> bool {
        matches!(self.target, Target::Rendered { .. })
    }
}
