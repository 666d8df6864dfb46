//! Protobuf against a real API server. Objects are written straight to its etcd, so they need not be valid.

mod filler;
mod long_lists;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use futures::stream::BoxStream;
use qd_connect::{Connection, Encoded, Error, ErrorCode, Event, Extent, Query, Target};
use qd_kinds::registry;
use qd_lab::{ADMIN_CONTEXT, Lab, USER_CONTEXT};
use qd_manifest::Json;
use qd_model::kubernetes::{self, AnyObject, NODE, Node, Pod, protobuf};
use qd_model::{Model, from_json};
use serde_json::{Value, json};

use self::filler::Filling;
use crate::support::brisk;

static LAB: LazyLock<Lab> = LazyLock::new(|| {
    let lab = Lab::start(qd_lab::Options::bare()).unwrap();
    // A server remembers no change from before its start, so now there are versions that are too old to watch from.
    lab.kill_api_server();
    lab.restart_api_server().unwrap();
    lab
});

async fn open(context: &str) -> Arc<dyn Connection> {
    qd_connect::open(&Target::Context { file: LAB.kubeconfig().into(), name: context.into() }, &brisk()).await.unwrap()
}

fn etcd_key(object: &Value) -> String {
    let (namespace, name) = (object.text("metadata.namespace"), object.text("metadata.name"));
    BASE64_STANDARD.encode(match object.text("kind") {
        NODE => format!("/registry/minions/{name}"),
        kind => format!("/registry/{}s/{namespace}/{name}", kind.to_lowercase()),
    })
}

async fn in_etcd(operations: Vec<Value>) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    // etcd takes at most 128 in a transaction.
    for some in operations.chunks(128) {
        let request = client.post(format!("{}/v3/kv/txn", LAB.etcd())).json(&json!({ "success": some }));
        request.send().await.unwrap().error_for_status().unwrap();
    }
}

async fn store(objects: &[Value]) {
    let put =
        |it: &Value| json!({"request_put": {"key": etcd_key(it), "value": BASE64_STANDARD.encode(it.to_string())}});
    in_etcd(objects.iter().map(put).collect()).await;
}

async fn erase(object: &Value) {
    in_etcd(vec![json!({"request_delete_range": {"key": etcd_key(object)}})]).await;
}

/// What a subscriber has been sent since the last list began.
struct Received {
    events: BoxStream<'static, Event<Encoded>>,
    objects: BTreeMap<String, Encoded>,
    /// How many objects each complete list had.
    lists: Vec<usize>,
    interruptions: Vec<Error>,
}

impl Received {
    fn new(events: BoxStream<'static, Event<Encoded>>) -> Self {
        Self { events, objects: BTreeMap::new(), lists: Vec::new(), interruptions: Vec::new() }
    }

    async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + Duration::from_secs(120);
        while !holds(self) {
            let Ok(event) = tokio::time::timeout_at(deadline, self.events.next()).await else {
                panic!("still {} objects, {:?}, {:?}", self.objects.len(), self.lists, self.interruptions)
            };
            match event.unwrap() {
                Event::Listing => self.objects.clear(),
                Event::Objects(objects) => self.objects.extend(objects.into_iter().map(|object| match &object {
                    Encoded::Json(raw) => (raw.key.to_string(), object),
                    Encoded::Protobuf { key, .. } => (key.to_string(), object),
                })),
                Event::Listed { .. } => self.lists.push(self.objects.len()),
                Event::Deleted(key) => drop(self.objects.remove(&*key)),
                Event::Interrupted(error) => self.interruptions.push(error),
                Event::Resumed => {}
            }
        }
    }
}

/// Lists and watches objects that set every field of the server's schema, in both encodings. Returns the models.
async fn compare<M: Model + PartialEq + Debug>() -> Vec<M> {
    let (connection, info) = (open(ADMIN_CONTEXT).await, M::TYPE.info());
    let namespace = if info.namespaced { "filled" } else { "" };
    let openapi: Value = serde_json::from_str(&LAB.kubectl(&["get", "--raw=/openapi/v3/api/v1"]).unwrap()).unwrap();
    let objects = |prefix: &str| -> Vec<Value> {
        let filled = |(number, filling): (usize, Filling)| {
            let mut object = filler::object(&openapi, M::TYPE.id, filling);
            object["metadata"]["name"] = json!(format!("{prefix}-{number}"));
            object["metadata"]["namespace"] = json!(namespace);
            object
        };
        Filling::all().enumerate().map(filled).collect()
    };
    let (listed, watched) = (objects("listed"), objects("watched"));
    store(&listed).await;

    let query = Query::from(M::TYPE.id).in_namespace(namespace);
    let mut all = [
        connection.subscribe(&query).map(Event::from).boxed(),
        connection.subscribe_to_models(&query),
        connection.subscribe_to_models(&query.clone().with_extent(Extent::Metadata)),
    ]
    .map(Received::new);
    for received in &mut all {
        received.until(|it| it.lists == [listed.len()]).await;
    }
    erase(&listed[1]).await;
    store(&watched).await;
    for received in &mut all {
        received.until(|it| it.objects.len() == listed.len() - 1 + watched.len()).await;
        assert_eq!((received.lists.len(), &received.interruptions), (1, &Vec::new()));
    }

    let ([json, whole, metadata], kind) = (all.map(|received| received.objects), registry::kind(M::TYPE.id));
    let compared = |(name, object): (&String, &Encoded)| {
        let (Encoded::Json(object), Encoded::Protobuf { key, message }, Encoded::Protobuf { message: partial, .. }) =
            (object, &whole[name], &metadata[name])
        else {
            panic!("{name} did not come in the encodings that were asked for")
        };
        let (expected, read) = (from_json::<M>(&object.json), protobuf::read::<M>(message));
        let (expected_text, read_text) = (format!("{expected:#?}"), format!("{read:#?}"));
        let difference = expected_text.lines().zip(read_text.lines()).find(|(json, protobuf)| json != protobuf);
        assert!(read == expected, "{name}: {difference:?}");
        assert_eq!(protobuf::read::<AnyObject>(partial).metadata, from_json::<AnyObject>(&object.json).metadata);
        let entries = [kind.entry(object, Some(&info)), kind.entry_from_protobuf(key, message, &info)];
        assert_eq!(format!("{:?}", entries[0]), format!("{:?}", entries[1]));
        read
    };
    json.iter().map(compared).collect()
}

#[tokio::test]
async fn both_encodings_give_equal_pods() {
    let pods = compare::<Pod>().await;
    assert!(pods[0].spec.volumes[0].sources.len() > 25 && pods[0].spec.host_pid);
}

#[tokio::test]
async fn both_encodings_give_equal_nodes() {
    assert_eq!(compare::<Node>().await[0].status.images.len(), 2);
}

#[tokio::test]
async fn both_encodings_give_equal_events() {
    assert!(compare::<kubernetes::Event>().await[0].series.last_observed_time.0.is_some());
}

#[tokio::test]
async fn a_refusal_reads_the_same_in_both_encodings() {
    let (connection, nodes) = (open(USER_CONTEXT).await, Query::from(NODE));
    let mut errors = Vec::new();
    for events in [connection.subscribe(&nodes).map(Event::from).boxed(), connection.subscribe_to_models(&nodes)] {
        let mut received = Received::new(events);
        received.until(|it| !it.interruptions.is_empty()).await;
        errors.push(received.interruptions.remove(0));
    }
    assert_eq!((errors[1].code, &errors[1].message), (ErrorCode::Forbidden, &errors[0].message));
    assert!(errors[1].message.contains("cannot list"));
}
