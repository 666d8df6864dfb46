//! Access on a cluster with thousands of bindings to one large role.

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::kubernetes::{CLUSTER_ROLE, ROLE_BINDING, RoleSubject};
use qd_model::{Object, Snapshot};
use qd_policy::access::{AccessQuestion, CHECK, Rbac, Request, abilities, who_can};
use qd_policy::{ObjectChange, Transition};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BINDINGS: usize = 5000;

/// About as large as the built-in `edit` role, with 40 rules.
fn role(rules: usize) -> Object {
    let rule = |number: usize| {
        let resources = [format!("kind-{number}"), format!("kind-{number}/status")];
        json!({"apiGroups": ["example.org"], "resources": resources, "verbs": ["get", "list", "watch", "create", "delete"]})
    };
    Object::named(
        CLUSTER_ROLE.into(),
        json!({"metadata": {"name": "team"}, "rules": Vec::from_iter((0..rules).map(rule))}),
    )
}

fn binding(number: usize) -> Object {
    let document = json!({
        "metadata": {"namespace": format!("team-{}", number / 5), "name": format!("binding-{number}")},
        "roleRef": {"kind": "ClusterRole", "name": "team"},
        "subjects": [{"kind": "ServiceAccount", "name": format!("account-{number}")}, {"kind": "Group", "name": "on-call"}],
    });
    Object::named(ROLE_BINDING.into(), document)
}

fn access(criterion: &mut Criterion) {
    let snapshot = Snapshot::of(&(0..BINDINGS).map(binding).chain([role(40)]).collect::<Vec<_>>());
    for (name, before, after) in [
        ("add a binding", None, Some(binding(BINDINGS))),
        ("add a rule to their role", Some(role(40)), Some(role(41))),
        ("delete their role", Some(role(40)), None),
    ] {
        let transition = Transition::new(&snapshot, Vec::from_iter(ObjectChange::new(before, after)), true);
        assert!(!(CHECK.consequences)(&transition).is_empty());
        criterion.bench_function(&format!("5000 bindings, {name}"), |it| it.iter(|| (CHECK.consequences)(&transition)));
    }
    let question = AccessQuestion { verb: "get".into(), resource: "kind-39.example.org".into(), ..Default::default() };
    let (request, group) = (Request::new(&question, &[], true).unwrap(), RoleSubject::Group { name: "on-call".into() });
    criterion.bench_function("5000 bindings, who can", |it| it.iter(|| who_can(&Rbac::new(&snapshot, true), &request)));
    criterion.bench_function("5000 bindings, what a group can do", |it| {
        it.iter(|| abilities(&Rbac::new(&snapshot, true), &group, ""))
    });
}

criterion_group!(benches, access);
criterion_main!(benches);
