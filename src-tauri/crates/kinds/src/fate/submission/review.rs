//! What Review says of a job: what will run where, and what only the other parties can tell.

use qd_model::fate::job_spec::{JobSpec, Participant};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, NoteLevel};
use qd_spec::plan::Plan;

use super::server::Server;

pub fn explain(job: &JobSpec, server: &Server, plan: &mut Plan) {
    if job.uses_deployed_model {
        let parties = abridged(&job.parties, 8);
        plan.note(NoteLevel::Info, format!("The job runs the components of its deployed model, at {parties}."));
    } else if !job.components.is_empty() {
        explain_parts(job, plan);
    }
    explain_others(job, server, plan);
}

fn explain_parts(job: &JobSpec, plan: &mut Plan) {
    let components = job.in_order();
    let row = |party: &Participant| {
        let own = components.iter().filter(|component| component.parties.contains(party));
        let names: Vec<_> = own.map(|component| &*component.name).collect();
        let tables = job.tables.iter().filter(|table| table.party == *party);
        let tables: Vec<_> = tables.map(|table| format!("{}/{}", table.namespace, table.name)).collect();
        [
            Cell::text(format!("Party {}, as {}", party.id, party.role)),
            Cell::text(if names.is_empty() { "nothing".to_owned() } else { names.join(" → ") }),
            Cell::text(if tables.is_empty() { String::new() } else { format!("reads {}", abridged(tables, 4)) }),
        ]
    };
    let text = format!("The job runs {} at these parties:", counted(components.len(), "component"));
    plan.note(NoteLevel::Info, text).rows(job.parties.iter().map(row));
}

fn explain_others(job: &JobSpec, server: &Server, plan: &mut Plan) {
    let mut others: Vec<_> =
        job.parties.iter().map(|party| &party.id).filter(|id| !server.plays(job.initiator.as_ref(), id)).collect();
    others.sort();
    others.dedup();
    if !others.is_empty() {
        let has_tables = job.tables.iter().any(|table| others.contains(&&table.party.id));
        let question = if has_tables { "can be reached and has its tables" } else { "can be reached" };
        let parties = abridged(others.iter().map(|id| format!("party {id}")), 4);
        let each = if others.len() > 1 { "each of " } else { "" };
        plan.note(NoteLevel::Unchecked, format!("Whether {each}{parties} {question} is not known until the job runs."));
    }
}
