//! Reading a schema, with its references followed.

use qd_manifest::{FieldPath, Json, Segment};
use serde_json::Value;

use super::builtin::BUILTIN_KIND;
use super::choices;
use super::strategy::{self, Strategy};

/// The type of a field's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Text,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    List,
    /// Named fields, a map of like values, or both.
    Object,
    Any,
}

/// The schema of one field.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    root: &'a Value,
    /// As written where it is used, which may add a description or a default to a reference.
    used: &'a Value,
    defined: &'a Value,
    name: &'a str,
    known_choices: &'static [&'static str],
    strategy: Strategy,
    /// Whether it is the item of a list that keeps unknown fields.
    in_open_list: bool,
}

impl<'a> Schema<'a> {
    /// The schema of a whole document.
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            used: root,
            defined: root,
            name: "",
            known_choices: &[],
            strategy: Strategy::default(),
            in_open_list: false,
        }
    }

    /// A schema written inside this one, such as an entry of `anyOf`.
    pub fn nested(self, used: &'a Value) -> Self {
        let wrapped = || used.get("allOf")?.get(0)?.get("$ref");
        let id = used.get("$ref").or_else(wrapped).and_then(|id| id.as_str()?.rsplit('/').next());
        let defined = id.map_or(used, |id| &self.root["components"]["schemas"][id]);
        let name = id.filter(|id| id.starts_with("io.k8s.")).and_then(|id| id.rsplit('.').next()).unwrap_or_default();
        Self {
            root: self.root,
            used,
            defined,
            name,
            known_choices: &[],
            strategy: Strategy::default(),
            in_open_list: false,
        }
    }

    /// The name of a type of Kubernetes' own, such as `Container`; otherwise empty.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// Any OpenAPI keyword, such as `default`, `minimum` or `format`; null where it is absent.
    pub fn keyword(self, keyword: &str) -> &'a Value {
        self.used.get(keyword).unwrap_or_else(|| &self.defined[keyword])
    }

    /// The field's documentation; empty if it has none.
    pub fn description(self) -> &'a str {
        self.keyword("description").text("")
    }

    /// The type of the field's value.
    pub fn kind(self) -> Type {
        match (self.name, self.keyword("type").text("")) {
            ("Quantity", _) => Type::Quantity,
            ("IntOrString", _) => Type::IntOrString,
            ("JSON" | "JSONSchemaPropsOrArray" | "JSONSchemaPropsOrBool" | "JSONSchemaPropsOrStringArray", _) => {
                Type::Any
            }
            _ if self.keyword("x-kubernetes-int-or-string").flag("") => Type::IntOrString,
            (_, "string") => Type::Text,
            (_, "integer") => Type::Integer,
            (_, "number") => Type::Number,
            (_, "boolean") => Type::Boolean,
            (_, "array") => Type::List,
            (_, "object") => Type::Object,
            _ => Type::Any,
        }
    }

    /// The named fields.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.keyword("properties").entries("").map(move |(name, field)| (name, self.named(name, field)))
    }

    /// A named field, or any key of a map.
    pub fn field(self, name: &str) -> Option<Self> {
        self.keyword("properties").get(name).map(|field| self.named(name, field)).or_else(|| self.values())
    }

    fn named(self, name: &str, field: &'a Value) -> Self {
        let owner = self.keyword(BUILTIN_KIND).as_str().unwrap_or(self.name);
        Self { known_choices: choices::of(self.name, name), strategy: strategy::of(owner, name), ..self.nested(field) }
    }

    /// What a map holds.
    pub fn values(self) -> Option<Self> {
        Some(self.keyword("additionalProperties")).filter(|values| values.is_object()).map(|values| self.nested(values))
    }

    /// What a list holds.
    pub fn item(self) -> Option<Self> {
        let item = Some(self.keyword("items")).filter(|item| item.is_object())?;
        let strategy = Strategy { keys: &[], retains_keys: self.retains_keys() };
        Some(Self { known_choices: self.known_choices, strategy, in_open_list: self.is_open(), ..self.nested(item) })
    }

    /// The schema of a field below this one.
    pub fn at(self, path: &FieldPath) -> Option<Self> {
        path.segments().iter().try_fold(self, |schema, segment| match segment {
            Segment::Key(key) => schema.field(key),
            Segment::Index(_) => schema.item(),
        })
    }

    /// Whether the schema lists this field as required.
    pub fn requires(self, field: &str) -> bool {
        self.keyword("required").texts("").any(|required| required == field)
    }

    /// Whether fields that the schema does not name are kept.
    pub fn is_open(self) -> bool {
        self.in_open_list
            || matches!(self.name, "FieldsV1" | "RawExtension")
            || self.keyword("x-kubernetes-preserve-unknown-fields").flag("")
            || self.keyword("additionalProperties").flag("")
    }

    /// The texts that the field allows; none if it allows any.
    pub fn choices(self) -> Vec<&'a str> {
        let known = if self.kind() == Type::Text { self.known_choices } else { &[] };
        let mut all: Vec<&str> = known.to_vec();
        all.extend(self.keyword("enum").texts("").filter(|served| !known.contains(served)));
        all.retain(|choice| !choice.is_empty());
        all
    }

    /// Whether a built-in field is one whose choices the API server enforces, and refuses this text.
    pub(crate) fn refuses_choice(self, text: &str) -> bool {
        let served = || self.keyword("enum").texts("").any(|choice| choice == text);
        !self.known_choices.is_empty() && !self.known_choices.contains(&text) && !served()
    }

    /// The fields that tell a list's items apart. A list with none is one value.
    pub fn merge_keys(self) -> Vec<&'a str> {
        let stated: Vec<_> = self.keyword("x-kubernetes-list-map-keys").texts("").collect();
        match self.keyword("x-kubernetes-patch-merge-key").as_str() {
            _ if !stated.is_empty() => stated,
            Some(key) => vec![key],
            None => self.strategy.keys.to_vec(),
        }
    }

    /// The value of a merge key in an item that leaves it out.
    pub(crate) fn default_key(self, key: &str) -> Value {
        let stated = self.field(key).map(|field| field.keyword("default")).filter(|default| !default.is_null());
        stated.cloned().or_else(|| strategy::default_key(self.name, key).map(Value::from)).unwrap_or_default()
    }

    /// Whether a list's items are unique, and each is its own key.
    pub fn is_set(self) -> bool {
        self.keyword("x-kubernetes-list-type") == "set"
    }

    /// Whether the value is a whole Kubernetes object, with an `apiVersion`, a `kind` and `metadata`.
    pub(crate) fn is_embedded_resource(self) -> bool {
        self.keyword("x-kubernetes-embedded-resource").flag("")
    }

    /// Whether a map is one value.
    pub(crate) fn is_atomic(self) -> bool {
        self.keyword("x-kubernetes-map-type") == "atomic"
    }

    /// Whether a map's fields are alternatives, so that writing it drops those that are not mentioned.
    pub fn retains_keys(self) -> bool {
        self.strategy.retains_keys || self.keyword("x-kubernetes-patch-strategy").text("").contains("retainKeys")
    }
}
