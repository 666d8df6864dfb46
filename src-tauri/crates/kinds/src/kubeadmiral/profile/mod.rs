//! SchedulingProfiles.

mod rules;

use qd_model::kubeadmiral::{PluginRef, Plugins, ProfileSpec, SchedulingProfile, WEBHOOK};
use qd_model::{Cell, Column, Report, Row};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct SchedulingProfileKind;

impl Kind for SchedulingProfileKind {
    type Model = SchedulingProfile;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[WEBHOOK];

    fn columns() -> Vec<Column> {
        vec![Column::wide("Enables"), Column::wide("Disables")]
    }

    fn row(profile: &SchedulingProfile) -> Row {
        let Plugins { filter, score, select } = &profile.spec.value.plugins;
        let names = |lists: [&Vec<PluginRef>; 3]| Cell::joined(lists.into_iter().flatten().map(|plugin| &*plugin.name));
        let stages = [filter, score, select];
        Row::new([names(stages.map(|stage| &stage.enabled)), names(stages.map(|stage| &stage.disabled))])
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", json!({"spec": schema::<ProfileSpec>()})))
    }
}
