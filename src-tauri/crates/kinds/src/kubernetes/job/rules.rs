//! What the API server refuses in a Job.

use qd_manifest::Json;
use qd_model::{Labels, Selector};

use crate::kubernetes::rules::job::{check_spec, completions};
use crate::kubernetes::rules::metadata::full_name;
use crate::kubernetes::rules::syntax::Syntax;
use crate::kubernetes::rules::{FORMAT, Field, RANGE, selectors, workloads};

pub(super) fn check(job: &Field) {
    let (spec, name) = (job.get("spec"), full_name(&job.get("metadata")));
    check_spec(&spec, true);
    if spec.flag("manualSelector") {
        workloads::selects_template(&spec);
    } else if name.len() > 63 {
        job.get("metadata.name").report(RANGE, "A Job's name becomes a label, so it can have at most 63 characters.");
    } else if !job.has("metadata.uid") {
        generated_labels(&spec, &name);
    }
    if let Some(count @ 1..) = completions(&spec, true).filter(|_| spec.text("completionMode") == "Indexed")
        && Syntax::Subdomain.holds(&name)
        && !Syntax::Label.holds(&format!("{name}-{}", count - 1))
    {
        let message = "With its index, this name becomes a host name: at most 63 characters, and no dots.";
        job.get("metadata.name").report(FORMAT, message);
    }
}

/// The server sets these itself, and refuses those copied from another Job.
fn generated_labels(spec: &Field, name: &str) {
    const WHEN: &str = "on a new Job, whose selector and labels are generated, unless `manualSelector` is true";
    let generated: Labels = [("job-name", name), ("batch.kubernetes.io/job-name", name)].into_iter().collect();
    if Selector::from_json(spec.at("selector")).is_some_and(|selector| !selector.matches(&generated)) {
        spec.forbid("selector", WHEN);
    } else {
        selectors::label_selector(spec, "selector");
    }
    for (key, value) in spec.pairs("template.metadata.labels") {
        let key = key.trim_start_matches("batch.kubernetes.io/");
        if key == "controller-uid" || key == "job-name" && value.str() != name {
            value.refuse(WHEN);
        }
    }
}
