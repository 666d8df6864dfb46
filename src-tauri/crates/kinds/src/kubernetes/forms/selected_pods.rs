//! The selector of an object that applies to some pods, such as a budget or a network policy.

use qd_manifest::{Edit, Json};
use qd_model::kubernetes::{DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET};
use qd_model::{Entry, Operator, Requirement, Seen};
use qd_spec::form::*;
use serde_json::{Value, json};

const WORKLOADS: [&str; 3] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];

/// A label selector over pods, after a list of the workloads whose selector it can take over.
pub(crate) fn selected_pods(path: &'static str) -> Field {
    let workload = choice(path, "Workload", [""; 0])
        .placeholder("Select by labels")
        .help("Fills in the labels of its pods.")
        .options_from(|scope| offered(workloads(scope).map(|(name, _)| Choice::from(name))))
        .shown(|scope| {
            let same = workloads(scope).find(|(_, selector)| selector == scope.value);
            same.ok().flatten().map(|(name, _)| name).unwrap_or_default()
        })
        .writes(|chosen, scope| {
            let found = workloads(scope).find(|(name, _)| name == chosen).ok().flatten();
            Ok(vec![Edit::set(scope.path.clone(), found.map_or_else(|| json!({}), |(_, selector)| selector))])
        });
    let labels = label_selector(path, "Pods", POD).keep_empty().help("With no labels, all pods of the namespace.");
    group("", "", [WORKLOADS.into_iter().fold(workload, Field::reads), labels])
}

/// The kind and name of each workload that selects its pods by plain labels, with that selector.
fn workloads<'a>(scope: &Scope<'a>) -> Seen<Vec<(String, Value)>> {
    let named = |entry: &'a Entry| {
        let label = |term: &Requirement| match (term.operator, &*term.values) {
            (Operator::In, [value]) => Some((term.key.to_string(), value.to_string())),
            _ => None,
        };
        let labels: Value = entry.workload()?.selector.as_ref()?.0.iter().map(label).collect::<Option<_>>()?;
        labels.entries("").next()?;
        Some((format!("{} {}", entry.kind.name(), entry.meta.name), json!({"matchLabels": labels})))
    };
    Seen::across(WORKLOADS.map(|kind| in_reach(scope, kind))).filter_map(named).collect()
}
