//! Objects of any shape get their findings, row, detail, form and previews.

use qd_kinds::{registry, validate};
use qd_model::kubeadmiral::Workload;
use qd_model::kubernetes::Crd;
use qd_model::{Object, from_value};
use qd_scheduler::fleet::{Fleet, Settings};
use qd_spec::detail::Detail;
use qd_spec::form::Context;
use qd_spec::schema::Schemas;

pub fn check(input: &[u8]) {
    let Ok(Ok(documents)) = str::from_utf8(input).map(qd_manifest::read) else { return };
    let objects: Vec<_> = documents.into_iter().map(|document| Object::read(document.value, None)).collect();
    let snapshot = registry::snapshot(&objects);
    let findings = validate::objects(&objects, validate::Context { snapshot: Some(&snapshot), ..Default::default() });
    assert!(findings.iter().all(|finding| !finding.message.is_empty() && (finding.document as usize) < objects.len()));

    let defined = objects.iter().find_map(|object| from_value::<Crd>(&object.value).kind_info());
    let fleet = Fleet::new(&snapshot, Settings { now: 0, katalyst: true, default_types: true });
    for object in &objects {
        let kind = registry::kind(&object.kind);
        kind.rows(snapshot.list(&object.kind).unwrap(), &snapshot);
        kind.detail(&object.value, &kind.entry(&object.into(), defined.as_ref()), &snapshot, &mut Detail::default());
        let context =
            Context { document: &object.value, snapshot: &snapshot, existing: false, default_namespace: "default" };
        registry::form(object, &Schemas::new()).view(&context, &findings);
        fleet.preview(&Workload::read(&object.value));
    }
    qd_scheduler::nodes::preview(&snapshot, &objects, &mut qd_scheduler::nodes::AdmitAll);
}
