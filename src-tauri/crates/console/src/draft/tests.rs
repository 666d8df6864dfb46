//! Drafts on a folder connection, driven as the editor drives them.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, POD};
use qd_model::{ConnectionId, Finding, Reference, Severity};
use qd_spec::form::{FieldView, FormAction};
use tempfile::TempDir;
use tokio::sync::watch;

use super::state::Keeping;
use super::*;
use crate::storage::Database;
use crate::{Config, Console, ErrorCode, Result};

const WEB: &str = "# The shop's front.\r
apiVersion: apps/v1\r
kind: Deployment\r
metadata: {name: web, namespace: shop}\r
spec:\r
  replicas: 2 # enough\r
  selector: {matchLabels: {app: web}}\r
  template:\r
    metadata: {labels: {app: web}}\r
    spec:\r
      containers:\r
      - {name: web, image: nginx}\r
";

const WIDGETS: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}
";

struct Desk {
    home: TempDir,
    console: Console,
    connection: ConnectionId,
}

struct Editor {
    console: Console,
    id: DraftId,
    views: watch::Receiver<Option<DraftView>>,
    seen: u32,
}

async fn console_in(home: &TempDir) -> Console {
    Console::open(Config { data_dir: home.path().join("data"), kubeconfigs: Vec::new() }).await.unwrap()
}

async fn first<T: Clone>(views: &mut watch::Receiver<Option<T>>, test: impl Fn(&T) -> bool) -> T {
    let wanted = views.wait_for(|view| view.as_ref().is_some_and(&test));
    tokio::time::timeout(Duration::from_secs(60), wanted).await.unwrap().unwrap().clone().unwrap()
}

impl Desk {
    async fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("manifests");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("web.yaml"), WEB).unwrap();
        fs::write(folder.join("widgets.yaml"), WIDGETS).unwrap();
        let console = console_in(&home).await;
        Self { connection: console.connections.add_folder(&folder).await.unwrap(), console, home }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.path().join("manifests").join(name)
    }

    fn web(&self) -> Reference {
        Reference { connection: self.connection.clone(), kind: DEPLOYMENT.into(), key: "shop/web".into() }
    }

    async fn show(&self, id: DraftId) -> Editor {
        let (sender, views) = watch::channel(None);
        self.console.drafts.watch(&id, move |view| drop(sender.send(Some(view)))).await.unwrap();
        Editor { console: self.console.clone(), id, views, seen: 0 }
    }

    async fn open(&self, source: DraftSource) -> Editor {
        self.show(self.console.drafts.open(source).await.unwrap()).await
    }

    async fn blank(&self, kind: &str) -> Editor {
        let namespace = Some("shop".to_owned());
        self.open(DraftSource::New { connection: self.connection.clone(), kind: kind.into(), namespace }).await
    }

    async fn listed(&self) -> Vec<DraftSummary> {
        let (sender, mut lists) = watch::channel(None);
        self.console
            .drafts
            .watch_list(self.connection.clone(), move |list| drop(sender.send(Some(list))))
            .await
            .unwrap();
        first(&mut lists, |_| true).await
    }
}

impl Editor {
    async fn until(&mut self, test: impl Fn(&DraftView) -> bool) -> DraftView {
        let seen = self.seen;
        first(&mut self.views, |view| view.revision >= seen && test(view)).await
    }

    async fn view(&mut self) -> DraftView {
        self.until(|_| true).await
    }

    fn change(&mut self, change: DraftChange) -> Result<()> {
        self.console.drafts.change(&self.id, self.seen, change).map(|reply| self.seen = reply.revision)
    }

    async fn act(&mut self, path: &str, action: FormAction) -> Result<()> {
        let view = self.until(|view| FieldView::find(&view.sections, path).is_some()).await;
        let field = FieldView::find(&view.sections, path).unwrap().id.clone();
        self.change(DraftChange::Field { document: view.shown, field, action })
    }

    async fn enter(&mut self, path: &str, text: &str) -> Result<()> {
        self.act(path, FormAction::Input { text: text.to_owned() }).await
    }

    fn text(&self) -> String {
        self.console.drafts.open.get(&self.id).unwrap().lock().body.text.clone()
    }
}

#[tokio::test]
async fn the_form_and_the_yaml_edit_one_text_with_one_undo() {
    let desk = Desk::new().await;
    let mut editor = desk.open(DraftSource::Edit { reference: desk.web() }).await;
    assert_eq!(editor.text(), WEB);
    editor.enter("spec.replicas", "3").await.unwrap();
    let scaled = WEB.replace("2 # enough", "3 # enough");
    assert_eq!(editor.text(), scaled);

    let text = editor.view().await.text.replace("nginx", "caddy");
    editor.change(DraftChange::Text { text }).unwrap();
    assert_eq!(editor.text(), scaled.replace("nginx", "caddy"));
    let view = editor.view().await;
    assert_eq!(FieldView::find(&view.sections, "spec.template.spec.containers[0].image").unwrap().value, "caddy");
    assert!(FieldView::find(&view.sections, "metadata.name").unwrap().read_only);

    for (step, expected) in [(DraftChange::Undo, &*scaled), (DraftChange::Undo, WEB), (DraftChange::Redo, &scaled)] {
        editor.change(step).unwrap();
        assert_eq!(editor.text(), expected);
    }
}

#[tokio::test]
async fn the_form_stays_but_is_read_only_while_the_yaml_cannot_be_read() {
    let desk = Desk::new().await;
    let mut editor = desk.blank(POD).await;
    let broken = editor.text() + "spec: again\n";
    editor.change(DraftChange::Text { text: broken.clone() }).unwrap();
    let view = editor.view().await;
    assert!(!view.readable && view.findings[0].message.contains("Duplicate key `spec`"), "{:?}", view.findings);
    assert_eq!(editor.enter("metadata.name", "x").await.unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(editor.text(), broken);
}

#[tokio::test]
async fn a_change_made_against_an_older_view_is_refused() {
    let desk = Desk::new().await;
    let mut editor = desk.blank(POD).await;
    editor.act("spec.containers", FormAction::Add).await.unwrap();
    let (seen, field) = (editor.seen, "spec.containers[0]#item".to_owned());
    let remove = DraftChange::Field { document: 0, field, action: FormAction::Remove };
    editor.change(remove.clone()).unwrap();
    for late in [remove, DraftChange::Text { text: String::new() }] {
        assert_eq!(desk.console.drafts.change(&editor.id, seen, late).unwrap_err().code, ErrorCode::Conflict);
    }
    assert_eq!(desk.console.drafts.objects(&editor.id).await.unwrap().1[0].value.list("spec.containers").len(), 1);
}

#[tokio::test]
async fn the_connection_changes_the_pickers_and_never_the_text() {
    let desk = Desk::new().await;
    let mut editor = desk.open(DraftSource::Edit { reference: desk.web() }).await;
    editor.enter("spec.replicas", "5").await.unwrap();
    let mine = editor.text();
    let account = "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: robot, namespace: shop}\n";
    fs::write(desk.file("web.yaml"), WEB.replace("nginx", "theirs") + account).unwrap();
    let picker = "spec.template.spec.serviceAccountName";
    editor.until(|view| FieldView::find(&view.sections, picker).unwrap().options == ["robot".into()]).await;
    assert_eq!(editor.text(), mine);
    assert_eq!(desk.console.drafts.open(DraftSource::Edit { reference: desk.web() }).await.unwrap(), editor.id);
}

#[tokio::test]
async fn work_is_there_on_the_next_run_until_it_is_discarded() {
    let mut desk = Desk::new().await;
    let (mut editor, _untouched) = (desk.blank(POD).await, desk.blank(CONFIG_MAP).await);
    editor.enter("metadata.name", "half-done").await.unwrap();
    editor.until(|view| view.keeping == Keeping::Saved).await;

    desk.console = console_in(&desk.home).await;
    let listed = desk.listed().await;
    assert_eq!(listed.iter().map(|draft| &*draft.title).collect::<Vec<_>>(), ["Pod half-done"]);
    assert_eq!(desk.show(editor.id.clone()).await.text(), editor.text());

    desk.console.drafts.discard(&editor.id).await.unwrap();
    desk.console = console_in(&desk.home).await;
    assert_eq!(desk.listed().await, []);
}

#[tokio::test]
async fn two_instances_that_write_on_one_draft_both_keep_their_text() {
    let mut desk = Desk::new().await;
    let mut mine = desk.blank(POD).await;
    let rename = async |editor: &mut Editor, name: &str| {
        editor.enter("metadata.name", name).await.unwrap();
        editor.until(|view| view.keeping == Keeping::Saved).await;
    };
    let after_a_restart = async |desk: &mut Desk| {
        desk.console = console_in(&desk.home).await;
        let mut titles: Vec<_> = desk.listed().await.into_iter().map(|draft| draft.title).collect();
        titles.sort();
        titles
    };
    rename(&mut mine, "shared").await;
    desk.console = console_in(&desk.home).await;
    let mut theirs = desk.show(mine.id.clone()).await;
    for round in ["1", "2"] {
        rename(&mut theirs, &format!("theirs-{round}")).await;
        rename(&mut mine, &format!("mine-{round}")).await;
    }
    assert_eq!(after_a_restart(&mut desk).await, ["Pod mine-2", "Pod theirs-2"]);

    // What an instance discards is the text that it has seen.
    rename(&mut theirs, "theirs-3").await;
    desk.console.drafts.discard(&theirs.id).await.unwrap();
    mine.console.drafts.discard(&mine.id).await.unwrap();
    assert_eq!(after_a_restart(&mut desk).await, ["Pod theirs-3"]);
}

#[tokio::test]
async fn a_save_that_fails_says_so_spoils_nothing_and_is_made_up_for() {
    let mut desk = Desk::new().await;
    let mut editor = desk.blank(POD).await;
    editor.enter("metadata.name", "stored").await.unwrap();
    editor.until(|view| view.keeping == Keeping::Saved).await;
    let database = Database::open(&desk.home.path().join("data")).await.unwrap();
    let fault = "CREATE TRIGGER full BEFORE INSERT ON drafts BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    database.run(move |db| db.execute_batch(fault)).await.unwrap();
    editor.enter("metadata.name", "at-risk").await.unwrap();
    editor.until(|view| matches!(&view.keeping, Keeping::Failed { message } if message.contains("disk is full"))).await;
    desk.console = console_in(&desk.home).await;
    assert_eq!(desk.listed().await[0].title, "Pod stored");

    database.run(move |db| db.execute_batch("DROP TRIGGER full")).await.unwrap();
    editor.until(|view| view.keeping == Keeping::Saved).await;
    desk.console = console_in(&desk.home).await;
    assert_eq!(desk.listed().await[0].title, "Pod at-risk");
}

#[tokio::test]
async fn with_no_keychain_a_secret_never_reaches_the_disk() {
    let mut desk = Desk::new().await;
    let text = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {word: hunter2}\n".to_owned();
    let mut editor = desk.open(DraftSource::Text { connection: desk.connection.clone(), text, kind: None }).await;
    assert!(editor.until(|view| view.keeping == Keeping::ThisRunOnly).await.holds_secrets);
    desk.console = console_in(&desk.home).await;
    assert_eq!(desk.listed().await, []);
}

#[tokio::test]
async fn a_refusal_stays_on_its_field_until_that_is_changed() {
    let desk = Desk::new().await;
    let mut editor = desk.open(DraftSource::Edit { reference: desk.web() }).await;
    let refusal = Finding {
        rule: "server".to_owned(),
        severity: Severity::Error,
        document: 0,
        path: FieldPath::of("spec.replicas"),
        line: 0,
        column: 0,
        message: "Over quota.".to_owned(),
        fix: None,
    };
    let on_field = |view: DraftView| FieldView::find(&view.sections, "spec.replicas").unwrap().findings.clone();
    editor.change(DraftChange::Refused { findings: vec![refusal.clone()] }).unwrap();
    editor.enter("spec.template.spec.containers[0].image", "other").await.unwrap();
    assert_eq!(on_field(editor.view().await), [Finding { line: 6, column: 3, ..refusal }]);
    editor.enter("spec.replicas", "1").await.unwrap();
    assert_eq!(on_field(editor.view().await), []);
}

#[tokio::test]
async fn a_clone_keeps_its_comments_and_selects_its_own_pods() {
    let desk = Desk::new().await;
    let editor = desk.open(DraftSource::Clone { reference: desk.web() }).await;
    assert_eq!(
        editor.text(),
        WEB.replace("app: web", "app: web-copy").replace("web, namespace", "web-copy, namespace")
    );
}

#[tokio::test]
async fn a_folders_own_definition_gives_a_custom_kind_its_form() {
    let desk = Desk::new().await;
    let mut editor = desk.blank("Widget.example.com").await;
    editor.enter("spec.size", "9007199254740993").await.unwrap();
    let expected =
        "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: \"\"\nspec:\n  size: 9007199254740993\n";
    assert_eq!(editor.text(), expected);
}

#[tokio::test]
async fn a_draft_remembers_the_kind_that_its_documents_do_not_state() {
    let desk = Desk::new().await;
    let (text, kind) = ("data: {a: b}\n".to_owned(), Some(CONFIG_MAP.into()));
    let mut editor = desk.open(DraftSource::Text { connection: desk.connection.clone(), text, kind }).await;
    editor.enter("data.a", "on").await.unwrap();
    assert_eq!(editor.text(), "data: {a: \"on\"}\n");
    assert_eq!(desk.console.drafts.objects(&editor.id).await.unwrap().1[0].kind, CONFIG_MAP);
}

#[tokio::test]
async fn files_come_in_whatever_their_encoding_and_go_out_as_written() {
    let desk = Desk::new().await;
    let (wide, out) = (desk.home.path().join("wide.yaml"), desk.home.path().join("out.yaml"));
    let both = format!("{WEB}---\r\n{WIDGETS}");
    fs::write(&wide, format!("\u{feff}{both}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let id = desk.console.drafts.import(desk.connection.clone(), &wide).await.unwrap();
    assert_eq!(desk.show(id.clone()).await.view().await.title, "Deployment web and 1 more");
    assert_eq!(desk.console.drafts.file_name(&id).unwrap(), "web.yaml");
    desk.console.drafts.export(&id, &out).await.unwrap();
    assert_eq!(fs::read_to_string(&out).unwrap(), both);

    fs::File::create(&wide).unwrap().set_len(9 << 20).unwrap();
    assert!(desk.console.drafts.import(desk.connection.clone(), &wide).await.unwrap_err().message.contains("8 MiB"));
}

#[tokio::test]
async fn kubectls_copy_of_a_secret_is_masked_too() {
    let desk = Desk::new().await;
    let copy = "kubectl.kubernetes.io/last-applied-configuration";
    let text =
        format!("apiVersion: v1\nkind: Secret\nmetadata: {{annotations: {{{copy}: x, note: x}}}}\ndata: {{a: aGk=}}\n");
    let view =
        desk.open(DraftSource::Text { connection: desk.connection.clone(), text, kind: None }).await.view().await;
    let path = |key: &str| FieldPath::of("metadata.annotations").key(key).to_string();
    assert_eq!([copy, "note"].map(|key| FieldView::find(&view.sections, &path(key)).unwrap().masked), [true, false]);
}

#[tokio::test]
async fn what_is_written_while_a_change_is_applied_is_kept() {
    let desk = Desk::new().await;
    let mut editor = desk.blank(POD).await;
    let reviewed = editor.seen;
    editor.enter("metadata.name", "later").await.unwrap();
    assert!(!desk.console.drafts.discard_if_unchanged(&editor.id, reviewed).await.unwrap());
    assert_eq!(desk.listed().await.len(), 1);
    assert!(desk.console.drafts.discard_if_unchanged(&editor.id, editor.seen).await.unwrap());
    assert_eq!(desk.listed().await, []);
}

#[tokio::test]
async fn a_draft_lets_go_of_the_connections_lists_with_its_last_view() {
    let desk = Desk::new().await;
    let id = desk.console.drafts.open(DraftSource::Edit { reference: desk.web() }).await.unwrap();
    let draft = desk.console.drafts.open.get(&id).unwrap();
    let holds_lists = || draft.lock().lookups.snapshot.kinds().next().is_some();
    let mut views = Vec::new();
    for _ in 0..2 {
        let (sender, sent) = watch::channel(());
        views.push((desk.console.drafts.watch(&id, move |_| sender.send_replace(())).await.unwrap(), sent));
    }
    let mut changed = draft.lock().changed.subscribe();
    while !holds_lists() {
        changed.changed().await.unwrap();
    }
    for (view, mut sent) in views {
        assert!(holds_lists());
        desk.console.views.close(view);
        while sent.changed().await.is_ok() {}
    }
    assert!(!holds_lists());
}

#[tokio::test]
async fn only_the_oldest_drafts_that_were_left_without_a_change_are_forgotten() {
    let desk = Desk::new().await;
    let open = async || desk.console.drafts.open(DraftSource::Clone { reference: desk.web() }).await.unwrap();
    let (shown, edited, undone) = (desk.show(open().await).await.id, open().await, open().await);
    for id in [&edited, &undone] {
        desk.console.drafts.change(id, 0, DraftChange::Text { text: WEB.to_owned() }).unwrap();
    }
    desk.console.drafts.change(&undone, 1, DraftChange::Undo).unwrap();
    let mut left = Vec::new();
    for _ in 0..open::KEPT_UNCHANGED + 3 {
        left.push(open().await);
    }
    let forgotten =
        [shown, edited, undone].into_iter().chain(left.clone()).filter(|id| desk.console.drafts.open.get(id).is_err());
    assert_eq!(forgotten.collect::<Vec<_>>(), left[..2]);
}

#[tokio::test]
async fn a_left_draft_keeps_its_schema_only_until_another_is_shown() {
    let desk = Desk::new().await;
    let source =
        DraftSource::New { connection: desk.connection.clone(), kind: "Widget.example.com".into(), namespace: None };
    let id = desk.console.drafts.open(source).await.unwrap();
    let (sender, mut views) = watch::channel(None);
    let view = desk.console.drafts.watch(&id, move |view| drop(sender.send(Some(view)))).await.unwrap();
    let has_form = |view: &DraftView| FieldView::find(&view.sections, "spec.size").is_some();
    first(&mut views, has_form).await;
    desk.console.views.close(view);
    while views.changed().await.is_ok() {}
    let schemas = || desk.console.drafts.open.get(&id).unwrap().lock().lookups.schemas.len();
    assert_eq!(schemas(), 1);
    desk.blank(POD).await;
    assert_eq!(schemas(), 0);
    desk.show(id).await.until(has_form).await;
}
