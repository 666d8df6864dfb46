//! Asks an API server which group versions and resources it serves.

use futures::{StreamExt, stream};
use qd_model::{KindId, KindInfo, Stated, Verb, from_value};
use serde::Deserialize;

use super::api::{Api, Call, RequestResult};
use super::catalogue::GroupVersion;
use super::page;
use super::resource::{Resource, prefix};

/// Servers before 1.30 have the same form under its beta version.
pub(super) const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
     application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";

/// The answer at `/api` or `/apis`: all of it in `items`, or from a server before 1.27, only the versions' names.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Index {
    items: Vec<Group>,
    versions: Vec<String>,
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    metadata: qd_model::kubernetes::ObjectMeta,
    versions: Vec<Version>,
    preferred_version: Version,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    version: String,
    group_version: String,
    freshness: String,
    resources: Vec<Listed>,
}

/// A resource. The aggregated form has `resource`, `responseKind` and `scope`; the older `name`, `kind`, `namespaced`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    #[serde(alias = "name")]
    resource: String,
    response_kind: ResponseKind,
    kind: String,
    scope: String,
    namespaced: bool,
    verbs: Vec<String>,
    short_names: Vec<String>,
    /// The older form lists them beside the resource, as `deployments/scale`.
    subresources: Vec<Subresource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subresource {
    subresource: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseKind {
    kind: String,
}

/// The group versions that the answer at `/api` or `/apis` names, the preferred one of each group first.
pub(super) async fn versions_in(api: &Api, index: &[u8]) -> RequestResult<Vec<GroupVersion>> {
    let Index { items, mut versions, groups } = from_value(&page::parse(index)?);
    for Group { versions: all, preferred_version: preferred, .. } in &groups {
        let others = all.iter().filter(|version| version.group_version != preferred.group_version);
        let named = [preferred].into_iter().chain(others).filter_map(|version| version.group_version.stated());
        versions.extend(named.map(str::to_owned));
    }
    let asked: Vec<_> = stream::iter(versions).map(|name| ask_for(api, name)).buffered(16).collect().await;
    Ok(items.iter().flat_map(aggregated).chain(asked).collect())
}

fn aggregated(group: &Group) -> impl Iterator<Item = GroupVersion> {
    group.versions.iter().map(|described| {
        let name = &described.version;
        let api_version = group.metadata.name.stated().map_or_else(|| name.clone(), |group| format!("{group}/{name}"));
        let resources = (described.freshness != "Stale").then(|| described.served_as(&api_version));
        GroupVersion { api_version, resources }
    })
}

async fn ask_for(api: &Api, api_version: String) -> GroupVersion {
    let answer = api.json(&Call::get(prefix(&api_version)).within(api.timing.answer)).await.ok();
    GroupVersion { resources: answer.map(|answer| from_value::<Version>(&answer).served_as(&api_version)), api_version }
}

impl Version {
    fn served_as(&self, api_version: &str) -> Vec<Resource> {
        let scaled: Vec<_> = self.resources.iter().filter_map(|it| it.resource.strip_suffix("/scale")).collect();
        let served = |listed: &Listed| {
            let is_nested = listed.subresources.iter().any(|it| it.subresource == "scale");
            listed.served_as(api_version, is_nested || scaled.contains(&&*listed.resource))
        };
        self.resources.iter().filter_map(served).collect()
    }
}

impl Listed {
    /// `None` for a subresource, or for what cannot be listed.
    fn served_as(&self, api_version: &str, scalable: bool) -> Option<Resource> {
        let kind = self.response_kind.kind.stated().or(self.kind.stated())?;
        let namespaced = self.namespaced || self.scope == "Namespaced";
        let allows = |verb: &str| self.verbs.iter().any(|allowed| allowed == verb);
        let verbs = [("create", Verb::Create), ("patch", Verb::Update), ("delete", Verb::Delete)];
        (allows("list") && !self.resource.contains('/')).then(|| Resource {
            info: KindInfo {
                short_names: self.short_names.clone(),
                scalable,
                verbs: verbs.into_iter().filter(|(name, _)| allows(name)).map(|(_, verb)| verb).collect(),
                ..KindInfo::new(KindId::kubernetes(api_version, kind), api_version, &self.resource, namespaced)
            },
            watchable: allows("watch"),
        })
    }
}
