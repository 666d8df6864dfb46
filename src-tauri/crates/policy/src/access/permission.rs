//! One verb on one thing: the unit that rules are matched against and compared in.

use qd_model::kubernetes::PolicyRule;
use qd_model::{KindId, catalog};

/// The verbs of ordinary requests for resources. The first three only read.
pub const VERBS: [&str; 8] = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/// Built-in cluster-wide resources that have no model in the catalog, by API group.
const CLUSTER_WIDE: &[(&str, &[&str])] = &[
    ("", &["users", "groups", "componentstatuses"]),
    (
        "admissionregistration.k8s.io",
        &[
            "mutatingwebhookconfigurations",
            "validatingwebhookconfigurations",
            "validatingadmissionpolicies",
            "validatingadmissionpolicybindings",
        ],
    ),
    ("apiregistration.k8s.io", &["apiservices"]),
    ("authentication.k8s.io", &["tokenreviews", "uids", "userextras"]),
    ("authorization.k8s.io", &["subjectaccessreviews"]),
    ("certificates.k8s.io", &["certificatesigningrequests", "signers"]),
    ("storage.k8s.io", &["csidrivers", "volumeattachments"]),
];

/// What a permission is for. Any part may be a wildcard, which only another wildcard covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Target<'a> {
    Resource {
        group: &'a str,
        /// With any subresource: `pods/log`.
        resource: &'a str,
        /// `None` for every object.
        name: Option<&'a str>,
    },
    Url(&'a str),
}

/// A verb on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Permission<'a> {
    pub target: Target<'a>,
    pub verb: &'a str,
}

impl<'a> Permission<'a> {
    /// Every combination that a rule lists.
    pub fn all_in(rule: &'a PolicyRule) -> impl Iterator<Item = Self> {
        let names = || rule.resource_names.iter().map(|name| Some(&**name));
        let resources = rule.api_groups.iter().flat_map(move |group| {
            rule.resources.iter().flat_map(move |resource| {
                let every_object = rule.resource_names.is_empty().then_some(None);
                names().chain(every_object).map(move |name| Target::Resource { group, resource, name })
            })
        });
        let targets = resources.chain(rule.non_resource_urls.iter().map(|url| Target::Url(url)));
        targets.flat_map(|target| rule.verbs.iter().map(move |verb| Self { target, verb }))
    }

    /// Whether the rule allows all of it.
    pub fn is_allowed_by(&self, rule: &PolicyRule) -> bool {
        rule.verbs.iter().any(|verb| covers(verb, self.verb))
            && match self.target {
                Target::Resource { group, resource, name } => {
                    rule.api_groups.iter().any(|own| covers(own, group))
                        && rule.resources.iter().any(|own| covers_resource(own, resource))
                        && (rule.resource_names.is_empty()
                            || rule.resource_names.iter().any(|own| Some(&**own) == name))
                }
                Target::Url(url) => rule.non_resource_urls.iter().any(|own| covers_url(own, url)),
            }
    }

    /// Whether it includes all of `other`.
    pub fn includes(&self, other: &Permission) -> bool {
        covers(self.verb, other.verb)
            && match (self.target, other.target) {
                (Target::Resource { group, resource, name }, Target::Resource { group: g, resource: r, name: n }) => {
                    covers(group, g) && covers_resource(resource, r) && (name.is_none() || name == n)
                }
                (Target::Url(own), Target::Url(url)) => covers_url(own, url),
                _ => false,
            }
    }

    /// Whether it changes nothing.
    pub fn only_reads(&self) -> bool {
        VERBS[..3].contains(&self.verb) || self.is_review()
    }

    /// Whether it creates a review of a token or of access, which only asks the server a question.
    pub fn is_review(&self) -> bool {
        let groups = ["authentication.k8s.io", "authorization.k8s.io"];
        self.verb == "create" && matches!(self.target, Target::Resource { group, .. } if groups.contains(&group))
    }

    /// Whether a request for it can be in a namespace, and so whether a RoleBinding can grant it.
    pub fn applies_in_a_namespace(&self) -> bool {
        match self.target {
            Target::Url(_) => false,
            // A request for one namespace counts as being in that namespace.
            Target::Resource { group: "", resource, .. } if without_subresource(resource) == "namespaces" => {
                !["list", "watch", "create", "deletecollection"].contains(&self.verb)
            }
            Target::Resource { group, resource, .. } => {
                !is_cluster_wide(group, resource) || is_asked_where_used(self.verb) || self.may_be_bind()
            }
        }
    }

    fn may_be_bind(&self) -> bool {
        self.verb == "*" && matches!(self.target, Target::Resource { resource: "clusterroles", .. })
    }
}

/// Whether the verb is checked in the namespace where a cluster-wide object is put to use, as `bind` is for a
/// ClusterRole in a RoleBinding.
pub(super) fn is_asked_where_used(verb: &str) -> bool {
    ["bind", "use"].contains(&verb)
}

/// `pods` for `pods/log`.
pub(super) fn without_subresource(resource: &str) -> &str {
    resource.split_once('/').map_or(resource, |(resource, _)| resource)
}

fn is_cluster_wide(group: &str, resource: &str) -> bool {
    let resource = without_subresource(resource);
    CLUSTER_WIDE.iter().any(|(own, resources)| *own == group && resources.contains(&resource))
        || catalog::all().any(|known| {
            let is_in_kubernetes = !known.api_version.is_empty();
            !known.namespaced && is_in_kubernetes && known.plural == resource && KindId::from(known.id).group() == group
        })
}

fn covers(stated: &str, asked: &str) -> bool {
    stated == "*" || stated == asked
}

/// `*/scale` is the only partial wildcard: `pods/*` and `*/*` match nothing but themselves.
fn covers_resource(stated: &str, asked: &str) -> bool {
    covers(stated, asked)
        || stated.strip_prefix("*/").is_some_and(|part| asked.split_once('/').is_some_and(|(_, own)| own == part))
}

fn covers_url(stated: &str, asked: &str) -> bool {
    stated == asked || (stated.ends_with('*') && asked.starts_with(stated.trim_end_matches('*')))
}
