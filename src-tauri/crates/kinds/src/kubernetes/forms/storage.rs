//! The forms of a PersistentVolume and a StorageClass, and the text that new ones start as.

use qd_manifest::Json;
use qd_model::kubernetes::{CLAIM, CSI_DRIVER, NAMESPACE, NODE, SECRET, STORAGE_CLASS};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::volumes::{ACCESS_MODES, storage_classes};
use super::{identity, labels_and_annotations, metadata};
use crate::kubernetes::rules::persistent_volume::SOURCES;

const RECLAIM_POLICIES: [(&str, &str, &str); 2] =
    [("Retain", "Retain", "The data outlives its claim"), ("Delete", "Delete", "The data is erased with its claim")];
const DEFAULT_CLASS: &str = r#"metadata.annotations["storageclass.kubernetes.io/is-default-class"]"#;

pub(crate) fn volume(document: &Value) -> Form {
    let storage = [
        bytes("capacity.storage", "Size").required().half(),
        reference("storageClassName", "Storage class", STORAGE_CLASS)
            .options_from(storage_classes)
            .placeholder("None")
            .help("Only a claim of the same class binds to it."),
        multi_choice("accessModes", "Access", ACCESS_MODES).required(),
        choice("persistentVolumeReclaimPolicy", "Reclaim policy", RECLAIM_POLICIES).placeholder("Retain"),
        choice("volumeMode", "Mode", ["Filesystem", "Block"]).placeholder("Filesystem").rare(),
        mount_options(),
        optional("claimRef", "Reserved for", named_in_namespace("Claim", CLAIM))
            .help("No other claim can bind to it.")
            .initial_from(|scope| json!({"namespace": scope.namespace(), "name": ""}))
            .rare(),
    ];
    let operators = ["In", "NotIn", "Exists", "DoesNotExist"];
    let term = [expressions("matchExpressions", "All of", NODE, &operators)];
    let nodes =
        list("spec.nodeAffinity.required.nodeSelectorTerms", "", term).noun("alternative").initial(on_one_node());
    // The server refuses a local volume that does not say where it is.
    let source = one_of("spec", "Source", sources(document)).then(|source, scope| {
        let lacks_node = source == "local" && !scope.value.has("nodeAffinity");
        let affinity = json!({"required": {"nodeSelectorTerms": [on_one_node()]}});
        Vec::from_iter(lacks_node.then(|| scope.set("spec.nodeAffinity", affinity)))
    });
    Form::new([
        section("Basics", [identity(false), group("spec", "", storage)]),
        section("Data", [source]).help("Where the data is. This cannot be changed once the volume exists."),
        section("Nodes", [nodes])
            .help("Pods that mount it run only on nodes that meet one of these. With none, on any."),
        labels_and_annotations(),
    ])
}

fn on_one_node() -> Value {
    json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [""]}]})
}

fn named_in_namespace(label: &str, kind: &'static str) -> [Field; 2] {
    [reference("namespace", "Namespace", NAMESPACE).required(), namespaced_reference("name", label, kind).required()]
}

fn mount_options() -> Field {
    strings("mountOptions", "Mount options").noun("option").rare()
}

fn sources(document: &Value) -> Vec<Field> {
    let read_only = || toggle("readOnly", "Read-only");
    let file_system = || text("fsType", "File system").options(["ext4", "xfs"]);
    let path = |example| text("path", "Path").required().placeholder(example);
    let csi = [
        reference("driver", "Driver", CSI_DRIVER).required(),
        text("volumeHandle", "Volume handle").required().help("The driver's own id of the volume."),
        file_system(),
        read_only(),
        pairs("volumeAttributes", "Attributes").noun("attribute").rare(),
        optional("nodePublishSecretRef", "Credentials", named_in_namespace("Secret", SECRET))
            .initial_from(|scope| json!({"namespace": scope.namespace(), "name": ""}))
            .rare(),
    ];
    let nfs = [text("server", "Server").required(), path("e.g. /exports/data"), read_only()];
    let iscsi = [
        text("targetPortal", "Portal").required().placeholder("e.g. 10.0.0.5:3260"),
        text("iqn", "Qualified name").required().placeholder("e.g. iqn.2024-01.com.example:data"),
        number("lun", "LUN").required().half(),
        file_system(),
    ];
    let types = ["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];
    let host = [path("e.g. /data"), choice("type", "Type", types).placeholder("Unchecked")];
    let designed = [
        ("csi", "CSI driver", Vec::from(csi), json!({"driver": "", "volumeHandle": ""})),
        ("nfs", "NFS", nfs.into(), json!({"server": "", "path": "/"})),
        ("local", "Local disk", vec![path("e.g. /mnt/disks/ssd1"), file_system()], json!({"path": ""})),
        ("iscsi", "iSCSI", iscsi.into(), json!({"targetPortal": "", "iqn": "", "lun": 0})),
        ("hostPath", "Path on the node", host.into(), json!({"path": ""})),
    ];
    let is_other = |key: &&str| document["spec"].has(key) && designed.iter().all(|(own, ..)| own != key);
    let others: Vec<_> = SOURCES.into_iter().filter(is_other).collect();
    let others = others.into_iter().map(|key| variant(key, &words(key), [json_value("", "Settings")]));
    let designed =
        designed.into_iter().map(|(key, label, fields, initial)| variant(key, label, fields).initial(initial));
    designed.chain(others).collect()
}

pub(crate) fn blank_volume() -> String {
    let spec = json!({
        "capacity": {"storage": "10Gi"},
        "accessModes": ["ReadWriteOnce"],
        "persistentVolumeReclaimPolicy": "Retain",
        "csi": {"driver": "", "volumeHandle": ""},
    });
    metadata::blank("v1", "PersistentVolume", "", &qd_manifest::write(&json!({"spec": spec})))
}

pub(crate) fn storage_class() -> Form {
    let provisioner = text("provisioner", "Provisioner").required().reads(CSI_DRIVER).options_from(|scope| {
        let mut drivers = offered(scope.snapshot.seen(CSI_DRIVER).map(|driver| Choice::from(&*driver.meta.name)));
        drivers.push(Choice::from("kubernetes.io/no-provisioner").detail("volumes made by hand"));
        drivers
    });
    let is_default = toggle(DEFAULT_CLASS, "Default class")
        .stored(|value| value.as_str().map(str::to_owned), |text| Ok(text.into()))
        .help("Claims that name no class get it.");
    let modes = [
        ("WaitForFirstConsumer", "Wait for first consumer", "Made where its first pod runs"),
        ("Immediate", "Immediate", "Made at once, and pods must follow it"),
    ];
    let volumes = [
        choice("volumeBindingMode", "Volume binding mode", modes).placeholder("Immediate"),
        choice("reclaimPolicy", "Reclaim policy", RECLAIM_POLICIES).placeholder("Delete"),
        toggle("allowVolumeExpansion", "Allow volume expansion"),
        pairs("parameters", "Parameters").noun("parameter").help("The provisioner's own settings."),
        mount_options(),
        topologies(),
    ];
    Form::new([
        section("Basics", [identity(false), provisioner, is_default]),
        section("Volumes", volumes)
            .help("The binding mode, the reclaim policy and the parameters cannot be changed later."),
        labels_and_annotations(),
    ])
}

fn topologies() -> Field {
    let value = text("", "").required().options_from(|scope| label_values(scope, NODE, scope.above(2).text("key")));
    let expression =
        [label_key("key", "Label", NODE).required(), rows("values", "Values", [value]).noun("value").required()];
    let in_zone = json!({"key": "topology.kubernetes.io/zone", "values": [""]});
    let all_of = list("matchLabelExpressions", "All of", expression).noun("label").titled_by("key").required();
    list("allowedTopologies", "Allowed topologies", [all_of.initial(json!({"key": "", "values": [""]}))])
        .noun("topology")
        .initial(json!({"matchLabelExpressions": [in_zone]}))
        .rare()
}

pub(crate) fn blank_storage_class() -> String {
    let rest = "provisioner: \"\"\nvolumeBindingMode: WaitForFirstConsumer\nreclaimPolicy: Delete\n";
    metadata::blank("storage.k8s.io/v1", "StorageClass", "", rest)
}
