//! The objects that have arrived so far, kept together with the reason why there may be more.

use std::fmt;

use serde::Serialize;
use specta::Type;

use crate::{Availability, Entries, Entry, Incomplete, Key, Labels, Selector};

/// Items from a list that may be incomplete.
///
/// It is not an iterator and has no length. An answer comes with the gap: as an `Err`, inside a [`Count`], or through
/// [`Self::reporting`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Seen<T> {
    items: T,
    gap: Option<Incomplete>,
}

/// How many objects there are. It reads "250" or "at least 250".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Count {
    /// Of a list that is whole, or was when last seen.
    Exactly(u32),
    AtLeast(u32),
}

impl Count {
    /// The number of items that were seen, given the gap in their list.
    pub fn new(seen: usize, gap: Option<&Incomplete>) -> Self {
        let seen = seen.try_into().unwrap_or(u32::MAX);
        if gap.is_none_or(Incomplete::is_stale) { Self::Exactly(seen) } else { Self::AtLeast(seen) }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(number) => write!(out, "{number}"),
            Self::AtLeast(number) => write!(out, "at least {number}"),
        }
    }
}

impl<T> Seen<T> {
    pub(crate) fn new(items: T, kind: &str, gap: Option<Availability>) -> Self {
        Self { items, gap: gap.map(|availability| Incomplete { kind: kind.into(), availability }) }
    }

    fn then<U>(self, change: impl FnOnce(T) -> U) -> Seen<U> {
        Seen { items: change(self.items), gap: self.gap }
    }

    /// Why there may be other items than these.
    pub fn gap(&self) -> Option<&Incomplete> {
        self.gap.as_ref()
    }

    /// The items, if they are all there are.
    pub fn whole(self) -> Result<T, Incomplete> {
        self.gap.map_or(Ok(self.items), Err)
    }

    /// As [`Self::whole`], but also from a list that was whole when the connection was lost. It is for screens, which
    /// say that they are out of date, and never for a verdict.
    pub fn last_whole(self) -> Result<T, Incomplete> {
        self.gap.filter(|gap| !gap.is_stale()).map_or(Ok(self.items), Err)
    }

    /// The items, once `report` has been told of the gap, if there is one.
    pub fn reporting(self, report: impl FnOnce(Incomplete)) -> T {
        if let Some(gap) = self.gap {
            report(gap);
        }
        self.items
    }

    /// The items alone, for code that concludes nothing from what is not among them. The linter refuses a call unless
    /// the caller says why that holds.
    pub fn so_far(self) -> T {
        self.items
    }
}

impl<T: IntoIterator> Seen<T> {
    /// Several lists as one.
    pub fn across(lists: impl IntoIterator<Item = Self>) -> Seen<impl Iterator<Item = T::Item>> {
        let (items, gaps): (Vec<_>, Vec<_>) = lists.into_iter().map(|list| (list.items, list.gap)).unzip();
        Seen { items: items.into_iter().flatten(), gap: widest(gaps) }
    }

    /// These items, then those of `other`.
    pub fn chain(self, other: Seen<impl IntoIterator<Item = T::Item>>) -> Seen<impl Iterator<Item = T::Item>> {
        Seen { items: self.items.into_iter().chain(other.items), gap: widest([self.gap, other.gap]) }
    }

    /// As [`Iterator::filter`].
    pub fn filter(self, keep: impl FnMut(&T::Item) -> bool) -> Seen<impl Iterator<Item = T::Item>> {
        self.then(|items| items.into_iter().filter(keep))
    }

    /// As [`Iterator::map`].
    pub fn map<U>(self, change: impl FnMut(T::Item) -> U) -> Seen<impl Iterator<Item = U>> {
        self.then(|items| items.into_iter().map(change))
    }

    /// As [`Iterator::filter_map`].
    pub fn filter_map<U>(self, change: impl FnMut(T::Item) -> Option<U>) -> Seen<impl Iterator<Item = U>> {
        self.then(|items| items.into_iter().filter_map(change))
    }

    /// As [`Iterator::flat_map`].
    pub fn flat_map<U: IntoIterator>(self, change: impl FnMut(T::Item) -> U) -> Seen<impl Iterator<Item = U::Item>> {
        self.then(|items| items.into_iter().flat_map(change))
    }

    /// As [`Iterator::collect`]. The collection keeps the gap.
    pub fn collect<C: FromIterator<T::Item>>(self) -> Seen<C> {
        self.then(C::from_iter)
    }

    /// The items in the order of their keys.
    pub fn sorted_by_key<K: Ord>(self, key: impl FnMut(&T::Item) -> K) -> Seen<Vec<T::Item>> {
        let mut sorted = self.collect::<Vec<_>>();
        sorted.items.sort_by_key(key);
        sorted
    }

    /// The first item that is wanted. `Ok(None)` means that there is none.
    pub fn find(self, wanted: impl FnMut(&T::Item) -> bool) -> Result<Option<T::Item>, Incomplete> {
        match (self.items.into_iter().find(wanted), self.gap) {
            (None, Some(gap)) => Err(gap),
            (found, _) => Ok(found),
        }
    }

    /// Whether any item is wanted. One that is here proves a yes; only a whole list proves a no.
    pub fn any(self, mut wanted: impl FnMut(T::Item) -> bool) -> Result<bool, Incomplete> {
        self.map(&mut wanted).find(|is_wanted| *is_wanted).map(|found| found.is_some())
    }

    /// How many there are.
    pub fn count(self) -> Count {
        Count::new(self.items.into_iter().count(), self.gap.as_ref())
    }
}

impl<'a> Seen<&'a Entries> {
    /// The entry with this key, in a list that is in the order of its keys. `Ok(None)` means that there is none.
    pub fn by_key(self, key: &Key) -> Result<Option<&'a Entry>, Incomplete> {
        let found =
            self.then(|sorted| sorted.binary_search_by(|it| it.key.cmp(key)).map(|position| &*sorted[position]));
        found.find(|_| true)
    }

    /// As [`Entries::owned_by`].
    pub fn owned_by(self, kind: &str, name: &str) -> Seen<Vec<&'a Entry>> {
        self.then(|entries| entries.owned_by(kind, name))
    }

    /// As [`Entries::matching`].
    pub fn matching(self, namespace: &str, selector: &Selector) -> Seen<Vec<&'a Entry>> {
        self.then(|entries| entries.matching(namespace, selector))
    }

    /// As [`Entries::referring_to`].
    pub fn referring_to(self, kind: &str, namespace: &str, name: &str) -> Seen<Vec<&'a Entry>> {
        self.then(|entries| entries.referring_to(kind, namespace, name))
    }

    /// As [`Entries::selecting`].
    pub fn selecting(self, kind: &str, namespace: &str, labels: &Labels) -> Seen<Vec<&'a Entry>> {
        self.then(|entries| entries.selecting(kind, namespace, labels))
    }

    pub(crate) fn on_node(self, node: &str) -> Seen<Vec<&'a Entry>> {
        self.then(|entries| entries.on_node(node))
    }
}

/// The gap of several lists. A stale one comes last, so that it cannot hide one that was never whole.
fn widest(gaps: impl IntoIterator<Item = Option<Incomplete>>) -> Option<Incomplete> {
    gaps.into_iter().flatten().min_by_key(Incomplete::is_stale)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Availability::{Loading, Stale};

    fn seen(gap: Option<Availability>) -> Seen<[u8; 3]> {
        Seen::new([1, 2, 3], "Pod", gap)
    }

    #[test]
    fn only_a_whole_list_gives_a_total_or_a_no() {
        let answers = |gap| {
            let count = seen(gap).filter(|number| *number > 1).count().to_string();
            (count, seen(gap).any(|number| number == 2).ok(), seen(gap).any(|number| number == 4).ok())
        };
        assert_eq!(answers(None), ("2".into(), Some(true), Some(false)));
        assert_eq!(answers(Some(Loading)), ("at least 2".into(), Some(true), None));
        assert_eq!(answers(Some(Stale)), ("2".into(), Some(true), None));
    }

    #[test]
    fn a_stale_list_does_not_hide_one_that_is_loading() {
        assert!(seen(Some(Stale)).whole().is_err() && seen(Some(Stale)).chain(seen(None)).last_whole().is_ok());
        let both = Seen::across([seen(Some(Stale)), seen(Some(Loading))]);
        assert_eq!(both.last_whole().err().map(|gap| gap.to_string()).unwrap(), "pods are still loading");
    }
}
