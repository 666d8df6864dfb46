//! Mistakes in an override policy that need no workload to show.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubeadmiral::{CLUSTER, OverridePolicySpec};
use qd_model::{Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::kubeadmiral::rules::*;

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    // A field of the wrong type is the schema's to report.
    let Ok(policy) = from_value_strict::<OverridePolicySpec>(document.at("spec")) else { return };
    for (index, rule) in policy.override_rules.iter().enumerate() {
        let at = FieldPath::of("spec.overrideRules").index(index);
        for (field, why) in rule.mistakes() {
            let path = at.join(&field);
            let lacks_operator = path.get(document).is_none() && path.to_string().ends_with(".operator");
            let message = format!("KubeAdmiral rejects this: {why}. It holds up every workload that the rule acts on.");
            let finding = report.add(BAD_OVERRIDE, path.clone(), message);
            if lacks_operator {
                finding.with_fix("Use overwrite", [Edit::set(path, "overwrite")]);
            }
        }
        for (position, name) in rule.target_clusters.clusters.iter().enumerate() {
            let path = at.field("targetClusters.clusters").index(position);
            if name.is_empty() {
                report.add(NO_EFFECT, path, "An empty name matches no cluster.");
            } else if is_missing(context, CLUSTER, "", name) {
                report.add(MISSING, path, format!("The fleet has no member named {name}."));
            }
        }
        for list in ["overriders.command", "overriders.args", "overriders.envs"] {
            let entries = at.get(document).map_or(&[][..], |written| written.list(list));
            for (position, _) in entries.iter().enumerate().filter(|(_, entry)| entry["containerName"] == "") {
                let path = at.field(list).index(position).field("containerName");
                report.add(NO_EFFECT, path, "With no container named, this change is skipped.");
            }
        }
        if rule.overriders.stated().next().is_none() {
            report.add(NO_EFFECT, at, "This rule changes nothing.");
        }
    }
}
