//! One table of one connection, as the window would be sent it.

use std::path::PathBuf;
use std::time::Duration;

use qd_connect::{Options, Target, Timing};
use qd_console::connection::Session;
use qd_console::store::{Freshness, Lease};
use qd_console::table::{Table, TableQuery, TableView};
use qd_lab::Lab;
use qd_manifest::Json;
use qd_model::Availability;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep, timeout_at};

const DEADLINE: Duration = Duration::from_secs(180);

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + DEADLINE;
    while !holds().await {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(50)).await;
    }
}

/// A kubeconfig with one context, named `it`.
pub fn kubeconfig(cluster: Value, user: Value) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let content = json!({
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": user}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
    });
    let file = folder.path().join("config");
    std::fs::write(&file, content.to_string()).unwrap();
    (folder, file)
}

pub struct Connected {
    pub session: Session,
    _kubeconfig: TempDir,
}

impl Connected {
    pub async fn to(lab: &Lab, user: Value) -> Self {
        Self::new(json!({"server": lab.server(), "certificate-authority": lab.certificate_authority()}), user).await
    }

    pub async fn through(proxy: &super::Proxy) -> Self {
        Self::new(json!({"server": proxy.address}), json!({})).await
    }

    /// With a tenth or so of the usual timeouts. A busy machine may exceed them, which the connection must survive too.
    async fn new(cluster: Value, user: Value) -> Self {
        let (folder, file) = kubeconfig(cluster, user);
        let seconds = Duration::from_secs_f32;
        let (quiet, answer, request) = (seconds(1.), seconds(3.), seconds(10.));
        let timing = Timing { quiet, answer, request, watch: seconds(1.), retry: seconds(0.1), poll: seconds(0.5) };
        let (target, options) = (Target::Context { file, name: "it".into() }, Options { timing, ..Options::default() });
        let mut opened = None;
        eventually("the connection", async || {
            opened = qd_connect::open(&target, &options).await.inspect_err(|error| eprintln!("{error}")).ok();
            opened.is_some()
        })
        .await;
        Self { session: Session::new("test".into(), opened.unwrap()), _kubeconfig: folder }
    }

    pub fn table(&self, kind: &'static str, namespace: &'static str) -> OpenTable<'_> {
        OpenTable { session: &self.session, lease: self.session.store.lease(&[kind]), kind, namespace }
    }
}

pub struct OpenTable<'a> {
    session: &'a Session,
    lease: Lease,
    kind: &'static str,
    namespace: &'static str,
}

impl OpenTable<'_> {
    pub async fn until(&mut self, holds: impl Fn(&TableView) -> bool) -> TableView {
        let (deadline, kind) = (Instant::now() + DEADLINE, self.kind);
        let query = TableQuery { namespaces: vec![self.namespace.to_owned()], count: 100, ..TableQuery::default() };
        loop {
            let snapshot = self.lease.snapshot();
            let freshness =
                Freshness { availability: snapshot.availability(kind), ..self.session.store.freshness(kind) };
            let view = Table::new(&snapshot, kind, self.session.tabled(kind).as_ref()).view(&query, freshness);
            if holds(&view) {
                return view;
            }
            assert!(timeout_at(deadline, self.lease.changed()).await.is_ok(), "still {view:?}");
        }
    }

    /// Its rows are kept and marked as old, with an age and this cause.
    pub async fn goes_stale(&mut self, cause: &str) {
        let view = self.until(|TableView { freshness, .. }| {
            freshness.availability == Availability::Stale
                && freshness.cause.as_ref().is_some_and(|it| it.contains(cause))
        });
        let view = view.await;
        assert!(view.freshness.since.is_some() && !view.rows.is_empty(), "{view:?}");
    }

    pub async fn equals_the_server(&mut self, lab: &Lab) {
        let listed = lab.get(&[self.kind, "--namespace", self.namespace]).unwrap();
        let names: Vec<_> = listed.list("items").iter().map(|item| item.text("metadata.name")).collect();
        let same = |view: &TableView| view.rows.iter().map(|row| &*row.name).eq(names.iter().copied());
        self.until(|view| view.freshness.availability == Availability::Complete && same(view)).await;
    }
}
