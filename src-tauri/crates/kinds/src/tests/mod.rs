//! Tests of the engines with real kinds, and of what holds for every kind.

mod actions;
mod custom_kinds;
pub(crate) mod examples;
mod field_names;
mod forms;
mod manual;
mod many_documents;
mod members;
mod panes;
mod partial_lists;
mod planning;
mod recorded_objects;
mod registry;
mod releases;
mod round_trip;
mod rows;
mod validation;
