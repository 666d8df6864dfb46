//! The form of a kind that has no designed one, from its OpenAPI schema.

use std::sync::Arc;

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::{NAMESPACE, NODE, POD, SECRET, SERVICE_ACCOUNT, STORAGE_CLASS};
use qd_model::{Object, catalog};
use qd_spec::form::*;
use qd_spec::schema::{Schema, Type};
use serde_json::{Value, json};

use super::metadata::{annotations, labels, name, namespace};
use super::{labels_and_annotations, pod};

/// Top-level fields that the form shows elsewhere, or that users do not write.
const APART: [&str; 4] = ["apiVersion", "kind", "metadata", "status"];
/// An object with more fields than this folds its optional ones away.
const MOST_UNFOLDED: usize = 8;
/// Below this depth even a required object is shown only once added, so that a recursive schema gives a finite form.
const DEEPEST_OPEN: usize = 6;

/// With no schema, the document's own fields are offered as JSON.
pub(crate) fn form(object: &Object, schema: Option<Arc<Value>>) -> Form {
    let place = match catalog::find(&object.kind) {
        Some(known) => known.namespaced.then(namespace),
        None => Some(namespace().rare()),
    };
    let mut basics: Vec<_> = [name()].into_iter().chain(place).collect();
    let mut sections = Vec::new();
    let mut named = APART.map(str::to_owned).to_vec();
    if let Some(root) = schema {
        let root = Node { root, path: FieldPath::root() };
        for (key, node) in root.properties().into_iter().filter(|(key, _)| !APART.contains(&&**key)) {
            if node.is_simple() {
                basics.push(root.property(&key, &node));
            } else if node.has_fields() {
                sections.push(group("", &words(&key), [node.fields()]).at_key(&key).help(node.help()));
            } else {
                sections
                    .push(section(&words(&key), [node.field(&key, "", true).at_key(&key).help("")]).help(node.help()));
            }
            named.push(key);
        }
    }
    let others = object.value.entries("").filter(|(key, _)| !named.iter().any(|named| named == key));
    let others: Vec<_> = others.map(|(key, _)| json_value("", &words(key)).at_key(key).keep_empty()).collect();
    sections.extend((!others.is_empty()).then(|| section("Other fields", others)));
    if object.kind.is_empty() {
        return Form::new(sections);
    }
    Form::new([section("Basics", basics)].into_iter().chain(sections).chain([labels_and_annotations()]))
}

/// A place in a schema. Its fields are worked out only when the document reaches them, since schemas may recur.
#[derive(Clone)]
struct Node {
    root: Arc<Value>,
    path: FieldPath,
}

impl Node {
    fn schema(&self) -> Schema<'_> {
        let root = Schema::new(&self.root);
        root.at(&self.path).unwrap_or(root.nested(&Value::Null))
    }

    fn below(&self, path: FieldPath) -> Self {
        Self { root: self.root.clone(), path }
    }

    fn has_fields(&self) -> bool {
        self.schema().fields().next().is_some()
    }

    fn is_simple(&self) -> bool {
        !matches!(self.schema().kind(), Type::List | Type::Object | Type::Any)
    }

    /// Orders the fields: names first, then required ones, then those that hold one value.
    fn properties(&self) -> Vec<(String, Self)> {
        let schema = self.schema();
        let mut all: Vec<_> =
            schema.fields().map(|(key, _)| (key.to_owned(), self.below(self.path.key(key)))).collect();
        all.sort_by_cached_key(|(key, node)| (key != "name", !schema.requires(key), !node.is_simple()));
        all
    }

    fn fields(&self) -> Field {
        let node = self.clone();
        computed(move |_| match node.schema().name() {
            "PodSpec" => pod::sections("").into(),
            "ObjectMeta" => vec![text("name", "Name").rare(), labels("labels", "Labels"), annotations("annotations")],
            _ => node.properties().iter().map(|(key, child)| node.property(key, child)).collect(),
        })
    }

    fn property(&self, key: &str, child: &Self) -> Field {
        let required = self.schema().requires(key);
        let field = child.field(key, &words(key), required).at_key(key);
        match required {
            true => field.required(),
            false if self.schema().fields().count() > MOST_UNFOLDED => field.rare(),
            false => field,
        }
    }

    fn field(&self, key: &str, label: &str, required: bool) -> Field {
        let schema = self.schema();
        let field = match schema.kind() {
            Type::Text => text_field(key, label, schema),
            Type::Integer => number("", label).options(schema.keyword("enum").list("").iter().map(|it| it.shown(""))),
            Type::Number => decimal("", label),
            Type::Boolean => yes_no("", label),
            Type::IntOrString => int_or_string("", label),
            Type::Quantity if key == "cpu" => cpu("", label),
            Type::Quantity if matches!(key, "memory" | "storage") => bytes("", label),
            Type::Quantity => text("", label).narrow(),
            Type::List => self.list(key, label),
            _ if self.has_fields() => self.object(key, label, required),
            Type::Object if key == "nodeSelector" && schema.values().is_some() => selector("", label, NODE),
            Type::Object if schema.values().is_some() => {
                let value = self.below(self.path.key("*"));
                map("", label, [value.item("")]).noun("entry").initial(value.fresh())
            }
            Type::Object | Type::Any => json_value("", label),
        };
        let default = schema.keyword("default");
        let field = if self.is_simple() && !default.is_null() { field.placeholder(default.shown("")) } else { field };
        // A description needs more room than a number does.
        let roomy = self.is_simple() && !schema.description().is_empty();
        if roomy { field.half() } else { field }.help(self.help())
    }

    fn object(&self, key: &str, label: &str, required: bool) -> Field {
        let selects = self.schema().field("matchLabels").is_some() && self.schema().field("matchExpressions").is_some();
        let inside = match key {
            "podSelector" if selects => label_selector("", "", POD),
            "selector" if selects && self.schema().name() == "LabelSelector" => label_selector("", "", POD),
            "namespaceSelector" if selects => label_selector("", "", NAMESPACE),
            _ => self.fields(),
        };
        // An empty selector selects everything, so its presence is always the user's choice.
        if required && !selects && self.path.segments().len() <= DEEPEST_OPEN {
            group("", label, [inside])
        } else {
            optional("", label, [inside])
        }
    }

    fn list(&self, key: &str, label: &str) -> Field {
        let item = self.below(self.path.index(0));
        let choices = item.schema().choices();
        if !choices.is_empty() {
            return multi_choice("", label, choices);
        }
        let build = if item.is_simple() { rows } else { list };
        let title = self.schema().merge_keys().first().copied().unwrap_or("name");
        build("", label, [item.item(key)]).titled_by(title).noun(singular(key)).initial(item.fresh())
    }

    fn item(&self, key: &str) -> Field {
        let (node, key) = (self.clone(), key.to_owned());
        match self.schema().kind() {
            _ if self.has_fields() => self.fields(),
            _ if self.is_simple() => self.field(&key, "", true).help(""),
            _ => computed(move |_| vec![node.field(&key, "", true)]),
        }
    }

    fn fresh(&self) -> Value {
        match self.schema().kind() {
            Type::Integer | Type::Number => json!(0),
            Type::Boolean => json!(false),
            Type::List => json!([]),
            Type::Object | Type::Any => json!({}),
            Type::Text | Type::IntOrString | Type::Quantity => json!(""),
        }
    }

    /// The description's first sentence and any that names a default, without the field's own name in front.
    fn help(&self) -> String {
        let paragraph = self
            .schema()
            .description()
            .split(
                "

",
            )
            .next()
            .unwrap_or_default();
        let text =
            paragraph.split("More info:").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let own = self.path.to_string().rsplit('.').next().unwrap_or_default().to_lowercase();
        let text = match text.split_once(' ') {
            Some((first, rest)) if first.to_lowercase() == own => rest.strip_prefix("is ").unwrap_or(rest),
            _ => &text,
        };
        let telling = |(position, sentence): (usize, &str)| {
            (position == 0 || sentence.to_lowercase().contains("default")).then(|| sentence.to_owned())
        };
        let mut help: String = sentences(text).enumerate().filter_map(telling).collect();
        if let Some(first) = help.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        help.trim_end().to_owned()
    }
}

/// A sentence ends at a full stop that a capital follows, which `e.g. this` lacks.
fn sentences(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ends = text.match_indices(". ").map(|(at, _)| at + 2);
        let end = ends.find(|&end| text[end..].starts_with(char::is_uppercase) && !text[..end].ends_with("e.g. "));
        let sentence;
        (sentence, text) = text.split_at(end.unwrap_or(text.len()));
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}

fn text_field(key: &str, label: &str, schema: Schema) -> Field {
    let choices = schema.choices();
    match key {
        _ if !choices.is_empty() => choice("", label, choices),
        _ if schema.keyword("format") == "password" || key.to_lowercase().ends_with("password") => password("", label),
        "namespace" | "namespaces" => reference("", label, NAMESPACE),
        "nodeName" => reference("", label, NODE),
        "secretName" => reference("", label, SECRET),
        "serviceAccountName" => reference("", label, SERVICE_ACCOUNT),
        "storageClassName" => reference("", label, STORAGE_CLASS),
        _ => text("", label),
    }
}

/// What one item of a list with this name is called.
fn singular(key: &str) -> String {
    let mut name = words(key);
    if name.chars().nth(1).is_none_or(char::is_lowercase)
        && let Some(first) = name.get_mut(..1)
    {
        first.make_ascii_lowercase();
    }
    match name.strip_suffix('s') {
        Some(stem) if stem.ends_with("ie") => format!("{}y", &stem[..stem.len() - 2]),
        Some(stem) if stem.ends_with("sse") => stem[..stem.len() - 1].to_owned(),
        Some(stem) if !stem.ends_with(['s', 'u']) => stem.to_owned(),
        _ => "item".to_owned(),
    }
}
