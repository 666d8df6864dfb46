//! Facts about the charts, each seen in a render by Helm.

use qd_manifest::Json;
use serde_json::{Value, json};

use super::*;
use crate::fate::party::PartyDocument;
use crate::fate::testing::{party, resource, with};

fn release(version: &str, changes: Value) -> Release {
    let document = with(with(party(7, 30001, &[]), json!({"chartVersion": version})), changes);
    Release::of(&PartyDocument::new(document)).unwrap()
}

/// `name size class`, with `-` for the default class.
fn claims(release: &Release) -> Vec<String> {
    let line = |it: &Claim| format!("{} {} {}", it.name, it.size, it.storage_class.as_deref().unwrap_or("-"));
    release.claims.iter().map(line).collect()
}

fn pod<'a>(release: &'a Release, name: &str) -> &'a Value {
    &release.workloads.iter().find(|workload| workload.name == name).unwrap().pod
}

#[test]
fn claims_are_the_charts_own_before_1_9_and_templates_since() {
    let (old, new) = (release("v1.8.0", json!({})), release("v1.11.2", json!({})));
    let nodes = ["nodemanager-0-data 1Gi nodemanager-0", "nodemanager-1-data 1Gi nodemanager-1"];
    assert_eq!(claims(&old), ["mysql-data 1Gi -", nodes[0], nodes[1], "python-data 1Gi python"]);
    let nodes = ["data-dir-nodemanager-0 1Gi -", "data-dir-nodemanager-1 1Gi -"];
    assert_eq!(claims(&new), ["data-mysql-0 1Gi -", nodes[0], nodes[1], "python-data-python-0 1Gi -"]);
    assert!(old.claims.iter().all(|claim| claim.source == ClaimSource::Chart));
    assert!(new.claims.iter().all(|claim| claim.source == ClaimSource::Template));
    assert_eq!(release("v1.11.2", json!({"persistence": false})).claims, []);
}

#[test]
fn a_block_that_is_written_changes_the_default_class() {
    let class = |version, changes| release(version, changes).claims[1].storage_class.clone();
    assert_eq!(class("v1.11.2", json!({"nodemanager.replicas": 1})).as_deref(), Some("nodemanager"));
    assert_eq!(class("v1.9.2", json!({"nodemanager.replicas": 1})).as_deref(), Some("client"));
    assert_eq!(class("v1.11.2", json!({"nodemanager": {}})), None);
    assert_eq!(class("v1.11.2", json!({"nodemanager.storageClass": "null"})), None);
}

#[test]
fn charts_1_9_and_1_10_size_the_volume_of_python_by_mysql() {
    for (version, size) in [("v1.8.0", "3Gi"), ("v1.9.0", "2Gi"), ("v1.10.0", "2Gi"), ("v1.11.1", "3Gi")] {
        let release = release(version, json!({"mysql.size": "2Gi", "python.size": "3Gi"}));
        assert_eq!(release.claims.last().unwrap().size, size, "{version}");
    }
}

#[test]
fn an_existing_claim_is_shared_by_all_replicas_and_adds_no_disk() {
    let release = release("v1.11.2", json!({"nodemanager.existingClaim": "mine"}));
    assert_eq!((&*release.claims[1].name, release.claims[1].source), ("mine", ClaimSource::Existing));
    assert_eq!((release.claims.len(), release.totals().unwrap().disk.as_deref()), (3, Some("2 GiB")));
}

#[test]
fn requests_are_laid_over_those_of_the_chart() {
    let totals = |changes| release("v1.11.2", changes).totals().map(|totals| totals.to_string());
    let sentence = "8 CPU, 8 GiB of memory and 4 GiB of disk for 6 pods, 4 of them with no requests";
    assert_eq!(totals(json!({})).unwrap(), sentence);
    let changes = json!({
        "nodemanager": {"replicas": 3, "resources": {"requests": {"cpu": "500m"}}},
        "python.resources.limits": {"cpu": 1, "nvidia.com/gpu": 1},
        "persistence": false,
    });
    let sentence = "2.5 CPU, 12 GiB of memory, 1 nvidia.com/gpu and no disk for 7 pods, 3 of them with no requests";
    assert_eq!(totals(changes).unwrap(), sentence);
    assert_eq!(totals(json!({"python.resources.requests.memory": "2GB"})), Err("python"));
    assert_eq!(totals(json!({"mysql.size": "big"})), Err("mysql"));
}

#[test]
fn fateboard_is_a_container_of_python_before_1_10() {
    let modules = json!({"modules": ["python", "fateboard"]});
    let (old, new) = (release("v1.9.2", modules.clone()), release("v1.10.0", modules));
    assert_eq!((old.workloads.len(), pod(&old, "python").list("containers").len()), (1, 2));
    assert_eq!((new.workloads.len(), pod(&new, "python").list("containers").len()), (2, 1));
}

#[test]
fn keys_that_the_chart_or_the_operator_drops_have_no_effect() {
    let changes = json!({"rollsite.resources.requests.cpu": 1});
    assert!(!pod(&release("v1.8.0", changes.clone()), "rollsite").list("containers")[0].has("resources"));
    assert!(pod(&release("v1.9.0", changes), "rollsite").list("containers")[0].has("resources"));

    let settings = json!({"nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "fate"}]});
    let cluster =
        Release::of(&PartyDocument::new(with(resource(), json!({"spec.clusterSpec.python": settings})))).unwrap();
    assert_eq!(
        (pod(&cluster, "python").has("nodeSelector"), pod(&cluster, "python").has("tolerations")),
        (true, false)
    );
}

#[test]
fn what_is_not_modelled_is_named() {
    let cause =
        |changes| Release::of(&PartyDocument::new(with(party(7, 30001, &[]), changes))).unwrap_err().to_string();
    assert_eq!(cause(json!({"chartVersion": "v2.1.0"})), "chart `fate` v2.1.0 is not modelled");
    assert_eq!(cause(json!({"chartName": ""})), "the spec names no chart or no version");
    for replicas in [json!(-1), json!("many"), json!([2]), json!(4_000_000_000_u64)] {
        let found = cause(json!({"nodemanager.replicas": replicas}));
        assert_eq!(found, "`nodemanager.replicas` is not a whole number up to 1000");
    }
}
