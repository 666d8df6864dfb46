//! The node preview: worked examples, seeded properties, and a comparison with the real scheduler.

mod explanations;
mod fixtures;
mod generate;
mod preemption;
mod properties;
mod quotas;
mod real_cluster;
mod real_scheduler;
mod scenario;
mod storage;
mod what_if;
mod workloads;
