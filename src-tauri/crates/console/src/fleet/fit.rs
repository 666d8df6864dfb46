//! Whether what each member receives fits there: admission and the node preview, on the member's own connection.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_connect::{Capability, Query};
use qd_kinds::registry;
use qd_model::kubeadmiral::{CLUSTER, Workload};
use qd_model::kubernetes::{CLAIM, DAEMON_SET, DEPLOYMENT, NAMESPACE, SERVICE_ACCOUNT, STATEFUL_SET};
use qd_model::wording::{abridged, counted, listed};
use qd_model::{ConnectionId, Entry, Health, Note, NoteLevel, Object, Snapshot};
use qd_scheduler::fleet::Fleet;
use qd_scheduler::nodes::{self, NodePreview};
use serde::Serialize;
use specta::Type;

use super::outlook;
use crate::connection::{Members, Reach, Session};
use crate::placement::preview as placement;

/// The kinds that a pod cannot be placed without, and that KubeAdmiral may bring along with a workload.
const BROUGHT_ALONG: [&str; 3] = [NAMESPACE, SERVICE_ACCOUNT, CLAIM];

/// How one workload's copy would fare on one member's nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MemberFit {
    pub cluster: String,
    pub connection: ConnectionId,
    /// As in "eu-1 gets 6 replicas, of which 4 fit".
    pub headline: String,
    pub preview: NodePreview,
    /// The final object, if it makes the member create pods and all that they need is there.
    #[serde(skip)]
    pub(crate) starting: Option<Object>,
}

/// How some workloads would fare in the members that they go to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct MemberFits {
    pub fits: Vec<MemberFit>,
    /// Sentences on the members that could not be asked.
    pub unchecked: Vec<String>,
    /// The members whose connections are still opening or loading.
    pub awaited: Vec<String>,
}

/// What [`MemberFits`] reads on the host. A folder's members are not looked for.
pub(crate) fn host_queries(host: &Session) -> Vec<Query> {
    let is_live_host = host.can(Capability::Live) && host.served(CLUSTER).is_some();
    outlook::reads().into_iter().chain(BROUGHT_ALONG).filter(|_| is_live_host).map(Query::from).collect()
}

impl MemberFits {
    /// For workloads as they would be saved. `beside` are saved with them, as a policy or a namespace may be.
    pub(crate) fn after_saving(
        host: &Snapshot,
        workloads: &[Workload],
        beside: &[Object],
        members: &mut Members,
    ) -> Self {
        if !host.serves(CLUSTER) {
            return Self::default();
        }
        let saved = beside.iter().filter(|it| it.kind != CLUSTER && !nodes::has_pods(&it.kind));
        let host = host.with(saved.map(registry::entry));
        Self::new(&host, deliveries(&host, workloads, false), members)
    }

    /// For a stored workload, where KubeAdmiral has placed it.
    pub(super) fn as_placed(host: &Snapshot, workload: &Workload, members: &mut Members) -> Self {
        Self::new(host, deliveries(host, std::slice::from_ref(workload), true), members)
    }

    fn new(host: &Snapshot, received: BTreeMap<String, Vec<Object>>, members: &mut Members) -> Self {
        let mut all = Self::default();
        let mut unreached = BTreeMap::<String, Vec<String>>::new();
        for (cluster, objects) in received {
            match members.reach(host, &cluster) {
                Reach::Searching => all.awaited.push(cluster),
                Reach::Unreached(why) => unreached.entry(why).or_default().push(cluster),
                Reach::Reached(session) => {
                    let queries: Vec<_> = placement::reads(&objects).into_iter().map(Query::from).collect();
                    let member = members.read(&session, &queries);
                    if member.kinds().any(|kind| member.list(kind).is_err_and(|gap| gap.is_loading())) {
                        all.awaited.push(cluster);
                    } else {
                        all.preview(&cluster, &session.id, host, member, objects);
                    }
                }
            }
        }
        all.unchecked.extend(unreached.iter().map(|(why, clusters)| unknown(&abridged(clusters, 4), why)));
        all
    }

    /// Gives up on the members that have not answered.
    pub(crate) fn without_waiting(mut self) -> Self {
        let late = std::mem::take(&mut self.awaited);
        self.unchecked.extend((!late.is_empty()).then(|| unknown(&abridged(&late, 4), "no answer came in time")));
        self
    }

    pub(super) fn preview(
        &mut self,
        cluster: &str,
        connection: &ConnectionId,
        host: &Snapshot,
        mut member: Snapshot,
        objects: Vec<Object>,
    ) {
        let before = member.clone();
        let mut previewed = Vec::new();
        for object in objects {
            let entry = Entry::without_row(&object);
            let coming = still_to_come(&entry, host, &before);
            // The host's claim says nothing of how the member would bind its own.
            if let Some(claim) = coming.iter().find(|it| it.kind == CLAIM) {
                self.unchecked.push(unknown(cluster, &format!("the claim {} is not there yet", claim.meta.name)));
                continue;
            }
            for needed in &coming {
                let Ok(there) = member.list(&needed.kind) else { continue };
                let entries = there.iter().chain([needed]).cloned().collect();
                member = member.with_list(&needed.kind, entries);
            }
            let names: Vec<_> = coming.iter().map(|it| format!("{} {}", it.kind.name(), it.meta.name)).collect();
            previewed.push((creates_pods(&entry, &before), names, object));
        }
        let objects: Vec<_> = previewed.iter().map(|(.., object)| object.clone()).collect();
        let previews = placement::on_own_nodes(&member, &objects, true);
        for (mut preview, (creates_pods, coming, object)) in previews.into_iter().zip(previewed) {
            if !coming.is_empty() {
                let text = format!("The preview assumes that KubeAdmiral brings {} along.", listed(&coming));
                preview.notes.insert(0, Note::new(NoteLevel::Unchecked, text));
                if preview.health == Health::Healthy {
                    preview.health = Health::Neutral;
                }
            }
            self.fits.push(MemberFit {
                cluster: cluster.to_owned(),
                connection: connection.clone(),
                headline: headline(cluster, &object, &preview),
                preview,
                starting: (creates_pods && coming.is_empty()).then_some(object),
            });
        }
    }
}

fn unknown(clusters: &str, why: &str) -> String {
    format!("Whether its pods fit in {clusters} is not known: {why}.")
}

/// The final objects that each cluster receives: by the recorded placement if `as_placed`, or else after a run.
pub(super) fn deliveries(host: &Snapshot, workloads: &[Workload], as_placed: bool) -> BTreeMap<String, Vec<Object>> {
    let fleet = Fleet::new(host, outlook::settings(host, true));
    let mut all = BTreeMap::<String, Vec<Object>>::new();
    for workload in workloads.iter().filter(|workload| nodes::has_pods(&workload.kind)) {
        let delivery =
            if as_placed { fleet.delivery_as_placed(workload) } else { fleet.delivery(&fleet.preview(workload)) };
        for (cluster, received) in delivery.copies {
            all.entry(cluster).or_default().push(Object::named(workload.kind.clone(), received.object.clone()));
        }
    }
    all
}

/// The host's objects that the workload's pods need, and that the member lacks.
fn still_to_come(workload: &Entry, host: &Snapshot, member: &Snapshot) -> Vec<Arc<Entry>> {
    let namespace = &*workload.meta.namespace;
    let named = workload.dependencies.iter().filter_map(|it| Some((&*it.kind, namespace, it.name()?)));
    let needed = named.chain([(NAMESPACE, "", namespace)]).filter(|(kind, ..)| BROUGHT_ALONG.contains(kind));
    let lacking = needed.filter(|(kind, namespace, name)| member.lacks(kind, namespace, name));
    let on_host = |(kind, namespace, name): (&str, &str, &str)| {
        host.seen(kind).find(|entry| entry.is_named(namespace, name)).ok().flatten().cloned()
    };
    lacking.filter_map(on_host).collect()
}

/// Whether the copy is new, has another template, or is scaled up.
fn creates_pods(copy: &Entry, member: &Snapshot) -> bool {
    let stored = member.look_up(&copy.kind, &copy.meta.namespace, &copy.meta.name).ok().flatten();
    let both = stored.and_then(Entry::workload).zip(copy.workload());
    both.is_none_or(|(old, new)| old.template_hash != new.template_hash || old.replicas < new.replicas)
}

fn headline(cluster: &str, copy: &Object, preview: &NodePreview) -> String {
    let noun = if [DEPLOYMENT, STATEFUL_SET].contains(&&*copy.kind) { "replica" } else { "pod" };
    let gets = match preview.replicas {
        0 if copy.kind == DAEMON_SET || preview.health == Health::Neutral => format!("{cluster} gets a copy"),
        count => format!("{cluster} gets {}", counted(count, noun)),
    };
    match (preview.fitting, preview.replicas) {
        (Some(1), 1) => format!("{gets}, and it fits"),
        (Some(0), 1) => format!("{gets}, which does not fit"),
        (Some(fitting), 2..) if fitting == preview.replicas => format!("{gets}, and all fit"),
        (Some(0), 2..) => format!("{gets}, of which none fits"),
        (Some(1), 2..) => format!("{gets}, of which 1 fits"),
        (Some(fitting), 2..) => format!("{gets}, of which {fitting} fit"),
        _ => gets,
    }
}
