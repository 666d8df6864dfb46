//! The sizes that the designer offers. They are starting points: what a party needs depends on its data.

use serde::{Deserialize, Serialize};
use specta::Type;

/// How much a new party asks of its cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PartySize {
    /// Requests for the workers only, and volumes of 1 GiB.
    #[default]
    ChartDefault,
    Small,
    Medium,
    Large,
}

impl PartySize {
    fn pick<T>(self, [small, medium, large]: [T; 3]) -> Option<T> {
        match self {
            Self::ChartDefault => None,
            Self::Small => Some(small),
            Self::Medium => Some(medium),
            Self::Large => Some(large),
        }
    }

    /// The CPU and the memory that each pod of a block asks for.
    pub(super) fn requests(self, block: &str) -> Option<(&'static str, &'static str)> {
        self.pick(match block {
            "nodemanager" | "spark.worker" => [("1", "2Gi"), ("4", "8Gi"), ("8", "32Gi")],
            "python" => [("500m", "2Gi"), ("2", "4Gi"), ("4", "16Gi")],
            _ => [("250m", "1Gi"), ("500m", "2Gi"), ("2", "4Gi")],
        })
    }

    /// The size of each of a block's volumes.
    pub(super) fn disk(self, block: &str) -> Option<&'static str> {
        self.pick(match block {
            "nodemanager" | "hdfs.datanode" => ["10Gi", "100Gi", "500Gi"],
            _ => ["5Gi", "20Gi", "100Gi"],
        })
    }
}
