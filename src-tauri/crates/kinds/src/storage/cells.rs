//! Cells that both kinds show.

use qd_model::kubernetes::NODE;
use qd_model::storage::Driver;
use qd_model::{Cell, Snapshot};

/// A link where the host is a known node, and otherwise plain text.
pub(super) fn host(name: &str, snapshot: &Snapshot) -> Cell {
    if let Ok(Some(_)) = snapshot.look_up(NODE, "", name) { Cell::named(NODE, "", name) } else { Cell::text(name) }
}

pub(super) fn driver(driver: Option<Driver>) -> Cell {
    text(driver.map(Driver::title))
}

pub(super) fn yes_no(flag: Option<bool>) -> Cell {
    text(flag.map(|flag| if flag { "Yes" } else { "No" }))
}

pub(super) fn text(text: Option<&str>) -> Cell {
    Cell::text(text.unwrap_or_default())
}

/// The stated image, or else the driver's default.
pub(super) fn image(stated: Option<&str>, driver: Option<Driver>) -> Cell {
    text(stated.or(driver.map(Driver::default_image)))
}
