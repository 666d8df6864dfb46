//! Rules about a party's engines and modules. Checking stops at the first stage that fails, so one mistake gives one error.

use qd_manifest::{Edit, Json};
use qd_model::Report;

use super::fields::suggest;
use super::ids::*;
use crate::fate::party::{Chart, ENGINE_KEYS, PartyDocument, Stack, V1_9, V2, Version, engine_values, outside_key};

pub(super) fn check(party: &PartyDocument, report: &mut Report) {
    let Some(version) = party.version.filter(|_| !party.is_beyond_operator()) else { return };
    if party.chart == Chart::Party && !(keys_are_known(party, version, report) && fits(party, version, report)) {
        return;
    }
    let existing = party.chart.modules(Some(version));
    for (index, module) in party.spec().list("modules").iter().enumerate().filter(|_| party.chart != Chart::Other) {
        if !existing.contains(&module.text("")) {
            let path = party.path("modules").index(index);
            let message =
                format!("Chart {version} has no module `{}`, so nothing is installed for it.", module.shown(""));
            report.add(MODULE_UNKNOWN, path.clone(), message).with_fix("Remove it", [Edit::Remove { path }]);
        }
    }
    if party.runs("osx") && party.party_id.is_some_and(|id| id != 9999) {
        let message =
            "Chart 2.0 writes party 9999 into OSX's settings, whatever the id. Correct its ConfigMap after installing.";
        report.add(OSX_LIMITS, party.path("partyId"), message);
    }
}

fn keys_are_known(party: &PartyDocument, version: Version, report: &mut Report) -> bool {
    let before = report.findings.len();
    for key in ENGINE_KEYS {
        let (field, allowed) = (party.field(key), engine_values(key, version));
        let choices = allowed.join(", ");
        if !field.is_stated() && version >= V1_9 && ["computing", "federation", "storage"].contains(&key) {
            report.add(FIELD_REQUIRED, field.path, format!("Chart {version} needs `{key}`: one of {choices}."));
        } else if field.is_stated() && !allowed.is_empty() && !allowed.contains(&&*field.value) {
            let message = format!("Chart {version} does not know `{}`. `{key}` is one of {choices}.", field.text());
            let finding = report.add(ENGINE_UNKNOWN, field.path.clone(), message);
            if key == "federation" && &*field.value == "Eggroll" && version >= V2 {
                finding.with_fix("Switch to OSX", Stack::Eggroll.adopt(party, version));
            } else {
                suggest(finding, &field, allowed);
            }
        }
    }
    report.findings.len() == before
}

/// Whether the engines go together. If they do, their modules are checked too.
fn fits(party: &PartyDocument, version: Version, report: &mut Report) -> bool {
    let Some(engine) = party.engine else { return false };
    if let Some(key) = engine.misfit() {
        let (computing, other) = (party.spec().text("computing"), party.spec().text(key));
        let message = format!("Computing with {computing} does not work with {key} {other}.");
        let stack = Stack::of(engine);
        let label = format!("Switch to {}", stack.engine(version).label());
        report.add(ENGINE_MISMATCH, party.path(key), message).with_fix(label, stack.adopt(party, version));
        return false;
    }
    for module in party.unlisted_modules() {
        let other = outside_key(module, version).map(|key| format!(", or set `{key}` to use one elsewhere"));
        let message = format!("{} needs the module `{module}`. List it{}.", engine.label(), other.unwrap_or_default());
        let append = Edit::set(party.path("modules").index(party.spec().list("modules").len()), module);
        report.add(MODULE_REQUIRED, party.path("modules"), message).with_fix(format!("Add {module}"), [append]);
    }
    true
}
