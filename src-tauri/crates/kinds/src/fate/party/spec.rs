//! What follows from a cluster spec: its chart, engine, Services and routes.

use qd_manifest::FieldPath;
use qd_model::fate::{CLUSTER, Cluster, FATE_CLUSTER, FateCluster, Module};
use qd_model::{Entry, Seen, Snapshot, Stated};

use super::{Chart, Dialect, Engine, Exposure, Route, SpecField, V1_9, V2, Version, outside_key, route};

/// The modules, and their workloads, of which one lets other parties reach a party.
pub(crate) const GATEWAYS: [&str; 3] = ["rollsite", "osx", "nginx"];

/// A party or an exchange. Any spec gives one; the rules say what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Party {
    pub(crate) dialect: Dialect,
    pub(crate) cluster: Cluster,
    pub name: String,
    pub namespace: String,
    pub(crate) chart: Chart,
    pub(crate) version: Option<Version>,
    pub party_id: Option<u32>,
    /// Only for chart `fate`, and only where every engine key is known.
    pub(crate) engine: Option<Engine>,
    /// Of the modules that run, in the order in which their blocks are written.
    pub(crate) exposures: Vec<Exposure>,
    /// Of the modules that run.
    pub(crate) routes: Vec<Route>,
}

impl From<&Cluster> for Party {
    fn from(cluster: &Cluster) -> Self {
        Self::new(cluster.clone(), Dialect::File)
    }
}

impl From<&FateCluster> for Party {
    fn from(resource: &FateCluster) -> Self {
        Self::new(resource.cluster(), Dialect::Resource)
    }
}

impl Party {
    pub(crate) fn new(cluster: Cluster, dialect: Dialect) -> Self {
        let (chart, version) = (Chart::named(&cluster.chart_name), Version::parse(&cluster.chart_version));
        let mut party = Self {
            dialect,
            name: cluster.name.to_string(),
            namespace: cluster.namespace.to_string(),
            chart,
            version,
            party_id: SpecField::new(dialect.path("partyId"), &cluster.party_id).party_id(),
            engine: version.filter(|_| chart == Chart::Party).and_then(|version| Engine::read(&cluster, version)),
            exposures: Vec::new(),
            routes: Vec::new(),
            cluster,
        };
        let mut running = party.running();
        running.sort_by_key(|module| party.cluster.settings.position(module).unwrap_or(usize::MAX));
        for module in running {
            let settings = party.cluster.settings.get(module);
            party.exposures.extend(exposures(module, settings, dialect, version));
            party
                .routes
                .extend(settings.into_iter().flat_map(|settings| route::read(module, settings, dialect, version)));
        }
        party
    }

    /// The party of a stored cluster.yaml or FateCluster; `None` for any other kind.
    pub fn of(entry: &Entry) -> Option<Self> {
        let resource = || Some(Self::new(entry.summary::<FateCluster>()?.cluster.clone(), Dialect::Resource));
        entry.summary::<Cluster>().map(Self::from).or_else(resource)
    }

    /// Every cluster.yaml of a snapshot, then every FateCluster.
    pub(crate) fn all(snapshot: &Snapshot) -> Seen<impl Iterator<Item = (&Entry, Self)>> {
        let entries = snapshot.seen(CLUSTER).chain(snapshot.seen(FATE_CLUSTER));
        entries.filter_map(|entry| Some((&**entry, Self::of(entry)?)))
    }

    /// Whether it takes part in a federation, which a serving cluster does not.
    pub(crate) fn federates(&self) -> bool {
        matches!(self.chart, Chart::Party | Chart::Exchange)
    }

    /// Where the dotted keys of a cluster.yaml are in its document.
    pub(crate) fn path(&self, keys: &str) -> FieldPath {
        self.dialect.path(keys)
    }

    pub(crate) fn settings(&self, module: &str) -> Option<&Module> {
        self.cluster.settings.get(module)
    }

    /// The modules that are listed and exist in this chart version.
    pub(crate) fn running(&self) -> Vec<&'static str> {
        let mut modules = self.chart.modules(self.version);
        modules.retain(|module| self.cluster.modules.iter().any(|listed| listed == module));
        modules
    }

    /// Whether the chart installs this module.
    pub fn runs(&self, module: &str) -> bool {
        self.running().contains(&module)
    }

    /// Whether the spec points at a service elsewhere that can stand in for the module.
    pub(crate) fn runs_outside(&self, module: &str) -> bool {
        let address = || {
            let python = || self.settings("python");
            Some(match module {
                "mysql" => &self.cluster.external_mysql_ip,
                "nginx" => &python()?.nginx.as_ref()?.host,
                "spark" => &python()?.spark.as_ref()?.master,
                "hdfs" => &python()?.hdfs.as_ref()?.name_node,
                "rabbitmq" => &python()?.rabbitmq.as_ref()?.host,
                "pulsar" => &python()?.pulsar.as_ref()?.host,
                _ => return None,
            })
        };
        let is_read = self.version.and_then(|version| outside_key(module, version)).is_some();
        is_read && address().is_some_and(|address| !address.is_empty())
    }

    /// The modules that it needs, and neither lists nor finds elsewhere. Whatever its engine, it needs a gateway.
    pub(crate) fn unlisted_modules(&self) -> Vec<&'static str> {
        let is_there = |module: &&str| self.runs(module) || self.runs_outside(module);
        match self.valid_engine() {
            Some(engine) => engine.modules().into_iter().filter(|module| !is_there(module)).collect(),
            None if self.chart != Chart::Party || GATEWAYS.iter().any(is_there) => Vec::new(),
            None => vec![if self.version >= Some(V2) { "osx" } else { "rollsite" }],
        }
    }

    /// Whether one of these workloads carries its traffic with other parties.
    pub(crate) fn is_cut_off_without(&self, workloads: &[String]) -> bool {
        let carriers = self
            .valid_engine()
            .map_or_else(|| [&GATEWAYS[..], &["traffic-server"]].concat(), |it| it.transport.blocks());
        workloads.iter().any(|name| carriers.contains(&name.as_str()))
    }

    pub(crate) fn exposure(&self, block: &str) -> Option<&Exposure> {
        self.exposures.iter().find(|exposure| exposure.block == block)
    }

    /// The port at which a block is reached from outside, for one of its node port keys.
    pub(crate) fn outside_port(&self, block: &str, key: &str) -> Option<u16> {
        self.exposure(block)?.outside_port(key)
    }

    /// The node port fields that take effect, in the order in which they are written.
    pub(crate) fn node_ports(&self) -> impl Iterator<Item = &SpecField> {
        let exposed = self.exposures.iter().filter(|exposure| exposure.has_node_ports());
        exposed.flat_map(|exposure| &exposure.node_ports).map(|(_, field)| field).filter(|field| field.is_stated())
    }

    /// The operator's fixed types have no place for the engine keys of 1.9 and later.
    pub(crate) fn is_beyond_operator(&self) -> bool {
        self.dialect == Dialect::Resource && self.chart == Chart::Party && self.version >= Some(V1_9)
    }

    /// The engine, where it is known and its parts go together.
    pub(crate) fn valid_engine(&self) -> Option<Engine> {
        self.engine.filter(|engine| engine.misfit().is_none() && !self.is_beyond_operator())
    }

    /// The host name of a module's Ingress.
    pub(crate) fn host(&self, module: &str) -> Option<&str> {
        let mut hosts = self.cluster.ingress.get(module).into_iter().flat_map(|ingress| &ingress.hosts);
        let stated = hosts.find_map(|host| host.name.stated()).or_else(|| self.cluster.host.get(module)?.stated());
        stated.filter(|_| self.dialect == Dialect::File && self.runs(module))
    }

    /// How messages name it: `party 9999`, `the exchange`.
    pub(crate) fn title(&self) -> String {
        match (self.chart, self.party_id) {
            (Chart::Exchange, _) => "the exchange".to_owned(),
            (_, Some(id)) => format!("party {id}"),
            _ => format!("`{}`", self.name),
        }
    }
}

/// The Services of one module. Spark and HDFS have one for each of their parts.
fn exposures(module: &str, settings: Option<&Module>, dialect: Dialect, version: Option<Version>) -> Vec<Exposure> {
    let whole = || Exposure::new(module.to_owned(), settings, dialect, version);
    let part = |name: &str, block: fn(&Module) -> &Option<Box<Module>>| {
        Exposure::new(
            format!("{module}.{name}"),
            settings.and_then(|settings| block(settings).as_deref()),
            dialect,
            version,
        )
    };
    match (module, dialect) {
        ("spark", Dialect::File) => vec![whole(), part("master", |it| &it.master), part("worker", |it| &it.worker)],
        ("spark", Dialect::Resource) => {
            vec![part("Master", |it| &it.operator_master), part("Worker", |it| &it.operator_worker)]
        }
        ("hdfs", _) => vec![part("namenode", |it| &it.namenode), part("datanode", |it| &it.datanode)],
        _ => vec![whole()],
    }
}
