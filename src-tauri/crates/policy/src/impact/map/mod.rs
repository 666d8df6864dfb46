//! The map of an application: from where requests come in, to its pods and all that they need.

mod states;
mod view;
mod web;

pub use view::{ApplicationMap, MapEdge, MapNode, MapQuery, MapStart};
pub use web::map_reads;
