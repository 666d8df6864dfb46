//! What each cluster receives, and what the views make of it.

use qd_manifest::Json;
use qd_model::kubeadmiral::annotations::{CLUSTER_OVERRIDE_LABEL, FOLLOWERS, MODE, OVERRIDE_LABEL};
use qd_model::kubeadmiral::{FederatedObject, OVERRIDE_POLICY, Workload, held_up};
use qd_model::{Availability, Health};
use serde_json::{Value, json};

use super::{SETTINGS, Scenario, own};
use crate::fleet::{Fleet, FleetPreview, FleetWorkloads, followers};

const CONTAINER: &str = "/spec/template/spec/containers/0";

/// Four replicas halved between `a` and `b`, where `b` gets these overriders.
fn overriding(overriders: Value) -> Scenario {
    let rules = json!({"overrideRules": [{"targetClusters": {"clusters": ["b"]}, "overriders": overriders}]});
    let container = json!({"name": "app", "image": "team/app:1", "args": ["-v"], "env": [{"name": "A", "value": "1"}]});
    Scenario::new("a b", 4, json!({"schedulingMode": "Divide"})).edit(|scenario| {
        scenario.workload["metadata"]["labels"][OVERRIDE_LABEL] = "o".into();
        scenario.workload["spec"]["template"]["spec"]["containers"][0] = container;
        scenario.others.push(own("OverridePolicy", "o", rules));
    })
}

fn patching(operator: &str, path: &str, value: Value) -> Scenario {
    overriding(json!({"jsonpatch": [{"operator": operator, "path": path, "value": value}]}))
}

/// What `b` receives at a JSON pointer, or the warning if it receives nothing.
fn received(scenario: &Scenario, pointer: &str) -> Result<Value, String> {
    let report = scenario.report();
    let copies = report.received.ok_or_else(|| report.warnings[0].message.clone())?;
    Ok(json!(copies["b"]).pointer(pointer).cloned().unwrap_or_default())
}

fn preview(scenario: &Scenario) -> FleetPreview {
    FleetPreview::new(&Fleet::new(&scenario.snapshot(), SETTINGS), &Workload::read(&scenario.workload))
}

#[test]
fn each_overrider_changes_its_part() {
    let image = |operations: Value| json!({"image": [{"operations": operations}]});
    let listed = |field: &str, operator: &str, value: Value| json!({field: [{"containerName": "app", "operator": operator, "value": value}]});
    for (overriders, field, expected) in [
        (image(json!([{"imageComponent": "Registry", "value": "eu.test"}])), "image", json!("eu.test/team/app:1")),
        (image(json!([{"imageComponent": "Tag", "operator": "delete"}])), "image", json!("team/app")),
        (listed("args", "append", json!(["-x"])), "args", json!(["-v", "-x"])),
        (listed("args", "delete", json!(["-v"])), "args", Value::Null),
        (listed("command", "overwrite", json!(["run"])), "command", json!(["run"])),
        (listed("envs", "overwrite", json!([{"name": "A"}, {"name": "B"}])), "env", json!([{"name": "A"}])),
    ] {
        assert_eq!(received(&overriding(overriders), &format!("{CONTAINER}/{field}")), Ok(expected));
    }
    let labelled = overriding(json!({"labels": [{"operator": "addIfAbsent", "value": {"zone": "b"}}]}));
    assert_eq!(received(&labelled, "/labels"), Ok(json!({"zone": "b"})));
}

#[test]
fn the_cluster_wide_policy_runs_first() {
    let rule = json!({"overriders": {"jsonpatch": [{"path": "/spec/replicas", "value": 9}]}});
    let both = patching("replace", "/spec/replicas", json!(5)).edit(|scenario| {
        scenario.workload["metadata"]["labels"][CLUSTER_OVERRIDE_LABEL] = "all".into();
        scenario.others.push(own("ClusterOverridePolicy", "all", json!({"overrideRules": [rule]})));
    });
    assert_eq!(json!(both.report().sent), json!({"a": 9, "b": 5}));
}

#[test]
fn patches_meet_the_object_as_the_host_stores_it() {
    let args = format!("{CONTAINER}/args");
    assert_eq!(received(&patching("add", &format!("{args}/-1"), json!("-x")), &args), Ok(json!(["-v", "-x"])));
    let surge = "/spec/strategy/rollingUpdate/maxSurge";
    assert_eq!(received(&patching("", surge, json!(3)), surge), Ok(json!(3)));
    for (operator, path, why) in [
        ("add", "/spec/template/spec/nodeSelector/disk", "has no /spec/template/spec/nodeSelector."),
        ("remove", "/spec/paused", "has no /spec/paused."),
        ("test", "/spec/replicas", "test of /spec/replicas does not hold"),
        ("copy", "/spec/paused", "needs a `from`"),
        ("replace", "/metadata/name", "reaches b."),
    ] {
        let message = received(&patching(operator, path, json!("x")), "").unwrap_err();
        assert!(message.contains(why), "{message}");
    }
}

#[test]
fn every_count_is_the_one_after_overrides() {
    let shown = preview(&patching("replace", "/spec/replicas", json!(5)));
    let counts: Vec<_> = shown.replicas.bars.iter().map(|bar| bar.previewed).collect();
    assert_eq!((&*shown.headline, counts), ("7 replicas in 2 clusters", vec![Some(2), Some(5)]));
    assert!(shown.drift[0].contains("b gets 5 in place of 2"));

    let patched = json!([{"cluster": "b", "patches": [{"op": "replace", "path": "/spec/replicas", "value": 5}]}]);
    let recorded = patching("replace", "/spec/replicas", json!(5)).running(json!({"a": 2, "b": 2})).edit(|scenario| {
        let overrides = scenario.others[0]["spec"]["overrides"].as_array_mut().unwrap();
        overrides.push(json!({"controller": "kubeadmiral.io/overridepolicy-controller", "clusters": patched}));
    });
    assert_eq!(FleetWorkloads::new(&Fleet::new(&recorded.snapshot(), SETTINGS), "").rows[0].differs, None);
}

#[test]
fn a_rule_that_fails_for_one_cluster_holds_up_all() {
    let broken = || overriding(json!({"args": [{"containerName": "app", "value": ["-x"]}]}));
    broken().with("placement", json!([{"cluster": "a"}])).gives("a 4", &[]);

    let scaled = broken().running(json!({"a": 2, "b": 2})).edit(|it| it.workload["spec"]["replicas"] = 8.into());
    let (shown, snapshot) = (preview(&scaled), scaled.snapshot());
    assert_eq!((shown.health, &*shown.headline), (Health::Failing, "Held up by OverridePolicy o, rule 1"));
    assert!(shown.replicas.bars.iter().all(|bar| bar.previewed == Some(2)));
    let row = &FleetWorkloads::new(&Fleet::new(&snapshot, SETTINGS), "").rows[0];
    assert!(row.fails && row.differs.as_ref().unwrap().contains("fails for b: it states no operator"));
    let (_, record) = snapshot.summaries::<FederatedObject>().unwrap().next().unwrap();
    assert_eq!(held_up(&snapshot, record, "default"), row.differs);
}

#[test]
fn a_policy_is_missing_only_once_its_list_is_whole() {
    let scenario = overriding(json!({})).edit(|scenario| scenario.others.clear());
    assert!(received(&scenario, "").unwrap_err().starts_with("OverridePolicy o does not exist."));
    let loading = scenario.snapshot().marked(OVERRIDE_POLICY, Availability::Loading);
    let shown = FleetPreview::new(&Fleet::new(&loading, SETTINGS), &Workload::read(&scenario.workload));
    assert!(shown.health != Health::Failing && shown.warnings[0].message.ends_with("are still loading."));
}

#[test]
fn an_annotation_is_warned_of_where_it_differs_from_the_policy() {
    let warnings = |mode: &str| overriding(json!({})).annotated(MODE, mode).report().warnings;
    assert_eq!(warnings("Divide"), []);
    assert!(warnings("Duplicate")[0].message.ends_with("overrides policy p: the mode is Duplicate, not Divide."));
}

#[test]
fn what_the_template_uses_follows_and_what_an_override_adds_does_not() {
    let key = json!({"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "a"}}});
    let scenario = overriding(json!({"envs": [{"containerName": "app", "operator": "addIfAbsent", "value": [key]}]}))
        .annotated(FOLLOWERS, r#"[{"kind": "Service", "name": "web"}]"#)
        .edit(|scenario| {
            scenario.workload["spec"]["template"]["spec"]["volumes"] = json!([{"configMap": {"name": "settings"}}]);
            for (kind, name) in [("ConfigMap", "settings"), ("Secret", "keys")] {
                scenario.others.push(json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}}));
            }
        });
    let states = |scenario: &Scenario| -> Vec<_> {
        let (snapshot, workload) = (scenario.snapshot(), Workload::read(&scenario.workload));
        let fleet = Fleet::new(&snapshot, SETTINGS);
        let decision = fleet.preview(&workload);
        let all = followers(&fleet, &decision, &fleet.delivery(&decision));
        all.iter().map(|own| format!("{} {}", own.link.text(), own.status.text())).collect()
    };
    assert_eq!(states(&scenario), ["settings Follows", "web Not on the host", "keys Stays behind"]);
    assert_eq!(states(&scenario.with("disableFollowerScheduling", true))[0], "settings Stays behind");
}

#[test]
fn a_secrets_template_is_masked() {
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": "hunter2"}});
    assert_eq!(Workload::read(&secret).template().text("stringData.key"), "(hidden)");
}
