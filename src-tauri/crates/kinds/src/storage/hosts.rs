//! The checks against a connection: its nodes, its other storage, and the namespace's Pod Security level.

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::{NAMESPACE, NODE};
use qd_model::storage::{Driver, Member, StorageNode};
use qd_model::{Entry, Report, Selector, Snapshot};
use qd_spec::validate::fixes::{closest, suggest};
use serde_json::Value;

use super::rules::{MEDIA_IN_USE, NODE_UNKNOWN, NodeDraft, POD_SECURITY, is_on_disk, lies_within};

/// `owner` gives the name of the object of this kind that a stored node belongs to. An object's own nodes are skipped.
pub(super) fn check(
    object: &Value,
    nodes: &[NodeDraft],
    owner: fn(&Entry) -> Option<&str>,
    snapshot: &Snapshot,
    report: &mut Report,
) {
    let (namespace, name) = (object.stated("metadata.namespace").unwrap_or("default"), object.text("metadata.name"));
    let level = snapshot
        .look_up(NAMESPACE, "", namespace)
        .unwrap_or_default()
        .and_then(|it| it.meta.labels.get("pod-security.kubernetes.io/enforce"));
    let is_deployed = Driver::parse(object.text("spec.type")).is_some_and(Driver::is_deployed);
    if let Some(level) = level.filter(|level| is_deployed && *level != "privileged") {
        let message = format!("{namespace} enforces the Pod Security level {level}, and storage pods need privileged.");
        report.add(POD_SECURITY, FieldPath::of("metadata.namespace"), message);
    }

    let is_own = |node: &Entry| *node.meta.namespace == *namespace && owner(node) == Some(name);
    #[expect(clippy::disallowed_methods, reason = "each finding is about a node that is here")]
    let others = snapshot.seen_summaries::<StorageNode>().filter(|(node, _)| !is_own(node)).so_far();
    let others: Vec<_> =
        others.map(Member::stored).filter_map(|other| Some((host_of(&other, snapshot)?, other))).collect();
    for (path, spec) in nodes {
        unknown_host(path, spec, snapshot, report);
        for (host, other) in others.iter().filter(|(host, _)| host == spec.text("nodeName")) {
            for (list, taken) in [("devices", &other.spec.devices), ("directories", &other.spec.directories)] {
                let is_part_of = if list == "devices" { is_on_disk } else { lies_within };
                for (position, own) in
                    spec.list(list).iter().map(|own| own.text("")).enumerate().filter(|it| !it.1.is_empty())
                {
                    let bare = |path| str::trim_start_matches(path, "/dev/");
                    if let Some(used) =
                        taken.iter().find(|it| is_part_of(bare(own), bare(it)) || is_part_of(bare(it), bare(own)))
                    {
                        let message = format!(
                            "The storage node {}/{} already uses {used} on {host}.",
                            other.namespace, other.name
                        );
                        report.add(MEDIA_IN_USE, path.key(list).index(position), message);
                    }
                }
            }
        }
    }
}

/// The host that the node names, or else the one that its pod is on.
fn host_of(member: &Member, snapshot: &Snapshot) -> Option<String> {
    member.spec.node_name.as_deref().or_else(|| member.current_hosts(snapshot).find(|_| true).ok()?).map(str::to_owned)
}

fn unknown_host(path: &FieldPath, spec: &Value, snapshot: &Snapshot, report: &mut Report) {
    let Ok(hosts) = snapshot.list(NODE) else { return };
    // A folder of manifests seldom holds nodes.
    if hosts.is_empty() {
        return;
    }
    let selector = Selector::from_map(spec.at("nodeSelector"));
    match spec.stated("nodeName") {
        Some(name) if snapshot.lacks(NODE, "", name) => {
            let finding = report.add(NODE_UNKNOWN, path.key("nodeName"), format!("There is no node named {name}."));
            if let Some(meant) = closest(name, hosts.iter().map(|host| &*host.meta.name)) {
                suggest(finding, meant);
            }
        }
        None if !hosts.iter().any(|host| selector.matches(&host.meta.labels)) => {
            report.add(NODE_UNKNOWN, path.key("nodeSelector"), format!("No node has the labels {selector}."));
        }
        _ => {}
    }
}
