//! The read-only lock and the production mark, which belong to a cluster whatever its contexts are called.

use qd_model::ClusterIdentity;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::storage::Database;

const STORED: &str = "cluster/";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Marks {
    pub read_only: bool,
    pub production: bool,
}

/// A marked cluster has a record for each address at which it was seen, so that it shows as marked before connecting.
#[derive(Serialize, Deserialize)]
struct Record {
    cluster: ClusterIdentity,
    #[serde(flatten)]
    marks: Marks,
}

/// The records, each under the name of its setting.
pub(super) struct MarkedClusters(Vec<(String, Record)>);

impl Marks {
    pub fn or(self, other: Self) -> Self {
        Self { read_only: self.read_only || other.read_only, production: self.production || other.production }
    }
}

impl MarkedClusters {
    pub async fn load(database: &Database) -> Result<Self> {
        database.settings(STORED).await.map(Self)
    }

    pub fn of(&self, cluster: &ClusterIdentity) -> Marks {
        let records = self.0.iter().filter(|(_, record)| record.cluster.is_same(cluster));
        records.fold(Marks::default(), |marks, (_, record)| marks.or(record.marks))
    }

    /// Records that a marked cluster is at this address too.
    pub async fn note_address(&self, database: &Database, cluster: &ClusterIdentity) -> Result<()> {
        match self.of(cluster) {
            marks if marks == Marks::default() => Ok(()),
            _ if self.0.iter().any(|(_, record)| record.cluster == *cluster) => Ok(()),
            marks => store(database, &uuid::Uuid::new_v4().to_string(), cluster, marks).await,
        }
    }

    /// Sets a cluster's marks at all of its addresses, and returns all of its recorded identities.
    pub async fn set(
        &self,
        database: &Database,
        cluster: &ClusterIdentity,
        marks: Marks,
    ) -> Result<Vec<ClusterIdentity>> {
        // Before connecting the uid is unknown, but a record of the same address may have it.
        let direct: Vec<_> =
            self.0.iter().map(|(_, record)| &record.cluster).filter(|own| own.is_same(cluster)).collect();
        let by_uid: Vec<_> = self
            .0
            .iter()
            .map(|(_, record)| &record.cluster)
            .filter(|own| direct.iter().any(|it| it.is_same(own)))
            .collect();
        let is_same = |own: &ClusterIdentity| {
            by_uid.contains(&own) || (own.uid.is_none() && by_uid.iter().any(|it| it.is_same(own)))
        };
        let same: Vec<_> = self.0.iter().filter(|(_, record)| is_same(&record.cluster)).collect();
        for (name, record) in &same {
            store(database, name, &record.cluster, marks).await?;
        }
        if same.iter().all(|(_, record)| record.cluster != *cluster) {
            store(database, &uuid::Uuid::new_v4().to_string(), cluster, marks).await?;
        }
        Ok(same.iter().map(|(_, record)| &record.cluster).chain([cluster]).cloned().collect())
    }
}

async fn store(database: &Database, name: &str, cluster: &ClusterIdentity, marks: Marks) -> Result<()> {
    let name = format!("{STORED}{name}");
    match marks == Marks::default() {
        true => database.remove_setting(&name).await,
        false => database.put_setting(&name, &Record { cluster: cluster.clone(), marks }).await,
    }
}
