//! Affinity terms, checked once and then matched against every cluster.

use super::{Cluster, Expression, Term};
use crate::Requirement;

type Checked = Result<Vec<Requirement>, String>;

/// One affinity term.
pub struct Matcher {
    labels: Checked,
    fields: Checked,
}

impl Matcher {
    /// `None` for a term with no conditions, which the scheduler skips.
    pub fn new(term: &Term) -> Option<Self> {
        (!term.match_expressions.is_empty() || !term.match_fields.is_empty()).then(|| Self {
            labels: term.match_expressions.iter().map(Expression::on_labels).collect(),
            fields: term.match_fields.iter().map(Expression::on_fields).collect(),
        })
    }

    pub fn all(terms: &[Term]) -> Vec<Self> {
        terms.iter().filter_map(Self::new).collect()
    }

    pub fn matches_labels(&self, cluster: &Cluster) -> Result<bool, &str> {
        let labels = self.labels.as_ref().map_err(String::as_str)?;
        Ok(labels.iter().all(|requirement| requirement.holds_for(cluster.labels.get(&requirement.key))))
    }

    fn matches(&self, cluster: &Cluster) -> Result<bool, &str> {
        if !self.matches_labels(cluster)? {
            return Ok(false);
        }
        let field = |key: &str| if key == "metadata.name" { cluster.name.as_str() } else { "" };
        let fields = self.fields.as_ref().map_err(String::as_str)?;
        Ok(fields.iter().all(|requirement| requirement.holds_for(Some(field(&requirement.key)))))
    }
}

/// Terms are tried in order, and reaching an invalid one is an error even if a later one would match.
pub fn any_matches<'m>(terms: &'m [Matcher], cluster: &Cluster) -> Result<bool, &'m str> {
    terms.iter().map(|term| term.matches(cluster)).find(|result| *result != Ok(false)).unwrap_or(Ok(false))
}
