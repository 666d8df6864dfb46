//! Containers: image, command, environment, ports, resources, probes and mounts.

use qd_manifest::Json;
use qd_model::kubernetes::{CONFIG_MAP, SECRET};
use qd_spec::form::*;
use serde_json::{Value, json};

pub(crate) const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];

pub(crate) fn containers() -> Field {
    let sidecar = choice("restartPolicy", "Runs", [("Always", "As a sidecar, beside the containers")])
        .placeholder("To completion, before the containers");
    let fields = [
        list("containers", "", container([])).noun("container").required().initial_from(|it| fresh(it, "container")),
        list("initContainers", "Init containers", container([sidecar]))
            .noun("init container")
            .help("Run in order before the containers start.")
            .initial_from(|scope| fresh(scope, "init"))
            .rare(),
    ];
    section("Containers", fields)
}

fn fresh(scope: &Scope, stem: &str) -> Value {
    json!({"name": unused_name(scope, stem), "image": ""})
}

/// A name that no item of the list has.
pub(crate) fn unused_name(scope: &Scope, stem: &str) -> String {
    let items = scope.value.list("");
    let mut names = (items.len() + 1..).map(|number| format!("{stem}-{number}"));
    names.find(|name| items.iter().all(|item| item.text("name") != name)).unwrap_or_default()
}

fn container(own: impl IntoIterator<Item = Field>) -> Vec<Field> {
    let mut fields = vec![
        text("name", "Container name").required(),
        text("image", "Image").required().placeholder("e.g. nginx:1.27"),
        resources(),
        ports(),
        list("env", "Environment", variable()).noun("variable").initial(json!({"name": "", "value": ""})),
        mounts(),
        strings("command", "Command").noun("word").help("Replaces the image's entrypoint. No shell reads it.").rare(),
        strings("args", "Arguments").noun("argument").rare(),
        list("envFrom", "Environment from", environment_source())
            .noun("source")
            .help("Each key of the source becomes a variable.")
            .initial(json!({"configMapRef": {"name": ""}}))
            .rare(),
        probe("readinessProbe", "Readiness probe").help("While it fails, Services send the pod no traffic."),
        probe("livenessProbe", "Liveness probe").help("When it fails, the container is restarted."),
        probe("startupProbe", "Startup probe").help("The other probes wait until it has passed."),
        choice("imagePullPolicy", "Pull policy", ["IfNotPresent", "Always", "Never"])
            .placeholder("By the image's tag")
            .rare(),
        text("workingDir", "Working directory").rare(),
        security().rare(),
    ];
    fields.splice(2..2, own);
    fields
}

fn resources() -> Field {
    let amounts = |path, label| map(path, label, [text("", "")]).noun("resource").rare();
    let names = ["ephemeral-storage", "nvidia.com/gpu", "hugepages-2Mi"];
    let fields = [
        cpu("requests.cpu", "CPU request").placeholder("e.g. 100m"),
        cpu("limits.cpu", "CPU limit"),
        bytes("requests.memory", "Memory request").placeholder("e.g. 128Mi"),
        bytes("limits.memory", "Memory limit"),
        amounts("requests", "Other requests").except(&["cpu", "memory"]).options(names),
        amounts("limits", "Other limits").except(&["cpu", "memory"]).options(names),
    ];
    group("resources", "Resources", fields).help("A request is reserved on the node. A limit is the most it may use.")
}

fn ports() -> Field {
    let fields = [
        number("containerPort", "Port").required(),
        text("name", "Port name").placeholder("e.g. http").narrow(),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
        number("hostPort", "Host port"),
    ];
    rows("ports", "Ports", fields).noun("port").initial(json!({"containerPort": 80}))
}

pub(crate) fn variable() -> [Field; 2] {
    let keyed = |path, label, kind| {
        let fields = [reference("name", label, kind).required(), data_key(kind, |scope| scope.here.text("name"))];
        variant(path, label, fields.into_iter().chain([toggle("optional", "Optional").rare()]))
            .initial(json!({"name": "", "key": ""}))
    };
    let pod_fields = ["metadata.name", "metadata.namespace", "spec.nodeName", "status.podIP", "status.hostIP"];
    let resources = ["limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];
    let sources = [
        variant("", "Text", [multiline("value", "Value")]),
        keyed("valueFrom.secretKeyRef", "Secret", SECRET),
        keyed("valueFrom.configMapKeyRef", "Config map", CONFIG_MAP),
        variant("valueFrom.fieldRef", "Pod field", [text("fieldPath", "Field").required().options(pod_fields)])
            .initial(json!({"fieldPath": "metadata.name"})),
        variant(
            "valueFrom.resourceFieldRef",
            "Resource",
            [text("resource", "Resource").required().options(resources), text("divisor", "Divisor").placeholder("1")],
        )
        .initial(json!({"resource": "limits.memory"})),
    ];
    [text("name", "Variable").required(), one_of("", "Value from", sources)]
}

/// A key of the Secret or ConfigMap that `name` reads from the document.
pub(crate) fn data_key(kind: &'static str, name: for<'a> fn(&Scope<'a>) -> &'a str) -> Field {
    text("key", "Key").required().reads(kind).options_from(move |scope| {
        let found = scope.snapshot.look_up(kind, scope.namespace(), name(scope)).unwrap_or_default();
        let keys = found.and_then(|it| it.data_keys());
        keys.into_iter().flat_map(|keys| &keys.0).map(|key| Choice::from(&**key)).collect()
    })
}

fn environment_source() -> [Field; 2] {
    let source = |path, label, kind| {
        variant(path, label, [reference("name", label, kind).required()]).initial(json!({"name": ""}))
    };
    let sources = [source("configMapRef", "Config map", CONFIG_MAP), source("secretRef", "Secret", SECRET)];
    [one_of("", "Source", sources), text("prefix", "Prefix").rare()]
}

fn mounts() -> Field {
    let volume = text("name", "Volume").required().narrow().options_from(|scope| {
        // A stateful set's claim templates are volumes too.
        let claims = scope.document.list("spec.volumeClaimTemplates").iter().map(|claim| claim.text("metadata.name"));
        scope.above(4).list("volumes").iter().map(|volume| volume.text("name")).chain(claims).map(Into::into).collect()
    });
    let fields = [
        volume,
        text("mountPath", "Mount path").required().placeholder("e.g. /data").narrow(),
        text("subPath", "Sub-path").narrow(),
        toggle("readOnly", "Read-only").narrow(),
    ];
    rows("volumeMounts", "Mounts", fields).noun("mount").initial_from(|scope| {
        let first = scope.above(2).list("volumes").first().map_or("", |volume| volume.text("name"));
        json!({"name": first, "mountPath": ""})
    })
}

fn probe(path: &str, label: &str) -> Field {
    let port = || {
        int_or_string("port", "Port").required().options_from(|scope| {
            let offer = |port: &Value| port.stated("name").map_or_else(|| port.shown("containerPort"), str::to_owned);
            scope.above(2).list("ports").iter().map(offer).map(Into::into).collect()
        })
    };
    let first_port = |container: &Value| container["ports"][0]["containerPort"].as_i64().unwrap_or(80);
    let http = [
        text("path", "Path").placeholder("/"),
        port(),
        choice("scheme", "Scheme", ["HTTP", "HTTPS"]).placeholder("HTTP").narrow(),
    ];
    let checks = [
        variant("httpGet", "HTTP request", http)
            .initial_from(move |scope| json!({"path": "/", "port": first_port(scope.above(1))})),
        variant("tcpSocket", "TCP connection", [port()])
            .initial_from(move |scope| json!({"port": first_port(scope.above(1))})),
        variant("exec", "Command", [strings("command", "Command").noun("word")]).initial(json!({"command": [""]})),
        variant("grpc", "gRPC health check", [number("port", "Port").required(), text("service", "Service")])
            .initial_from(move |scope| json!({"port": first_port(scope.above(1))})),
    ];
    let fields = [
        one_of("", "Check", checks),
        number("initialDelaySeconds", "Initial delay (s)").placeholder("0"),
        number("periodSeconds", "Period (s)").placeholder("10"),
        number("timeoutSeconds", "Timeout (s)").placeholder("1"),
        number("failureThreshold", "Failure threshold").placeholder("3"),
        number("successThreshold", "Success threshold").placeholder("1").rare(),
    ];
    optional(path, label, fields)
        .initial_from(move |scope| json!({"httpGet": {"path": "/", "port": first_port(scope.here)}}))
        .rare()
}

fn security() -> Field {
    let capabilities = |path, label| {
        let known = ["ALL", "NET_BIND_SERVICE", "NET_ADMIN", "NET_RAW", "SYS_ADMIN", "SYS_PTRACE", "CHOWN"];
        rows(path, label, [text("", "").options(known)]).noun("capability")
    };
    let fields = [
        number("runAsUser", "User ID"),
        number("runAsGroup", "Group ID"),
        yes_no("runAsNonRoot", "Run as non-root"),
        yes_no("allowPrivilegeEscalation", "Allow privilege escalation"),
        toggle("readOnlyRootFilesystem", "Read-only root file system"),
        toggle("privileged", "Privileged").help("Gives the container full access to the node."),
        capabilities("capabilities.add", "Added capabilities"),
        capabilities("capabilities.drop", "Dropped capabilities"),
    ];
    group("securityContext", "Container security context", fields)
}
