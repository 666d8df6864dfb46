//! The API server's own record of requests for deprecated APIs.

use qd_model::kubernetes::version::Minor;

use super::api::{Api, Call};
use crate::{DeprecatedRequest, Error, Result};

const METRIC: &str = "apiserver_requested_deprecated_apis{";

pub(super) async fn requests(api: &Api) -> Result<Vec<DeprecatedRequest>> {
    let bytes = api.send_with_retries(&Call::get("/metrics").accepting("text/plain")).await?.bytes().await?;
    requests_in(&String::from_utf8_lossy(&bytes))
}

fn requests_in(metrics: &str) -> Result<Vec<DeprecatedRequest>> {
    // The metric is absent until there is such a request, so another one must show that this is the server's page.
    if !metrics.lines().any(|line| line.starts_with("apiserver_")) {
        return Err(Error::failed("What answers at /metrics is not the API server."));
    }
    let samples = metrics.lines().filter_map(|line| line.strip_prefix(METRIC)?.split_once('}'));
    let mut all: Vec<_> = samples.filter(|(_, value)| value.trim() != "0").map(|(labels, _)| request(labels)).collect();
    // Each subresource has a sample of its own.
    all.sort();
    all.dedup();
    Ok(all)
}

/// The labels hold names of groups, versions and resources, so none has a comma or an escape.
fn request(labels: &str) -> DeprecatedRequest {
    let label = |name: &str| {
        let found = labels.split(',').filter_map(|pair| pair.split_once('=')).find(|(own, _)| *own == name);
        found.map_or("", |(_, value)| value.trim_matches('"'))
    };
    DeprecatedRequest {
        api_version: format!("{}/{}", label("group"), label("version")).trim_start_matches('/').to_owned(),
        resource: label("resource").to_owned(),
        removed: Minor::parse(label("removed_release")),
    }
}
