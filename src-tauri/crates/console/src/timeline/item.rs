//! The lines of a timeline, and the gathering of the newest.

use std::cmp::Reverse;

use qd_model::{Health, Key, KindId, Link, timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::history::ChangeId;

/// Where a line comes from. Within one second, lines are in this order, which puts a cause before its effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum TimelineSource {
    History,
    Helm,
    Change,
    Rollout,
    Event,
}

/// Where to find the difference that a line made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TimelineDifference {
    Seen {
        id: u32,
    },
    Step {
        change: ChangeId,
        position: u32,
    },
    /// Between two ReplicaSets or ControllerRevisions.
    Rollout {
        kind: KindId,
        before: Option<Key>,
        after: Key,
    },
    Release {
        key: Key,
        before: Option<u32>,
        after: u32,
    },
}

/// One line of a timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TimelineItem {
    /// Distinct within the timeline, and the same from one answer to the next.
    pub id: String,
    pub time: String,
    pub source: TimelineSource,
    pub health: Health,
    /// What happened, in a few words.
    pub title: String,
    pub detail: String,
    /// The kind and the name of its object, with any namespace.
    pub object: String,
    pub link: Link,
    /// The field managers that wrote it, or the component that reported it. Empty where that is not known.
    pub by: Vec<String>,
    pub difference: Option<TimelineDifference>,
}

impl TimelineItem {
    /// A line about an object, with no more than a title. [`Items::add`] gives it its time.
    pub(super) fn new(
        source: TimelineSource,
        id: String,
        title: String,
        kind: &KindId,
        namespace: &str,
        name: &str,
    ) -> Self {
        let key = Key::named(namespace, name);
        Self {
            id,
            time: String::new(),
            source,
            health: Health::Neutral,
            title,
            detail: String::new(),
            object: format!("{} {key}", kind.name()),
            link: Link { kind: kind.clone(), key },
            by: Vec::new(),
            difference: None,
        }
    }

    fn holds(&self, words: &[String]) -> bool {
        let text = [&*self.title, &self.detail, &self.object, &self.by.join(" ")].join(" ").to_lowercase();
        words.iter().all(|word| text.contains(word))
    }
}

/// The newest of the lines that a search finds. It holds at most about twice as many as are wanted.
pub(super) struct Items {
    /// Each with its time and its place among those of its source and second.
    kept: Vec<(i64, u32, TimelineItem)>,
    count: usize,
    words: Vec<String>,
    /// No older line can be among the newest.
    oldest: i64,
}

impl Items {
    pub fn new(count: usize, search: &str) -> Self {
        let words = search.split_whitespace().map(str::to_lowercase).collect();
        Self { kept: Vec::new(), count, words, oldest: i64::MIN }
    }

    /// `item` is called only for a line that is recent enough.
    pub fn add(&mut self, time: i64, order: u32, item: impl FnOnce() -> TimelineItem) {
        if time < self.oldest {
            return;
        }
        let item = item();
        if self.words.is_empty() || item.holds(&self.words) {
            self.kept.push((time, order, item));
        }
        if self.kept.len() > 2 * (self.count + 1) {
            self.trim();
            self.oldest = self.kept[self.count].0;
        }
    }

    /// One more than is wanted stays, as proof that there are more.
    fn trim(&mut self) {
        let rank = |(time, order, item): &(i64, u32, TimelineItem)| Reverse((*time, item.source, *order));
        self.kept.sort_by(|one, other| rank(one).cmp(&rank(other)).then_with(|| one.2.id.cmp(&other.2.id)));
        self.kept.truncate(self.count + 1);
    }

    /// The lines, newest first, and whether there are older ones.
    pub fn finish(mut self) -> (Vec<TimelineItem>, bool) {
        self.trim();
        let has_older = self.kept.len() > self.count;
        let timed = |(time, _, item): (i64, u32, TimelineItem)| TimelineItem { time: timestamp(time), ..item };
        (self.kept.into_iter().take(self.count).map(timed).collect(), has_older)
    }
}

/// Sentences with a space between them, without the empty ones.
pub(super) fn sentences<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn newest(count: usize, search: &str) -> (Vec<String>, bool) {
        let mut items = Items::new(count, search);
        for time in (0..100).map(|number| number * 37 % 100) {
            let (id, title) = (time.to_string(), format!("Step {}", time % 50));
            items.add(time, 0, || TimelineItem::new(TimelineSource::Event, id, title, &"Pod".into(), "shop", "web"));
        }
        let (items, has_older) = items.finish();
        (items.into_iter().map(|item| item.id).collect(), has_older)
    }

    #[test]
    fn the_newest_matches_are_kept_in_whatever_order_they_come() {
        assert_eq!(newest(3, ""), (vec!["99".into(), "98".into(), "97".into()], true));
        assert_eq!(newest(2, "SHOP 17"), (vec!["67".into(), "17".into()], false));
    }
}
