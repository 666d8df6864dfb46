//! What KubeAdmiral keeps about a member in the host's Secret, and what it puts in the member itself.

use super::{ClusterFederatedObject, FederatedObject, FederatedSummary, Taint};
pub use crate::kubernetes::JOINED_AS;
use crate::kubernetes::NAMESPACE;
use crate::{Entry, Seen, Snapshot};

/// The key of a member's Secret that holds the authorities of its certificate. KubeAdmiral trusts no others.
pub const AUTHORITY_KEY: &str = "certificate-authority-data";
/// The key that KubeAdmiral adds to a member's Secret as it joins, and removes as it leaves.
pub const ACCOUNT_TOKEN_KEY: &str = "service-account-token-data";
/// The service account that KubeAdmiral creates in a member. Its token's Secret has the same name.
pub const MEMBER_ACCOUNT: &str = "kubeadmiral-member";
/// That account's ClusterRole and ClusterRoleBinding.
pub const MEMBER_ROLE: &str = "kubeadmiral-controller-manager:kubeadmiral-member";
/// On a member that the host reaches at another address: the server of the context that it was joined from.
pub const JOINED_FROM: &str = "quarterdeck.dev/joined-from";
/// On a member's Secret whose authorities are those of the computer that it was joined from.
pub const SYSTEM_AUTHORITIES: &str = "quarterdeck.dev/system-authorities";

const DRAIN: &str = "quarterdeck.dev/drain";

impl Taint {
    /// The taint that a drain puts on a member.
    pub fn drain() -> Self {
        Self { key: DRAIN.to_owned(), effect: "NoExecute".to_owned(), ..Self::default() }
    }

    /// Whether a drain put it there.
    pub fn is_drain(&self) -> bool {
        self.key == DRAIN && self.effect == "NoExecute"
    }
}

/// The records of what is placed in a member, or has yet to be removed from it. Namespaces go to every member, and
/// are left out.
pub fn propagated_to<'a>(snapshot: &'a Snapshot, member: &str) -> Seen<Vec<(&'a Entry, &'a FederatedSummary)>> {
    let is_there = |record: &FederatedSummary| {
        record.current("").contains_key(member)
            || record.placed_by_others().any(|cluster| cluster == member)
            || record.status.clusters.iter().any(|sync| sync.cluster == member)
    };
    let records =
        snapshot.seen_summaries::<FederatedObject>().chain(snapshot.seen_summaries::<ClusterFederatedObject>());
    records
        .filter(|(_, record)| record.source.kind != NAMESPACE && is_there(record))
        .sorted_by_key(|(entry, _)| entry.key.clone())
}
