//! The kinds that the server serves, as discovery last found them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use http::HeaderValue;
use qd_model::helm::Release;
use qd_model::kubernetes::{NodeMetrics, PodMetrics, SECRET};
use qd_model::{KindId, KindInfo, Model};

use super::resource::Resource;
use crate::ConnectionNote;

/// The same objects as the core group's events, under other field names.
const SECOND_EVENT_KIND: &str = "Event.events.k8s.io";

pub(super) struct Catalogue {
    pub resources: BTreeMap<KindId, Resource>,
    /// Group versions that the server lists but whose discovery fails.
    broken: Vec<String>,
    /// The entity tags of the discovery documents that all this comes from.
    pub etags: [Option<HeaderValue>; 2],
    /// The versions of each definition that has been read, for their printer columns.
    pub definitions: HashMap<String, Vec<KindInfo>>,
    kubeconfig_notes: Vec<ConnectionNote>,
}

/// One version of one API group, with no resources where it does not answer.
pub(super) struct GroupVersion {
    pub api_version: String,
    pub resources: Option<Vec<Resource>>,
}

impl Catalogue {
    pub fn new(kubeconfig_notes: Vec<ConnectionNote>) -> Self {
        Self {
            resources: BTreeMap::new(),
            broken: Vec::new(),
            etags: [None, None],
            definitions: HashMap::new(),
            kubeconfig_notes,
        }
    }

    /// Versions come in order of preference, and a kind is read in the first that serves it.
    pub fn replace(&mut self, versions: Vec<GroupVersion>) {
        let mut before = std::mem::take(&mut self.resources);
        self.broken.clear();
        for GroupVersion { api_version, resources } in versions {
            // A group that is down keeps its kinds, so that their tables say what is wrong instead of vanishing.
            let resources = resources.unwrap_or_else(|| {
                let kept = before.extract_if(.., |_, resource| resource.info.api_version == api_version);
                let kept = kept.map(|(_, resource)| resource).chain(presumed(&api_version)).collect();
                self.broken.push(api_version);
                kept
            });
            for resource in resources.into_iter().filter(|resource| resource.info.id != SECOND_EVENT_KIND) {
                self.resources.entry(resource.info.id.clone()).or_insert(resource);
            }
        }
    }

    pub fn kinds(&self) -> Arc<[KindInfo]> {
        let defined = self.definitions.values().flatten();
        let defined: HashMap<_, _> = defined.map(|info| ((&info.id, &info.api_version), info)).collect();
        let with_columns = |Resource { info, .. }: &Resource| {
            let columns = defined.get(&(&info.id, &info.api_version)).map(|info| info.printer_columns.clone());
            KindInfo { printer_columns: columns.unwrap_or_default(), ..info.clone() }
        };
        let releases = self.resources.contains_key(SECRET).then(|| Release::TYPE.info());
        self.resources.values().map(with_columns).chain(releases).collect()
    }

    pub fn notes(&self) -> Vec<ConnectionNote> {
        let broken = self.broken.iter().map(|api_version| ConnectionNote {
            subject: api_version.clone(),
            message: "This API does not answer, so its kinds cannot be read. Check its APIService.".to_owned(),
        });
        self.kubeconfig_notes.iter().cloned().chain(broken).collect()
    }
}

/// The kinds of an aggregated API that is down from the start, where we know them. Without this, a metrics server that
/// is starting would pass for none at all.
fn presumed(api_version: &str) -> impl Iterator<Item = Resource> {
    let known = [NodeMetrics::TYPE.info(), PodMetrics::TYPE.info()].into_iter();
    known.filter(move |info| info.api_version == api_version).map(|info| Resource { info, watchable: false })
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::{NODE_METRICS, POD_METRICS};

    use super::*;

    #[test]
    fn a_metrics_api_that_never_answered_is_failing_and_not_absent() {
        let down = |api_version: &str| GroupVersion { api_version: api_version.to_owned(), resources: None };
        let mut catalogue = Catalogue::new(Vec::new());
        catalogue.replace(vec![down("metrics.k8s.io/v1beta1"), down("other.test/v1")]);
        assert_eq!(catalogue.resources.keys().map(|kind| &**kind).collect::<Vec<_>>(), [NODE_METRICS, POD_METRICS]);
        catalogue.replace(Vec::new());
        assert!(catalogue.resources.is_empty());
    }
}
