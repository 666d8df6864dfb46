//! One thing that Kubernetes has deprecated or removed.

use crate::kubernetes::version::Minor;

/// The first release whose removals are all in the tables.
pub const OLDEST: Minor = Minor(16);
/// The last release that the tables were checked against. A later removal in them is only planned.
pub const NEWEST: Minor = Minor(36);

/// An API version, a field or a value on its way out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Retirement {
    /// The first release in which it does not work.
    pub removed: Option<Minor>,
    /// The same as `removed` for what went without notice, as an alpha API may.
    pub deprecated: Minor,
    /// As it reads inside a sentence: "the `cephfs` volume plugin".
    pub subject: String,
    /// What to do instead, in whole sentences.
    pub advice: String,
}

impl Retirement {
    /// Whether it no longer works in this release.
    pub fn is_removed_in(&self, release: Minor) -> bool {
        self.removed.is_some_and(|removed| removed <= release)
    }

    /// Whether this release has deprecated or removed it.
    pub fn concerns(&self, release: Minor) -> bool {
        self.deprecated <= release
    }

    /// How it stands in a release that it concerns, and what to do.
    pub fn message(&self, release: Minor) -> String {
        let Self { deprecated, subject, advice, .. } = self;
        match self.removed {
            Some(removed) if removed <= release => format!("Kubernetes {removed} removes {subject}. {advice}"),
            Some(removed) => {
                let removes = if removed > NEWEST { "is to remove" } else { "removes" };
                format!("Kubernetes {deprecated} deprecates {subject}, and {removed} {removes} it. {advice}")
            }
            None => format!("Kubernetes {deprecated} deprecates {subject}. {advice}"),
        }
    }
}
