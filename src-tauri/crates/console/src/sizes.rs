//! What the containers of a pod or a workload ask for, run with and use, and the requests that their usage suggests.

use qd_connect::{Capability, Query};
use qd_kinds::kubernetes::sizing::{Size, sized_containers};
use qd_model::kubernetes::{Container, POD, POD_METRICS, Pod, Reading, ReplicaSet};
use qd_model::{Availability, Key, Object, Reference, Snapshot, from_value, wording};
use serde::Serialize;
use specta::Type;

use crate::connection::Connections;
use crate::connection::peaks::{Peak, Peaks};
use crate::view::ViewId;
use crate::{Error, Result};

/// Nothing is suggested from a shorter observation, in seconds.
const LEAST_OBSERVED: i64 = 2 * 60;
const HEADROOM_PERCENT: i64 = 15;
const MEBIBYTE: i64 = 1 << 20;

/// The content of the dialog that sets requests and limits.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Sizes {
    pub containers: Vec<SizedContainer>,
    /// How long usage was observed, or why it was not.
    pub observation: String,
}

/// One container in that dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SizedContainer {
    pub name: String,
    pub asked: Size,
    /// What a pod's node says that it runs with.
    pub actual: Option<Size>,
    /// The highest usage that was seen, in the place of the requests.
    pub highest: Option<Size>,
    /// What it asks for, with the requests that its usage suggests.
    pub suggested: Option<Size>,
}

impl Sizes {
    /// `pods` are those that run from `template`.
    fn new(template: &Pod, pods: &[&Key], peaks: &Peaks, absence: Option<&str>) -> Self {
        let peak_of = |container: &Container| {
            pods.iter().filter_map(|pod| peaks.of(pod, &container.name)).reduce(Peak::or_higher)
        };
        let all = || sized_containers(&template.spec).map(|(_, _, container)| (container, peak_of(container)));
        let containers = all().map(|(container, peak)| SizedContainer {
            name: container.name.clone(),
            asked: Size::from(&container.resources),
            actual: template.status.actual_resources(container).map(Size::from),
            highest: peak.map(|peak| with_requests(Size::default(), peak.highest)),
            suggested: peak.filter(|peak| peak.observed >= LEAST_OBSERVED).map(|peak| suggest(container, peak.highest)),
        });
        let observed = all().filter_map(|(_, peak)| Some(peak?.observed)).min();
        let observation = match (observed, absence) {
            (Some(seconds @ LEAST_OBSERVED..), _) => format!(
                "Observed for {}. A suggestion is the highest reading plus {HEADROOM_PERCENT}%, up to the limit. \
                 It knows nothing of busier times.",
                duration(seconds)
            ),
            (_, Some(absence)) => format!("No requests can be suggested: {absence}."),
            (seconds, None) => format!(
                "Observed for {}. Requests are suggested after {}. Observing goes on after you close this, for as \
                 long as you are connected.",
                duration(seconds.unwrap_or_default()),
                duration(LEAST_OBSERVED)
            ),
        };
        Self { containers: containers.collect(), observation }
    }
}

fn duration(seconds: i64) -> String {
    match seconds {
        ..60 => "under a minute".to_owned(),
        60..7200 => wording::counted(seconds / 60, "minute"),
        _ => wording::counted(seconds / 3600, "hour"),
    }
}

fn with_requests(size: Size, Reading { cpu, memory, .. }: Reading) -> Size {
    let mebibytes = memory.unsigned_abs().div_ceil(MEBIBYTE.unsigned_abs());
    Size { cpu_request: format!("{cpu}m"), memory_request: format!("{mebibytes}Mi"), ..size }
}

fn suggest(container: &Container, highest: Reading) -> Size {
    let padded = |amount: i64| amount.saturating_mul(100 + HEADROOM_PERCENT) / 100;
    let wanted =
        Reading { cpu: padded(highest.cpu).max(10), memory: padded(highest.memory).max(16 * MEBIBYTE), ..highest };
    let (mut size, limits) = (with_requests(Size::from(&container.resources), wanted), &container.resources.limits);
    if limits.quantity("cpu").is_some_and(|limit| limit.millis() < wanted.cpu) {
        size.cpu_request = size.cpu_limit.clone();
    }
    // The request was rounded up to a whole mebibyte.
    if limits.quantity("memory").is_some_and(|limit| limit.units() < wanted.memory + MEBIBYTE) {
        size.memory_request = size.memory_limit.clone();
    }
    size
}

fn absence(snapshot: &Snapshot, is_live: bool, has_pods: bool) -> Option<&'static str> {
    match snapshot.availability(POD_METRICS) {
        _ if !is_live => Some("saved files use nothing"),
        Availability::Absent => Some("this cluster does not serve the metrics API"),
        Availability::Forbidden => Some("you may not read the metrics API"),
        Availability::Failed | Availability::Stale => Some("the metrics API does not answer"),
        _ if !has_pods && snapshot.availability(POD) != Availability::Loading => Some("no pod of it was found"),
        _ => None,
    }
}

/// Follows the sizes of a pod or a workload, and starts to observe the usage in its namespace.
pub async fn watch(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(Sizes) + Send + 'static,
) -> Result<ViewId> {
    let Reference { connection, kind, key } = reference;
    let session = connections.session(&connection).await?;
    let object = Object { value: session.connection.get(&kind, &key).await?.value, kind, key };
    let template = object.pod_template().ok_or_else(|| Error::invalid("This object has no containers."))?;
    let (namespace, is_live) = (template.metadata.namespace_or_default(), session.can(Capability::Live));
    let pods = Query::from(POD).in_namespace(namespace);
    let pods = match from_value::<ReplicaSet>(&object.value).spec.selector {
        Some(selector) => pods.matching(selector),
        None => pods.named(&template.metadata.name),
    };
    if is_live {
        session.usage.record(&session.store);
        session.usage.peaks.observe(&session.store, namespace);
    }
    let queries = [pods, Query::from(POD_METRICS).in_namespace(namespace)];
    let compute = move |snapshot: &Snapshot| {
        session.usage.peaks.catch_up();
        #[expect(clippy::disallowed_methods, reason = "a suggestion speaks only of the readings that were seen")]
        let pods: Vec<_> = snapshot.seen_as_asked(POD).so_far().iter().map(|pod| &pod.key).collect();
        Sizes::new(&template, &pods, &session.usage.peaks, absence(snapshot, is_live, !pods.is_empty()))
    };
    connections.watch(&connection, &queries, compute, sink).await
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_suggestion_has_headroom_and_a_floor_and_stays_within_the_limit() {
        let suggested = |limits: serde_json::Value, cpu, mebibytes: i64| {
            let container = from_value(&json!({"resources": {"limits": limits}}));
            let size = suggest(&container, Reading { time: 0, cpu, memory: mebibytes * MEBIBYTE });
            format!("{} {}", size.cpu_request, size.memory_request)
        };
        assert_eq!(suggested(json!({}), 200, 100), "230m 115Mi");
        assert_eq!(suggested(json!({}), 0, 1), "10m 16Mi");
        assert_eq!(suggested(json!({"cpu": "0.2", "memory": "110M"}), 200, 100), "0.2 110M");
    }
}
