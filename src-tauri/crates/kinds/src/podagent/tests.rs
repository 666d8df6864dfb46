//! The pod agent's kind.

use qd_model::podagent::{Attributes, POD, Status};
use qd_model::{Entry, Object, Snapshot, from_value_strict};
use qd_spec::detail::{Block, Detail};
use serde_json::{Value, json};

use crate::registry;
use crate::tests::examples::assert_round_trip;

fn shown(attributes: Value, status: Value) -> (Entry, Detail) {
    let value = json!({"endpoint": "http://agent/", "attributes": attributes, "status": status});
    let (entry, mut detail) = (registry::entry(&Object::named(POD.into(), value.clone())), Detail::default());
    registry::kind(POD).detail(&value, &entry, &Snapshot::default(), &mut detail);
    (entry, detail)
}

#[test]
fn zeros_are_not_set_and_large_amounts_survive() {
    let memory = json!({"memory_guarantee_bytes": null, "memory_limit_bytes": u64::MAX});
    let requirements = json!({"cpu": {"cpu_limit_millicores": 1500.5}, "memory": memory});
    let (entry, detail) =
        shown(json!({"resource_requirements": requirements, "box_resource_requirements": {"idle": {}}}), json!({}));
    let ranges = detail
        .sections
        .iter()
        .filter_map(|section| if let Block::Ranges { ranges } = &section.block { Some(ranges) } else { None });
    let captions: Vec<_> = ranges.flatten().map(|range| (&*range.caption, range.high)).collect();
    let unset = ("Guarantee not set, limit not set", 0);
    assert_eq!(
        captions,
        [("Guarantee not set, limit 1.5005", 100), unset, ("Guarantee not set, limit 16 EiB", 100), unset]
    );
    assert_eq!((&*entry.meta.name, entry.row.status()), ("http://agent/", Some("Answers")));
}

#[test]
fn mixed_revisions_and_nested_labels_are_shown() {
    let metadata = json!({"pod_id": "web", "labels": {"rollout": {"wave": 2}}});
    let (entry, _) =
        shown(json!({"metadata": metadata}), json!({"boxes": [{"revision": 2}], "workloads": [{"revision": 1}]}));
    assert_eq!((entry.row.status(), entry.meta.labels.get("rollout.wave")), (Some("Mixed revisions"), Some("2")));
}

#[test]
fn what_the_go_client_refuses_is_reported() {
    let addressed = |address: &str| json!({"ip6_address_allocations": [{"address": address}]});
    assert_eq!(shown(addressed(""), json!({})).0.row.problem, None);
    assert!(shown(addressed("2001:db8::/64"), json!({})).0.row.problem.unwrap().contains("not an IP address"));
    for bytes in [json!("1"), json!(-1), json!(1.5)] {
        assert!(
            from_value_strict::<Attributes>(
                &json!({"resource_requirements": {"memory": {"memory_limit_bytes": bytes}}})
            )
            .is_err()
        );
    }
}

#[test]
#[ignore = "needs the pod agent's samples in ../shared"]
fn every_sample_round_trips() {
    for (attributes, status, name) in [("full", "", "web-1"), ("sparse", ".with_state", "web-2")] {
        let sample = |file: String| {
            serde_json::from_slice::<Value>(&std::fs::read(crate::reference_material(&file)).unwrap()).unwrap()
        };
        let attributes = sample(format!("podagent/pod_attributes.{attributes}.json"));
        let status = sample(format!("podagent/pod_status{status}.json"));
        let mut known = attributes.clone();
        known.as_object_mut().unwrap().remove("field_from_a_newer_version");
        assert_round_trip::<Attributes>(&known, name);
        assert_round_trip::<Status>(&status, name);
        let (entry, _) = shown(attributes, status);
        assert_eq!((&*entry.meta.name, entry.row.problem), (name, None));
    }
}
