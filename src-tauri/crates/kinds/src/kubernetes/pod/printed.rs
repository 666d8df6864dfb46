//! A pod's READY, STATUS and RESTARTS, exactly as `kubectl get pods` prints them.

use qd_model::Stated;
use qd_model::kubernetes::{Pod, PodStatus};

#[derive(Debug, PartialEq)]
pub(super) struct PrintedStatus {
    pub ready: i64,
    pub containers: i64,
    pub word: String,
    pub restarts: i64,
}

impl PrintedStatus {
    pub fn new(Pod { metadata, spec, status }: &Pod) -> Self {
        let sidecars = || spec.init_containers.iter().filter(|init| init.is_sidecar());
        let gated =
            status.conditions.get("PodScheduled").is_some_and(|scheduled| scheduled.reason == "SchedulingGated");
        let mut printed = Self {
            ready: 0,
            containers: (spec.containers.len() + sidecars().count()) as i64,
            word: if gated { "SchedulingGated" } else { status.reason.stated().unwrap_or(&status.phase) }.to_owned(),
            restarts: 0,
        };

        let (mut initializing, mut sidecar_restarts) = (false, 0_i64);
        for (position, init) in status.init_container_statuses.iter().enumerate() {
            let is_sidecar = sidecars().any(|sidecar| sidecar.name == init.name);
            printed.restarts = printed.restarts.saturating_add(init.restart_count);
            if is_sidecar {
                sidecar_restarts = sidecar_restarts.saturating_add(init.restart_count);
            }
            printed.word = match (&init.state.terminated, init.state.waiting.reason.stated()) {
                (Some(ended), _) if ended.exit_code == 0 => continue,
                _ if is_sidecar && init.started => {
                    printed.ready += i64::from(init.ready);
                    continue;
                }
                (Some(ended), _) => format!("Init:{}", ended.printed_reason()),
                (None, Some(reason)) if reason != "PodInitializing" => format!("Init:{reason}"),
                (None, _) => format!("Init:{position}/{}", spec.init_containers.len()),
            };
            initializing = true;
            break;
        }
        if !initializing || status.conditions.holding("Initialized").is_some() {
            printed.restarts = sidecar_restarts;
            printed.read_containers(status);
        }

        if metadata.is_deleting() {
            if status.reason == "NodeLost" {
                printed.word = "Unknown".to_owned();
            } else if !status.is_finished() {
                printed.word = "Terminating".to_owned();
            }
        }
        printed
    }

    /// Goes from last to first, so that the first container's reason is the one shown.
    fn read_containers(&mut self, status: &PodStatus) {
        let mut any_running = false;
        for container in status.container_statuses.iter().rev() {
            self.restarts = self.restarts.saturating_add(container.restart_count);
            if let Some(reason) = container.state.waiting.reason.stated() {
                self.word = reason.to_owned();
            } else if let Some(ended) = &container.state.terminated {
                self.word = ended.printed_reason();
            } else if container.ready && container.state.running.is_some() {
                any_running = true;
                self.ready += 1;
            }
        }
        if self.word == "Completed" && any_running {
            self.word = if status.conditions.holding("Ready").is_some() { "Running" } else { "NotReady" }.to_owned();
        }
    }
}

#[cfg(test)]
mod tests {
    use qd_model::from_value;
    use serde_json::{Value, json};

    use super::*;

    fn printed(status: Value) -> (String, String, i64) {
        let inits = json!([{"name": "proxy", "restartPolicy": "Always"}, {"name": "migrate"}]);
        let pod = PrintedStatus::new(&from_value(
            &json!({"spec": {"containers": [{"name": "app"}], "initContainers": inits}, "status": status}),
        ));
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
