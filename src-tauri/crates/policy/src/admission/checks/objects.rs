//! Whether the objects that a change adds, and the claims that its StatefulSets make, fit quotas and limit ranges.

use std::collections::HashMap;

use qd_model::kubernetes::{
    CLAIM, Claim, LIMIT_RANGE, POD, RESOURCE_QUOTA, Refusal, ResourceList, ResourceQuota, SERVICE, STATEFUL_SET,
    STORAGE_CLASS,
};
use qd_model::{Cell, Entry, Incomplete, Note, NoteLevel, Quantity};

use crate::admission::limit_range::NamedRange;
use crate::admission::object_usage::{counted_kind, is_count_of, missing_claims, taken, used};
use crate::admission::wording::usage;
use crate::{Check, Consequence, ObjectChange, Read, Transition};

/// Asked of every new object in a namespace, and of those that can grow.
pub const OBJECTS_CHECK: Check = Check { reads, consequences };

/// What earlier objects of the change have added, by namespace, quota and limit.
type Added<'a> = HashMap<(&'a str, &'a str, &'a str), Quantity>;

fn may_grow(change: &ObjectChange) -> bool {
    let is_counted = !change.namespace.is_empty() && change.kind != POD && !change.kind.contains('/');
    is_counted
        && change.after.is_some()
        && (change.before.is_none() || [SERVICE, CLAIM, STATEFUL_SET].contains(&&*change.kind))
}

fn reads(change: &ObjectChange) -> Vec<Read> {
    let kinds: &[&str] = match &*change.kind {
        _ if !may_grow(change) => &[],
        CLAIM | STATEFUL_SET => &[RESOURCE_QUOTA, LIMIT_RANGE, CLAIM, STATEFUL_SET, STORAGE_CLASS],
        own => &[RESOURCE_QUOTA, own],
    };
    kinds.iter().map(|kind| Read::within(kind, &change.namespace)).collect()
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let (mut added, mut found) = (Added::new(), Vec::new());
    for (position, change) in transition.changes.iter().enumerate().filter(|(_, it)| may_grow(it) || it.after.is_none())
    {
        let [before, after] = [&change.before, &change.after].map(|side| side.as_ref().map(Entry::without_row));
        let sides = Sides { transition, change, before, after };
        for checked in [sides.out_of_range(), sides.over_quota(&mut added)] {
            let notes = checked.unwrap_or_else(|cause| sides.unchecked(&cause));
            found.extend(notes.into_iter().map(|note| Consequence { change: position, note }));
        }
    }
    found
}

/// One object before and after the change.
struct Sides<'a> {
    transition: &'a Transition,
    change: &'a ObjectChange,
    before: Option<Entry>,
    after: Option<Entry>,
}

impl<'a> Sides<'a> {
    /// A cluster's dry run answers for the object itself, so there only a StatefulSet's new claims stay open.
    fn unchecked(&self, cause: &Incomplete) -> Vec<Note> {
        let claims = |side: &Option<Entry>| {
            let summary = side.as_ref()?.workload()?;
            Some(summary.replicas * summary.template.as_ref()?.claims.len() as i64)
        };
        if claims(&self.after).unwrap_or(0) > claims(&self.before).unwrap_or(0) {
            vec![Note::unchecked("Whether its claims would be allowed", cause)]
        } else if !self.transition.live && self.after.is_some() {
            vec![Note::unchecked("Whether a quota has room for it", cause)]
        } else {
            Vec::new()
        }
    }

    fn out_of_range(&self) -> Result<Vec<Note>, Incomplete> {
        let sizes = |side: &Option<Entry>| -> Result<Vec<_>, Incomplete> {
            let Some(entry) = side else { return Ok(Vec::new()) };
            let made = missing_claims(&self.transition.after, entry)?.into_iter();
            let made = made.map(|(name, claim, count)| (format!("Its claims `{name}`"), claim.size, count));
            Ok(made.chain(entry.summary::<Claim>().map(|claim| ("It".to_owned(), claim.size, 1))).collect())
        };
        let (old, mut notes) = (sizes(&self.before)?, Vec::new());
        for (subject, size, count) in sizes(&self.after)? {
            if old.iter().any(|old| (&old.0, old.1) == (&subject, size) && old.2 >= count) {
                continue;
            }
            for range in NamedRange::all(&self.transition.after, &self.change.namespace)? {
                if let Err(Refusal { rule, detail, .. }) = range.check_claim(size) {
                    notes.push(self.warning(
                        format!("{subject} would be refused by {rule}: {detail}."),
                        LIMIT_RANGE,
                        range.name,
                    ));
                }
            }
        }
        Ok(notes)
    }

    fn over_quota(&self, added: &mut Added<'a>) -> Result<Vec<Note>, Incomplete> {
        let (Transition { before, after, live, .. }, ObjectChange { kind, namespace, .. }) =
            (self.transition, self.change);
        let mut notes = Vec::new();
        for (entry, quota) in after.summaries_in::<ResourceQuota>(namespace)?.filter(|(_, it)| it.scopes.is_empty()) {
            let mut over = Vec::new();
            for (limit, hard) in quota.hard.iter() {
                let Some(counted) = is_count_of(limit, kind).then_some(&**kind).or_else(|| counted_kind(limit)) else {
                    continue;
                };
                let take =
                    |side: &Option<Entry>| side.as_ref().map_or(Ok(Quantity::ZERO), |it| taken(after, limit, it));
                let growth = take(&self.after)? - take(&self.before)?;
                let earlier = added.entry((namespace, &entry.meta.name, limit)).or_default();
                if growth > Quantity::ZERO {
                    let used = used(before, *live, namespace, (limit, counted), &quota.used)? + *earlier;
                    let needed = ResourceList::show(limit, growth);
                    over.extend(
                        (used + growth > hard)
                            .then(|| format!("{} and {needed} more needed", usage(limit, used, hard))),
                    );
                }
                *earlier = *earlier + growth;
            }
            if !over.is_empty() {
                let subject = if *kind == STATEFUL_SET { "it and its claims" } else { "it" };
                let text = format!("The quota `{}` has no room for {subject}: {}.", entry.meta.name, over.join("; "));
                notes.push(self.warning(text, RESOURCE_QUOTA, &entry.meta.name));
            }
        }
        Ok(notes)
    }

    fn warning(&self, text: String, kind: &str, name: &str) -> Note {
        Note::new(NoteLevel::Warning, text)
            .with_rows([[Cell::named(kind, &self.change.namespace, name), Cell::text(kind)]])
    }
}
