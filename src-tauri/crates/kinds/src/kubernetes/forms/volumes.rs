//! A pod's volumes, and the claims behind them.

use qd_manifest::Json;
use qd_model::kubernetes::{CLAIM, CONFIG_MAP, SECRET, STORAGE_CLASS, StorageClass, VOLUME};
use qd_model::storage::PROVISIONER;
use qd_spec::form::*;
use serde_json::{Value, json};

use super::container::{data_key, unused_name};

pub(crate) fn volumes() -> Field {
    let volume = [text("name", "Volume name").required(), one_of("", "Source", sources())];
    let volumes = list("volumes", "", volume)
        .noun("volume")
        .initial_from(|scope| json!({"name": unused_name(scope, "volume"), "emptyDir": {}}));
    section("Volumes", [volumes]).help("A container sees a volume once it mounts it.")
}

fn sources() -> Vec<Field> {
    let read_only = || toggle("readOnly", "Read-only");
    let scratch =
        [choice("medium", "Medium", ["Memory"]).placeholder("The node's disk"), bytes("sizeLimit", "Size limit")];
    let claim = [reference("claimName", "Claim", CLAIM).required(), new_claim(), read_only()];
    let types = ["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];
    let host = [text("path", "Path").required(), choice("type", "Type", types).placeholder("Unchecked")];
    let nfs = [text("server", "Server").required(), text("path", "Path").required(), read_only()];
    let csi = [text("driver", "Driver").required(), read_only(), pairs("volumeAttributes", "Attributes")];
    let as_json = |path, label| variant(path, label, [json_value("", "Settings")]);
    vec![
        variant("emptyDir", "Empty directory", scratch).help("Lasts as long as the pod"),
        variant("persistentVolumeClaim", "Volume claim", claim).initial(json!({"claimName": ""})),
        files("configMap", "Config map", "name", CONFIG_MAP),
        files("secret", "Secret", "secretName", SECRET),
        variant("hostPath", "Host path", host).initial(json!({"path": ""})),
        variant("nfs", "NFS", nfs).initial(json!({"server": "", "path": "/"})),
        variant("csi", "CSI driver", csi).initial(json!({"driver": ""})),
        as_json("projected", "Projected").initial(json!({"sources": []})),
        as_json("downwardAPI", "Downward API").initial(json!({"items": []})),
        as_json("ephemeral", "Ephemeral volume").initial(json!({"volumeClaimTemplate": {"spec": {}}})),
    ]
}

/// Names a claim that does not exist yet, and adds it to the draft.
fn new_claim() -> Field {
    choice("", "Or create a claim with the storage class", [""; 0])
        .help("The claim joins this draft, where you can set its size.")
        .when(|scope| scope.here.text("claimName").is_empty())
        .reads(STORAGE_CLASS)
        .options_from(storage_classes)
        .shown(|_| String::new())
        .writes(|class, scope| {
            Ok(Vec::from_iter((!class.is_empty()).then(|| scope.set("claimName", new_claim_name(scope)))))
        })
        .adds(|class, scope| (!class.is_empty()).then(|| claim_on(class, scope)))
}

fn new_claim_name(scope: &Scope) -> String {
    let stem = [scope.document.text("metadata.name"), scope.above(1).text("name")].join("-");
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("data");
    let is_free = |name: &String| !matches!(scope.snapshot.look_up(CLAIM, scope.namespace(), name), Ok(Some(_)));
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(is_free).unwrap_or_default()
}

fn claim_on(class: &str, scope: &Scope) -> Value {
    let stored = scope.snapshot.look_up(STORAGE_CLASS, "", class).unwrap_or_default();
    let is_nfs = stored.and_then(|it| it.summary::<StorageClass>()?.provisioner.as_deref()) == Some(PROVISIONER);
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": new_claim_name(scope), "namespace": scope.namespace()},
        "spec": {
            "storageClassName": class,
            "accessModes": [if is_nfs { "ReadWriteMany" } else { "ReadWriteOnce" }],
            "resources": {"requests": {"storage": "1Gi"}},
        },
    })
}

/// The connection's storage classes, each with what serves it.
pub(crate) fn storage_classes(scope: &Scope) -> Vec<Choice> {
    offered(scope.snapshot.seen_summaries::<StorageClass>().map(|(entry, class)| {
        Choice::from(&*entry.meta.name).detail(match class.provisioner.as_deref() {
            Some(PROVISIONER) => "NFS storage cluster",
            _ if class.is_default => "default",
            provisioner => provisioner.unwrap_or("volumes made by hand"),
        })
    }))
}

fn files(path: &str, label: &str, name: &str, kind: &'static str) -> Field {
    let key = data_key(kind, |scope| scope.above(2).stated("name").unwrap_or(scope.above(2).text("secretName")));
    let fields = [
        reference(name, label, kind).required(),
        file_mode("defaultMode", "File mode").placeholder("0644"),
        toggle("optional", "Optional").rare(),
        rows("items", "Only these keys", [key, text("path", "File").required()]).noun("key").rare(),
    ];
    variant(path, label, fields).initial(json!({name: ""}))
}

pub(super) const ACCESS_MODES: [(&str, &str); 4] = [
    ("ReadWriteOnce", "ReadWriteOnce (one node)"),
    ("ReadOnlyMany", "ReadOnlyMany (many nodes)"),
    ("ReadWriteMany", "ReadWriteMany (many nodes)"),
    ("ReadWriteOncePod", "ReadWriteOncePod (one pod)"),
];

pub(crate) fn claim_spec() -> Field {
    let fields = [
        bytes("resources.requests.storage", "Size").required(),
        reference("storageClassName", "Storage class", STORAGE_CLASS)
            .placeholder("The cluster's default")
            .options_from(storage_classes),
        multi_choice("accessModes", "Access modes", ACCESS_MODES).required(),
        choice("volumeMode", "Volume mode", ["Filesystem", "Block"]).placeholder("Filesystem").rare(),
        reference("volumeName", "Volume", VOLUME).help("Binds the claim to this one volume.").rare(),
        label_selector("selector", "Volume selector", VOLUME).rare(),
    ];
    group("spec", "", fields)
}
