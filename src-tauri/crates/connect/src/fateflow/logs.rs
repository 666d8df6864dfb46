//! The logs of a job's tasks and of its scheduler.

use qd_model::fate::flow::{Generation, LogSource, LogTail, TaskId};
use qd_model::from_value;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, Route};
use crate::{Error, Result};

const LENGTH: Route = Route { v1: "log/size", v2: "log/count" };
const LINES: Route = Route { v1: "log/cat", v2: "log/query" };

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    content: String,
}

impl Api {
    /// The last `lines` of a log.
    pub async fn log(&self, job: &str, source: &LogSource, lines: u32) -> Result<LogTail> {
        // 1.x has one error log for all of a party's tasks.
        let (v1, v2) = match (source.task.is_some(), source.errors_only) {
            (true, false) => ("componentInfo", "task_info"),
            (true, true) => ("partyError", "task_error"),
            (false, false) => ("jobSchedule", "schedule_info"),
            (false, true) => ("jobScheduleError", "schedule_error"),
        };
        let task = source.task.clone().unwrap_or_default();
        ensure_plain(&[job, &task.component, &task.party.role, &task.party.id])?;
        let mut parameters = self.task_parameters(job, &task);
        parameters["log_type"] = json!(if self.generation == Generation::V1 { v1 } else { v2 });

        let length = self.read(LENGTH, parameters.clone()).await?;
        let length = length.get("size").unwrap_or(&length).as_u64().unwrap_or_default();
        if length == 0 {
            return Ok(LogTail::default());
        }
        let earlier = length.saturating_sub(lines.into());
        (parameters["begin"], parameters["end"]) = (json!(earlier + 1), json!(length));
        let read: Vec<Line> = from_value(&self.read(LINES, parameters).await?);
        let text = read.into_iter().map(|line| line.content).collect::<Vec<_>>().join("\n");
        Ok(LogTail { text: text.trim_end().to_owned(), earlier_lines: earlier.try_into().unwrap_or(u32::MAX) })
    }

    /// How a call names a task.
    pub fn task_parameters(&self, job: &str, TaskId { component, party }: &TaskId) -> Value {
        let component_key = if self.generation == Generation::V1 { "component_name" } else { "task_name" };
        json!({"job_id": job, "role": party.role, "party_id": party.id, component_key: component})
    }
}

/// FATE-Flow puts these names into a shell command unquoted, and another party may have chosen them.
fn ensure_plain(names: &[&str]) -> Result<()> {
    let is_plain = |name: &str| !name.contains("..") && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    match names.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(Error::invalid(format!(
            "FATE-Flow cannot safely read a log for `{name}`: names may hold only letters, digits, `_`, `-` and `.`."
        ))),
        None => Ok(()),
    }
}
