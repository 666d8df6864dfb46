//! The form of a cluster spec. It starts from version and engine, and shows what applies to them.

use qd_manifest::Edit;
use qd_model::fate::KUBEFATE;
use qd_model::kubernetes::{INGRESS_CLASS, NAMESPACE, SECRET};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::sheet::{Line, Sheet, titled};
use super::{modules, routes};
use crate::fate::chart::{Chart, DEFAULT_VERSION, OFFERED_VERSIONS, SERVING_VERSIONS, V1_6, V1_8, V1_9, Version};
use crate::fate::cluster::ClusterSpec;
use crate::fate::engine::{Stack, engine_values};
use crate::fate::federation::{Home, housed, party_document};
use crate::kubernetes::forms::labels_and_annotations;

pub(super) fn form(document: &Value) -> Form {
    let sheet = Sheet { party: ClusterSpec::read(document) };
    let mut sections = vec![titled("Version and engine", engine(&sheet)), titled("Party", identity(&sheet))];
    sections.push(titled("Federation", routes::fields(&sheet)));
    sections.extend(modules::sections(&sheet));
    sections.extend([titled("Web pages", hosts(&sheet)), sheet.group("Images", "", images()), platform(&sheet)]);
    if sheet.is_resource() {
        sections.extend([Some(operator(&sheet)), Some(labels_and_annotations())]);
    }
    Form::new(sections.into_iter().flatten())
}

pub(super) fn blank_file(_: &str) -> String {
    let version = Version::parse(DEFAULT_VERSION).unwrap_or(V1_9);
    qd_manifest::write(&party_document(9999, (DEFAULT_VERSION, version), Stack::Eggroll))
}

pub(super) fn blank_resource(namespace: &str) -> String {
    let home = Home::Operator { name: "kubefate".to_owned(), namespace: "kube-fate".to_owned() };
    let mut spec = party_document(9999, ("v1.8.0", V1_8), Stack::Eggroll);
    // The default namespace is shared, and deleting a FateCluster can wipe the one that it is in.
    if namespace != "default" {
        spec["namespace"] = namespace.into();
    }
    qd_manifest::write(&housed(spec, V1_8, &home))
}

fn identity(sheet: &Sheet) -> Vec<Field> {
    let party = &sheet.party;
    let at = |key| party.path(key).to_string();
    let mut fields = vec![
        text(&at("name"), "Name").required().fixed(),
        reference(&at("namespace"), "Namespace", NAMESPACE).required().fixed().help("A namespace holds one party."),
        number(&at("partyId"), "Party id").required().help("Up to six digits, and unique in the federation."),
    ];
    let charts = [("fate", "Party"), ("fate-exchange", "Exchange"), ("fate-serving", "Serving")];
    fields.push(choice(&at("chartName"), "Chart", charts).required().fixed().narrow());
    if sheet.is_resource() {
        fields.extend([
            reference("spec.kubefate.namespace", "Kubefate's namespace", NAMESPACE).required(),
            text("spec.kubefate.name", "Kubefate").required().reads(KUBEFATE).options_from(|scope| {
                let all = scope.snapshot.entries(KUBEFATE).iter();
                all.map(|it| Choice::from(&*it.meta.name).detail(&*it.meta.namespace)).collect()
            }),
        ]);
    }
    fields
}

fn versions(sheet: &Sheet) -> Vec<String> {
    let party = &sheet.party;
    let offered = if party.chart == Chart::Serving { SERVING_VERSIONS } else { OFFERED_VERSIONS };
    let fits = |version: Version| match party.chart {
        Chart::Party => !sheet.is_resource() || version < V1_9,
        Chart::Exchange => version >= V1_6,
        _ => true,
    };
    let mut versions: Vec<_> =
        offered.iter().filter(|text| Version::parse(text).is_some_and(fits)).map(|text| (*text).to_owned()).collect();
    let current = party.slot("chartVersion");
    if current.is_stated() && !versions.contains(&current.text()) {
        versions.insert(0, current.text());
    }
    versions
}

/// Keeps the engine where the new version has it.
fn respelled(text: &str, scope: &Scope) -> Vec<Edit> {
    let party = ClusterSpec::read(scope.document);
    let Some(version) = Version::parse(text).filter(|_| party.chart == Chart::Party) else { return Vec::new() };
    let stack = party.engine.map(Stack::of).filter(|stack| Stack::available(version).contains(stack));
    stack.unwrap_or(Stack::Eggroll).adopt(&party, version)
}

fn engine(sheet: &Sheet) -> Vec<Field> {
    let party = &sheet.party;
    let at = |key| party.path(key).to_string();
    let mut fields = vec![choice(&at("chartVersion"), "Version", versions(sheet)).required().then(respelled)];
    if let Some(version) = party.version.filter(|_| party.chart == Chart::Party) {
        let label = move |stack: Stack| stack.engine(version).label();
        let current = party.sound_engine().map(Stack::of).map(label).unwrap_or_default();
        let picker = choice(&at("chartVersion"), "Engine", Stack::available(version).into_iter().map(label));
        fields.push(
            picker
                .required()
                .help("Choosing one lists the modules that it needs. All parties must federate the same way.")
                .shown(move |_| current.clone())
                .writes(move |text, scope| {
                    let stack = Stack::available(version).into_iter().find(|stack| label(*stack) == text);
                    Ok(stack.ok_or("Choose one of the engines.")?.adopt(&ClusterSpec::read(scope.document), version))
                }),
        );
        let keys = ["computing", "federation", "storage", "backend", "algorithm", "device"];
        let key_field = |key| (key, choice("", &words(key), engine_values(key, version).iter().copied()).narrow());
        fields.extend(sheet.fields("", keys.map(key_field)));
    }
    let needed = party.engine.map(|engine| engine.modules()).unwrap_or_default();
    let module = |name: &str| Choice::from(name).detail(if needed.contains(&name) { "needed" } else { "" });
    let known = party.chart.modules(party.version);
    fields.push(match party.chart {
        Chart::Other => strings(&at("modules"), "Modules").noun("module"),
        _ => multi_choice(&at("modules"), "Modules", known.into_iter().map(module)).keep_empty(),
    });
    let help = "Without it, datasets, models and the database are lost when their pods restart.";
    fields.extend(sheet.fields("", [("persistence", toggle("", "Keep data on volumes").help(help))]));
    fields
}

fn hosts(sheet: &Sheet) -> Vec<Field> {
    let mut fields = sheet.fields("", [("ingressClassName", reference("", "Ingress class", INGRESS_CLASS))]);
    let pages = [
        ("fateboard", "fateboard", "FATEBoard"),
        ("client", "client", "Notebook"),
        ("spark", "sparkUI", "Spark"),
        ("rabbitmq", "rabbitmqUI", "RabbitMQ"),
        ("pulsar", "pulsarUI", "Pulsar"),
        ("servingProxy", "servingProxy", "Serving proxy"),
        ("servingAdmin", "servingAdmin", "Serving admin"),
    ];
    for (module, old_key, label) in pages.into_iter().filter(|(module, ..)| sheet.party.runs(module)) {
        let host =
            [text("name", "Host name").placeholder("party9999.example.com"), text("path", "Path").rare().narrow()];
        let tls = [reference("secretName", "Secret", SECRET), strings("hosts", "Hosts").noun("host")];
        let lines = [
            ("hosts", rows("", &format!("{label} hosts"), host).noun("host").initial(json!({"name": ""}))),
            ("tls", list("", &format!("{label} certificates"), tls).noun("certificate").titled_by("secretName").rare()),
            ("annotations", pairs("", &format!("{label} annotations")).noun("annotation").rare()),
        ];
        fields.extend(sheet.fields(&format!("ingress.{module}"), lines));
        if sheet.party.chart == Chart::Party {
            fields.extend(sheet.fields("host", [(old_key, text("", &format!("{label} host")))]));
            let help = "The operator's spelling of `host`. No chart reads it.";
            fields.extend(
                sheet.fields("bachostkend", [(old_key, text("", &format!("{label} (bachostkend)")).help(help))]),
            );
        }
    }
    fields
}

fn images() -> [Line; 4] {
    let secret = reference("name", "Secret", SECRET);
    [
        ("registry", text("", "Registry").placeholder("federatedai")),
        ("imageTag", text("", "Image tag")),
        ("pullPolicy", choice("", "Pull policy", ["IfNotPresent", "Always", "Never"])),
        ("imagePullSecrets", rows("", "Pull secrets", [secret]).noun("secret").initial(json!({"name": ""}))),
    ]
}

fn platform(sheet: &Sheet) -> Option<Field> {
    let mut lines = vec![
        ("istio.enabled", toggle("", "Use Istio")),
        ("podSecurityPolicy.enabled", toggle("", "Create a PodSecurityPolicy").rare()),
    ];
    if sheet.party.chart == Chart::Party {
        lines.extend([
            ("servingIp", text("", "Serving address").help("Where FATE Flow publishes trained models.")),
            ("servingPort", number("", "Serving port")),
            ("serving.useRegistry", toggle("", "Find serving through ZooKeeper").rare()),
            ("serving.zookeeper", json_value("", "ZooKeeper").rare()),
        ]);
    }
    sheet.group("Serving and mesh", "", lines)
}

fn operator(sheet: &Sheet) -> Field {
    let overwritten = "The operator overwrites it from the metadata.";
    let data = multiline("spec.clusterData", "Cluster data").help("Stored, but never read by the operator.");
    let holds_password =
        qd_model::fate::passwords(sheet.party.document()).iter().any(|it| it.to_string() == "spec.clusterData");
    section(
        "Unread by the operator",
        [
            if holds_password { data.masked() } else { data },
            text("spec.clusterSpec.name", "Name in the spec").help(overwritten).rare(),
            text("spec.clusterSpec.namespace", "Namespace in the spec").help(overwritten).rare(),
        ],
    )
}
