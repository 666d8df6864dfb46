//! Many connections: their names, added kubeconfigs, and the views over several.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

use qd_console::across::{self, GapCause};
use qd_console::connection::{Arrangement, ConnectionSettings};
use qd_console::table::{TableQuery, TableSort};
use qd_console::{Config, Console};
use qd_model::Count;
use serde_json::{Value, json};
use tokio::sync::watch;

const ARN: &str = "arn:aws:eks:eu-west-1:111122223333:cluster/shop";

fn kubeconfig(server: &str, contexts: &[&str]) -> String {
    let contexts: Value =
        contexts.iter().map(|name| json!({"name": name, "context": {"cluster": "it", "user": "admin"}})).collect();
    json!({"clusters": [{"name": "it", "cluster": {"server": server}}], "contexts": contexts}).to_string()
}

/// For contexts that are listed and never opened.
fn listed_only(contexts: &[&str]) -> String {
    kubeconfig("https://unused.invalid", contexts)
}

async fn open(home: &Path) -> Console {
    Console::open(Config { data_dir: home.join("data"), kubeconfigs: vec![home.join("config")] }).await.unwrap()
}

fn names(console: &Console) -> Vec<String> {
    console.connections.list().into_iter().map(|view| view.settings.name).collect()
}

async fn until<T: Clone + std::fmt::Debug>(views: &mut watch::Receiver<Option<T>>, is: impl Fn(&T) -> bool) -> T {
    let waiting = views.wait_for(|view| view.as_ref().is_some_and(&is));
    let found = tokio::time::timeout(Duration::from_secs(60), waiting).await.map(|view| view.unwrap().clone());
    found.unwrap_or_else(|_| panic!("it stayed at {:#?}", views.borrow().clone())).unwrap()
}

#[tokio::test]
async fn a_short_name_follows_its_neighbours_until_the_user_chooses_one() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("config"), listed_only(&["other", ARN])).unwrap();
    let console = open(home.path()).await;
    let id = console.connections.context_named(ARN).unwrap();
    let settings = ConnectionSettings { production: true, ..console.connections.profile(&id).unwrap().settings() };
    console.connections.configure(&id, settings.clone()).await.unwrap();
    console.connections.arrange(std::slice::from_ref(&id), &Arrangement::Pinned(true)).await.unwrap();
    assert_eq!(names(&console), ["shop", "other", "Sample"]);

    fs::write(home.path().join("config"), listed_only(&["other", ARN, &ARN.replace("eu-west", "us-east")])).unwrap();
    let console = open(home.path()).await;
    assert_eq!(names(&console), ["shop (eu-west-1)", "other", "shop (us-east-1)", "Sample"]);
    let rename =
        |name: &str| console.connections.configure(&id, ConnectionSettings { name: name.into(), ..settings.clone() });
    assert!(rename("other").await.unwrap_err().message.contains("Another connection is called other"));
    rename("Live").await.unwrap();
    assert_eq!(names(&console), ["other", "Live", "shop", "Sample"]);
    let confirms = |typed: &str| console.connections.is_confirmed("Live", [&id], &[typed.to_owned()]);
    assert_eq!(["Live", ARN, "shop", "other"].map(confirms), [true, true, false, false]);
    rename("").await.unwrap();
    assert_eq!(console.connections.profile(&id).unwrap().name, "shop (eu-west-1)");
}

#[tokio::test]
async fn a_folder_of_kubeconfigs_is_added_kept_and_removed() {
    let home = tempfile::tempdir().unwrap();
    let (console, folder) = (open(home.path()).await, home.path().join("more"));
    let [missing] = &console.connections.kubeconfig_sources()[..] else { panic!("one place is expected") };
    assert_eq!(
        (Path::new(&missing.path), missing.problem.as_deref()),
        (&*home.path().join("config"), Some("There is no such file."))
    );

    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("ca.crt"), b"\x00\xff").unwrap();
    for (path, cause) in [
        (folder.clone(), "No file in it"),
        (folder.join("ca.crt"), "cannot be read"),
        (folder.join("no"), "cannot be read"),
    ] {
        let refusal = console.connections.add_kubeconfig(&path).await.unwrap_err().message;
        assert!(refusal.contains(cause), "{refusal}");
    }
    for name in ["a.yaml", "b.yaml", ".c.yaml.swp"] {
        fs::write(folder.join(name), listed_only(&["default"])).unwrap();
    }
    for path in [&folder, &folder.join("a.yaml")] {
        console.connections.add_kubeconfig(path).await.unwrap();
    }
    let users = json!({"users": [{"name": "admin", "user": {"token": "not-for-strangers"}}]});
    fs::write(home.path().join("config"), users.to_string()).unwrap();
    let console = open(home.path()).await;
    assert_eq!(names(&console), ["default (a.yaml)", "default (b.yaml)", "Sample"]);
    let added = console.connections.listed_context_named("default").unwrap();
    assert_eq!(console.connections.profile(&added).unwrap().user.as_deref(), Some(""));
    assert!(console.connections.context_named("default").is_err());

    console.connections.remove_kubeconfig(folder.to_str().unwrap()).await.unwrap();
    assert_eq!(names(&console), ["default", "Sample"]);
}

#[tokio::test]
async fn a_silent_cluster_is_named_while_the_others_are_shown() {
    let (home, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let server = format!("http://{}", listener.local_addr().unwrap());
    fs::write(home.path().join("config"), kubeconfig(&server, &["silent"])).unwrap();
    let console = open(home.path()).await;
    let mut ids = vec![console.connections.context_named("silent").unwrap()];
    for (folder, pods) in [("east", ["a", "c"]), ("west", ["b", "c"])] {
        let path = home.path().join(folder);
        fs::create_dir(&path).unwrap();
        for name in pods {
            let pod =
                json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "status": {"phase": "Failed"}});
            fs::write(path.join(format!("{name}.json")), pod.to_string()).unwrap();
        }
        ids.push(console.connections.add_folder(&path).await.unwrap());
    }
    let table = |ids: &[_], query| {
        let (sender, views) = watch::channel(None);
        across::table::watch(&console.connections, ids.to_vec(), query, move |view| drop(sender.send(Some(view))));
        views
    };
    let shown = |view: &across::table::AcrossTable| -> Vec<String> {
        view.rows.iter().map(|it| format!("{} {}", it.row.cells[0].text(), it.row.cells[1].text())).collect()
    };
    let pods = TableQuery { kind: "Pod".into(), count: 10, ..TableQuery::default() };
    let view = until(&mut table(&ids, pods.clone()), |view| view.rows.len() == 4 && view.gaps.len() == 1).await;
    assert_eq!(shown(&view), ["a east", "b west", "c east", "c west"]);
    assert_eq!(
        (view.matching, &*view.gaps[0].name, view.gaps[0].cause),
        (Count::AtLeast(4), "silent", GapCause::Waiting)
    );

    let sort = Some(TableSort { column: "cluster".into(), descending: true });
    let mut views = table(&ids[1..], TableQuery { sort, first: 1, count: 2, ..pods });
    assert_eq!(shown(&until(&mut views, |view| view.matching == Count::Exactly(4)).await), ["c west", "a east"]);
    console.connections.reconnect(&ids[1]).await.unwrap();
    fs::remove_file(home.path().join("east/a.json")).unwrap();
    until(&mut views, |view| view.matching == Count::Exactly(3)).await;

    let (sender, mut views) = watch::channel(None);
    across::attention::watch(&console.connections, ids, Vec::new(), move |view| drop(sender.send(Some(view))));
    let attention = until(&mut views, |view| view.problems.len() == 3 && view.gaps.len() == 1).await;
    assert_eq!((attention.total, &*attention.gaps[0].name), (Count::AtLeast(3), "silent"));
}
