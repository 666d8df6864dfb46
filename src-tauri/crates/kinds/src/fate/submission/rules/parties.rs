//! A job's parties and roles.

use std::collections::HashSet;

use qd_manifest::{Edit, FieldPath};
use qd_model::Report;
use qd_model::fate::job_spec::{Builtin, Component, JobFormat, JobSpec, Participant};
use qd_model::wording::{abridged, listed};
use qd_spec::validate::fixes::{closest, either, quoted, suggest};
use serde_json::{Value, json};

use super::ids::*;
use crate::fate::party::V1_9;
use crate::fate::submission::server::Server;
use crate::fate::submission::templates::party_number;

const ROLES: &[&str] = &["guest", "host", "arbiter", "local"];

pub(super) fn check(job: &JobSpec, server: &Server, report: &mut Report) {
    if job.parties.is_empty() {
        report.add(PARTY, job.places.parties.clone(), "A job needs its parties, each with a role and an id.");
        return;
    }
    let before = report.findings.len();
    check_list(job, report);
    // A party that is not valid would be reported again wherever it is named.
    if report.findings.len() > before {
        return;
    }
    check_mentions(job, report);
    check_own_part(job, server, report);
    for component in job.components.iter().filter(|component| !component.parties.is_empty()) {
        if let Some(builtin) = Builtin::of(job.format, component) {
            check_roles(job, component, builtin, report);
        }
    }
    let linear = job.components.iter().find(|it| matches!(&*it.module, "HeteroLR" | "HeteroLinR" | "HeteroPoisson"));
    if let Some(component) = linear.filter(|_| server.version >= Some(V1_9)) {
        check_arbiter_is_not_guest(job, component, report);
    }
}

fn check_list(job: &JobSpec, report: &mut Report) {
    let (mut seen, mut roles) = (HashSet::new(), HashSet::new());
    for Participant { role, id, path, role_path } in &job.parties {
        if !ROLES.contains(&&**role) {
            if roles.insert(role_path) {
                let message = format!("{} is not a role. Use {}.", quoted(role), either(&ROLES[..3]));
                let finding = report.add(PARTY, role_path.clone(), message);
                match (closest(role, ROLES.iter().copied()), job.format) {
                    (Some(meant), JobFormat::Dag) => suggest(finding, meant),
                    (Some(meant), JobFormat::Dsl) => {
                        let rename = Edit::Rename { path: role_path.clone(), key: meant.to_owned() };
                        finding.with_fix(format!("Use {meant}"), [rename]);
                    }
                    (None, _) => {}
                }
            }
        } else if id.trim().is_empty() {
            report.add(PARTY, path.clone(), format!("Enter the {role}'s party id."));
        } else if job.format == JobFormat::Dsl && id.trim().parse::<u64>().is_err() {
            report.add(PARTY, path.clone(), "In FATE 1.x, a party id is a whole number.");
        } else if id.contains(['[', '{', '/']) || id.contains(char::is_whitespace) {
            report.add(PARTY, path.clone(), format!("{} is not a party id.", quoted(id)));
        } else if !seen.insert((role, id)) {
            report.add(PARTY, path.clone(), format!("Party {id} is listed twice as {role}."));
        }
    }
}

fn check_mentions(job: &JobSpec, report: &mut Report) {
    let id_value = |party: &Participant| match job.format {
        JobFormat::Dag => party.id.as_str().into(),
        JobFormat::Dsl => party_number(&party.id),
    };
    if job.format == JobFormat::Dsl && job.initiator.is_none() {
        let path = job.places.conf.key("initiator");
        let first = job.in_role("guest").next().unwrap_or(&job.parties[0]);
        let initiator = Edit::set(path.clone(), json!({"role": first.role, "party_id": id_value(first)}));
        report.add(PARTY, path, "A job needs its initiator.").with_fix(format!("Use {first}"), [initiator]);
    }
    for party in job.mentions().into_iter().filter(|party| !job.parties.contains(party)) {
        let known = abridged(&job.parties, 6);
        let message = format!("{} is not among the job's parties: {known}.", quoted(party.to_string().trim()));
        match &job.in_role(&party.role).collect::<Vec<_>>()[..] {
            [] => drop(report.add(PARTY, party.role_path.clone(), message)),
            [only] => suggest(report.add(PARTY, party.path.clone(), message), id_value(only)),
            _ => drop(report.add(PARTY, party.path.clone(), message)),
        }
    }
}

fn check_own_part(job: &JobSpec, server: &Server, report: &mut Report) {
    let Some(own) = &server.party_id else { return };
    if job.parties.iter().any(|party| party.role == "local") {
        return;
    }
    if job.parties.iter().all(|party| party.id != *own) {
        let message = format!("This FATE-Flow is party {own}, which takes no part in the job.");
        report.add(OTHER_PARTY, job.parties[0].path.clone(), message);
    } else if let Some(initiator) = job.initiator.as_ref().filter(|initiator| initiator.id != *own) {
        let message = format!("A job goes to its initiator, but this FATE-Flow is party {own}.");
        report.add(OTHER_PARTY, initiator.path.clone(), message);
    }
}

fn check_roles(job: &JobSpec, component: &Component, builtin: &Builtin, report: &mut Report) {
    let Component { name, module, .. } = component;
    // In 1.x a party may sit a component out, so only the job's own list tells whether a role is there.
    let (present, place) = match job.format {
        JobFormat::Dag if component.parties != job.parties => (&component.parties, component.path.key("parties")),
        _ => (&job.parties, job.places.parties.clone()),
    };
    let lacking: Vec<_> = builtin.needs.iter().filter(|role| present.iter().all(|it| it.role != **role)).collect();
    if !lacking.is_empty() && component.stage != "predict" && !job.uses_deployed_model {
        let roles = listed(lacking.iter().map(|role| with_article(role)));
        let finding = report.add(ROLE, place, format!("`{name}` ({module}) needs {roles}."));
        if let Some(host) = job.in_role("host").next().filter(|_| lacking == [&"arbiter"])
            && job.format == JobFormat::Dsl
        {
            let add = Edit::set(job.places.parties.key("arbiter"), json!([party_number(&host.id)]));
            finding.with_fix(format!("Make party {} the arbiter", host.id), [add]);
        }
    }
    let (able, unable): (Vec<_>, Vec<_>) = component.parties.iter().partition(|it| builtin.roles.contains(&&*it.role));
    if let Some(party) = unable.iter().find(|party| ROLES.contains(&&*party.role)) {
        let message = format!("`{name}` ({module}) cannot run as {}.", with_article(&party.role));
        let path = component.path.key("parties");
        let finding = report.add(ROLE, path.clone(), message);
        if !able.is_empty() {
            finding.with_fix(format!("Leave out the {}", party.role), [set_parties(path, &able)]);
        }
    }
}

/// From 1.9 on, FATE lets a guest hold the key only in a job that is all one party's.
fn check_arbiter_is_not_guest(job: &JobSpec, component: &Component, report: &mut Report) {
    let is_guest = |arbiter: &&Participant| job.in_role("guest").any(|guest| guest.id == arbiter.id);
    let Some(arbiter) = job.in_role("arbiter").find(is_guest) else { return };
    if let Some(host) = job.in_role("host").find(|host| host.id != arbiter.id) {
        let message =
            format!("The arbiter of `{}` cannot be the guest: it could decrypt the host's part.", component.name);
        suggest(report.add(ROLE, arbiter.path.clone(), message), party_number(&host.id));
    }
}

fn set_parties(path: FieldPath, parties: &[&Participant]) -> Edit {
    let groups = parties
        .chunk_by(|one, next| one.role == next.role)
        .map(|group| json!({"role": group[0].role, "party_id": Vec::from_iter(group.iter().map(|party| &party.id))}));
    Edit::set(path, groups.collect::<Value>())
}

fn with_article(role: &str) -> String {
    format!("{} {role}", if role == "arbiter" { "an" } else { "a" })
}
