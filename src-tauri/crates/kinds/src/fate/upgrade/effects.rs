//! What Review says, and adds, when an installed party's spec changes.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::CLAIM;
use qd_model::step::Operation;
use qd_model::wording::listed;
use qd_model::{Key, Note, NoteLevel, Snapshot};
use qd_spec::plan::{Plan, Write};

use super::data::{self, Holding, Installed, Outcome};
use super::{backup, support};
use crate::fate::party::{Chart, Dialect, PartyDocument, V1_9};
use crate::fate::release::Release;

/// Helm leaves an object with this annotation alone when a release drops it.
const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

/// All that follows from one change to a party's spec.
#[derive(Default)]
pub(super) struct Effects {
    pub notes: Vec<Note>,
    /// The claims to mark, so that Helm does not delete them.
    pub protected: Vec<String>,
}

/// Explains an update of a cluster.yaml or a FateCluster. Where data is at stake, the party's name must be typed.
pub(in crate::fate) fn explain_update<M>(write: &Write<M>, plan: &mut Plan) {
    let Operation::Update { before, body, .. } = &write.step.operation else { return };
    let [old, new] = [before, body].map(|body| PartyDocument::new(body.value.clone()));
    // A spec under another name is another release.
    if old.spec() == new.spec() || (&old.name, &old.namespace) != (&new.name, &new.namespace) {
        return;
    }
    let effects = Effects::of(&old, &new, write.live, write.snapshot);
    for claim in &effects.protected {
        let keep = Edit::set(FieldPath::of("metadata.annotations").key(RESOURCE_POLICY), "keep");
        let marked = plan.edit(CLAIM, Key::named(&old.namespace, claim), vec![keep]);
        plan.first(marked);
    }
    if effects.has(NoteLevel::Danger) {
        plan.confirm_by_typing(&old.name);
    }
    let is_sent = write.live && !effects.has(NoteLevel::Refusal);
    plan.notes.extend(effects.notes);
    if is_sent {
        let text =
            "If this update fails, KubeFATE can roll back past the last good update, as far as the first install.";
        plan.note(NoteLevel::Warning, text);
    }
}

impl Effects {
    /// `live` is false for a file, which may never have been installed.
    pub fn of(old: &PartyDocument, new: &PartyDocument, live: bool, snapshot: &Snapshot) -> Self {
        let mut effects = Self::default();
        // KubeFATE checks and migrates only parties, and only they hold data.
        if old.chart != Chart::Party {
            return effects;
        }
        match support::refusal(old, new) {
            Some(text) if live && old.dialect == Dialect::File => {
                effects.note(NoteLevel::Refusal, text);
                return effects;
            }
            // The file or the FateCluster itself can be written.
            Some(text) => effects.notes.push(Note::new(NoteLevel::Danger, text)),
            None => effects.notes.extend(support::notes(old, new)),
        }
        match (Release::of(old), Release::of(new)) {
            (Ok(before), Ok(after)) => {
                let (old, new) = (Installed { party: old, release: before }, Installed { party: new, release: after });
                effects.compare(&old, &new, live, snapshot);
            }
            (Err(cause), _) | (_, Err(cause)) => {
                let is_upgrade = old.version.is_some() && old.cluster.chart_version != new.cluster.chart_version;
                let level = if is_upgrade { NoteLevel::Danger } else { NoteLevel::Unchecked };
                effects.note(level, format!("Whether {} keeps its data is not known: {cause}.", old.title()));
            }
        }
        effects.notes.sort_by_key(|note| note.level);
        effects
    }

    pub fn has(&self, level: NoteLevel) -> bool {
        self.notes.iter().any(|note| note.level == level)
    }

    fn note(&mut self, level: NoteLevel, text: impl Into<String>) -> &mut Note {
        self.notes.push_mut(Note::new(level, text))
    }

    fn compare(&mut self, old: &Installed, new: &Installed, live: bool, snapshot: &Snapshot) {
        let (title, namespace) = (old.party.title(), &old.party.namespace);
        let is_there = |claim: &&str| live && matches!(snapshot.look_up(CLAIM, namespace, claim), Ok(Some(_)));
        let (protected, deleted): (Vec<_>, Vec<_>) = data::leaving(old, new).into_iter().partition(is_there);
        self.protected = protected.into_iter().map(str::to_owned).collect();

        let holdings = data::holdings(old, new, &deleted);
        let lost: Vec<_> = holdings.iter().filter(|holding| holding.outcome != Outcome::Kept).collect();
        let versions = support::version_change(old.party, new.party);
        // Every edit to a file without persistence could lose something, so that alone asks for no name.
        let is_at_stake = !lost.is_empty() && (live || versions.is_some() || lost.iter().any(|it| it.claim.is_some()));
        let rows = || holdings.iter().map(Holding::row);
        if !lost.is_empty() {
            let text = match live {
                true => format!("With this change, {title} loses data:"),
                false => format!("If {title} is installed from this file, applying this change to it loses data:"),
            };
            self.note(if is_at_stake { NoteLevel::Danger } else { NoteLevel::Warning }, text).rows(rows());
        } else if versions.is_some() && !holdings.is_empty() {
            self.note(NoteLevel::Info, "Every claim is kept:").rows(rows());
        }
        if versions.is_some_and(|(from, to)| from < V1_9 && to >= V1_9) && lost.iter().any(|it| it.claim.is_some()) {
            let is_dropped =
                |it: &&Holding| it.module == "mysql" && matches!(it.outcome, Outcome::Deleted | Outcome::LeftBehind);
            let text = if lost.iter().any(is_dropped) {
                "From 1.9 the chart makes its claims under other names, so upstream supports this step only with \
                 `existingClaim`. Upgrade, in the party's menu, sets that wherever the chart can mount the old claim."
            } else {
                "From 1.9 the chart cannot mount the old claims of node managers or HDFS. Upload the datasets again."
            };
            self.note(NoteLevel::Warning, text);
        }
        if !deleted.is_empty() {
            let (kubectl, claims) = (backup::kubectl(namespace), deleted.join(" "));
            let text = format!(
                "To stop Helm from deleting the claims, first run `{kubectl} annotate pvc {claims} {RESOURCE_POLICY}=keep`."
            );
            self.note(NoteLevel::Warning, text);
        }
        let fixed = data::immutable(old, new);
        if !fixed.is_empty() {
            let text = "Kubernetes refuses this for an installed party, so KubeFATE's update fails:";
            self.note(NoteLevel::Warning, text).rows(fixed);
        }
        if is_at_stake || versions.is_some() {
            let mut modules: Vec<_> = lost.iter().map(|holding| holding.module).collect();
            modules.splice(0..0, versions.map(|_| "mysql"));
            modules.dedup();
            let commands = backup::commands(old, &modules);
            if !commands.is_empty() {
                self.note(NoteLevel::Warning, "KubeFATE makes no backup. Make one first:").rows(commands);
            }
        }
        self.logins(old.party, new.party, &holdings);
    }

    /// Two modules do not take a new login from an update.
    fn logins(&mut self, old: &PartyDocument, new: &PartyDocument, holdings: &[Holding]) {
        let changed = |keys: &[&str]| -> Vec<String> {
            let differing = keys.iter().filter(|key| old.field(key).text() != new.field(key).text());
            differing.map(|key| format!("`{key}`")).collect()
        };
        let keys = changed(&["mysql.user", "mysql.password", "mysql.database"]);
        if !keys.is_empty() && holdings.iter().any(|it| it.module == "mysql" && it.outcome == Outcome::Kept) {
            let text = format!(
                "MySQL reads {} only while its volume is empty. In an installed party, make the same change in the \
                 database (`ALTER USER`, for a password), or FATE-Flow is locked out.",
                listed(keys)
            );
            self.note(NoteLevel::Warning, text);
        }
        let is_restarted = support::version_change(old, new).is_some();
        if old.runs("fateboard") && !is_restarted && !changed(&["fateboard.username", "fateboard.password"]).is_empty()
        {
            let text =
                "A running FATEBoard keeps its old login until its pod is restarted. The update does not do that.";
            self.note(NoteLevel::Warning, text);
        }
    }
}
