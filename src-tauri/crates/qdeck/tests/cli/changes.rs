//! `plan`, `apply`, `delete`, `history` and `undo`, on a real API server and on a folder.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use qd_console::connection::ConnectionSettings;
use qd_console::{Config, Console};
use qd_lab::{ADMIN_CONTEXT, Lab, Options};
use qd_manifest::Json;
use serde_json::{Value, json};
use tempfile::TempDir;

pub static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::bare()).unwrap());

/// A working folder and a data folder, with no keychain.
struct Terminal(TempDir);

struct Run {
    status: i32,
    out: String,
    errors: String,
}

impl Run {
    fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.errors))
    }

    /// These keys of each row, as one line.
    fn lines(&self, keys: &[&str]) -> Vec<String> {
        self.rows().iter().map(|row| keys.iter().map(|key| row.shown(key)).collect::<Vec<_>>().join(" ")).collect()
    }

    fn change(&self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.errors);
        self.rows()[0].shown("change")
    }
}

impl Terminal {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn in_namespace(namespace: &str) -> Self {
        kubectl(&format!("create namespace {namespace}"));
        Self::new()
    }

    fn write(&self, file: &str, documents: &[String]) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, documents.join("---\n")).unwrap();
    }

    fn typing(&self, input: &str, line: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_qdeck"));
        command.args(line.split(' ')).current_dir(self.0.path()).env("KUBECONFIG", LAB.kubeconfig());
        command.env("HOME", self.0.path()).env("XDG_DATA_HOME", self.0.path().join("data"));
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", self.0.path().display()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), out, errors }
    }

    fn run(&self, line: &str) -> Run {
        self.typing("", &format!("{line} --json"))
    }

    /// As the app's settings dialog does. It renames the connection too, which `--context` and `--confirm` ignore.
    fn mark(&self, read_only: bool, production: bool) {
        let config =
            Config { data_dir: self.0.path().join("data/quarterdeck"), kubeconfigs: vec![LAB.kubeconfig().into()] };
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let console = Console::open(config).await.unwrap();
            let id = console.connections.context_named(ADMIN_CONTEXT).unwrap();
            let settings = ConnectionSettings {
                name: "Renamed".into(),
                read_only,
                production,
                ..console.connections.profile(&id).unwrap().settings()
            };
            console.connections.configure(&id, settings).await.unwrap();
        });
    }
}

fn kubectl(line: &str) -> String {
    LAB.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap()
}

fn names(namespace: &str) -> String {
    kubectl(&format!("get configmaps -n {namespace} -o jsonpath={{.items[*].metadata.name}}"))
}

fn data(namespace: &str, name: &str) -> Value {
    LAB.get(&["configmap", name, "-n", namespace]).unwrap()["data"].take()
}

fn map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  labels: {{app: shop}}\ndata: {data}\n")
}

#[test]
fn files_are_planned_applied_in_order_and_undone() {
    let terminal = Terminal::new();
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "oars.cli.test"},
        "spec": {
            "group": "cli.test", "scope": "Namespaced", "names": {"kind": "Oar", "plural": "oars"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
        },
    });
    terminal.write(
        "in/a.yaml",
        &["apiVersion: cli.test/v1\nkind: Oar\nmetadata: {name: left}\n".into(), map("app", "{a: '1', b: '1'}")],
    );
    terminal.write("in/b.json", &[definition.to_string()]);
    terminal.write("in/c.yaml", &["apiVersion: v1\nkind: Namespace\nmetadata: {name: ordered}\n".into()]);
    let plan = terminal.run("plan in -n ordered");
    let expected = [
        "create Namespace  ok",
        "create CustomResourceDefinition  ok",
        "create Oar ordered ok",
        "create ConfigMap ordered ok",
    ];
    assert_eq!(
        (plan.status, plan.lines(&["action", "kind", "namespace", "verdict"])),
        (0, expected.map(String::from).into())
    );
    assert_eq!(terminal.run("apply in -n ordered --dry-run").lines(&["outcome"]), [""; 4]);
    assert!(terminal.run("history").rows().is_empty());

    assert_eq!(terminal.run("apply in -n ordered --yes").lines(&["outcome"]), ["applied"; 4]);
    let managers =
        kubectl("get configmap app -n ordered -o jsonpath={.metadata.managedFields[*]['manager','operation']}");
    assert_eq!(managers, "quarterdeck Apply");
    assert_eq!(terminal.run("apply in -n ordered --yes").lines(&["action", "change"]), ["none "; 4]);

    terminal.write("next.yaml", &[map("app", "{a: '2'}")]);
    for _ in 0..2 {
        let second = terminal.run("apply next.yaml -n ordered --yes");
        assert!(second.rows()[0].text("diff").contains("-  b: \"1\"\n+  a: \"2\""), "{}", second.out);
        assert_eq!(data("ordered", "app"), json!({"a": "2"}));
        assert_eq!(terminal.run("history --context lab").rows()[0]["id"], second.change());
        terminal.run(&format!("undo {} --yes", &second.change()[..8])).change();
        assert_eq!(data("ordered", "app"), json!({"a": "1", "b": "1"}));
        assert!(terminal.run(&format!("undo {} --yes", second.change())).errors.contains("undone already"));
    }
}

#[test]
fn a_conflict_names_the_other_manager_and_is_forced_only_by_choice() {
    let terminal = Terminal::in_namespace("contested");
    kubectl("create configmap app -n contested --from-literal=a=theirs --field-manager=operator");
    terminal.write("in.yaml", &[map("other", "{}"), map("app", "{a: ours}")]);
    let refused = terminal.run("apply in.yaml -n contested --yes");
    assert_eq!((refused.status, refused.lines(&["verdict", "outcome"])), (1, vec!["ok ".into(), "refused ".into()]));
    assert!(refused.out.contains("data.a is owned by operator") && names("contested") == "app");
    let forced = terminal.run("apply in.yaml -n contested --yes --force-conflicts").change();
    assert_eq!(data("contested", "app"), json!({"a": "ours"}));

    kubectl(r#"patch configmap app -n contested -p {"data":{"a":"later"}}"#);
    assert_eq!(terminal.run(&format!("undo {forced} --yes")).status, 1);
    terminal.run(&format!("undo {forced} --yes --skip-conflicts")).change();
    assert_eq!((names("contested"), data("contested", "app")), ("app".into(), json!({"a": "later"})));
}

#[test]
fn pruning_deletes_only_what_an_apply_made_and_the_selector_matches() {
    let (terminal, elsewhere) = (Terminal::in_namespace("pruned"), Terminal::in_namespace("pruned-too"));
    for name in ["adopted", "foreign"] {
        kubectl(&format!("create configmap {name} -n pruned"));
    }
    kubectl("label configmap foreign app=shop -n pruned");
    let unlabelled = map("unlabelled", "{}").replace("shop", "blog");
    for (terminal, namespace) in [(&terminal, "pruned"), (&elsewhere, "pruned-too")] {
        terminal
            .write("in.yaml", &[map("adopted", "{}"), map("dropped", "{a: x}"), map("kept", "{}"), unlabelled.clone()]);
        terminal.run(&format!("apply in.yaml -n {namespace} --yes")).change();
    }
    // A CI job has no history to go by.
    let job = Terminal::new();
    job.write("in.yaml", &[map("kept", "{}")]);
    assert_eq!(job.run("apply in.yaml -n pruned --yes --prune=").status, 2);
    let pruning = job.run("apply in.yaml -n pruned --yes --prune app=shop");
    assert_eq!(pruning.lines(&["action", "name"]), ["none kept", "delete dropped"]);
    assert_eq!(
        [names("pruned"), names("pruned-too")],
        ["adopted foreign kept unlabelled", "adopted dropped kept unlabelled"]
    );
    job.run(&format!("undo {} --yes", pruning.change())).change();
    assert_eq!(
        job.run("plan in.yaml -n pruned --prune app=shop").lines(&["action", "name"]),
        ["none kept", "delete dropped"]
    );
}

#[test]
fn nothing_is_sent_without_an_answer_or_past_a_lock_or_to_production_without_its_name() {
    let terminal = Terminal::in_namespace("guarded");
    terminal.write("in.yaml", &[map("app", "{}")]);
    let statuses = ["", "n\n"].map(|answer| terminal.typing(answer, "apply in.yaml -n guarded").status);
    assert_eq!((statuses, terminal.typing(&map("app", "{}"), "apply - -n guarded").status), ([2, 1], 2));
    terminal.mark(true, false);
    let locked = terminal.run("apply in.yaml -n guarded --yes");
    assert!(locked.status == 1 && locked.out.contains("locked read-only"));
    terminal.mark(false, true);
    for flags in ["--yes", "--yes --confirm other"] {
        assert_eq!(terminal.run(&format!("apply in.yaml -n guarded {flags}")).status, 1);
    }
    assert_eq!(names("guarded"), "");

    assert_eq!(terminal.typing("y\n", "apply in.yaml -n guarded --confirm lab").status, 0);
    assert_eq!(
        terminal.run("delete cm app -n guarded --yes --confirm lab").lines(&["action", "outcome"]),
        ["delete applied"]
    );
    assert_eq!(
        (terminal.run("delete cm app -n guarded --yes --confirm lab").status, names("guarded")),
        (2, String::new())
    );
}

#[test]
fn an_object_that_appears_while_the_question_is_open_is_not_applied_over() {
    let terminal = Terminal::in_namespace("raced");
    let data_dir = terminal.0.path().join("data");
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let console = Console::open(Config { data_dir, kubeconfigs: vec![LAB.kubeconfig().into()] }).await.unwrap();
        let review = async |content: &str| {
            let documents = vec![("ConfigMap".into(), qd_manifest::read_one(&map("app", content)).unwrap().into())];
            let connection = console.connections.context_named(None).unwrap();
            let files =
                qd_console::change::Files { connection, documents, namespace: Some("raced".into()), prune: None };
            let forced = [(qd_spec::plan::CONFLICT.to_owned(), qd_spec::plan::ReviewChoice::Mine)];
            console.changes.propose_files(files, forced.into()).await.unwrap()
        };
        let message = async |review: qd_console::change::Review| {
            let id = console.changes.apply(&review.id, &[]).await.unwrap();
            console.history.settled(&id).await.unwrap().steps.remove(0).message.unwrap_or_default()
        };
        let creation = review("{a: ours}").await;
        kubectl("create configmap app -n raced --from-literal=a=same");
        assert!(message(creation).await.contains("has appeared since"));

        // Review shows no change to `a`, so a later one of theirs must not be forced back.
        let (overwriting, harmless) = (review("{a: same, b: ours}").await, review("{b: ours}").await);
        kubectl(r#"patch configmap app -n raced -p {"data":{"a":"theirs"}}"#);
        assert!(message(overwriting).await.contains("would now overwrite"));
        assert_eq!(message(harmless).await, "");
    });
    assert_eq!(data("raced", "app"), json!({"a": "theirs", "b": "ours"}));
}

#[test]
fn a_secret_is_never_printed_and_with_no_keychain_it_says_that_it_cannot_be_undone() {
    let terminal = Terminal::in_namespace("hushed");
    terminal.write(
        "in.yaml",
        &["apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {word: hunter2hunter2}\n".into()],
    );
    let run = terminal.run("apply in.yaml -n hushed --yes");
    assert!(run.out.contains("(hidden)") && !run.out.contains("hunter2") && !run.out.contains("aHVudGVy"));
    assert!(run.out.contains("cannot be undone"));
    assert_eq!(terminal.run("apply in.yaml -n hushed --yes").lines(&["action"]), ["none"]);
    assert_eq!(terminal.run("get secrets -n hushed").lines(&["name", "keys"]), ["db word"]);
}

#[test]
fn a_folder_is_applied_to_pruned_and_restored_byte_for_byte() {
    let (terminal, start) = (Terminal::new(), [map("app", "{a: '1'} # why"), map("theirs", "{}")]);
    let files = || {
        fs::read_dir(terminal.0.path().join("out"))
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
    };
    terminal.write("out/all.yaml", &start);
    terminal.write("in.yaml", &[map("app", "{a: '2'}"), map("new", "{}")]);
    let first = terminal.run("apply in.yaml --folder out --yes");
    assert_eq!(first.lines(&["action", "file"]), ["update all.yaml", "create configmap-new.yaml"]);
    assert!(files().any(|text| text.contains("{a: '2'} # why")));

    terminal.write("in.yaml", &[map("app", "{a: '2'}")]);
    let second = terminal.run("apply in.yaml --folder out --yes --prune app=shop");
    assert_eq!(second.lines(&["action", "name"]), ["none app", "delete new"]);
    let third = terminal.run("delete cm app --folder out --yes");
    for run in [third, second, first] {
        terminal.run(&format!("undo {} --yes", run.change())).change();
    }
    assert_eq!(files().collect::<Vec<_>>(), [start.join("---\n")]);
}

#[test]
fn a_mistyped_secret_shows_no_value_either() {
    let terminal = Terminal::in_namespace("mistyped");
    for fields in
        ["stringData: [{pw: hunter2}]", "stringData: pw:hunter2", "stringdata: {pw: hunter2}", "stringData: {pin: 731}"]
    {
        terminal.write("in.yaml", &[format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\n{fields}\n")]);
        let run = terminal.run("plan in.yaml -n mistyped");
        assert!(run.status == 1 && !run.out.contains("hunter2") && !run.out.contains("731"), "{}", run.out);
    }
}

#[test]
fn files_are_applied_as_written_where_a_chart_would_write_them_so() {
    let terminal = Terminal::in_namespace("as-written");
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: dns}\nspec:\n  clusterIP: 10.96.0.53\n  clusterIPs: [10.96.0.53]\n  \
                   ipFamilyPolicy: SingleStack\n  sessionAffinity: None\n  ports: [{port: 53}]\n";
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: as-written, namespace: as-written}\n";
    terminal.write("real/in.yaml", &[service.into(), role.into()]);
    terminal.write("in/other.yaml", &[map("app", "{}")]);
    std::os::unix::fs::symlink("../real", terminal.0.path().join("in/linked")).unwrap();
    assert_eq!(
        terminal.run("apply in -n as-written --yes").lines(&["name", "outcome"]),
        ["as-written applied", "dns applied", "app applied"]
    );
    assert_eq!(kubectl("get service dns -n as-written -o jsonpath={.spec.clusterIP}"), "10.96.0.53");
}

#[test]
fn a_step_that_a_finalizer_holds_back_says_so_and_gives_up() {
    let terminal = Terminal::in_namespace("finalized");
    kubectl("create configmap app -n finalized");
    kubectl(r#"patch configmap app -n finalized -p {"metadata":{"finalizers":["cli.test/hold"]}}"#);
    let deletion = terminal.run("delete cm app -n finalized --yes");
    assert!(deletion.out.contains("until its finalizers are removed: cli.test/hold"));
    let undoing = terminal.run(&format!("undo {} --yes --wait 0", deletion.change()));
    assert!(undoing.status == 1 && undoing.errors.contains("is waiting"), "{}", undoing.errors);
}

#[test]
fn in_a_folder_pruning_spares_a_rewritten_file_and_a_secret_nearby_costs_no_undo() {
    let terminal = Terminal::new();
    let start = [map("plain", "{}"), "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n".to_owned()];
    terminal.write("out/secrets/all.yaml", &start);
    terminal.run(&format!("undo {} --yes", terminal.run("delete cm plain --folder out --yes").change())).change();
    assert_eq!(fs::read_to_string(terminal.0.path().join("out/secrets/all.yaml")).unwrap(), start.join("---\n"));

    terminal.write("in.yaml", &[map("made", "{}")]);
    terminal.run("apply in.yaml --folder out --yes").change();
    terminal.write("out/configmap-made.yaml", &[map("made", "{a: theirs}")]);
    terminal.write("in.yaml", &[map("plain", "{}")]);
    assert_eq!(
        terminal.run("plan in.yaml --folder out --prune app=shop").lines(&["name", "verdict"]),
        ["plain ok", "made refused"]
    );
}

#[test]
fn a_plan_has_the_verdict_and_the_consequences_of_review() {
    let terminal = Terminal::new();
    let node = "apiVersion: v1\nkind: Node\nmetadata: {name: n1}\nstatus: {allocatable: {cpu: '8', memory: 8Gi, pods: '110'}}\n";
    let quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team-a}\nspec: {hard: {requests.cpu: '4'}}\n";
    terminal.write("out/cluster.yaml", &[node.into(), quota.into()]);
    let plan = |replicas: u32| {
        let container = json!({"name": "app", "image": "app:1", "resources": {"requests": {"cpu": "1500m", "memory": "64Mi"}, "limits": {"memory": "64Mi"}}});
        let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}});
        let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template});
        let web = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec});
        terminal.write("in.json", &[web.to_string()]);
        let line = "plan in.json --folder out";
        (terminal.run(line).lines(&["verdict"]).concat(), terminal.typing("", line))
    };
    let (verdict, fits) = plan(2);
    assert_eq!((&*verdict, fits.out.lines().next()), ("ok", Some("Safe to apply.")), "{}", fits.out);
    let (verdict, over) = plan(5);
    assert_eq!((&*verdict, over.status), ("warning", 0));
    assert!(over.out.starts_with("Applies, with these consequences.\n"), "{}", over.out);
    assert!(over.out.contains("2 of 5 replicas fit the quota `team-a`"), "{}", over.out);
}

#[test]
fn a_folders_history_and_plan_know_which_namespace_a_document_is_in() {
    let terminal = Terminal::new();
    let document = |kind: &str, metadata: &str| format!("apiVersion: v1\nkind: {kind}\nmetadata: {{{metadata}}}\n");
    terminal.write("repo/shop.yaml", &[document("Namespace", "name: shop"), document("Namespace", "name: bare")]);
    terminal.write("repo/map.yaml", &[document("ConfigMap", "name: prices, namespace: shop")]);
    terminal.write("new.yaml", &[document("ConfigMap", "name: flags")]);
    terminal.run("apply new.yaml --folder repo --yes").change();
    assert_eq!(["default", "shop"].map(|name| terminal.run(&format!("history -n {name}")).rows().len()), [1, 0]);

    let deletion = |name| terminal.run(&format!("delete namespace {name} --folder repo --dry-run"));
    assert_eq!(["shop", "bare"].map(|name| deletion(name).lines(&["verdict"])), [["warning"], ["ok"]]);
    assert!(deletion("shop").out.contains("The files keep 1 object of this namespace."));
}

#[test]
fn the_pods_of_a_custom_workload_are_said_to_be_unchecked() {
    let terminal = Terminal::new();
    let rollout =
        |spec: &str| format!("{{apiVersion: a.test/v1, kind: Rollout, metadata: {{name: web}}, spec: {spec}}}\n");
    let with_pods = |replicas| rollout(&format!("{{replicas: {replicas}, pod: {{containers: [{{image: web}}]}}}}"));
    terminal.write("repo/web.yaml", &[with_pods(2)]);
    let says_so = |written| {
        terminal.write("new.yaml", &[written]);
        terminal.run("plan new.yaml --folder repo").lines(&["unchecked"])[0].contains("An operator makes its pods")
    };
    let other_image = with_pods(2).replace("image: web", "image: next");
    assert_eq!([with_pods(3), rollout("{replicas: 3}"), other_image].map(says_so), [true; 3]);
    assert_eq!([with_pods(2), with_pods(1), rollout("{containers: [web]}")].map(says_so), [false; 3]);
}

#[test]
fn a_replication_controller_that_lets_go_of_its_pods_is_warned_of() {
    let terminal = Terminal::new();
    let controller = |labels: &str| {
        let pod = "{containers: [{name: web, image: web}]}";
        let spec = format!("{{template: {{metadata: {{labels: {{{labels}}}}}, spec: {pod}}}}}");
        format!("{{apiVersion: v1, kind: ReplicationController, metadata: {{name: web}}, spec: {spec}}}\n")
    };
    terminal.write("repo/web.yaml", &[controller("app: web, track: a")]);
    let warns = |labels| {
        terminal.write("new.yaml", &[controller(labels)]);
        terminal.run("plan new.yaml --folder repo").lines(&["notes"])[0].contains("with no controller")
    };
    assert_eq!(["app: web, track: b", "app: web"].map(warns), [true, false]);
}
