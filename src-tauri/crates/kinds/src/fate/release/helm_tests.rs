//! The model against upstream's charts, rendered by Helm. `KUBEFATE_CHARTS` names a folder with each chart unpacked
//! as `NAME-VERSION`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use qd_manifest::Json;
use qd_model::kubernetes::{PodSpec, ResourceList};
use qd_model::{Object, from_value};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::fate::federation::{
    FederationDesign, NewExchange, NewParty, PartySettings, PartySize, PartyStorage, Ports, SpecFormat,
};
use crate::fate::party::{Chart, OFFERED_VERSIONS, PartyDocument, Stack, V1_6, V1_6_1, V1_8, V1_9, Version};
use crate::fate::testing::{files_below, with};

fn chart_of(spec: &Value) -> PathBuf {
    let charts = std::env::var_os("KUBEFATE_CHARTS").expect("KUBEFATE_CHARTS names the folder of the charts");
    Path::new(&charts).join(format!("{}-{}", spec.text("chartName"), spec.text("chartVersion")))
}

fn helm(name: &str, chart: &Path, values: &Path) -> Vec<Value> {
    let output = Command::new("helm").args(["template", name]).arg(chart).arg("-f").arg(values).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let documents = qd_manifest::read(&String::from_utf8_lossy(&output.stdout)).unwrap();
    documents.into_iter().map(|document| document.value).collect()
}

/// As KubeFATE does it: the chart's `values-template.yaml` turns the spec into the values for Helm.
fn render(spec: &Value) -> Vec<Value> {
    let (chart, folder) = (chart_of(spec), tempfile::tempdir().unwrap());
    let write = |name: &str, text: &str| {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    };
    let template = fs::read_to_string(chart.join("values-template.yaml")).unwrap();
    write("first/Chart.yaml", "apiVersion: v2\nname: first\nversion: 1.0.0\n");
    write("first/templates/_values.tpl", &["{{ define \"values\" }}", &template, "\n{{ end }}"].concat());
    write("first/templates/values.yaml", "text: {{ include \"values\" .Values.spec | toJson }}");
    let first = helm("first", &folder.path().join("first"), &write("spec.json", &json!({"spec": spec}).to_string()));
    helm(spec.text("name"), &chart, &write("values.yaml", &first[0].text("text").replace("<no value>", "")))
}

/// One line for each thing that is modelled of these objects.
fn facts<'a>(objects: impl Iterator<Item = &'a Value>) -> BTreeSet<String> {
    let claim = |spec: &Value| {
        let modes: Vec<_> = spec.texts("accessModes").filter(|mode| !mode.is_empty()).collect();
        format!("{} {modes:?} {:?}", spec.shown("resources.requests.storage"), spec["storageClassName"].as_str())
    };
    let mut facts = BTreeSet::new();
    for object in objects {
        let (kind, spec) = (object.text("kind"), &object["spec"]);
        let mut add = |fact: String| facts.insert(format!("{kind} {}: {fact}", object.text("metadata.name")));
        if kind == "PersistentVolumeClaim" {
            add(claim(spec));
        } else if matches!(kind, "Deployment" | "StatefulSet") {
            let (written, pod): (_, PodSpec) = (spec.at("template.spec"), from_value(spec.at("template.spec")));
            add(format!("{} replicas, {}", spec["replicas"], spec.text("strategy.type")));
            for (key, containers) in [("containers", &pod.containers), ("initContainers", &pod.init_containers)] {
                for (container, written) in containers.iter().zip(written.list(key)) {
                    let amounts = [&container.resources.requests, &container.resources.limits].map(ResourceList::from);
                    add(format!("{key} {} {amounts:?} {}", container.name, written["securityContext"]));
                }
            }
            for (key, value) in pod.node_selector.iter() {
                add(format!("selects {key}={value}"));
            }
            add(format!("{:?} {:?}", pod.tolerations, pod.affinity));
            add(format!("account {}", written.stated("serviceAccountName").unwrap_or("default")));
            for volume in written.list("volumes").iter().filter(|volume| volume.has("persistentVolumeClaim")) {
                add(format!("mounts {}", volume.text("persistentVolumeClaim.claimName")));
            }
            for template in spec.list("volumeClaimTemplates") {
                add(format!("template {} {}", template.text("metadata.name"), claim(&template["spec"])));
            }
        }
    }
    facts
}

fn of_kinds<'a>(rendered: &'a [Value], kinds: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    rendered.iter().filter(|object| kinds.contains(&object.text("kind")))
}

fn pods(rendered: &[Value]) -> impl Iterator<Item = &Value> {
    of_kinds(rendered, &["Deployment", "StatefulSet"]).map(|workload| workload.at("spec.template.spec"))
}

/// Gives what Helm rendered.
fn assert_modelled(spec: &Value) -> Vec<Value> {
    let (party, rendered) = (PartyDocument::new(spec.clone()), render(spec));
    let release = Release::of(&party).unwrap();
    let modelled = release.objects();
    let (real, ours) = (facts(rendered.iter()), facts(modelled.iter().map(|Object { value, .. }| value)));
    let (missed, invented): (Vec<_>, Vec<_>) = (real.difference(&ours).collect(), ours.difference(&real).collect());
    assert!(!real.is_empty() && real == ours, "missed {missed:#?}\ninvented {invented:#?}\nin {spec}");

    for pod in pods(&rendered) {
        let secrets: Vec<_> = pod.list("imagePullSecrets").iter().map(|secret| secret.text("name")).collect();
        assert_eq!(secrets, release.pull_secrets, "{spec}");
    }
    let rules = of_kinds(&rendered, &["Ingress"]).flat_map(|ingress| ingress.list("spec.rules"));
    let hosts: BTreeSet<_> = rules.map(|rule| rule.shown("host")).collect();
    assert_eq!(hosts, ingress_rules(&party).into_iter().map(|rule| rule.host).collect(), "{spec}");
    rendered
}

#[test]
#[ignore = "needs Helm, and upstream's charts in KUBEFATE_CHARTS"]
fn every_version_with_no_block_with_bare_blocks_and_with_every_key() {
    const BLOCKS: &str = "python mysql rollsite osx lbrollsite clustermanager nodemanager spark.master spark.worker \
                          hdfs.namenode hdfs.datanode nginx rabbitmq pulsar fateboard client";
    OFFERED_VERSIONS.par_iter().for_each(|version| {
        let mut modules = Chart::Party.modules(Version::parse(version));
        modules.retain(|module| *module != "lbrollsite");
        let bare = json!({
            "name": "p", "namespace": "n", "chartName": "fate", "chartVersion": version, "partyId": 1, "modules": modules,
            "persistence": true, "backend": "eggroll", "computing": "Eggroll", "federation": "Eggroll",
            "storage": "Eggroll", "algorithm": "Basic", "device": "CPU",
        });
        let each = |settings: &dyn Fn(usize) -> Value| {
            with(bare.clone(), BLOCKS.split_whitespace().enumerate().map(|(at, block)| (block, settings(at))).collect())
        };
        let full = |at: usize| {
            let term = json!({"matchExpressions": [{"key": format!("k{at}"), "operator": "Exists"}]});
            json!({
                "replicas": at + 2, "count": 3, "cpu": format!("{at}m"), "memory": format!("{at}Mi"),
                "resources": {"requests": {"cpu": at + 1}, "limits": {"memory": "64Gi"}},
                "nodeSelector": {"pool": format!("p{at}")}, "tolerations": [{"key": format!("t{at}")}],
                "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}},
                "size": format!("{}Gi", at + 2), "storageClass": format!("c{at}"), "accessMode": "ReadWriteMany",
                "serviceAccountName": "mine",
                "list": [{"name": "extra", "nodeSelector": {"pool": "x"}, "size": "9Gi", "accessMode": "ReadWriteOnce"}],
            })
        };
        let top = json!({
            "imagePullSecrets": [{"name": "pull"}], "host.sparkUI": "old.example",
            "ingress.client.hosts": [{"name": "a.example"}, {"name": "b.example"}],
        });
        assert_modelled(&bare);
        assert_modelled(&with(each(&full), json!({"modules": ["python", "lbrollsite"], "persistence": false})));
        assert_modelled(&each(&|_| json!({"unread": true})));
        assert_modelled(&with(each(&full), top));
        assert_modelled(&each(&|at| with(full(at), json!({"existingClaim": format!("own-{at}")}))));
    });
}

#[test]
#[ignore = "needs Helm, upstream's charts in KUBEFATE_CHARTS, and its examples in ../shared"]
fn upstreams_examples() {
    let files = files_below(&crate::reference_material("fate/examples/kubefate"));
    let specs = files.iter().map(|file| qd_manifest::read_one(&fs::read_to_string(file).unwrap()).unwrap());
    let specs: Vec<Value> = specs.filter(|spec| spec.text("chartName") != "fate-serving").collect();
    assert!(specs.len() > 10);
    specs.par_iter().for_each(|spec| drop(assert_modelled(spec)));
}

#[test]
#[ignore = "needs Helm, and upstream's charts in KUBEFATE_CHARTS"]
fn the_designers_settings_take_effect() {
    const REGISTRY: &str = "registry.example:5000/fate";
    let versions = OFFERED_VERSIONS.iter().map(|text| (*text, Version::parse(text).unwrap()));
    let cases =
        versions.flat_map(|(text, version)| Stack::available(version).into_iter().map(move |it| (text, version, it)));
    cases.enumerate().par_bridge().for_each(|(case, (text, version, stack))| {
        let class = (case % 3 > 0).then_some("fast");
        let size = [PartySize::Small, PartySize::Medium, PartySize::Large, PartySize::ChartDefault, PartySize::Large]
            [case % 5];
        let settings = PartySettings {
            registry: format!("{REGISTRY}/"),
            pull_secrets: "one, two".into(),
            storage: class.map_or(PartyStorage::DefaultClass, |name| PartyStorage::Class { name: name.into() }),
            ingress_class: if version >= V1_8 { "traefik".into() } else { String::new() },
            size,
        };
        let design = FederationDesign {
            version: text.into(),
            parties: vec![NewParty { id: "7".into(), address: "192.0.2.7".into(), stack, connection: "here".into() }],
            through_exchange: stack == Stack::Eggroll && version >= V1_6_1 && version.0 < 2,
            exchange: Some(NewExchange { address: "192.0.2.1".into(), connection: "here".into() }),
            settings,
            ..FederationDesign::default()
        };
        for member in design.resolve(&[], &|_| Ok(SpecFormat::File), Ports::default(), &mut || "secret".into()).unwrap()
        {
            let (spec, release) = (member.party.document(), Release::of(&member.party).unwrap());
            let rendered = assert_modelled(spec);
            let containers =
                || pods(&rendered).flat_map(|pod| pod.list("containers").iter().chain(pod.list("initContainers")));
            for image in containers().map(|container| container.text("image")) {
                let is_fixed =
                    image == "busybox" || version < V1_6 && (image.contains("fluent") || image.contains("rabbitmq"));
                let is_ours = image.starts_with(&format!("{REGISTRY}/")) && !image.contains("//");
                assert!(is_ours || is_fixed && !design.settings.caveats(&member.party).is_empty(), "{image} in {spec}");
            }
            for ingress in of_kinds(&rendered, &["Ingress"]) {
                assert_eq!(ingress.text("spec.ingressClassName"), design.settings.ingress_class, "{spec}");
            }
            for container in containers() {
                let [requests, limits]: [ResourceList; 2] =
                    ["resources.requests", "resources.limits"].map(|key| from_value(container.at(key)));
                assert!(limits.iter().all(|(name, limit)| requests.get(name) <= Some(limit)), "{container} in {spec}");
            }
            // The model agrees with the render, so the rest is asked of the model.
            assert_eq!(release.pull_secrets, ["one", "two"]);
            assert_eq!(release.claims.is_empty(), member.party.chart == Chart::Exchange);
            for claim in &release.claims {
                let found = (claim.storage_class.as_deref(), claim.size == "1Gi", &*claim.access_mode);
                assert_eq!(found, (class, size == PartySize::ChartDefault, "ReadWriteOnce"), "{claim:?} in {spec}");
            }
            assert!(release.totals().is_ok(), "{spec}");
            for workload in release.workloads.iter().filter(|_| size == PartySize::Large && version >= V1_9) {
                let memory = match &*workload.name {
                    "python" => "16Gi",
                    "nodemanager" | "spark-worker" => "32Gi",
                    _ => continue,
                };
                let mut containers = workload.pod.list("containers").iter();
                assert!(containers.any(|it| it.text("resources.requests.memory") == memory), "{spec}");
            }
        }
    });
}
