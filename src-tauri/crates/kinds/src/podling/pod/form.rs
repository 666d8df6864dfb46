//! The form of a new pod. A stored one can only have its status set.

use qd_manifest::Json;
use qd_model::Quantity;
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::podling::enums::POD_STATUSES;
use crate::podling::forms::{image, name, namespace, process, restart_policy, set_status};

pub(super) fn form(document: &Value) -> Form {
    if document.has("podId") {
        let own = [
            text("reason", "Reason"),
            text("message", "Message"),
            pairs("annotations", "Annotations").noun("annotation"),
        ];
        return set_status(&POD_STATUSES, own);
    }
    let resources = |path, label| group(path, label, [millicores("cpu"), whole_bytes("memory")]);
    let ignored = "Podling stores this, and never passes it to the container.";
    let container = [text("name", "Container name").required(), image()].into_iter().chain([
        resources("resources.requests", "Requests"),
        resources("resources.limits", "Limits"),
        process(),
        strings("command", "Command").noun("word").help(ignored).rare(),
        strings("args", "Arguments").noun("argument").help(ignored).rare(),
        text("workingDir", "Working directory").help(ignored).rare(),
    ]);
    Form::new([
        section(
            "Basics",
            [name(), namespace(), pairs("labels", "Labels").noun("label").help("Services find the pod by these.")],
        ),
        section(
            "Containers",
            [list("containers", "", container).noun("container").initial(json!({"name": "", "image": ""}))],
        ),
        section("More", [restart_policy(), pairs("annotations", "Annotations").noun("annotation")]),
    ])
}

fn parsed(text: &str) -> Result<Quantity, String> {
    text.trim().parse::<Quantity>().map_err(|error| format!("{error}."))
}

fn millicores(path: &str) -> Field {
    let show = |value: &Value| {
        value.as_i64().map(|millis| if millis % 1000 == 0 { (millis / 1000).to_string() } else { format!("{millis}m") })
    };
    text(path, "CPU")
        .narrow()
        .placeholder("None")
        .help("Such as 500m or 2.")
        .stored(show, |text| Ok(parsed(text)?.millis().into()))
}

fn whole_bytes(path: &str) -> Field {
    let show = |value: &Value| {
        let bytes = value.as_i64()?;
        let unit = [(40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")]
            .into_iter()
            .find(|(shift, _)| bytes != 0 && bytes % (1 << shift) == 0);
        Some(unit.map_or(bytes.to_string(), |(shift, unit)| format!("{}{unit}", bytes >> shift)))
    };
    text(path, "Memory")
        .narrow()
        .placeholder("None")
        .help("Such as 1Gi.")
        .stored(show, |text| Ok(parsed(text)?.units().into()))
}
