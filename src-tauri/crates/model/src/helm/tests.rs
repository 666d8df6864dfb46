use serde_json::{Value, json};

use super::*;

fn record(values: Value, manifest: &str) -> Record {
    let info = json!({"status": "failed", "notes": format!("Sign in with {values}"), "deleted": "",
        "description": "Upgrade failed: Invalid value: \"first-word\": bWFkZS11cA== is true"});
    let chart =
        json!({"metadata": {"name": "shop", "version": "1.0.0"}, "files": null, "values": {"a": {"b": 1, "c": 2}}});
    let record = json!({"name": "web", "namespace": "shop", "version": 2, "info": info, "chart": chart,
        "config": values, "manifest": manifest});
    serde_json::from_value(record).unwrap()
}

fn document(kind: &str, rest: &str) -> String {
    format!("---\n# Source: shop/templates/a.yaml\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: web\n{rest}\n")
}

#[test]
fn a_manifest_is_read_as_helm_reads_it_and_a_bad_document_costs_only_itself() {
    let text = [
        document("ConfigMap", "  labels:\n    app: old\n    app: new\ndata: {a: b}\ndata:\n  c: |\n    ---\n    d"),
        "---\n# Source: shop/templates/empty.yaml\n".to_owned(),
        document("Secret", "data: [unclosed"),
        document("Namespace", "  namespace: ignored"),
        document("Service", "  namespace: other"),
    ];
    let manifest = record(Value::Null, &text.concat()).objects(&[]);
    let names: Vec<_> = manifest.objects.iter().map(|object| format!("{} {}", object.kind, object.key)).collect();
    assert_eq!(names, ["ConfigMap shop/web", "Namespace web", "Service other/web"]);
    assert_eq!(manifest.unreadable, 1);
    let first = &manifest.objects[0].value;
    assert_eq!((&first["metadata"]["labels"], &first["data"]), (&json!({"app": "new"}), &json!({"c": "---\nd\n"})));
}

#[test]
fn a_difference_says_which_secrets_changed_and_shows_them_only_when_asked() {
    let revision = |word: &str, replicas: u32| {
        let values = json!({"db": {"password": word, "existingSecret": "database"}, "replicas": replicas});
        let settings = format!("data: {{url: 'db://{word}', from: database, replicas: '{replicas}'}}");
        let secret = format!("stringData: {{made: up-{replicas}}}");
        record(values, &[document("ConfigMap", &settings), document("Secret", &secret)].concat())
    };
    let (old, new) = (revision("first-word", 1), revision("other-word", 2));
    let [before, after] = compared([Some(&old), Some(&new)], &[], false);
    assert!(!before.contains("-word") && !after.contains("-word") && !after.contains("up-2"), "{before}{after}");
    for line in ["password: (hidden, changed)", "existingSecret: (hidden)", "db://(hidden, changed)", "from: database"]
    {
        assert!(after.contains(line), "{line} is not in {after}");
    }
    let [before, after] = compared([None, Some(&new)], &[], true);
    assert!(before.is_empty() && after.contains("password: other-word") && after.contains("up-2"));
}

#[test]
fn what_the_store_gets_of_a_release_quotes_no_secret() {
    let values = json!({"word": "first-word", "on": true, "a": {"b": null, "d": 3}});
    let record = record(values, &document("Secret", "data: {made: bWFkZS11cA==}"));
    let release = record.release(&[]);
    assert_eq!(release.history[0].description, "Upgrade failed: Invalid value: \"(hidden)\": (hidden) is true");
    assert!(!json!(release).to_string().contains("first-word"));
    assert!(record.with_secrets(release).computed_values.starts_with("a:\n  c: 2\n  d: 3\n"));
}

#[test]
fn a_subchart_is_noticed_even_where_the_chart_does_not_declare_it() {
    assert!(!record(Value::Null, &document("Secret", "")).has_subcharts());
    assert!(record(Value::Null, "---\n# Source: shop/charts/db/templates/a.yaml\n").has_subcharts());
}
