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
    pod.spec.pairs("overhead").iter().for_each(|(name, amount)| entry(name, amount));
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
fn millis(amount: &serde_json::Value) -> Option<i128> {
    let nanos = if amount.is_null() { 0 } else { Quantity::from_json(amount).ok()?.nanos() };
    Some(nanos / 1_000_000 + (nanos % 1_000_000).signum())
}

fn requirements(resources: &Field) {
    let (requests, limits) = (resources.pairs("requests"), resources.pairs("limits"));
    let all = || requests.iter().chain(&limits);
    all().for_each(|(name, amount)| entry(name, amount));
    for (name, request) in &requests {
        let exclusive = is_extended(name) || name.starts_with(HUGE_PAGES);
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
    if all().any(|(name, _)| name.starts_with(HUGE_PAGES)) && !all().any(|(name, _)| matches!(*name, "cpu" | "memory"))
    {
        resources.report(REQUIRED, "Huge pages need a `cpu` or `memory` amount beside them.");
    }
}

fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn entry(name: &str, amount: &Field) {
    let known = match name.contains('/') {
        true => !is_extended(name) || !name.starts_with("requests."),
        false => STANDARD.contains(&name) || name.starts_with(HUGE_PAGES),
    };
    if !known || !Syntax::QualifiedName.holds(name) {
        let advice = "Use `cpu`, `memory`, `ephemeral-storage`, or a name with a domain such as `nvidia.com/gpu`";
        let mut finding = amount.report(UNSUPPORTED, format!("{} is not a resource. {advice}.", quoted(name)));
        if let Some(meant) = closest(name, STANDARD).or((name == "mem").then_some("memory")) {
            finding.with_fix(format!("Rename to {meant}"), [Edit::Rename { path: amount.path(), key: meant.into() }]);
        }
    }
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
