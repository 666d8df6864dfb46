//! The four types of storage.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Glusterfs,
    Nfs,
    Swift,
    Mock,
}

impl Driver {
    pub const ALL: [Self; 4] = [Self::Nfs, Self::Glusterfs, Self::Swift, Self::Mock];

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|driver| driver.id() == text)
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Glusterfs => "glusterfs",
            Self::Nfs => "nfs",
            Self::Swift => "swift",
            Self::Mock => "mock",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Glusterfs => "GlusterFS",
            Self::Nfs => "NFS",
            Self::Swift => "Swift",
            Self::Mock => "Mock",
        }
    }

    /// Upstream's, from 2018.
    pub fn default_image(self) -> &'static str {
        match self {
            Self::Glusterfs => "gluster/gluster-centos:latest",
            Self::Nfs => "luis_pabon0/ganesha:latest",
            Self::Swift => "thiagodasilva/swift-storage:dev-v1",
            Self::Mock => "nginx",
        }
    }

    /// Whether applying a node creates the objects that serve it.
    pub fn is_deployed(self) -> bool {
        matches!(self, Self::Glusterfs | Self::Nfs)
    }

    /// What applying leaves undone.
    pub fn limits(self) -> Option<&'static str> {
        match self {
            Self::Nfs => None,
            Self::Glusterfs => Some(
                "Only the GlusterFS daemons are started. Peers and volumes are left to Heketi or the administrator, \
                and Kubernetes has had no built-in GlusterFS volumes since 1.26.",
            ),
            Self::Swift | Self::Mock => {
                Some("Swift and mock storage is checked, stored and exported, but not deployed.")
            }
        }
    }
}
