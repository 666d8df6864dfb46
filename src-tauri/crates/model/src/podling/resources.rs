//! Amounts of CPU and memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const GIB: i64 = 1 << 30;

/// What a container asks for, and the most that it may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resources {
    pub requests: Amounts,
    /// 0 means none.
    pub limits: Amounts,
}

/// An amount of CPU and one of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Amounts {
    /// Whole millicores.
    pub cpu: i64,
    /// Whole bytes.
    pub memory: i64,
}

impl Amounts {
    /// How many tasks the master gives a node of this size: the smaller of its whole cores and its whole GiB.
    pub fn slots(self) -> i64 {
        (self.cpu / 1000).min(self.memory / GIB)
    }
}

impl std::ops::Add for Amounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cpu: self.cpu.saturating_add(other.cpu), memory: self.memory.saturating_add(other.memory) }
    }
}
