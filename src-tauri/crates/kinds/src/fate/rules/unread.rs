//! Keys that have no effect: those that the chart ignores, and those that the operator loses on the way.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::fate::is_stated;
use qd_spec::schema::{Schema, Type};
use serde_json::Value;

use super::ids::*;
use crate::fate::crds::operator_schema;
use crate::fate::party::{Dialect, KeyUsage, PartyDocument, key_usage};

pub(super) fn check(party: &PartyDocument, report: &mut Report) {
    if let Some(schema) = operator_schema("").filter(|_| party.dialect == Dialect::Resource) {
        dropped(party.spec(), schema, &party.path(""), report);
        let lost = [
            ("bachostkend", "No chart reads `bachostkend`: host names cannot be set through the operator."),
            ("spark.Master", "The charts read `master`, which the operator cannot write, so this has no effect."),
            ("spark.Worker", "The charts read `worker`, which the operator cannot write, so this has no effect."),
            ("nginx.route_table", "The operator drops the ports of nginx routes. Deploy through KubeFATE instead."),
        ];
        for (key, message) in lost.into_iter().filter(|(key, _)| party.spec().entries(key).next().is_some()) {
            report.add(CR_FIELD_DROPPED, party.path(key), message);
        }
    }
    if party.version.is_some() && !party.is_beyond_operator() {
        ignored(party, party.spec(), "", &party.path(""), report);
    }
}

fn dropped(value: &Value, schema: Schema, path: &FieldPath, report: &mut Report) {
    if let Some(schema) = schema.item() {
        for (index, item) in value.list("").iter().enumerate() {
            dropped(item, schema, &path.index(index), report);
        }
    }
    for (key, inner) in value.entries("").filter(|(_, inner)| schema.kind() == Type::Object && is_stated(inner)) {
        let path = path.key(key);
        match schema.field(key) {
            Some(_) if path.to_string().ends_with("clusterSpec.nginx.route_table") => {}
            Some(schema) => dropped(inner, schema, &path, report),
            None => {
                let message = format!("The operator erases `{key}`, so it never reaches the chart.");
                report.add(CR_FIELD_DROPPED, path.clone(), message).with_fix("Remove it", [Edit::Remove { path }]);
            }
        }
    }
}

fn ignored(party: &PartyDocument, value: &Value, above: &str, path: &FieldPath, report: &mut Report) {
    let modules = party.chart.modules(party.version);
    for (key, inner) in value.entries("").filter(|(_, inner)| is_stated(inner)) {
        let (keys, path) = (format!("{above}{key}"), path.key(key));
        let is_reported = report.findings.iter().any(|found| found.rule == CR_FIELD_DROPPED.id && found.path == path);
        let is_off = modules.contains(&&*keys) && !party.runs(&keys);
        let is_elsewhere = party.chart.modules(None).contains(&&*keys) && !modules.contains(&&*keys);
        match key_usage(party.chart, party.version, &keys) {
            _ if is_reported || is_off => {}
            KeyUsage::Read => {}
            KeyUsage::Inside if !is_elsewhere => ignored(party, inner, &format!("{keys}."), &path, report),
            _ => {
                let message = format!("Chart {} does not read `{keys}`.", party.spec().text("chartVersion"));
                report.add(FIELD_IGNORED, path.clone(), message).with_fix("Remove it", [Edit::Remove { path }]);
            }
        }
    }
}
