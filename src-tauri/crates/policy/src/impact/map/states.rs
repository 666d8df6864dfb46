//! The health and the word of each object on a map.

use qd_model::kubernetes::{Ingress, Pod, Service};
use qd_model::{Entry, Health};

/// How an object is doing.
#[derive(Clone)]
pub(super) struct State {
    pub health: Health,
    pub word: String,
    /// In sentences. Empty where the word says it all.
    pub why: String,
}

impl State {
    pub fn new(health: Health, word: impl Into<String>) -> Self {
        Self { health, word: word.into(), why: String::new() }
    }

    pub fn because(self, why: impl Into<String>) -> Self {
        Self { why: why.into(), ..self }
    }

    /// As its table shows it. A kind with no status is never called healthy.
    pub fn of(entry: &Entry, live: bool) -> Self {
        let word = match (entry.row.status(), entry.summary::<Ingress>()) {
            (Some(word), _) => word,
            _ if entry.meta.deleting => qd_model::TERMINATING,
            _ if !live => "Saved",
            (_, Some(ingress)) if ingress.has_address => "Has an address",
            (_, Some(_)) => "No address",
            _ => "Exists",
        };
        Self::new(entry.row.health, word).because(entry.row.problem.as_deref().unwrap_or_default())
    }

    /// Of a Service, by the pods that it selects. `None` where it selects none by design.
    pub fn of_service(service: &Entry, pods: &[&Entry], has_workload: bool) -> Option<Self> {
        let selector = service.summary::<Service>().filter(|it| !it.is_alias)?.selector.as_ref()?;
        let running = || pods.iter().filter(|pod| !pod.meta.deleting).filter_map(|pod| pod.summary::<Pod>());
        let all = running().filter(|pod| !pod.finished).count();
        let ready = running().filter(|pod| pod.ready && !pod.finished).count();
        let is_starting = pods.iter().all(|pod| pod.row.health >= Health::Working);
        let (health, why) = match (ready, all) {
            (_, 0) if has_workload => {
                return Some(Self::new(Health::Warning, "No pods").because("No pod runs behind it."));
            }
            (_, 0) => {
                let why = format!("No pod has the labels `{selector}`, so nothing answers.");
                return Some(Self::new(Health::Failing, "No pods").because(why));
            }
            _ if ready == all => (Health::Healthy, ""),
            _ if is_starting => (Health::Working, ""),
            (0, _) => (Health::Failing, "None of its pods is ready, so nothing answers."),
            _ => (Health::Warning, "Some of its pods are not ready, and get no traffic."),
        };
        Some(Self::new(health, format!("{ready} of {all} ready")).because(why))
    }
}
