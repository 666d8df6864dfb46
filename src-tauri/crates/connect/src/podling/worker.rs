//! Logs, which only the worker has. It is asked at the address that it registered, and never gets the master's token.

use qd_model::podling::reply::{LogReply, Logs, Placement};
use qd_model::podling::{NODE, Node, TASK, without_stream_headers};
use qd_model::{Stated, from_value};
use reqwest::Method;

use super::master::{Master, parse_reply, route};
use crate::http::Http;
use crate::{Error, ErrorCode, Result, Timing};

pub(super) async fn logs(
    master: &Master,
    kind: &str,
    id: &str,
    container: &str,
    lines: u32,
    timing: Timing,
) -> Result<String> {
    let Placement { node_id, .. } = from_value(&master.get(kind, id).await?);
    let node = node_id.stated().ok_or_else(|| Error::failed("It was never placed on a node, so it has no logs."))?;
    let node: Node = from_value(&master.get(NODE, node).await?);
    let address = node.address();
    // Anyone may register a node, so its name must not be able to choose the path that we ask for.
    if !node.hostname.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._:".contains(letter)) {
        return Err(Error::failed(format!("The node registered as `{address}`, which is not an address.")));
    }
    let worker = Http::new("A Podling worker", &format!("http://{address}"), timing)?;
    let request = worker.request(Method::GET, &["api", "v1", route(kind), id, "logs"]).query(&[("tail", lines)]);
    let request = request.query((!container.is_empty()).then_some(("container", container)).as_slice());
    let reply = worker.send(request).await.map_err(|cause| match cause.code {
        ErrorCode::Unreachable => Error::failed(format!(
            "Only the worker has the logs, and it cannot be reached from here at {address}. That is the address it \
             registered, which may hold only on the master's own network."
        ))
        .with_source(cause),
        _ => cause,
    })?;
    let body = parse_reply(&reply).map_err(|cause| {
        let why = if kind == TASK {
            "A worker can almost never give a task's logs"
        } else {
            "A pod has logs only while it runs"
        };
        Error::failed(format!("{why}. {}", cause.message)).with_source(cause)
    })?;
    Ok(from_value::<LogReply>(&body).logs.map(as_text).unwrap_or_default())
}

/// Where a pod has several containers, each log gets a heading.
fn as_text(logs: Logs) -> String {
    let containers: Vec<_> = match &logs {
        Logs::Task(log) => return without_stream_headers(log),
        Logs::Pod(logs) => logs.iter().map(|(name, log)| (name, without_stream_headers(log))).collect(),
    };
    match &containers[..] {
        [(_, only)] => only.clone(),
        several => several.iter().map(|(name, log)| format!("── {name} ──\n{}\n", log.trim_end())).collect(),
    }
}
