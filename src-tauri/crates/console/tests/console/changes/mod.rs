//! The change pipeline against a real API server, real folders and a real keychain.

mod actions;
mod between;
mod certificates;
mod cluster;
mod compare;
mod folder;
mod forms;
mod guards;
mod harm;
mod helm_tests;
mod identity;
#[cfg(target_os = "linux")]
mod interrupted;
mod model;
mod namesakes;
mod new_service;
mod scale;
mod secrets;
mod snapshots;
mod storage;
mod stored;
mod timeline;
mod trial_pod;
mod undo;
mod versions;
mod waiting;

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use qd_console::change::{Review, ReviewOffer};
use qd_console::history::{ChangeId, ChangeProgress, ChangeState, ChangeSummary};
use qd_console::{Config, Console};
use qd_kinds::kubernetes::actions::AdminAction;
use qd_lab::{ADMIN_CONTEXT, Lab, Options};
use qd_manifest::Json;
use qd_model::kubernetes::{CRD, NAMESPACE};
use qd_model::{ConnectionId, Key, Reference, editable};
use qd_spec::plan::{Base, Intent, Offer, ReviewChoice};
use serde_json::Value;
use tempfile::TempDir;

pub static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::default()).unwrap());

const TIMEOUT: Duration = Duration::from_secs(120);

/// A console with a data folder of its own, and a namespace of its own to work in.
struct Desk {
    console: Console,
    connection: ConnectionId,
    namespace: String,
    data: TempDir,
}

impl Desk {
    async fn on_lab(namespace: &str) -> Self {
        LAB.kubectl(&["create", "namespace", namespace]).unwrap();
        wait_until_created("serviceaccount/default", namespace);
        let data = tempfile::tempdir().unwrap();
        let console =
            Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![LAB.kubeconfig().into()] })
                .await
                .unwrap();
        Self {
            connection: console.connections.context_named(ADMIN_CONTEXT).unwrap(),
            console,
            namespace: namespace.into(),
            data,
        }
    }

    async fn on_folder(folder: &Path) -> Self {
        let data = tempfile::tempdir().unwrap();
        let console = open(data.path()).await;
        Self {
            connection: console.connections.add_folder(folder).await.unwrap(),
            console,
            namespace: "default".into(),
            data,
        }
    }

    fn reference(&self, kind: &str, name: &str) -> Reference {
        let namespace = if ["Node", "PersistentVolume", NAMESPACE, CRD].contains(&kind) { "" } else { &self.namespace };
        Reference { connection: self.connection.clone(), kind: kind.into(), key: Key::named(namespace, name) }
    }

    fn kubectl(&self, command: &str) -> String {
        LAB.kubectl(&command.split(' ').chain(["-n", &self.namespace]).collect::<Vec<_>>()).unwrap()
    }

    fn get(&self, object: &str) -> Value {
        LAB.get(&[object, "-n", &self.namespace]).unwrap()
    }

    fn manifest(&self, api_version: &str, kind: &str, name: &str, rest: &str) -> String {
        format!(
            "apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: {}\n{rest}\n",
            self.namespace
        )
    }

    fn pod(&self, name: &str, image: &str) -> String {
        self.manifest("v1", "Pod", name, &format!("spec:\n  containers:\n  - name: app\n    image: {image}"))
    }

    /// As the editor opens it.
    async fn base(&self, kind: &str, name: &str) -> Base {
        let Reference { kind, key, .. } = self.reference(kind, name);
        let connection = &self.console.connections.session(&self.connection).await.unwrap().connection;
        connection.catch_up().await.unwrap();
        let key = connection.locate(&kind, &key, None).unwrap();
        let body = connection.get(&kind, &key).await.unwrap();
        Base {
            kind,
            key,
            uid: body.value.shown("metadata.uid"),
            text: body.text.unwrap_or_else(|| qd_manifest::write(&editable(&body.value))),
        }
    }

    async fn save(&self, text: String, bases: Vec<Base>) -> Review {
        let intent = Intent::Save { connection: self.connection.clone(), text, bases, kind: None, cluster: None };
        self.console.changes.propose(vec![intent]).await.unwrap()
    }

    async fn create(&self, text: String) -> ChangeSummary {
        self.apply(self.save(text, Vec::new()).await).await
    }

    async fn edit(&self, base: &Base, from: &str, to: &str) -> Review {
        assert!(base.text.contains(from), "{from} is not in {}", base.text);
        self.save(base.text.replace(from, to), vec![base.clone()]).await
    }

    async fn act(&self, kind: &str, name: &str, action: AdminAction) -> Review {
        self.console.changes.propose_action(&[self.reference(kind, name)], &action).await.unwrap()
    }

    async fn accept(&self, review: &Review) -> Review {
        let offer = review.offers.iter().chain(review.steps.iter().flat_map(|step| &step.offers)).next();
        let Some(ReviewOffer::Instead(offer)) = offer else { panic!("no offer in {review:#?}") };
        self.console.changes.answer_review(&review.id, &offer.question, offer.choice).await.unwrap()
    }

    async fn take(&self, review: &Review, label: &str) -> Review {
        let offer = offer(review, label).unwrap_or_else(|| panic!("no offer to {label} in {review:#?}"));
        self.console.changes.answer_review(&review.id, &offer.question, offer.choice).await.unwrap()
    }

    async fn delete(&self, kind: &str, name: &str) -> Review {
        self.act(kind, name, AdminAction::Delete).await
    }

    async fn start(&self, review: Review) -> ChangeId {
        assert_eq!(review.blocked, None, "{review:#?}");
        self.console.changes.apply(&review.id, &[]).await.unwrap()
    }

    async fn attempt(&self, review: Review) -> ChangeSummary {
        let id = self.start(review).await;
        tokio::time::timeout(TIMEOUT, self.console.history.settled(&id)).await.unwrap().unwrap()
    }

    async fn apply(&self, review: Review) -> ChangeSummary {
        let change = self.attempt(review).await;
        assert_eq!(change.state, ChangeState::Applied, "{change:#?}");
        change
    }

    async fn undo(&self, change: &ChangeSummary) -> ChangeSummary {
        self.apply(self.console.changes.propose_undo(&change.id).await.unwrap()).await
    }

    async fn progress(&self, change: &ChangeId, reached: impl Fn(&ChangeProgress) -> bool) -> ChangeProgress {
        let (sender, mut updates) = tokio::sync::mpsc::unbounded_channel();
        let view = self
            .console
            .history
            .watch_progress(change.clone(), move |progress| drop(sender.send(progress)))
            .await
            .unwrap();
        let (mut latest, deadline) = (None, tokio::time::Instant::now() + TIMEOUT);
        while !latest.as_ref().is_some_and(&reached) {
            let next = tokio::time::timeout_at(deadline, updates.recv()).await;
            latest = next.unwrap_or_else(|_| panic!("progress stayed at {latest:#?}"));
        }
        self.console.views.close(view);
        latest.unwrap()
    }
}

/// As `kubectl wait --for=create`, which kubectl has only from 1.31.
fn wait_until_created(object: &str, namespace: &str) {
    let deadline = std::time::Instant::now() + TIMEOUT;
    while let Err(error) = LAB.get(&[object, "-n", namespace]) {
        assert!(std::time::Instant::now() < deadline, "{error}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

async fn open(data: &Path) -> Console {
    Console::open(Config { data_dir: data.into(), kubeconfigs: Vec::new() }).await.unwrap()
}

fn offer<'a>(review: &'a Review, label: &str) -> Option<&'a Offer> {
    review.offers.iter().chain(review.steps.iter().flat_map(|step| &step.offers)).find_map(|offer| match offer {
        ReviewOffer::Instead(offer) if offer.label == label => Some(offer),
        _ => None,
    })
}

/// The text of every row that the notes list.
fn listed(review: &Review) -> Vec<String> {
    let rows = review.steps.iter().flat_map(|step| &step.notes).flat_map(|note| &note.rows);
    rows.map(|row| row.iter().map(|cell| cell.text()).collect::<Vec<_>>().join(" ")).collect()
}

/// A definition of `KIND.changes.test` whose `spec` has this schema.
fn definition(kind: &str, spec: Value) -> String {
    let plural = kind.to_lowercase() + "s";
    let schema = serde_json::json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    qd_manifest::write(&serde_json::json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.changes.test")},
        "spec": {
            "group": "changes.test",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    }))
}

async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = tokio::time::Instant::now() + TIMEOUT;
    while !holds().await {
        assert!(tokio::time::Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

fn notes(review: &Review) -> String {
    let notes = review.notes.iter().chain(review.steps.iter().flat_map(|step| &step.notes));
    notes.map(|note| &*note.text).collect::<Vec<_>>().join("\n")
}
