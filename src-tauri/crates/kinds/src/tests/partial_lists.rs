//! What plan hooks, rules and detail panes say while a list that they read is incomplete.

use qd_model::fate::FATE_CLUSTER;
use qd_model::kubernetes::{CLAIM, CONFIG_MAP, EVENT, POD, SERVICE};
use qd_model::storage::{API_VERSION, STORAGE_NODE};
use qd_model::{Availability, NoteLevel, Object, Reference, Snapshot};
use qd_spec::detail::{Block, Detail};
use qd_spec::plan::{Choices, Facts, Intent, Planner, Site};
use serde_json::{Value, json};

use crate::kubernetes::detail::common_sections;
use crate::{registry, validate};

fn object(api_version: &str, kind: &str, spec: Value) -> Object {
    let metadata = json!({"namespace": "shop", "name": "a", "uid": "1"});
    Object::from_document(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})).unwrap()
}

/// The notes of one level on deleting an object from a cluster.
fn notes_on_deleting(object: &Object, snapshot: &Snapshot, level: NoteLevel) -> Vec<String> {
    let reference = Reference { connection: "c".into(), kind: object.kind.clone(), key: object.key.clone() };
    let mut planner = Planner::new(vec![Intent::Delete { reference }], Choices::new()).unwrap();
    let site = Site { live: true, keyed_by_name: true, ..Site::default() };
    let mut request = planner.next_request().unwrap();
    request.locate(&site);
    let live = Some((object.key.clone(), object.value.clone().into()));
    let facts = Facts { site, live, snapshot: snapshot.clone(), ..Facts::default() };
    planner.answer(request, registry::kind(&object.kind), facts).unwrap();
    assert!(planner.next_request().is_none());
    let notes = planner.finish().steps.into_iter().flat_map(|step| step.notes);
    notes.filter(|note| note.level == level).map(|note| note.text).collect()
}

#[test]
fn a_plan_hook_says_what_it_could_not_check() {
    let share = object(API_VERSION, "StorageNode", json!({"type": "nfs", "nodeName": "n", "directories": ["/a"]}));
    let kubefate = object("app.kubefate.net/v1beta1", "Kubefate", json!({}));
    for (deleted, unread, level, expected) in [
        (&share, CLAIM, NoteLevel::Unchecked, "Whether its volumes are still claimed is not known: "),
        (&share, SERVICE, NoteLevel::Unchecked, "Whether a Service a exists is not known: "),
        (&share, STORAGE_NODE, NoteLevel::Refusal, "The steps cannot be planned: "),
        (&kubefate, FATE_CLUSTER, NoteLevel::Unchecked, "Which FateClusters depend on it is not known: "),
    ] {
        let whole = registry::snapshot(std::slice::from_ref(deleted));
        assert_eq!(notes_on_deleting(deleted, &whole, level), [""; 0]);
        let notes = notes_on_deleting(deleted, &whole.marked(unread, Availability::Partial), level);
        assert!(matches!(&notes[..], [only] if only.starts_with(expected)), "{unread}: {notes:?}");
    }
}

#[test]
fn a_detail_pane_names_the_related_objects_that_may_be_missing() {
    let service = object("v1", "Service", json!({"selector": {"app": "web"}}));
    let notices = |snapshot: &Snapshot| -> Vec<_> {
        let (entry, mut detail) = (registry::entry(&service), Detail::default());
        registry::kind(SERVICE).detail(&service.value, &entry, snapshot, &mut detail);
        common_sections(&service.value, &entry, snapshot, &mut detail);
        let notice = |block| if let Block::Notice { text, .. } = block { Some(text) } else { None };
        detail.sections.into_iter().filter_map(|section| notice(section.block)).collect()
    };
    let whole = registry::snapshot(&[]).marked(POD, Availability::Complete);
    assert!(matches!(&notices(&whole)[..], [only] if only.starts_with("No pod has the labels")));
    let partial = whole.marked(POD, Availability::Loading).marked(EVENT, Availability::Forbidden);
    assert_eq!(notices(&partial), ["Pods are still loading.", "You may not list events."]);
}

#[test]
fn a_document_beside_a_draft_does_not_make_an_unread_kind_whole() {
    let container = json!({"name": "a", "image": "a:1", "envFrom": [{"configMapRef": {"name": "other"}}]});
    let documents = [object("v1", "Pod", json!({"containers": [container]})), object("v1", "ConfigMap", Value::Null)];
    let misses = |snapshot: &Snapshot| {
        let findings =
            validate::objects(&documents, validate::Context { snapshot: Some(snapshot), ..Default::default() });
        findings.iter().any(|finding| finding.rule == "kubernetes.missing-object")
    };
    assert!(!misses(&Snapshot::default()));
    let mut confined = Snapshot::default().marked(CONFIG_MAP, Availability::Partial);
    assert!(!misses(&confined));
    confined.set_namespaces(CONFIG_MAP.into(), vec!["shop".into()]);
    assert!(misses(&confined));
}
