//! Where the real scheduler chooses at random, so that the preview is one of several answers.

use qd_model::kubeadmiral::Select;

use super::list::Warnings;
use super::run::Run;
use crate::fleet::text::some_of;
use crate::fleet::variation::{Excess, Variation};

/// Other outcomes are tried until about this many clusters have been looked at, which keeps a preview linear.
const MOST_CLUSTER_VISITS: usize = 2000;

pub(super) fn check(run: &Run, found: &mut Warnings) {
    let tries = (MOST_CLUSTER_VISITS / run.fleet.members.len().max(1)).max(1);
    remainder(run, tries, found);
    listing(run, found);
    subtraction(run, tries, found);
}

fn remainder(run: &Run, tries: usize, found: &mut Warnings) {
    let Some(division) = &run.trace.division else { return };
    let Some(heaviest) = division.remainder.as_ref().map(|remainder| &remainder.heaviest) else { return };
    let differs = |&index: &usize| {
        division.with_remainder_at(run.unit, index).is_none_or(|other| other.counts().ne(division.counts()))
    };
    let mut others = heaviest[1..].iter();
    if others.by_ref().take(tries).any(differs) || others.len() > 0 {
        let names = some_of(heaviest.iter().map(|&index| &division.targets[index].cluster.name)).unwrap_or_default();
        let message = format!(
            "{names} tie for the largest weight, and KubeAdmiral picks one at random to take the rounding. The real counts may differ; stated weights avoid this."
        );
        found.warn("weight-remainder", message);
    }
}

fn listing(run: &Run, found: &mut Warnings) {
    let sorted_first = run.unit.pipeline.selects.first() == Some(&Select::PrioritySort);
    if !sorted_first && run.varied(Variation { list_backwards: true, ..Variation::default() }).is_some() {
        let message = "The profile does not sort clusters first, so KubeAdmiral takes equal ones in random order. The preview goes by name.";
        found.warn("lister-order", message);
    }
}

fn subtraction(run: &Run, tries: usize, found: &mut Warnings) {
    let inconsistent =
        run.fleet.members.iter().filter(|cluster| cluster.overstated.is_some() && !run.trace.kept_sticky);
    let matters = |name: &str| {
        [Excess::First, Excess::Last]
            .into_iter()
            .any(|excess| run.varied(Variation { subtraction: Some((name, excess)), ..Variation::default() }).is_some())
    };
    let affected = inconsistent.enumerate().filter(|(nth, cluster)| *nth >= tries / 2 || matters(&cluster.name));
    found.warn_of("available-above-allocatable", affected.map(|(_, cluster)| &cluster.name), |names| {
        format!("More is available than allocatable in {names}. KubeAdmiral scores such a cluster by chance, so the real placement may differ.")
    });
}
