//! A small cluster that changes at random, for tests that hold what follows changes against what is computed afresh.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_connect::Query;
use qd_kinds::registry;
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, EVENT, NODE, POD, POD_METRICS, REPLICA_SET, SERVICE};
use qd_model::{Entry, Key, Listing, Object, Snapshot};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::change_log::CAPACITY;
use super::lease::Lease;
use super::subscription::Subscription;
use crate::{Error, ErrorCode};

/// Each kind, and how many names its objects have.
pub(crate) const KINDS: [(&str, usize); 8] = [
    (POD, 40),
    (POD_METRICS, 40),
    (NODE, 4),
    (EVENT, 8),
    (SERVICE, 4),
    (DEPLOYMENT, 4),
    (REPLICA_SET, 4),
    (CONFIG_MAP, 4),
];

/// Each digit decides one thing about an object.
type Traits = [usize; 8];

pub(crate) struct Churn {
    random: StdRng,
    kinds: Vec<Kind>,
}

struct Kind {
    subscription: Arc<Subscription>,
    /// By the number in the name.
    objects: BTreeMap<usize, (Traits, Arc<Entry>)>,
    is_listing: bool,
}

impl Churn {
    pub fn new(seed: u64) -> Self {
        let kind = |(kind, _): (&str, usize)| {
            let subscription = Arc::new(Subscription::unfed(kind.into()));
            subscription.collection.lock().end_list(None);
            Kind { subscription, objects: BTreeMap::new(), is_listing: false }
        };
        let mut churn = Self { random: StdRng::seed_from_u64(seed), kinds: KINDS.map(kind).into() };
        for (kind, (_, names)) in KINDS.into_iter().enumerate() {
            (0..2 * names).for_each(|_| churn.write(kind));
        }
        churn
    }

    pub fn lease(&self, queries: impl IntoIterator<Item = Query>) -> Lease {
        let of = |query: &Query| self.kinds.iter().find(|kind| kind.subscription.query.kind == query.kind).unwrap();
        let status = tokio::sync::watch::channel(Default::default()).1;
        Lease::new(status, queries.into_iter().map(|query| (query.clone(), of(&query).subscription.clone(), None)))
    }

    /// Every kind, from lists that have followed no change.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for Kind { subscription, objects, .. } in &self.kinds {
            let mut entries: Vec<_> = objects.values().map(|(_, entry)| entry.clone()).collect();
            entries.sort_by(|one, other| one.key.cmp(&other.key));
            let availability = subscription.collection.lock().availability();
            let listing = Listing { entries: entries.into_iter().collect(), availability, ..Listing::default() };
            snapshot.insert_listing(subscription.query.kind.clone(), listing);
        }
        snapshot
    }

    /// Mostly a write or two. At times a kind goes stale, is listed again, starts over, or overflows its feed.
    pub fn step(&mut self) {
        let kind = if self.random.random_bool(0.7) { 0 } else { self.random.random_range(0..KINDS.len()) };
        let collection = self.kinds[kind].subscription.collection.clone();
        if std::mem::take(&mut self.kinds[kind].is_listing) {
            return collection.lock().end_list(None);
        }
        match self.random.random_range(0..60) {
            0 => collection.lock().set_interruption(Some(Error::new(ErrorCode::Unreachable, "gone quiet"))),
            1..=3 => {
                let objects = &mut self.kinds[kind].objects;
                objects.retain(|_, _| self.random.random_bool(0.9));
                let mut collection = collection.lock();
                collection.begin_list();
                collection.put(objects.values().map(|(_, entry)| entry.clone()).collect());
                collection.end_list(None);
            }
            4 => {
                collection.lock().reset(true);
                (self.kinds[kind].objects, self.kinds[kind].is_listing) = (BTreeMap::new(), true);
                (0..2 * KINDS[kind].1).for_each(|_| self.write(kind));
            }
            5 => {
                self.write(kind);
                let any = self.kinds[kind].objects.values().map(|(_, entry)| entry.clone()).next();
                collection.lock().put(any.into_iter().cycle().take(CAPACITY).collect());
            }
            6 => (0..30).for_each(|_| self.write(kind)),
            _ => (0..self.random.random_range(1..3)).for_each(|_| self.write(kind)),
        }
    }

    /// Creates or deletes an object, or changes one thing about it.
    fn write(&mut self, kind: usize) {
        let ((id, names), random) = (KINDS[kind], &mut self.random);
        let (number, Kind { subscription, objects, .. }) = (random.random_range(0..names), &mut self.kinds[kind]);
        let traits = match objects.remove(&number) {
            Some((_, entry)) if random.random_bool(0.15) => return subscription.collection.lock().remove(&entry.key),
            Some((mut traits, _)) => {
                traits[random.random_range(0..8_usize)] = random.random_range(0..4);
                traits
            }
            None => [(); 8].map(|()| random.random_range(0..4)),
        };
        let entry = Arc::new(registry::entry(&Object::named(id.into(), document(id, number, traits))));
        subscription.collection.lock().put(vec![entry.clone()]);
        objects.insert(number, (traits, entry));
    }
}

fn document(kind: &str, number: usize, [app, owner, state, node, size, count, map, rare]: Traits) -> Value {
    let (namespace, cpu) = (["a", "b"][number % 2], format!("{}m", 100 * size));
    let named = |prefix: &str| json!({"name": format!("{prefix}-{number}"), "namespace": namespace});
    let (labels, ports) =
        (json!({"app": app.to_string()}), json!([{"name": format!("p{}", rare / 2), "containerPort": 80}]));
    let env = json!([{"configMapRef": {"name": format!("map-{map}")}}]);
    let containers = json!([{"name": "app", "ports": ports, "envFrom": env, "resources": {"requests": {"cpu": cpu}}}]);
    let owned = |api: &str, kind: &str, name: String| json!([{"apiVersion": api, "kind": kind, "name": name}]);
    let ready = json!([{"type": "Ready", "status": if state == 0 { "False" } else { "True" }}]);
    match kind {
        POD => {
            let mut metadata = named("pod");
            metadata["labels"] = labels;
            metadata["ownerReferences"] = match owner {
                0 => json!([]),
                1 => owned("v1", POD, format!("pod-{}", number % 2)),
                _ => owned("apps/v1", "ReplicaSet", format!("app-{}", number % 4)),
            };
            let status = json!({
                "phase": (["Failed", "Pending", "Running", "Running"][state]),
                "conditions": ready,
                "containerStatuses": [{"restartCount": count}],
                "resize": if number == 0 && rare > 1 { "Deferred" } else { "" },
            });
            json!({"metadata": metadata, "spec": {"nodeName": format!("n{node}"), "containers": containers}, "status": status})
        }
        POD_METRICS => json!({"metadata": named("pod"), "containers": [{"usage": {"cpu": cpu}}]}),
        NODE => {
            let metadata =
                json!({"name": format!("n{number}"), "labels": {"topology.kubernetes.io/zone": app.to_string()}});
            json!({"metadata": metadata, "status": {"conditions": ready, "allocatable": {"cpu": size + 1}}})
        }
        EVENT => {
            let pod = json!({"apiVersion": "v1", "kind": POD, "name": format!("pod-{}", number + 8 * app), "namespace": namespace});
            let level = if state < 2 { "Warning" } else { "Normal" };
            json!({"metadata": named("event"), "type": level, "reason": format!("Odd{count}"), "involvedObject": pod})
        }
        SERVICE => {
            json!({"metadata": named("app"), "spec": {"selector": labels, "ports": [{"port": 80, "targetPort": "p0"}]}})
        }
        DEPLOYMENT | REPLICA_SET => {
            let mut metadata = named("app");
            if kind == REPLICA_SET && owner > 0 {
                metadata["ownerReferences"] = owned("apps/v1", "Deployment", format!("app-{number}"));
            }
            let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
            json!({"metadata": metadata, "spec": {"replicas": size, "template": template}, "status": {"readyReplicas": count}})
        }
        _ => json!({"metadata": named("map")}),
    }
}

#[tokio::test]
async fn a_lease_that_follows_the_changes_holds_what_a_fresh_list_does() {
    let keys = |entries: Vec<&Entry>| -> Vec<(Key, *const Entry)> {
        entries.into_iter().map(|entry| (entry.key.clone(), std::ptr::from_ref(entry))).collect()
    };
    let mut churn = Churn::new(0);
    let queries = [Query::from(POD), Query::from(POD).in_namespace("a"), Query::pods_on("n1")];
    let mut leases = queries.clone().map(|query| churn.lease([query]));
    let mut held = None;
    for step in 0..600_usize {
        churn.step();
        let fresh = churn.snapshot();
        // Each reader goes at its own pace.
        for (pace, (lease, query)) in leases.iter_mut().zip(&queries).enumerate() {
            if step.is_multiple_of(pace + 1) {
                let snapshot = lease.snapshot();
                let all = fresh.seen(POD).reporting(drop).iter().map(Arc::as_ref);
                let expected: Vec<_> = all.filter(|pod| query.matches(pod)).collect();
                let pods = snapshot.seen(POD).reporting(drop);
                assert_eq!(keys(pods.iter().map(Arc::as_ref).collect()), keys(expected.clone()), "step {step}");
                assert_eq!(*pods.node_requests(), expected.iter().copied().collect::<qd_model::NodeRequests>());
                if step.is_multiple_of(7) {
                    held = Some((pods.clone(), keys(expected)));
                }
            }
        }
        if let Some((pods, then)) = &held {
            assert_eq!(keys(pods.iter().map(Arc::as_ref).collect()), *then, "a snapshot changed at step {step}");
        }
    }
}
