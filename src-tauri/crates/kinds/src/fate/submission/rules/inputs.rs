//! How a job's components feed each other.

use qd_manifest::Edit;
use qd_model::fate::job_spec::{Builtin, Carries, Component, Input, JobFormat, JobSpec, Participant, Stage};
use qd_model::wording::abridged;
use qd_model::{Finding, Report};
use qd_spec::validate::fixes::{closest, either, quoted};

use super::components::offer_rename;
use super::ids::*;
use crate::fate::submission::server::Server;

pub(super) fn check(job: &JobSpec, server: &Server, report: &mut Report) {
    for component in &job.components {
        for input in &component.inputs {
            check_source(job, server, input, report);
        }
        if let Some((builtin, stage)) = stage_of(job, component) {
            check_ports(job, server, component, builtin, stage, report);
        }
    }
    let circle = job.circle();
    let closing = circle
        .first()
        .and_then(|first| first.inputs.iter().find(|input| input.producer == circle[1 % circle.len()].name));
    if let Some(input) = closing {
        let message = match &circle[..] {
            [only] => format!("`{}` takes its own output, so it can never start.", only.name),
            _ => {
                let names = abridged(circle.iter().map(|component| format!("`{}`", component.name)), 6);
                format!("{names} take their inputs from each other, so none can start.")
            }
        };
        report.add(CIRCLE, input.path.clone(), message);
    }
}

fn stage_of(job: &JobSpec, component: &Component) -> Option<(&'static Builtin, &'static Stage)> {
    let builtin = Builtin::of(job.format, component)?;
    Some((builtin, builtin.stage(&component.stage)?))
}

/// The names that the server has for an input or output. Where its version is not known, either will do.
fn spellings(builtin: &Builtin, name: &'static str, server: &Server) -> Vec<&'static str> {
    let old = builtin.name_in_2_0(name);
    match server.has_2_0_names() {
        Some(true) => vec![old],
        None if old != name => vec![name, old],
        _ => vec![name],
    }
}

/// The server's name for what another version calls `written`, or else the closest of its names.
fn meant(builtin: &Builtin, names: &[&'static str], written: &str, server: &Server) -> Option<&'static str> {
    let renamed = names.iter().copied().find(|name| [*name, builtin.name_in_2_0(name)].contains(&written));
    renamed.or_else(|| closest(written, names.iter().copied())).map(|name| spellings(builtin, name, server)[0])
}

fn check_source(job: &JobSpec, server: &Server, input: &Input, report: &mut Report) {
    let Input { producer, output, .. } = input;
    let place = |key: &str| if job.format == JobFormat::Dag { input.path.key(key) } else { input.path.clone() };
    let offer = |finding: &mut Finding, word: &str, whole: String| {
        let value = if job.format == JobFormat::Dag { word.to_owned() } else { whole };
        let edit = Edit::set(finding.path.clone(), &*value);
        finding.with_fix(format!("Use {value}"), [edit]);
    };
    let Some(source) = job.component(producer) else {
        let message = format!("{} is not a component of this job.", quoted(producer));
        let finding = report.add(INPUT_UNKNOWN, place("producer_task"), message);
        if let Some(name) = closest(producer, job.components.iter().map(|component| &*component.name)) {
            offer(finding, name, format!("{name}.{output}"));
        } else if job.format == JobFormat::Dsl && producer == "pipeline" {
            // Upstream's examples leave this to their test runner.
            let predict = Edit::set(job.places.conf.field("job_parameters.common.job_type"), "predict");
            finding.with_fix("Make the job a prediction", [predict]);
        }
        return;
    };
    let (outputs, meant): (Vec<&str>, _) = match (job.format, stage_of(job, source)) {
        (JobFormat::Dag, None) => return,
        (JobFormat::Dag, Some((builtin, stage))) => {
            let fits = |name: &&str| name.contains("model") == (input.carries == Carries::Model);
            let names: Vec<_> = stage.outputs.iter().copied().filter(fits).collect();
            let outputs = names.iter().flat_map(|name| spellings(builtin, name, server)).collect();
            (outputs, meant(builtin, &names, output, server))
        }
        (JobFormat::Dsl, _) => {
            let declared = source.outputs.iter().filter(|(carries, _)| *carries == input.carries);
            let outputs: Vec<_> = declared.map(|(_, name)| &**name).collect();
            // FATE compares only the names of data; a model or a cache need only be declared.
            if input.carries != Carries::Data && !outputs.is_empty() {
                return;
            }
            let meant = closest(output, outputs.iter().copied());
            (outputs, meant)
        }
    };
    if outputs.contains(&&**output) {
        return;
    }
    let what = input.carries.key();
    let message = match &outputs[..] {
        [] => format!("`{producer}` gives no {what}."),
        _ => format!("`{producer}` gives its {what} as {}, not as `{output}`.", either(&outputs)),
    };
    let finding = report.add(INPUT_UNKNOWN, place("output_artifact_key"), message);
    if let Some(name) = meant.or(outputs.first().copied().filter(|_| outputs.len() == 1)) {
        offer(finding, name, format!("{producer}.{name}"));
    }
}

fn check_ports(
    job: &JobSpec,
    server: &Server,
    component: &Component,
    builtin: &Builtin,
    stage: &Stage,
    report: &mut Report,
) {
    let Component { name, module, .. } = component;
    let ports = [stage.required, stage.optional].concat();
    let all = || component.inputs.iter().chain(&component.stored_inputs);
    let is_known = |input: &&Input| ports.iter().any(|port| spellings(builtin, port, server).contains(&&*input.port));
    let mut unknown: Vec<_> = all().filter(|input| !is_known(input)).collect();
    unknown.dedup_by_key(|input| input.port_path.clone());
    for port in stage.required {
        let names = spellings(builtin, port, server);
        let is_here = |input: &&Input| names.contains(&&*input.port);
        if all().any(|input| is_here(&input)) {
            let is_for = |input: &Input, party: &Participant| input.parties.is_empty() || input.parties.contains(party);
            let is_made = |input: &Input, party: &Participant| {
                job.component(&input.producer).is_none_or(|producer| producer.parties.contains(party))
            };
            let is_fed = |party: &Participant| {
                component.inputs.iter().filter(is_here).any(|input| is_for(input, party) && is_made(input, party))
                    || component.stored_inputs.iter().filter(is_here).any(|input| is_for(input, party))
            };
            // An arbiter holds no data. A party that is not the job's has a finding of its own.
            let holds_data =
                |party: &&Participant| matches!(&*party.role, "guest" | "host") && job.parties.contains(party);
            let starved = component.parties.iter().filter(holds_data).find(|party| !is_fed(party));
            if let Some((party, input)) = starved.zip(all().find(is_here)) {
                let message = format!("`{name}` runs at {party}, but nothing gives it `{}` there.", input.port);
                report.add(INPUT_MISSING, input.port_path.clone(), message);
            }
            continue;
        }
        let message = format!("`{name}` ({module}) needs the input `{}`.", names[0]);
        // The one input that the component does not know is most likely this one under another name.
        match unknown.iter().position(|it| unknown.len() == 1 || meant(builtin, &[port], &it.port, server).is_some()) {
            Some(at) => {
                offer_rename(report.add(INPUT_MISSING, unknown.remove(at).port_path.clone(), message), Some(names[0]))
            }
            None => drop(report.add(INPUT_MISSING, component.path.key("inputs"), message)),
        }
    }
    for input in unknown {
        let message = format!("In this stage, {module} takes no input {}.", quoted(&input.port));
        offer_rename(
            report.add(IGNORED, input.port_path.clone(), message),
            meant(builtin, &ports, &input.port, server),
        );
    }
}
