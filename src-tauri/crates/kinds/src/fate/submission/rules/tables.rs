//! The tables that a job reads.

use qd_model::fate::flow::{FLOW_TABLE, FlowTable};
use qd_model::fate::job_spec::{JobFormat, JobSpec, TableUse};
use qd_model::{Key, Report, Snapshot};
use qd_spec::validate::fixes::quoted;
use serde_json::Value;

use super::ids::*;
use crate::fate::submission::server::Server;

/// 2.x components that learn from the guest's label.
const SUPERVISED: &[&str] = &["coordinated_lr", "coordinated_linr", "sshe_lr", "sshe_linr", "hetero_secureboost"];

pub(super) fn check_names(job: &JobSpec, report: &mut Report) {
    for TableUse { party, component, namespace, name, path } in &job.tables {
        if name.is_empty() {
            let message = format!("Name the table that the {} reads in `{component}`.", party.role);
            report.add(TABLE_UNNAMED, path.key("name"), message);
        } else if namespace.is_empty() {
            report.add(TABLE_UNNAMED, path.key("namespace"), format!("Name the namespace of the table `{name}`."));
        }
    }
}

/// Checks the tables that the snapshot has. FATE-Flow lists none, so one that it lacks may well exist.
pub(super) fn check_contents(job: &JobSpec, server: &Server, snapshot: &Snapshot, report: &mut Report) {
    let runs =
        |modules: &[&str]| job.components.iter().any(|it| modules.contains(&&*it.module) && it.stage != "predict");
    for used in job.tables.iter().filter(|used| server.plays(job.initiator.as_ref(), &used.party.id)) {
        let entry = snapshot.look_up(FLOW_TABLE, &used.namespace, &used.name).ok().flatten();
        let Some(table) = entry.and_then(|entry| entry.summary::<FlowTable>()) else { continue };
        let (name, place) = (quoted(&table.name), used.path.key("name"));
        if job.format == JobFormat::Dsl {
            check_label_column(job, used, table, report);
        } else if table.data_type == "table" && !runs(&["dataframe_transformer"]) {
            report.add(TABLE_UNFIT, place, format!("{name} is a raw table, and components read only dataframes."));
        } else if used.party.role == "guest" && table.label.is_empty() && runs(SUPERVISED) {
            report.add(
                TABLE_UNFIT,
                place,
                format!("{name} has no label to learn from. Upload it with its label column."),
            );
        }
    }
}

/// In 1.x the job names the label, in the component that takes the reader's data.
fn check_label_column(job: &JobSpec, used: &TableUse, table: &FlowTable, report: &mut Report) {
    let takers = job.components.iter().filter(|it| it.inputs.iter().any(|input| input.producer == used.component));
    for taker in takers.filter(|it| job.parameter(&it.name, &used.party, "with_label") == Some(&Value::Bool(true))) {
        let naming = job.settings_of(&taker.name, &used.party).find(|it| it.values.contains_key("label_name"));
        let Some(settings) = naming else { continue };
        let Some(label) = settings.values["label_name"].as_str() else { continue };
        if !table.columns.is_empty() && !table.columns.iter().any(|column| column.trim().eq_ignore_ascii_case(label)) {
            let message = format!("The table {} has no column {}.", quoted(&table.name), quoted(label));
            report.add(TABLE_UNFIT, settings.path.key("label_name"), message);
        }
    }
}

/// A table that a job reads from the FATE-Flow that it goes to. Only asking for it by name tells whether it is there.
pub struct NeededTable(TableUse);

impl NeededTable {
    /// Those of a job's document, given a snapshot of its FATE-Flow.
    pub fn all(document: &Value, snapshot: &Snapshot) -> Vec<Self> {
        let server = Server::of(snapshot);
        let Some(job) = JobSpec::read(document).filter(|job| server.format() == Some(job.format)) else {
            return Vec::new();
        };
        let named = job.tables.iter().filter(|table| !table.name.is_empty() && !table.namespace.is_empty());
        named.filter(|table| server.plays(job.initiator.as_ref(), &table.party.id)).cloned().map(Self).collect()
    }

    pub fn key(&self) -> Key {
        Key::named(&self.0.namespace, &self.0.name)
    }

    pub fn report_missing(&self, report: &mut Report) {
        let message = format!("FATE-Flow has no table {}. Upload it on the Tables page.", quoted(&self.key()));
        report.add(TABLE_MISSING, self.0.path.key("name"), message);
    }

    pub fn report_unchecked(&self, cause: &str, report: &mut Report) {
        let message = format!("Whether FATE-Flow has the table {} is not known. {cause}", quoted(&self.key()));
        report.add(TABLE_UNCHECKED, self.0.path.key("name"), message);
    }
}
