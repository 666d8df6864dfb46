//! A Job's spec, in a Job or in a CronJob.

use qd_manifest::Json;

use super::syntax::{Syntax, decimal};
use super::{CONFLICT, FORMAT, Field, RANGE, REQUIRED, UNDECLARED, pod};

pub(crate) const MANY: i64 = 100_000;

/// A Job, unlike a template for one, runs once if it says nothing else.
pub(crate) fn completions(spec: &Field, defaulted: bool) -> Option<i64> {
    spec.int("completions").or((defaulted && !spec.has("parallelism")).then_some(1))
}

pub(crate) fn check_spec(spec: &Field, defaulted: bool) {
    spec.not_negative(&[
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
    ]);
    spec.not_negative(&["backoffLimitPerIndex", "maxFailedIndexes"]);
    if let Some(manager) = spec.given("managedBy") {
        let is_path = |path: &str| {
            !path.is_empty() && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c))
        };
        let parts = manager.str().split_once('/').filter(|_| manager.str().len() <= 63);
        if !parts.is_some_and(|(domain, path)| Syntax::Subdomain.holds(domain) && is_path(path)) {
            manager.report(FORMAT, "Write the controller like example.com/name, in at most 63 characters.");
        }
    }
    if spec.text("completionMode") == "Indexed" {
        indexed(spec, completions(spec, defaulted));
    } else {
        let keys = ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"];
        keys.iter().for_each(|key| spec.forbid(key, "unless `completionMode` is `Indexed`"));
    }
    pod::template(&spec.get("template"), &[]);
    let restart = spec.get("template.spec.restartPolicy");
    if !matches!(restart.str(), "Never" | "OnFailure") {
        restart.correct(
            REQUIRED,
            "A Job's pods must end: `restartPolicy` must be `Never` or `OnFailure`.",
            Some("Never"),
        );
    }
    if let Some(policy) = spec.given("podFailurePolicy") {
        if restart.str() == "OnFailure" {
            restart.correct(CONFLICT, "With a `podFailurePolicy`, `restartPolicy` must be `Never`.", Some("Never"));
        }
        spec.given("podReplacementPolicy").inspect(|replacement| replacement.among(&["Failed"]));
        policy.at_most_items("rules", 20);
        policy.items("rules").iter().for_each(|rule| failure_rule(rule, spec));
    }
}

fn indexed(spec: &Field, completions: Option<i64>) {
    let Some(count) = completions else { return spec.require(&["completions"]) };
    let huge = count > MANY && spec.has("backoffLimitPerIndex");
    if spec.int("parallelism").is_some_and(|parallel| parallel > 0) {
        spec.optional_number("parallelism", 0..=if huge { MANY / 10 } else { MANY });
    }
    if huge {
        spec.require(&["maxFailedIndexes"]);
    }
    if !spec.has("backoffLimitPerIndex") {
        spec.forbid("maxFailedIndexes", "without `backoffLimitPerIndex`");
    } else if spec.int("maxFailedIndexes").is_some_and(|failed| failed >= 0) {
        spec.optional_number("maxFailedIndexes", 0..=count.min(if huge { MANY / 10 } else { MANY }));
    }
    let Some(policy) = spec.given("successPolicy") else { return };
    policy.require(&["rules"]);
    policy.at_most_items("rules", 20);
    for rule in policy.items("rules") {
        if !rule.has("succeededIndexes") && !rule.has("succeededCount") {
            rule.report(REQUIRED, "A rule needs `succeededIndexes` or `succeededCount`.");
        }
        let listed = rule.given("succeededIndexes").and_then(|indexes| {
            count_indexes(indexes.str(), count).or_else(|| {
                indexes.report(FORMAT, format!("Write rising indexes below {count}, like 0,2-4."));
                None
            })
        });
        rule.optional_number("succeededCount", 0..=listed.unwrap_or(count));
    }
}

fn count_indexes(text: &str, completions: i64) -> Option<i64> {
    let (mut count, mut previous) = (0, -1);
    for interval in text.split(',').filter(|_| !text.is_empty()) {
        let (first, last) = match interval.split_once('-') {
            Some((first, last)) => decimal(first).zip(decimal(last)).filter(|(first, last)| first < last)?,
            None => decimal(interval).map(|only| (only, only))?,
        };
        if first <= previous || last >= completions {
            return None;
        }
        (count, previous) = (count + last - first + 1, last);
    }
    Some(count)
}

fn failure_rule(rule: &Field, spec: &Field) {
    if let Some(action) =
        rule.required("action").filter(|it| it.str() == "FailIndex" && !spec.has("backoffLimitPerIndex"))
    {
        action.report(CONFLICT, "`FailIndex` needs `backoffLimitPerIndex`.");
    }
    if rule.has("onExitCodes") == rule.filled("onPodConditions").is_some() {
        rule.report(REQUIRED, "A rule needs exactly one of `onExitCodes` and `onPodConditions`.");
    }
    rule.at_most_items("onPodConditions", 20);
    rule.items("onPodConditions").iter().for_each(|condition| condition.required_text("type", Syntax::QualifiedName));
    let Some(codes) = rule.given("onExitCodes") else { return };
    codes.require(&["operator", "values"]);
    codes.at_most_items("values", 255);
    let containers = || spec.list("template.spec.containers").iter().chain(spec.list("template.spec.initContainers"));
    if let Some(name) =
        codes.given("containerName").filter(|name| !containers().any(|own| own.text("name") == name.str()))
    {
        name.report(UNDECLARED, format!("The pod has no container named `{}`.", name.str()));
    }
    let values: Vec<_> = codes.list("values").iter().map(|code| code.as_i64().unwrap_or(0)).collect();
    if !values.is_sorted_by(|a, b| a < b) {
        codes.get("values").report(FORMAT, "List the exit codes in rising order, each once.");
    }
    if values.contains(&0) && codes.text("operator") == "In" {
        codes.get("values").report(RANGE, "Exit code 0 is a success, so it cannot be listed with `In`.");
    }
}
