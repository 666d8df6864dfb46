//! The form of a cluster spec. It starts from version and engine, and shows what applies to them.

use qd_manifest::Edit;
use qd_model::fate::KUBEFATE;
use qd_model::kubernetes::{INGRESS_CLASS, NAMESPACE, SECRET, STORAGE_CLASS};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::builder::{FormBuilder, KeyedField, titled};
use super::{modules, routes};
use crate::fate::party::{
    Chart, OFFERED_VERSIONS, PartyDocument, SERVING_VERSIONS, Stack, V1_6, V1_9, Version, engine_values,
};
use crate::fate::volumes::{on_class, own_claims};
use crate::kubernetes::forms::labels_and_annotations;
use crate::kubernetes::forms::volumes::storage_classes;

pub fn form(document: &Value) -> Form {
    let builder = FormBuilder { party: PartyDocument::new(document.clone()) };
    let mut sections = vec![titled("Version and engine", engine(&builder)), titled("Party", identity(&builder))];
    sections.push(titled("Federation", routes::fields(&builder)));
    sections.extend(modules::sections(&builder));
    sections.extend([titled("Web pages", hosts(&builder)), builder.group("Images", "", images()), platform(&builder)]);
    if builder.is_resource() {
        sections.extend([Some(operator(&builder)), Some(labels_and_annotations())]);
    }
    Form::new(sections.into_iter().flatten())
}

fn identity(builder: &FormBuilder) -> Vec<Field> {
    let party = &builder.party;
    let at = |key| party.path(key).to_string();
    let mut fields = vec![
        text(&at("name"), "Name").required().fixed(),
        reference(&at("namespace"), "Namespace", NAMESPACE).required().fixed().help("A namespace holds one party."),
        number(&at("partyId"), "Party id").required().help("Up to six digits, and unique in the federation."),
    ];
    let charts = [("fate", "Party"), ("fate-exchange", "Exchange"), ("fate-serving", "Serving")];
    fields.push(choice(&at("chartName"), "Chart", charts).required().fixed().narrow());
    if builder.is_resource() {
        fields.extend([
            reference("spec.kubefate.namespace", "Kubefate's namespace", NAMESPACE).required(),
            text("spec.kubefate.name", "Kubefate").required().reads(KUBEFATE).options_from(|scope| {
                offered(
                    scope.snapshot.seen(KUBEFATE).map(|it| Choice::from(&*it.meta.name).detail(&*it.meta.namespace)),
                )
            }),
        ]);
    }
    fields
}

fn versions(builder: &FormBuilder) -> Vec<String> {
    let party = &builder.party;
    let offered = if party.chart == Chart::Serving { SERVING_VERSIONS } else { OFFERED_VERSIONS };
    let fits = |version: Version| match party.chart {
        Chart::Party => !builder.is_resource() || version < V1_9,
        Chart::Exchange => version >= V1_6,
        _ => true,
    };
    let mut versions: Vec<_> =
        offered.iter().filter(|text| Version::parse(text).is_some_and(fits)).map(|text| (*text).to_owned()).collect();
    let current = party.field("chartVersion");
    if current.is_stated() && !versions.contains(&current.text()) {
        versions.insert(0, current.text());
    }
    versions
}

/// Keeps the engine where the new version has it.
fn respelled(text: &str, scope: &Scope) -> Vec<Edit> {
    let party = PartyDocument::new(scope.document.clone());
    let Some(version) = Version::parse(text).filter(|_| party.chart == Chart::Party) else { return Vec::new() };
    let stack = party.engine.map(Stack::of).filter(|stack| Stack::available(version).contains(stack));
    stack.unwrap_or(Stack::Eggroll).adopt(&party, version)
}

fn engine(builder: &FormBuilder) -> Vec<Field> {
    let party = &builder.party;
    let at = |key| party.path(key).to_string();
    let mut fields = vec![choice(&at("chartVersion"), "Version", versions(builder)).required().then(respelled)];
    if let Some(version) = party.version.filter(|_| party.chart == Chart::Party) {
        let label = move |stack: Stack| stack.engine(version).label();
        let current = party.valid_engine().map(Stack::of).map(label).unwrap_or_default();
        let picker = choice(&at("chartVersion"), "Engine", Stack::available(version).into_iter().map(label));
        fields.push(
            picker
                .required()
                .help("Choosing one lists the modules that it needs. All parties must federate the same way.")
                .shown(move |_| current.clone())
                .writes(move |text, scope| {
                    let stack = Stack::available(version).into_iter().find(|stack| label(*stack) == text);
                    Ok(stack
                        .ok_or("Choose one of the engines.")?
                        .adopt(&PartyDocument::new(scope.document.clone()), version))
                }),
        );
        let keys = ["computing", "federation", "storage", "backend", "algorithm", "device"];
        let key_field = |key| (key, choice("", &words(key), engine_values(key, version).iter().copied()).narrow());
        fields.extend(builder.fields("", keys.map(key_field)));
    }
    let needed = party.engine.map(|engine| engine.modules()).unwrap_or_default();
    let module = |name: &str| Choice::from(name).detail(if needed.contains(&name) { "needed" } else { "" });
    let known = party.chart.modules(party.version);
    fields.push(match party.chart {
        Chart::Other => strings(&at("modules"), "Modules").noun("module"),
        _ => multi_choice(&at("modules"), "Modules", known.into_iter().map(module)).keep_empty(),
    });
    let help = "Without it, datasets, models and the database are lost when their pods are replaced.";
    fields.extend(builder.fields("", [("persistence", toggle("", "Keep data on volumes").help(help))]));
    fields.extend(shared_class(party));
    fields
}

/// Sets the storage class of all modules at once. It shows a class only while they all have it.
fn shared_class(party: &PartyDocument) -> Option<Field> {
    let claims = own_claims(party);
    let first = &claims.first()?.storage_class;
    let shared = first.clone().filter(|_| claims.iter().all(|claim| claim.storage_class == *first)).unwrap_or_default();
    let field = choice(&party.path("persistence").to_string(), "Storage class of all modules", [""; 0])
        .placeholder("As each module says")
        .reads(STORAGE_CLASS)
        .options_from(storage_classes)
        .shown(move |_| shared.clone())
        .writes(|class, scope| match class {
            "" => Ok(Vec::new()),
            class => Ok(on_class(&PartyDocument::new(scope.document.clone()), class)),
        });
    Some(field)
}

fn hosts(builder: &FormBuilder) -> Vec<Field> {
    let mut fields = builder.fields("", [("ingressClassName", reference("", "Ingress class", INGRESS_CLASS))]);
    let pages = [
        ("fateboard", "fateboard", "FATEBoard"),
        ("client", "client", "Notebook"),
        ("spark", "sparkUI", "Spark"),
        ("rabbitmq", "rabbitmqUI", "RabbitMQ"),
        ("pulsar", "pulsarUI", "Pulsar"),
        ("servingProxy", "servingProxy", "Serving proxy"),
        ("servingAdmin", "servingAdmin", "Serving admin"),
    ];
    for (module, old_key, label) in pages.into_iter().filter(|(module, ..)| builder.party.runs(module)) {
        let host =
            [text("name", "Host name").placeholder("party9999.example.com"), text("path", "Path").rare().narrow()];
        let tls = [reference("secretName", "Secret", SECRET), strings("hosts", "Hosts").noun("host")];
        let entries = [
            ("hosts", rows("", &format!("{label} hosts"), host).noun("host").initial(json!({"name": ""}))),
            ("tls", list("", &format!("{label} certificates"), tls).noun("certificate").titled_by("secretName").rare()),
            ("annotations", pairs("", &format!("{label} annotations")).noun("annotation").rare()),
        ];
        fields.extend(builder.fields(&format!("ingress.{module}"), entries));
        if builder.party.chart == Chart::Party {
            fields.extend(builder.fields("host", [(old_key, text("", &format!("{label} host")))]));
            let help = "The operator's spelling of `host`. No chart reads it.";
            fields.extend(
                builder.fields("bachostkend", [(old_key, text("", &format!("{label} (bachostkend)")).help(help))]),
            );
        }
    }
    fields
}

fn images() -> [KeyedField; 4] {
    let secret = reference("name", "Secret", SECRET);
    [
        (
            "registry",
            text("", "Registry")
                .help("Charts 1.x put it in place of federatedai. Chart 2.0 puts it before that, with no slash."),
        ),
        ("imageTag", text("", "Image tag")),
        ("pullPolicy", choice("", "Pull policy", ["IfNotPresent", "Always", "Never"])),
        ("imagePullSecrets", rows("", "Pull secrets", [secret]).noun("secret").initial(json!({"name": ""}))),
    ]
}

fn platform(builder: &FormBuilder) -> Option<Field> {
    let mut entries = vec![
        ("istio.enabled", toggle("", "Use Istio")),
        ("podSecurityPolicy.enabled", toggle("", "Create a PodSecurityPolicy").rare()),
    ];
    if builder.party.chart == Chart::Party {
        entries.extend([
            ("servingIp", text("", "Serving address").help("Where FATE Flow publishes trained models.")),
            ("servingPort", number("", "Serving port")),
            ("serving.useRegistry", toggle("", "Find serving through ZooKeeper").rare()),
            ("serving.zookeeper", json_value("", "ZooKeeper").rare()),
        ]);
    }
    builder.group("Serving and mesh", "", entries)
}

fn operator(builder: &FormBuilder) -> Field {
    let overwritten = "The operator overwrites it from the metadata.";
    let data = multiline("spec.clusterData", "Cluster data").help("Stored, but never read by the operator.");
    let holds_password =
        qd_model::fate::passwords(builder.party.document()).iter().any(|it| it.to_string() == "spec.clusterData");
    section(
        "Unread by the operator",
        [
            if holds_password { data.masked() } else { data },
            text("spec.clusterSpec.name", "Name in the spec").help(overwritten).rare(),
            text("spec.clusterSpec.namespace", "Namespace in the spec").help(overwritten).rare(),
        ],
    )
}
