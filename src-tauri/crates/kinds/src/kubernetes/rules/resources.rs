//! Requests and limits.

use std::collections::HashSet;

use qd_manifest::{Edit, Json};
use qd_model::Quantity;
use qd_spec::validate::fixes::{closest, quoted};

use super::pod_context::PodContext;
use super::syntax::Syntax;
use super::{Field, ODD_UNIT, OVER_LIMIT, RANGE, REQUIRED, UNDECLARED, UNSUPPORTED};
use crate::kubernetes::rules::pod_context::is_sidecar;

const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const HUGE_PAGES: &str = "hugepages-";
/// The objects that a quota counts by a name without a domain.
pub(crate) const COUNTED: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

pub(crate) fn of_container(container: &Field, pod: &PodContext) {
    let Some(resources) = container.given("resources") else { return };
    requirements(&resources);
    let mut seen = HashSet::new();
    for claim in resources.items("claims") {
        claim.optional_text("request", Syntax::Label);
        let Some(name) = claim.required("name") else { continue };
        let whole = seen.contains(&(name.str(), ""))
            || claim.stated("request").is_none() && seen.iter().any(|(own, _)| *own == name.str());
        if whole || !seen.insert((name.str(), claim.text_or("request", ""))) {
            name.report(super::DUPLICATE, format!("The claim `{}` is used twice.", name.str()));
        }
        if !pod.spec.list("resourceClaims").iter().any(|own| own.text("name") == name.str()) {
            name.report(UNDECLARED, format!("The pod has no entry `{}` in `resourceClaims`.", name.str()));
        }
    }
}

pub(crate) fn of_pod(pod: &PodContext) {
    overhead(&pod.spec.get("overhead"));
    let Some(resources) = pod.spec.given("resources") else { return };
    resources.forbid("claims", "for a whole pod");
    requirements(&resources);
    for (name, field) in [resources.pairs("requests"), resources.pairs("limits")].concat() {
        if !matches!(name, "cpu" | "memory") && !name.starts_with(HUGE_PAGES) {
            field.report(UNSUPPORTED, "A whole pod can only be given `cpu`, `memory` and huge pages.");
        }
    }
    let requests = resources.pairs("requests");
    // A pod with only a limit requests what its containers do.
    let implied = resources
        .pairs("limits")
        .into_iter()
        .filter(|(name, _)| !pod.is_template && resources.at("requests").get(name).is_none());
    for (name, field) in requests.into_iter().chain(implied) {
        if millis(&field).is_some_and(|amount| amount < requested(pod, name)) {
            field.report(OVER_LIMIT, format!("The containers together request more `{name}` than this."));
        }
    }
    for (name, limit) in pod.spec.items("containers").iter().flat_map(|container| container.pairs("resources.limits")) {
        let most = resources.get("limits").key(name);
        if !most.is_null() && millis(&limit) > millis(&most) {
            limit.report(OVER_LIMIT, format!("This is more than the whole pod's limit of {}.", most.shown("")));
        }
    }
}

/// The most that the containers request at any one time.
fn requested(pod: &PodContext, name: &str) -> i128 {
    let own = |container: &Field| {
        let (request, limit) = (&container.at("resources.requests")[name], &container.at("resources.limits")[name]);
        millis(if request.is_null() && !pod.is_template { limit } else { request }).unwrap_or(0)
    };
    let (mut sidecars, mut peak) = (0_i128, 0);
    for container in pod.spec.items("initContainers") {
        peak = peak.max(sidecars.saturating_add(own(&container)));
        if is_sidecar(&container) {
            sidecars = sidecars.saturating_add(own(&container));
        }
    }
    peak.max(pod.spec.items("containers").iter().map(own).fold(sidecars, i128::saturating_add))
}

/// As the server keeps an amount: rounded up to thousandths. An empty one is zero.
pub(crate) fn millis(amount: &serde_json::Value) -> Option<i128> {
    let nanos = if amount.is_null() { 0 } else { Quantity::from_json(amount).ok()?.nanos() };
    Some(nanos / 1_000_000 + (nanos % 1_000_000).signum())
}

fn requirements(resources: &Field) {
    let (requests, limits) = (resources.pairs("requests"), resources.pairs("limits"));
    let all = || requests.iter().chain(&limits);
    all().for_each(|(name, amount)| entry(name, amount));
    for (name, request) in &requests {
        let exclusive = is_exclusive(name);
        match limits.iter().find(|(own, _)| own == name) {
            None if exclusive => {
                let message = format!("`{name}` cannot be shared, so it needs a limit equal to its request.");
                resources.get("limits").key(name).correct(REQUIRED, message, Some(request.value.clone()));
            }
            Some((_, limit)) => match millis(request).zip(millis(limit)) {
                Some((wanted, most)) if exclusive && wanted != most => {
                    let message = format!("`{name}` cannot be shared, so its request must equal its limit.");
                    request.correct(OVER_LIMIT, message, Some(limit.value.clone()));
                }
                Some((wanted, most)) if wanted > most => {
                    let (wanted, most) = (request.shown(""), limit.shown(""));
                    request.report(OVER_LIMIT, format!("The request of {wanted} is more than the limit of {most}."));
                }
                _ => {}
            },
            None => {}
        }
    }
    huge_pages(resources, &all().map(|(name, _)| *name).collect::<Vec<_>>());
}

/// What a runtime itself takes for each pod.
pub(crate) fn overhead(amounts: &Field) {
    let names: Vec<_> = amounts.value.entries("").map(|(name, _)| name).collect();
    names.iter().for_each(|name| entry(name, &amounts.key(name)));
    huge_pages(amounts, &names);
}

fn huge_pages(holder: &Field, names: &[&str]) {
    if names.iter().any(|name| name.starts_with(HUGE_PAGES)) && !names.contains(&"cpu") && !names.contains(&"memory") {
        holder.report(REQUIRED, "Huge pages need a `cpu` or `memory` amount beside them.");
    }
}

/// Whether it is someone else's resource, such as `nvidia.com/gpu`.
pub(crate) fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.")
}

/// Whether it cannot be overcommitted.
pub(crate) fn is_exclusive(name: &str) -> bool {
    is_extended(name) || name.starts_with(HUGE_PAGES)
}

/// Whether Kubernetes knows the name without a domain, in a container, a quota or a limit range.
pub(crate) fn is_standard(name: &str) -> bool {
    let requested = name.strip_prefix("requests.").unwrap_or(name);
    STANDARD.contains(&name.strip_prefix("limits.").unwrap_or(requested))
        || requested == "storage"
        || requested.starts_with(HUGE_PAGES)
        || COUNTED.contains(&name)
}

pub(crate) fn above_zero(amount: &Field) {
    if Quantity::stated(amount).is_some_and(|size| size <= Quantity::ZERO) {
        amount.report(RANGE, format!("{} must be more than zero.", amount.name()));
    }
}

/// Checks that a container can have the resource `name`, which is the field's key or its text.
pub(crate) fn container_resource(name: &str, field: &Field) {
    let known = match name.contains('/') {
        true => is_extended(name) || name.contains("kubernetes.io/"),
        false => STANDARD.contains(&name) || name.starts_with(HUGE_PAGES),
    };
    if !known || !Syntax::QualifiedName.holds(name) {
        let advice = "Use `cpu`, `memory`, `ephemeral-storage`, or a name with a domain such as `nvidia.com/gpu`";
        let message = format!("{} is not a resource. {advice}.", quoted(name));
        let meant = closest(name, STANDARD).or((name == "mem").then_some("memory"));
        if field.str() == name {
            return field.correct(UNSUPPORTED, message, meant);
        }
        let mut finding = field.report(UNSUPPORTED, message);
        if let Some(meant) = meant {
            finding.with_fix(format!("Rename to {meant}"), [Edit::Rename { path: field.path(), key: meant.into() }]);
        }
    }
}

fn entry(name: &str, amount: &Field) {
    container_resource(name, amount);
    let Some(millis) = millis(amount) else { return };
    let page = name.strip_prefix(HUGE_PAGES).map(|size| size.parse::<Quantity>().ok().filter(|size| size.is_whole()));
    let units = i128::from(Quantity::stated(amount).unwrap_or_default().units());
    if millis < 0 {
        amount.report(RANGE, "An amount cannot be negative.");
    } else if is_extended(name) && millis % 1000 != 0 {
        amount.report(RANGE, format!("`{name}` comes in whole units only."));
    } else if page
        .is_some_and(|size| size.is_none_or(|size| size.units() <= 0 || units % i128::from(size.units()) != 0))
    {
        amount.report(RANGE, "The amount must be a whole number of pages.");
    } else if name == "cpu" {
        odd_cpu(amount);
    } else if STANDARD.contains(&name) {
        odd_bytes(amount);
    }
}

fn odd_cpu(amount: &Field) {
    let text = amount.shown("");
    let cores = Quantity::stated(amount).unwrap_or_default().units();
    let number = text.trim_end_matches(char::is_alphabetic);
    if cores >= 1000 || cores >= 100 && cores % 50 == 0 {
        let meant = matches!(&text[number.len()..], "" | "M" | "Mi").then(|| format!("{number}m"));
        amount.correct(
            ODD_UNIT,
            format!("`{text}` means {cores} whole cores. Thousandths of a core are written 500m."),
            meant,
        );
    }
}

pub(crate) fn odd_bytes(amount: &Field) {
    let text = amount.shown("");
    match (text.strip_suffix('m'), Quantity::stated(amount).map(Quantity::units)) {
        // The server itself writes an amount such as 1.1Gi in thousandths.
        (Some(number), Some(1..1_000_000)) => {
            let message = format!("`{text}` means thousandths of a byte. Mebibytes are written `Mi`.");
            amount.correct(ODD_UNIT, message, Some(format!("{number}Mi")));
        }
        (None, Some(bytes @ 1..100_000)) if !text.ends_with(char::is_alphabetic) => {
            let meant = format!("{text}{}", if bytes < 32 { "Gi" } else { "Mi" });
            amount.correct(ODD_UNIT, format!("With no unit, `{text}` means that many bytes."), Some(meant));
        }
        _ => {}
    }
}
