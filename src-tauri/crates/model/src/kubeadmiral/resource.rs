//! The resources that the fleet's scheduler counts.

use crate::{Quantity, show_bytes, show_cpu};

/// The resources that the scheduler looks at, in the order in which it scores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Cpu,
    Memory,
    Gpu,
    NetBandwidth,
    ReclaimedMemory,
    ReclaimedCpu,
}

impl Resource {
    /// In the order of the variants.
    pub const ALL: [Self; 6] =
        [Self::Cpu, Self::Memory, Self::Gpu, Self::NetBandwidth, Self::ReclaimedMemory, Self::ReclaimedCpu];
    /// Those that count only where Katalyst is enabled.
    pub const KATALYST: [Self; 3] = [Self::NetBandwidth, Self::ReclaimedMemory, Self::ReclaimedCpu];

    /// Its key in a resource list.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
            Self::Gpu => "nvidia.com/gpu",
            Self::NetBandwidth => "resource.katalyst.kubewharf.io/net_bandwidth",
            Self::ReclaimedMemory => "resource.katalyst.kubewharf.io/reclaimed_memory",
            Self::ReclaimedCpu => "resource.katalyst.kubewharf.io/reclaimed_millicpu",
        }
    }

    /// Millicores of CPU, and whole units of the rest.
    pub fn amount(self, quantity: Quantity) -> i64 {
        if self == Self::Cpu { quantity.millis() } else { quantity.units() }
    }

    /// An amount for people, with its unit.
    pub fn show(self, amount: i64) -> String {
        match self {
            Self::Cpu => format!("{} CPU", show_cpu(amount)),
            Self::Memory | Self::ReclaimedMemory => show_bytes(amount),
            Self::Gpu => format!("{amount} GPU"),
            Self::NetBandwidth => format!("{amount} of network bandwidth"),
            Self::ReclaimedCpu => format!("{} reclaimed CPU", show_cpu(amount)),
        }
    }
}
