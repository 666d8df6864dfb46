//! The lab's own tests, against a running control plane.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use qd_lab::{BEHAVIOUR_ANNOTATION, Lab, Options, USER_CONTEXT};
use serde_json::Value;

static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::default()).unwrap());

fn kubectl(line: &str) -> String {
    LAB.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

fn shows(pod: &str, columns: &str) {
    let row = || kubectl(&format!("get pod {pod} --no-headers")).split_whitespace().collect::<Vec<_>>().join(" ");
    eventually(&format!("{pod} shows {columns}"), || row().starts_with(&format!("{pod} {columns}")));
}

#[test]
fn a_rollout_finishes_and_its_old_pods_go() {
    kubectl("create deployment web --image=web:1 --replicas=2");
    kubectl("rollout status deployment/web --timeout=180s");
    kubectl("set image deployment/web web=web:2");
    kubectl("rollout status deployment/web --timeout=180s");
    let images = || kubectl("get pods --selector=app=web --output=jsonpath={.items[*].spec.containers[0].image}");
    eventually("only the new pods remain", || images() == "web:2 web:2");
}

#[test]
fn pods_fail_as_asked_and_recover() {
    kubectl("run crashing --image=app:crash");
    kubectl("run failed --image=app:crash --restart=Never");
    kubectl(&format!("run unpulled --image=app:1 --annotations={BEHAVIOUR_ANNOTATION}=missing"));
    shows("crashing", "0/1 CrashLoopBackOff 3");
    shows("failed", "0/1 Error 0");
    shows("unpulled", "0/1 ImagePullBackOff 0");
    kubectl("set image pod/crashing crashing=app:2");
    shows("crashing", "1/1 Running");
}

#[test]
fn a_job_completes() {
    kubectl("create job once --image=app:1");
    assert!(kubectl("wait --for=condition=Complete job/once --timeout=180s").contains("condition met"));
}

#[test]
fn a_dump_saved_on_windows_seeds_as_kubectl_reads_it() {
    let dump = "\u{feff}kind: List
apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: dumped, namespace: default, uid: from-elsewhere, resourceVersion: '7'}
  spec:
    nodeName: a-node-elsewhere
    containers: [{name: app, image: app}]
    volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0644}}]
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: federated, labels: {kubeadmiral.io/propagation-policy-name: everywhere}}
- {apiVersion: unknown.example/v1, kind: NotServed, metadata: {name: skipped}}
";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("dump.yaml"), dump.replace('\n', "\r\n")).unwrap();
    LAB.seed(folder.path()).unwrap();
    shows("dumped", "1/1 Running");
    assert_eq!(kubectl("get configmap federated --ignore-not-found"), "");
    assert_eq!(LAB.get(&["pod/dumped"]).unwrap()["spec"]["volumes"][0]["secret"]["defaultMode"], 420);
}

#[test]
fn the_seeded_sample_has_the_same_unhealthy_pods() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../console/sample");
    let lab = Lab::start(Options { nodes: 0, ..Options::default() }).unwrap();
    lab.seed(&sample).unwrap();
    lab.kubectl(&["rollout", "status", "statefulset/postgres", "--namespace=data", "--timeout=180s"]).unwrap();
    let payments = || lab.kubectl(&["get", "pods", "--namespace=shop", "--selector=app=payments"]).unwrap();
    eventually("payments crashes", || payments().contains("CrashLoopBackOff"));

    let saved = qd_manifest::read_one(&std::fs::read_to_string(sample.join("ml/training.yaml")).unwrap()).unwrap();
    let reason = |pod: &Value| pod["status"]["conditions"][0]["message"].as_str().unwrap_or_default().to_owned();
    let live = || reason(&lab.get(&["pod/train-embeddings", "--namespace=ml"]).unwrap());
    assert!(reason(&saved).contains("Insufficient nvidia.com/gpu"));
    eventually("the scheduler gives the saved reason", || live().starts_with(&reason(&saved)));
}

#[test]
fn the_developer_is_confined_to_one_namespace() {
    assert!(LAB.kubectl(&["--context", USER_CONTEXT, "get", "pods"]).is_ok());
    let refusal = LAB.kubectl(&["--context", USER_CONTEXT, "get", "pods", "--all-namespaces"]).unwrap_err();
    assert!(refusal.to_string().contains("Forbidden"), "{refusal}");
}

#[tokio::test]
async fn the_api_server_comes_back_with_its_data() {
    let lab = Lab::start(Options::bare()).unwrap();
    lab.kubectl(&["create", "configmap", "kept", "--from-literal=a=b"]).unwrap();
    lab.kill_api_server();
    assert!(lab.client().await.unwrap().apiserver_version().await.is_err());
    lab.restart_api_server().unwrap();
    assert_eq!(lab.get(&["configmap", "kept"]).unwrap()["data"]["a"], "b");
    let kubeconfig = lab.kubeconfig().to_owned();
    drop(lab);
    assert!(!kubeconfig.exists());
}

#[test]
fn nothing_outlives_a_killed_parent() {
    let mut serve = Command::new(env!("CARGO_BIN_EXE_qd-lab"));
    serve.args(["serve", "--yes", "--no-scheduler", "--no-controller-manager"]);
    let mut parent = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(parent.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let lab: Value = serde_json::from_str(&line).unwrap();
    let address = lab["server"].as_str().unwrap().trim_start_matches("https://");
    assert!(TcpStream::connect(address).is_ok());

    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually("the API server stops", || TcpStream::connect(address).is_err());
    eventually("the folder goes", || !Path::new(lab["kubeconfig"].as_str().unwrap()).parent().unwrap().exists());
}
