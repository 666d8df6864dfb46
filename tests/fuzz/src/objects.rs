//! Objects of any shape get their findings, row, detail, form and previews.

use qd_scheduler::fleet::{Fleet, Settings};
use qd_spec::detail::Detail;
use qd_spec::form::{Context, Form};
use qd_spec::kubeadmiral::Workload;
use qd_spec::schema::Schemas;
use qd_spec::{Entry, KindInfo, Snapshot, manifest, registry, validate};

pub fn check(input: &[u8]) {
    let Ok(Ok(documents)) = str::from_utf8(input).map(manifest::read) else { return };
    let objects: Vec<_> = documents.into_iter().map(|document| validate::object(document.value, None)).collect();
    let snapshot = Snapshot::of(&objects);
    let findings = validate::objects(&objects, validate::Context { snapshot: Some(&snapshot), schemas: None });
    assert!(findings.iter().all(|finding| !finding.message.is_empty() && (finding.document as usize) < objects.len()));

    let defined = objects.iter().find_map(|object| KindInfo::from_crd(&object.value));
    let fleet = Fleet::new(&snapshot, Settings { now: 0, katalyst: true, default_types: true });
    for object in &objects {
        let definition = registry::definition(&object.kind);
        definition.rows(&snapshot, &object.kind);
        (definition.detail)(&object.value, &Entry::new(object, defined.as_ref()), &snapshot, &mut Detail::default());
        let context =
            Context { document: &object.value, snapshot: &snapshot, existing: false, default_namespace: "default" };
        Form::of(object, &Schemas::new()).view(&context, &findings);
        fleet.preview(&Workload::read(&object.value));
    }
    qd_scheduler::nodes::preview(&snapshot, &objects);
}
