//! The names and versions of the programs that a lab needs.

pub(super) const KUBERNETES_SERIES: &str = "1.34";
pub(crate) const KUBERNETES_RELEASE: &str = "1.34.3";

pub(crate) const ETCD: &str = "etcd";
pub(crate) const API_SERVER: &str = "kube-apiserver";
pub(crate) const SCHEDULER: &str = "kube-scheduler";
pub(crate) const CONTROLLER_MANAGER: &str = "kube-controller-manager";
pub(crate) const KUBECTL: &str = "kubectl";
pub(super) const PROGRAMS: [&str; 5] = [ETCD, API_SERVER, SCHEDULER, CONTROLLER_MANAGER, KUBECTL];
