//! Turns the overriders of one rule into JSON patches. All of them read the object as it was before the rule.

use std::collections::BTreeMap;

use qd_manifest::{FieldPath, Json};
use serde_json::{Value, json};

use super::image;
use super::mistakes::Mistake;
use crate::KindId;
use crate::kubeadmiral::federated_object::pointer;
use crate::kubeadmiral::{
    EnvOverrider, ImageOverrider, KeyOperator, ListOperator, ListOverrider, MapOverrider, OverrideVariable, Overriders,
    Patch, pod_spec_path,
};

/// What one rule comes to. Paths lead from the rule to its entries.
#[derive(Default)]
pub(super) struct Patches {
    pub patches: Vec<(FieldPath, Patch)>,
    /// The entries that find nothing to change, each with the reason.
    pub skipped: Vec<(FieldPath, String)>,
}

/// The patches of a rule for this object, or the entry at which the controller gives up.
pub(super) fn patches(kind: &KindId, object: &Value, own: &Overriders) -> Result<Patches, Mistake> {
    let mut run = Run { kind, object, at: FieldPath::root(), edited: BTreeMap::new(), done: Patches::default() };
    run.each("image", &own.image, Run::image)?;
    run.each("command", &own.command, |run, entry| run.list("command", entry))?;
    run.each("args", &own.args, |run, entry| run.list("args", entry))?;
    run.each("envs", &own.envs, Run::variables)?;
    run.each("annotations", &own.annotations, |run, entry| run.map("annotations", entry))?;
    run.each("labels", &own.labels, |run, entry| run.map("labels", entry))?;
    for (index, entry) in own.jsonpatch.iter().enumerate() {
        let patch = Patch { op: entry.operator.clone(), path: entry.path.clone(), value: entry.value.clone() };
        run.done.patches.push((FieldPath::of("overriders.jsonpatch").index(index), patch));
    }
    Ok(run.done)
}

struct Run<'a> {
    kind: &'a KindId,
    object: &'a Value,
    /// The entry that is running.
    at: FieldPath,
    /// By JSON pointer, the values that this list of entries has worked out so far, each with the last entry to set it.
    edited: BTreeMap<String, (FieldPath, Value)>,
    done: Patches,
}

fn fails_on(mistake: Option<Mistake>) -> Result<(), String> {
    mistake.map_or(Ok(()), |(_, why)| Err(why))
}

impl<'a> Run<'a> {
    fn each<T>(
        &mut self,
        field: &str,
        entries: &[T],
        run: impl Fn(&mut Self, &T) -> Result<(), String>,
    ) -> Result<(), Mistake> {
        for (index, entry) in entries.iter().enumerate() {
            self.at = FieldPath::of("overriders").key(field).index(index);
            run(self, entry).map_err(|why| (self.at.clone(), why))?;
        }
        for (path, (at, value)) in std::mem::take(&mut self.edited) {
            self.done.patches.push((at, Patch { op: "replace".to_owned(), path, value }));
        }
        Ok(())
    }

    fn get(&self, path: &str) -> &Value {
        self.edited.get(path).map(|(_, value)| value).or_else(|| self.object.pointer(path)).unwrap_or(&Value::Null)
    }

    fn set(&mut self, path: String, value: impl Into<Value>) {
        self.edited.insert(path, (self.at.clone(), value.into()));
    }

    fn skip(&mut self, why: String) {
        self.done.skipped.push((self.at.clone(), why));
    }

    /// The name of each init container and container, and the pointer to it.
    fn containers(&self) -> Result<Vec<(&'a str, String)>, String> {
        let object = self.object;
        let path = pod_spec_path(self.kind).filter(|path| object.at(path).is_object());
        let path = path.ok_or_else(|| format!("KubeAdmiral finds no containers in a {}", self.kind.name()))?;
        let mut all = Vec::new();
        for list in ["initContainers", "containers"] {
            for (index, container) in object.at(&path).list(list).iter().enumerate() {
                all.push((container.text("name"), format!("{}/{list}/{index}", pointer(&path))));
            }
        }
        Ok(all)
    }

    /// The pointer to a field of the first container with this name.
    fn in_container(&mut self, name: &str, field: &str) -> Result<Option<String>, String> {
        let found = self.containers()?.into_iter().find(|(own, _)| *own == name);
        if found.is_none() {
            self.skip(format!("there is no container named {name}"));
        }
        Ok(found.map(|(_, container)| format!("{container}/{field}")))
    }

    fn image(&mut self, entry: &ImageOverrider) -> Result<(), String> {
        fails_on(entry.bad_path())?;
        let (names, stated) = (&entry.container_names, &entry.image_path);
        let paths: Vec<_> = if stated.is_empty() {
            let is_named = |name: &str| names.is_empty() || names.iter().any(|own| own == name);
            let chosen = self.containers()?.into_iter().filter(|(name, _)| is_named(name));
            chosen.map(|(_, container)| format!("{container}/image")).collect()
        } else if self.get(stated).is_string() {
            vec![stated.clone()]
        } else {
            return Err(format!("the object has no text at {stated}"));
        };
        if paths.is_empty() {
            self.skip(format!("there is no container named {}", names.join(" or ")));
        }
        for path in paths {
            let new = image::changed(self.get(&path).text(""), &entry.operations)?;
            self.set(path, new);
        }
        Ok(())
    }

    fn list(&mut self, field: &str, entry: &ListOverrider) -> Result<(), String> {
        let Some(path) = self.in_container(&entry.container_name, field)? else { return Ok(()) };
        fails_on(entry.mistake())?;
        let mut items: Vec<_> = self.get(&path).texts("").map(Value::from).collect();
        let given = entry.value.iter().map(|item| Value::from(item.as_str()));
        let new: Value = match entry.operator {
            Some(ListOperator::Append) => items.into_iter().chain(given).collect(),
            Some(ListOperator::Delete) => {
                items.retain(|item| entry.value.iter().all(|own| item != own));
                null_if_empty(items)
            }
            _ => given.collect(),
        };
        self.set(path, new);
        Ok(())
    }

    fn variables(&mut self, entry: &EnvOverrider) -> Result<(), String> {
        let container = &entry.container_name;
        let Some(path) = self.in_container(container, "env")? else { return Ok(()) };
        fails_on(entry.mistake())?;
        let mut all = self.get(&path).list("").to_vec();
        for variable in &entry.value {
            let name = &variable.name;
            let is_named = |own: &Value| own.text("name") == name;
            match (entry.operator, all.iter().any(is_named)) {
                (KeyOperator::AddIfAbsent, true) => {
                    return Err(format!(
                        "addIfAbsent finds that container {container} has the variable {name} already"
                    ));
                }
                (KeyOperator::AddIfAbsent, false) => all.push(written(variable)),
                (KeyOperator::Overwrite, true) => {
                    all.iter_mut().filter(|own| is_named(own)).for_each(|own| *own = written(variable));
                }
                (KeyOperator::Overwrite, false) => {
                    self.skip(format!("container {container} has no variable {name}, and overwrite never adds one"));
                }
                (KeyOperator::Delete, _) => all.retain(|own| !is_named(own)),
            }
        }
        self.set(path, null_if_empty(all));
        Ok(())
    }

    fn map(&mut self, field: &str, entry: &MapOverrider) -> Result<(), String> {
        fails_on(entry.mistake())?;
        let (path, noun) = (format!("/metadata/{field}"), field.trim_end_matches('s'));
        let mut all = self.get(&path).as_object().cloned().unwrap_or_default();
        for (key, value) in &entry.value {
            match (entry.operator, all.contains_key(key)) {
                (KeyOperator::AddIfAbsent, true) => {
                    return Err(format!("addIfAbsent finds that the object has the {noun} {key} already"));
                }
                (KeyOperator::Overwrite, false) => {
                    self.skip(format!("there is no {noun} {key}, and overwrite never adds one"));
                }
                (KeyOperator::Delete, _) => drop(all.shift_remove(key)),
                _ => drop(all.insert(key.clone(), value.as_str().into())),
            }
        }
        self.set(path, all);
        Ok(())
    }
}

/// Go writes a list that it has emptied as null, to which no later patch can add.
fn null_if_empty(items: Vec<Value>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

fn written(OverrideVariable { name, value, value_from }: &OverrideVariable) -> Value {
    let mut variable = json!({"name": name});
    if !value.is_empty() {
        variable["value"] = value.as_str().into();
    }
    if !value_from.is_null() {
        variable["valueFrom"] = value_from.clone();
    }
    variable
}
