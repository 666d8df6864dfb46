//! What a change to one object means for the network.

use qd_model::Entry;
use qd_model::kubernetes::{
    NAMESPACE, NAMESPACE_NAME_LABEL, NETWORK_POLICY, NetworkPolicy, POD_KINDS, SERVICE, Service,
};

use crate::ObjectChange;
use crate::reach::endpoint::Endpoint;
use crate::reach::network::{FOREIGN_KINDS, Network};
use crate::reach::workloads::{LabelKeys, selected_by};

pub(super) enum Edit {
    /// A policy is created or deleted, or says something else.
    Policy { before: Option<Box<Entry>>, after: Option<Box<Entry>> },
    /// A pod or a template gets other labels or ports.
    Pods { before: Box<Entry>, after: Box<Entry> },
    /// The namespace of this name gets other labels.
    Namespace(String),
    /// A pod or a workload is created.
    Arrival(Box<Entry>),
    /// A Service is created, or leads to other pods or ports.
    Service(Box<Entry>),
    /// A policy of a kind that is not modelled changes.
    Foreign,
}

impl Edit {
    /// `None` for a change that no policy could notice.
    pub fn of(change: &ObjectChange) -> Option<Self> {
        let kind = &*change.kind;
        if FOREIGN_KINDS.contains(&kind) {
            let [before, after] = [&change.before, &change.after]
                .map(|side| side.as_ref().map(|object| (object.value.get("spec"), object.value.get("specs"))));
            return (before != after).then_some(Self::Foreign);
        }
        if ![NETWORK_POLICY, NAMESPACE, SERVICE].contains(&kind) && !POD_KINDS.contains(&kind) {
            return None;
        }
        let [before, after] =
            [&change.before, &change.after].map(|side| side.as_ref().map(|it| Box::new(Entry::without_row(it))));
        match (kind, before, after) {
            (NETWORK_POLICY, before, after) => {
                let [old, new] = [&before, &after].map(|side| side.as_ref().map(|it| it.summary::<NetworkPolicy>()));
                (old != new).then_some(Self::Policy { before, after })
            }
            (NAMESPACE, Some(before), Some(after)) => {
                let [old, new] =
                    [&before, &after].map(|it| it.meta.labels.iter().filter(|it| it.0 != NAMESPACE_NAME_LABEL));
                old.ne(new).then(|| Self::Namespace(change.name.clone()))
            }
            (NAMESPACE, ..) | (_, _, None) => None,
            (SERVICE, before, Some(after)) => {
                let leads_to = |entry: &Entry| {
                    let service = entry.summary::<Service>()?;
                    Some((service.selector.clone()?, Vec::from_iter(service.ports.iter().map(|it| it.target()))))
                };
                let differs = before.as_deref().and_then(leads_to) != Some(leads_to(&after)?);
                differs.then_some(Self::Service(after))
            }
            (_, None, Some(after)) => Some(Self::Arrival(after)),
            (_, Some(before), Some(after)) => {
                let (old, new) = (Endpoint::of(&before)?, Endpoint::of(&after)?);
                let differs = old.labels != new.labels || old.network != new.network;
                differs.then_some(Self::Pods { before, after })
            }
        }
    }

    /// Whether it could open or close a connection that exists, given the policies and the keys that they select by.
    pub fn bears_on(&self, network: &Network, keys: &LabelKeys) -> bool {
        match self {
            Self::Policy { .. } => true,
            Self::Pods { before, after } => Endpoint::of(before).zip(Endpoint::of(after)).is_some_and(|(old, new)| {
                selected_by(&old.labels, keys).ne(selected_by(&new.labels, keys))
                    || (old.network != new.network && network.all_policies().next().is_some())
            }),
            Self::Namespace(_) => network.selects_namespaces_by_label(),
            Self::Arrival(_) | Self::Service(_) | Self::Foreign => false,
        }
    }
}
