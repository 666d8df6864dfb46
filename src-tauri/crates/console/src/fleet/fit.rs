//! Whether what each member receives fits there: admission and the node preview, on the member's own connection.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_connect::{Capability, Query};

use qd_model::kubeadmiral::{CLUSTER, Workload};
use qd_model::kubernetes::{CLAIM, DAEMON_SET, DEPLOYMENT, NAMESPACE, SERVICE_ACCOUNT, STATEFUL_SET};
use qd_model::wording::{abridged, counted, listed};
use qd_model::{ConnectionId, Entry, Health, Note, NoteLevel, Object, Snapshot};

use qd_scheduler::nodes::NodePreview;
use serde::Serialize;
use specta::Type;

use super::arrivals::{Arrivals, with_saved};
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
    /// As in "eu-1", or "eu-1, for web" where there may be other workloads.
    #[serde(skip)]
    pub(crate) place: String,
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
    #[serde(skip)]
    names_workloads: bool,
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
        let after = with_saved(host, beside);
        Self::new(&after, Arrivals::after_saving(host, &after, workloads, beside), members)
    }

    /// For a stored workload, where KubeAdmiral has placed it.
    pub(super) fn as_placed(host: &Snapshot, workload: &Workload, members: &mut Members) -> Self {
        Self::new(host, Arrivals::as_placed(host, workload), members)
    }

    fn new(host: &Snapshot, arrivals: Arrivals, members: &mut Members) -> Self {
        let unchecked = Vec::from_iter(arrivals.left_out);
        let mut all = Self { unchecked, names_workloads: arrivals.need_names, ..Self::default() };
        let mut unreached = BTreeMap::<String, Vec<String>>::new();
        for (cluster, objects) in arrivals.by_cluster {
            match members.reach(host, &cluster) {
                Reach::Searching => all.awaited.push(cluster),
                Reach::Unreached(why) => unreached.entry(why).or_default().push(cluster),
                Reach::Reached(session) if session.status().error.is_some() => {
                    unreached.entry("its connection does not answer".to_owned()).or_default().push(cluster);
                }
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
        let previews = placement::on_own_nodes(&member, &objects, true, &[]);
        for (mut preview, (creates_pods, coming, object)) in previews.into_iter().zip(previewed) {
            if !coming.is_empty() {
                let text = format!("The preview assumes that KubeAdmiral brings {} along.", listed(&coming));
                preview.notes.insert(0, Note::new(NoteLevel::Unchecked, text));
                if preview.health == Health::Healthy {
                    preview.health = Health::Neutral;
                }
            }
            let name = Some(&*preview.name).filter(|_| self.names_workloads);
            self.fits.push(MemberFit {
                place: name.map_or_else(|| cluster.to_owned(), |name| format!("{cluster}, for {name}")),
                cluster: cluster.to_owned(),
                connection: connection.clone(),
                headline: headline(cluster, name, &object, &preview),
                preview,
                starting: (creates_pods && coming.is_empty()).then_some(object),
            });
        }
    }
}

fn unknown(clusters: &str, why: &str) -> String {
    format!("Whether its pods fit in {clusters} is not known: {why}.")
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

fn headline(cluster: &str, name: Option<&str>, copy: &Object, preview: &NodePreview) -> String {
    let noun = if [DEPLOYMENT, STATEFUL_SET].contains(&&*copy.kind) { "replica" } else { "pod" };
    let gets = match preview.replicas {
        0 if copy.kind == DAEMON_SET || preview.health == Health::Neutral => format!("{cluster} gets a copy"),
        count => format!("{cluster} gets {}", counted(count, noun)),
    };
    let gets = gets + &name.map_or(String::new(), |name| format!(" of {name}"));
    match (preview.fitting, preview.replicas) {
        (None, _) if preview.pending > 0 || preview.refused > 0 => format!("{gets}, and not all can start"),
        (Some(1), 1) => format!("{gets}, and it fits"),
        (Some(0), 1) => format!("{gets}, which does not fit"),
        (Some(fitting), 2..) if fitting == preview.replicas => format!("{gets}, and all fit"),
        (Some(0), 2..) => format!("{gets}, of which none fits"),
        (Some(1), 2..) => format!("{gets}, of which 1 fits"),
        (Some(fitting), 2..) => format!("{gets}, of which {fitting} fit"),
        _ => gets,
    }
}
