//! Upgrades and other updates of an installed party.

use qd_model::step::{Operation, Step};
use qd_model::{NoteLevel, Object, Snapshot};
use qd_spec::plan::{Intent, Plan, Write};
use serde_json::{Value, json};

use super::*;
use crate::fate::party::PartyDocument;
use crate::fate::testing::*;
use crate::registry;

const CLAIMS: [&str; 5] = ["mysql-data", "python-data", "client-data", "nodemanager-0-data", "nodemanager-1-data"];

fn old() -> Value {
    json!({
        "name": "p1", "namespace": "ns1", "chartName": "fate", "chartVersion": "v1.8.0", "partyId": 1,
        "backend": "eggroll", "persistence": true,
        "modules": ["python", "mysql", "rollsite", "clustermanager", "nodemanager", "client"],
    })
}

fn current() -> Value {
    with(party(1, 31001, &[]), json!({"modules[5]": "client"}))
}

fn cluster_with(claims: &[&str]) -> Snapshot {
    let claim = |name| json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name, "namespace": "ns1"}});
    registry::snapshot(&objects(&claims.iter().map(claim).collect::<Vec<_>>()))
}

/// Through the kind's own hook.
fn planned(before: &Value, after: &Value, live: bool, snapshot: &Snapshot) -> Plan {
    let Object { kind, key, .. } = Object::read(before.clone(), None);
    let update = Operation::Update { key, before: before.clone().into(), body: after.clone().into() };
    let step = Step::new("here".into(), kind.clone(), update);
    let (connection, before, after) = (&step.connection, Some(before), Some(after));
    let write = Write {
        step: &step,
        connection,
        kind: &kind,
        key: None,
        before,
        after,
        action: None,
        snapshot,
        alongside: &[],
        live,
    };
    let mut plan = Plan::new(connection);
    registry::kind(&kind).plan(&write, &mut plan);
    plan
}

fn changed(before: Value, changes: Value, live: bool) -> Plan {
    planned(&before, &with(before.clone(), changes), live, &cluster_with(&[]))
}

/// The notes of one level, each with its rows.
fn said(plan: &Plan, level: NoteLevel) -> String {
    let notes = plan.notes.iter().filter(|note| note.level == level);
    let lines = notes.flat_map(|note| {
        let rows = note.rows.iter().map(|row| row.iter().map(|cell| cell.text()).collect::<Vec<_>>().join(" | "));
        [note.text.clone()].into_iter().chain(rows)
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_says(plan: &Plan, level: NoteLevel, expected: &str) {
    assert!(said(plan, level).contains(expected), "no {level:?} says {expected}: {:#?}", plan.notes);
}

fn upgraded(before: &Value, version: &str, snapshot: &Snapshot) -> Value {
    edited(before.clone(), &upgrade_edits(&PartyDocument::new(before.clone()), version, true, snapshot).unwrap())
}

#[test]
fn a_bare_change_from_1_8_deletes_every_claim_and_needs_the_name() {
    for live in [true, false] {
        let plan = changed(old(), json!({"chartVersion": "v1.11.2"}), live);
        for claim in CLAIMS {
            assert_says(&plan, NoteLevel::Danger, &format!("{claim} | Deleted by Helm"));
        }
        assert_says(&plan, NoteLevel::Warning, "kubectl -n ns1 exec deploy/mysql -- mysqldump -u root eggroll_meta");
        assert_says(&plan, NoteLevel::Warning, "helm.sh/resource-policy=keep");
        assert_eq!((plan.confirmation.as_deref(), plan.additions.len()), (Some("p1"), 0));
    }
}

#[test]
fn the_guided_upgrade_marks_the_claims_first_and_mounts_those_it_can() {
    let snapshot = cluster_with(&CLAIMS);
    let after = upgraded(&old(), "v1.11.2", &snapshot);
    assert_eq!(after["mysql"], json!({"existingClaim": "mysql-data", "subPath": "mysql"}));
    assert_eq!(brief(&findings(std::slice::from_ref(&after))), ["0 password.default mysql.password"]);

    let plan = planned(&old(), &after, true, &snapshot);
    for line in ["mysql-data | Kept", "client-data | Kept", "nodemanager-1-data | Stays, but is no longer mounted"] {
        assert_says(&plan, NoteLevel::Danger, line);
    }
    assert!(!said(&plan, NoteLevel::Danger).contains("Deleted"));
    let marks = plan.additions.iter().filter(|it| it.first && matches!(it.intent, Intent::Edit { .. }));
    assert_eq!(marks.count(), CLAIMS.len());

    let unseen = planned(&old(), &after, true, &Snapshot::default());
    assert_says(&unseen, NoteLevel::Danger, "mysql-data | Deleted by Helm, unless marked to keep");
}

#[test]
fn an_upgrade_from_1_9_on_keeps_its_claims_and_asks_for_a_backup_only() {
    let before = with(current(), json!({"chartVersion": "v1.9.0"}));
    let plan = planned(&before, &upgraded(&before, "v1.11.2", &cluster_with(&[])), true, &cluster_with(&[]));
    assert_eq!((&plan.confirmation, &*said(&plan, NoteLevel::Danger)), (&None, ""));
    assert_says(&plan, NoteLevel::Info, "persistence-client-0 | Kept");
    assert_says(&plan, NoteLevel::Warning, "exec mysql-0 -- mysqldump");
    assert!(!said(&plan, NoteLevel::Warning).contains("Kubernetes refuses"));
}

#[test]
fn kubefate_refuses_what_a_file_or_a_fate_cluster_is_only_warned_of() {
    let from_1_7_1 = with(old(), json!({"chartVersion": "v1.7.1"}));
    for (before, version, cause) in [
        (current(), "v1.10.0", "does not downgrade"),
        (current(), "v1.11.2-a", "does not downgrade"),
        (from_1_7_1, "v1.7.2", "does not upgrade from v1.7.1"),
    ] {
        assert_says(&changed(before.clone(), json!({"chartVersion": version}), true), NoteLevel::Refusal, cause);
        assert_says(&changed(before, json!({"chartVersion": version}), false), NoteLevel::Danger, cause);
    }
    let operated = changed(resource(), json!({"spec.clusterSpec.chartVersion": "v1.7.2"}), true);
    assert_eq!((operated.confirmation.as_deref(), &*said(&operated, NoteLevel::Refusal)), (Some("one"), ""));

    let exchange = with(current(), json!({"chartName": "fate-exchange", "modules": ["rollsite"]}));
    let plan = changed(exchange, json!({"chartVersion": "v1.7.0"}), true);
    assert!(plan.notes.iter().all(|note| note.level == NoteLevel::Warning));
}

#[test]
fn every_other_way_to_lose_data_needs_the_name() {
    let fleeting = || with(current(), json!({"persistence": false}));
    let cases = [
        (old(), json!({"persistence": false}), "mysql-data | Deleted by Helm"),
        (old(), json!({"mysql.password": "new"}), "mysql-data | Stays in /mysql of the volume"),
        (old(), json!({"chartVersion": "v1.8.1"}), "Models | On no volume | Lost with its pod"),
        (
            current(),
            json!({"nodemanager": {"replicas": 1, "subPath": "nodemanager"}}),
            "data-dir-nodemanager-1 | Stays",
        ),
        (current(), json!({"modules[5]": "fateboard"}), "persistence-client-0 | Stays"),
        (current(), json!({"mysql.existingClaim": "other"}), "data-mysql-0 | Stays"),
        (current(), json!({"chartVersion": "v2.0.0"}), "no migration from FATE 1 to FATE 2"),
        (
            with(current(), json!({"chartVersion": "v1.11.1", "mysql.database": "own"})),
            json!({"chartVersion": "v1.11.2"}),
            "keeps it elsewhere",
        ),
        (
            with(old(), json!({"backend": "spark_local_pulsar"})),
            json!({"python.logLevel": "DEBUG"}),
            "Datasets | On no volume",
        ),
        (fleeting(), json!({"persistence": true}), "Database | On no volume"),
        (fleeting(), json!({"python.logLevel": "DEBUG"}), "Models and job logs | On no volume"),
    ];
    for (before, changes, expected) in cases {
        let plan = changed(before, changes, true);
        assert_says(&plan, NoteLevel::Danger, expected);
        assert_eq!(plan.confirmation.as_deref(), Some("p1"));
    }
    let route = json!({"rollsite.partyList": [{"partyId": 2, "partyIp": "192.0.2.2", "partyPort": 31002}]});
    assert_eq!(changed(fleeting(), route, true).confirmation, None);
    assert_eq!(changed(fleeting(), json!({"persistence": true}), false).confirmation, None);
}

#[test]
fn what_an_update_cannot_change_is_named() {
    let cases = [
        (current(), json!({"mysql.size": "5Gi"}), "StatefulSet mysql | Its claim template is fixed"),
        (old(), json!({"python.storageClass": "other"}), "Claim python-data | Its storage class"),
        (current(), json!({"mysql.password": "other"}), "ALTER USER"),
    ];
    for (before, changes, expected) in cases {
        assert_says(&changed(before, changes, true), NoteLevel::Warning, expected);
    }
}

#[test]
fn the_fixes_for_passwords_move_no_data() {
    for before in [with(current(), json!({"mysql": null})), old()] {
        let found = findings(std::slice::from_ref(&before));
        let fixes = found.into_iter().filter_map(|it| it.fix).filter(|fix| fix.label == "Generate a password");
        let edits: Vec<_> = fixes.flat_map(|fix| fix.edits).collect();
        let plan = planned(&before, &edited(before.clone(), &edits), false, &cluster_with(&[]));
        assert!(!edits.is_empty() && plan.confirmation.is_none(), "{:#?}", plan.notes);
        assert!(!said(&plan, NoteLevel::Warning).contains("Kubernetes refuses"), "{:#?}", plan.notes);
    }
}

#[test]
fn the_guide_offers_newer_versions_that_the_spec_can_express() {
    let offered = |spec| {
        let guide = UpgradeGuide::of(&PartyDocument::new(spec), true, &cluster_with(&[]));
        (guide.suggested, guide.choices.iter().map(|it| format!("{} {}", it.version, it.summary)).collect::<Vec<_>>())
    };
    let (suggested, choices) = offered(with(current(), json!({"chartVersion": "v1.11.1"})));
    assert_eq!(choices, ["v2.0.0 Data is at stake", "v1.11.2 Keeps its data"]);
    assert_eq!(suggested.as_deref(), Some("v1.11.2"));
    assert_eq!(offered(resource()).1, ["v1.8.1 Data is at stake"]);
}
