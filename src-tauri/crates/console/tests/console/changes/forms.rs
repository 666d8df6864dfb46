//! What the designed forms write, held against a real API server.

use std::collections::HashSet;

use qd_kinds::{registry, validate};
use qd_model::kubernetes::*;
use qd_model::{Object, Severity, Snapshot};
use qd_spec::form::{Context, FieldView, FormAction, Widget};
use qd_spec::schema::Schemas;
use serde_json::json;

use super::LAB;

fn fields(object: &Object) -> Vec<FieldView> {
    fn flat(mut field: FieldView) -> Vec<FieldView> {
        let children = std::mem::take(&mut field.children);
        [field].into_iter().chain(children.into_iter().flat_map(flat)).collect()
    }
    let sections =
        registry::form(object, &Schemas::new()).view(&Context::new(&object.value, &Snapshot::default()), &[]);
    sections.into_iter().flat_map(flat).collect()
}

fn after(object: &Object, field: &FieldView, action: &FormAction) -> Object {
    let (form, mut next) = (registry::form(object, &Schemas::new()), object.clone());
    let edits = form.edits(&Context::new(&object.value, &Snapshot::default()), &field.id, action).unwrap();
    edits.iter().for_each(|edit| edit.apply_to(&mut next.value).unwrap());
    next
}

/// What a user would type into a field.
fn example(field: &FieldView) -> FormAction {
    let path = field.path.to_string();
    let text = match &*field.label {
        "Qualified name" => "iqn.2024-01.com.example:data",
        "Path" | "Full path" | "New prefix" => "/data",
        "Range" => "10.0.0.0/8",
        "Target API version" | "Object API version" => "apps/v1",
        "Port" | "Up to" | "Maximum replicas" => "80",
        "Request timeout" | "Backend timeout" => "30s",
        "Namespace" => "default",
        _ if path.contains("except") => "10.1.0.0/16",
        _ if path.contains("nonResourceURLs") => "/healthz",
        _ if field.widget == Widget::Quantity && path.contains(".min.") => "1m",
        _ if field.widget == Widget::Quantity && !path.ends_with("cpu") => "1Gi",
        _ if path.contains("[1]") => "2",
        _ => "1",
    };
    FormAction::Input { text: text.to_owned() }
}

/// With every empty field filled that is required or is an item of a list.
fn completed(mut object: Object) -> Object {
    let is_open = |it: &FieldView| {
        let is_needed = it.required || it.removable && it.placeholder.is_empty();
        is_needed && matches!(it.widget, Widget::Text | Widget::Quantity) && it.value.is_empty()
    };
    while let Some(field) = fields(&object).into_iter().find(is_open) {
        let filled = after(&object, &field, &example(&field));
        assert_ne!(filled.value, object.value, "{} takes no text", field.id);
        object = filled;
    }
    object
}

/// Uses each control of the form once, and gathers the object after each use.
fn explore(object: Object, seen: &mut HashSet<String>, found: &mut Vec<Object>) {
    let object = completed(object);
    let is_fresh = |it: &FieldView| !it.id.contains("[2]") && seen.insert(it.id.replace("[1]", "[0]"));
    let input = |text: &str| FormAction::Input { text: text.to_owned() };
    for field in fields(&object).into_iter().filter(is_fresh).collect::<Vec<_>>() {
        let actions = match field.widget {
            Widget::Optional if field.stated => Vec::new(),
            Widget::List | Widget::Rows | Widget::Map | Widget::Optional => vec![FormAction::Add],
            Widget::Choice | Widget::MultiChoice | Widget::OneOf => {
                field.options.iter().map(|it| input(&it.value)).collect()
            }
            Widget::Toggle | Widget::Button => vec![input("true")],
            Widget::Text | Widget::Quantity => vec![example(&field)],
            _ => Vec::new(),
        };
        actions.iter().for_each(|action| explore(after(&object, &field, action), seen, found));
    }
    found.push(object);
}

/// Fails unless the server accepts every object that our rules accept, and those are most of what the form can write.
fn check_form(kind: &str) -> Result<(), String> {
    let blank = qd_manifest::read_one(&registry::kind(kind).blank("default").unwrap()).unwrap();
    let mut found = Vec::new();
    explore(Object::from_document(blank).unwrap(), &mut HashSet::new(), &mut found);
    let is_valid = |object: &Object| {
        let findings = validate::objects(std::slice::from_ref(object), validate::Context::default());
        findings.iter().all(|finding| finding.severity != Severity::Error)
    };
    if !found.last().is_some_and(is_valid) {
        return Err(format!("A new {kind} is not valid once it is filled in."));
    }
    let mut texts = HashSet::new();
    found.retain(|object| texts.insert(object.value.to_string()));
    let valid: Vec<_> = found.iter().filter(|it| is_valid(it)).map(|it| &it.value).collect();
    if valid.len() * 2 <= found.len() {
        return Err(format!("{kind}: only {} of {} are valid.", valid.len(), found.len()));
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": valid}).to_string();
    let answer = LAB.kubectl_with_input(&["create", "--dry-run=server", "--filename=-"], &list);
    let accepted = answer.map_err(|refusal| format!("{kind}: {refusal}"))?.lines().count();
    println!("{kind}: the server accepts {accepted} of {} variants", found.len());
    assert_eq!(accepted, valid.len(), "{kind}");
    Ok(())
}

#[test]
fn the_server_accepts_what_the_forms_write() {
    let kinds = [
        AUTOSCALER,
        DISRUPTION_BUDGET,
        NETWORK_POLICY,
        ROLE,
        CLUSTER_ROLE,
        ROLE_BINDING,
        CLUSTER_ROLE_BINDING,
        SERVICE_ACCOUNT,
        RESOURCE_QUOTA,
        LIMIT_RANGE,
        VOLUME,
        STORAGE_CLASS,
    ];
    let failures: Vec<_> = kinds.into_iter().filter_map(|kind| check_form(kind).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

mod helm_tests {
    use super::*;

    #[test]
    #[ignore = "needs QD_HTTP_ROUTE_CRD, the file of the Gateway API's definition of HTTPRoute"]
    fn the_gateway_apis_definition_accepts_what_the_route_form_writes() {
        let file = std::env::var("QD_HTTP_ROUTE_CRD").unwrap();
        LAB.kubectl(&["create", "--filename", &file]).unwrap();
        LAB.kubectl(&["wait", "--for=condition=Established", "--filename", &file]).unwrap();
        check_form(HTTP_ROUTE).unwrap();
    }
}
