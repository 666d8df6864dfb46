//! Who may do what, as Kubernetes' RBAC authorizer decides it, and what a change to roles and bindings does to that.

mod abilities;
mod aggregation;
mod answer;
mod difference;
mod difference_notes;
mod grant;
mod holders;
mod identity;
mod permission;
mod rbac;
mod request;
mod review;
mod risk;
mod role_notes;
#[cfg(test)]
mod tests;
mod unchecked;
mod wording;

pub use abilities::{Abilities, AbilityRow, AbilityScope, abilities, subjects};
pub use answer::{AccessAnswer, WhoCan, can, who_can};
pub use grant::{AccessGrant, AccessGrants};
pub use holders::{RoleHolders, holders};
pub use identity::Identity;
pub use permission::VERBS;
pub use rbac::{READS, Rbac};
pub use request::{AccessQuestion, InvalidQuestion, Request};
pub use review::CHECK;
pub use risk::AccessRisk;
