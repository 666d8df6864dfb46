//! Connections against a real API server and real folders.

mod certificates;
mod chains;
mod encodings;
mod errors;
mod fate_resources;
mod fateflow;
mod folder;
mod kubeconfigs;
mod kubefate;
#[cfg(unix)]
mod logins;
mod plain_http;
mod reading;
mod routes;
mod support;
mod writing;
