//! Validation of an input that is large enough to be indexed and shared between threads.

use qd_model::Object;
use serde_json::json;

use crate::validate::{self, Context};

/// A Pod, the ConfigMap that it reads and a Service. Every application is in one namespace and shares a label.
fn application(number: usize, [settings, selected, port]: [&str; 3]) -> [Object; 3] {
    let name = format!("app{number:03}");
    let labels = |app: String| json!({"a-team": "shop", "app": app});
    let container = json!({
        "name": "main", "image": "web:1", "ports": [{"name": "http", "containerPort": 80}],
        "envFrom": [{"configMapRef": {"name": format!("{name}-{settings}")}}],
    });
    let service = json!({"selector": labels(format!("{name}{selected}")), "ports": [{"port": 80, "targetPort": port}]});
    [
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels(name.clone())}, "spec": {"containers": [container]}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("{name}-settings")}}),
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": service}),
    ]
    .map(|document| Object::read(document, None))
}

#[test]
fn each_mistake_is_found_on_its_document_and_in_order() {
    let words = |number| match number {
        7 | 290 => ["setings", "", "http"],
        100 => ["settings", "x", "http"],
        200 => ["settings", "", "htpp"],
        _ => ["settings", "", "http"],
    };
    let objects: Vec<_> = (0..300).flat_map(|number| application(number, words(number))).collect();
    let found = validate::objects(&objects, Context::default()).into_iter();
    let found =
        found.map(|it| format!("{} {} {}", it.document, it.path, it.fix.map(|fix| fix.label).unwrap_or_default()));
    let expected = [
        "21 spec.containers[0].envFrom[0].configMapRef.name Use app007-settings",
        "302 spec.selector ",
        "602 spec.ports[0].targetPort Use http",
        "870 spec.containers[0].envFrom[0].configMapRef.name Use app290-settings",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
