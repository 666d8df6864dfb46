//! LimitRanges.

use std::collections::{BTreeSet, HashSet};

use qd_manifest::Json;
use qd_spec::validate::fixes::quoted;

use super::resources::{self, millis};
use super::syntax::Syntax;
use super::{Field, OVER_LIMIT, RANGE, REQUIRED, UNSUPPORTED};

/// From the amount that must be smallest to the one that must be largest.
const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];
const RATIO: &str = "maxLimitRequestRatio";

pub(crate) fn check(range: &Field) {
    let mut types = HashSet::new();
    for limit in range.items("spec.limits") {
        let Some(kind) = limit.required("type") else { continue };
        kind.unique_text(&mut types);
        match kind.str() {
            "Container" => {}
            "Pod" => {
                let stated = ["default", "defaultRequest"].into_iter().filter(|key| !limit.pairs(key).is_empty());
                stated.for_each(|key| limit.forbid(key, "for a whole pod, only for the type `Container`"));
            }
            "PersistentVolumeClaim" if ["min", "max"].iter().any(|key| limit.at(key).get("storage").is_some()) => {}
            "PersistentVolumeClaim" => {
                drop(limit.report(REQUIRED, "A limit on claims needs a `min` or `max` `storage`."))
            }
            own if own.contains('/') => kind.is(Syntax::QualifiedName),
            _ => kind.among(&["Container", "Pod", "PersistentVolumeClaim"]),
        }
        let mut names = BTreeSet::new();
        for (name, amount) in BOUNDS.iter().chain([&RATIO]).flat_map(|key| limit.pairs(key)) {
            names.insert(name);
            if matches!(kind.str(), "Container" | "Pod") {
                resources::container_resource(name, &amount);
            } else if !Syntax::QualifiedName.holds(name) || !name.contains('/') && !resources::is_standard(name) {
                amount.report(UNSUPPORTED, format!("{} is not a resource.", quoted(name)));
            }
        }
        names.into_iter().for_each(|name| amounts(&limit, name));
    }
}

fn amounts<'a>(limit: &Field<'a>, name: &'a str) {
    let amount = |key: &'a str| Some((key, limit.get(key).key(name), millis(limit.at(key).get(name)?)?));
    let stated: Vec<_> = BOUNDS.into_iter().filter_map(amount).collect();
    for [(key, field, low), (next, bound, high)] in stated.array_windows() {
        // The server blames a default, and not the `min` that it is below.
        if low > high && *key == "min" && *next != "max" {
            bound.report(OVER_LIMIT, format!("`{next}` cannot be less than `min`, which is {}.", field.shown("")));
        } else if low > high {
            field.report(OVER_LIMIT, format!("`{key}` cannot be more than `{next}`, which is {}.", bound.shown("")));
        }
    }
    // A container's `default` is its `max` unless it is stated.
    let default = amount("default").or_else(|| amount("max").filter(|_| limit.text("type") == "Container"));
    if let Some(((_, field, request), (_, _, default))) = amount("defaultRequest").zip(default)
        && request < default
        && resources::is_exclusive(name)
    {
        field.report(OVER_LIMIT, format!("{} cannot be shared, so its request must equal its limit.", quoted(name)));
    }
    let Some((_, field, ratio)) = amount(RATIO) else { return };
    let bounds = amount("min").zip(amount("max"));
    if ratio < 1000 {
        field.report(RANGE, "The ratio of limit to request is 1 or more.");
    } else if bounds.is_some_and(|((.., min), (.., max))| ratio as f64 / 1000.0 > max as f64 / min as f64) {
        field.report(RANGE, "The ratio cannot be more than `max` divided by `min`.");
    }
}
