//! The one model of a cluster spec, whether it is a bare `cluster.yaml` or part of a FateCluster.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::is_stated;
use serde_json::Value;

use super::chart::{Chart, V1_9, Version, node_port_keys};
use super::engine::{Engine, outside_key};
use super::notes::Notes;
use super::route::{self, Route};

/// The two places where a cluster spec is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    File,
    /// Under `spec.clusterSpec` of the operator's FateCluster.
    Resource,
}

impl Dialect {
    pub fn of(document: &Value) -> Self {
        if document.has("kind") { Self::Resource } else { Self::File }
    }

    fn root(self) -> &'static str {
        match self {
            Self::File => "",
            Self::Resource => "spec.clusterSpec",
        }
    }

    /// Where the keys of a cluster.yaml are in this dialect.
    pub fn path(self, keys: &str) -> FieldPath {
        match (self, keys) {
            (Self::Resource, "name" | "namespace") => FieldPath::of("metadata").field(keys),
            _ => FieldPath::of(self.root()).field(keys),
        }
    }
}

/// A whole number, quoted or not.
pub(super) fn whole(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(text.parse().unwrap_or(i64::MAX))
        }
        _ => value.as_i64().or(value.as_u64().map(|_| i64::MAX)),
    }
}

/// A field as it is written, which may be wrong or missing, and its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub path: FieldPath,
    pub value: Value,
}

impl Slot {
    pub(super) fn of(parent: &Value, at: &FieldPath, key: &str) -> Self {
        Self { path: at.key(key), value: parent[key].clone() }
    }

    pub fn is_stated(&self) -> bool {
        is_stated(&self.value)
    }

    pub fn text(&self) -> String {
        self.value.shown("")
    }

    pub fn port(&self) -> Option<u16> {
        whole(&self.value).and_then(|number| u16::try_from(number).ok()).filter(|port| *port > 0)
    }

    pub fn node_port(&self) -> Option<u16> {
        self.port().filter(|port| NODE_PORTS.contains(port))
    }

    pub fn party_id(&self) -> Option<u32> {
        whole(&self.value).and_then(|number| u32::try_from(number).ok()).filter(|id| *id > 0)
    }
}

/// Kubernetes' default range.
pub const NODE_PORTS: std::ops::RangeInclusive<u16> = 30000..=32767;

/// The charts print larger ids as `1e+06`.
pub const LARGEST_PARTY_ID: u32 = 999_999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceType {
    ClusterIp,
    NodePort,
    LoadBalancer,
    Invalid,
}

/// The Service of one block.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    pub block: String,
    pub service_type: ServiceType,
    /// Each of the block's node port keys, stated or not.
    pub node_ports: Vec<(&'static str, Slot)>,
}

impl Exposure {
    fn read(block: String, spec: &Value, dialect: Dialect) -> Self {
        let value = spec.at(&block);
        let service_type = match &*value.shown("type") {
            "" | "ClusterIP" => ServiceType::ClusterIp,
            "NodePort" => ServiceType::NodePort,
            "LoadBalancer" => ServiceType::LoadBalancer,
            _ => ServiceType::Invalid,
        };
        let mut node_ports: Vec<_> =
            node_port_keys(&block).iter().map(|key| (*key, Slot::of(value, &dialect.path(&block), key))).collect();
        node_ports.sort_by_key(|(key, _)| position(value, key));
        Self { block, service_type, node_ports }
    }

    pub fn has_node_ports(&self) -> bool {
        matches!(self.service_type, ServiceType::NodePort | ServiceType::LoadBalancer)
    }

    pub fn node_port(&self, key: &str) -> Option<u16> {
        self.node_ports.iter().find(|(name, _)| *name == key).and_then(|(_, slot)| slot.node_port())
    }
}

fn position(map: &Value, key: &str) -> usize {
    map.entries("").position(|(name, _)| name == key).unwrap_or(usize::MAX)
}

/// Reads any document without failing: what is wrong with it is for the rules to say.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterSpec {
    pub dialect: Dialect,
    pub name: String,
    pub namespace: String,
    pub chart: Chart,
    pub version: Option<Version>,
    pub party_id: Option<u32>,
    /// Only for chart `fate`, and only where every engine key is known.
    pub engine: Option<Engine>,
    /// As listed, unknown ones included.
    pub modules: Vec<String>,
    /// Of the modules that run, in the order in which their blocks are written.
    pub exposures: Vec<Exposure>,
    /// Of the modules that run.
    pub routes: Vec<Route>,
    pub notes: Notes,
    document: Value,
}

impl ClusterSpec {
    pub fn read(document: &Value) -> Self {
        let dialect = Dialect::of(document);
        let spec = document.at(dialect.root());
        let named = |key| dialect.path(key).get(document).map(|value| value.shown("")).unwrap_or_default();
        let chart = Chart::named(spec.text("chartName"));
        let version = Version::parse(spec.text("chartVersion"));
        let mut read = Self {
            dialect,
            name: named("name"),
            namespace: named("namespace"),
            chart,
            version,
            party_id: Slot::of(spec, &FieldPath::root(), "partyId").party_id(),
            engine: version.filter(|_| chart == Chart::Party).and_then(|version| Engine::read(spec, version)),
            modules: spec.texts("modules").map(str::to_owned).collect(),
            exposures: Vec::new(),
            routes: Vec::new(),
            notes: Notes::read(document),
            document: document.clone(),
        };
        let mut running = read.running();
        running.sort_by_key(|module| position(spec, module));
        for module in running {
            let parts: &[&str] = match (module, dialect) {
                ("spark", Dialect::File) => &["", ".master", ".worker"],
                ("spark", Dialect::Resource) => &[".Master", ".Worker"],
                ("hdfs", _) => &[".namenode", ".datanode"],
                _ => &[""],
            };
            read.exposures.extend(parts.iter().map(|part| Exposure::read(format!("{module}{part}"), spec, dialect)));
            read.routes.extend(route::read(module, spec, dialect));
        }
        read
    }

    pub fn document(&self) -> &Value {
        &self.document
    }

    /// The keys of a cluster.yaml.
    pub fn spec(&self) -> &Value {
        self.document.at(self.dialect.root())
    }

    pub fn path(&self, keys: &str) -> FieldPath {
        self.dialect.path(keys)
    }

    pub fn slot(&self, keys: &str) -> Slot {
        let path = self.path(keys);
        Slot { value: path.get(&self.document).cloned().unwrap_or_default(), path }
    }

    /// As it would be after these edits. One that does not fit the document is left out.
    pub fn edited(&self, edits: &[Edit]) -> Self {
        let mut document = self.document.clone();
        for edit in edits {
            edit.apply_to(&mut document).ok();
        }
        Self::read(&document)
    }

    /// The modules that are listed and exist in this chart version.
    pub fn running(&self) -> Vec<&'static str> {
        let mut modules = self.chart.modules(self.version);
        modules.retain(|module| self.modules.iter().any(|listed| listed == module));
        modules
    }

    pub fn runs(&self, module: &str) -> bool {
        self.running().contains(&module)
    }

    /// Whether the spec points at a service elsewhere that can stand in for the module.
    pub fn runs_outside(&self, module: &str) -> bool {
        let key = self.version.and_then(|version| outside_key(module, version));
        key.is_some_and(|key| is_stated(self.spec().at(key)))
    }

    pub fn exposure(&self, block: &str) -> Option<&Exposure> {
        self.exposures.iter().find(|exposure| exposure.block == block)
    }

    /// The node port fields that take effect, in the order in which they are written.
    pub fn node_ports(&self) -> impl Iterator<Item = &Slot> {
        let exposed = self.exposures.iter().filter(|exposure| exposure.has_node_ports());
        exposed.flat_map(|exposure| &exposure.node_ports).map(|(_, slot)| slot).filter(|slot| slot.is_stated())
    }

    /// The operator's fixed types have no place for the engine keys of 1.9 and later.
    pub fn is_beyond_operator(&self) -> bool {
        self.dialect == Dialect::Resource && self.chart == Chart::Party && self.version >= Some(V1_9)
    }

    /// The engine, where it is known and its parts go together.
    pub fn sound_engine(&self) -> Option<Engine> {
        self.engine.filter(|engine| engine.misfit().is_none() && !self.is_beyond_operator())
    }

    /// The host name of a module's Ingress.
    pub fn host(&self, module: &str) -> Option<&str> {
        let hosts = self.spec()["ingress"][module].list("hosts");
        let stated = hosts.iter().find_map(|host| host.stated("name")).or(self.spec()["host"].stated(module));
        stated.filter(|_| self.dialect == Dialect::File && self.runs(module))
    }

    /// How messages name it: `party 9999`, `the exchange`.
    pub fn title(&self) -> String {
        match (self.chart, self.party_id) {
            (Chart::Exchange, _) => "the exchange".to_owned(),
            (_, Some(id)) => format!("party {id}"),
            _ => format!("`{}`", self.name),
        }
    }
}
