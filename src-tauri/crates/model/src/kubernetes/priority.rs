//! The priority that a pod gets from its class.

use crate::kubernetes::PriorityClass;
use crate::{Incomplete, Snapshot, Stated};

/// The classes that every cluster has.
const BUILT_IN: [(&str, i64); 2] =
    [("system-cluster-critical", Priority::CRITICAL), ("system-node-critical", Priority::CRITICAL + 1000)];

/// What a class gives its pods. The default is that of a pod without one.
#[derive(Default)]
pub struct Priority {
    /// Empty for no class.
    pub class: String,
    pub value: i64,
    pub never_preempts: bool,
}

impl Priority {
    /// The lowest priority of a system pod.
    pub const CRITICAL: i64 = 2_000_000_000;

    /// The priority of the named class, or the cluster's default for an empty name. `None` if there is no such class.
    pub fn find(snapshot: &Snapshot, name: &str) -> Result<Option<Self>, Incomplete> {
        if let Some((_, value)) = BUILT_IN.iter().find(|(own, _)| *own == name) {
            return Ok(Some(Self { class: name.to_owned(), value: *value, never_preempts: false }));
        }
        let classes = snapshot.summaries::<PriorityClass>()?;
        let fitting =
            classes.filter(|(entry, it)| name.stated().map_or(it.global_default, |name| *entry.meta.name == *name));
        let found = fitting.min_by_key(|(_, class)| class.value).map(|(entry, class)| Self {
            class: entry.meta.name.to_string(),
            value: class.value.unwrap_or(0),
            never_preempts: class.preemption_policy == "Never",
        });
        Ok(found.or_else(|| name.is_empty().then(Self::default)))
    }
}
