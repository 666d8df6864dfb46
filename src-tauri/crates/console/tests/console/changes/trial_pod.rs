//! The dry run of one pod of each workload, against a real admission policy.

use qd_console::connection::ConnectionSettings;
use qd_lab::USER_CONTEXT;
use qd_model::NoteLevel;
use qd_model::kubernetes::DEPLOYMENT;

use super::*;

fn workload(desk: &Desk, kind: &str, image: &str, fields: &str) -> String {
    let template =
        format!("{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: app, image: '{image}'}}]}}}}");
    let spec = format!("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {template}, {fields}}}");
    desk.manifest("apps/v1", kind, "web", &spec)
}

/// Makes the server deny, or warn about, the namespace's pods for which `expression` is false.
fn enforce(desk: &Desk, action: &str, expression: &str, message: &str) {
    let (namespace, name) = (&desk.namespace, format!("{}-{}", desk.namespace, action.to_lowercase()));
    let policy = format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {name}}}
spec:
  matchConstraints:
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {namespace}}}}}
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]
  validations: [{{expression: \"{expression}\", message: {message}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {name}}}
spec: {{policyName: {name}, validationActions: [{action}]}}"
    );
    LAB.apply(&policy).unwrap();
}

/// The notes that come from the trial pod.
fn trial_notes(review: &Review) -> Vec<(NoteLevel, String)> {
    let notes = review.steps.iter().flat_map(|step| &step.notes);
    let own = notes
        .filter(|note| ["trial pod", "about its pods", "admission policies"].iter().any(|it| note.text.contains(it)));
    own.map(|note| (note.level, note.text.clone())).collect()
}

async fn trial_of(desk: &Desk, text: String) -> Vec<(NoteLevel, String)> {
    trial_notes(&desk.save(text, Vec::new()).await)
}

#[track_caller]
fn assert_one(notes: &[(NoteLevel, String)], level: NoteLevel, part: &str) {
    assert!(matches!(notes, [(own, text)] if *own == level && text.contains(part)), "{notes:#?}");
}

#[tokio::test]
async fn an_admission_policy_has_its_say_on_a_workloads_pods() {
    let desk = Desk::on_lab("trial-policy").await;
    enforce(&desk, "Deny", "object.spec.containers.all(it, !it.image.endsWith(':edge'))", "pin the image");
    enforce(&desk, "Warn", "!has(object.spec.volumes)", "no backup covers volumes");
    let edge = workload(&desk, "Deployment", "web:edge", "");
    let claims = "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";
    let stateful = workload(&desk, "StatefulSet", "web:1", claims);
    for text in [&edge, &stateful] {
        eventually("the policies are in force", async || !trial_of(&desk, text.clone()).await.is_empty()).await;
    }

    assert_one(&trial_of(&desk, edge).await, NoteLevel::Danger, "pin the image");
    assert_one(&trial_of(&desk, stateful).await, NoteLevel::Warning, "no backup covers volumes");
    assert_eq!(trial_of(&desk, workload(&desk, "Deployment", "web:1", "")).await, []);
    assert_eq!(trial_of(&desk, workload(&desk, "Deployment", "web:edge", "replicas: 0")).await, []);
    assert_eq!(desk.get("pods")["items"], serde_json::json!([]));
}

#[tokio::test]
async fn a_refusal_that_the_preview_knows_of_is_not_repeated() {
    let desk = Desk::on_lab("trial-known").await;
    desk.create(workload(&desk, "Deployment", "web:1", "strategy: {type: Recreate}")).await;
    desk.kubectl("rollout status deployment/web");
    desk.kubectl("create quota team --hard=pods=1");
    desk.kubectl("wait --for=jsonpath={.status.used.pods}=1 quota/team --timeout=120s");
    let base = desk.base(DEPLOYMENT, "web").await;
    assert_eq!(trial_notes(&desk.edit(&base, "web:1", "web:2").await), []);
    let unknown_class = "priorityClassName: gold\n      dnsPolicy:";
    assert_eq!(trial_notes(&desk.edit(&base, "dnsPolicy:", unknown_class).await), []);
}

#[tokio::test]
async fn a_pod_that_cannot_be_tried_leaves_the_verdict_unchecked() {
    let mut desk = Desk::on_lab("trial-unchecked").await;
    let web = workload(&desk, "Deployment", "web:1", "");
    let elsewhere = web.replace(&desk.namespace, "trial-new");
    let with_namespace = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: trial-new}}\n---\n{elsewhere}");
    assert_one(&trial_of(&desk, with_namespace).await, NoteLevel::Unchecked, "`trial-new` only comes with this change");

    let admin = desk.connection.clone();
    desk.kubectl("create role deployer --verb=* --resource=deployments");
    desk.kubectl("create rolebinding deployer --role=deployer --user=developer");
    let may_deploy = ["auth", "can-i", "create", "deployments", "--as=developer", "-n", &desk.namespace];
    eventually("the role is in force", async || LAB.kubectl(&may_deploy).is_ok()).await;
    desk.connection = desk.console.connections.context_named(USER_CONTEXT).unwrap();
    assert_one(&trial_of(&desk, web.clone()).await, NoteLevel::Unchecked, "you may not create pods in trial-unchecked");

    desk.connection = admin;
    let connections = &desk.console.connections;
    let locked = ConnectionSettings { read_only: true, ..connections.profile(&desk.connection).unwrap().settings() };
    connections.configure(&desk.connection, locked).await.unwrap();
    assert_one(&trial_of(&desk, web).await, NoteLevel::Unchecked, "the connection is locked");
}
