//! The status and events that a kubelet would report for a pod with simulated containers.

use kube::ResourceExt;
use kube::api::DynamicObject;
use qd_manifest::Json;
use serde_json::{Value, json};

/// The pod annotation that chooses how its containers behave: `crash`, `missing` (the image cannot be pulled),
/// `unready`, `run`, `complete` or `ignore` (the simulator leaves the pod alone, even when it is deleted). The same
/// word as an image tag sets the behaviour of that one container.
pub const BEHAVIOUR_ANNOTATION: &str = "lab.quarterdeck.dev/simulate";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Behaviour {
    Run,
    Unready,
    Complete,
    Crash,
    Missing,
    Ignore,
}

impl Behaviour {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "run" => Self::Run,
            "unready" => Self::Unready,
            "complete" => Self::Complete,
            "crash" => Self::Crash,
            "missing" => Self::Missing,
            "ignore" => Self::Ignore,
            _ => return None,
        })
    }
}

pub(super) struct Pod<'a> {
    object: &'a DynamicObject,
    containers: Vec<(&'a Value, Behaviour)>,
}

impl<'a> Pod<'a> {
    pub fn of(object: &'a DynamicObject) -> Self {
        let asked = object.annotations().get(BEHAVIOUR_ANNOTATION).and_then(|word| Behaviour::named(word));
        let of_job = object.owner_references().iter().any(|owner| owner.kind == "Job");
        let usual = if of_job { Behaviour::Complete } else { Behaviour::Run };
        let containers = object.data.list("spec.containers").iter().map(|container| {
            let tagged = container.text("image").rsplit_once(':').and_then(|(_, tag)| Behaviour::named(tag));
            (container, asked.or(tagged).unwrap_or(usual))
        });
        Self { object, containers: containers.collect() }
    }

    /// Each container's spec and behaviour. The status is written again only when these change.
    pub fn inputs(&self) -> Vec<(String, Behaviour)> {
        let all = self.containers.iter().copied().chain(self.debuggers());
        all.map(|(container, behaviour)| (format!("{}{}", container["image"], container["resources"]), behaviour))
            .collect()
    }

    fn debuggers(&self) -> impl Iterator<Item = (&'a Value, Behaviour)> + use<'a> {
        let object = self.object;
        object.data.list("spec.ephemeralContainers").iter().map(|container| {
            (container, if container.text("image").ends_with(":missing") { Behaviour::Missing } else { Behaviour::Run })
        })
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.object.data.text("status.phase"), "Succeeded" | "Failed")
    }

    pub fn status(&self, address: &str, now: &str) -> Value {
        let phase = self.phase();
        let ready = self.containers.iter().all(|(_, behaviour)| *behaviour == Behaviour::Run);
        let condition = |kind: &str, holds: bool| {
            let reason = if phase == "Succeeded" { "PodCompleted" } else { "ContainersNotReady" };
            let status = if holds { "True" } else { "False" };
            json!({"type": kind, "status": status, "reason": (!holds).then_some(reason), "lastTransitionTime": now})
        };
        let init_containers = self.object.data.list("spec.initContainers").iter().map(|container| {
            let is_sidecar = container["restartPolicy"] == "Always" && !matches!(phase, "Succeeded" | "Failed");
            let behaviour = if is_sidecar { Behaviour::Run } else { Behaviour::Complete };
            let mut status = self.container_status(container, behaviour, now);
            status["ready"] = true.into();
            status
        });
        let containers = self.containers.iter().map(|(each, behaviour)| self.container_status(each, *behaviour, now));
        let before = &self.object.data["status"];
        let address = before["podIP"].as_str().unwrap_or(address);
        json!({
            "phase": phase,
            "podIP": address,
            "podIPs": [{"ip": address}],
            "startTime": before["startTime"].as_str().unwrap_or(now),
            "conditions": [
                condition("PodScheduled", true),
                condition("PodReadyToStartContainers", true),
                condition("Initialized", true),
                condition("ContainersReady", ready),
                condition("Ready", ready),
            ],
            "initContainerStatuses": init_containers.collect::<Vec<_>>(),
            "containerStatuses": containers.collect::<Vec<_>>(),
            "ephemeralContainerStatuses":
                self.debuggers().map(|(each, behaviour)| self.container_status(each, behaviour, now)).collect::<Vec<_>>(),
        })
    }

    pub fn events(&self) -> Vec<Value> {
        let events = self.containers.iter().map(|(container, behaviour)| {
            let (name, image) = (container.text("name"), container.text("image"));
            let (kind, reason, message) = match behaviour {
                Behaviour::Missing => ("Warning", "Failed", format!("Failed to pull image \"{image}\": not found")),
                Behaviour::Unready => ("Warning", "Unhealthy", "Readiness probe failed: connection refused".into()),
                Behaviour::Crash if self.restarts() => {
                    ("Warning", "BackOff", format!("Back-off restarting failed container {name}"))
                }
                _ => ("Normal", "Started", format!("Started container {name}")),
            };
            json!({"type": kind, "reason": reason, "message": message})
        });
        events.collect()
    }

    fn restarts(&self) -> bool {
        self.object.data["spec"]["restartPolicy"] != "Never"
    }

    fn phase(&self) -> &'static str {
        let behaviours = || self.containers.iter().map(|(_, behaviour)| *behaviour);
        if behaviours().any(|each| each == Behaviour::Missing) {
            "Pending"
        } else if behaviours().all(|each| each == Behaviour::Complete) {
            "Succeeded"
        } else if !self.restarts() && behaviours().all(|each| matches!(each, Behaviour::Complete | Behaviour::Crash)) {
            "Failed"
        } else {
            "Running"
        }
    }

    fn container_status(&self, container: &Value, behaviour: Behaviour, now: &str) -> Value {
        let (name, image) = (container.text("name"), container.text("image"));
        let ended = |code: i32, reason: &str| json!({"terminated": {"exitCode": code, "reason": reason, "startedAt": now, "finishedAt": now}});
        let waiting = |reason: &str, message: String| json!({"waiting": {"reason": reason, "message": message}});
        let loops = behaviour == Behaviour::Crash && self.restarts();
        let state = match behaviour {
            Behaviour::Run | Behaviour::Unready | Behaviour::Ignore => json!({"running": {"startedAt": now}}),
            Behaviour::Complete => ended(0, "Completed"),
            Behaviour::Crash if loops => {
                waiting("CrashLoopBackOff", format!("back-off 40s restarting failed container={name}"))
            }
            Behaviour::Crash => ended(1, "Error"),
            Behaviour::Missing => waiting("ImagePullBackOff", format!("Back-off pulling image \"{image}\"")),
        };
        json!({
            "name": name,
            "image": image,
            "imageID": "",
            "resources": container["resources"],
            "ready": behaviour == Behaviour::Run,
            "started": state.get("running").is_some(),
            "restartCount": if loops { 3 } else { 0 },
            "lastState": if loops { ended(1, "Error") } else { json!({}) },
            "state": state,
        })
    }
}
