//! Which changes of version KubeFATE makes, and what its upgrade job needs. This follows KubeFATE 1.4.5.

use qd_model::{Note, NoteLevel};

use crate::fate::party::{Dialect, PartyDocument, V1_9, V2, Version};

/// The last chart whose MySQL image has no fixed version.
const UNPINNED_MYSQL: Version = Version(1, 7, 1);

/// The two versions, if they differ. A suffix counts as a difference.
pub(super) fn version_change(old: &PartyDocument, new: &PartyDocument) -> Option<(Version, Version)> {
    old.version.zip(new.version).filter(|_| old.cluster.chart_version != new.cluster.chart_version)
}

/// Why KubeFATE does not make this change to a party.
pub(super) fn refusal(old: &PartyDocument, new: &PartyDocument) -> Option<String> {
    if old.cluster.chart_name != new.cluster.chart_name {
        return Some("KubeFATE does not turn a party into another chart.".to_owned());
    }
    let (from, to) = version_change(old, new)?;
    let (before, after) = (&*old.cluster.chart_version, &*new.cluster.chart_version);
    // A version with a suffix comes before the one without.
    if (to, !after.contains('-')) < (from, !before.contains('-')) {
        Some(format!("KubeFATE does not downgrade from {before} to {after}. Install a new party and restore a backup."))
    } else if from <= UNPINNED_MYSQL {
        Some(format!(
            "KubeFATE does not upgrade from {before}, whose MySQL can be newer than that of later charts. Dump the \
             database, install a new party and import the dump."
        ))
    } else {
        None
    }
}

/// What to know of an upgrade that KubeFATE accepts.
pub(super) fn notes(old: &PartyDocument, new: &PartyDocument) -> Vec<Note> {
    let Some((from, to)) = version_change(old, new) else { return Vec::new() };
    let mut notes = Vec::new();
    let mut note = |level, text: &str| notes.push(Note::new(level, text));
    if from < V2 && to >= V2 {
        let text = "Upstream has no migration from FATE 1 to FATE 2, so its jobs, tables and models are not carried \
                    over. Install a new party beside this one instead.";
        note(NoteLevel::Danger, text);
    }
    let is_default = |key: &str, default: &str| [default, ""].contains(&&*old.field(key).text());
    let changes = |key: &str| old.field(key).text() != new.field(key).text();
    if !old.runs("mysql") || !is_default("mysql.database", "eggroll_meta") {
        let text = "KubeFATE's upgrade job stops FATE-Flow, then looks for the database `eggroll_meta` on the party's \
                    own MySQL. This party keeps it elsewhere, so the upgrade fails and FATE-Flow stays stopped.";
        note(NoteLevel::Danger, text);
    } else if changes("mysql.user") || changes("mysql.password") {
        let text = "KubeFATE's upgrade job stops FATE-Flow, then signs in to the running MySQL with the new login. If \
                    that fails, FATE-Flow stays stopped. Change the login in an update of its own.";
        note(NoteLevel::Danger, text);
    }
    if new.field("registry").is_stated() {
        let text = "KubeFATE's upgrade job pulls `federatedai/fate-upgrade-manager:latest`, whatever `registry` says.";
        note(NoteLevel::Warning, text);
    }
    if to < V1_9 && new.field("imageTag").is_stated() && !changes("imageTag") {
        note(NoteLevel::Warning, "`imageTag` stays as it is, so the old images would run on the migrated database.");
    }
    let older = if new.dialect == Dialect::Resource { " A KubeFATE before 1.4.5 migrates nothing." } else { "" };
    let text = format!(
        "KubeFATE stops FATE-Flow with its running jobs, migrates the database from {from} to {to}, then replaces the \
         pods. It does not downgrade, so Undo cannot take this back.{older}"
    );
    note(NoteLevel::Warning, &text);
    notes
}
