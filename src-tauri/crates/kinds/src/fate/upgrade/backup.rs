//! The commands that copy a party's data out of its pods. KubeFATE makes no backup.

use qd_model::{Cell, is_dns_label};

use super::data::{Installed, contents};
use crate::fate::party::{V1_7, V2};
use crate::fate::release::WorkloadKind;

/// A row for each pod of these modules: what it holds, and the command.
pub(super) fn commands(installed: &Installed, modules: &[&str]) -> Vec<[Cell; 2]> {
    let Installed { party, release } = installed;
    let database = match party.field("mysql.database").text() {
        name if name.is_empty() => "eggroll_meta".to_owned(),
        name if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => name,
        _ => "--all-databases".to_owned(),
    };
    let models = match party.version {
        Some(version) if version >= V2 => "fate_flow",
        Some(version) if version >= V1_7 => "fateflow",
        _ => "model_local_cache",
    };
    let mut rows = Vec::new();
    for workload in modules.iter().flat_map(|module| release.workloads.iter().filter(move |it| it.module == *module)) {
        let name = &workload.name;
        let archive = |folder: &str| format!("-- tar -cC /data/projects/fate {folder}");
        let (command, extension) = match workload.module {
            "mysql" => (format!("-- mysqldump -u root {database}"), "sql"),
            "python" if installed.has_local_tables() => (archive(&format!("{models} localfs")), "tar"),
            "python" => (archive(models), "tar"),
            "client" => (archive("persistence"), "tar"),
            "nodemanager" => (format!("-c {name} {}", archive("eggroll/data")), "tar"),
            "hdfs" => ("-- tar -cC /hadoop dfs".to_owned(), "tar"),
            _ => continue,
        };
        let pods: Vec<_> = match workload.kind {
            WorkloadKind::Deployment => vec![format!("deploy/{name}")],
            WorkloadKind::StatefulSet => (0..workload.replicas).map(|ordinal| format!("{name}-{ordinal}")).collect(),
        };
        rows.extend(pods.iter().map(|pod| {
            let file = pod.trim_start_matches("deploy/");
            let line = format!("`{} exec {pod} {command} > {file}.{extension}`", kubectl(&party.namespace));
            [Cell::text(contents(workload.module)), Cell::text(line)]
        }));
    }
    rows
}

/// The start of a command. A namespace that Kubernetes would refuse is not pasted into it.
pub(super) fn kubectl(namespace: &str) -> String {
    format!("kubectl -n {}", if is_dns_label(namespace) { namespace } else { "NAMESPACE" })
}
