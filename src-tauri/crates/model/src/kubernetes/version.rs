//! Releases of Kubernetes.

use std::fmt;

/// A minor release: `Minor(34)` is Kubernetes 1.34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minor(pub u16);

impl Minor {
    /// The release that the offline schemas, the rules, admission and the scheduler follow.
    pub const MODELLED: Self = Self(34);

    /// Reads `1.30`, or a whole version with whatever a distribution adds: `v1.30.4-eks-a737599`, `v1.31.2+k3s1`.
    pub fn parse(version: &str) -> Option<Self> {
        let version = version.trim();
        let rest = version.strip_prefix('v').unwrap_or(version).strip_prefix("1.")?;
        rest.split(['.', '+', '-']).next()?.parse().ok().map(Self)
    }

    /// The release after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distributions_version_gives_its_minor_release() {
        let versions = ["v1.30.4-eks-a737599", "v1.30.8-gke.1", "v1.30.2+k3s1", "1.30+", "1.30", " v1.30.0-rc.1"];
        assert_eq!(versions.map(Minor::parse), [Some(Minor(30)); 6]);
        assert_eq!(["", "30", "1.", "1.x", "1.3o", "2.1", "v0.0.0-master", "1.99999"].map(Minor::parse), [None; 8]);
    }
}
