//! Fills a lab from saved manifests, such as the Sample or a dump of another cluster.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use qd_manifest::Json;
use qd_model::{KindId, Labels, kubeadmiral};
use serde_json::Value;
use walkdir::WalkDir;

use crate::Lab;
use crate::error::{During, Result};

/// How long to wait for Deployments to create their pods. A quota may keep one from ever creating them all.
const CONTROLLER_TIMEOUT: Duration = Duration::from_secs(60);

impl Lab {
    /// Creates the objects of a manifest file or folder. It skips events, kinds that the lab does not serve, objects
    /// with an owner (their controllers recreate them), and objects that a fleet runs in other clusters.
    pub fn seed(&self, path: &Path) -> Result<()> {
        let objects = read_objects(path)?;
        let custom = custom_kinds(&objects);
        let is_custom = |object: &Value| custom.get(&api_version_and_kind(object)).copied();
        // Nodes and custom objects keep their saved status, since nothing runs here that would write one.
        let objects = objects.into_iter().filter(should_create).map(|object| {
            let keeps_status = object["kind"] == "Node" || is_custom(&object).is_some();
            without_assigned_fields(object, keeps_status)
        });
        let (first, rest): (Vec<_>, Vec<_>) = objects.partition(|object| {
            ["Namespace", "CustomResourceDefinition", "PriorityClass", "Node"]
                .iter()
                .any(|kind| object["kind"] == *kind)
        });
        let apply = ["apply", "--server-side", "--force-conflicts", "--validate=false"];
        let (nodes, first): (Vec<_>, Vec<_>) = first.into_iter().partition(|object| object["kind"] == "Node");
        self.create(&nodes)?;
        self.kubectl_on(&apply, &first)?;
        if first.iter().any(|object| object["kind"] == "CustomResourceDefinition") {
            self.kubectl(&["wait", "--for=condition=Established", "customresourcedefinitions", "--all"])?;
        }
        let served = self.served_kinds()?;
        let rest: Vec<_> = rest.into_iter().filter(|object| served.contains(&api_version_and_kind(object))).collect();
        let (pods, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|object| object["kind"] == "Pod");
        self.kubectl_on(&apply, &rest)?;
        let needs_status_update = |object: &Value| is_custom(object) == Some(true) && object["status"].is_object();
        let with_status: Vec<_> = rest.into_iter().filter(needs_status_update).collect();
        self.kubectl_on(&[&apply[..], &["--subresource=status"]].concat(), &with_status)?;
        if self.has_controllers && !pods.is_empty() {
            self.wait_for_replicas()?;
        }
        self.kubectl_on(&apply, &pods)
    }

    /// Waits until Deployments have created their pods, so that a pod saved as pending does not take their place on a
    /// node.
    fn wait_for_replicas(&self) -> Result<()> {
        let deadline = Instant::now() + CONTROLLER_TIMEOUT;
        let has_pods =
            |each: &Value| each.int("status.replicas").unwrap_or(0) >= each.int("spec.replicas").unwrap_or(1);
        while Instant::now() < deadline
            && !self.get(&["deployments", "--all-namespaces"])?.list("items").iter().all(has_pods)
        {
            std::thread::sleep(Duration::from_millis(300));
        }
        Ok(())
    }

    fn served_kinds(&self) -> Result<HashSet<(String, String)>> {
        let table = self.kubectl(&["api-resources", "--no-headers"])?;
        let kinds = table.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [.., version, _namespaced, kind] => Some((version.to_owned(), kind.to_owned())),
            _ => None,
        });
        Ok(kinds.collect())
    }
}

fn api_version_and_kind(object: &Value) -> (String, String) {
    (object.text("apiVersion").to_owned(), object.text("kind").to_owned())
}

/// The API version and kind of each CRD among the objects, and whether it has a status subresource.
fn custom_kinds(objects: &[Value]) -> HashMap<(String, String), bool> {
    let mut kinds = HashMap::new();
    for spec in objects.iter().filter(|object| object["kind"] == "CustomResourceDefinition").map(|crd| &crd["spec"]) {
        for version in spec.list("versions") {
            let api_version = format!("{}/{}", spec.text("group"), version.text("name"));
            kinds.insert((api_version, spec.shown("names.kind")), version.has("subresources.status"));
        }
    }
    kinds
}

fn should_create(object: &Value) -> bool {
    let runs_elsewhere = kubeadmiral::names_policy(&Labels::from_json(object.at("metadata.labels")));
    !runs_elsewhere && object["kind"] != "Event" && object.list("metadata.ownerReferences").is_empty()
}

/// Removes the fields that a server assigns, except for `status` if `keeps_status` is set.
fn without_assigned_fields(saved: Value, keeps_status: bool) -> Value {
    let mut object = qd_model::portable(&KindId::stated_by(&saved).unwrap_or_default(), &saved);
    if keeps_status && saved.has("status") {
        object["status"] = saved["status"].clone();
    }
    object
}

fn read_objects(path: &Path) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let file = entry.during("list the manifests")?.into_path();
        if !file.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known)) {
            continue;
        }
        let step = format!("read {}", file.display());
        let text = qd_manifest::decode(&fs::read(&file).during(&step)?).during(&step)?;
        qd_manifest::read_each(&text, |document| objects.push(document.value)).during(&step)?;
    }
    Ok(objects)
}
