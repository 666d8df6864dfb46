//! A job's components, with their stages and parameters.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::job_spec::{Builtin, Component, JobFormat, JobSpec, Settings};
use qd_model::{Finding, Report};
use qd_spec::validate::fixes::{QUOTE, closest, either, quoted, suggest};
use serde_json::Value;

use super::ids::*;

const STAGES: &[&str] = &["train", "predict", "cross_validation", "default"];
/// Parameters of FATE's own components that must be at least 1.
const COUNTS: &[&str] = &["epochs", "max_iter", "num_trees", "max_depth", "data_num", "partition"];

pub(super) fn check(job: &JobSpec, report: &mut Report) {
    if job.components.is_empty() {
        let message = match job.format {
            JobFormat::Dag => "A job needs at least one task.",
            JobFormat::Dsl => "A job needs its DSL, with at least one component.",
        };
        report.add(COMPONENT, job.places.components.clone(), message);
        return;
    }
    for component in &job.components {
        check_module(job, component, report);
        if job.format == JobFormat::Dag {
            check_stage(component, report);
            check_toy(job, component, report);
        }
    }
    for settings in job.settings.iter().filter(|settings| !settings.values.is_empty()) {
        check_settings(job, settings, report);
    }
}

fn check_module(job: &JobSpec, component: &Component, report: &mut Report) {
    let Component { name, module, module_path, .. } = component;
    let is_allowed = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    if job.format == JobFormat::Dsl && !name.chars().all(is_allowed) {
        report.add(COMPONENT, component.path.clone(), "A component's name has only letters, digits, `_` and `-`.");
    }
    if module.is_empty() {
        report.add(COMPONENT, module_path.clone(), format!("{} does not say which component it runs.", quoted(name)));
    } else if !component.has_other_provider && Builtin::find(job.format, module).is_none() {
        let message = format!("{} does not come with FATE. Every party must have registered it.", quoted(module));
        let finding = report.add(COMPONENT_UNKNOWN, module_path.clone(), message);
        if let Some(meant) = closest(module, Builtin::all(job.format).iter().map(|builtin| builtin.name)) {
            suggest(finding, meant);
        }
    }
}

fn check_stage(component: &Component, report: &mut Report) {
    let Component { name, module, stage, .. } = component;
    let builtin = Builtin::of(JobFormat::Dag, component);
    let stages = builtin.map_or(STAGES.to_vec(), |builtin| builtin.stages.iter().map(|stage| stage.name).collect());
    if stages.contains(&&**stage) {
        return;
    }
    let message = match &**stage {
        "" => format!("Neither `{name}` nor the job states a stage."),
        _ => format!("`{name}` ({module}) has no stage {}, only {}.", quoted(stage), either(&stages)),
    };
    let meant = closest(stage, stages.iter().copied()).unwrap_or(stages[0]);
    suggest(report.add(STAGE, component.path.key("stage"), message), meant);
}

fn check_toy(job: &JobSpec, component: &Component, report: &mut Report) {
    for (key, usual) in [("data_num", 100), ("partition", 2)].into_iter().filter(|_| component.module == "toy_example")
    {
        if component.parties.iter().any(|party| job.parameter(&component.name, party, key).is_none()) {
            let path = component.path.key("parameters").key(key);
            suggest(report.add(PARAMETER, path, format!("The toy job needs `{key}`.")), usual);
        }
    }
}

fn check_settings(job: &JobSpec, settings: &Settings, report: &mut Report) {
    let Some(component) = job.component(&settings.component) else {
        let message = format!("The job has no component {}, so these are not read.", quoted(&settings.component));
        let finding = report.add(IGNORED, settings.component_path.clone(), message);
        return offer_rename(finding, closest(&settings.component, job.components.iter().map(|it| &*it.name)));
    };
    let parties = settings.parties.as_deref();
    let idle = parties.into_iter().flatten().find(|it| job.parties.contains(it) && !component.parties.contains(it));
    let place = settings.component_path.clone();
    match (job.format, parties, idle) {
        (JobFormat::Dag, Some([]), _) => drop(report.add(PARAMETER, place, "These parameters name no party.")),
        (JobFormat::Dsl, Some([]), _) => {
            report.add(IGNORED, place, "No party has this position in this role, so these are not read.");
        }
        (JobFormat::Dag, _, Some(party)) => {
            let message = format!("These parameters are for {party}, which does not run `{}`.", component.name);
            report.add(PARAMETER, place.clone(), message).with_fix("Remove them", [Edit::Remove { path: place }]);
        }
        _ => {}
    }
    let Some(builtin) = Builtin::of(job.format, component) else { return };
    for (key, value) in &settings.values {
        let path = settings.path.key(key);
        if key == "false" && builtin.parameters().any(|known| known == "n") {
            let finding =
                report.add(PARAMETER, path, "This YAML is read as Kubernetes reads it, where a bare `n` is false.");
            offer_rename(finding, Some("n"));
        } else if (key.ends_with("_name") || key.ends_with("_col")) && !switches(value, &path).is_empty() {
            for path in switches(value, &path) {
                let message = "This is read as true or false, not as a name. In YAML, a bare `y` or `n` needs quotes.";
                // Placing the finding puts in the word as it was typed.
                report.add(PARAMETER, path.clone(), message).with_fix(QUOTE, [Edit::set(path, "y")]);
            }
        } else if job.format == JobFormat::Dag && builtin.parameters().all(|known| known != key) {
            let finding = report.add(IGNORED, path, format!("{} has no parameter {}.", builtin.name, quoted(key)));
            offer_rename(finding, closest(key, builtin.parameters()));
        } else if COUNTS.contains(&&**key) && !value.shown("").parse::<f64>().is_ok_and(|number| number >= 1.0) {
            report.add(PARAMETER, path, format!("`{key}` is a whole number of at least 1."));
        }
    }
}

/// The places of the booleans in a value or a list of values.
fn switches(value: &Value, path: &FieldPath) -> Vec<FieldPath> {
    let items = value.list("").iter().enumerate().map(|(index, item)| (item, path.index(index)));
    items.chain([(value, path.clone())]).filter(|(value, _)| value.is_boolean()).map(|(_, path)| path).collect()
}

/// Offers to change the last key of the finding's path.
pub(super) fn offer_rename(finding: &mut Finding, meant: Option<&str>) {
    if let Some(key) = meant {
        let rename = Edit::Rename { path: finding.path.clone(), key: key.to_owned() };
        finding.with_fix(format!("Use {key}"), [rename]);
    }
}
