//! FATE's forms.

use qd_manifest::{FieldPath, Json};
use qd_model::fate::{API_VERSION, CLUSTER, FATE_CLUSTER, FateCluster, FateJob, Kubefate};
use qd_model::{Snapshot, catalog};
use qd_spec::form::{Context, FieldView, Form, FormAction, Widget};
use serde_json::{Value, json};

use crate::fate::crds::OperatorResource;
use crate::fate::party::{Chart, PartyDocument};
use crate::fate::testing::*;
use crate::registry;

fn with_form<T>(document: &Value, act: impl FnOnce(&Form, &Context) -> T) -> T {
    let form = registry::kind(&catalog::identify(document).unwrap()).form(document).unwrap();
    act(&form, &Context::new(document, &Snapshot::default()))
}

fn fields(document: &Value) -> Vec<FieldView> {
    let mut pending = with_form(document, |form, context| form.view(context, &[]));
    let mut all = Vec::new();
    while let Some(mut field) = pending.pop() {
        pending.append(&mut field.children);
        all.push(field);
    }
    all
}

fn shows(document: &Value, path: &str) -> bool {
    fields(document).iter().any(|field| field.path.to_string() == path)
}

fn typed(document: Value, id: &str, text: &str) -> Value {
    let edits =
        with_form(&document, |form, context| form.edits(context, id, &FormAction::Input { text: text.to_owned() }));
    edited(document, &edits.unwrap())
}

fn blank(kind: &str) -> Value {
    qd_manifest::read_one(&registry::kind(kind).blank("default").unwrap()).unwrap()
}

#[test]
fn version_and_engine_choose_the_modules_and_the_fields() {
    let eggroll = typed(blank(CLUSTER), "rollsite.type#Service type", "NodePort");
    assert!(shows(&eggroll, "rollsite.nodePort") && !shows(&eggroll, "pulsar.type") && !shows(&eggroll, "backend"));

    let osx = typed(eggroll, "chartVersion#Version", "v2.0.0");
    assert_eq!((osx.text("federation"), osx.text("osx.type")), ("OSX", "NodePort"));

    let spark = typed(typed(osx.clone(), "chartVersion#Engine", "Spark with Pulsar"), "chartVersion#Version", "v1.8.0");
    assert_eq!((spark.text("backend"), spark.has("computing")), ("spark_pulsar", false));
    assert_eq!(
        PartyDocument::new(spark.clone()).running(),
        ["python", "mysql", "spark", "hdfs", "nginx", "pulsar", "fateboard", "client"]
    );
    assert!(shows(&spark, "pulsar.route_table") && !shows(&spark, "nodemanager.count"));
    for document in [osx, spark, blank(FATE_CLUSTER)] {
        assert_eq!(errors(&[document]), [""; 0]);
    }
}

#[test]
fn the_nat_switch_allows_another_port() {
    let pair = [party(1, 31001, &[(2, "b.example", 443)]), party(2, 31002, &[(1, "a.example", 31001)])];
    assert_eq!(errors(&pair).len(), 1);
    let allowed = typed(pair[0].clone(), "quarterdeck#Party 2 is behind NAT", "true");
    assert_eq!(errors(&[allowed, pair[1].clone()]), [""; 0]);
}

#[test]
fn a_port_is_text_where_the_operator_wants_text() {
    let cluster = typed(resource(), "spec.clusterSpec.externalMysqlPort#Port", "3307");
    assert_eq!(cluster["spec"]["clusterSpec"]["externalMysqlPort"], "3307");
    assert_eq!(typed(party(1, 31001, &[]), "externalMysqlPort#Port", "3307")["externalMysqlPort"], 3307);
}

/// The shape of a schema: the name of a type, a list of one shape, or a map of shapes in which `*` is any key.
fn shape_of(schema: &Value) -> Value {
    match (schema.get("items"), schema.get("additionalProperties"), schema.get("properties")) {
        (Some(item), ..) => json!([shape_of(item)]),
        (_, Some(each), _) => json!({"*": shape_of(each)}),
        (.., Some(fields)) => fields.entries("").map(|(name, field)| (name, shape_of(field))).collect(),
        _ => schema.stated("type").unwrap_or("any").into(),
    }
}

/// A value with every field of a shape, and the paths of those fields.
fn filled(shape: &Value, path: &FieldPath, leaves: &mut Vec<FieldPath>) -> Value {
    let key = |key| if key == "*" { "7" } else { key };
    match shape {
        Value::Array(item) => json!([filled(&item[0], &path.index(0), leaves)]),
        Value::Object(_) if shape["*"] != "any" => {
            shape.entries("").map(|(name, inner)| (key(name), filled(inner, &path.key(key(name)), leaves))).collect()
        }
        _ => {
            leaves.push(path.clone());
            json!({"integer": 7, "boolean": true, "string": "7"}).get(shape.text("")).cloned().unwrap_or(json!({}))
        }
    }
}

#[test]
fn every_field_of_the_three_kinds_is_in_their_forms() {
    let mut specs =
        vec![("FateCluster", shape_of(FateCluster::spec_schema())), ("FateJob", shape_of(FateJob::spec_schema()))];
    // A Kubefate has one volume, and each setting one source.
    let kubefate = shape_of(Kubefate::spec_schema());
    for (volume, inner) in kubefate.entries("volumeSource") {
        specs.push((
            "Kubefate",
            with(
                kubefate.clone(),
                json!({"volumeSource": {volume: inner}, "config": [{"name": "string", "value": "string"}]}),
            ),
        ));
    }
    for (source, inner) in kubefate["config"][0].entries("valueFrom") {
        specs.push(("Kubefate", json!({"config": [{"valueFrom": {source: inner}}]})));
    }
    for (kind, shape) in specs {
        let mut leaves = Vec::new();
        let mut document = json!({"apiVersion": API_VERSION, "kind": kind, "spec": filled(&shape, &FieldPath::of("spec"), &mut leaves)});
        if kind == "FateCluster" {
            let modules = Chart::Party.modules(None);
            let party = json!({"spec.clusterSpec.chartName": "fate", "spec.clusterSpec.chartVersion": "v1.8.0", "spec.clusterSpec.modules": modules});
            document = with(document, party);
        }
        let fields = fields(&document);
        let holds = |field: &FieldView, leaf: &FieldPath| {
            field.path == *leaf || field.widget == Widget::MultiChoice && leaf.starts_with(&field.path)
        };
        leaves.retain(|leaf| !fields.iter().any(|field| holds(field, leaf)));
        assert_eq!(leaves.iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0], "{kind}");
    }
}

#[test]
#[ignore = "needs fate-operator's definitions in ../shared"]
fn our_definitions_have_upstreams_fields_and_types() {
    fn types(schema: &Value) -> Value {
        let properties: Value = schema.entries("properties").map(|(key, inner)| (key, types(inner))).collect();
        let inner = ["items", "additionalProperties"].map(|key| schema.get(key).filter(|it| it.has("type")).map(types));
        json!([schema["type"], properties, inner])
    }
    let folder = crate::reference_material("fate/crds");
    for ours in crate::fate::crds() {
        let file = folder.join(format!("{}.yaml", ours.text("spec.names.plural")));
        let theirs = qd_manifest::read_one(&std::fs::read_to_string(file).unwrap()).unwrap();
        let spec = |crd: &Value| types(crd["spec"]["versions"][0].at("schema.openAPIV3Schema.properties.spec"));
        assert_eq!(spec(&ours), spec(&theirs));
    }
}

#[test]
#[ignore = "needs KubeFATE's examples in ../shared"]
fn upstreams_examples_open_and_retyping_each_field_changes_nothing() {
    let examples = crate::reference_material("fate/examples");
    for file in files_below(&examples) {
        let text = std::fs::read_to_string(&file).unwrap();
        let document = qd_manifest::read_one(&text).unwrap();
        let inputs = [Widget::Text, Widget::Password, Widget::Choice, Widget::Toggle, Widget::Quantity];
        let mut filled_in = fields(&document);
        filled_in.retain(|field| inputs.contains(&field.widget) && !field.value.is_empty() && !field.read_only);
        assert!(filled_in.len() >= 2, "{file:?}");
        // Choosing a version or an engine also brings the modules in line.
        for field in filled_in
            .iter()
            .filter(|field| !field.path.to_string().ends_with("chartVersion") && !field.label.contains("NAT"))
        {
            assert_eq!(typed(document.clone(), &field.id, &field.value), document, "{file:?} {}", field.id);
        }
    }
}
