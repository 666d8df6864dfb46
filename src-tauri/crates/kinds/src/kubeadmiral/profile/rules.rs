//! Mistakes in a scheduling profile.

use qd_manifest::{FieldPath, Json};
use qd_model::kubeadmiral::{Pipeline, ProfileSpec, WEBHOOK};
use qd_model::{Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::kubeadmiral::rules::{BAD_PLUGIN, NO_EFFECT, is_missing};

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(profile) = from_value_strict::<ProfileSpec>(document.at("spec")) else { return };
    let enabled = |stage: &str, index| FieldPath::of("spec.plugins").field(stage).field("enabled").index(index);
    if let Err(error) = Pipeline::new(&profile, false, &|name| !is_missing(context, WEBHOOK, "", name)) {
        report.add(BAD_PLUGIN, enabled(error.stage, error.index).field("name"), format!("{}.", error.message));
    }
    for (index, _) in profile.plugins.score.enabled.iter().enumerate().filter(|(_, plugin)| plugin.wait != 0) {
        report.add(NO_EFFECT, enabled("score", index).field("wait"), "The scheduler ignores a plugin's weight.");
    }
}
