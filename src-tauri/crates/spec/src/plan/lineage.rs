//! An object that Quarterdeck deletes and creates again gets a new uid, and still counts as the same object.

use std::collections::HashMap;

/// For each object that was created again, by its new uid, the uid that it had before.
#[derive(Clone, Debug, Default)]
pub struct Lineage(HashMap<String, String>);

impl Lineage {
    /// Whether two uids are of one object, or of an object and one that we created in its place.
    pub fn is_same(&self, one: &str, other: &str) -> bool {
        self.first_uid(one) == self.first_uid(other)
    }

    fn first_uid<'a>(&'a self, uid: &'a str) -> &'a str {
        let earlier = std::iter::successors(Some(uid), |uid| self.0.get(*uid).map(String::as_str));
        earlier.take(self.0.len() + 1).last().unwrap_or(uid)
    }
}

impl FromIterator<(String, String)> for Lineage {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}
