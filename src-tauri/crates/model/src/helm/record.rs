//! One revision as Helm stores it, and as its dry run prints it. It holds secrets, so it has no `Debug`.

use qd_manifest::Json;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::manifest::Manifest;
use super::release::{ChartInfo, RELEASE, Release, Revision};
use crate::{KindInfo, Link, from_value, redacted, secret_fields};

/// Unlike a model it is read strictly, since an upgrade would lose any values that were dropped.
#[derive(Clone, Deserialize)]
pub struct Record {
    pub name: String,
    #[serde(default)]
    pub namespace: String,
    #[serde(rename = "version")]
    pub number: u32,
    info: Info,
    pub chart: Chart,
    /// The values that the user gave.
    #[serde(default, rename = "config", deserialize_with = "nullable")]
    pub values: Map<String, Value>,
    #[serde(default)]
    pub manifest: String,
    #[serde(default, deserialize_with = "nullable")]
    pub hooks: Vec<Hook>,
    /// Only Helm 4 writes it.
    #[serde(default)]
    apply_method: String,
    /// That of its Secret.
    #[serde(skip)]
    pub uid: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Info {
    first_deployed: String,
    last_deployed: String,
    description: String,
    status: String,
    notes: String,
}

/// The chart that a revision was rendered from. Helm leaves its subcharts out.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Chart {
    pub metadata: Value,
    #[serde(deserialize_with = "nullable")]
    pub templates: Vec<ChartFile>,
    #[serde(deserialize_with = "nullable")]
    pub files: Vec<ChartFile>,
    #[serde(deserialize_with = "nullable")]
    pub values: Map<String, Value>,
    /// `values.schema.json`, in base64.
    pub schema: Option<String>,
    lock: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ChartFile {
    pub name: String,
    /// In base64.
    #[serde(deserialize_with = "nullable")]
    pub data: String,
}

/// An object that Helm creates only around an install, an upgrade, a rollback, a delete or a test.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Hook {
    pub name: String,
    pub kind: String,
    pub manifest: String,
    /// Such as `pre-upgrade`.
    #[serde(deserialize_with = "nullable")]
    pub events: Vec<String>,
}

/// Go writes an empty list or map as null.
fn nullable<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    Ok(Option::<T>::deserialize(deserializer)?.unwrap_or_default())
}

impl Chart {
    pub fn info(&self) -> ChartInfo {
        from_value(&self.metadata)
    }
}

impl Record {
    pub fn status(&self) -> &str {
        &self.info.status
    }

    pub fn notes(&self) -> &str {
        &self.info.notes
    }

    pub fn is_applied_on_server(&self) -> bool {
        self.apply_method == "ssa"
    }

    /// Whether the stored chart is incomplete. Helm drops a disabled subchart from the metadata, but not from the lock.
    pub fn has_subcharts(&self) -> bool {
        let mut sources = self.manifest.lines().filter_map(|line| line.strip_prefix("# Source: "));
        [&self.chart.metadata, &self.chart.lock].iter().any(|file| !file.list("dependencies").is_empty())
            || sources.any(|path| path.split('/').nth(1) == Some("charts"))
    }

    /// The objects that it installs. `kinds` are those that the cluster serves.
    pub fn objects(&self, kinds: &[KindInfo]) -> Manifest {
        Manifest::read([&*self.manifest], &self.namespace, kinds)
    }

    /// As [`Self::objects`], followed by its hooks other than tests.
    pub fn objects_and_hooks(&self, kinds: &[KindInfo]) -> Manifest {
        let hooks = self.hooks.iter().filter(|hook| hook.events.iter().any(|event| event != "test"));
        Manifest::read([&*self.manifest].into_iter().chain(hooks.map(|hook| &*hook.manifest)), &self.namespace, kinds)
    }

    /// The user's values as YAML; empty if there are none.
    pub fn values_text(&self) -> String {
        yaml(&self.values)
    }

    /// The chart's own values as YAML.
    pub fn defaults_text(&self) -> String {
        yaml(&self.chart.values)
    }

    /// The release as this revision alone shows it, without its secret fields.
    pub fn release(&self, kinds: &[KindInfo]) -> Release {
        let seconds = |time: &str| time.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_second);
        let (chart, manifest) = (self.chart.info(), self.objects(kinds));
        let revision = Revision {
            number: self.number,
            status: self.info.status.clone(),
            time: seconds(&self.info.last_deployed),
            chart: chart.label(),
            description: Self::redacted(&self.info.description, &self.secrets(&manifest)),
            damage: None,
        };
        Release {
            name: self.name.clone(),
            namespace: self.namespace.clone(),
            installed: seconds(&self.info.first_deployed),
            chart,
            objects: manifest.objects.into_iter().map(|object| Link { kind: object.kind, key: object.key }).collect(),
            history: vec![revision],
            ..Release::default()
        }
    }

    /// Fills in a release's secret fields.
    pub fn with_secrets(&self, release: Release) -> Release {
        let mut computed = self.chart.values.clone();
        lay_over(&mut computed, &self.values);
        Release {
            values: self.values_text(),
            computed_values: yaml(&computed),
            notes: self.info.notes.clone(),
            manifest: self.manifest.clone(),
            ..release
        }
    }

    /// Its values, and the secret fields of the objects in `manifest`.
    pub fn secrets(&self, manifest: &Manifest) -> Vec<Value> {
        let mut secrets = vec![Value::Object(self.values.clone())];
        for object in &manifest.objects {
            let fields = secret_fields(&object.kind, &object.value);
            secrets.extend(fields.iter().filter_map(|field| field.get(&object.value)).cloned());
        }
        secrets
    }

    /// Helm quotes what it could not render or apply. This takes [`Self::secrets`] out of such a message.
    pub fn redacted(message: &str, secrets: &[Value]) -> String {
        let (mut leaves, mut rest) = (Vec::new(), Vec::from_iter(secrets));
        while let Some(value) = rest.pop() {
            match value {
                Value::Object(fields) => rest.extend(fields.values()),
                Value::Array(items) => rest.extend(items),
                Value::String(_) | Value::Number(_) => leaves.push(value),
                Value::Bool(_) | Value::Null => {}
            }
        }
        redacted(message, RELEASE, &json!({"values": leaves}))
    }
}

fn yaml(values: &Map<String, Value>) -> String {
    if values.is_empty() { String::new() } else { qd_manifest::write(&Value::Object(values.clone())) }
}

/// As Helm does it: maps are merged, a null removes a key, and anything else replaces what was there.
fn lay_over(defaults: &mut Map<String, Value>, values: &Map<String, Value>) {
    for (key, value) in values {
        match (defaults.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(given)) => lay_over(inner, given),
            (_, Value::Null) => drop(defaults.shift_remove(key)),
            _ => drop(defaults.insert(key.clone(), value.clone())),
        }
    }
}
