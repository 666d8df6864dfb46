//! What tells one cluster from another, whatever their contexts are called.

use serde::{Deserialize, Serialize};

/// A Kubernetes cluster, as drafts, history and locks record it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterIdentity {
    /// The uid of the namespace `kube-system`. Unknown before connecting, and where the user may not read it.
    pub uid: Option<String>,
    pub server: String,
    /// A digest of the certificate authority that the server is trusted by. Settings of format 1 did not record it.
    pub authority: Option<String>,
}

impl ClusterIdentity {
    /// The uids decide where both are known, and otherwise the server and its authority.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.uid, &other.uid) {
            (Some(own), Some(others)) => own == others,
            _ => {
                let mut authorities = self.authority.iter().zip(&other.authority);
                self.server == other.server && authorities.all(|(own, others)| own == others)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(uid: Option<&str>, server: &str, authority: &str) -> ClusterIdentity {
        ClusterIdentity { uid: uid.map(Into::into), server: server.into(), authority: Some(authority.into()) }
    }

    #[test]
    fn uids_outrank_addresses() {
        let known = cluster(Some("1"), "a", "x");
        assert!(known.is_same(&cluster(Some("1"), "b", "y")) && !known.is_same(&cluster(Some("2"), "a", "x")));
        assert!(known.is_same(&cluster(None, "a", "x")));
        assert!(!known.is_same(&cluster(None, "a", "y")) && !known.is_same(&cluster(None, "b", "x")));
    }
}
