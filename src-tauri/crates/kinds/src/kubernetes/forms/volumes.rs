//! A pod's volumes, and the claims behind them.

use qd_manifest::Json;
use qd_model::kubernetes::{CLAIM, CONFIG_MAP, SECRET, STORAGE_CLASS, VOLUME};
use qd_spec::form::*;
use serde_json::json;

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
    let claim = [reference("claimName", "Claim", CLAIM).required(), read_only()];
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
        variant("hostPath", "Path on the node", host).initial(json!({"path": ""})),
        variant("nfs", "NFS", nfs).initial(json!({"server": "", "path": "/"})),
        variant("csi", "CSI driver", csi).initial(json!({"driver": ""})),
        as_json("projected", "Projected").initial(json!({"sources": []})),
        as_json("downwardAPI", "Pod fields").initial(json!({"items": []})),
        as_json("ephemeral", "Claim for this pod").initial(json!({"volumeClaimTemplate": {"spec": {}}})),
    ]
}

fn files(path: &str, label: &str, name: &str, kind: &'static str) -> Field {
    let key = data_key(kind, |scope| scope.above(2).stated("name").unwrap_or(scope.above(2).text("secretName")));
    let fields = [
        reference(name, label, kind).required(),
        file_mode("defaultMode", "File mode").placeholder("0644"),
        toggle("optional", "May be missing").rare(),
        rows("items", "Only these keys", [key, text("path", "File").required()]).noun("key").rare(),
    ];
    variant(path, label, fields).initial(json!({name: ""}))
}

pub(crate) fn claim_spec() -> Field {
    let modes = [
        ("ReadWriteOnce", "One node writes"),
        ("ReadOnlyMany", "Many nodes read"),
        ("ReadWriteMany", "Many nodes write"),
        ("ReadWriteOncePod", "One pod writes"),
    ];
    let fields = [
        bytes("resources.requests.storage", "Size").required(),
        reference("storageClassName", "Storage class", STORAGE_CLASS).placeholder("The cluster's default"),
        multi_choice("accessModes", "Access", modes).required(),
        choice("volumeMode", "Mode", ["Filesystem", "Block"]).placeholder("Filesystem").rare(),
        reference("volumeName", "Volume", VOLUME).help("Binds the claim to this one volume.").rare(),
        label_selector("selector", "Volume selector", VOLUME).rare(),
    ];
    group("spec", "", fields)
}
