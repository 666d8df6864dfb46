//! The rules of a Kubefate.

use qd_manifest::{FieldPath, Json};
use qd_model::Report;
use qd_model::fate::{Kubefate, is_stated};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::fate::party::SpecField;
use crate::fate::rules::environment::may_be_at_least;
use crate::fate::rules::fields::ingress_host;
use crate::fate::rules::ids::*;
use crate::fate::rules::operator::{check_metadata, check_types};

pub(super) fn check(kubefate: &Value, context: &RuleContext, report: &mut Report) {
    check_metadata(kubefate, report);
    let spec = FieldPath::of("spec");
    for (index, entry) in kubefate.list("spec.config").iter().enumerate() {
        if !is_stated(&entry["name"]) {
            report.add(CR_REQUIRED, spec.key("config").index(index).key("name"), "Each setting needs a name.");
        } else if entry.text("name").ends_with("PASSWORD") && ["admin", "kubefate"].contains(&entry.text("value")) {
            let message = "This is upstream's sample password, which anyone can look up. Generate another.";
            report.add(PASSWORD_DEFAULT, spec.key("config").index(index).key("value"), message);
        }
    }
    ingress_host(&SpecField::of(kubefate, spec.key("ingressDomain")), report);
    if may_be_at_least(context, 22) {
        let message = "On Kubernetes 1.22 or later the operator never finishes starting a Kubefate. Install KubeFATE as \
                       plain objects instead.";
        report.add(CR_OPERATOR_OBSOLETE, FieldPath::of("kind"), message);
    }
    check_types::<Kubefate>(kubefate, report);
}
