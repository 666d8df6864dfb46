//! A warning, and the list that the checks add to.

use qd_model::Health;
use serde::Serialize;
use specta::Type;

use crate::fleet::text::some_of;

/// Something about a preview that is likely to surprise, or that it leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct FleetNote {
    pub id: String,
    /// `Failing` where replicas are lost, and `Neutral` for what the preview leaves out.
    pub health: Health,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Warnings(pub Vec<FleetNote>);

impl Warnings {
    pub fn add(&mut self, health: Health, id: &str, message: impl Into<String>) {
        self.0.push(FleetNote { id: id.to_owned(), health, message: message.into() });
    }

    pub fn warn(&mut self, id: &str, message: impl Into<String>) {
        self.add(Health::Warning, id, message);
    }

    /// Warns if there are any such clusters; `message` gets their names.
    pub fn warn_of<'n>(
        &mut self,
        id: &str,
        clusters: impl Iterator<Item = &'n String>,
        message: impl Fn(String) -> String,
    ) {
        if let Some(names) = some_of(clusters) {
            self.warn(id, message(names));
        }
    }
}
