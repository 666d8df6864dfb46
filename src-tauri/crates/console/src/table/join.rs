//! Finds each row's counterpart in another list: its reading among the metrics, or its field values.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use qd_model::Entry;

use super::parallel::in_parts;

/// Two lists in the order of their keys.
pub(super) struct Join<'a> {
    rows: &'a [Arc<Entry>],
    others: &'a [Arc<Entry>],
    belong_together: fn(&Entry, &Entry) -> bool,
    /// For each row, the position of its counterpart. Only a pass over all rows needs them.
    paired: OnceLock<Vec<Option<u32>>>,
}

impl<'a> Join<'a> {
    pub fn new(rows: &'a [Arc<Entry>], others: &'a [Arc<Entry>], belong_together: fn(&Entry, &Entry) -> bool) -> Self {
        Self { rows, others, belong_together, paired: OnceLock::new() }
    }

    /// A pass over all rows gives the entry's `position` among them, and the lists are then paired once.
    pub fn counterpart(&self, entry: &Entry, position: Option<usize>) -> Option<&'a Entry> {
        let found = match position {
            Some(position) => {
                self.paired.get_or_init(|| in_parts(self.rows.len(), |part| self.pair(part)).concat())[position]
            }
            None => self.checked(self.search(entry), entry),
        };
        Some(&self.others[found? as usize])
    }

    fn pair(&self, part: Range<usize>) -> Vec<Option<u32>> {
        let rows = &self.rows[part];
        let mut next = rows.first().map_or(0, |first| self.search(first));
        let counterpart = |entry: &Arc<Entry>| {
            // The lists are mostly in step.
            if self.others.get(next + 1).is_some_and(|other| other.key == entry.key) {
                next += 1;
            } else {
                next += self.others[next..].iter().take_while(|other| other.key < entry.key).count();
            }
            self.checked(next, entry)
        };
        rows.iter().map(counterpart).collect()
    }

    fn search(&self, entry: &Entry) -> usize {
        self.others.partition_point(|other| other.key < entry.key)
    }

    /// `position` is where the entry's key would stand. A folder's keys name files too, so a counterpart's may be lower.
    fn checked(&self, position: usize, entry: &Entry) -> Option<u32> {
        let belongs = |at: &usize| self.others.get(*at).is_some_and(|other| (self.belong_together)(other, entry));
        Some(position).filter(belongs).or_else(|| position.checked_sub(1).filter(belongs)).map(|at| at as u32)
    }
}

#[cfg(test)]
mod tests {
    use qd_model::Object;
    use serde_json::json;

    use super::*;

    fn entries(keys: &[&str]) -> Vec<Arc<Entry>> {
        let entry = |key: &&str| {
            let object = Object::named("Node".into(), json!({"metadata": {"name": key.split(' ').next()}}));
            Arc::new(Entry::without_row(&Object { key: (*key).into(), ..object }))
        };
        keys.iter().map(entry).collect()
    }

    #[test]
    fn a_pass_and_a_search_find_the_same_counterpart_and_prefer_one_in_the_same_file() {
        let rows = entries(&["a in 2", "b in 1", "b in 2", "c in 1", "d in 1", "e in 1", "e in 3"]);
        let others = entries(&["a in 1", "b in 1", "b in 2", "bb in 1", "d in 2", "e in 2"]);
        let join = Join::new(&rows, &others, |one, other| one.meta.name == other.meta.name);
        let expected = ["a in 1", "b in 1", "b in 2", "", "d in 2", "e in 2", "e in 2"];
        for (position, row) in rows.iter().enumerate() {
            for given in [None, Some(position)] {
                assert_eq!(join.counterpart(row, given).map_or("", |other| &other.key), expected[position]);
            }
        }
    }
}
