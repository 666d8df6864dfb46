//! Admission webhooks and APIServices: the servers that the API server calls.

use std::collections::HashSet;

use qd_manifest::Json;
use qd_spec::validate::fixes::quoted;

use super::selectors::label_selector;
use super::syntax::{PORTS, Syntax};
use super::{CONFLICT, FORMAT, Field, REQUIRED, UNSUPPORTED, metadata};

/// A validating or a mutating webhook configuration.
pub(crate) fn configuration(configuration: &Field) {
    let hooks = configuration.items("webhooks");
    Field::distinct_names(&hooks, Syntax::Subdomain);
    for hook in hooks {
        if let Some(name) = hook.filled("name").filter(|name| name.str().split('.').count() < 3) {
            name.report(FORMAT, "A webhook's name has at least three parts, like check.example.com.");
        }
        hook.items("rules").iter().for_each(rule);
        hook.required_choice("sideEffects", &["None", "NoneOnDryRun"]);
        hook.given_choice("failurePolicy", &["Fail", "Ignore"]);
        hook.given_choice("matchPolicy", &["Equivalent", "Exact"]);
        hook.given_choice("reinvocationPolicy", &["Never", "IfNeeded"]);
        hook.optional_number("timeoutSeconds", 1..=30);
        label_selector(&hook, "namespaceSelector");
        label_selector(&hook, "objectSelector");
        client(&hook);
        review_versions(&hook, "admissionReviewVersions");
        hook.at_most_items("matchConditions", 64);
        let conditions = hook.items("matchConditions");
        Field::distinct_names(&conditions, Syntax::QualifiedName);
        for condition in conditions.iter().filter(|it| it.text("expression").trim().is_empty()) {
            condition.get("expression").report(REQUIRED, "`expression` is required.");
        }
    }
}

fn rule(rule: &Field) {
    for key in ["operations", "apiGroups", "apiVersions"] {
        if let Some(list) = rule.required(key).filter(|it| it.list("").len() > 1 && it.texts("").any(|it| it == "*")) {
            list.report(CONFLICT, "`*` covers everything, so it must be the only item.");
        }
    }
    rule.items("operations").iter().for_each(|it| it.among(&["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]));
    rule.given_choice("scope", &["Cluster", "Namespaced", "*"]);
    rule.require(&["resources"]);
    let resources = rule.items("resources");
    for empty in rule.items("apiVersions").iter().chain(&resources).filter(|item| item.str().is_empty()) {
        empty.report(REQUIRED, format!("An item of {} cannot be empty.", empty.name()));
    }
    let overlaps = |item: &Field, wildcard: &str| {
        item.report(CONFLICT, format!("{} covers this already.", quoted(wildcard)));
    };
    // The server notices only a wildcard that comes before what it covers.
    let mut earlier = HashSet::new();
    for item in &resources {
        let (resource, part) = item.str().split_once('/').unwrap_or_default();
        let wildcards = [format!("{resource}/*"), format!("*/{part}")];
        if item.str() == "*/*" && resources.len() > 1 {
            item.report(CONFLICT, "`*/*` covers everything, so it must be the only item.");
        } else if let Some(wildcard) = wildcards.iter().find(|it| item.str().contains('/') && earlier.contains(&***it))
        {
            overlaps(item, wildcard);
        }
        earlier.insert(item.str());
    }
    let last_whole = resources.iter().rfind(|item| !item.str().is_empty() && !item.str().contains('/'));
    last_whole.filter(|item| item.str() != "*" && earlier.contains("*")).inspect(|item| overlaps(item, "*"));
}

/// The `clientConfig` of an admission or conversion webhook.
pub(super) fn client(hook: &Field) {
    for (kind, target) in hook.get("clientConfig").one_of(&["url", "service"]) {
        if kind == "url" {
            url(&target);
            continue;
        }
        service(&target);
        let is_path = |path: &str| {
            let steps = path.strip_prefix('/').map(|rest| rest.strip_suffix('/').unwrap_or(rest));
            path == "/" || steps.is_some_and(|steps| steps.split('/').all(|step| Syntax::Subdomain.holds(step)))
        };
        if let Some(path) = target.filled("path").filter(|path| !is_path(path.str())) {
            let message = "Write the path like /validate-pods, with lower-case letters, digits, `-` and `.`.";
            path.correct(FORMAT, message, Some(format!("/{}", path.str())).filter(|meant| is_path(meant)));
        }
    }
}

fn service(service: &Field) {
    service.require(&["name", "namespace"]);
    service.optional_number("port", PORTS);
}

fn url(url: &Field) {
    let (scheme, rest) = url.str().split_once("://").unwrap_or_default();
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let host = rest.split('/').next().unwrap_or_default();
    let port = host.rsplit(']').next().and_then(|rest| rest.rsplit_once(':')).map_or("", |(_, port)| port);
    if host.contains('@') || !query.is_empty() || !fragment.is_empty() {
        url.report(FORMAT, "The URL cannot hold a user, a query or a fragment.");
    } else if !scheme.eq_ignore_ascii_case("https")
        || host.is_empty()
        || host.contains(' ')
        || !port.bytes().all(|byte| byte.is_ascii_digit())
    {
        url.report(FORMAT, "Write the URL like https://hooks.example.com/check. Only `https` is allowed.");
    }
}

/// The versions of the review object that a webhook understands.
pub(super) fn review_versions<'a>(hook: &Field<'a>, key: &'a str) {
    let Some(versions) = hook.required(key) else { return };
    hook.each(key, Syntax::ServiceName);
    let mut seen = HashSet::new();
    hook.items(key).iter().for_each(|version| version.unique_text(&mut seen));
    if !seen.contains("v1") && !seen.contains("v1beta1") {
        versions.report(UNSUPPORTED, format!("{} must include `v1` or `v1beta1`.", versions.name()));
    }
}

pub(crate) fn api_service(api: &Field) {
    let spec = api.get("spec");
    spec.required_text("version", Syntax::ServiceName);
    if spec.text("version") != "v1" {
        spec.require(&["group"]);
    }
    spec.optional_text("group", Syntax::Subdomain);
    let name = format!("{}.{}", spec.text("version"), spec.text("group"));
    metadata::fixed_name(api, name, "the version and the group");
    spec.get("groupPriorityMinimum").within(1..=20_000);
    spec.get("versionPriority").within(1..=1000);
    let skips_check = spec.given("insecureSkipTLSVerify").filter(|flag| flag.flag(""));
    match spec.given("service") {
        Some(target) => {
            service(&target);
            spec.filled("caBundle").and(skips_check).inspect(|flag| flag.refuse("together with `caBundle`"));
        }
        None => spec.filled("caBundle").iter().chain(&skips_check).for_each(|it| it.refuse("without a `service`")),
    }
}
