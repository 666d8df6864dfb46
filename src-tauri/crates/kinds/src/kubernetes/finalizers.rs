//! What holds an object that is being deleted, and what letting go of it risks.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::managers::ManagedFields;
use qd_model::kubernetes::{NAMESPACE, Namespace, ObjectMeta};
use qd_model::{Cell, NoteLevel, Stated, from_value};
use qd_spec::detail::{Card, Detail};
use qd_spec::plan::{Plan, Write};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

/// One thing that must be done before an object can go.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Finalizer {
    pub name: String,
    /// The controller that is to remove it.
    pub holder: String,
    pub waits_for: String,
    /// What may happen if it is removed by hand.
    pub risk: String,
}

/// The finalizers of Kubernetes and of the systems that we know: the start of the name, the holder, what it waits for,
/// and the risk.
const KNOWN: &[[&str; 4]] = &[
    [
        "kubernetes.io/pvc-protection",
        "Kubernetes' claim protection",
        "No pod to use the claim",
        "Its volume may be released, and erased, while a pod still writes to it.",
    ],
    [
        "kubernetes.io/pv-protection",
        "Kubernetes' volume protection",
        "No claim to be bound to the volume",
        "Its claim becomes Lost, and pods that use it cannot start again.",
    ],
    [
        "kubernetes.io/pv-controller",
        "Kubernetes' volume controller",
        "The storage behind the volume to be deleted",
        "The storage may stay with its data, and go on costing money.",
    ],
    [
        "external-provisioner.volume.kubernetes.io/",
        "The volume's CSI driver",
        "The storage behind the volume to be deleted",
        "The storage may stay with its data, and go on costing money.",
    ],
    [
        "external-attacher/",
        "The volume's CSI driver",
        "The volume to be detached from its node",
        "The disk may stay attached, so that no other node can mount it.",
    ],
    [
        "service.kubernetes.io/load-balancer-cleanup",
        "The cloud's controller manager",
        "The load balancer to be deleted",
        "The load balancer may stay reachable, and go on costing money.",
    ],
    [
        "foregroundDeletion",
        "Kubernetes' garbage collector",
        "The objects that it owns to be deleted",
        "It goes before the objects that it owns, which are still deleted.",
    ],
    [
        "orphan",
        "Kubernetes' garbage collector",
        "The objects that it owns to be released",
        "The objects that were meant to stay are deleted with it.",
    ],
    [
        "batch.kubernetes.io/job-tracking",
        "Kubernetes' Job controller",
        "The pod to be counted in its Job's status",
        "Its Job does not count it, and may run its work again.",
    ],
    [
        "customresourcecleanup.apiextensions.k8s.io",
        "The API server",
        "Every object of the kind to be deleted",
        "The objects that are left stay in etcd, and come back if the definition does.",
    ],
    [
        "kubeadmiral.io/",
        "KubeAdmiral's controller manager",
        "What it made in the member clusters to be removed",
        "What it made in the member clusters stays there, with nothing to manage it.",
    ],
    [
        "kubernetes",
        "Kubernetes' namespace controller",
        "Everything in the namespace to be deleted",
        "What is left stays in etcd with no namespace, and comes back if a namespace of this name does.",
    ],
];

impl Finalizer {
    fn new(name: &str, managers: &[ManagedFields]) -> Self {
        let is_it = |known: &str| name == known || (known.ends_with('/') && name.starts_with(known));
        if let Some(known) = KNOWN.iter().find(|[known, ..]| is_it(known)) {
            let [_, holder, waits_for, risk] = known.map(str::to_owned);
            return Self { name: name.to_owned(), holder, waits_for, risk };
        }
        let added_by = managers.iter().find(|entry| entry.owns_finalizer(name)).and_then(|it| it.manager.stated());
        let domain = name.split('/').next().unwrap_or(name);
        let holder = match added_by {
            Some(manager) => format!("The controller of {domain} (added by {manager})"),
            None => format!("The controller of {domain}"),
        };
        Self {
            name: name.to_owned(),
            holder,
            waits_for: "That controller to clean up. If it no longer runs, nothing will".to_owned(),
            risk:
                "Its controller does not clean up, so what it made for this object may stay, in the cluster or outside."
                    .to_owned(),
        }
    }

    /// Those of an object, whether or not it is being deleted.
    pub fn all_of(kind: &str, document: &Value) -> Vec<Self> {
        let managers = ManagedFields::of(document);
        lists(kind, document).iter().flat_map(|(_, names)| names).map(|name| Self::new(name, &managers)).collect()
    }

    /// The edit that removes one. It states the whole list, since a position may be another's by the time of the review.
    pub fn removal(kind: &str, document: &Value, name: &str) -> Option<Edit> {
        let (path, mut names) =
            lists(kind, document).into_iter().find(|(_, names)| names.iter().any(|it| it == name))?;
        names.retain(|own| own != name);
        let path = FieldPath::of(path);
        Some(if names.is_empty() { Edit::Remove { path } } else { Edit::set(path, names) })
    }
}

fn lists(kind: &str, document: &Value) -> [(&'static str, Vec<String>); 2] {
    let of_spec = if kind == NAMESPACE { from_value::<Namespace>(document).spec.finalizers } else { Vec::new() };
    [("metadata.finalizers", ObjectMeta::of(document).finalizers), ("spec.finalizers", of_spec)]
}

/// The pane's account of an object that is being deleted.
pub(super) fn section(kind: &str, document: &Value, detail: &mut Detail) {
    let card = |Finalizer { name, holder, waits_for, .. }| {
        Card::new(name, Cell::Empty, [("Held by", Cell::text(holder)), ("Waits for", Cell::text(waits_for))])
    };
    detail.cards("Finalizers", Finalizer::all_of(kind, document).into_iter().map(card));
}

/// Says the risk of each finalizer that an update takes from an object that is being deleted.
pub(super) fn explain_removal(write: &Write, plan: &mut Plan) {
    let (Some(before), Some(after)) = (write.before, write.after) else { return };
    let kept = Finalizer::all_of(write.kind, after);
    let mut removed = Finalizer::all_of(write.kind, before);
    removed.retain(|own| kept.iter().all(|other| other.name != own.name));
    for Finalizer { name, risk, .. } in &removed {
        plan.note(NoteLevel::Danger, format!("The finalizer {name} is removed before its work is done. {risk}"));
    }
    match (removed.is_empty(), kept.is_empty()) {
        (true, _) => plan.note(NoteLevel::Warning, "It is being deleted, and the change goes with it."),
        (false, true) => plan.note(NoteLevel::Info, "No finalizer is left, so it goes, and Undo cannot bring it back."),
        (false, false) => {
            plan.note(NoteLevel::Info, "Its other finalizers still hold it. This one cannot be put back.")
        }
    };
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_holder_is_known_or_else_named_from_the_object() {
        let owned = json!({"f:metadata": {"f:finalizers": {".": {}, "v:\"dns.example.com/records\"": {}}}});
        let claim = json!({"metadata": {
            "finalizers": ["kubernetes.io/pvc-protection", "dns.example.com/records", "kubernetes.io/other"],
            "managedFields": [{"manager": "kubectl"}, {"manager": "dns-operator", "fieldsV1": owned}],
        }});
        let holders: Vec<_> = Finalizer::all_of("Any", &claim).into_iter().map(|it| it.holder).collect();
        let expected = [
            "Kubernetes' claim protection",
            "The controller of dns.example.com (added by dns-operator)",
            "The controller of kubernetes.io",
        ];
        assert_eq!(holders, expected);
    }

    #[test]
    fn a_namespace_has_two_lists() {
        let mut namespace = json!({"metadata": {"finalizers": ["a/x", "b/y"]}, "spec": {"finalizers": ["kubernetes"]}});
        for name in ["kubernetes", "a/x"] {
            Finalizer::removal(NAMESPACE, &namespace, name).unwrap().apply_to(&mut namespace).unwrap();
        }
        let left: Vec<_> = Finalizer::all_of(NAMESPACE, &namespace).into_iter().map(|it| it.name).collect();
        assert_eq!(left, ["b/y"]);
        assert!(Finalizer::removal(NAMESPACE, &namespace, "a/x").is_none());
    }
}
