//! What a connection with Helm releases offers besides their kind.

use async_trait::async_trait;
use qd_model::Key;
use qd_model::helm::{Record, Request};

use crate::Result;

/// What an action would make of a release.
pub struct Rehearsal {
    pub latest: Record,
    /// The revision whose objects Helm takes to be installed. After a failed upgrade that is not the latest.
    pub installed: Record,
    /// `None` for an uninstall.
    pub wanted: Option<Record>,
    /// Whether Helm will use server-side apply, and so stop at a field that another manager owns.
    pub applies_on_server: bool,
    /// The kinds and names of the objects that differ each time the chart is rendered.
    pub volatile: Vec<String>,
    /// The request, bound to what was rehearsed. Only such a request is carried out.
    pub request: Request,
}

/// The revisions of releases, and the user's `helm`.
#[async_trait]
pub trait Releases: Send + Sync {
    /// One revision, or else the latest. This needs no Helm.
    async fn record(&self, release: &Key, revision: Option<u32>) -> Result<Record>;

    /// Works out an action, with Helm's own dry run for an upgrade. Nothing is written.
    async fn rehearse(&self, release: &Key, action: &str, request: Request) -> Result<Rehearsal>;
}
