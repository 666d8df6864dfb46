//! A change to one container's requests, as edits to its workload's manifest.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{Container, Resources};
use qd_model::{Object, Quantity, QuantityError};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::nodes::manifest::WorkloadManifest;
use crate::nodes::reason::resource_name;

/// What one container requests. An empty amount is no request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ContainerRequests {
    pub container: String,
    pub cpu: String,
    pub memory: String,
}

/// Why a container's requests cannot be set.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestsError {
    #[error("The workload has no container named `{0}`")]
    UnknownContainer(String),
    #[error("A request cannot be negative, as `{0}` is")]
    Negative(String),
    #[error(transparent)]
    Amount(#[from] QuantityError),
}

/// The edits that set a container's requests.
#[derive(Debug, Default)]
pub struct RequestEdits {
    pub edits: Vec<Edit>,
    /// A sentence for each limit that rises with its request, since the server refuses a request above its limit.
    pub raised_limits: Vec<String>,
}

impl ContainerRequests {
    /// Those of each container of a workload, then of each init container.
    pub fn all_of(workload: &Object) -> Vec<Self> {
        let of = |(_, container): (_, Container)| {
            let stated = |resource| container.resources.requests.get(resource).unwrap_or_default().to_owned();
            Self { cpu: stated("cpu"), memory: stated("memory"), container: container.name.clone() }
        };
        containers(workload).into_iter().map(of).collect()
    }

    /// The edits that give the workload these requests. An amount that stays the same is left as it is written.
    pub fn edits(&self, workload: &Object) -> Result<RequestEdits, RequestsError> {
        let found = containers(workload).into_iter().find(|(_, container)| container.name == self.container);
        let (path, container) = found.ok_or_else(|| RequestsError::UnknownContainer(self.container.clone()))?;
        let (stated, mut changes) = (&container.resources, RequestEdits::default());
        for (resource, text) in [("cpu", self.cpu.trim()), ("memory", self.memory.trim())] {
            let field = |list| path.key("resources").key(list).key(resource);
            if text.is_empty() {
                changes.edits.extend(stated.requests.get(resource).map(|_| Edit::Remove { path: field("requests") }));
                continue;
            }
            let amount = Resources::amount(resource, text.parse::<Quantity>()?);
            if text.starts_with('-') {
                return Err(RequestsError::Negative(text.to_owned()));
            }
            let amount_of = |quantity| Resources::amount(resource, quantity);
            if stated.requests.quantity(resource).map(amount_of) != Some(amount) {
                changes.edits.push(Edit::set(field("requests"), text));
            }
            if stated.limits.quantity(resource).is_some_and(|limit| amount_of(limit) < amount) {
                let (name, limit) = (resource_name(resource), stated.limits.get(resource).unwrap_or_default());
                changes.edits.push(Edit::set(field("limits"), text));
                changes.raised_limits.push(format!(
                    "The {name} limit of {} rises from {limit} to {text} too, since a request cannot exceed its limit.",
                    self.container
                ));
            }
        }
        Ok(changes)
    }
}

fn containers(workload: &Object) -> Vec<(FieldPath, Container)> {
    let spec = WorkloadManifest::read(workload).map(|manifest| manifest.pod.spec).unwrap_or_default();
    let located = |(field, list): (&str, Vec<Container>)| {
        let path = FieldPath::of("spec.template.spec").key(field);
        list.into_iter().enumerate().map(move |(index, container)| (path.index(index), container))
    };
    [("containers", spec.containers), ("initContainers", spec.init_containers)].into_iter().flat_map(located).collect()
}
