//! Cells that several kinds show.

use qd_model::podling::{Strings, parse_time};
use qd_model::{Cell, Health};

/// A word that we do not know is shown as it is.
pub(super) fn status(word: &str) -> Cell {
    let health = match word {
        "running" | "online" | "healthy" => Health::Healthy,
        "pending" | "scheduled" | "waiting" => Health::Working,
        "failed" | "offline" | "unhealthy" => Health::Failing,
        "succeeded" | "completed" | "terminated" => Health::Neutral,
        _ => Health::Warning,
    };
    Cell::status(health, if word.is_empty() { "(none)" } else { word })
}

pub(super) fn pairs(map: &Strings) -> impl Iterator<Item = String> {
    map.iter().map(|(key, value)| format!("{key}={value}"))
}

pub(super) fn time(text: &str) -> Cell {
    // The master writes the year 1 for a time that is not set.
    Cell::time(parse_time(text).filter(|seconds| *seconds > 0))
}
