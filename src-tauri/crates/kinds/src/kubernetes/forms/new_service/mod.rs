//! One form for a Deployment and all that stands around it. It is laid over a [`Bundle`] of the draft's documents, so it
//! keeps nothing of its own: an edit in the YAML or in one object's form shows here too.

mod following;
mod objects;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{
    AUTOSCALER, CONFIG_MAP, DEPLOYMENT, DISRUPTION_BUDGET, HTTP_ROUTE, INGRESS, INGRESS_CLASS, NAMESPACE,
    NAMESPACE_NAME_LABEL, NETWORK_POLICY, SECRET, SERVICE,
};
use qd_model::wording::listed;
use qd_model::{KindId, Object};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::{autoscaler, disruption_budget, http_route};
use following::{NAME, NAMESPACES, POD_PORT, SERVICE_PORT, follow, name_for};
use objects::Basics;
pub use objects::blank;

const PARTS: [BundlePart; 9] = [
    ("deployment", DEPLOYMENT),
    ("service", SERVICE),
    ("ingress", INGRESS),
    ("route", HTTP_ROUTE),
    ("config", CONFIG_MAP),
    ("secret", SECRET),
    ("autoscaler", AUTOSCALER),
    ("budget", DISRUPTION_BUDGET),
    ("policy", NETWORK_POLICY),
];
const CONTAINER: &str = "deployment.spec.template.spec.containers[0]";

/// The documents that the form is laid over. `None` once the draft has no Deployment.
pub fn bundle(objects: &[Object]) -> Option<Bundle> {
    Bundle::of(&PARTS, objects)
}

/// The position of the document by which requests reach the service.
pub fn entry_point(bundle: &Bundle) -> usize {
    ["ingress", "route", "service", "deployment"].into_iter().find_map(|key| bundle.position(key)).unwrap_or_default()
}

/// The form over a [`bundle`].
pub fn form(document: &Value) -> Form {
    Form::new([
        section("Basics", basics(document)),
        section("Pods", pods()),
        section("Traffic", traffic()),
        section("Configuration", configuration()).help("Each key becomes an environment variable of the container."),
        section("Scaling", scaling()),
        section("Network policy", policy()),
    ])
}

fn path(text: &str) -> FieldPath {
    text.parse().unwrap_or_default()
}

fn container(document: &Value) -> &Value {
    path(CONTAINER).get(document).unwrap_or(&Value::Null)
}

fn has(part: &'static str) -> impl Fn(&Scope) -> bool {
    move |scope| scope.document.has(part)
}

/// A switch that adds a document to the draft or takes it away. `also` gives the edits that go with either.
fn switch(part: &'static str, label: &str, make: fn(&Basics) -> Value, also: fn(bool, &Value) -> Vec<Edit>) -> Field {
    toggle("", label).wide().shown(move |scope| scope.document.has(part).to_string()).writes(move |text, scope| {
        let (is_on, at) = (text == "true", FieldPath::of(part));
        if is_on == scope.document.has(part) {
            return Ok(Vec::new());
        }
        let own = if is_on { Edit::set(at, make(&Basics::of(scope.document))) } else { Edit::Remove { path: at } };
        Ok([own].into_iter().chain(also(is_on, scope.document)).collect())
    })
}

fn basics(document: &Value) -> [Field; 4] {
    let image =
        text(&format!("{CONTAINER}.image"), "Image").required().placeholder("e.g. nginx:1.27").then(|image, scope| {
            let name = scope.document.text("deployment.metadata.name");
            let follows = name.is_empty() || name == name_for(scope.value.text(""));
            if follows { follow(scope, NAME, &name.into(), &name_for(image).into()) } else { Vec::new() }
        });
    let port = number(&format!("{CONTAINER}.ports[0].containerPort"), "Container port")
        .required()
        .half()
        .help("The port that the program listens on.")
        .then(|port, scope| follow(scope, POD_PORT, scope.value, &as_number(port)));
    let name = text("deployment.metadata.name", "Name")
        .required()
        .help("Every object gets it.")
        .note(namesakes)
        .then(|name, scope| follow(scope, NAME, scope.value, &name.into()));
    let name = PARTS.iter().filter(|(key, _)| document.has(key)).fold(name, |name, (_, kind)| name.reads(kind));
    let namespace = reference("deployment.metadata.namespace", "Namespace", NAMESPACE)
        .required()
        .then(|namespace, scope| follow(scope, NAMESPACES, scope.value, &namespace.into()));
    [image, port, name, namespace]
}

fn as_number(text: &str) -> Value {
    text.trim().parse::<i64>().ok().into()
}

fn namesakes(scope: &Scope) -> Option<String> {
    let exists = |(key, kind): &&BundlePart| {
        let name = scope.document[*key].stated("metadata.name");
        name.is_some_and(|name| matches!(scope.snapshot.look_up(kind, scope.namespace(), name), Ok(Some(_))))
    };
    let taken: Vec<_> = PARTS.iter().filter(exists).map(|(_, kind)| KindId::from(*kind).name().to_owned()).collect();
    (!taken.is_empty()).then(|| format!("This name is taken by an existing {}.", listed(taken)))
}

fn pods() -> [Field; 3] {
    let resources = [
        cpu("requests.cpu", "CPU request").half(),
        bytes("requests.memory", "Memory request").half(),
        bytes("limits.memory", "Memory limit").half().placeholder("None"),
    ];
    let check = text(&format!("{CONTAINER}.readinessProbe"), "Readiness path")
        .placeholder("e.g. /healthz")
        .help("Left empty, a pod is ready once its port takes connections.")
        .when(|scope| scope.value.has("tcpSocket") || scope.value.has("httpGet"))
        .shown(|scope| scope.value.shown("httpGet.path"))
        .writes(|typed, scope| {
            let [tcp, http] = ["tcpSocket", "httpGet"].map(|key| scope.path.key(key));
            let port = scope.value.at(if scope.value.has("httpGet") { "httpGet.port" } else { "tcpSocket.port" });
            Ok(match typed {
                "" => vec![Edit::set(tcp, json!({"port": port})), Edit::Remove { path: http }],
                _ if scope.value.has("httpGet") => vec![Edit::set(http.key("path"), typed)],
                _ => vec![Edit::set(http, json!({"path": typed, "port": port})), Edit::Remove { path: tcp }],
            })
        });
    let replicas = number("deployment.spec.replicas", "Replicas").placeholder("1").half();
    let is_by_hand = |scope: &Scope| !scope.value.is_null() || !scope.document.has("autoscaler");
    [replicas.when(is_by_hand), group(&format!("{CONTAINER}.resources"), "", resources), check]
}

fn traffic() -> [Field; 5] {
    let port = number("service.spec.ports[0].port", "Service port")
        .required()
        .half()
        .note(|scope| {
            let name = scope.document.stated("service.metadata.name")?;
            Some(format!("Other pods connect to {name}.{}:{}.", scope.namespace(), scope.value.as_i64()?))
        })
        .then(|port, scope| follow(scope, SERVICE_PORT, scope.value, &as_number(port)));
    let ways = [("none", "Nothing: inside the cluster only"), ("ingress", "Ingress"), ("route", "HTTPRoute")];
    let current = |document: &Value| ["ingress", "route"].into_iter().find(|part| document.has(part)).unwrap_or("none");
    let way = choice("", "Published through", ways)
        .required()
        .shown(move |scope| current(scope.document).to_owned())
        .note(|scope| {
            let is_unserved = scope.snapshot.has(HTTP_ROUTE) && !scope.snapshot.serves(HTTP_ROUTE);
            is_unserved.then(|| "There are no HTTPRoutes here. A cluster needs the Gateway API installed.".to_owned())
        })
        .writes(move |way, scope| {
            let basics = Basics::of(scope.document);
            let added = match way {
                _ if way == current(scope.document) => return Ok(Vec::new()),
                "ingress" => Some(objects::ingress(&basics)),
                "route" => Some(objects::route(&basics)),
                _ => None,
            };
            let removed = ["ingress", "route"].map(|part| Edit::Remove { path: FieldPath::of(part) });
            Ok(removed.into_iter().chain(added.map(|it| Edit::set(FieldPath::of(way), it))).collect())
        });
    let route = [
        text("hostnames[0]", "Host").placeholder("Every host of the gateway"),
        text("rules[0].matches[0].path.value", "Path").required(),
        group("parentRefs[0]", "", [http_route::gateway()]),
    ];
    [
        notice("The draft has no Service, so nothing can connect to the pods by name.")
            .when(|it| !it.document.has("service")),
        port.when(has("service")),
        way,
        group("ingress.spec", "", ingress()).when(has("ingress")),
        group("route.spec", "", route).when(has("route")),
    ]
}

fn ingress() -> [Field; 4] {
    let host = text("rules[0].host", "Host").placeholder("Any host").then(|host, scope| {
        // The certificate is for the host, unless it lists others too.
        let hosts = scope.here["tls"][0].list("hosts");
        let follows = scope.here["tls"][0].is_object() && hosts.iter().all(|own| own == scope.value);
        let path = scope.here_path.key("tls").index(0).key("hosts");
        Vec::from_iter(
            follows.then(|| if host.is_empty() { Edit::Remove { path } } else { Edit::set(path, vec![host]) }),
        )
    });
    let certificate = reference("tls[0].secretName", "Certificate Secret", SECRET).placeholder("None: plain HTTP");
    let certificate = certificate.writes(|name, scope| {
        let mut first = json!({"secretName": name});
        if let Some(host) = scope.here["rules"][0].stated("host") {
            first["hosts"] = json!([host]);
        }
        Ok(vec![match scope.here.list("tls").len() {
            ..=1 if name.is_empty() => scope.remove("tls"),
            0 => scope.set("tls", vec![first]),
            _ => Edit::set(scope.path.clone(), name),
        }])
    });
    [
        host,
        text("rules[0].http.paths[0].path", "Path").required(),
        reference("ingressClassName", "Ingress class", INGRESS_CLASS).placeholder("The cluster's default"),
        certificate,
    ]
}

fn configuration() -> [Field; 4] {
    let config = |is_on, document: &Value| read_by_container(is_on, document, "config", "configMapRef");
    let secret = |is_on, document: &Value| read_by_container(is_on, document, "secret", "secretRef");
    [
        switch("config", "Settings in a ConfigMap", objects::config_map, config),
        map("config.data", "Settings", [multiline("", "")]).noun("setting").when(has("config")),
        switch("secret", "Secret values in a Secret", objects::secret, secret),
        map("secret.data", "Secret values", [base64("", "").masked()]).noun("secret value").when(has("secret")),
    ]
}

/// Adds the container's reference to a part, or removes it.
fn read_by_container(is_on: bool, document: &Value, part: &str, key: &str) -> Vec<Edit> {
    let (sources, at) = (container(document).list("envFrom"), path(CONTAINER).key("envFrom"));
    let name = document[if is_on { "deployment" } else { part }].text("metadata.name");
    match sources.iter().position(|source| source[key]["name"] == name) {
        None if is_on => vec![Edit::set(at.index(sources.len()), json!({key: {"name": name}}))],
        Some(position) if !is_on => {
            vec![Edit::Remove { path: if sources.len() == 1 { at } else { at.index(position) } }]
        }
        _ => Vec::new(),
    }
}

fn scaling() -> [Field; 4] {
    // Replicas that stay in the Deployment would undo the autoscaler's work each time it is applied.
    let replicas = |is_on, document: &Value| {
        let (path, least) = (FieldPath::of("deployment.spec.replicas"), document.int("autoscaler.spec.minReplicas"));
        vec![if is_on { Edit::Remove { path } } else { Edit::set(path, least.unwrap_or(1)) }]
    };
    let cpu = number("autoscaler.spec.metrics[0].resource.target.averageUtilization", "Target CPU use (%)")
        .required()
        .half()
        .help("Of the CPU request.")
        .note(|scope| {
            let is_stated =
                ["resources.requests.cpu", "resources.limits.cpu"].iter().any(|it| container(scope.document).has(it));
            (!is_stated).then(|| "Without a CPU request this cannot be measured.".to_owned())
        })
        .when(|scope| {
            let metric = &scope.document["autoscaler"]["spec"]["metrics"][0];
            metric.text("resource.name") == "cpu" && metric.text("resource.target.type") == "Utilization"
        });
    [
        switch("autoscaler", "Autoscaler", objects::autoscaler, replicas)
            .help("Sets the replicas by the pods' CPU use."),
        group("", "", [autoscaler::bounds("autoscaler.spec"), cpu]).when(has("autoscaler")),
        switch("budget", "Disruption budget", objects::budget, |_, _| Vec::new())
            .help("Keeps a drain from evicting too many pods at once."),
        disruption_budget::limit("budget.spec").when(has("budget")),
    ]
}

fn policy() -> [Field; 3] {
    const FROM: &str = "policy.spec.ingress[0].from";
    let sources =
        [("namespace", "Pods of this namespace"), ("listed", "This namespace and others"), ("anywhere", "Anywhere")];
    let from = choice(FROM, "Allowed from", sources)
        .required()
        .shown(|scope| allowed_from(scope.value).to_owned())
        .note(|scope| {
            let is_shut_out = Basics::of(scope.document).is_published && allowed_from(scope.value) == "namespace";
            is_shut_out
                .then(|| "This blocks an ingress controller or a gateway that runs in another namespace.".to_owned())
        })
        .writes(|source, scope| {
            let listed = json!({"key": NAMESPACE_NAME_LABEL, "operator": "In", "values": [""]});
            let others = json!({"namespaceSelector": {"matchExpressions": [listed]}});
            Ok(match source {
                "namespace" => vec![Edit::set(scope.path.clone(), vec![objects::own_namespace()])],
                "listed" => vec![Edit::set(scope.path.clone(), vec![objects::own_namespace(), others])],
                "anywhere" => vec![Edit::Remove { path: scope.path.clone() }],
                _ => Vec::new(),
            })
        })
        .when(|scope| scope.document.list("policy.spec.ingress").len() == 1);
    let namespace = reference("", "", NAMESPACE).required();
    let namespaces =
        rows(&format!("{FROM}[1].namespaceSelector.matchExpressions[0].values"), "Other namespaces", [namespace])
            .noun("namespace")
            .required()
            .when(|scope| path(FROM).get(scope.document).is_some_and(|from| allowed_from(from) == "listed"));
    let switch = switch("policy", "Restrict incoming connections", objects::policy, |_, _| Vec::new());
    [
        switch.help("A NetworkPolicy that opens only the container port. Outgoing connections stay open."),
        from,
        namespaces,
    ]
}

fn allowed_from(from: &Value) -> &'static str {
    let lists_names = |peer: &Value| {
        let terms = peer.list("namespaceSelector.matchExpressions");
        matches!(terms, [term] if term.text("key") == NAMESPACE_NAME_LABEL && term.text("operator") == "In")
            && !peer.has("podSelector")
            && !peer.has("namespaceSelector.matchLabels")
    };
    match from.list("") {
        [] => "anywhere",
        [own] if *own == objects::own_namespace() => "namespace",
        [own, others] if *own == objects::own_namespace() && lists_names(others) => "listed",
        _ => "As set in the policy's own form",
    }
}
