//! Namespaces, config maps, secrets and the policies that govern workloads.

use serde_json::Value;

use super::common::saved_only;
use super::owner_cell;
use crate::kubernetes::{
    AUTOSCALER, CONFIG_MAP, CRD, DISRUPTION_BUDGET, NAMESPACE, PRIORITY_CLASS, RESOURCE_QUOTA, SECRET,
};
use crate::registry::KindDef;
use crate::snapshot::Owner;
use crate::{Cell, Column, FieldPath, Health, Json, KindId, Row};

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

/// Stands in a Secret that was listed without its data, where the names of its keys could not be told.
pub const KEY_COUNT: &str = "keyCount";

/// The keys of a ConfigMap or a Secret. Their values are never kept.
#[derive(Debug)]
pub struct DataKeys(pub Vec<Box<str>>);

impl DataKeys {
    fn new(object: &Value) -> Self {
        Self(DATA_FIELDS.iter().flat_map(|field| object.entries(field)).map(|(key, _)| key.into()).collect())
    }
}

pub(super) fn attach(kind: &mut KindDef) {
    match &*kind.info.id {
        NAMESPACE => {
            kind.columns = vec![Column::text("Status"), Column::text("Pod security")];
            kind.row = namespace_row;
        }
        CONFIG_MAP => {
            kind.columns = vec![Column::wide("Keys")];
            kind.row = |map| Row::new([Cell::joined(DataKeys::new(map).0)]);
            kind.summary = Some(|map| Box::new(DataKeys::new(map)));
            kind.detail = |map, _, _, detail| {
                for (key, value) in map.entries("data") {
                    detail.code(key, value.shown(""));
                }
            };
        }
        SECRET => {
            kind.columns = vec![Column::wide("Type"), Column::wide("Keys")];
            kind.row = |secret| {
                let keys = match secret.int(KEY_COUNT) {
                    Some(1) => Cell::text("1 key"),
                    Some(count) => Cell::text(format!("{count} keys")),
                    None => Cell::joined(DataKeys::new(secret).0),
                };
                Row::new([Cell::text(secret.stated("type").unwrap_or("Opaque")), keys])
            };
            kind.summary =
                Some(|secret| if secret.has(KEY_COUNT) { Box::new(()) } else { Box::new(DataKeys::new(secret)) });
            kind.secrets = secret_fields;
        }
        AUTOSCALER => {
            kind.columns = vec![
                Column::wide("Target"),
                Column::number("Minimum"),
                Column::number("Maximum"),
                Column::number("Replicas"),
            ];
            kind.row = autoscaler_row;
        }
        DISRUPTION_BUDGET => {
            kind.columns = ["Min available", "Max unavailable", "Allowed disruptions"].map(Column::text).into();
            kind.row = |budget| {
                let limit = |field| Cell::text(budget.shown(field));
                Row::new([
                    limit("spec.minAvailable"),
                    limit("spec.maxUnavailable"),
                    Cell::number(budget.int("status.disruptionsAllowed")),
                ])
            };
        }
        RESOURCE_QUOTA => kind.detail = |quota, _, _, detail| _ = detail.facts("Used", quota_bars(quota)),
        PRIORITY_CLASS => {
            kind.columns = vec![Column::text("Value"), Column::wide("Description")];
            kind.row = |class| Row::new([Cell::number(class.int("value")), Cell::text(class.text("description"))]);
        }
        CRD => {
            kind.columns = ["Kind", "Group", "Scope"].map(Column::text).into();
            kind.row = |crd| {
                Row::new(["spec.names.kind", "spec.group", "spec.scope"].map(|field| Cell::text(crd.text(field))))
            };
        }
        _ => {}
    }
}

fn namespace_row(namespace: &Value) -> Row {
    let phase = namespace.stated("status.phase").unwrap_or("Active");
    let status = Cell::status(if phase == "Active" { Health::Healthy } else { Health::Working }, phase);
    let security = namespace.at("metadata.labels")["pod-security.kubernetes.io/enforce"].text("");
    Row::new([saved_only(namespace).unwrap_or(status), Cell::text(security)])
}

/// All but the few fields that are known to be harmless, since a misspelt or misshapen `stringData` holds values too.
fn secret_fields(secret: &Value) -> Vec<FieldPath> {
    let is_harmless = |field: &str| ["apiVersion", "kind", "metadata", "type", "immutable", KEY_COUNT].contains(&field);
    let values = |(field, value): (&str, &Value)| match value {
        Value::Object(keys) => keys.keys().map(|key| FieldPath::root().key(field).key(key)).collect(),
        Value::Null => Vec::new(),
        _ => vec![FieldPath::root().key(field)],
    };
    secret.entries("").filter(|(field, _)| !is_harmless(field)).flat_map(values).collect()
}

fn autoscaler_row(autoscaler: &Value) -> Row {
    let target = autoscaler.at("spec.scaleTargetRef");
    let target =
        KindId::stated_by(target).map(|kind| Owner { kind, name: target.text("name").into(), uid: Box::default() });
    Row::new([
        target.map_or(Cell::Empty, |target| {
            owner_cell(&target, autoscaler.stated("metadata.namespace").unwrap_or("default"))
        }),
        Cell::Number(autoscaler.int("spec.minReplicas").unwrap_or(1)),
        Cell::number(autoscaler.int("spec.maxReplicas")),
        Cell::number(autoscaler.int("status.currentReplicas")),
    ])
}

fn quota_bars(quota: &Value) -> impl Iterator<Item = (&str, Cell)> {
    quota.entries("spec.hard").map(|(name, hard)| {
        let used = &quota.at("status.used")[name];
        let millis = |amount: &Value| amount.quantity("").unwrap_or_default().millis();
        (
            name,
            Cell::bar(millis(used), millis(hard), format!("{} / {}", used.stated("").unwrap_or("0"), hard.shown(""))),
        )
    })
}
