//! Adding a FATE-Flow service, and the actions on its jobs.

use qd_connect::http::Http;
use qd_connect::{Secret, Target};
use qd_model::fate::STOP;
use qd_model::fate::flow::RERUN;
use qd_model::{ConnectionId, Reference};
use qd_spec::plan::Intent;
use serde::Deserialize;
use serde_json::Value;
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::{Connections, Profile};
use crate::{Error, Result};

/// The values of the form that adds a FATE-Flow service.
#[derive(Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FateFlowLogin {
    pub name: String,
    pub address: String,
    /// Empty unless the service has client authentication on.
    pub app_id: String,
    pub secret: String,
}

/// What can be done to a job.
#[derive(Clone, Copy, Deserialize, Type)]
#[serde(rename = "FlowJobAction", rename_all = "camelCase")]
pub enum JobAction {
    Stop,
    Rerun,
}

/// Adds a FATE-Flow service, if it answers. Adding it again replaces its secret.
pub async fn add_fate_flow(connections: &Connections, login: FateFlowLogin) -> Result<ConnectionId> {
    let url = Http::address(&login.address)?;
    let (app_id, secret) = (login.app_id.trim(), login.secret.trim());
    if app_id.is_empty() != secret.is_empty() {
        return Err(Error::invalid("Give both the app id and its secret, or neither."));
    }
    let name = match login.name.trim() {
        "" => format!("FATE-Flow {}", url.host_str().unwrap_or_default()),
        given => given.to_owned(),
    };
    let target = Target::FateFlow { url: url.to_string(), app_id: app_id.to_owned() };
    let credential = (!secret.is_empty()).then(|| Secret::new(secret));
    connections.add_with_credential(Profile::new(name, url.as_str(), target), credential).await
}

/// Proposes to stop or rerun a job.
pub async fn propose_job_action(changes: &Changes, job: Reference, action: JobAction) -> Result<Review> {
    let (name, title) = match action {
        JobAction::Stop => (STOP, format!("Stop job {}", job.key)),
        JobAction::Rerun => (RERUN, format!("Rerun job {}", job.key)),
    };
    let Reference { connection, kind, key } = job;
    let intent = Intent::Action { connection, kind, key: Some(key), name: name.to_owned(), arguments: Value::Null };
    changes.propose_titled(title, vec![intent]).await
}
