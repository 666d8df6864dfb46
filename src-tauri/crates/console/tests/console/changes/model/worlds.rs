//! The two places where the game is played. Each is read and written without Quarterdeck's pipeline.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{Api, Patch};
use serde_json::json;

use super::super::*;

pub type Data = BTreeMap<String, String>;

/// Where an object stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub file: Option<String>,
    pub name: String,
}

impl Slot {
    pub fn key(&self) -> String {
        self.file.as_ref().map_or(self.name.clone(), |file| format!("{} in {file}", self.name))
    }
}

pub(super) trait World {
    fn desk(&self) -> &Desk;
    async fn read(&self) -> BTreeMap<Slot, Data>;
    async fn write(&mut self, slot: &Slot, data: &Data, replace: bool, has_shadow: bool);
    async fn assert_equals_shadow(&self, except: &BTreeSet<Slot>);
}

pub fn data_of(object: &Value) -> Data {
    object.entries("data").map(|(key, value)| (key.to_owned(), value.shown(""))).collect()
}

pub struct Cluster {
    desk: Desk,
    maps: Api<ConfigMap>,
    shadow: BTreeMap<Slot, Data>,
}

impl Cluster {
    pub async fn new(namespace: &str) -> Self {
        let (desk, maps) = (Desk::on_lab(namespace).await, Api::namespaced(LAB.client().await.unwrap(), namespace));
        let mut world = Self { desk, maps, shadow: BTreeMap::new() };
        let data: Data = ["k0", "k1", "k2", "x"].map(|key| (key.to_owned(), "start".to_owned())).into();
        for name in ["a", "b", "c"] {
            world.write(&Slot { file: None, name: name.to_owned() }, &data, true, true).await;
        }
        world
    }
}

impl World for Cluster {
    fn desk(&self) -> &Desk {
        &self.desk
    }

    async fn read(&self) -> BTreeMap<Slot, Data> {
        let maps = self.maps.list(&Default::default()).await.unwrap().into_iter();
        let slots =
            maps.map(|map| (Slot { file: None, name: map.metadata.name.unwrap() }, map.data.unwrap_or_default()));
        slots.filter(|(slot, _)| slot.name != "kube-root-ca.crt").collect()
    }

    async fn write(&mut self, slot: &Slot, data: &Data, replace: bool, has_shadow: bool) {
        let object = json!({"metadata": {"name": slot.name}, "data": data});
        if replace {
            self.maps.delete(&slot.name, &Default::default()).await.ok();
            self.maps.create(&Default::default(), &serde_json::from_value(object).unwrap()).await.unwrap();
        } else {
            self.maps.patch(&slot.name, &Default::default(), &Patch::Merge(object)).await.unwrap();
        }
        if has_shadow {
            self.shadow.entry(slot.clone()).or_default().extend(data.clone());
        }
    }

    async fn assert_equals_shadow(&self, except: &BTreeSet<Slot>) {
        let [now, shadow] = [self.read().await, self.shadow.clone()].map(|mut all| {
            all.retain(|slot, _| !except.contains(slot));
            all
        });
        assert_eq!(now, shadow);
    }
}

pub struct Files {
    desk: Desk,
    root: TempDir,
    shadow: BTreeMap<String, String>,
}

impl Files {
    pub async fn new() -> Self {
        let map = |name: &str| {
            format!(
                "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  k0: 'start'   # quoted\n  \
                 k1: \"start\" # next\n  # Above k2.\n  k2: start\n  x: start\n"
            )
        };
        let item = |name: &str| format!("- {}\n", map(name).trim_end().replace('\n', "\n  "));
        let shadow = BTreeMap::from(
            [
                ("base/all.yaml", format!("# The base.\n{}---\n\n# Second.\n{}---\n{}", map("a"), map("b"), map("c"))),
                ("prod/all.yml", format!("---\n{}---\n{}", map("a"), map("b").trim_end()).replace('\n', "\r\n")),
                ("prod/c.yaml", format!("\u{feff}{}", map("c"))),
                ("dump.yaml", format!("apiVersion: v1\nkind: List\nitems:\n{}{}", item("a"), item("b"))),
            ]
            .map(|(path, text)| (path.to_owned(), text)),
        );
        let root = tempfile::tempdir().unwrap();
        for (path, text) in &shadow {
            fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            fs::write(root.path().join(path), text).unwrap();
        }
        Self { desk: Desk::on_folder(root.path()).await, root, shadow }
    }

    fn texts(&self) -> BTreeMap<String, String> {
        let entries =
            ["", "base", "prod"].into_iter().flat_map(|folder| fs::read_dir(self.root.path().join(folder)).unwrap());
        let files = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        files
            .map(|path| {
                (path.strip_prefix(self.root.path()).unwrap().display().to_string(), fs::read_to_string(&path).unwrap())
            })
            .collect()
    }
}

/// As someone would with an editor: each key's line is written anew, and with `replace` all of the data is.
fn retyped(text: &str, name: &str, data: &Data, replace: bool) -> String {
    let (mut inside, mut typed) = (false, String::new());
    for line in text.split_inclusive('\n') {
        let (key, value) = line.trim().split_once(':').unwrap_or((line.trim(), ""));
        inside = if key == "name" { value.trim() == name } else { inside };
        let (indent, ending) = (&line[..line.len() - line.trim_start().len()], &line[line.trim_end().len()..]);
        let anew = |key: &str| format!("{indent}{key}: {} # by hand", data[key]);
        match key {
            "k0" if inside && replace => {
                typed.extend(data.keys().filter(|key| *key != "x").map(|key| anew(key) + ending))
            }
            "k1" | "k2" | "# Above k2." if inside && replace => {}
            _ if inside && data.contains_key(key) => typed += &(anew(key) + ending),
            _ => typed += line,
        }
    }
    typed
}

impl World for Files {
    fn desk(&self) -> &Desk {
        &self.desk
    }

    async fn read(&self) -> BTreeMap<Slot, Data> {
        let mut all = BTreeMap::new();
        for (file, text) in self.texts() {
            for document in qd_manifest::read(text.trim_start_matches('\u{feff}')).unwrap() {
                let slot = Slot { file: Some(file.clone()), name: document.value.shown("metadata.name") };
                all.insert(slot, data_of(&document.value));
            }
        }
        all
    }

    async fn write(&mut self, slot: &Slot, data: &Data, replace: bool, has_shadow: bool) {
        let file = slot.file.as_ref().unwrap();
        fs::write(self.root.path().join(file), retyped(&self.texts()[file], &slot.name, data, replace)).unwrap();
        if has_shadow {
            self.shadow.insert(file.clone(), retyped(&self.shadow[file], &slot.name, data, replace));
        }
    }

    async fn assert_equals_shadow(&self, except: &BTreeSet<Slot>) {
        let mut now = self.texts();
        now.retain(|file, _| except.iter().all(|slot| slot.file.as_ref() != Some(file)));
        assert!(now.keys().eq(self.shadow.keys()), "{:?}", now.keys());
        for (file, text) in now {
            assert_eq!(text, self.shadow[&file], "{file}");
        }
    }
}
