//! The names and versions of the programs that a lab needs.

use std::env;

const USUAL_SERIES: &str = "1.34";
const USUAL_RELEASE: &str = "1.34.3";
/// Names another series for a lab to run, such as `1.29`.
const SERIES_VARIABLE: &str = "QD_KUBERNETES";

pub(crate) const ETCD: &str = "etcd";
pub(crate) const API_SERVER: &str = "kube-apiserver";
pub(crate) const SCHEDULER: &str = "kube-scheduler";
pub(crate) const CONTROLLER_MANAGER: &str = "kube-controller-manager";
pub(crate) const KUBECTL: &str = "kubectl";
pub(super) const PROGRAMS: [&str; 5] = [ETCD, API_SERVER, SCHEDULER, CONTROLLER_MANAGER, KUBECTL];

/// The series that the environment asks for, or else the usual one.
pub(super) fn wanted_series() -> String {
    env::var(SERIES_VARIABLE).ok().filter(|series| !series.is_empty()).unwrap_or_else(|| USUAL_SERIES.to_owned())
}

/// The 29 of `1.29`. `None` for anything that is not a series.
pub(super) fn minor(series: &str) -> Option<u8> {
    series.strip_prefix("1.")?.parse().ok().filter(|minor| series == format!("1.{minor}"))
}

/// The official release to download of a series.
pub(super) fn release(series: &str) -> String {
    if series == USUAL_SERIES { USUAL_RELEASE.to_owned() } else { format!("{series}.0") }
}
