//! The forms of the built-in kinds.

use std::collections::HashSet;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::kubernetes::{DEPLOYMENT, POD, SECRET, SERVICE};
use qd_model::{Object, Severity, Snapshot, catalog};
use qd_spec::form::{Context, FieldView, FormAction, Widget};
use qd_spec::schema::{self, Schema, Schemas, Type};
use serde_json::{Value, json};

use crate::{registry, validate};

/// A document and its form, used as the window uses them.
#[derive(Clone)]
struct Filling {
    object: Object,
    schemas: Schemas,
    snapshot: Snapshot,
}

impl Filling {
    fn of(document: Value) -> Self {
        Self {
            object: Object::from_document(document).unwrap(),
            schemas: Schemas::new(),
            snapshot: Snapshot::default(),
        }
    }

    fn blank(kind: &str) -> Self {
        Self::of(qd_manifest::read_one(&registry::kind(kind).blank("default").unwrap()).unwrap())
    }

    fn context(&self) -> Context<'_> {
        Context::new(&self.object.value, &self.snapshot)
    }

    fn fields(&self) -> Vec<FieldView> {
        fn flat(mut field: FieldView) -> Vec<FieldView> {
            let children = std::mem::take(&mut field.children);
            [field].into_iter().chain(children.into_iter().flat_map(flat)).collect()
        }
        registry::form(&self.object, &self.schemas).view(&self.context(), &[]).into_iter().flat_map(flat).collect()
    }

    fn field(&self, path: &str) -> FieldView {
        self.fields().into_iter().rfind(|field| field.path.to_string() == path).unwrap_or_else(|| panic!("no {path}"))
    }

    fn act(&mut self, field: &FieldView, action: FormAction) {
        let edits = registry::form(&self.object, &self.schemas).edits(&self.context(), &field.id, &action).unwrap();
        edits.iter().for_each(|edit| edit.apply_to(&mut self.object.value).unwrap());
    }

    fn enter(&mut self, path: &str, text: &str) {
        self.act(&self.field(path), FormAction::Input { text: text.to_owned() });
    }

    fn add(&mut self, path: &str) {
        self.act(&self.field(path), FormAction::Add);
    }
}

fn designed() -> impl Iterator<Item = &'static str> {
    catalog::installed_with(POD).map(|known| known.id).filter(|id| registry::kind(id).blank("default").is_some())
}

/// Adds every item, and takes every option, checking each field that appears against the schema.
fn explore(filling: &Filling, schema: Schema, seen: &mut HashSet<String>) {
    let fields = filling.fields();
    let ids: HashSet<_> = fields.iter().map(|field| &field.id).collect();
    assert_eq!(ids.len(), fields.len(), "an id is used twice in {}", filling.object.value);
    // A list's second item has the same fields as its first, so it is skipped.
    let fresh: Vec<_> = fields.iter().filter(|it| !it.id.contains("[1]") && seen.insert(it.id.clone())).collect();
    for field in fresh {
        let kind = schema.at(&field.path).unwrap_or_else(|| panic!("the schema has no {}", field.path)).kind();
        let inputs = match (field.widget, kind) {
            (Widget::List | Widget::Rows, Type::List) | (Widget::Map | Widget::Optional, Type::Object) => vec![None],
            (Widget::Choice | Widget::MultiChoice | Widget::OneOf, _) => {
                field.options.iter().map(|option| Some(&*option.value)).collect()
            }
            (Widget::Toggle, _) => vec![Some("true")],
            (Widget::Text | Widget::Multiline | Widget::Quantity, _) => vec![Some("1")],
            (Widget::Group | Widget::Json | Widget::Notice | Widget::Button | Widget::Custom, _) => Vec::new(),
            (widget, kind) => panic!("{} is a {kind:?}, drawn as {widget:?}", field.path),
        };
        for input in inputs {
            let mut next = filling.clone();
            next.act(field, input.map_or(FormAction::Add, |text| FormAction::Input { text: text.to_owned() }));
            let findings = validate::objects(std::slice::from_ref(&next.object), validate::Context::default());
            let misfits = ["schema.unknown-field", "schema.type", "schema.choice"];
            let misfit = findings.iter().find(|finding| misfits.contains(&&*finding.rule));
            assert_eq!(misfit, None, "after {input:?} at {}", field.id);
            if !matches!(field.widget, Widget::Text | Widget::Multiline | Widget::Quantity) {
                explore(&next, schema, seen);
            }
        }
    }
}

#[test]
fn every_designed_field_is_in_the_schema_and_stores_its_type() {
    assert_eq!(designed().count(), 25);
    for kind in designed() {
        let filling = Filling::blank(kind);
        let schema = registry::schema(&filling.object, &Schemas::new()).unwrap();
        let mut seen = HashSet::new();
        // The pod's sections are shared, and explored whole in the Pod's own form.
        let shared = |field: &FieldView| field.path.to_string().contains("template.spec.") && field.rare;
        seen.extend(filling.fields().into_iter().filter(shared).map(|field| field.id));
        explore(&filling, Schema::new(&schema), &mut seen);
        assert!(kind != POD || seen.contains("spec.initContainers[0].env[0].valueFrom.secretKeyRef.key#Key"));
    }
}

#[test]
fn every_blank_is_valid_once_its_required_fields_are_filled() {
    for kind in designed() {
        let mut filling = Filling::blank(kind);
        let empty = |field: &FieldView| field.required && field.widget == Widget::Text && field.value.is_empty();
        for field in filling.fields().into_iter().filter(empty) {
            filling.act(&field, FormAction::Input { text: "web".to_owned() });
        }
        let mut findings = validate::objects(&[filling.object], validate::Context::default());
        findings.retain(|finding| finding.severity == Severity::Error);
        assert_eq!(findings, [], "{kind}");
    }
}

#[test]
fn a_workloads_labels_follow_its_name_until_they_are_set_apart() {
    let mut deployment = Filling::blank(DEPLOYMENT);
    deployment.enter("metadata.name", "web");
    deployment.enter("metadata.labels.app", "shop");
    deployment.enter("metadata.name", "web2");
    let label = |place: &str| deployment.object.value.text(&format!("{place}.app"));
    let places = ["metadata.labels", "spec.selector.matchLabels", "spec.template.metadata.labels"];
    assert_eq!(places.map(label), ["shop", "web2", "web2"]);
}

#[test]
fn changing_a_type_takes_the_old_types_settings_along() {
    let mut service = Filling::blank(SERVICE);
    service.enter("spec.type", "NodePort");
    service.enter("spec.ports[0].nodePort", "30080");
    service.enter("spec.type", "ClusterIP");
    assert_eq!(service.object.value["spec"], json!({"ports": [{"port": 80}], "type": "ClusterIP"}));

    let mut secret = Filling::blank(SECRET);
    secret.enter("type", "kubernetes.io/basic-auth");
    secret.enter("data.username", "ada");
    secret.enter("type", "kubernetes.io/ssh-auth");
    assert_eq!(secret.object.value["data"], json!({"username": "YWRh", "ssh-privatekey": ""}));
}

#[test]
fn a_secrets_keys_are_offered() {
    let mut pod = Filling::blank(POD);
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "data": {"user": ""}});
    pod.snapshot = registry::snapshot(&[Object::from_document(secret).unwrap()]);
    pod.add("spec.containers[0].env");
    pod.enter("spec.containers[0].env[0]", "valueFrom.secretKeyRef");
    pod.enter("spec.containers[0].env[0].valueFrom.secretKeyRef.name", "db");
    assert_eq!(pod.field("spec.containers[0].env[0].valueFrom.secretKeyRef.key").options, ["user".into()]);
}

#[test]
fn a_custom_kind_gets_a_form_from_its_schema() {
    let spec = json!({"type": "object", "required": ["size"], "properties": {
        "a.b": {"type": "boolean"},
        "size": {"type": "integer", "description": "size is how many, e.g. Two. Or so. Defaults to 1.\n\nBy default, more."},
        "tier": {"type": "string", "enum": ["gold", "tin"], "default": "tin"},
        "policies": {"type": "array", "items": {"type": "object", "properties": {"port": {"type": "integer"}}}},
        "grid": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}},
        "free": {"x-kubernetes-preserve-unknown-fields": true},
    }});
    let mut widget = Filling::of(json!({"apiVersion": "a.io/v1", "kind": "Widget", "metadata": {"name": "w"}}));
    widget.schemas.insert(widget.object.kind.clone(), Arc::new(json!({"properties": {"spec": spec}})));
    let (size, tier) = (widget.field("spec.size"), widget.field("spec.tier"));
    assert_eq!(
        (size.required, &*size.help, tier.widget, &*tier.placeholder),
        (true, "How many, e.g. Two. Defaults to 1.", Widget::Choice, "tin")
    );
    assert_eq!(widget.field("spec.policies").noun, "policy");

    ["spec.policies", "spec.grid", "spec.grid[0]"].into_iter().for_each(|list| widget.add(list));
    let entries = [
        (r#"spec["a.b"]"#, "true"),
        ("spec.policies[0].port", "80"),
        ("spec.grid[0][0]", "7"),
        ("spec.free", "[null]"),
    ];
    entries.into_iter().for_each(|(path, text)| widget.enter(path, text));
    let expected = json!({"a.b": true, "policies": [{"port": 80}], "grid": [[7]], "free": [null]});
    assert_eq!(widget.object.value["spec"], expected);
}

#[test]
fn every_built_in_kind_has_a_form_even_where_its_schema_recurs() {
    for (api_version, kind) in schema::builtin_kinds() {
        let filling = Filling::of(json!({"apiVersion": api_version, "kind": kind}));
        assert!(filling.field("metadata.name").required, "{kind}");
    }
    let mut crd = Filling::of(json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}));
    let root = "spec.versions[0].schema.openAPIV3Schema";
    ["spec.versions", "spec.versions[0].schema", root, &format!("{root}.not")].into_iter().for_each(|it| crd.add(it));
    assert_eq!(crd.field(&format!("{root}.not.not")).widget, Widget::Optional);
}

#[test]
fn a_kind_with_no_schema_offers_what_it_holds() {
    let unknown = Filling::of(json!({"apiVersion": "a.io/v1", "kind": "Widget", "spec": {"size": 1}}));
    assert_eq!(unknown.field("spec").widget, Widget::Json);
}
