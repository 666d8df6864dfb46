//! The net effect of a change on each of its objects.

use qd_model::kubernetes::{AnyObject, NAMESPACE, POD, WorkloadSummary};
use qd_model::{Entry, Note, Object, catalog, from_value};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Name, name_of};
use crate::{Consequence, ObjectChange, Transition};

/// One object before the first step that writes it, and after the last.
pub(super) struct Edit<'a> {
    /// That of its last step.
    pub position: usize,
    pub name: Name<'a>,
    pub documents: [Option<&'a Object>; 2],
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    keeps_dependents: bool,
}

impl<'a> Edit<'a> {
    pub fn new(position: usize, first: &'a ObjectChange, last: &'a ObjectChange) -> Self {
        let documents = [first.before.as_ref(), last.after.as_ref()];
        let [before, after] = documents.map(|object| object.map(Entry::without_row));
        let name = (&*last.kind, &*last.namespace, &*last.name);
        Self { position, name, documents, before, after, keeps_dependents: last.keeps_dependents }
    }

    pub fn kind(&self) -> &'a str {
        self.name.0
    }

    pub fn namespace(&self) -> &'a str {
        self.name.1
    }

    pub fn is_delete(&self) -> bool {
        self.before.is_some() && self.after.is_none()
    }

    /// The workload before and after. Both are `None` for any other kind.
    pub fn workloads(&self) -> [Option<&WorkloadSummary>; 2] {
        [&self.before, &self.after].map(|entry| entry.as_ref()?.workload())
    }

    /// Whether it is about a pod that no controller would replace, or about the labels of any pod.
    pub fn moves_pod(&self) -> bool {
        self.kind() == POD
            && match (&self.before, &self.after) {
                (Some(before), Some(after)) => before.meta.labels != after.meta.labels,
                (Some(pod), None) | (None, Some(pod)) => pod.meta.owner.is_none(),
                (None, None) => false,
            }
    }

    /// Whether it deletes a workload of a kind that has no model, or scales one to zero.
    pub fn stops_custom_workload(&self) -> bool {
        let replicas = |object: Option<&Object>| from_value::<AnyObject>(&object?.value).spec.replicas;
        catalog::find(self.kind()).is_none()
            && replicas(self.documents[0]).is_some_and(|count| count > 0)
            && (self.is_delete() || replicas(self.documents[1]) == Some(0))
    }

    pub fn says(&self, note: Note) -> Consequence {
        Consequence { change: self.position, note }
    }
}

/// Every object of a change, in the order of its first step.
pub(super) struct Edits<'a> {
    pub all: Vec<Edit<'a>>,
    positions: FxHashMap<Name<'a>, usize>,
}

impl<'a> Edits<'a> {
    pub fn of(Transition { changes, .. }: &'a Transition) -> Self {
        let (mut spans, mut positions) = (Vec::new(), FxHashMap::default());
        for (step, change) in changes.iter().enumerate() {
            let position = *positions.entry((&*change.kind, &*change.namespace, &*change.name)).or_insert(spans.len());
            match spans.get_mut(position) {
                Some((_, last)) => *last = step,
                None => spans.push((step, step)),
            }
        }
        let all = spans.into_iter().map(|(first, last)| Edit::new(last, &changes[first], &changes[last])).collect();
        Self { all, positions }
    }

    /// The edit of this object, if the change writes it.
    pub fn named(&self, name: Name) -> Option<&Edit<'a>> {
        let position = *self.positions.get(&name)?;
        self.all.get(position)
    }

    /// As [`Self::named`].
    pub fn of_entry(&self, entry: &Entry) -> Option<&Edit<'a>> {
        self.named(name_of(entry))
    }

    /// The connection before the change, and once all that goes with its deletes has gone.
    pub fn graphs(&self, transition: &'a Transition) -> (Graph<'a>, Graph<'a>) {
        let mut after = Graph::new(&transition.after, transition.live);
        for edit in &self.all {
            if edit.kind() == NAMESPACE && edit.is_delete() {
                // Deleting a Namespace's document from a folder leaves the other documents where they are.
                after.ended_namespaces.extend(transition.live.then_some(edit.name.2));
            } else if (edit.is_delete() || edit.stops_custom_workload()) && !edit.keeps_dependents {
                after.ended_owners.insert(edit.name);
            }
        }
        (Graph::new(&transition.before, transition.live), after)
    }
}
