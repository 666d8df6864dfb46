//! Where the scheduler's answer is likely to surprise, in plain words. An oddity that changes nothing gets no warning.

mod chance;
mod division;
mod inputs;
mod stages;

use qd_model::Health;
use qd_model::kubeadmiral::{Placement, Workload};
use serde::Serialize;
use specta::Type;

use super::inventory::Subject;
use super::run::{Trace, Variation};
use super::unit::Unit;
use super::{Decision, Failure, Fleet};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct FleetWarning {
    pub id: String,
    /// `Failing` where replicas are lost, and `Neutral` for what the preview leaves out.
    pub health: Health,
    pub message: String,
}

#[derive(Default)]
struct Warnings(Vec<FleetWarning>);

impl Warnings {
    fn add(&mut self, health: Health, id: &str, message: impl Into<String>) {
        self.0.push(FleetWarning { id: id.to_owned(), health, message: message.into() });
    }

    fn warn(&mut self, id: &str, message: impl Into<String>) {
        self.add(Health::Warning, id, message);
    }

    /// Warns if there are any such clusters; `message` gets their names.
    fn warn_of<'n>(
        &mut self,
        id: &str,
        clusters: impl Iterator<Item = &'n String>,
        message: impl Fn(String) -> String,
    ) {
        if let Some(names) = listed(clusters) {
            self.warn(id, message(names));
        }
    }
}

/// A run that reached the scheduler's stages.
struct Run<'r> {
    fleet: &'r Fleet<'r>,
    subject: &'r Subject<'r>,
    unit: &'r Unit<'r>,
    trace: &'r Trace<'r>,
    outcome: &'r Result<Placement, Failure>,
}

impl Run<'_> {
    /// The outcome with a variation, if that is another one.
    fn varied(&self, variation: Variation) -> Option<Result<Placement, Failure>> {
        Some(Trace::of(self.fleet, self.unit, variation).placement(self.unit)).filter(|other| other != self.outcome)
    }
}

pub(super) fn about(fleet: &Fleet, workload: &Workload, decision: &Decision) -> Vec<FleetWarning> {
    let mut found = Warnings::default();
    inputs::check(fleet, workload, decision, &mut found);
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

pub(super) fn about_reading(fleet: &Fleet) -> Vec<FleetWarning> {
    let mut found = Warnings::default();
    inputs::unreadable(fleet, &[super::KINDS, super::WORKLOAD_KINDS].concat(), &mut found);
    found.0
}

/// `a, b and c`, or `a, b, c and 7 more`.
pub(super) fn listed<'n, N: AsRef<str> + ?Sized + 'n>(mut names: impl Iterator<Item = &'n N>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(3).map(N::as_ref).collect();
    match (first.split_last()?, names.count()) {
        ((only, []), _) => Some((*only).to_owned()),
        ((last, rest), 0) => Some(format!("{} and {last}", rest.join(", "))),
        (_, more) => Some(format!("{} and {more} more", first.join(", "))),
    }
}

/// A placement, short enough for a sentence.
fn in_brief(placement: &Placement) -> String {
    let first = placement.iter().take(5).map(|(name, count)| (name.clone(), *count)).collect();
    match (qd_model::kubeadmiral::show_placement(&first), placement.len()) {
        (_, 0) => "nowhere".to_owned(),
        (shown, ..=5) => shown,
        (shown, all) => format!("{shown} and {} more", all - 5),
    }
}
