//! The schema of a CustomResourceDefinition, which must be structural: each field has a type, and `anyOf` and its kin
//! only add bounds to fields that are declared outside them.

use std::collections::HashSet;

use qd_manifest::Json;
use qd_spec::validate::fixes::quoted;
use qd_spec::validate::misfit;
use serde_json::Value;

use super::{CONFLICT, FORMAT, Field, REQUIRED, UNDECLARED, UNSUPPORTED, pattern};

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const VALIDATIONS: &str = "x-kubernetes-validations";
const OTHERS: &str = "additionalProperties";

pub(super) fn check(root: &Field, has_status: bool) {
    root.required_choice("type", &["object"]);
    for key in [OTHERS, "nullable"] {
        keyword(root, key).inspect(|it| it.refuse("at the root of the schema"));
    }
    let beside_status =
        ["allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties", MAP_TYPE, EMBEDDED];
    for field in beside_status.iter().filter(|_| has_status).filter_map(|key| keyword(root, key)) {
        field.refuse("at the root of the schema of a kind that has a `status` subresource");
    }
    for key in ["properties.apiVersion.default", "properties.kind.default", "properties.metadata.default"] {
        root.forbid(key, "for this field");
    }
    let metadata = root.get("properties.metadata");
    for (key, _) in metadata.entries("").filter(|(key, _)| !matches!(*key, "type" | "properties" | "default")) {
        // The server drops these before it looks.
        if !matches!(key, "example" | "externalDocs") {
            keyword(&metadata, key).inspect(|it| it.refuse("for `metadata`, which Kubernetes describes itself"));
        }
    }
    for (name, field) in metadata.pairs("properties") {
        match name {
            "name" | "generateName" => field.forbid("default", "for this field"),
            _ => field.refuse("under `metadata`, where only `name` and `generateName` can be restricted"),
        }
    }
    branches(root).iter().for_each(|branch| declared(branch, root));
    node(root, true);
}

/// The keyword, unless it is missing or has the empty value that means the same.
fn keyword<'a>(schema: &Field<'a>, key: &'a str) -> Option<Field<'a>> {
    let is_empty = |value: &Value| *value == false || value.as_object().is_some_and(serde_json::Map::is_empty);
    match key {
        "default" | "not" | "items" | "dependencies" | "additionalItems" | "$ref" | OTHERS => schema.given(key),
        _ => schema.filled(key).filter(|field| !is_empty(field)),
    }
}

/// The schemas of a node's fields, items and map values.
fn children<'a>(schema: &Field<'a>) -> impl Iterator<Item = Field<'a>> {
    let unnamed = ["items", OTHERS].map(|key| schema.given(key).filter(|it| it.is_object()));
    schema.pairs("properties").into_iter().map(|(_, field)| field).chain(unnamed.into_iter().flatten())
}

fn branches<'a>(schema: &Field<'a>) -> Vec<Field<'a>> {
    ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| schema.items(key)).chain(schema.given("not")).collect()
}

fn node(schema: &Field, is_root: bool) {
    anywhere(schema);
    if !is_root {
        schema.optional_choice("type", &["object", "array", "string", "integer", "number", "boolean"]);
        if schema.stated("type").is_none() && !schema.flag(INT_OR_STRING) && !schema.flag(PRESERVE) {
            schema.get("type").report(REQUIRED, format!("Each field needs a `type`, or else `{PRESERVE}: true`."));
        }
    }
    if schema.text("type") == "array" && !schema.has("items") {
        schema.require(&["items"]);
    }
    for key in [PRESERVE, EMBEDDED].into_iter().filter(|key| schema.flag(key) && schema.flag(INT_OR_STRING)) {
        schema.forbid(key, &format!("together with `{INT_OR_STRING}`"));
    }
    if schema.flag(EMBEDDED) {
        schema.required_choice("type", &["object"]);
        schema.forbid(OTHERS, "for an embedded resource");
        if !schema.flag(PRESERVE) && keyword(schema, "properties").is_none() {
            schema.report(REQUIRED, format!("An embedded resource needs `properties`, or `{PRESERVE}: true`."));
        }
    }
    if is_root || schema.flag(EMBEDDED) {
        for (name, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            schema.get("properties").given(name).inspect(|field| field.required_choice("type", &[kind]));
        }
    }
    merging(schema);
    schema.items(VALIDATIONS).iter().for_each(|rule| validation(rule, schema));
    // An embedded object's metadata has fields that its schema does not list.
    if let Some(default) = schema.given("default").filter(|_| schema.name() != quoted("metadata"))
        && let Some(why) = misfit(&default, schema)
    {
        default.report(CONFLICT, format!("The default does not fit its own schema. {why}"));
    }

    // The one way in which branches may state types.
    let is_only = |branch: &Field, kind: &str| {
        branch.text("type") == kind
            && branch.value.entries("").all(|(key, _)| key == "type" || keyword(branch, key).is_none())
    };
    let holders = [Some(schema.clone()), schema.items("allOf").into_iter().next()];
    let pairs = holders.iter().flatten().map(|holder| holder.items("anyOf"));
    let pairs =
        pairs.filter(|pair| matches!(&pair[..], [one, other] if is_only(one, "integer") && is_only(other, "string")));
    let exempt: Vec<_> = pairs.flatten().map(|branch| branch.value).collect();
    branches(schema).iter().for_each(|it| branch(it, &exempt));
    children(schema).for_each(|child| node(&child, false));
}

/// What holds for a node and for a branch alike.
fn anywhere(schema: &Field) {
    for key in
        ["id", "$schema", "$ref", "additionalItems", "patternProperties", "definitions", "dependencies", "uniqueItems"]
    {
        keyword(schema, key).inspect(|it| it.refuse("in a CustomResourceDefinition"));
    }
    if schema.at(PRESERVE) == false {
        schema.forbid(PRESERVE, "to false");
    }
    if keyword(schema, "properties").is_some() && schema.at(OTHERS) != true {
        schema.forbid(OTHERS, "together with `properties`");
    }
    if !schema.list("items").is_empty() {
        schema.get("items").report(FORMAT, "`items` must be one schema, not a list of them.");
    }
    if let Some(fault) = pattern::fault(schema.text("pattern")) {
        schema.get("pattern").report(FORMAT, format!("Kubernetes cannot read this regular expression: {fault}."));
    }
}

fn branch(schema: &Field, exempt: &[&Value]) {
    const WHERE: &str = "inside `allOf`, `anyOf`, `oneOf` or `not`";
    if exempt.iter().any(|it| std::ptr::eq(*it, schema.value)) {
        return;
    }
    anywhere(schema);
    let generic = ["type", "default", "title", "description", "nullable", OTHERS];
    let extensions = [PRESERVE, EMBEDDED, INT_OR_STRING, LIST_TYPE, LIST_KEYS, MAP_TYPE, VALIDATIONS];
    for field in generic.iter().chain(&extensions).filter_map(|key| keyword(schema, key)) {
        if field.value != false || field.name() != quoted(OTHERS) {
            field.refuse(WHERE);
        }
    }
    schema.forbid("properties.metadata", WHERE);
    branches(schema).into_iter().chain(children(schema)).for_each(|inner| branch(&inner, exempt));
}

/// Checks that a branch of the root speaks only of what is declared outside it. The server checks no other branch.
fn declared(branch: &Field, outside: &Value) {
    branches(branch).iter().for_each(|inner| declared(inner, outside));
    let fields = branch.pairs("properties").into_iter().map(|(name, field)| (field, &outside["properties"][name]));
    for (field, twin) in fields.chain(branch.given("items").map(|items| (items, &outside["items"]))) {
        match twin {
            Value::Null => {
                drop(field.report(UNDECLARED, format!("{} must be declared outside the branch too.", field.name())))
            }
            _ => declared(&field, twin),
        }
    }
}

/// The keywords that tell server-side apply how to merge a list or a map.
fn merging(schema: &Field) {
    schema.given_choice(MAP_TYPE, &["granular", "atomic"]);
    schema.given_choice(LIST_TYPE, &["atomic", "set", "map"]);
    for (key, kind) in [(MAP_TYPE, "object"), (LIST_TYPE, "array")] {
        if schema.text("type") != kind {
            schema.forbid(key, &format!("unless the type is `{kind}`"));
        }
    }
    let (list_type, item) = (schema.text(LIST_TYPE), schema.get("items"));
    if matches!(list_type, "set" | "map") && item.flag("nullable") {
        item.forbid("nullable", &format!("in a list of type `{list_type}`"));
    }
    let is_divisible = match item.text("type") {
        "object" => item.text(MAP_TYPE) != "atomic",
        "array" => item.text_or(LIST_TYPE, "atomic") != "atomic",
        _ => false,
    };
    if list_type == "set" && is_divisible {
        item.report(CONFLICT, "The items of a set must be plain values, or be marked as `atomic`.");
    }
    if list_type != "map" {
        if schema.filled(LIST_KEYS).is_some() {
            schema.get(LIST_TYPE).correct(CONFLICT, "A list that has keys must be of the type `map`.", Some("map"));
        }
        return;
    }
    schema.require(&[LIST_KEYS]);
    item.required_choice("type", &["object"]);
    let mut seen = HashSet::new();
    for key in schema.items(LIST_KEYS) {
        key.unique_text(&mut seen);
        let field = &item.at("properties")[key.str()];
        if field.is_null() {
            key.report(UNDECLARED, format!("The items have no field {}.", quoted(key.str())));
        } else if matches!(field.text("type"), "object" | "array") || field.flag("nullable") {
            key.report(UNSUPPORTED, "A list's key must be a plain value that is never null.");
        } else if !field.has("default") && !item.texts("required").any(|name| name == key.str()) {
            key.report(CONFLICT, "A list's key must be required, or have a default.");
        }
    }
}

fn validation(rule: &Field, schema: &Value) {
    let (text, message) = (rule.text("rule").trim(), rule.text("message").trim());
    for key in ["rule", "message", "messageExpression"] {
        if rule.text(key).trim().is_empty() && (key == "rule" || rule.stated(key).is_some()) {
            rule.get(key).report(REQUIRED, format!("`{key}` cannot be blank."));
        }
    }
    if message.contains(['\n', '\r']) {
        rule.get("message").report(FORMAT, "The message must be one line.");
    } else if text.contains(['\n', '\r']) && message.is_empty() {
        rule.get("message").report(REQUIRED, "A rule of several lines needs a `message`.");
    }
    let reasons = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
    rule.given_choice("reason", &reasons);
    if let Some(path) = rule.filled("fieldPath").filter(|path| field_at(schema, path.str()).is_none()) {
        path.report(UNDECLARED, "The schema has no such field here. Write its path like .limits.cpu.");
    }
}

/// The schema of the field at a path such as `.limits['a.b']`.
pub(super) fn field_at<'a>(mut schema: &'a Value, mut path: &str) -> Option<&'a Value> {
    while !path.is_empty() {
        let (name, rest) = match path.strip_prefix("['") {
            Some(rest) => rest.split_once("']")?,
            None => path.strip_prefix('.').map(|rest| rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())))?,
        };
        (schema, path) = (schema["properties"].get(name).or(schema.get(OTHERS))?, rest);
    }
    Some(schema)
}
