//! Review's check: the connections that a change closes and opens.

mod comparison;
mod connections;
mod dns;
mod edit;
mod rows;
mod services;

use qd_model::kubernetes::{DAEMON_SET, DEPLOYMENT, Direction, NAMESPACE, NETWORK_POLICY, POD_KINDS, SERVICE};
use qd_model::{Cell, Note, NoteLevel};

use self::comparison::{Comparison, MOST_SUBJECTS};
use self::edit::Edit;
use super::network::{FOREIGN_KINDS, Network, Policy, assumption};
use super::other_ends::DNS_NAMESPACE;
use super::workloads;
use crate::{Check, Consequence, ObjectChange, Read, Transition};

/// Speaks of network policies, and of the labels and ports that they select by.
pub const CHECK: Check = Check { reads, consequences };

fn reads(change: &ObjectChange) -> Vec<Read> {
    let all = |kinds: &[&[&str]]| kinds.concat().into_iter().map(Read::all).collect::<Vec<_>>();
    let near = |kinds: &[&str]| kinds.iter().map(|kind| Read::within(kind, &change.namespace)).collect::<Vec<_>>();
    match Edit::of(change) {
        None => Vec::new(),
        Some(Edit::Foreign) => vec![Read::within(NETWORK_POLICY, &change.namespace)],
        // A new workload is asked about its Services and DNS, for which the templates of the servers are enough.
        Some(Edit::Arrival(_)) => {
            let servers = vec![Read::within(DEPLOYMENT, DNS_NAMESPACE), Read::all(DAEMON_SET)];
            [all(&[&[NETWORK_POLICY, NAMESPACE], FOREIGN_KINDS]), near(&[SERVICE]), servers].concat()
        }
        Some(Edit::Service(_)) => [near(&[NETWORK_POLICY, SERVICE]), near(&POD_KINDS), all(&[FOREIGN_KINDS])].concat(),
        Some(_) => all(&[&[NETWORK_POLICY, NAMESPACE, SERVICE], &POD_KINDS, FOREIGN_KINDS]),
    }
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let numbered = transition.changes.iter().enumerate();
    let edits: Vec<_> = numbered.filter_map(|(position, change)| Some((position, Edit::of(change)?))).collect();
    if edits.is_empty() {
        return Vec::new();
    }
    let (before, after) = (Network::new(&transition.before), Network::new(&transition.after));
    let mut keys = before.label_keys();
    keys.extend(after.label_keys());

    let mut notes = dns::of_arrivals(&after, &edits, &keys);
    let bearing: Vec<_> = edits.iter().filter(|(_, edit)| edit.bears_on(&after, &keys)).collect();
    if let Some((first, _)) = bearing.first() {
        let comparison = Comparison::new(transition, [&before, &after], &bearing, &keys);
        notes.splice(..0, dns::of_changes(&comparison));
        Direction::BOTH.into_iter().for_each(|direction| notes.extend(connections::notes(&comparison, direction)));
        notes.extend(bearing.iter().flat_map(|(at, edit)| of_policy(&comparison, edit).map(|note| (*at, note))));
        notes.extend(limits(&comparison).into_iter().map(|note| (*first, note)));
    }
    notes.extend(services::notes(transition, [&before, &after], &edits, &keys));
    let may_be_selected = edits.iter().find(|(at, edit)| match edit {
        Edit::Arrival(_) | Edit::Service(_) => after.may_have_foreign_policy(&transition.changes[*at].namespace),
        // A policy of any namespace may select its peers by these labels.
        Edit::Pods { .. } | Edit::Namespace(_) | Edit::Policy { .. } => true,
        Edit::Foreign => false,
    });
    if let Some(first) = notes.first().map(|it| it.0).or(may_be_selected.map(|it| it.0)) {
        notes.extend(after.foreign_policies().map(|note| (first, note)));
        let is_claim = |(_, note): &(_, Note)| note.level != NoteLevel::Unchecked;
        notes.extend(notes.iter().any(is_claim).then(|| (first, assumption())));
    }
    notes.extend(unread(transition, &after, &edits));
    notes.into_iter().map(|(change, note)| Consequence { change, note }).collect()
}

/// What could not be checked for want of the policies themselves.
fn unread(transition: &Transition, network: &Network, edits: &[(usize, Edit)]) -> Vec<(usize, Note)> {
    let mut notes: Vec<(usize, Note)> = Vec::new();
    for (position, edit) in edits {
        let note = match edit {
            Edit::Foreign => {
                let kind = transition.changes[*position].kind.name();
                let text =
                    format!("Which connections this {kind} opens or closes is not known: its kind is not modelled.");
                Some(Note::new(NoteLevel::Unchecked, text))
            }
            Edit::Arrival(entry) => (network.gap_in(&entry.meta.namespace))
                .map(|gap| Note::unchecked("Whether a network policy cuts new pods off from DNS", &gap)),
            Edit::Service(entry) => network.gap_in(&entry.meta.namespace).as_ref().map(services::unchecked),
            _ => (network.snapshot.list(NETWORK_POLICY).err())
                .map(|gap| Note::unchecked("Whether other connections open or close", &gap)),
        };
        notes.extend(note.filter(|note| notes.iter().all(|(_, said)| said != note)).map(|note| (*position, note)));
    }
    notes
}

/// What a written policy does not do, though it seems to.
fn of_policy(comparison: &Comparison, edit: &Edit) -> Option<Note> {
    let Edit::Policy { after: Some(entry), .. } = edit else { return None };
    let policy = Policy::of(entry)?;
    if let Some(flaw) = &policy.spec.flaw {
        let text = format!("Which connections open or close is not known, since the policy is not valid: {flaw}.");
        return Some(Note::new(NoteLevel::Unchecked, text));
    }
    if let Some(direction) = policy.spec.ignored {
        let text =
            format!("Its {} rules have no effect, since policyTypes does not list {direction:?}.", direction.field());
        return Some(Note::new(NoteLevel::Warning, text));
    }
    let known = comparison.after.iter().chain(&comparison.arrivals);
    let selected: Vec<_> = known.filter(|it| it.object().is_some() && policy.selects(it)).collect();
    if selected.is_empty() && workloads::gap(comparison.networks[1].snapshot, &entry.meta.namespace).is_none() {
        let place = if comparison.live { "pod or workload" } else { "pod or workload of this folder" };
        return Some(Note::new(NoteLevel::Info, format!("The policy selects no {place}.")));
    }
    let on_host: Vec<_> = selected.iter().filter(|it| it.network.on_host).map(|it| vec![it.cell()]).collect();
    let text = "The policy selects pods that use their node's network. Whether it applies to them depends on the network plugin.";
    (!on_host.is_empty()).then(|| Note::new(NoteLevel::Unchecked, text).with_rows(rows::capped(on_host.into_iter())))
}

/// What the comparison had to leave out.
fn limits(comparison: &Comparison) -> Vec<Note> {
    let network = comparison.networks[1];
    let mut notes = Vec::new();
    let gap = workloads::gap(network.snapshot, "").or_else(|| network.snapshot.list(SERVICE).err());
    let gap = gap.or_else(|| network.snapshot.list(NAMESPACE).err().filter(|_| network.selects_namespaces_by_label()));
    // A gap in the policies themselves has a note of its own, which says the same.
    let gap = gap.filter(|_| network.snapshot.list(NETWORK_POLICY).is_ok());
    notes.extend(gap.map(|gap| Note::unchecked("Whether other connections open or close", &gap)));
    if comparison.subjects.iter().any(|subjects| subjects.len() > MOST_SUBJECTS) {
        let text = format!("Apart from DNS, connections were compared for the first {MOST_SUBJECTS} workloads only.");
        notes.push(Note::new(NoteLevel::Unchecked, text));
    }
    let flawed = comparison.policies.iter().filter(|policy| !comparison.written.contains(&policy.entry.named_key()));
    let mut flaws: Vec<_> =
        flawed.filter_map(|it| Some(vec![it.cell(), Cell::text(it.spec.flaw.as_deref()?)])).collect();
    flaws.sort_by(|one, other| one[0].as_text().cmp(&other[0].as_text()));
    flaws.dedup();
    if !flaws.is_empty() {
        let text = "What these policies allow and block is not known, since they are not valid.";
        notes.push(Note::new(NoteLevel::Unchecked, text).with_rows(rows::capped(flaws.into_iter())));
    }
    notes
}
