//! KubeFATE as plain objects, worked out from a Kubefate: the operator cannot install it on current Kubernetes.

use qd_manifest::Json;
use qd_model::fate::{Kubefate, is_secret_name};
use qd_model::kubernetes::{INGRESS_CLASS, SECRET};
use qd_model::{Incomplete, Object, Snapshot, Stated, from_value};
use serde_json::{Map, Value, json};

use super::installed::{KubeFateService, PORT};

/// The kinds that [`objects`] looks up in its snapshot.
pub const READS: &[&str] = &[SECRET, INGRESS_CLASS];
pub(super) const IMAGE: &str = "federatedai/kubefate:v1.4.5";
const DATABASE: &str = "kube_fate";

/// The Service that [`objects`] puts in front of KubeFATE.
pub fn service_of(document: &Value) -> KubeFateService {
    let Kubefate { metadata, .. } = from_value(document);
    KubeFateService {
        namespace: metadata.namespace.stated().unwrap_or("kube-fate").to_owned(),
        name: metadata.name.stated().unwrap_or("kubefate").to_owned(),
        port: PORT,
    }
}

/// The objects that a Kubefate's document describes, in the order in which they are applied. Passwords that it leaves
/// open come from `generate`, unless an earlier install has stored them. It fails if that is not known, since new
/// passwords would lock KubeFATE out of its database.
pub fn objects(
    document: &Value,
    snapshot: &Snapshot,
    generate: &mut dyn FnMut() -> String,
) -> Result<Vec<Object>, Incomplete> {
    let (Kubefate { spec, .. }, front) = (from_value(document), service_of(document));
    let (namespace, name) = (front.namespace.as_str(), front.name.as_str());
    let (database, secret, role) = (format!("{name}-mariadb"), format!("{name}-login"), format!("{namespace}-{name}"));
    let account = spec.service_account_name.stated().unwrap_or(name);
    let meta =
        |name: &str| json!({"name": name, "namespace": namespace, "labels": {"app.kubernetes.io/part-of": "kubefate"}});

    let mut settings = Settings { given: document.list("spec.config"), secret: &secret, stored: Map::new() };
    let is_reinstall = snapshot.look_up(SECRET, namespace, &secret)?.is_some();
    let mut open = || (!is_reinstall).then(&mut *generate);
    let user = settings.shared(&["FATECLOUD_DB_USERNAME", "MYSQL_USER"], Some("kubefate".to_owned()));
    let password = settings.shared(&["FATECLOUD_DB_PASSWORD", "MYSQL_PASSWORD"], open());
    let service_env = [
        vec![setting("FATECLOUD_DB_TYPE", "mysql"), setting("FATECLOUD_DB_HOST", &database)],
        vec![
            setting("FATECLOUD_DB_PORT", "3306"),
            setting("FATECLOUD_DB_NAME", DATABASE),
            user[0].clone(),
            password[0].clone(),
        ],
        settings.shared(&["FATECLOUD_USER_USERNAME"], Some("admin".to_owned())),
        settings.shared(&["FATECLOUD_USER_PASSWORD"], open()),
        vec![
            setting("FATECLOUD_REPO_NAME", "kubefate"),
            setting("FATECLOUD_REPO_URL", "https://federatedai.github.io/KubeFATE"),
        ],
        vec![setting("FATECLOUD_SERVER_ADDRESS", "0.0.0.0"), setting("FATECLOUD_SERVER_PORT", &PORT.to_string())],
    ];
    let service_env = settings.over(service_env.concat(), |name| !name.starts_with("MYSQL_"));
    let database_env = vec![
        setting("MYSQL_DATABASE", DATABASE),
        setting("MYSQL_RANDOM_ROOT_PASSWORD", "yes"),
        user[1].clone(),
        password[1].clone(),
    ];
    let database_env = settings.over(database_env, |name| name.starts_with("MYSQL_"));

    let mut volume = json!({"name": "data"});
    match spec.volume_source.iter().find(|(_, source)| !source.is_null()) {
        Some((kind, source)) => volume[kind] = source.clone(),
        None => volume["emptyDir"] = json!({}),
    }
    let mut mariadb = deployment(meta(&database), "mariadb:10", 3306, database_env);
    let pod = &mut mariadb["spec"]["template"]["spec"];
    pod["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/var/lib/mysql"}]);
    (pod["volumes"], pod["automountServiceAccountToken"]) = (json!([volume]), false.into());
    let mut server = deployment(meta(name), spec.image.stated().unwrap_or(IMAGE), PORT, service_env);
    server["spec"]["template"]["spec"]["serviceAccountName"] = account.into();

    let rbac = "rbac.authorization.k8s.io";
    let mut documents = vec![
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": meta(account)}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole", "metadata": {"name": role}, "rules": permissions()}),
        json!({
            "apiVersion": format!("{rbac}/v1"),
            "kind": "ClusterRoleBinding",
            "metadata": {"name": role},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
        }),
    ];
    if !settings.stored.is_empty() {
        documents.push(
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": meta(&secret), "stringData": settings.stored}),
        );
    }
    documents.extend([mariadb, service(meta(&database), 3306), server, service(meta(name), PORT)]);
    if let Some(host) = spec.ingress_domain.stated() {
        let path = json!({"path": "/", "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"number": PORT}}}});
        let mut spec = json!({"rules": [{"host": host, "http": {"paths": [path]}}]});
        if let Ok([only]) = snapshot.list(INGRESS_CLASS).map(|classes| &classes[..]) {
            spec["ingressClassName"] = (*only.meta.name).into();
        }
        documents.push(
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": meta(name), "spec": spec}),
        );
    }
    Ok(documents.into_iter().filter_map(Object::from_document).collect())
}

fn setting(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

/// Copies the Kubefate's `config` as written into the containers, but moves each password into one Secret.
struct Settings<'a> {
    given: &'a [Value],
    secret: &'a str,
    stored: Map<String, Value>,
}

impl Settings<'_> {
    fn is_set(setting: &Value) -> bool {
        setting.stated("value").is_some() || setting.has("valueFrom")
    }

    /// One environment variable. A password refers to the Secret, which keeps its old value if none is given.
    fn entry(&mut self, name: &str, value: Option<String>) -> Value {
        if !is_secret_name(name) {
            return setting(name, &value.unwrap_or_default());
        }
        self.stored.extend(value.map(|value| (name.to_owned(), value.into())));
        json!({"name": name, "valueFrom": {"secretKeyRef": {"name": self.secret, "key": name}}})
    }

    fn converted(&mut self, given: &Value) -> Value {
        match given.stated("value") {
            Some(value) => self.entry(given.text("name"), Some(value.to_owned())),
            None => given.clone(),
        }
    }

    /// Settings that must agree: giving one gives them all.
    fn shared(&mut self, names: &[&str], otherwise: Option<String>) -> Vec<Value> {
        let given = self.given.iter().find(|given| names.contains(&given.text("name")) && Self::is_set(given));
        let first = match given {
            Some(given) => self.converted(given),
            None => self.entry(names[0], otherwise),
        };
        let renamed = |name: &&str| {
            let mut copy = first.clone();
            copy["name"] = (*name).into();
            copy
        };
        names.iter().map(renamed).collect()
    }

    /// Lays the given settings that `is_wanted` picks over the defaults in `env`.
    fn over(&mut self, mut env: Vec<Value>, is_wanted: fn(&str) -> bool) -> Vec<Value> {
        for given in self.given.iter().filter(|given| is_wanted(given.text("name")) && Self::is_set(given)) {
            let entry = self.converted(given);
            match env.iter_mut().find(|default| default["name"] == entry["name"]) {
                Some(default) => *default = entry,
                None => env.push(entry),
            }
        }
        env
    }
}

fn deployment(metadata: Value, image: &str, port: u16, env: Vec<Value>) -> Value {
    let labels = json!({"app.kubernetes.io/name": metadata["name"]});
    let container = json!({
        "name": "main",
        "image": image,
        "env": env,
        "ports": [{"containerPort": port}],
        "resources": {"requests": {"cpu": "500m", "memory": "512Mi"}, "limits": {"memory": "4Gi"}},
        "readinessProbe": {"tcpSocket": {"port": port}},
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {
            // Jobs live in the service's memory and the database has one volume, so two copies must never overlap.
            "replicas": 1,
            "strategy": {"type": "Recreate"},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    })
}

fn service(metadata: Value, port: u16) -> Value {
    let spec = json!({"selector": {"app.kubernetes.io/name": metadata["name"]}, "ports": [{"port": port}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})
}

/// What Helm needs for the kinds in FATE's charts, and what the service reads for statuses and logs.
fn permissions() -> Vec<Value> {
    const READ: &[&str] = &["get", "list"];
    const WRITE: &[&str] = &["get", "list", "create", "update", "patch", "delete"];
    let rules: [(&str, &[&str], &[&str]); 7] = [
        ("", &["namespaces", "nodes", "pods", "pods/log"], READ),
        ("", &["configmaps", "persistentvolumeclaims", "secrets", "serviceaccounts", "services"], WRITE),
        ("apps", &["deployments", "deployments/status", "statefulsets", "statefulsets/status"], WRITE),
        ("batch", &["jobs"], WRITE),
        ("networking.k8s.io", &["ingresses"], WRITE),
        ("networking.istio.io", &["gateways", "virtualservices"], WRITE),
        ("rbac.authorization.k8s.io", &["roles", "rolebindings"], WRITE),
    ];
    rules.map(|(group, resources, verbs)| json!({"apiGroups": [group], "resources": resources, "verbs": verbs})).into()
}
