//! The timeline against a real API server and a real folder.

use qd_console::history::StepDiff;
use qd_console::timeline::{self, ObjectName, Timeline, TimelineItem, TimelineQuery, TimelineSource};
use qd_kinds::kubernetes::actions::AdminAction;
use qd_lab::{USER_CONTEXT, USER_NAMESPACE};
use qd_model::kubernetes::{DAEMON_SET, DEPLOYMENT, NAMESPACE, NODE, SERVICE_ACCOUNT, STATEFUL_SET};

use super::{Desk, LAB, TIMEOUT};

impl Desk {
    /// Starts recording, and waits until the watches of this object's timeline have begun.
    async fn record(&self, kind: &str, name: &str) {
        timeline::record(&self.console.connections, &self.connection, Some(&[])).await.unwrap();
        self.timeline(kind, name, |it| !it.watched.is_empty() && it.watched.iter().all(|own| own.since.is_some()))
            .await;
    }

    async fn timeline(&self, kind: &str, name: &str, reached: impl Fn(&Timeline) -> bool) -> Timeline {
        let object = Some(ObjectName { kind: kind.into(), namespace: self.namespace.clone(), name: name.into() });
        let query = TimelineQuery { object, count: 500, ..TimelineQuery::default() };
        let (sender, mut updates) = tokio::sync::mpsc::unbounded_channel();
        let (console, sink) = (&self.console, move |timeline| drop(sender.send(timeline)));
        let view =
            timeline::watch(&console.connections, &console.history, &self.connection, query, sink).await.unwrap();
        let (mut latest, deadline) = (None, tokio::time::Instant::now() + TIMEOUT);
        while !latest.as_ref().is_some_and(&reached) {
            let next = tokio::time::timeout_at(deadline, updates.recv()).await;
            latest = next.unwrap_or_else(|_| panic!("the timeline stayed at {latest:#?}"));
        }
        console.views.close(view);
        latest.unwrap()
    }

    async fn difference(&self, item: &TimelineItem) -> StepDiff {
        let (console, wanted) = (&self.console, item.difference.clone().unwrap());
        timeline::difference(&console.connections, &console.history, &self.connection, wanted).await.unwrap()
    }

    fn workload(&self, kind: &str) -> String {
        let template = "{metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1'}]}}";
        self.manifest(
            "apps/v1",
            kind,
            "web",
            &format!("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {template}}}"),
        )
    }
}

/// The changes that were seen while recording, oldest first.
fn seen(timeline: &Timeline) -> Vec<&TimelineItem> {
    let mut seen: Vec<_> = timeline.items.iter().filter(|item| item.id.starts_with("seen")).collect();
    seen.sort_by_key(|item| (item.id.len(), &item.id));
    seen
}

#[tokio::test(flavor = "multi_thread")]
async fn each_change_names_its_manager_and_our_own_is_listed_once() {
    let desk = Desk::on_lab("timeline-managers").await;
    LAB.apply(&desk.workload("Deployment")).unwrap();
    desk.record(DEPLOYMENT, "web").await;
    desk.kubectl("set image deployment/web app=web:2");
    desk.kubectl("scale deployment/web --replicas=2");
    desk.apply(desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 3 }).await).await;
    desk.kubectl("annotate deployment/web team=shop");
    desk.kubectl("annotate deployment/web team-");
    desk.kubectl("delete deployment/web");

    let timeline = desk.timeline(DEPLOYMENT, "web", |it| seen(it).iter().any(|item| item.title == "Deleted")).await;
    let lines: Vec<_> = seen(&timeline).iter().map(|it| format!("{} {} {:?}", it.title, it.detail, it.by)).collect();
    let expected = [
        r#"Changed spec.template.spec.containers[0].image ["kubectl-set"]"#,
        r#"Changed spec.replicas ["kubectl (scale)"]"#,
        r#"Changed metadata.annotations ["kubectl-annotate"]"#,
        "Changed metadata.annotations []",
        "Deleted  []",
    ];
    assert_eq!(lines, expected);
    let image = desk.difference(seen(&timeline)[0]).await;
    assert_eq!(image.before.replace("web:1", "web:2"), image.after);
    let ours = timeline.items.iter().find(|item| item.source == TimelineSource::History).unwrap();
    assert!(desk.difference(ours).await.after.contains("replicas: 3"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secrets_changes_are_listed_without_its_values() {
    let desk = Desk::on_lab("timeline-secrets").await;
    desk.record(NAMESPACE, &desk.namespace).await;
    let secret = |value: &str| desk.manifest("v1", "Secret", "db", &format!("stringData: {{word: {value}}}"));
    LAB.apply(&secret("hunter-one")).unwrap();
    desk.kubectl(r#"patch secret/db --patch {"stringData":{"word":"hunter-two"}}"#);

    let timeline = desk.timeline("Secret", "db", |it| seen(it).len() == 2).await;
    let [created, changed] = seen(&timeline)[..] else { unreachable!() };
    assert_eq!((&*created.by[0], &*changed.by[0]), ("kubectl-client-side-apply", "kubectl-patch"));
    let shown = format!("{timeline:?} {:?}", desk.difference(created).await);
    assert!(changed.difference.is_none() && !shown.contains("hunter") && !shown.contains("aHVudGVy"), "{shown}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_object_of_another_kind_is_watched_from_when_its_timeline_is_opened() {
    let desk = Desk::on_lab("timeline-named").await;
    desk.record(SERVICE_ACCOUNT, "default").await;
    desk.kubectl("label serviceaccount/default team=shop");
    let timeline = desk.timeline(SERVICE_ACCOUNT, "default", |it| !seen(it).is_empty()).await;
    assert_eq!(timeline.watched[0].title, "ServiceAccount timeline-named/default");

    timeline::record(&desk.console.connections, &desk.connection, None).await.unwrap();
    let stopped = desk.timeline(SERVICE_ACCOUNT, "default", |_| true).await;
    assert!(!stopped.is_recording && stopped.watched.is_empty() && seen(&stopped).is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn any_two_revisions_of_each_kind_of_workload_can_be_compared() {
    for kind in [DEPLOYMENT, STATEFUL_SET, DAEMON_SET] {
        let name = kind.trim_end_matches(".apps");
        let desk = Desk::on_lab(&format!("timeline-{}", name.to_lowercase())).await;
        LAB.apply(&desk.workload(name)).unwrap();
        let mut rollouts = Vec::new();
        for number in 1..=3 {
            desk.kubectl(&format!("set image {name}/web app=web:{number}"));
            let title = format!("Rollout of revision {number}");
            rollouts = desk.timeline(kind, "web", |it| it.items.iter().any(|item| item.title == title)).await.items;
        }
        rollouts.retain(|item| item.source == TimelineSource::Rollout);
        let last = desk.difference(&rollouts[0]).await;
        assert!(last.before.contains("web:2") && last.before.replace("web:2", "web:3") == last.after, "{last:#?}");

        let (connections, workload) = (&desk.console.connections, desk.reference(kind, "web"));
        let apart = timeline::compare_revisions(connections, &workload, 3, 1).await.unwrap();
        assert_eq!((&apart.before, apart.after.replace("web:1", "web:3")), (&last.after, last.after.clone()));
        let gone = timeline::compare_revisions(connections, &workload, 1, 9).await.unwrap_err();
        assert_eq!(gone.message, "Revision 9 is no longer kept.");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folders_timeline_has_the_edits_made_to_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |level: &str| {
        let text = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: web}}\ndata: {{level: {level}}}\n");
        std::fs::write(folder.path().join("next.tmp"), text).unwrap();
        std::fs::rename(folder.path().join("next.tmp"), folder.path().join("web.yaml")).unwrap();
    };
    write("info");
    let desk = Desk::on_folder(folder.path()).await;
    desk.record("ConfigMap", "web").await;
    write("debug");
    let timeline = desk.timeline("ConfigMap", "web", |it| !seen(it).is_empty()).await;
    assert_eq!(seen(&timeline)[0].detail, "data.level");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_confined_user_is_told_what_is_not_watched() {
    let mut desk = Desk::on_lab("timeline-confined").await;
    desk.connection = desk.console.connections.context_named(USER_CONTEXT).unwrap();
    timeline::record(&desk.console.connections, &desk.connection, Some(&[])).await.unwrap();
    let has_settled = |it: &Timeline| {
        let gaps = || it.gaps.iter().chain(it.watched.iter().flat_map(|own| &own.gap));
        !it.gaps.is_empty() && gaps().all(|gap| !gap.contains("loading"))
    };
    let timeline = desk.timeline(NAMESPACE, &desk.namespace, has_settled).await;
    let watched = |kind: &str| timeline.watched.iter().find(|own| own.kind.as_deref() == Some(kind)).unwrap();
    assert!(watched(NODE).since.is_none() && watched(NODE).gap.is_some());
    assert_eq!(watched(DEPLOYMENT).gap, Some(format!("Only in {USER_NAMESPACE}.")));
    assert!(timeline.items.is_empty() && timeline.gaps[0].starts_with("You may not list events"), "{timeline:#?}");
}
