//! Simulates the kubelets: writes the status of bound pods and completes their deletion.

mod status;

use std::collections::HashMap;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{Api, ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams, Preconditions};
use kube::runtime::watcher::{self, Event};
use kube::{Client, ResourceExt};
use serde_json::{Value, json};

pub use status::BEHAVIOUR_ANNOTATION;
use status::{Behaviour, Pod};

const RETRY_DELAY: Duration = Duration::from_millis(500);

pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

pub(crate) async fn run(client: Client) {
    let mut simulator = Simulator { client, reported: HashMap::new(), addresses_assigned: 0 };
    // After an error the watch starts again with a full list, so a pod that was missed is handled then.
    loop {
        if let Err(error) = simulator.watch_pods().await {
            tracing::debug!(%error, "the lab's simulated nodes start over");
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

struct Simulator {
    client: Client,
    /// For each pod's uid, the images and behaviours that its status was last written for.
    reported: HashMap<String, Vec<(String, Behaviour)>>,
    addresses_assigned: u16,
}

impl Simulator {
    async fn watch_pods(&mut self) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let pods = Api::<DynamicObject>::all_with(self.client.clone(), &core_resource("Pod"));
        let mut events = watcher::watcher(pods, watcher::Config::default().fields("spec.nodeName!=")).boxed();
        while let Some(event) = events.next().await {
            match event? {
                Event::Apply(pod) | Event::InitApply(pod) => match self.reconcile(&pod).await {
                    // The pod has changed or been deleted, and the watch will deliver that next.
                    Err(kube::Error::Api(status)) if status.code < 500 && status.code != 429 => {}
                    result => result?,
                },
                Event::Delete(pod) => drop(self.reported.remove(&pod.uid().unwrap_or_default())),
                Event::Init | Event::InitDone => {}
            }
        }
        Ok(())
    }

    async fn reconcile(&mut self, object: &DynamicObject) -> kube::Result<()> {
        let (name, uid) = (object.name_any(), object.uid().unwrap_or_default());
        let pod = Pod::of(object);
        let inputs = pod.inputs();
        if inputs.iter().any(|(_, behaviour)| *behaviour == Behaviour::Ignore) {
            return Ok(());
        }
        if object.metadata.deletion_timestamp.is_some() {
            if object.metadata.deletion_grace_period_seconds != Some(0) {
                let preconditions = Some(Preconditions { uid: Some(uid), resource_version: None });
                let at_once = DeleteParams { grace_period_seconds: Some(0), preconditions, ..Default::default() };
                self.api(object, "Pod").delete(&name, &at_once).await?;
            }
            return Ok(());
        }
        if pod.is_finished() || self.reported.get(&uid) == Some(&inputs) {
            return Ok(());
        }
        self.addresses_assigned = self.addresses_assigned.wrapping_add(1);
        let address = format!("10.244.{}.{}", self.addresses_assigned / 250 % 250, self.addresses_assigned % 250 + 2);
        let patch = json!({"metadata": {"uid": uid}, "status": pod.status(&address, &now())});
        self.api(object, "Pod").patch_status(&name, &PatchParams::default(), &Patch::Strategic(patch)).await?;
        self.reported.insert(uid, inputs);
        for event in pod.events() {
            self.record(object, event).await?;
        }
        Ok(())
    }

    async fn record(&self, pod: &DynamicObject, mut event: Value) -> kube::Result<()> {
        event["involvedObject"] = json!({
            "apiVersion": "v1", "kind": "Pod", "namespace": pod.namespace(), "name": pod.name_any(), "uid": pod.uid(),
        });
        event["source"] = json!({"component": "simulated-kubelet", "host": pod.data["spec"]["nodeName"]});
        event["firstTimestamp"] = now().into();
        event["lastTimestamp"] = now().into();
        event["count"] = 1.into();
        let name = format!("{}.{:x}", pod.name_any(), rand::random::<u64>());
        let event = DynamicObject::new(&name, &core_resource("Event")).data(event);
        self.api(pod, "Event").create(&Default::default(), &event).await.map(drop)
    }

    fn api(&self, pod: &DynamicObject, kind: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), &pod.namespace().unwrap_or_default(), &core_resource(kind))
    }
}

fn core_resource(kind: &str) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", kind))
}
