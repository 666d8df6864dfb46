//! Field names and types, as the API server's strict decoding checks them.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::SCHEMA_VERSIONS;
use qd_model::{Finding, Quantity, Report, Rule};
use serde_json::{Map, Value};

use super::defaults::ignores_status;
use super::fixes::{self, closest, either, quoted, suggest};
use super::walk::{Step, path_of};
use crate::schema::{Schema, Type};
use crate::validate::ids::{CHOICE, CONSTRAINT, EXPECTED, QUANTITY, TYPE, UNKNOWN_FIELD};

/// Who defines a kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The server decodes a built-in kind into Go types and enforces nothing else that its schema says.
    Builtin {
        has_rules: bool,
    },
    Custom,
}

/// Returns the paths of the fields that it reported, so that rules do not report them again.
pub(super) fn check(document: &Value, root: Schema, origin: Origin, report: &mut Report) -> Vec<FieldPath> {
    let mut walk = Walk { origin, root, report, path: Vec::new(), explained: Vec::new() };
    walk.value(document, root);
    walk.explained
}

/// A misshapen or misspelt field reads as missing, and must not be reported a second time for that.
pub(super) fn drop_explained(findings: &mut Vec<Finding>, explained: &[FieldPath]) {
    let explained: HashSet<_> = explained.iter().map(FieldPath::segments).collect();
    findings.retain(|finding| {
        let path = finding.path.segments();
        (0..=path.len()).all(|length| !explained.contains(&path[..length]))
    });
}

struct Walk<'a, 'r> {
    origin: Origin,
    root: Schema<'a>,
    report: &'r mut Report,
    path: Vec<Step<'a>>,
    explained: Vec<FieldPath>,
}

impl<'a> Walk<'a, '_> {
    fn here(&self) -> FieldPath {
        path_of(&self.path)
    }

    fn refuse(&mut self, rule: &Rule, message: String) -> &mut Finding {
        self.explained.push(self.here());
        self.report.add(rule, self.here(), message)
    }

    fn is_under(&self, field: &str) -> bool {
        matches!(self.path.first(), Some(Step::Key(key)) if *key == field)
    }

    fn is_builtin(&self) -> bool {
        self.origin != Origin::Custom
    }

    /// The server drops a status before it looks at the values.
    fn checks_values(&self) -> bool {
        !self.is_under("status")
    }

    fn subject(&self) -> String {
        let key = self.path.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(*key) } else { None });
        let key = quoted(key.unwrap_or("document"));
        if matches!(self.path.last(), Some(Step::Index(_))) { format!("Each item of {key}") } else { key }
    }

    fn child(&mut self, step: Step<'a>, value: &'a Value, schema: Schema) {
        self.path.push(step);
        self.value(value, schema);
        self.path.pop();
    }

    /// The `metadata` of a custom object, or of one inside it, is decoded as that of a built-in kind is.
    fn metadata(&mut self, value: &'a Value) {
        let Some(schema) = self.root.field("metadata") else { return };
        let origin = std::mem::replace(&mut self.origin, Origin::Builtin { has_rules: true });
        self.child(Step::Key("metadata"), value, schema);
        self.origin = origin;
    }

    /// Whether this is in the status of a custom object that the server drops, once it has checked the fields' names.
    fn is_dropped(&self) -> bool {
        !self.is_builtin() && self.is_under("status") && ignores_status(self.root)
    }

    fn value(&mut self, value: &'a Value, schema: Schema) {
        let kind = schema.kind();
        let in_list = matches!(self.path.last(), Some(Step::Index(_)));
        match (kind, value) {
            (Type::Text, Value::Null) if in_list && self.is_builtin() => self.text("", schema),
            (_, Value::Null) if !in_list || self.is_builtin() || schema.keyword("nullable").flag("") => {}
            (_, Value::Null) if !schema.keyword("default").is_null() => {}
            (Type::Object | Type::Any, Value::Object(fields)) => self.object(fields, schema),
            (Type::List, Value::Array(items)) => {
                if let Some(each) = schema.item() {
                    items.iter().enumerate().for_each(|(index, item)| self.child(Step::Index(index), item, each));
                }
            }
            // Go also takes bytes as a list of numbers.
            (Type::Text, Value::Array(bytes))
                if self.is_builtin()
                    && schema.keyword("format") == "byte"
                    && bytes.iter().all(|byte| byte.as_u64().is_some_and(|byte| byte < 256)) => {}
            _ if self.is_dropped() => {}
            (Type::Text, Value::String(text)) if self.is_builtin() => self.text(text, schema),
            (Type::Integer | Type::IntOrString, Value::Number(number)) if !number.is_f64() => {
                // The server stores any 64-bit number in a custom object, whatever format its definition states.
                let is_decoded = self.is_builtin() || self.root.keyword(SCHEMA_VERSIONS).is_null();
                let narrow =
                    is_decoded && schema.keyword("format") == "int32" || kind == Type::IntOrString && self.is_builtin();
                if number.as_i64().is_none_or(|number| narrow && i32::try_from(number).is_err()) {
                    let bits = if narrow { 32 } else { 64 };
                    self.refuse(TYPE, format!("{number} does not fit in the {bits} bits of this field."));
                }
            }
            (Type::Quantity, Value::String(_) | Value::Number(_)) => self.quantity(value),
            (Type::Text | Type::IntOrString, Value::String(_)) | (Type::Number, Value::Number(_)) => {}
            (Type::Boolean, Value::Bool(_)) | (Type::Any, _) => {}
            _ => self.wrong_type(value, schema),
        }
    }

    fn object(&mut self, fields: &'a Map<String, Value>, schema: Schema) {
        let is_resource = !self.is_builtin() && (self.path.is_empty() || schema.is_embedded_resource());
        for (key, value) in fields {
            match schema.field(key) {
                _ if is_resource && key == "metadata" && self.root.field(key).is_some() => self.metadata(value),
                None if matches!(key.as_str(), "apiVersion" | "kind") && schema.is_embedded_resource() => {}
                Some(field) => self.child(Step::Key(key), value, field),
                None if schema.is_open() || schema.kind() == Type::Any => {}
                None => self.unknown_field(key, fields, schema),
            }
        }
        if !self.checks_values() || self.origin != (Origin::Builtin { has_rules: false }) {
            return;
        }
        for name in schema.keyword("required").texts("") {
            let defaulted = || schema.field(name).is_some_and(|field| !field.keyword("default").is_null());
            let path = || self.here().key(name);
            if fields.get(name).is_none_or(Value::is_null) && !defaulted() && !self.explained.contains(&path()) {
                let path = path();
                self.report.add(EXPECTED, path, format!("`{name}` is required."));
            }
        }
    }

    fn unknown_field(&mut self, key: &str, siblings: &Map<String, Value>, schema: Schema) {
        let (parent, path) = (self.here(), self.here().key(key));
        let unused = schema.fields().map(|(name, _)| name).filter(|name| !siblings.contains_key(*name));
        let owner = if schema.name().is_empty() { "here".to_owned() } else { format!("in {}", schema.name()) };
        let message = format!("There is no field {} {owner}.", quoted(key));
        let mut homes = schema
            .fields()
            .filter(|(name, field)| !matches!(*name, "status") && field.fields().any(|(inner, _)| inner == key));
        if let Some(meant) = closest(key, unused) {
            self.explained.push(parent.key(meant));
            let finding = self.report.add(UNKNOWN_FIELD, path.clone(), format!("{message} Did you mean `{meant}`?"));
            finding.with_fix(format!("Rename to {meant}"), [Edit::Rename { path, key: meant.to_owned() }]);
        } else if let (Some((home, _)), None) = (homes.next(), homes.next()) {
            let finding = self.report.add(UNKNOWN_FIELD, path.clone(), format!("{message} It belongs under `{home}`."));
            if siblings.get(home).is_none_or(|home| home.is_null() || home.is_object() && home.get(key).is_none()) {
                let moved = Edit::set(parent.key(home).key(key), siblings[key].clone());
                finding.with_fix(format!("Move under {home}"), [moved, Edit::Remove { path }]);
            }
        } else {
            self.report.add(UNKNOWN_FIELD, path, message);
        }
    }

    fn text(&mut self, text: &str, schema: Schema) {
        const BASE64: GeneralPurpose = GeneralPurpose::new(
            &base64::alphabet::STANDARD,
            GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
        );
        match schema.keyword("format").text("") {
            // The value may be a secret, so the message leaves it out.
            "byte" if BASE64.decode(text.replace(['\r', '\n'], "")).is_err() => {
                self.refuse(CONSTRAINT, format!("{} must be encoded as base64.", self.subject()));
            }
            "date-time" if text.parse::<jiff::Timestamp>().is_err() => {
                self.refuse(CONSTRAINT, format!("{} must be a time such as 2026-01-02T03:04:05Z.", self.subject()));
            }
            _ if self.checks_values() && schema.refuses_choice(text) => {
                let choices = schema.choices();
                let finding =
                    self.refuse(CHOICE, format!("{} is not allowed. Use {}.", quoted(text), either(&choices)));
                closest(text, choices).into_iter().for_each(|meant| suggest(finding, meant));
            }
            _ => {}
        }
    }

    fn quantity(&mut self, value: &Value) {
        if let Err(error) = Quantity::from_json(value) {
            let finding = self.refuse(QUANTITY, format!("{error}."));
            fixes::quantity(value.text("").trim()).into_iter().for_each(|meant| suggest(finding, meant));
        }
    }

    fn wrong_type(&mut self, value: &Value, schema: Schema) {
        let wanted = match schema.kind() {
            Type::Text => "text",
            Type::Integer => "a whole number",
            Type::Number => "a number",
            Type::Boolean => "true or false",
            Type::IntOrString => "a whole number or text",
            Type::Quantity => "a quantity such as 500m or 1Gi",
            Type::List => "a list",
            Type::Object | Type::Any => "a map of fields",
        };
        let (found, advice) = match (value, schema.kind()) {
            (Value::Bool(_), Type::Text) => ("a boolean", " Words such as yes, no, on and off need quotes."),
            (Value::Number(_), Type::Text) => ("a number", " Put it in quotes."),
            (Value::Null, _) => ("empty", ""),
            (Value::Bool(_), _) => ("a boolean", ""),
            (Value::Number(number), _) => (if number.is_f64() { "a fraction" } else { "a number" }, ""),
            (Value::String(_), _) => ("text", ""),
            (Value::Array(_), _) => ("a list", ""),
            (Value::Object(_), _) => ("a map", ""),
        };
        let finding = self.refuse(TYPE, format!("{} must be {wanted}, not {found}.{advice}", self.subject()));
        let path = finding.path.clone();
        let unquoted = || serde_json::from_str::<Value>(&value.text("").trim().to_lowercase()).ok();
        let fits = |item: Schema| match item.kind() {
            Type::Text => value.as_str().is_some_and(|text| !text.contains([' ', ','])),
            Type::Object => value.is_object() && value.entries("").all(|(key, _)| item.field(key).is_some()),
            _ => false,
        };
        let fix = match (schema.kind(), value) {
            (Type::Text, Value::Bool(_) | Value::Number(_)) => Some((fixes::QUOTE, value.to_string().into())),
            (Type::Integer, _) => unquoted().filter(Value::is_i64).map(|meant| ("Remove the quotes", meant)),
            (Type::Number, _) => unquoted().filter(Value::is_number).map(|meant| ("Remove the quotes", meant)),
            (Type::Boolean, _) => unquoted().filter(Value::is_boolean).map(|meant| ("Remove the quotes", meant)),
            (Type::List, _) if schema.item().is_some_and(fits) => Some(("Make it a list", [value.clone()].into())),
            _ => None,
        };
        if let Some((label, meant)) = fix {
            finding.with_fix(label, [Edit::set(path, meant)]);
        }
    }
}
