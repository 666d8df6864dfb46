//! The tables that a FATE job reads. FATE-Flow lists none, so Review asks for each by name.

use qd_kinds::fate::submission::NeededTable;
use qd_kinds::registry;
use qd_model::fate::flow::{FLOW_JOB, FLOW_TABLE};
use qd_model::{Finding, Object, Report, Snapshot};

use crate::ErrorCode;
use crate::connection::Session;

/// Adds the tables that are there to the snapshot, for the rules to see, and reports those that are not.
pub(super) async fn look_up_tables(session: &Session, objects: &[Object], snapshot: &mut Snapshot) -> Vec<Finding> {
    let mut report = Report::default();
    for (document, job) in (0..).zip(objects).filter(|(_, object)| object.kind == FLOW_JOB) {
        report.document = document;
        for table in NeededTable::all(&job.value, snapshot) {
            match session.connection.get(&FLOW_TABLE.into(), &table.key()).await {
                Ok(body) => *snapshot = snapshot.with([registry::entry(&Object::named(FLOW_TABLE.into(), body.value))]),
                Err(cause) if cause.code == ErrorCode::NotFound => table.report_missing(&mut report),
                Err(cause) => {
                    // The next would wait for the same time-out.
                    table.report_unchecked(&cause.message, &mut report);
                    return report.findings;
                }
            }
        }
    }
    report.findings
}
