//! An ephemeral container that brings a shell to a pod that has none.

use qd_manifest::Json;
use qd_model::kubernetes::{DEBUG, POD, Pod};
use qd_model::{Reference, from_value};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::sizing::sized_containers;

const DEFAULT_IMAGE: &str = "busybox:1.37";
/// The user of distroless images that do not run as root.
const NON_ROOT_USER: u32 = 65532;

/// A debug container to add.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Debugger {
    pub name: String,
    pub image: String,
    /// The container whose processes it sees.
    pub target: String,
}

/// The debug container that a pod would get, and the containers that it can be aimed at.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct DebugChoices {
    pub debugger: Debugger,
    pub targets: Vec<String>,
}

impl DebugChoices {
    /// A container can never be taken off a pod, so the name is the first that is free.
    pub fn of(Pod { spec, .. }: &Pod) -> Self {
        let all = || spec.containers.iter().chain(&spec.init_containers).chain(&spec.ephemeral_containers);
        let name = (1..).map(|number| format!("debug-{number}")).find(|name| all().all(|own| own.name != *name));
        let image = spec.ephemeral_containers.last().map_or(DEFAULT_IMAGE, |earlier| &earlier.image).to_owned();
        let targets: Vec<_> = sized_containers(spec).map(|(_, _, container)| container.name.clone()).collect();
        let target = targets.first().cloned().unwrap_or_default();
        Self { debugger: Debugger { name: name.unwrap_or_default(), image, target }, targets }
    }
}

impl Debugger {
    /// Adds it to the pod, with its target's security context, so that a policy that admits the pod admits it too.
    pub fn adding(&self, reference: &Reference, document: &Value) -> Intent {
        let pod: Pod = from_value(document);
        let target = sized_containers(&pod.spec).find(|(_, _, container)| container.name == self.target);
        let stated = target.and_then(|(list, position, _)| document["spec"][list][position].get("securityContext"));
        let mut context = stated.and_then(Value::as_object).cloned().unwrap_or_default();
        context.retain(|field, _| !["privileged", "readOnlyRootFilesystem"].contains(&field.as_str()));
        let setting = |field: &str| context.get(field).unwrap_or(&document.at("spec.securityContext")[field]).clone();
        // Most images with tools run as root, which the kubelet would refuse to start.
        if setting("runAsNonRoot") == true && setting("runAsUser").is_null() {
            context.insert("runAsUser".to_owned(), NON_ROOT_USER.into());
        }
        let mut container = json!({
            "name": self.name,
            "image": self.image.trim(),
            "targetContainerName": self.target,
            "command": ["sleep", "3600"],
        });
        if !context.is_empty() {
            container["securityContext"] = context.into();
        }
        Intent::Action {
            connection: reference.connection.clone(),
            kind: POD.into(),
            key: Some(reference.key.clone()),
            name: DEBUG.to_owned(),
            arguments: json!({"uid": pod.metadata.uid, "container": container}),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_a_free_name_and_runs_as_its_target_may() {
        let context = json!({"capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true});
        let pod = json!({"spec": {
            "securityContext": {"runAsNonRoot": true},
            "containers": [{"name": "app", "securityContext": context}],
            "ephemeralContainers": [{"name": "debug-1", "image": "tools:1"}],
        }});
        let DebugChoices { debugger, targets } = DebugChoices::of(&from_value(&pod));
        assert_eq!((&*debugger.name, &*debugger.image, targets), ("debug-2", "tools:1", vec!["app".to_owned()]));
        let reference = Reference { connection: "c".into(), kind: POD.into(), key: "a/b".into() };
        let Intent::Action { arguments, .. } = debugger.adding(&reference, &pod) else { panic!() };
        let expected = json!({"capabilities": {"drop": ["ALL"]}, "runAsUser": NON_ROOT_USER});
        assert_eq!(arguments["container"]["securityContext"], expected);
    }
}
