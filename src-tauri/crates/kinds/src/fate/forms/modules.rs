//! The settings of each module that runs.

use qd_manifest::Json;
use qd_model::kubernetes::{NODE, STORAGE_CLASS};
use qd_spec::form::*;

use super::builder::{FormBuilder, KeyedField, titled};
use crate::fate::party::{Chart, PartyDocument, Stack, node_port_keys};
use crate::fate::passwords::{NOTEBOOK_PASSWORD, edits_with_password};
use crate::kubernetes::forms::tolerations;

/// The Service of a block. Node ports show while they count.
pub(super) fn exposure(builder: &FormBuilder, block: &str) -> Vec<KeyedField> {
    let service_type = builder.party.field(&format!("{block}.type")).text();
    let types = choice("", "Service type", ["ClusterIP", "NodePort", "LoadBalancer"]).placeholder("ClusterIP").narrow();
    let mut entries = vec![("type", types)];
    for key in node_port_keys(block, builder.party.version) {
        let label = match *key {
            "httpNodePort" => "HTTP node port",
            "httpsNodePort" => "TLS node port",
            "grpcNodePort" => "gRPC node port",
            _ => "Node port",
        };
        if matches!(&*service_type, "NodePort" | "LoadBalancer") || builder.party.spec().at(block).has(key) {
            entries.push((key, number("", label).placeholder("30000-32767")));
        }
    }
    if service_type == "LoadBalancer" {
        entries.push(("loadBalancerIP", text("", "Load balancer address")));
    }
    entries
}

fn volume(is_used: bool) -> Vec<KeyedField> {
    let entries = [
        ("storageClass", reference("", "Storage class", STORAGE_CLASS)),
        ("size", bytes("", "Volume size").placeholder("1Gi")),
        ("accessMode", choice("", "Access mode", ["ReadWriteOnce", "ReadWriteMany"]).rare()),
        ("existingClaim", text("", "Existing claim").rare()),
        ("subPath", text("", "Path in the volume").rare()),
    ];
    entries.map(|(key, field)| (key, if is_used { field } else { field.rare() })).into()
}

/// What every module's pods take.
fn pods() -> Vec<KeyedField> {
    let entries = [
        ("image", text("", "Image")),
        ("imageTag", text("", "Image tag")),
        ("resources.requests.cpu", cpu("", "CPU request")),
        ("resources.requests.memory", bytes("", "Memory request")),
        ("resources.limits.cpu", cpu("", "CPU limit")),
        ("resources.limits.memory", bytes("", "Memory limit")),
        ("nodeSelector", label_pairs("", "Node selector", NODE)),
        ("tolerations", tolerations("")),
        ("affinity", json_value("", "Affinity")),
    ];
    entries.map(|(key, field)| (key, field.rare())).into()
}

pub(super) fn sections(builder: &FormBuilder) -> Vec<Option<Field>> {
    let party = &builder.party;
    let kept = || volume(party.spec().flag("persistence"));
    let replicas = || ("replicas", number("", "Replicas"));
    let block = |label: &str, block: &str, own: Vec<KeyedField>| {
        let runs = party.runs(block.split('.').next().unwrap_or(block));
        // The operator's schema requires this block, whatever the engine.
        let is_required = block == "nodemanager" && builder.is_resource();
        builder.group(label, block, own.into_iter().chain(pods())).filter(|_| runs || is_required)
    };
    let section = |title, groups: Vec<Option<Field>>| titled(title, groups.into_iter().flatten().collect());
    let relays = || {
        let labels =
            [("rollsite", "Rollsite pods"), ("osx", "OSX pods"), ("lbrollsite", "Load-balanced rollsite pods")];
        let more = [("nginx", "Nginx pods"), ("trafficServer", "Traffic server pods")];
        labels.into_iter().chain(more).map(|(module, label)| block(label, module, vec![replicas()])).collect::<Vec<_>>()
    };
    match party.chart {
        Chart::Party => {}
        Chart::Exchange => return vec![section("Pods", relays())],
        Chart::Serving | Chart::Other => {
            let login = [("username", text("", "User name")), ("password", password("", "Password"))];
            return vec![builder.group("Serving admin", "servingAdmin", login).filter(|_| party.runs("servingAdmin"))];
        }
    }

    let spark = |label, part: &str| {
        let path = if builder.is_resource() { format!("spark.{}", words(part)) } else { format!("spark.{part}") };
        let sizes = vec![replicas(), ("cpu", cpu("", "CPU")), ("memory", bytes("", "Memory"))];
        let image = vec![("Image", text("", "Image").rare()), ("ImageTag", text("", "Image tag").rare())];
        block(label, &path, [sizes, exposure(builder, &path), image].concat())
    };
    let hdfs = |label, path| block(label, path, [vec![replicas()], exposure(builder, path), kept()].concat());
    let image = [("image", text("", "Image").rare()), ("imageTag", text("", "Image tag").rare())];
    vec![
        section("FATE Flow", vec![block("", "python", [exposure(builder, "python"), flow(), kept()].concat())]),
        section(
            "Computing",
            vec![
                block("Node managers", "nodemanager", [node_managers(), kept()].concat()),
                block("Cluster manager", "clustermanager", cluster_manager()),
                spark("Spark master", "master"),
                spark("Spark workers", "worker"),
            ],
        ),
        section(
            "Storage",
            vec![
                block("MySQL", "mysql", [mysql(), kept()].concat()),
                hdfs("HDFS name node", "hdfs.namenode"),
                hdfs("HDFS data nodes", "hdfs.datanode"),
                builder.group("HDFS image", "hdfs", image).filter(|_| party.runs("hdfs")),
            ],
        ),
        section(
            "Broker and gateway",
            [
                vec![block("RabbitMQ", "rabbitmq", rabbitmq()), block("Pulsar", "pulsar", [pulsar(), kept()].concat())],
                relays(),
            ]
            .concat(),
        ),
        section(
            "FATEBoard and notebook",
            vec![
                block("FATEBoard", "fateboard", [fateboard(), exposure(builder, "fateboard")].concat()),
                block("Notebook", "client", [notebook(), kept()].concat()),
            ],
        ),
        section("Outside services", outside(builder)),
    ]
}

fn login(user_key: &'static str, user: &str) -> Vec<KeyedField> {
    vec![(user_key, text("", "User name").placeholder(user)), ("password", password("", "Password"))]
}

/// The field of the password at these keys, which also writes what the chart needs along with it.
fn own_password(keys: &'static str) -> Field {
    password("", "Password")
        .then(move |text, scope| edits_with_password(&PartyDocument::new(scope.document.clone()), keys, text))
}

fn fateboard() -> Vec<KeyedField> {
    vec![("username", text("", "User name")), ("password", own_password("fateboard.password"))]
}

fn flow() -> Vec<KeyedField> {
    let devices = |label| {
        let amounts = map("", label, [int_or_string("", "")]).noun("resource");
        amounts.except(&["cpu", "memory"]).options(["nvidia.com/gpu"]).rare()
    };
    vec![
        ("logLevel", choice("", "Log level", ["DEBUG", "INFO", "WARNING", "ERROR"]).placeholder("INFO").narrow()),
        ("enabledNN", toggle("", "Neural network support")),
        ("replicas", number("", "Replicas").rare()),
        ("serviceAccountName", text("", "Service account").rare()),
        ("dependent_distribution", toggle("", "Distribute dependencies").rare()),
        ("failedTaskAutoRetryTimes", number("", "Task retries").rare()),
        ("failedTaskAutoRetryDelay", number("", "Seconds between retries").rare()),
        ("clustermanager.nodes", number("", "Eggroll nodes").rare()),
        ("clustermanager.cores_per_node", number("", "Cores per Eggroll node").rare()),
        ("resources.limits", devices("Other limits")),
        ("resources.requests", devices("Other requests")),
    ]
}

fn node_managers() -> Vec<KeyedField> {
    let processors = |path| number(path, "Processors per node");
    let mut one = vec![text("name", "Name"), processors("sessionProcessorsPerNode")];
    one.extend(volume(true).into_iter().map(|(key, field)| field.under(key)));
    one.push(label_pairs("nodeSelector", "Node selector", NODE).rare());
    vec![
        ("replicas", number("", "Replicas").placeholder("2")),
        ("count", number("", "Count")),
        ("sessionProcessorsPerNode", processors("")),
        ("list", list("", "Single node managers", one).noun("node manager").rare()),
    ]
}

fn cluster_manager() -> Vec<KeyedField> {
    vec![("mysqlServerTimezone", text("", "MySQL time zone").rare())]
}

fn mysql() -> Vec<KeyedField> {
    let help = "MySQL takes it only while its volume is empty. Its root has no password.";
    vec![
        ("user", text("", "User name").placeholder("fate")),
        ("password", own_password("mysql.password").help(help)),
        ("database", text("", "Database").placeholder("eggroll_meta").rare()),
        ("ip", text("", "Host").placeholder("mysql").rare()),
        ("port", number("", "Port").placeholder("3306").rare()),
        ("type", choice("", "Service type", ["ClusterIP", "NodePort", "LoadBalancer"]).rare()),
    ]
}

/// No chart reads these. They show where a spec has them, and in a FateCluster, whose schema does.
fn rabbitmq() -> Vec<KeyedField> {
    let entries = [
        ("default_user", text("", "Administrator")),
        ("default_pass", text("", "Administrator's password").masked()),
        ("user", text("", "User name")),
        ("password", text("", "Password").masked()),
    ];
    entries.map(|(key, field)| (key, field.help("It has no effect: the chart's login is always fate."))).into()
}

fn pulsar() -> Vec<KeyedField> {
    vec![("confs", json_value("", "Broker settings").rare()), ("env", json_value("", "Environment").rare())]
}

fn notebook() -> Vec<KeyedField> {
    let help =
        "What the chart passes to Jupyter. It follows the password; fill in only this to keep that out of the spec.";
    vec![
        (
            "notebookPassword",
            own_password(NOTEBOOK_PASSWORD).help("Without one, anyone can run commands as root in it."),
        ),
        ("notebook_hashed_password", text("", "Password hash").masked().help(help).rare()),
    ]
}

/// Services that stand in for a module. Each is folded away while its module runs.
fn outside(builder: &FormBuilder) -> Vec<Option<Field>> {
    let party = &builder.party;
    let needed = party.engine.map(|engine| engine.modules()).unwrap_or_default();
    let service = |label, module: &str, block: &str, entries: Vec<KeyedField>| {
        let is_set = !block.is_empty() && party.field(block).is_stated();
        let is_spark = party.engine.is_some_and(|engine| Stack::of(engine) != Stack::Eggroll);
        let applies = module == "mysql"
            || party.runs(module)
            || needed.contains(&module)
            || is_set
            || module == "hive" && is_spark;
        let folded = party.runs(module) || module == "hive";
        let entries = entries.into_iter().map(|(key, field)| (key, if folded { field.rare() } else { field }));
        builder.group(label, block, entries).filter(|_| applies)
    };
    let (host, port) = (|| ("host", text("", "Host")), |key, label| (key, builder.number_or_text(label)));
    let routes = || ("route_table", multiline("", "Route table").rare());
    let mysql = vec![
        ("externalMysqlIp", text("", "Host")),
        port("externalMysqlPort", "Port"),
        ("externalMysqlDatabase", text("", "Database")),
        ("externalMysqlUser", text("", "User name")),
        ("externalMysqlPassword", password("", "Password")),
    ];
    let spark = vec![
        ("master", text("", "Master").placeholder("spark://spark-master:7077")),
        ("home", text("", "Home")),
        port("nodes", "Nodes"),
        port("cores_per_node", "Cores per node"),
    ];
    let hdfs = vec![
        ("name_node", text("", "Name node").placeholder("hdfs://namenode:9000")),
        ("path_prefix", text("", "Path prefix")),
    ];
    let broker = || vec![host(), port("port", "Port"), port("mng_port", "Management port"), routes()];
    let pulsar =
        vec![("cluster", text("", "Cluster")), ("tenant", text("", "Tenant")), port("topic_ttl", "Topic lifetime")];
    let hive = vec![host(), port("port", "Port"), ("auth_mechanism", text("", "Authentication"))];
    vec![
        service("External MySQL", "mysql", "", mysql),
        service("External Spark", "spark", "python.spark", spark),
        service("External HDFS", "hdfs", "python.hdfs", hdfs),
        service(
            "External nginx",
            "nginx",
            "python.nginx",
            vec![host(), port("port", "Port"), port("http_port", "HTTP port"), port("grpc_port", "gRPC port")],
        ),
        service("External RabbitMQ", "rabbitmq", "python.rabbitmq", [broker(), login("user", "fate")].concat()),
        service("External Pulsar", "pulsar", "python.pulsar", [broker(), pulsar].concat()),
        service("Hive", "hive", "python.hive", [hive, login("username", "")].concat()),
    ]
}
