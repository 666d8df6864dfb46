//! Reading and validation, compared with the real kubectl and API server.
//!
//! `QD_CASES` and `QD_SEED` give a longer or another run.

mod damage;

use std::sync::LazyLock;

use qd_kinds::registry;
use qd_kinds::validate::{self, Context};
use qd_lab::{Lab, Options};
use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::Crd;
use qd_model::{Finding, KindInfo, Object, ResourceType, Severity, catalog, from_value};
use qd_spec::schema::{self, Schema, Schemas};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::bare()).unwrap());

/// Refusals that depend on how this one cluster is set up.
const LOCAL_CAUSES: [&str; 4] = [
    "failed to allocate IP",
    "when serviceAccountName is not set",
    "not configured on this cluster",
    "not configured for dual-stack",
];

#[derive(Debug)]
enum Verdict {
    /// With the object as the server would store it.
    Accepted(Value),
    Refused {
        fields: Vec<String>,
        message: String,
    },
    /// Admission or the cluster's setup had the last word.
    Unknown,
}

async fn dry_run(client: &kube::Client, object: &Object, info: &KindInfo) -> Verdict {
    let root = if info.api_version.contains('/') { "apis" } else { "api" };
    let scope = if info.namespaced { "/namespaces/default" } else { "" };
    let url = format!("/{root}/{}{scope}/{}?dryRun=All&fieldValidation=Strict", info.api_version, info.plural);
    let request = http::Request::post(url).header("content-type", "application/json");
    match client.request_text(request.body(object.value.to_string().into_bytes()).unwrap()).await {
        Ok(stored) => Verdict::Accepted(serde_json::from_str(&stored).unwrap()),
        Err(kube::Error::Api(status)) => {
            if !matches!(status.code, 400 | 422) || LOCAL_CAUSES.iter().any(|cause| status.message.contains(cause)) {
                return Verdict::Unknown;
            }
            let fields = status.details.iter().flat_map(|details| &details.causes).map(|cause| cause.field.clone());
            Verdict::Refused { fields: fields.collect(), message: status.message.clone() }
        }
        // A few odd objects make the server's handler panic, which drops the connection.
        Err(error) => {
            println!("No answer ({error}) to {}", object.value);
            client.apiserver_version().await.unwrap();
            Verdict::Unknown
        }
    }
}

/// Whether one path lies within the other. The server misspells some of its own, so indexes and case do not count.
fn overlap(ours: &FieldPath, theirs: &str) -> bool {
    let parts = |path: &str| {
        let path = path.to_lowercase().replace("metadata.taints", "spec.taints").replace("clusterips", "clusterip");
        let path = path.replace("resources[storage]", "resources.requests.storage");
        let keys = path.split(['.', '[', ']', '"']).filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
        keys.map(str::to_owned).collect::<Vec<_>>()
    };
    parts(&ours.to_string()).iter().zip(parts(theirs)).all(|(ours, theirs)| *ours == theirs)
}

fn disagreement(findings: &[Finding], verdict: &Verdict, edited: &[FieldPath]) -> Option<String> {
    let errors: Vec<_> = findings.iter().filter(|finding| finding.severity == Severity::Error).collect();
    match (verdict, errors.first()) {
        (Verdict::Accepted(_), Some(error)) => Some(format!("only we refuse {}: {}", error.path, error.message)),
        (Verdict::Refused { message, .. }, None) => Some(format!("only the server refuses: {message}")),
        (Verdict::Refused { fields, message }, Some(error)) => {
            let places: Vec<_> = fields.iter().cloned().chain(edited.iter().map(FieldPath::to_string)).collect();
            let placed = errors.iter().any(|error| places.iter().any(|place| overlap(&error.path, place)));
            (!placed).then(|| format!("we blame {}, and the server says: {message}", error.path))
        }
        _ => None,
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The custom kind among the seeds, once the lab serves it.
fn install_custom_kind() -> (KindInfo, Schemas) {
    const DEFINITION: &str = include_str!("definition.yaml");
    LAB.apply(DEFINITION).unwrap();
    LAB.kubectl(&["wait", "--for=condition=Established", "--timeout=120s", "crd/boats.example.com"]).unwrap();
    let crd = qd_manifest::read_one(DEFINITION).unwrap();
    let info = from_value::<Crd>(&crd).kind_info().unwrap();
    let schemas = Schemas::from([(info.id.clone(), schema::from_crd(&from_value(&crd), None).unwrap().into())]);
    (info, schemas)
}

#[tokio::test]
async fn damaged_objects_get_the_verdict_of_the_api_server() {
    let client = LAB.client().await.unwrap();
    let (custom, schemas) = install_custom_kind();
    let check = |object: &Object| {
        validate::objects(std::slice::from_ref(object), Context { snapshot: None, schemas: Some(&schemas) })
    };
    let seeds = qd_manifest::read(include_str!("seeds.yaml")).unwrap();
    let mut random = StdRng::seed_from_u64(setting("QD_SEED", 1));
    let (mut accepted, mut refused, mut disagreements) = (0, 0, Vec::new());
    for case in 0..setting("QD_CASES", 1000) as usize {
        let mut value = seeds[case % seeds.len()].value.clone();
        let kind = registry::schema(&Object::read(value.clone(), None), &schemas).unwrap();
        let wanted = if case < seeds.len() { 0 } else { 1 + usize::from(random.random_bool(0.25)) };
        let mut edits = Vec::new();
        for _ in 0..100 {
            if edits.len() == wanted {
                break;
            }
            let edit = damage::edit(&value, Schema::new(&kind), &mut random);
            edits.extend(edit.filter(|edit| edit.apply_to(&mut value).is_ok()));
        }
        let object = Object::from_document(value).unwrap();
        let findings = check(&object);
        if findings.iter().any(|finding| matches!(&*finding.rule, "kubernetes.gated" | "kubernetes.node-port")) {
            continue;
        }
        let verdict =
            dry_run(&client, &object, &catalog::find(&object.kind).map_or(custom.clone(), ResourceType::info)).await;
        assert!(wanted > 0 || matches!(verdict, Verdict::Accepted(_)), "seed {case}: {verdict:?}");
        accepted += usize::from(matches!(verdict, Verdict::Accepted(_)));
        refused += usize::from(matches!(verdict, Verdict::Refused { .. }));
        let edited: Vec<_> = edits
            .iter()
            .filter_map(|edit| match edit {
                Edit::Rename { path, key } => Some(path.parent()?.key(key)),
                _ => Some(edit.path().clone()),
            })
            .collect();
        let of_stored = || match &verdict {
            Verdict::Accepted(stored) => disagreement(&check(&Object::read(stored.clone(), None)), &verdict, &[]),
            _ => None,
        };
        if let Some(why) = disagreement(&findings, &verdict, &edited).or_else(of_stored) {
            disagreements.push(format!(
                "{} {}: {why}\n    after {}",
                object.kind,
                object.key,
                serde_json::to_string(&edits).unwrap()
            ));
        }
    }
    println!("The server accepted {accepted} and refused {refused}.");
    assert!(disagreements.is_empty(), "{} disagreements:\n{}", disagreements.len(), disagreements.join("\n"));
    assert!(accepted > refused / 4 && refused > accepted / 4, "{accepted} accepted, {refused} refused");
}

#[test]
fn yaml_reads_as_kubectl_reads_it() {
    let pieces = [
        "0",
        "1",
        "8",
        "0x",
        "0b",
        "0o",
        "_",
        ".",
        "e",
        "E",
        "+",
        "-",
        "F",
        ":",
        "99999999999",
        "y",
        "On",
        "nul",
        "l",
        "~",
    ];
    let mut random = StdRng::seed_from_u64(setting("QD_SEED", 1));
    let mut word =
        || (0..random.random_range(1..5)).map(|_| pieces[random.random_range(0..pieces.len())]).collect::<String>();
    let words = std::iter::repeat_with(&mut word).filter(|word| word != "-" && !word.ends_with(':'));
    let lines: String = words
        .take(setting("QD_CASES", 1000) as usize)
        .enumerate()
        .map(|(n, word)| format!("  w{n}: {word}\n"))
        .collect();
    let structures = "a: &a {x: 1, z: 1}\nb: &b {x: 2}\nc: {x: 0, <<: [*b, *a], z: 3}\nkeys: {on: 1, 010: 2, 1.5: 3}\n\
                      tags: [!!str 1, !!float 1, !!binary aGk=, !own 1, \"\\x41\"]\nfolded: >+\n  a\n  b\n\nlast: |\n  a";
    let text = format!(
        "apiVersion: a.example/v1\nkind: A\nmetadata: {{name: a, labels: {{a: b}}}}\nwords:\n{lines}{structures}"
    );
    let sent =
        LAB.kubectl_with_input(&["label", "--local", "--overwrite", "-f", "-", "a=b", "-o", "json"], &text).unwrap();
    let (sent, ours) = (qd_manifest::read_one(&sent).unwrap(), qd_manifest::read_one(&text).unwrap());
    // Beyond 63 bits, kubectl rounds.
    let is_huge = |value: &Value| value.is_u64() && !value.is_i64();
    let differs = |a: &Value, b: &Value| a != b && !is_huge(a) && !is_huge(b);
    let wrong =
        lines.lines().zip(ours.entries("words")).filter(|(_, (key, value))| differs(value, &sent["words"][key]));
    let wrong: Vec<_> =
        wrong.map(|(line, (key, value))| format!("{line} is {}, not {value}", sent["words"][key])).collect();
    assert_eq!(wrong, [""; 0]);
    for (key, value) in ours.entries("").filter(|(key, _)| *key != "words") {
        assert_eq!(*value, sent[key], "{key}");
    }
}

#[test]
fn offline_schemas_merge_as_the_server_does() {
    fn compare(ours: Schema, served: Schema, path: &str, seen: &mut std::collections::HashSet<String>) {
        assert_eq!((ours.merge_keys(), ours.retains_keys()), (served.merge_keys(), served.retains_keys()), "{path}");
        if let Some((ours, served)) = ours.item().zip(served.item()) {
            return compare(ours, served, path, seen);
        }
        if served.name().ends_with("Status") || !seen.insert(served.name().to_owned()) {
            return;
        }
        for (name, field) in served.fields() {
            ours.field(name).into_iter().for_each(|ours| compare(ours, field, &format!("{path}.{name}"), seen));
        }
    }
    let mut seen = std::collections::HashSet::new();
    let mut documents = std::collections::HashMap::new();
    for (api_version, kind) in schema::builtin_kinds() {
        let document: &Value = documents.entry(api_version).or_insert_with(|| {
            let root = if api_version.contains('/') { "apis" } else { "api" };
            serde_json::from_str(&LAB.kubectl(&["get", "--raw", &format!("/openapi/v3/{root}/{api_version}")]).unwrap())
                .unwrap()
        });
        let suffix = format!(".{}.{kind}", api_version.rsplit('/').next().unwrap());
        let (_, served) = document.entries("components.schemas").find(|(name, _)| name.ends_with(&suffix)).unwrap();
        seen.remove("");
        let ours = schema::builtin(api_version, kind).unwrap();
        compare(Schema::new(&ours), Schema::new(document).nested(served), kind, &mut seen);
    }
    assert!(seen.contains("Container"));
}
