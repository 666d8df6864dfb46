//! The workloads that see a changed ConfigMap or Secret only once their pods are replaced.

use qd_model::kubernetes::{
    CONFIG_MAP, CRON_JOB, ConfigMap, DAEMON_SET, DEPLOYMENT, POD_KINDS, SECRET, STATEFUL_SET, Secret,
};
use qd_model::{Dependency, Incomplete, Key, KindId, NoteLevel, Object, Part, Purpose, from_value};

use super::edits::{Edit, Edits};
use super::effects::has_part;
use super::graph::Graph;
use super::lost::subject;
use super::sources;
use super::users::{User, Users};
use super::wording::{note, unchecked};
use crate::{Check, Consequence, ObjectChange, Read, Transition};

/// Which workloads need a restart to see a changed ConfigMap or Secret.
pub const RESTART_CHECK: Check = Check { reads, consequences };

/// A workload that a rolling restart would bring up to date.
#[derive(Clone, Debug, PartialEq)]
pub struct Restart {
    /// The position of the ConfigMap or the Secret in [`Transition::changes`].
    pub change: usize,
    pub kind: KindId,
    pub key: Key,
    /// The position of the workload itself, where the change updates it in a way that replaces no pod.
    pub own_change: Option<usize>,
}

/// The restarts that a change calls for. It needs the reads of [`RESTART_CHECK`].
pub fn restarts(transition: &Transition) -> Vec<Restart> {
    let edits = Edits::of(transition);
    let (_, after) = edits.graphs(transition);
    let of_edit = |edit: &Edit| {
        let restart = |User { head, .. }: User| Restart {
            change: edit.position,
            kind: head.kind.clone(),
            key: head.key.clone(),
            own_change: edits.of_entry(head).map(|own| own.position),
        };
        Readers::of(edit, &edits, &after).restartable.into_iter().map(restart).collect::<Vec<_>>()
    };
    edits.all.iter().flat_map(of_edit).collect()
}

/// The keys that are added, removed or given another value.
fn changed_keys(edit: &Edit) -> Vec<String> {
    fn read<M: qd_model::Model>(object: Option<&Object>) -> M {
        object.map(|object| from_value(&object.value)).unwrap_or_default()
    }
    match (edit.kind(), edit.documents) {
        (CONFIG_MAP, [old, new @ Some(_)]) => read::<ConfigMap>(old).changed_keys(&read(new)),
        (SECRET, [old, new @ Some(_)]) => read::<Secret>(old).changed_keys(&read(new)),
        _ => Vec::new(),
    }
}

fn reads(change: &ObjectChange) -> Vec<Read> {
    let is_changed =
        [CONFIG_MAP, SECRET].contains(&&*change.kind) && !changed_keys(&Edit::new(0, change, change)).is_empty();
    if is_changed { sources::reads(&change.namespace).collect() } else { Vec::new() }
}

/// Those whose running pods read a changed key.
#[derive(Default)]
struct Readers<'a> {
    restartable: Vec<User<'a>>,
    /// Bare pods, Jobs, and workloads whose rollouts are paused or done by hand.
    by_hand: Vec<User<'a>>,
    /// They have it as a plain volume.
    updated: Vec<User<'a>>,
    gaps: Vec<Incomplete>,
}

impl<'a> Readers<'a> {
    fn of(edit: &Edit, edits: &Edits, after: &Graph<'a>) -> Self {
        let (keys, mut readers) = (changed_keys(edit), Self::default());
        let Some(new) = edit.after.as_ref().filter(|_| !keys.is_empty()) else { return readers };
        let Users { found, gaps } = Users::of(after, edit.name, |it| it.purpose <= Purpose::Volume);
        // Pods that needed a new object cannot have started without it.
        let is_create = edit.before.is_none();
        readers.gaps.extend(gaps.into_iter().filter(|gap| !is_create && POD_KINDS.contains(&&*gap.kind)));
        for mut user in found.into_iter().filter(|user| keeps_running(user, edits)) {
            let lacks = |it: &&Dependency| it.part.as_ref().is_some_and(|part| has_part(new, part) == Some(false));
            // A restart would leave it with pods that cannot start, which is said with the removed key.
            if user.uses.iter().any(|it| !it.optional && (is_create || lacks(it))) {
                continue;
            }
            let has_sub_path = user.uses.iter().any(|it| it.purpose == Purpose::SubPath);
            user.uses.retain(|it| match &it.part {
                Some(Part::Key(key)) => keys.iter().any(|changed| **changed == **key),
                _ => true,
            });
            if user.uses.iter().any(|it| it.purpose != Purpose::Volume) {
                user.uses.retain(|it| it.purpose != Purpose::Volume);
                let rolls = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET].contains(&&*user.head.kind)
                    && user.head.workload().is_some_and(|workload| !workload.rolls_by_hand);
                if rolls { &mut readers.restartable } else { &mut readers.by_hand }.push(user);
            } else if !user.uses.is_empty() && !has_sub_path {
                readers.updated.push(user);
            }
        }
        readers
    }
}

/// Whether it has pods now that the change does not replace.
fn keeps_running(user: &User, edits: &Edits) -> bool {
    let edit = edits.of_entry(user.head);
    let Some(workload) = user.head.workload() else { return edit.is_none_or(|edit| edit.before.is_some()) };
    let is_replaced = edit.is_some_and(|edit| match edit.workloads()[0] {
        Some(old) if old.replicas > 0 || user.head.kind == DAEMON_SET => {
            old.template_hash != workload.template_hash && !workload.rolls_by_hand
        }
        _ => true,
    });
    let runs = match &*user.head.kind {
        CRON_JOB => false,
        DAEMON_SET => true,
        _ => workload.replicas > 0,
    };
    runs && !is_replaced
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let edits = Edits::of(transition);
    let (_, after) = edits.graphs(transition);
    let mut found = Vec::new();
    for edit in &edits.all {
        let Readers { restartable, by_hand, updated, gaps } = Readers::of(edit, &edits, &after);
        let outcomes = [
            (
                NoteLevel::Warning,
                restartable,
                ["needs", "need"],
                "a restart to see this change. Until then, running pods keep the old values.",
            ),
            (
                NoteLevel::Warning,
                by_hand,
                ["keeps", "keep"],
                "the old values until the pods are replaced by hand, since a restart would not roll out.",
            ),
            (
                NoteLevel::Info,
                updated,
                ["mounts", "mount"],
                "this as files, which are updated in running pods within a minute or two.",
            ),
        ];
        for (level, users, [singular, plural], outcome) in outcomes.iter().filter(|(_, users, ..)| !users.is_empty()) {
            let text = format!("{} {outcome}", subject(users, singular, plural));
            found.push(edit.says(note(*level, text, users.iter().map(|user| user.row(edit.namespace())))));
        }
        found.extend(unchecked("Which workloads need a restart to see this change", &gaps).map(|note| edit.says(note)));
    }
    found
}
