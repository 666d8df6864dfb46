//! Designed forms for each of Podling's requests. A stored pod or task can only have its status set.

use qd_manifest::Json;
use qd_model::Quantity;
use qd_model::podling::{
    AFFINITIES, HEALTH_STATUSES, POD, POD_STATUSES, PROTOCOLS, RESTART_POLICIES, SERVICE_TYPES, TASK_STATUSES,
};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::plan::{REGISTER_TRAP, STATUS_TRAP};

pub(super) fn blank(namespace: &str, rest: &str) -> String {
    format!("name: \"\"\n{}{rest}", qd_manifest::write(&json!({"namespace": namespace})))
}

fn name() -> Field {
    text("name", "Name").required().fixed().help("Podling lets names repeat, and goes by the id that it assigns.")
}

fn namespace() -> Field {
    text("namespace", "Namespace").placeholder("default").fixed()
}

pub(super) fn pod(document: &Value) -> Form {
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

pub(super) fn task(document: &Value) -> Form {
    if document.has("taskId") {
        let own = [
            choice("healthStatus", "Health", HEALTH_STATUSES),
            text("containerId", "Container id"),
            text("error", "Error"),
        ];
        return set_status(&TASK_STATUSES, own);
    }
    Form::new([section("Basics", [name(), image(), restart_policy().rare()]), section("Container", [process()])])
}

fn set_status(statuses: &[&str], own: impl IntoIterator<Item = Field>) -> Form {
    let status = choice("status", "Status", statuses.iter().copied()).required();
    Form::new([section("Advanced: set the status", [notice(STATUS_TRAP), name(), status].into_iter().chain(own))])
}

fn image() -> Field {
    text("image", "Image").required().placeholder("nginx:1.27").help("Pulled on every run, with no registry login.")
}

fn restart_policy() -> Field {
    choice("restartPolicy", "Restart policy", RESTART_POLICIES).placeholder("Never")
}

fn process() -> Field {
    let port = [
        number("containerPort", "Port").required(),
        number("hostPort", "Host port").placeholder("Random"),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
        text("name", "Port name").narrow(),
    ];
    let fields = [
        pairs("env", "Environment").noun("variable"),
        rows("ports", "Ports", port).noun("port").initial(json!({"containerPort": 80})),
        probe("livenessProbe", "Liveness probe").rare(),
        probe("readinessProbe", "Readiness probe").rare(),
    ];
    group("", "", fields)
}

fn probe(path: &str, label: &str) -> Field {
    let fields = [
        choice("type", "Type", [("http", "HTTP request"), ("tcp", "TCP connection"), ("exec", "Command")]).required(),
        number("port", "Probe port").when_is("type", &["http", "tcp"]),
        text("httpPath", "Path").when_is("type", &["http"]),
        strings("command", "Probe command").noun("word").when_is("type", &["exec"]),
        number("initialDelaySeconds", "First after (s)").placeholder("0"),
        number("periodSeconds", "Every (s)").placeholder("10"),
        number("timeoutSeconds", "Time-out (s)").placeholder("1"),
        number("successThreshold", "Passes needed").placeholder("1"),
        number("failureThreshold", "Failures allowed").placeholder("3"),
    ];
    optional(path, label, fields).initial(json!({"type": "http", "httpPath": "/", "port": 80}))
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

pub(super) fn service(_: &Value) -> Form {
    let port = [
        number("port", "Port").required(),
        number("targetPort", "Pod's port").placeholder("The same"),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
        text("name", "Port name").narrow(),
    ];
    let kind = choice("type", "Type", SERVICE_TYPES).placeholder("ClusterIP").fixed();
    Form::new([
        section(
            "Basics",
            [
                name(),
                namespace(),
                kind,
                choice("sessionAffinity", "Session affinity", AFFINITIES).placeholder("None").rare(),
            ],
        ),
        section(
            "Pods and ports",
            [
                selector("selector", "Selector", POD),
                rows("ports", "Ports", port).noun("port").initial(json!({"port": 80})),
            ],
        ),
        section(
            "Labels",
            [pairs("labels", "Labels").noun("label"), pairs("annotations", "Annotations").noun("annotation").rare()],
        ),
    ])
}

pub(super) fn node(_: &Value) -> Form {
    let fields = [
        notice(REGISTER_TRAP),
        text("hostname", "Host name").required().help("As the master reaches the worker."),
        number("port", "Port").required(),
        cpu("cpu", "CPU").required(),
        bytes("memory", "Memory").required(),
    ];
    Form::new([section("Advanced: register a node", fields)])
}
