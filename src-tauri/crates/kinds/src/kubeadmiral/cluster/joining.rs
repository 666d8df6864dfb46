//! What Review says about a cluster joining the fleet.

use qd_model::kubeadmiral::{
    AUTHORITY_KEY, ClusterSpec, FederatedCluster, MEMBER_ACCOUNT, MEMBER_ROLE, SYSTEM_AUTHORITIES, SYSTEM_NAMESPACE,
};
use qd_model::kubernetes::{DataKeys, SECRET, Secret};
use qd_model::{Cell, Key, NoteLevel, from_value};
use qd_spec::plan::{Plan, Write};

pub(super) fn explain(write: &Write<FederatedCluster>, plan: &mut Plan) {
    let Some(member) = write.after else { return };
    let (name, spec) = (&member.metadata.name, &member.spec.value);
    if let Some(gap) = tls_gap(spec).filter(|gap| write.before.and_then(|old| tls_gap(&old.spec.value)) != Some(gap)) {
        let text =
            format!("TLS is not verified: {gap}. Whoever gets between the host and {name} can take its credentials.");
        plan.note(NoteLevel::Warning, text);
    }
    if write.before.is_none() && write.live {
        explain_access(name, spec, plan);
        if !spec.insecure {
            explain_authorities(write, name, &spec.secret_ref.name, plan);
        }
    }
}

fn tls_gap(spec: &ClusterSpec) -> Option<&'static str> {
    match spec.api_endpoint.starts_with("http://") {
        true => Some("the endpoint is plain HTTP"),
        false => spec.insecure.then_some("the host will accept any certificate"),
    }
}

fn explain_access(name: &str, spec: &ClusterSpec, plan: &mut Plan) {
    let created = [
        ("Namespace", SYSTEM_NAMESPACE, "Marks the cluster as a member"),
        ("ServiceAccount", MEMBER_ACCOUNT, "The account that the host acts as"),
        ("Secret", MEMBER_ACCOUNT, "A token that never expires, copied to the host"),
        ("ClusterRole", MEMBER_ROLE, "Every verb on every resource"),
        ("ClusterRoleBinding", MEMBER_ROLE, "Gives the account that role"),
    ];
    let (rights, created) = match spec.use_service_account {
        true => ("gets full control of it", &created[..]),
        false => ("keeps acting there with the credentials in its Secret", &created[..1]),
    };
    let rows = created.iter().map(|(kind, name, purpose)| [*kind, *name, *purpose].map(Cell::text));
    let text =
        format!("KubeAdmiral creates these in {name}, and {rights}. It also copies the host's namespaces there.");
    plan.note(NoteLevel::Warning, text).rows(rows);
}

fn explain_authorities(write: &Write<FederatedCluster>, name: &str, secret: &str, plan: &mut Plan) {
    let key = Key::named(SYSTEM_NAMESPACE, secret);
    let saved = write.alongside.iter().find(|object| object.kind == SECRET && object.key == key);
    let saved = saved.map(|object| from_value::<Secret>(&object.value));
    if saved.as_ref().is_some_and(|secret| secret.metadata.annotations.get(SYSTEM_AUTHORITIES).is_some()) {
        let text = "The context names no certificate authority, and KubeAdmiral does not use its system's. The Secret \
                    gets those that this computer trusts.";
        plan.note(NoteLevel::Info, text);
    }
    let lacks_authority = |keys: &DataKeys| keys.0.iter().all(|key| &**key != AUTHORITY_KEY);
    let stored = write.snapshot.look_up(SECRET, SYSTEM_NAMESPACE, secret).ok().flatten();
    let lacks = match saved {
        Some(saved) => saved.keys().as_ref().is_some_and(lacks_authority),
        None => stored.and_then(|entry| entry.summary::<Secret>()?.keys.as_ref()).is_some_and(lacks_authority),
    };
    if lacks {
        let text = format!(
            "{name} will never join: its Secret has no {AUTHORITY_KEY}, and KubeAdmiral does not use its system's \
             authorities."
        );
        plan.note(NoteLevel::Warning, text);
    }
}
