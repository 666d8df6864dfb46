//! A pod's READY, STATUS and RESTARTS, exactly as `kubectl get pods` prints them.

use serde_json::Value;

use super::condition;
use crate::Json;

#[derive(Debug, PartialEq)]
pub(super) struct PodStatus {
    pub ready: i64,
    pub containers: i64,
    pub word: String,
    pub restarts: i64,
}

impl PodStatus {
    pub fn new(pod: &Value) -> Self {
        let sidecars: Vec<_> =
            pod.list("spec.initContainers").iter().filter(|init| init.text("restartPolicy") == "Always").collect();
        let is_sidecar = |status: &Value| sidecars.iter().any(|sidecar| sidecar.text("name") == status.text("name"));
        let phase = pod.text("status.phase");
        let gated =
            condition(pod, "PodScheduled").is_some_and(|scheduled| scheduled.text("reason") == "SchedulingGated");
        let mut status = Self {
            ready: 0,
            containers: (pod.list("spec.containers").len() + sidecars.len()) as i64,
            word: if gated { "SchedulingGated" } else { pod.stated("status.reason").unwrap_or(phase) }.to_owned(),
            restarts: 0,
        };

        let (mut initializing, mut sidecar_restarts) = (false, 0_i64);
        for (position, init) in pod.list("status.initContainerStatuses").iter().enumerate() {
            status.restarts = status.restarts.saturating_add(restarts(init));
            if is_sidecar(init) {
                sidecar_restarts = sidecar_restarts.saturating_add(restarts(init));
            }
            let ended = init.at("state.terminated");
            if !ended.is_null() && exit_code(ended) == 0 {
                continue;
            }
            if is_sidecar(init) && init.flag("started") {
                status.ready += i64::from(init.flag("ready"));
                continue;
            }
            status.word = match init.stated("state.waiting.reason") {
                _ if !ended.is_null() => format!("Init:{}", exit_reason(ended)),
                Some(reason) if reason != "PodInitializing" => format!("Init:{reason}"),
                _ => format!("Init:{position}/{}", pod.list("spec.initContainers").len()),
            };
            initializing = true;
            break;
        }
        if !initializing || is_true(pod, "Initialized") {
            status.restarts = sidecar_restarts;
            status.read_containers(pod);
        }

        if pod.has("metadata.deletionTimestamp") {
            if pod.text("status.reason") == "NodeLost" {
                status.word = "Unknown".to_owned();
            } else if !matches!(phase, "Succeeded" | "Failed") {
                status.word = "Terminating".to_owned();
            }
        }
        status
    }

    /// Last to first, so that the first container with something to say has the last word.
    fn read_containers(&mut self, pod: &Value) {
        let mut any_running = false;
        for container in pod.list("status.containerStatuses").iter().rev() {
            self.restarts = self.restarts.saturating_add(restarts(container));
            let ended = container.at("state.terminated");
            if let Some(reason) = container.stated("state.waiting.reason") {
                self.word = reason.to_owned();
            } else if !ended.is_null() {
                self.word = exit_reason(ended);
            } else if container.flag("ready") && container.has("state.running") {
                any_running = true;
                self.ready += 1;
            }
        }
        if self.word == "Completed" && any_running {
            self.word = if is_true(pod, "Ready") { "Running" } else { "NotReady" }.to_owned();
        }
    }
}

fn is_true(pod: &Value, name: &str) -> bool {
    condition(pod, name).is_some_and(|condition| condition.text("status") == "True")
}

fn restarts(container: &Value) -> i64 {
    container.int("restartCount").unwrap_or(0)
}

pub(super) fn exit_code(terminated: &Value) -> i64 {
    terminated.int("exitCode").unwrap_or(0)
}

pub(super) fn exit_reason(terminated: &Value) -> String {
    match (terminated.stated("reason"), terminated.int("signal").unwrap_or(0)) {
        (Some(reason), _) => reason.to_owned(),
        (None, 0) => format!("ExitCode:{}", exit_code(terminated)),
        (None, signal) => format!("Signal:{signal}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn printed(status: Value) -> (String, String, i64) {
        let inits = json!([{"name": "proxy", "restartPolicy": "Always"}, {"name": "migrate"}]);
        let pod = PodStatus::new(
            &json!({"spec": {"containers": [{"name": "app"}], "initContainers": inits}, "status": status}),
        );
        (format!("{}/{}", pod.ready, pod.containers), pod.word, pod.restarts)
    }

    #[test]
    fn a_sidecar_counts_as_a_container_and_a_finished_init_container_does_not() {
        let proxy =
            json!({"name": "proxy", "started": true, "ready": true, "restartCount": 1, "state": {"running": {}}});
        let migrate = |code| json!({"name": "migrate", "restartCount": 4, "state": {"terminated": {"exitCode": code}}});
        let app = json!({"name": "app", "ready": true, "restartCount": 2, "state": {"running": {}}});
        assert_eq!(
            printed(
                json!({"phase": "Running", "initContainerStatuses": [proxy, migrate(0)], "containerStatuses": [app]})
            ),
            ("2/2".into(), "Running".into(), 3)
        );
        assert_eq!(
            printed(json!({"phase": "Pending", "initContainerStatuses": [proxy, migrate(3)]})),
            ("1/2".into(), "Init:ExitCode:3".into(), 5)
        );
    }
}
