//! What FATE's forms write, as a real API server judges it.

use std::path::Path;

use qd_connect::Mode;
use qd_kinds::{fate, registry};
use qd_model::Snapshot;
use qd_model::fate::{FATE_CLUSTER, FATE_JOB, KUBEFATE};
use qd_spec::form::{Context, FieldView, FormAction, Widget};
use serde_json::{Value, json};

use crate::support::{LAB, admin, create, serves, status_once};

fn flattened(fields: Vec<FieldView>) -> Vec<FieldView> {
    let with_children = |mut field: FieldView| {
        let children = flattened(std::mem::take(&mut field.children));
        [field].into_iter().chain(children)
    };
    fields.into_iter().flat_map(with_children).collect()
}

/// A new object after using every empty field of its `spec`, those that appear on the way included.
fn filled_in(kind: &str) -> Value {
    let definition = registry::kind(kind);
    let mut document = qd_manifest::read_one(&definition.blank("default").unwrap()).unwrap();
    document["metadata"] = json!({"name": "filled-in", "namespace": "default"});
    let mut used = Vec::new();
    loop {
        let (form, snapshot) = (definition.form(&document).unwrap(), Snapshot::default());
        let context = Context::new(&document, &snapshot);
        let typed = |text: &str| FormAction::Input { text: text.to_owned() };
        let next = flattened(form.view(&context, &[])).into_iter().find_map(|field| {
            let is_new = field.path.to_string().starts_with("spec.") && !used.contains(&field.id);
            let action = match field.widget {
                Widget::MultiChoice => typed(&field.options.iter().find(|option| !option.chosen)?.value),
                _ if !is_new || !field.value.is_empty() && field.stated => return None,
                Widget::Text | Widget::Password | Widget::Multiline | Widget::Quantity => typed("7"),
                Widget::Toggle => typed("true"),
                Widget::Choice | Widget::OneOf => typed(&field.options.last()?.value),
                Widget::List | Widget::Rows | Widget::Map | Widget::Optional => FormAction::Add,
                _ => return None,
            };
            Some((field.id, action))
        });
        let Some((id, action)) = next else { return document };
        for edit in form.edits(&context, &id, &action).unwrap_or_default() {
            edit.apply_to(&mut document).unwrap();
        }
        used.push(id);
    }
}

#[tokio::test]
async fn what_the_forms_write_passes_the_definitions() {
    let mut above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    match above.find_map(|folder| Some(folder.join("shared/fate/crds")).filter(|path| path.exists())) {
        Some(upstream) => drop(LAB.kubectl(&["create", "--filename", upstream.to_str().unwrap()]).unwrap()),
        None => LAB.create(&fate::crds()).unwrap(),
    }
    let connection = admin().await;
    for (kind, deep_field) in [(FATE_CLUSTER, "mng_port"), (FATE_JOB, "fieldPath"), (KUBEFATE, "volumePath")] {
        status_once(&*connection, |status| serves(status, kind)).await;
        let document = filled_in(kind);
        assert!(document.to_string().contains(deep_field), "{document}");
        create(&*connection, document, Mode::DryRun).await.unwrap();
    }
}
