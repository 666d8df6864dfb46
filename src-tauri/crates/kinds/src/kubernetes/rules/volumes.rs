//! A pod's volumes.

use std::collections::HashSet;

use qd_manifest::Json;
use qd_model::Quantity;

use super::syntax::Syntax;
use super::{DECIMAL_MODE, FORMAT, Field, RANGE, REQUIRED, claim, environment, metadata, resources};

/// Each kind of source, with the fields that it requires.
const SOURCES: [(&str, &[&str]); 30] = [
    ("emptyDir", &[]),
    ("hostPath", &["path"]),
    ("gitRepo", &["repository"]),
    ("gcePersistentDisk", &["pdName"]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("secret", &["secretName"]),
    ("nfs", &["server", "path"]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("glusterfs", &["endpoints", "path"]),
    ("flocker", &[]),
    ("persistentVolumeClaim", &["claimName"]),
    ("rbd", &["monitors", "image"]),
    ("cinder", &["volumeID"]),
    ("cephfs", &["monitors"]),
    ("quobyte", &["registry", "volume"]),
    ("downwardAPI", &[]),
    ("fc", &[]),
    ("flexVolume", &["driver"]),
    ("configMap", &["name"]),
    ("azureFile", &["secretName", "shareName"]),
    ("vsphereVolume", &["volumePath"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("storageos", &["volumeName"]),
    ("projected", &[]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("csi", &["driver"]),
    ("ephemeral", &["volumeClaimTemplate"]),
    ("image", &[]),
];

pub(crate) fn check(volumes: &[Field]) {
    Field::distinct_names(volumes, Syntax::Label);
    // A volume with no source is an `emptyDir`.
    for volume in volumes {
        volume.gated("image", "ImageVolume");
        volume.at_most_one_of(&SOURCES.map(|(kind, _)| kind)).iter().for_each(|(kind, field)| source(kind, field));
    }
}

/// One source, under the key `kind`.
pub(crate) fn source(kind: &str, source: &Field) {
    SOURCES.iter().filter(|(own, _)| *own == kind).for_each(|(_, required)| source.require(required));
    mode(source, "defaultMode");
    match kind {
        "emptyDir" => match Quantity::stated(source.at("sizeLimit")) {
            Some(size) if size < Quantity::ZERO => {
                drop(source.get("sizeLimit").report(RANGE, "A size cannot be negative."))
            }
            _ => resources::odd_bytes(&source.get("sizeLimit")),
        },
        "hostPath" => source.optional_text("path", Syntax::DescendingPath),
        "gitRepo" => source.optional_text("directory", Syntax::RelativePath),
        "gcePersistentDisk" | "awsElasticBlockStore" => source.optional_number("partition", 0..=255),
        "secret" | "configMap" | "downwardAPI" => files(kind, source),
        "projected" => projected(source),
        "nfs" => {
            if let Some(path) = source.filled("path").filter(|path| !path.str().starts_with('/')) {
                path.correct(FORMAT, "The exported path must start with `/`.", Some(format!("/{}", path.str())));
            }
        }
        "iscsi" => iscsi(source),
        "fc" | "flocker" => {
            let keys = if kind == "fc" { ["targetWWNs", "wwids"] } else { ["datasetName", "datasetUUID"] };
            if keys.iter().filter_map(|key| source.filled(key)).count() != 1 {
                source.report(REQUIRED, format!("Exactly one of `{}` and `{}` is needed.", keys[0], keys[1]));
            }
            if source.filled("targetWWNs").is_some() {
                source.required("lun").inspect(|lun| lun.within(0..=255));
            }
            if source.text("datasetName").contains('/') {
                source.get("datasetName").report(FORMAT, "A dataset's name cannot hold `/`.");
            }
        }
        "cinder" | "storageos" => {
            source.given("secretRef").inspect(|secret| secret.require(&["name"]));
            source.optional_text("volumeName", Syntax::Label);
            source.optional_text("volumeNamespace", Syntax::Label);
        }
        "azureDisk" => {
            let start = if source.text("kind") == "Managed" { "/subscriptions/" } else { "https://" };
            if let Some(uri) = source.filled("diskURI").filter(|uri| !uri.str().starts_with(start)) {
                uri.report(FORMAT, format!("For this `kind` of disk, the URI starts with `{start}`."));
            }
        }
        "quobyte" => {
            let has_port = |address: &str| address.starts_with('[') || address.matches(':').count() == 1;
            if let Some(registry) = source.filled("registry").filter(|it| !it.str().split(',').all(has_port)) {
                registry.report(FORMAT, "Write each registry as host:port, with commas between them.");
            }
            if source.text("tenant").len() > 64 {
                source.get("tenant").report(RANGE, "A tenant can have at most 64 characters.");
            }
        }
        "flexVolume" => {
            for (key, option) in source.pairs("options") {
                let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_lowercase());
                if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
                    option.refuse("here: its domain belongs to Kubernetes");
                }
            }
        }
        "csi" => {
            source.given("nodePublishSecretRef").inspect(|secret| secret.required_text("name", Syntax::Subdomain));
            source.optional_text("driver", Syntax::DriverName);
        }
        "ephemeral" => {
            let Some(template) = source.given("volumeClaimTemplate") else { return };
            metadata::labels_and_annotations(&template.get("metadata"));
            let others =
                template.pairs("metadata").into_iter().filter(|(key, _)| !matches!(*key, "labels" | "annotations"));
            let others =
                others.filter_map(|(key, _)| template.get("metadata").filled(key)).filter(|it| it.as_i64() != Some(0));
            others.for_each(|field| field.refuse("in a claim's template"));
            claim::spec(&template.get("spec"));
        }
        _ => {}
    }
}

fn iscsi(source: &Field) {
    source.optional_number("lun", 0..=255);
    if source.flag("chapAuthDiscovery") || source.flag("chapAuthSession") {
        source.require(&["secretRef"]);
    }
    for name in [source.filled("iqn"), source.given("initiatorName")].into_iter().flatten() {
        let is_hex =
            |rest: &str, lengths: &[usize]| lengths.contains(&rest.len()) && rest.chars().all(char::is_alphanumeric);
        let valid = match name.str().split_once('.') {
            Some(("iqn", rest)) => rest.find('-') == Some(4) && rest.find('.') == Some(7) && rest.contains(':'),
            Some(("eui", rest)) => is_hex(rest, &[16]),
            Some(("naa", rest)) => is_hex(rest, &[32]),
            _ => false,
        };
        if !valid {
            name.report(FORMAT, "Write an iSCSI name like iqn.2001-04.com.example:storage.");
        }
    }
}

fn files(kind: &str, source: &Field) {
    for item in source.items("items") {
        item.required_text("path", Syntax::FilePath);
        mode(&item, "mode");
        if kind != "downwardAPI" {
            item.require(&["key"]);
            continue;
        }
        for (kind, reference) in item.one_of(&["fieldRef", "resourceFieldRef"]) {
            if kind == "fieldRef" {
                let fields =
                    ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
                environment::pod_field(&reference, &fields);
            } else {
                reference.require(&["containerName"]);
                environment::resource_field(&reference);
            }
        }
    }
}

fn projected(volume: &Field) {
    let mut paths = HashSet::new();
    for projection in volume.items("sources") {
        projection.gated("clusterTrustBundle", "ClusterTrustBundleProjection");
        projection.gated("podCertificate", "PodCertificateRequest");
        for (kind, source) in projection.at_most_one_of(&["secret", "configMap", "downwardAPI", "serviceAccountToken"])
        {
            match kind {
                "serviceAccountToken" => {
                    source.optional_number("expirationSeconds", 600..=1 << 32);
                    source.required_text("path", Syntax::FilePath);
                }
                "downwardAPI" => {}
                _ => source.require(&["name"]),
            }
            files(kind, &source);
            source
                .items("items")
                .iter()
                .filter_map(|item| item.filled("path"))
                .for_each(|path| path.unique_text(&mut paths));
        }
    }
}

fn mode<'a>(holder: &Field<'a>, key: &'a str) {
    let Some((field, mode)) = holder.given(key).zip(holder.int(key)) else { return };
    let meant = i64::from_str_radix(&mode.to_string(), 8).ok().filter(|meant| (0..=0o777).contains(meant));
    let advice = meant.map_or_else(String::new, |meant| format!(" For rights {mode}, write 0{mode} or {meant}."));
    if !(0..=0o777).contains(&mode) {
        field.correct(RANGE, format!("A file mode is from 0 to 0777 in octal, which is 511.{advice}"), meant);
    } else if matches!(mode, 400 | 440 | 444 | 500) {
        field.correct(DECIMAL_MODE, format!("With no leading zero, {mode} gives the rights 0{mode:o}.{advice}"), meant);
    }
}
