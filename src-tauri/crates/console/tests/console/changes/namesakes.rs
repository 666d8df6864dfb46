//! In a folder, an object is known by its file and its content.

use std::fs;

use qd_model::kubernetes::CONFIG_MAP;

use super::*;

fn map(name: &str, value: &str) -> String {
    format!("# About {value}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  a: {value}\n")
}

struct Checkout {
    desk: Desk,
    root: TempDir,
}

impl Checkout {
    async fn of(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let checkout = Self { desk: Desk::on_folder(root.path()).await, root };
        files.iter().for_each(|(path, text)| checkout.write(path, text));
        checkout
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.path().join(path).parent().unwrap()).unwrap();
        fs::write(self.root.path().join(path), content).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.root.path().join(path)).ok()
    }

    async fn delete(&self, name: &str) -> ChangeSummary {
        self.desk.apply(self.desk.delete(CONFIG_MAP, name).await).await
    }
}

#[tokio::test]
async fn a_key_keeps_its_meaning_when_a_namesake_goes() {
    let (base, prod) = (map("app", "base"), map("app", "prod"));
    let checkout = Checkout::of(&[("base/app.yaml", &base), ("prod/app.yaml", &prod)]).await;
    let desk = &checkout.desk;
    let ambiguous = desk
        .console
        .changes
        .propose(vec![Intent::Delete { reference: desk.reference(CONFIG_MAP, "app") }])
        .await
        .unwrap();
    assert!(ambiguous.steps.is_empty() && notes(&ambiguous).contains("in base/app.yaml, prod/app.yaml"));

    let both = ["base", "prod"].map(|folder| desk.reference(CONFIG_MAP, &format!("app in {folder}/app.yaml")));
    let deletion = desk.apply(desk.console.changes.propose_action(&both, &AdminAction::Delete).await.unwrap()).await;
    assert_eq!([checkout.read("base/app.yaml"), checkout.read("prod/app.yaml")], [None, None]);
    fs::remove_dir(checkout.root.path().join("base")).unwrap();
    desk.undo(&deletion).await;
    assert_eq!([checkout.read("base/app.yaml"), checkout.read("prod/app.yaml")], [Some(base), Some(prod)]);
}

#[tokio::test]
async fn after_a_checkout_a_draft_still_goes_to_its_own_file() {
    let checkout = Checkout::of(&[("b.yaml", &map("app", "same"))]).await;
    let (desk, edited) = (&checkout.desk, map("app", "same").replace("a: same", "a: mine"));
    let base = desk.base(CONFIG_MAP, "app").await;
    checkout.write("a.yaml", map("app", "same"));
    fs::remove_file(checkout.root.path().join("b.yaml")).unwrap();
    let review = desk.edit(&base, "a: same", "a: mine").await;
    assert!(review.steps[0].file.as_deref() == Some("b.yaml") && notes(&review).contains("deleted meanwhile"));
    desk.apply(review).await;
    assert_eq!([checkout.read("a.yaml"), checkout.read("b.yaml")], [Some(map("app", "same")), Some(edited)]);
}

#[tokio::test]
async fn namesakes_in_one_file_are_told_apart_by_their_content() {
    let text = [map("app", "one"), map("app", "two"), map("app", "two")].join("---\n");
    let checkout = Checkout::of(&[("all.yaml", &text)]).await;
    let desk = &checkout.desk;
    let listed = desk.console.connections.session(&desk.connection).await.unwrap().snapshot(&[CONFIG_MAP]).await;
    let reference = |key: &Key| Reference { key: key.clone(), ..desk.reference(CONFIG_MAP, "") };
    let all: Vec<_> = listed.list(CONFIG_MAP).unwrap().iter().map(|entry| reference(&entry.key)).collect();
    for chosen in [&all[..1], &all[1..2], &all[2..], &all[1..], &all] {
        let deletion =
            desk.apply(desk.console.changes.propose_action(chosen, &AdminAction::Delete).await.unwrap()).await;
        assert_eq!(checkout.read("all.yaml").unwrap_or_default().matches("kind:").count(), 3 - chosen.len());
        desk.undo(&deletion).await;
        assert_eq!(checkout.read("all.yaml").unwrap(), text);
    }
}

#[tokio::test]
async fn a_file_that_stops_parsing_is_neither_written_nor_taken_for_deleted() {
    let checkout = Checkout::of(&[("app.yaml", &map("app", "x"))]).await;
    let (desk, broken) = (&checkout.desk, map("app", "[half"));
    let (base, reviewed) = (desk.base(CONFIG_MAP, "app").await, desk.delete(CONFIG_MAP, "app").await);
    checkout.write("app.yaml", &broken);
    assert_eq!(desk.attempt(reviewed).await.state, ChangeState::Failed);
    for review in [desk.edit(&base, "a: x", "a: mine").await, desk.save(map("app", "new"), Vec::new()).await] {
        assert!(review.steps.is_empty() && notes(&review).starts_with("app.yaml cannot be read"), "{review:#?}");
    }
    assert_eq!((checkout.read("app.yaml"), fs::read_dir(checkout.root.path()).unwrap().count()), (Some(broken), 1));
}

#[tokio::test]
async fn undoing_a_create_spares_what_someone_else_has_written_since() {
    let checkout = Checkout::of(&[]).await;
    let desk = &checkout.desk;
    let creation = desk.create(map("app", "ours")).await;
    for theirs in [map("app", "theirs"), map("app", "ours") + "# Keep this.\n"] {
        checkout.write("configmap-app.yaml", theirs);
        assert!(desk.console.changes.propose_undo(&creation.id).await.unwrap().blocked.is_some());
    }
    fs::remove_file(checkout.root.path().join("configmap-app.yaml")).unwrap();
    checkout.write("theirs.yaml", map("app", "ours"));
    assert!(desk.console.changes.propose_undo(&creation.id).await.unwrap().steps.is_empty());
}

#[tokio::test]
async fn a_deleted_document_comes_back_byte_for_byte_in_any_layout() {
    let item = |name: &str| serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": [item("a"), item("b"), item("c")]});
    let stream = ["a", "b", "c"].map(|name| map(name, "x")).join("---\n");
    let layouts = [
        stream.clone(),
        format!("# Header\n---\n{}", stream.trim_end()),
        stream.replace("---\n", "\n--- # next\n").replace('\n', "\r\n"),
        qd_manifest::write(&list),
        format!("{list:#}\n"),
        list.to_string(),
    ];
    for (text, name) in layouts.iter().flat_map(|text| ["a", "b", "c"].map(|name| (text, name))) {
        let checkout = Checkout::of(&[("all.yaml", text)]).await;
        checkout.desk.undo(&checkout.delete(name).await).await;
        assert_eq!(checkout.read("all.yaml").as_ref(), Some(text));

        // Where the file has changed elsewhere, its neighbours say where the document stood.
        let deletion = checkout.delete(name).await;
        let other = if name == "c" { "a" } else { "c" };
        let renamed = |text: &str| {
            text.replace(&format!("name: {other}"), "name: renamed").replace(&format!("\"{other}\""), "\"renamed\"")
        };
        checkout.write("all.yaml", renamed(&checkout.read("all.yaml").unwrap()));
        checkout.desk.undo(&deletion).await;
        assert_eq!(checkout.read("all.yaml").unwrap(), renamed(text), "without {name}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_deleted_file_comes_back_with_its_encoding_and_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let checkout = Checkout::of(&[]).await;
    let bytes: Vec<_> = format!("\u{feff}---\n{}", map("app", "é")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = checkout.root.path().join("deep/App.YML");
    checkout.write("deep/App.YML", &bytes);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    checkout.desk.undo(&checkout.delete("app").await).await;
    assert_eq!((fs::read(&file).unwrap(), fs::metadata(&file).unwrap().permissions().mode() & 0o777), (bytes, 0o640));
}
