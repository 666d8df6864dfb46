//! The four types of storage.

use serde::{Deserialize, Serialize};

/// The `type` of a cluster or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Glusterfs,
    Nfs,
    Swift,
    Mock,
}

impl Driver {
    /// In the order in which forms offer them.
    pub const ALL: [Self; 4] = [Self::Nfs, Self::Glusterfs, Self::Swift, Self::Mock];

    /// The driver with this [`Self::id`].
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|driver| driver.id() == text)
    }

    /// As written in a manifest.
    pub fn id(self) -> &'static str {
        match self {
            Self::Glusterfs => "glusterfs",
            Self::Nfs => "nfs",
            Self::Swift => "swift",
            Self::Mock => "mock",
        }
    }

    /// As shown to people.
    pub fn title(self) -> &'static str {
        match self {
            Self::Glusterfs => "GlusterFS",
            Self::Nfs => "NFS",
            Self::Swift => "Swift",
            Self::Mock => "Mock",
        }
    }

    /// The image of a node that names none. All but NFS's are the ones that Quartermaster used in 2018.
    pub fn default_image(self) -> &'static str {
        match self {
            Self::Glusterfs => "gluster/gluster-centos:latest",
            Self::Nfs => "docker.io/library/debian:13-slim",
            Self::Swift => "thiagodasilva/swift-storage:dev-v1",
            Self::Mock => "nginx",
        }
    }

    /// Whether applying a node creates the objects that serve it.
    pub fn is_deployed(self) -> bool {
        matches!(self, Self::Glusterfs | Self::Nfs)
    }
}
