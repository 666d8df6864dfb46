//! All the rules of a party, be it a cluster.yaml or a FateCluster.

use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::{Entry, Finding, Report};
use qd_spec::RuleContext;

use super::{engines, environment, fields, logins, routes, unread};
use crate::fate::federation::Federation;
use crate::fate::party::{Party, PartyDocument};

pub fn check(party: &PartyDocument, context: &RuleContext, report: &mut Report) {
    fields::check(party, report);
    engines::check(party, report);
    logins::check(party, report);
    routes::check(party, report);
    unread::check(party, report);
    environment::check(party, context, report);
    across_parties(party, context, report);
}

/// Of two parties that clash, the later one is reported. So the connection's parties come before those of the input.
fn across_parties(party: &Party, context: &RuleContext, report: &mut Report) {
    let given: Vec<_> = (0..)
        .zip(context.documents)
        .filter(|(_, object)| object.kind == CLUSTER || object.kind == FATE_CLUSTER)
        .map(|(position, object)| (position, PartyDocument::new(object.value.clone())))
        .collect();
    // The snapshot has the input too. A name that is not text is missing from its model, so keys are compared as well.
    let is_given = |(entry, stored): &(&Entry, Party)| {
        context.documents.iter().any(|object| object.kind == entry.kind && object.key == entry.key)
            || given.iter().any(|(_, it)| it.name == stored.name && it.namespace == stored.namespace)
    };
    let stored = Party::all(context.snapshot).filter(|it| !is_given(it)).map(|(_, party)| party);
    #[expect(clippy::disallowed_methods, reason = "each finding is about two parties that are both here")]
    let stored: Vec<_> = stored.collect().so_far();
    let mut parties: Vec<&Party> = stored.iter().chain(given.iter().map(|(_, it)| &**it)).collect();
    let own = match given.iter().position(|(position, _)| *position == report.document) {
        Some(index) => stored.len() + index,
        None => {
            parties.push(party);
            parties.len() - 1
        }
    };
    for found in Federation::new(parties).findings().into_iter().filter(|it| it.finding.document as usize == own) {
        let finding = Finding { document: report.document, ..found.finding };
        if !report.findings.contains(&finding) {
            report.findings.push(finding);
        }
    }
}
