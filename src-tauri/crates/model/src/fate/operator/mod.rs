//! The types nested in the specs of fate-operator's resources. Our CustomResourceDefinitions, the type checks and the
//! Kubefate's form are derived from them, and list their fields in this order.

mod cluster_spec;
mod env;
mod volume_source;

pub use cluster_spec::*;
pub use env::*;
pub use volume_source::*;
