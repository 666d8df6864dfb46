//! Reading and validation, compared with the real kubectl and API server.
//!
//! `QD_CASES` and `QD_SEED` give a longer or another run.

mod creates;
mod damage;
mod updates;
mod verdict;

use std::sync::LazyLock;

use qd_lab::{Lab, Options};
use qd_manifest::Json;
use qd_model::kubernetes::Crd;
use qd_model::{KindInfo, Object, from_value};
use qd_spec::schema::{self, Schema, Schemas};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::bare()).unwrap());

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
    let mut random = StdRng::seed_from_u64(setting("QD_SEED", 1));
    let cases = setting("QD_CASES", 1000) as usize;
    let [workloads, others] = [include_str!("seeds.yaml"), include_str!("other-seeds.yaml")].map(|text| {
        let documents = qd_manifest::read(text).unwrap().into_iter();
        documents.map(|document| Object::read(document.value, None)).collect::<Vec<_>>()
    });
    let mut disagreements = Vec::new();
    for (seeds, cases) in [(&workloads, cases), (&others, cases / 2)] {
        disagreements.extend(creates::compare(&client, seeds, (&custom, &schemas), cases, &mut random).await);
    }
    // These come last, as the objects that they store would take the names of the dry runs above.
    let stored: Vec<_> = workloads.into_iter().chain(others).filter(updates::can_be_stored).collect();
    disagreements.extend(updates::compare(&client, &stored, cases / 2, &mut random).await);
    assert!(disagreements.is_empty(), "{} disagreements:\n{}", disagreements.len(), disagreements.join("\n"));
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
