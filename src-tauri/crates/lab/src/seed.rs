//! Fills a lab from saved manifests, such as the Sample or a dump of another cluster.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::Lab;
use crate::error::{During, Error, Result};

/// What a server assigns, or what only made sense in the cluster that the object came from.
const ASSIGNED: &[(&str, &str)] = &[
    ("/metadata", "uid"),
    ("/metadata", "resourceVersion"),
    ("/metadata", "creationTimestamp"),
    ("/metadata", "generation"),
    ("/metadata", "managedFields"),
    ("/spec/claimRef", "uid"),
    ("/spec/claimRef", "resourceVersion"),
];

impl Lab {
    /// Creates the objects of a manifest file or a folder of them. It leaves out kinds that the lab does not serve,
    /// events, and objects with an owner, which the controllers create anew.
    pub fn seed(&self, path: &Path) -> Result<()> {
        let objects = read_objects(path)?.into_iter().filter(is_original).map(without_assigned_fields);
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
        let rest: Vec<_> = rest.into_iter().filter(|object| served.contains(&type_of(object))).collect();
        self.kubectl_on(&apply, &rest)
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

fn type_of(object: &Value) -> (String, String) {
    let text = |key: &str| object[key].as_str().unwrap_or_default().to_owned();
    (text("apiVersion"), text("kind"))
}

fn is_original(object: &Value) -> bool {
    object["kind"] != "Event" && object["metadata"]["ownerReferences"].as_array().is_none_or(Vec::is_empty)
}

fn without_assigned_fields(mut object: Value) -> Value {
    let mut dropped = ASSIGNED.to_vec();
    if object["kind"] != "Node" {
        dropped.push(("", "status"));
    }
    if object["kind"] == "Service" && object["spec"]["clusterIP"] != "None" {
        dropped.extend([("/spec", "clusterIP"), ("/spec", "clusterIPs")]);
    }
    for (parent, key) in dropped {
        if let Some(parent) = object.pointer_mut(parent).and_then(Value::as_object_mut) {
            parent.shift_remove(key);
        }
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
        let text = fs::read_to_string(&file).during(&format!("read {}", file.display()))?;
        let documents: Vec<Value> = serde_saphyr::from_multiple(&text)
            .map_err(|error| Error::Manifest { file: file.display().to_string(), message: error.to_string() })?;
        for document in documents {
            match document["items"].as_array() {
                Some(items) => objects.extend(items.iter().cloned()),
                None => objects.push(document),
            }
        }
    }
    Ok(objects)
}
