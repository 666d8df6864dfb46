//! Connections against a real API server and real folders.

mod certificates;
mod folder;
mod kubeconfigs;
#[cfg(unix)]
mod logins;
mod plain_http;
mod reading;
mod routes;
mod support;
mod writing;
