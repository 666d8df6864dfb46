//! Follows a party's logs by polling. The service's WebSocket floods its reader with empty frames, so it is not used.
//!
//! Each container is asked apart. Asked together they would share one starting time, and fail if one had not started.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use futures::stream::{self, StreamExt};
use qd_model::Key;
use qd_model::fate::CLUSTER;
use reqwest::Method;

use super::api::Api;
use super::log_cursor::LogCursor;
use super::records::Records;
use crate::http::CALM_ROUNDS;
use crate::{LogLine, LogRound, LogRounds, LogStart, Result};

/// A container that has been quiet for a while is asked only in one round of this many.
const QUIET_STRIDE: u32 = 3;
const GAP: &str = "[Quarterdeck] Lines may be missing here: the pod was replaced or removed, or its log was rotated.";

pub(super) struct PartyLogs {
    records: Arc<Records>,
    key: Key,
    /// All containers if absent.
    chosen: Option<String>,
    previous: bool,
    containers: BTreeMap<String, ContainerLog>,
}

#[derive(Default)]
struct ContainerLog {
    cursor: LogCursor,
    /// Rounds since it last had a new line.
    quiet: u32,
}

/// One container of one cluster.
struct Address<'a> {
    api: &'a Api,
    cluster: &'a str,
    container: &'a str,
}

impl PartyLogs {
    pub fn new(records: Arc<Records>, key: Key, chosen: Option<String>, previous: bool) -> Self {
        Self { records, key, chosen, previous, containers: BTreeMap::new() }
    }

    pub fn rounds(self, every: Duration) -> LogRounds {
        let count = if self.previous { 1 } else { usize::MAX };
        let rounds = stream::unfold((self, Duration::ZERO), move |(mut logs, pause)| async move {
            tokio::time::sleep(pause).await;
            let round = logs.round().await;
            let pause = if round.is_ok() { every } else { every * QUIET_STRIDE };
            Some((round, (logs, pause)))
        });
        rounds.take(count).boxed()
    }

    async fn round(&mut self) -> Result<LogRound> {
        // Read in each round, since an update may bring new passwords to hide.
        let cluster = self.records.cluster(&self.key).await?;
        let containers = match self.records.inspect(&cluster).await {
            Ok(inspection) => inspection.containers(),
            Err(cause) if self.containers.is_empty() => return Err(cause),
            Err(_) => self.containers.keys().cloned().collect(),
        };
        for name in containers.iter().filter(|name| self.chosen.as_ref().is_none_or(|chosen| chosen == *name)) {
            self.containers.entry(name.clone()).or_default();
        }
        let (api, spec, previous) = (&self.records.api, cluster.spec().value, self.previous);
        let mut reads = Vec::new();
        for (container, log) in &mut self.containers {
            log.quiet += 1;
            if log.quiet <= CALM_ROUNDS || log.quiet.is_multiple_of(QUIET_STRIDE) {
                let address = Address { api, cluster: &cluster.uuid, container };
                reads.push(async move { (container.clone(), log.read(address, previous).await) });
            }
        }
        let mut lines = join_all(reads).await;
        for (_, read) in &mut lines {
            if let Ok(read) = read {
                hide_passwords(read, &spec);
            }
        }
        Ok(LogRound { containers, lines })
    }
}

fn hide_passwords(lines: &mut [LogLine], spec: &serde_json::Value) {
    let redacted = qd_model::redactor(CLUSTER, spec);
    for line in lines {
        line.text = redacted(&line.text);
    }
}

impl ContainerLog {
    async fn read(&mut self, address: Address<'_>, previous: bool) -> Result<Vec<LogLine>> {
        let start = self.cursor.start();
        let reading = address.read(start, previous).await?;
        let mut lines = Vec::new();
        if !self.cursor.is_continued_by(&reading) {
            // After a restart, the last words of the run before are in the previous container's log.
            match address.read(start, true).await {
                Ok(earlier) if self.cursor.is_continued_by(&earlier) => lines = self.cursor.advance(earlier),
                _ => lines.push(LogLine { time: self.cursor.time(), text: GAP.to_owned() }),
            }
        }
        lines.extend(self.cursor.advance(reading));
        if !lines.is_empty() {
            self.quiet = 0;
        }
        Ok(lines)
    }
}

impl Address<'_> {
    async fn read(&self, start: LogStart, previous: bool) -> Result<Vec<LogLine>> {
        let (from, value) = match start {
            LogStart::Tail(lines) => ("tail", lines.to_string()),
            LogStart::Since(time) => ("since-time", time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()),
        };
        let previous = if previous { "true" } else { "false" };
        let query = [("container", self.container), ("timestamps", "true"), ("previous", previous), (from, &value)];
        let log = self.api.call(Method::GET, &["log", self.cluster], &|request| request.query(&query)).await?;
        Ok(log.as_str().unwrap_or_default().lines().map(LogLine::stamped).collect())
    }
}
