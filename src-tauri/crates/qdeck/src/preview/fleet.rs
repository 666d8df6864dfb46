//! `qdeck preview fleet`.

use std::path::PathBuf;

use jiff::Timestamp;
use qd_connect::Result;
use qd_kinds::registry;
use qd_model::Key;
use qd_model::kubeadmiral::{GROUP, Workload, names_policy, show_placement};
use qd_scheduler::fleet::{Fleet, Report, Settings};

use crate::{output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// The time against which evictions are judged, in RFC 3339 [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    /// Schedule as a controller manager with --enable-katalyst-support does
    #[arg(long)]
    katalyst: bool,
    /// Files or folders with the workloads and KubeAdmiral's objects, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rendering: render::Options,
}

pub fn run(Arguments { now, katalyst, paths, rendering }: Arguments, json: bool) -> Result<()> {
    let (own, others): (Vec<_>, Vec<_>) =
        rendering.objects(&paths)?.into_iter().partition(|object| object.kind.group() == GROUP);
    let snapshot = registry::snapshot(&own);
    let workloads: Vec<_> = others.iter().map(|object| Workload::read(&object.value)).collect();
    let now = now.unwrap_or_else(Timestamp::now).as_second();
    let fleet = Fleet::new(&snapshot, Settings { now, katalyst, default_types: true });
    let reports = workloads.iter().map(|workload| (workload, Report::new(&fleet, workload)));
    if json {
        return output::json(&reports.map(|(_, report)| report).collect::<Vec<_>>());
    }
    // The table leaves out objects that have nothing to do with the fleet.
    let relevant = reports.filter(|(workload, report)| {
        names_policy(&workload.labels) || report.warnings.iter().any(|warning| warning.id == "no-policy")
    });
    print(&relevant.map(|(_, report)| report).collect::<Vec<_>>())
}

fn print(reports: &[Report]) -> Result<()> {
    if reports.is_empty() {
        eprintln!("No workload names a propagation policy.");
        return Ok(());
    }
    let row = |report: &Report| {
        let counts = report.sent.as_ref().or(report.placement.as_ref()).filter(|placement| !placement.is_empty());
        let placed = report.override_error.then(|| "an override fails".to_owned()).or(counts.map(show_placement));
        let outcome =
            report.detail.clone().or(placed).or(report.unschedulable.clone()).unwrap_or_else(|| "none".to_owned());
        vec![report.namespace.clone(), report.name.clone(), report.kind.clone(), outcome]
    };
    output::table(&["Namespace", "Name", "Kind", "Placement"], reports.iter().map(row))?;
    let warnings = reports.iter().flat_map(|report| {
        let name = Key::named(&report.namespace, &report.name);
        report
            .warnings
            .iter()
            .map(move |warning| format!("\n{}\n", output::sanitize(&format!("{name}: {}", warning.message))))
    });
    output::bytes(warnings.collect::<String>().as_bytes())
}
