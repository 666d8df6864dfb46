//! The rules of a FateCluster: those of any party, and the operator's limits.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::fate::FateCluster;
use qd_spec::RuleContext;

use crate::fate::party::{Dialect, PartyDocument, V1_6};
use crate::fate::rules;
use crate::fate::rules::ids::*;
use crate::fate::rules::operator::{check_types, required};

pub(super) fn check(party: &PartyDocument, context: &RuleContext, report: &mut Report) {
    // A draft that has lost its `kind` reads as a bare cluster.yaml.
    if party.dialect == Dialect::File {
        return rules::party::check(party, context, report);
    }
    operator_limits(party, report);
    if party.spec().is_object() {
        rules::party::check(party, context, report);
    }
    check_types::<FateCluster>(party.document(), report);
}

fn operator_limits(party: &PartyDocument, report: &mut Report) {
    let needed = ["kubefate.name", "kubefate.namespace", "clusterSpec.nodemanager.sessionProcessorsPerNode"];
    required(party.document(), &needed, report);
    if party.is_beyond_operator() {
        let message = "The operator erases the engine keys that charts from 1.9 need. Use v1.8 or older, or deploy a \
                       cluster.yaml through a KubeFATE connection.";
        report.add(CR_CHART_UNSUPPORTED, party.path("chartVersion"), message);
    }
    if party.field("spark").is_stated() && party.version.is_some_and(|version| version <= V1_6) {
        let message = "The operator renames the keys of `spark`, after which charts up to 1.6.0 do not render.";
        let remove = Edit::Remove { path: party.path("spark") };
        report.add(CR_SPARK_BLOCK, party.path("spark"), message).with_fix("Remove the block", [remove]);
    }
    if party.document().stated("spec.clusterData").is_some() {
        report.add(CR_FIELD_DROPPED, FieldPath::of("spec.clusterData"), "The operator never reads `clusterData`.");
    }
}
