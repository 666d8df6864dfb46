//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

pub mod annotations;
mod cluster;
mod config;
mod crds;
mod dashboard;
mod federated;
pub(crate) mod forms;
mod kinds;
mod plan;
mod plugins;
mod policy;
mod rules;
mod terms;
mod workload;

pub use cluster::*;
pub use config::*;
pub use crds::crds;
pub use dashboard::show_placement;
pub use federated::*;
pub use kinds::*;
pub use plugins::*;
pub use policy::*;
pub use rules::ALL as RULES;
pub(crate) use rules::federated as check_federated;
pub use terms::*;
pub use workload::*;

use serde::de::DeserializeOwned;
use serde_json::Value;

/// A model, or why the object does not fit it.
pub type Readable<T> = Result<T, String>;

/// Reads a model as the API server would store it: a null field is an absent one.
fn read<T: DeserializeOwned + Default>(value: &Value) -> Readable<T> {
    if value.is_null() {
        Ok(T::default())
    } else {
        T::deserialize(without_nulls(value)).map_err(|error| error.to_string())
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}
