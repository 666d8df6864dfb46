//! KubeFATE's charts: their versions, and the modules that each version has.

use std::fmt;

/// A chart version, without its suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

pub(crate) const V1_5_1: Version = Version(1, 5, 1);
pub(crate) const V1_6: Version = Version(1, 6, 0);
pub(crate) const V1_6_1: Version = Version(1, 6, 1);
pub(crate) const V1_7: Version = Version(1, 7, 0);
pub(crate) const V1_8: Version = Version(1, 8, 0);
pub(crate) const V1_9: Version = Version(1, 9, 0);
pub(crate) const V1_10: Version = Version(1, 10, 0);
pub(crate) const V1_11: Version = Version(1, 11, 0);
pub(crate) const V1_11_2: Version = Version(1, 11, 2);
pub(crate) const V2: Version = Version(2, 0, 0);

impl Version {
    /// `vX.Y.Z`, with an optional `-suffix`.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = match text.strip_prefix('v')?.split_once('-') {
            Some((_, suffix)) if suffix.is_empty() || suffix.contains(char::is_whitespace) => return None,
            Some((numbers, _)) => numbers,
            None => &text[1..],
        };
        let number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()).then(|| part.parse().ok()).flatten();
        match numbers.split('.').map(number).collect::<Option<Vec<u32>>>()?[..] {
            [major, minor, patch] => Some(Self(major, minor, patch)),
            _ => None,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "v{}.{}.{}", self.0, self.1, self.2)
    }
}

/// The Helm chart that a cluster spec installs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    /// `fate`: one organisation's cluster.
    Party,
    /// `fate-exchange`: a relay between parties.
    Exchange,
    Serving,
    Other,
}

/// The versions that forms offer, newest first.
pub const OFFERED_VERSIONS: &[&str] = &[
    "v2.0.0", "v1.11.2", "v1.11.1", "v1.10.0", "v1.9.2", "v1.9.1", "v1.9.0", "v1.8.1", "v1.8.0", "v1.7.2", "v1.7.1",
    "v1.7.0", "v1.6.1", "v1.6.0", "v1.5.3", "v1.5.2", "v1.5.1", "v1.5.0",
];

/// The newest version that installs without uploading a chart.
pub const DEFAULT_VERSION: &str = "v1.11.2";

/// The suffix of the TLS names by which an exchange tells Pulsar brokers apart.
pub(crate) const PULSAR_DOMAIN: &str = "fate.org";

pub(crate) const SERVING_VERSIONS: &[&str] = &["v2.1.6", "v2.1.5", "v2.0.4", "v2.0.0", "v1.2.4", "v1.2.2"];

impl Chart {
    pub fn named(name: &str) -> Self {
        match name {
            "fate" => Self::Party,
            "fate-exchange" => Self::Exchange,
            "fate-serving" => Self::Serving,
            _ => Self::Other,
        }
    }

    /// The modules that the chart has in this version, or in any version if it is not known.
    pub fn modules(self, version: Option<Version>) -> Vec<&'static str> {
        let from = |first| version.is_none_or(|version| version >= first);
        let before = |end| version.is_none_or(|version| version < end);
        let modules: &[(&str, bool)] = match self {
            Self::Party => &[
                ("python", true),
                ("mysql", true),
                ("rollsite", before(V2)),
                ("osx", from(V2)),
                ("lbrollsite", from(V1_5_1)),
                ("clustermanager", true),
                ("nodemanager", true),
                ("spark", true),
                ("hdfs", true),
                ("nginx", true),
                ("rabbitmq", true),
                ("pulsar", from(V1_6)),
                ("fateboard", true),
                ("client", true),
            ],
            Self::Exchange => &[("rollsite", true), ("nginx", true), ("trafficServer", true)],
            Self::Serving => &[
                ("servingProxy", true),
                ("servingServer", true),
                ("servingRedis", true),
                ("servingZookeeper", true),
                ("servingAdmin", true),
            ],
            Self::Other => &[],
        };
        modules.iter().filter(|(_, exists)| *exists).map(|(name, _)| *name).collect()
    }

    /// Whether KubeFATE's own chart repository has this version; `None` for a chart that we do not know.
    pub fn is_published(self, version: &str) -> Option<bool> {
        let parsed = Version::parse(version)?;
        let released = OFFERED_VERSIONS.contains(&version) && parsed < V2;
        match self {
            Self::Party if parsed < Version(1, 5, 0) => None,
            Self::Party => Some(released || ["v1.5.0-a", "v1.5.0-b", "v1.6.0-a", "v1.7.1-a"].contains(&version)),
            Self::Exchange => Some(released && parsed >= V1_6 || ["v1.6.0-a", "v1.7.1-a"].contains(&version)),
            Self::Serving => Some(SERVING_VERSIONS.contains(&version)),
            Self::Other => None,
        }
    }
}

/// Whether nginx has only a gRPC port, whose keys are `port` and `nodePort`.
pub(crate) fn has_one_nginx_port(version: Option<Version>) -> bool {
    version.is_some_and(|version| version < V1_5_1)
}

/// The keys that fix a block's node ports.
pub(crate) fn node_port_keys(block: &str, version: Option<Version>) -> &'static [&'static str] {
    match block {
        "nginx" if has_one_nginx_port(version) => &["nodePort"],
        "python" | "nginx" => &["httpNodePort", "grpcNodePort"],
        "pulsar" => &["httpNodePort", "httpsNodePort"],
        "rollsite" | "osx" | "lbrollsite" | "rabbitmq" | "trafficServer" | "servingProxy" | "servingServer"
        | "spark.master" | "hdfs.namenode" => &["nodePort"],
        _ => &[],
    }
}

/// The port on which a block's Service itself listens, for one of its node port keys.
pub(crate) fn service_port(block: &str, key: &str) -> u16 {
    match (block, key) {
        ("nginx", "httpNodePort") => 9300,
        ("nginx", "nodePort") => 9390,
        ("nginx", _) => 9310,
        ("python", "httpNodePort") => 9380,
        ("python", _) => 9360,
        ("pulsar", "httpNodePort") => 6650,
        ("pulsar", _) => 6651,
        ("rabbitmq", _) => 5672,
        ("trafficServer", _) => 443,
        _ => 9370,
    }
}
