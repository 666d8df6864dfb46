//! A module's settings as they reach the chart.

use qd_model::fate::{Module, PodSettings, is_stated};
use qd_model::{Scalar, Stated};
use serde_json::Value;

use crate::fate::crds::operator_schema;
use crate::fate::party::{Dialect, KeyUsage, Party, Version, key_usage};

/// One block of a spec. It gives a key only if the chart version reads it and the operator, if any, passes it on.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub party: &'a Party,
    pub version: Version,
    pub path: &'static str,
    settings: Option<&'a PodSettings>,
    /// An entry of `nodemanager.list`, which the chart takes whole.
    is_entry: bool,
}

impl<'a> Block<'a> {
    pub fn new(party: &'a Party, version: Version, path: &'static str) -> Self {
        let part = |module, part: fn(&Module) -> &Option<Box<Module>>| part(party.settings(module)?).as_deref();
        let module = match path {
            "spark.master" => part("spark", |it| &it.master),
            "spark.worker" => part("spark", |it| &it.worker),
            "hdfs.namenode" => part("hdfs", |it| &it.namenode),
            "hdfs.datanode" => part("hdfs", |it| &it.datanode),
            _ => party.settings(path),
        };
        let settings = module.map(|module| &module.pods).filter(|_| arrives(party, path));
        Self { party, version, path, settings, is_entry: false }
    }

    /// Another block of the same spec.
    pub fn sibling(self, path: &'static str) -> Self {
        Self::new(self.party, self.version, path)
    }

    /// A block that is written at all gets other defaults than one that is left out.
    pub fn is_written(self) -> bool {
        self.settings.is_some()
    }

    pub fn reads(self, key: &str) -> bool {
        key_usage(self.party.chart, Some(self.version), &format!("{}.{key}", self.path)) == KeyUsage::Read
    }

    fn passing(self, key: &str) -> Option<&'a PodSettings> {
        self.settings
            .filter(|_| self.is_entry || self.reads(key) && arrives(self.party, &format!("{}.{key}", self.path)))
    }

    pub fn text(self, key: &str, field: fn(&PodSettings) -> &Scalar) -> Option<&'a str> {
        field(self.passing(key)?).stated()
    }

    pub fn value(self, key: &str, field: fn(&PodSettings) -> &Value) -> Option<&'a Value> {
        Some(field(self.passing(key)?)).filter(|value| is_stated(value))
    }

    /// The entries of its `list`.
    pub fn entries(self) -> impl Iterator<Item = Self> {
        let entries = self.passing("list").into_iter().flat_map(|settings| &settings.list);
        entries.map(move |entry| Self { settings: Some(entry), is_entry: true, ..self })
    }
}

fn arrives(party: &Party, keys: &str) -> bool {
    party.dialect == Dialect::File || operator_schema(keys).is_some()
}
