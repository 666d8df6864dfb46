//! Runs every check, and sorts the warnings by severity.

use qd_model::kubeadmiral::Workload;

use super::list::{FleetNote, Warnings};
use super::run::Run;
use super::{chance, division, inputs, overrides, stages};
use crate::fleet::{Decision, Fleet, KINDS, WORKLOAD_KINDS};

/// The warnings about one decision.
pub fn about(fleet: &Fleet, workload: &Workload, decision: &Decision) -> Vec<FleetNote> {
    let mut found = Warnings::default();
    inputs::check(fleet, workload, decision, &mut found);
    overrides::check(workload, decision, &mut found);
    if let (Some(subject), Some((unit, trace))) = (&decision.subject, &decision.run) {
        let run = Run { fleet, subject, unit, trace, outcome: &decision.outcome };
        stages::check(&run, &mut found);
        if let Some(division) = &trace.division {
            division::check(unit, division, &mut found);
        }
        chance::check(&run, &mut found);
    }
    found.0.sort_by_key(|warning| warning.health);
    found.0
}

/// Warnings about the kinds and clusters that could not be read.
pub(crate) fn about_reading(fleet: &Fleet) -> Vec<FleetNote> {
    let mut found = Warnings::default();
    inputs::unreadable(fleet, &[KINDS, WORKLOAD_KINDS].concat(), &mut found);
    found.0
}
