//! What the window remembers (the theme, chosen columns, the last place), and where it starts.

use std::collections::BTreeMap;

use qd_spec::ConnectionId;
use serde::Serialize;
use specta::Type;

use crate::sample::SAMPLE;
use crate::{Console, Result};

const STORED: &str = "window/";

#[derive(Clone, Debug, Serialize, Type)]
pub struct Start {
    /// Named on the command line; it wins over the last place.
    pub requested: Option<ConnectionId>,
    /// Where a first run opens instead of the home page.
    pub fallback: Option<ConnectionId>,
    pub preferences: BTreeMap<String, String>,
    pub warning: Option<String>,
}

impl Console {
    pub fn start(&self, requested: Option<ConnectionId>) -> Result<Start> {
        let damaged = self.database.set_aside.as_ref().map(|file| file.display());
        Ok(Start {
            requested,
            fallback: self.profiles().iter().all(|profile| profile.id == SAMPLE).then(|| SAMPLE.into()),
            preferences: self.database.settings(STORED)?.into_iter().collect(),
            warning: damaged
                .map(|file| format!("The stored settings, drafts and history were damaged. They are kept in {file}.")),
        })
    }

    pub fn set_preference(&self, name: &str, value: &str) -> Result<()> {
        self.database.put_setting(&format!("{STORED}{name}"), &value)
    }
}
