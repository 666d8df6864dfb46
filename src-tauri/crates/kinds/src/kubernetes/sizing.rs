//! The CPU and memory of containers, as a dialog shows and changes them.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{Container, PodSpec, ResourceRequirements};
use qd_model::{Object, Quantity, catalog};
use serde::{Deserialize, Serialize};
use specta::Type;

/// A container's requests and limits, as Kubernetes writes quantities. An empty one is not set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Size {
    pub cpu_request: String,
    pub cpu_limit: String,
    pub memory_request: String,
    pub memory_limit: String,
}

/// The size that one container is to have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ContainerSize {
    pub container: String,
    pub size: Size,
}

impl From<&ResourceRequirements> for Size {
    fn from(ResourceRequirements { requests, limits }: &ResourceRequirements) -> Self {
        let [cpu_request, cpu_limit, memory_request, memory_limit] =
            [requests.get("cpu"), limits.get("cpu"), requests.get("memory"), limits.get("memory")]
                .map(|amount| amount.unwrap_or_default().to_owned());
        Self { cpu_request, cpu_limit, memory_request, memory_limit }
    }
}

impl Size {
    /// Each amount, with its list and its resource.
    pub fn amounts(&self) -> [(&'static str, &'static str, &str); 4] {
        [
            ("requests", "cpu", self.cpu_request.trim()),
            ("limits", "cpu", self.cpu_limit.trim()),
            ("requests", "memory", self.memory_request.trim()),
            ("limits", "memory", self.memory_limit.trim()),
        ]
    }
}

/// The containers that keep running, each with its list and its position there.
pub fn sized_containers(spec: &PodSpec) -> impl Iterator<Item = (&'static str, usize, &Container)> {
    let sidecars = spec.init_containers.iter().enumerate().filter(|(_, container)| container.is_sidecar());
    let main = spec.containers.iter().enumerate().map(|(position, container)| ("containers", position, container));
    main.chain(sidecars.map(|(position, container)| ("initContainers", position, container)))
}

/// The edits that give a pod's or a workload's containers these sizes. Fails with what is wrong, since a folder has no
/// server to refuse it.
pub fn sizing(object: &Object, sizes: &[ContainerSize]) -> Result<Vec<Edit>, String> {
    let (Some(pod), Some(spec)) = (object.pod_template(), catalog::pod_spec_path(&object.kind)) else {
        return Err(format!("A {} has no containers.", object.kind.name()));
    };
    let mut edits = Vec::new();
    for ContainerSize { container: name, size } in sizes {
        let found = sized_containers(&pod.spec).find(|(_, _, container)| container.name == *name);
        let (list, position, container) = found.ok_or_else(|| format!("It no longer has a container {name}."))?;
        check(size).map_err(|cause| format!("Container {name}: {cause}"))?;
        let (old, resources) = (Size::from(&container.resources), FieldPath::of(&spec).key(list).index(position));
        for ((list, resource, new), (_, _, old)) in size.amounts().into_iter().zip(old.amounts()) {
            let path = resources.clone().key("resources").key(list).key(resource);
            edits.extend(
                (new != old).then(|| if new.is_empty() { Edit::Remove { path } } else { Edit::set(path, new) }),
            );
        }
    }
    Ok(edits)
}

fn check(size: &Size) -> Result<(), String> {
    let read = |(_, resource, text): (&str, &str, &str)| match Quantity::from_json(&text.into()) {
        _ if text.is_empty() => Ok(None),
        Ok(amount) if resource == "memory" && !amount.is_whole() => {
            Err(format!("`{text}` of memory is a fraction of a byte. For mebibytes, write Mi."))
        }
        Ok(amount) if amount.nanos() >= 0 => Ok(Some(amount.nanos())),
        _ => Err(format!("`{text}` is not an amount. Write CPU as 250m or 0.25, and memory as 512Mi.")),
    };
    for pair in size.amounts().chunks(2) {
        if read(pair[0])?.zip(read(pair[1])?).is_some_and(|(request, limit)| request > limit) {
            return Err(format!("the {} request of {} is above its limit of {}.", pair[0].1, pair[0].2, pair[1].2));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::DEPLOYMENT;
    use serde_json::{Value, json};

    use super::*;

    fn sized(name: &str, amounts: [&str; 4]) -> Result<Value, String> {
        let resources = json!({"requests": {"cpu": 1, "nvidia.com/gpu": 1}, "limits": {"cpu": "2"}});
        let spec = json!({
            "initContainers": [{"name": "once"}, {"name": "proxy", "restartPolicy": "Always"}],
            "containers": [{"name": "app", "resources": resources}],
        });
        let mut object = Object::named(DEPLOYMENT.into(), json!({"spec": {"template": {"spec": spec}}}));
        let [cpu_request, cpu_limit, memory_request, memory_limit] = amounts.map(str::to_owned);
        let size = Size { cpu_request, cpu_limit, memory_request, memory_limit };
        for edit in sizing(&object, &[ContainerSize { container: name.to_owned(), size }])? {
            edit.apply_to(&mut object.value).unwrap();
        }
        Ok(object.value["spec"]["template"]["spec"].take())
    }

    #[test]
    fn only_the_amounts_that_differ_are_written() {
        let app = &sized("app", ["1", "", " 64Mi", ""]).unwrap()["containers"][0]["resources"];
        assert_eq!(app["requests"], json!({"cpu": 1, "nvidia.com/gpu": 1, "memory": "64Mi"}));
        assert_eq!(app["limits"].get("cpu"), None);
        let proxy = &sized("proxy", ["10m", "", "", ""]).unwrap()["initContainers"][1];
        assert_eq!(proxy["resources"], json!({"requests": {"cpu": "10m"}}));
    }

    #[test]
    fn a_mistake_is_named() {
        let refusal = |name, amounts| sized(name, amounts).unwrap_err();
        assert!(refusal("app", ["3", "2", "", ""]).ends_with("the cpu request of 3 is above its limit of 2."));
        assert!(refusal("app", ["", "", "512m", ""]).contains("a fraction of a byte"));
        assert!(refusal("app", ["-1", "", "", ""]).contains("not an amount"));
        assert!(refusal("app", ["", "", "", "1 GB"]).contains("not an amount"));
        assert_eq!(refusal("once", ["1", "", "", ""]), "It no longer has a container once.");
    }
}
