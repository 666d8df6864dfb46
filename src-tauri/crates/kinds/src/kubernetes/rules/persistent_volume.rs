//! PersistentVolumes.

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{CONFLICT, Field, RANGE, REQUIRED, claim, resources, selectors, volumes};

/// The fields of a spec that say where the data is, in the order in which the server looks at them.
pub(crate) const SOURCES: [&str; 22] = [
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

pub(crate) fn check(volume: &Field) {
    let spec = volume.get("spec");
    claim::access_modes(&spec);
    if let Some(size) = spec.required("capacity.storage") {
        resources::above_zero(&size);
        resources::odd_bytes(&size);
    }
    for (_, other) in spec.pairs("capacity").iter().filter(|(name, _)| *name != "storage") {
        other.refuse("here: a volume's only capacity is `storage`");
    }
    spec.optional_text("storageClassName", Syntax::Subdomain);
    if let Some(class) = spec.given("volumeAttributesClassName") {
        class.is(Syntax::Subdomain);
        if !spec.has("csi") {
            class.refuse("on a volume that is not a `csi` volume");
        }
    }
    if spec.has("nodeAffinity") || spec.has("local") {
        spec.require(&["nodeAffinity.required.nodeSelectorTerms"]);
        spec.items("nodeAffinity.required.nodeSelectorTerms").iter().for_each(|term| selectors::node_term(term, true));
    }
    let sources = spec.at_most_one_of(&SOURCES);
    // The server takes this one even beside another.
    spec.excuse("flexVolume");
    if sources.is_empty() {
        spec.report(REQUIRED, "A volume needs a source, such as `csi`, `nfs`, `local` or `hostPath`.");
    }
    sources.iter().for_each(|(kind, source)| check_source(kind, source, volume.text("metadata.name")));
    let host_path = spec.text("hostPath.path");
    let is_root = host_path.starts_with('/') && host_path.split('/').all(|part| matches!(part, "" | "."));
    if is_root && spec.text("persistentVolumeReclaimPolicy") == "Recycle" {
        spec.get("persistentVolumeReclaimPolicy").report(CONFLICT, "`Recycle` would erase all of the node's `/`.");
    }
}

/// Most sources are as in a pod, but name their Secrets with a namespace.
fn check_source(kind: &str, source: &Field, volume_name: &str) {
    match kind {
        "local" => return source.required_text("path", Syntax::DescendingPath),
        "csi" => {
            source.required_text("driver", Syntax::DriverName);
            source.require(&["volumeHandle"]);
            let secrets = [
                "controllerPublishSecretRef",
                "controllerExpandSecretRef",
                "nodePublishSecretRef",
                "nodeExpandSecretRef",
            ];
            for secret in secrets.iter().filter_map(|key| source.given(key)) {
                secret.required_text("name", Syntax::Subdomain);
                secret.required_text("namespace", Syntax::Label);
            }
            return;
        }
        "cinder" | "storageos" if source.has("secretRef") => source.require(&["secretRef.namespace"]),
        "glusterfs" => source.given_text("endpointsNamespace", Syntax::Label),
        "azureFile" if source.has("secretNamespace") => source.require(&["secretNamespace"]),
        "iscsi" => {
            source.given("secretRef").inspect(|secret| secret.require(&["name"]));
            if source.has("initiatorName") && volume_name.len() + source.text("targetPortal").len() > 63 {
                let message =
                    "With an `initiatorName`, the volume's name and its portal can have 63 characters in all.";
                source.get("targetPortal").report(RANGE, message);
            }
        }
        _ => {}
    }
    volumes::source(kind, source);
}
