//! The state of an open connection to an API server.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use qd_model::ClusterIdentity;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use super::api::Api;
use super::catalogue::Catalogue;
use super::documents::Documents;
use super::resource::Resource;
use crate::sight::Sight;
use crate::{ConnectionStatus, Error, Missing, Result};

/// What a connection shares with its background work.
pub(super) struct Cluster {
    pub api: Api,
    pub identity: ClusterIdentity,
    pub status: watch::Sender<ConnectionStatus>,
    pub catalogue: RwLock<Catalogue>,
    /// Signalled where the served kinds may have changed.
    pub kinds_changed: Notify,
    /// The namespaces to list one by one if the user may not list across the cluster.
    pub namespaces: Vec<String>,
    pub sight: Sight,
    /// Recent access reviews, since every menu that opens needs the same few.
    pub access_reviews: Mutex<HashMap<String, (Instant, bool)>>,
    pub documents: Documents,
    /// The custom resource definitions that were asked for, by name, and whether each has been read.
    pub definitions: Mutex<HashMap<String, Arc<tokio::sync::Mutex<bool>>>>,
}

impl Cluster {
    /// Copies the catalogue's kinds and notes into the status.
    pub fn publish(&self) {
        let catalogue = self.catalogue.read();
        ConnectionStatus::update(&self.status, |status| {
            (status.kinds, status.notes) = (catalogue.kinds(), catalogue.notes())
        });
    }

    pub fn served(&self, kind: &str) -> Result<Resource> {
        let missing = || {
            Error::not_found(format!("This cluster does not serve the kind {kind}."))
                .with_missing(Missing::Kind(kind.into()))
        };
        self.catalogue.read().resources.get(kind).cloned().ok_or_else(missing)
    }
}
