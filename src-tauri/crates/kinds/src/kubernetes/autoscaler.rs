//! HorizontalPodAutoscalers.

use qd_model::kubernetes::{AUTOSCALER, Autoscaler, MetricReading, ScalingPolicy, ScalingRules};
use qd_model::wording::counted;
use qd_model::{Cell, Column, Entry, Model, NoteLevel, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::detail::owner_cell;
use crate::kubernetes::rules::{Field, autoscaler};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct AutoscalerKind;

impl Kind for AutoscalerKind {
    type Model = Autoscaler;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![
            Column::wide("Target"),
            Column::wide("Metrics"),
            Column::number("Minimum"),
            Column::number("Maximum"),
            Column::number("Replicas"),
        ]
    }

    fn row(autoscaler: &Autoscaler) -> Row {
        let Autoscaler { metadata, spec, status } = autoscaler;
        let target = spec.scale_target_ref.owner();
        Row::new([
            target.map_or(Cell::Empty, |target| owner_cell(&target, metadata.namespace_or_default())),
            Cell::joined(autoscaler.metrics().iter().map(reading)),
            Cell::Number(spec.min_replicas.unwrap_or(1)),
            Cell::number(spec.max_replicas),
            Cell::number(status.current_replicas),
        ])
    }

    fn detail(autoscaler: &Autoscaler, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let Autoscaler { spec, status, .. } = autoscaler;
        detail.summary.retain(|fact| fact.label != "Metrics");
        detail.summary([
            ("Desired replicas", Cell::number(status.desired_replicas)),
            ("Last scaled", Cell::time(status.last_scale_time)),
        ]);
        detail.table(
            "Metrics",
            ["Metric", "On", "Current", "Target"],
            autoscaler.metrics().into_iter().map(metric_row),
        );
        for (title, rules) in [("Scaling up", &spec.behavior.scale_up), ("Scaling down", &spec.behavior.scale_down)] {
            detail.facts(title, rules.iter().flat_map(scaling_facts));
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, autoscaler::check);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(forms::autoscaler::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::autoscaler::blank(namespace))
    }
}

/// `cpu: 93%/60%`. Unlike kubectl, it names every metric.
fn reading(MetricReading { name, current, target, is_averaged, .. }: &MetricReading) -> String {
    let (current, target) = (current.as_deref().unwrap_or("<unknown>"), target.as_deref().unwrap_or("<auto>"));
    format!("{name}: {current}/{target}{}", if *is_averaged { " (avg)" } else { "" })
}

fn metric_row(MetricReading { name, current, target, is_averaged, measured_on }: MetricReading) -> [Cell; 4] {
    let target = target.map(|target| match (target.ends_with('%'), is_averaged) {
        (true, _) => format!("{target} of requests"),
        (false, true) => format!("{target} per pod"),
        (false, false) => target,
    });
    let current = current.unwrap_or_else(|| "Unknown".to_owned());
    [name, measured_on, current, target.unwrap_or_default()].map(Cell::text)
}

fn scaling_facts(rules: &ScalingRules) -> [(&'static str, Cell); 4] {
    let limit = |ScalingPolicy { unit, value, period_seconds }: &ScalingPolicy| {
        let amount = if unit == "Percent" { format!("{value}%") } else { counted(value, "pod") };
        format!("{amount} in {}", counted(period_seconds, "second"))
    };
    let chosen = match &*rules.select_policy {
        "Disabled" => "Disabled: it never scales this way",
        "Min" => "Min: the policy that changes least",
        _ => "Max: the policy that changes most",
    };
    let window = rules.stabilization_window_seconds.map(|seconds| Cell::text(counted(seconds, "second")));
    [
        ("Stabilization window", window.unwrap_or_default()),
        ("Policies", Cell::joined(rules.policies.iter().map(limit))),
        ("Select policy", Cell::text(chosen)),
        ("Tolerance", Cell::text(&*rules.tolerance)),
    ]
}

/// Warns where a write changes the replicas of a workload that an autoscaler sets.
pub(super) fn warn_of_scaling<M: Model>(write: &Write<M>, replicas: impl Fn(&M) -> Option<i64>, plan: &mut Plan) {
    let (Some(before), Some(after), true) = (write.before, write.after, write.live) else { return };
    if replicas(before) == replicas(after) {
        return;
    }
    let meta = before.meta();
    let autoscalers = write.snapshot.seen_covering(AUTOSCALER, &meta.namespace);
    let autoscalers = autoscalers.referring_to(write.kind, &meta.namespace, &meta.name);
    for entry in plan.seen("Whether an autoscaler will overwrite this number", autoscalers) {
        if let Some(autoscaler) = entry.summary::<Autoscaler>() {
            let (least, most) = (autoscaler.min_replicas.unwrap_or(1), autoscaler.max_replicas.unwrap_or(1));
            let text =
                format!("An autoscaler keeps the replicas between {least} and {most}, and will overwrite this number.");
            plan.note(NoteLevel::Warning, text).rows([[Cell::link(&*entry.meta.name, AUTOSCALER, entry.key.clone())]]);
        }
    }
}
