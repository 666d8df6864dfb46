//! The rules that FATE's kinds share. Upstream validates almost nothing, so they catch what would install and then fail.

mod engines;
pub(super) mod environment;
pub(super) mod fields;
pub(super) mod ids;
mod logins;
pub(super) mod operator;
pub(super) mod party;
pub(super) mod routes;
#[cfg(test)]
mod tests;
mod unread;
