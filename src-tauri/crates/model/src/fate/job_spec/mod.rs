//! A job as it is submitted to FATE-Flow: its parties, its components and how they feed each other.
//!
//! FATE 2.x takes one DAG, and 1.x a DSL with a runtime conf. Both are read into one [`JobSpec`], in which each part
//! keeps its place in the document.

mod builtin;
mod dag;
mod dsl;
mod job;
mod shapes;
#[cfg(test)]
mod tests;

pub use builtin::{Builtin, Stage};
pub use job::*;
use qd_manifest::{FieldPath, Json};
use serde_json::Value;

impl JobFormat {
    /// The format of a job's document, by its top-level keys.
    pub fn of(document: &Value) -> Option<Self> {
        if document.has("dag") {
            return Some(Self::Dag);
        }
        DSL_KEYS.iter().chain(&CONF_KEYS).any(|key| document.has(key)).then_some(Self::Dsl)
    }
}

/// Our key, then that of FATE-Flow's request.
const DSL_KEYS: [&str; 2] = ["dsl", "job_dsl"];
const CONF_KEYS: [&str; 2] = ["runtime_conf", "job_runtime_conf"];

/// Whether a document among others is a job. It asks for more than [`JobFormat::of`], since other tools have DAGs too.
pub(crate) fn is_job(document: &Value) -> bool {
    let has_any = |keys: [&str; 2]| keys.iter().any(|key| document.has(key));
    let is_dag = document.has("dag") && (document.has("dag.parties") || document.text("kind") == "fate");
    !document.has("apiVersion") && (is_dag || has_any(DSL_KEYS) && has_any(CONF_KEYS))
}

impl JobSpec {
    /// Reads `{schema_version, dag}` or `{dsl, runtime_conf}`. A misshapen field counts as absent.
    pub fn read(document: &Value) -> Option<Self> {
        let place = |keys: [&str; 2]| FieldPath::of(keys.into_iter().find(|key| document.has(key)).unwrap_or(keys[0]));
        Some(match JobFormat::of(document)? {
            JobFormat::Dag => dag::read(document),
            JobFormat::Dsl => Self::read_dsl(document, place(DSL_KEYS), place(CONF_KEYS)),
        })
    }

    /// Reads a 1.x job whose two parts are at these places of a document.
    pub fn read_dsl(document: &Value, dsl: FieldPath, conf: FieldPath) -> Self {
        dsl::read(document, dsl, conf)
    }
}
