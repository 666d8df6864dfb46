//! ResourceQuotas.

use qd_spec::validate::fixes::quoted;

use super::resources::{self, COUNTED, is_extended, is_standard, millis};
use super::syntax::Syntax;
use super::{CONFLICT, Field, RANGE, UNSUPPORTED, selectors};

const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

pub(crate) fn check(quota: &Field) {
    let spec = quota.get("spec");
    let hard = spec.pairs("hard");
    hard.iter().for_each(|(name, amount)| limit(name, amount));
    let limited: Vec<_> = hard.iter().map(|(name, _)| *name).filter(|name| is_standard(name)).collect();
    scopes(&spec.items("scopes"), &limited);

    let expressions = spec.items("scopeSelector.matchExpressions");
    scopes(&expressions.iter().map(|expression| expression.get("scopeName")).collect::<Vec<_>>(), &limited);
    for expression in &expressions {
        let has_values = matches!(expression.get("scopeName").str(), "PriorityClass" | "VolumeAttributesClass");
        let operators: &[_] = if has_values { &["In", "NotIn", "Exists", "DoesNotExist"] } else { &["Exists"] };
        expression.required_choice("operator", operators);
        selectors::values_of_operator(expression);
    }
}

fn limit(name: &str, amount: &Field) {
    if !Syntax::QualifiedName.holds(name) || !name.contains('/') && (!is_standard(name) || name == "storage") {
        let advice = "Use a name such as `requests.cpu`, `requests.storage`, `pods` or `count/deployments.apps`";
        amount.report(UNSUPPORTED, format!("A quota cannot limit {}. {advice}.", quoted(name)));
    }
    match millis(amount) {
        Some(..0) => drop(amount.report(RANGE, "An amount cannot be negative.")),
        Some(millis) if millis % 1000 != 0 && (COUNTED.contains(&name) || is_extended(name)) => {
            amount.report(RANGE, format!("{} comes in whole units only.", quoted(name)));
        }
        _ if is_standard(name) && (name.ends_with("memory") || name.ends_with("storage")) => {
            resources::odd_bytes(amount);
        }
        _ => {}
    }
}

/// `limited` are the standard resources that the quota limits.
fn scopes(scopes: &[Field], limited: &[&str]) {
    for scope in scopes {
        scope.among(&SCOPES);
        let covered: &[_] = match scope.str() {
            "BestEffort" => &["pods"],
            "VolumeAttributesClass" => &["persistentvolumeclaims", "requests.storage"],
            other if !SCOPES.contains(&other) => continue,
            _ => &["pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"],
        };
        if let Some(name) = limited.iter().find(|name| !covered.contains(name)) {
            scope.report(CONFLICT, format!("A quota with the scope `{}` cannot limit {}.", scope.str(), quoted(name)));
        }
    }
    for (one, opposite) in [("Terminating", "NotTerminating"), ("BestEffort", "NotBestEffort")] {
        let find = |name| scopes.iter().find(|scope| scope.str() == name);
        if let Some(scope) = find(one).and(find(opposite)) {
            scope.report(CONFLICT, format!("No pod is both `{one}` and `{opposite}`."));
        }
    }
}
