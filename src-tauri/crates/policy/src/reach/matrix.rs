//! A namespace's workloads against each other, DNS, other namespaces and the outside.

use std::collections::BTreeSet;

use qd_model::kubernetes::{NETWORK_POLICY, Protocol};
use qd_model::{Cell, Incomplete, KindId, Link, Note, NoteLevel, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::answer::ReachAnswer;
use super::endpoint::Endpoint;
use super::explain::{self, End};
use super::grid::Grid;
use super::network::{Network, assumption};
use super::ports::{ALL_PORTS, PortSet, Reachability};
use super::{other_ends, workloads};

const MOST_WORKLOADS: usize = 300;
const MOST_SUGGESTIONS: usize = 400;

/// Which matrix to draw.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct MatrixQuery {
    /// Empty for the first that has policies, or else workloads.
    pub namespace: String,
    /// Keeps the workloads whose names hold any of these words.
    pub search: String,
}

/// A row or a column of the matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReachParty {
    /// Names it to [`explain_cell`].
    pub id: String,
    pub label: String,
    /// Its kind, or what it stands for.
    pub detail: String,
    pub link: Option<Link>,
    /// Whether it stands for what lies beyond the namespace.
    pub is_beyond: bool,
}

/// Who can reach whom in one namespace.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReachMatrix {
    pub namespace: String,
    pub namespaces: Vec<String>,
    pub sources: Vec<ReachParty>,
    pub destinations: Vec<ReachParty>,
    /// By source, then by destination. `None` where both lie beyond the namespace.
    pub cells: Vec<Vec<Option<Reachability>>>,
    /// How many workloads the namespace has, whatever the search. `None` if some may be missing.
    pub workloads: Option<u32>,
    pub policies: u32,
    /// Ends to offer in a question, this namespace's first.
    pub suggestions: Vec<String>,
    pub notes: Vec<Note>,
}

/// Everything that a namespace's matrix is about.
struct Scene<'a> {
    network: Network<'a>,
    namespace: String,
    /// Of every namespace.
    workloads: Vec<Endpoint<'a>>,
    stand_ins: Vec<Endpoint<'a>>,
    other_dns: Vec<Endpoint<'a>>,
    outside: Vec<Endpoint<'a>>,
}

/// A row or column, and the endpoints behind it.
struct Axis<'a> {
    party: ReachParty,
    end: End<'a>,
    ports: PortSet,
}

impl<'a> Scene<'a> {
    fn new(snapshot: &'a Snapshot, namespace: &str, live: bool) -> Self {
        let network = Network::new(snapshot);
        let workloads = workloads::endpoints(snapshot, &network.label_keys(), &FxHashSet::default());
        let inhabited = || workloads.iter().map(|it| it.namespace);
        let chosen = Some(namespace).filter(|name| !name.is_empty());
        let chosen = chosen.or_else(|| inhabited().find(|name| !network.policies_in(name).is_empty()));
        let namespace = chosen.or_else(|| inhabited().next()).unwrap_or("default").to_owned();

        let (policies, other_dns) = (network.policies_in(&namespace), other_ends::other_dns(&workloads));
        let known: Vec<_> = workloads.iter().chain(&other_dns).collect();
        let mut stand_ins = other_ends::stand_ins(&network, policies, &known);
        // A cluster's own namespace holds just the pods that were listed, so it needs no rows for others.
        stand_ins.retain(|it| !live || it.namespace != namespace);
        stand_ins.push(other_ends::stranger());
        Self { outside: other_ends::outside(policies), network, namespace, workloads, stand_ins, other_dns }
    }

    fn own(&'a self) -> impl Iterator<Item = Axis<'a>> {
        self.workloads.iter().chain(&self.stand_ins).filter(|it| it.namespace == self.namespace).map(|endpoint| {
            let kind = endpoint.object().map(|(_, kind, _)| KindId::from(kind));
            let (label, detail) = match &kind {
                Some(kind) => (endpoint.name(), kind.name().to_owned()),
                // Keys such as app.kubernetes.io/name would fill the heading before the value that tells them apart.
                None => {
                    let values: Vec<_> = endpoint.labels.iter().map(|(_, value)| value).chain(["pods"]).collect();
                    (values.join(" "), format!("{}, which this folder does not hold", endpoint.name()))
                }
            };
            let party = ReachParty {
                id: format!("{}/{}", kind.as_deref().unwrap_or_default(), endpoint.name()),
                label,
                detail,
                link: endpoint.link(),
                is_beyond: false,
            };
            Axis { party, end: End { title: endpoint.title(), endpoints: vec![endpoint] }, ports: ALL_PORTS.clone() }
        })
    }

    /// DNS, which is only a destination, then other namespaces and the outside.
    fn beyond(&'a self) -> [Axis<'a>; 3] {
        let axis = |label: &str, title: &str, detail: &str, endpoints, ports| {
            let (id, label, detail) = (label.to_lowercase(), label.to_owned(), detail.to_owned());
            let party = ReachParty { id, label, detail, link: None, is_beyond: true };
            Axis { party, end: End { title: title.to_owned(), endpoints }, ports }
        };
        let dns: Vec<_> = self.workloads.iter().filter(|it| other_ends::is_dns(it)).chain(&self.other_dns).collect();
        let mut dns_ports = other_ends::dns_port(dns[0], Protocol::Udp);
        dns_ports.add(&other_ends::dns_port(dns[0], Protocol::Tcp));
        // Every cluster has pods on its nodes' network, which would leave each of these cells in doubt.
        let is_other = |it: &&Endpoint| it.namespace != self.namespace && !it.network.on_host;
        let others = self.workloads.iter().chain(&self.stand_ins).filter(is_other).collect();
        [
            axis("DNS", "DNS", &format!("The cluster's DNS server, on {dns_ports}"), dns, dns_ports),
            axis("Other namespaces", "other namespaces", "Their pods", others, ALL_PORTS.clone()),
            axis(
                "Outside",
                "the outside",
                "Addresses outside the cluster",
                self.outside.iter().collect(),
                ALL_PORTS.clone(),
            ),
        ]
    }

    fn notes(&self, hidden: usize) -> Vec<Note> {
        let (snapshot, namespace) = (self.network.snapshot, &self.namespace);
        let mut notes = Vec::new();
        let flaws = self.network.policies_in(namespace).iter();
        let flaws: Vec<_> = flaws.filter_map(|it| Some([it.cell(), Cell::text(it.spec.flaw.as_deref()?)])).collect();
        if !flaws.is_empty() {
            let text = "Some policies are not valid, so what they allow and block is not known.";
            notes.push(Note::new(NoteLevel::Unchecked, text).with_rows(flaws));
        }
        if let Some(gap) = workloads::gap(snapshot, namespace) {
            notes.push(Note::unchecked(&format!("Whether {namespace} has other workloads"), &gap));
        } else if let Some(gap) = workloads::gap(snapshot, "").or_else(|| snapshot.list(NETWORK_POLICY).err()) {
            notes.push(Note::unchecked("What runs in other namespaces, and what their policies allow,", &gap));
        }
        notes.extend(self.network.foreign_policies());
        if hidden > 0 {
            let text = format!("{hidden} more workloads are not shown. Search by name to see them.");
            notes.push(Note::new(NoteLevel::Info, text));
        }
        notes.push(assumption());
        notes
    }
}

/// The matrix of a namespace, unless its policies are not known. `live` is false for a folder, whose policies may
/// speak of pods that it does not hold.
pub fn matrix(snapshot: &Snapshot, query: &MatrixQuery, live: bool) -> Result<ReachMatrix, Incomplete> {
    let scene = Scene::new(snapshot, &query.namespace, live);
    let Scene { network, namespace, workloads, .. } = &scene;
    snapshot.list_covering(NETWORK_POLICY, namespace)?;

    let mut own: Vec<_> = scene.own().collect();
    let (total, search) = (own.iter().filter(|axis| axis.party.link.is_some()).count(), query.search.to_lowercase());
    let is_found = |label: &str| search.split_whitespace().any(|word| label.to_lowercase().contains(word));
    own.retain(|axis| search.trim().is_empty() || is_found(&axis.party.label));
    let hidden = own.len().saturating_sub(MOST_WORKLOADS);
    own.truncate(MOST_WORKLOADS);

    let beyond = scene.beyond();
    let (sources, destinations): (Vec<_>, Vec<_>) = (beyond[1..].iter().collect(), beyond.iter().chain(&own).collect());
    let own: Vec<_> = own.iter().collect();
    let incoming = block(network, &sources, &own).into_iter().map(|row| [vec![None; beyond.len()], row].concat());
    let cells = incoming.chain(block(network, &own, &destinations)).collect();

    let with_policies = network.all_policies().map(|policy| &*policy.entry.meta.namespace);
    let named = workloads.iter().map(|it| it.namespace).chain(network.namespaces()).chain(with_policies);
    let mut suggested: Vec<_> = workloads.iter().filter_map(Endpoint::object).collect();
    suggested.dedup();
    suggested.sort_by_key(|(own, ..)| own != namespace);
    let mut suggestions: Vec<_> =
        suggested.iter().take(MOST_SUGGESTIONS).map(|(namespace, _, name)| format!("{namespace}/{name}")).collect();
    suggestions.dedup();
    Ok(ReachMatrix {
        namespaces: named.chain([&**namespace]).collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect(),
        namespace: namespace.clone(),
        sources: sources.iter().chain(&own).map(|axis| axis.party.clone()).collect(),
        destinations: destinations.iter().map(|axis| axis.party.clone()).collect(),
        cells,
        workloads: workloads::gap(snapshot, namespace).is_none().then_some(total as u32),
        policies: network.policies_in(namespace).len() as u32,
        suggestions,
        notes: scene.notes(hidden),
    })
}

/// The cells of some rows and columns.
fn block(network: &Network, rows: &[&Axis], columns: &[&Axis]) -> Vec<Vec<Option<Reachability>>> {
    fn flat<'a>(axes: &[&Axis<'a>]) -> Vec<&'a Endpoint<'a>> {
        axes.iter().flat_map(|axis| axis.end.endpoints.iter().copied()).collect()
    }
    let (sources, destinations) = (flat(rows), flat(columns));
    let grid = Grid::new(network, &sources, &destinations);
    // For each axis, the position of one endpoint of each class.
    let samples = |axes: &[&Axis], class: fn(&Grid, usize) -> _| -> Vec<Vec<usize>> {
        let mut positions = 0..;
        let of_axis = |axis: &&Axis| {
            let mut seen = FxHashSet::default();
            positions.by_ref().take(axis.end.endpoints.len()).filter(|it| seen.insert(class(&grid, *it))).collect()
        };
        axes.iter().map(of_axis).collect()
    };
    let (row_samples, column_samples) = (samples(rows, Grid::source_class), samples(columns, Grid::destination_class));
    let mut known = FxHashMap::default();
    let mut cells = Vec::new();
    for own in &row_samples {
        let row = columns.iter().zip(&column_samples).map(|(column, others)| {
            let pairs = own.iter().flat_map(|source| others.iter().map(move |destination| (*source, *destination)));
            let verdicts = pairs.map(|(source, destination)| {
                if !column.party.is_beyond && sources[source].is_same_pod(destinations[destination]) {
                    return Reachability::Allowed;
                }
                let outcome = grid.outcome(source, destination);
                *known.entry((outcome, &column.ports)).or_insert_with(|| grid.open_ports(outcome).on(&column.ports))
            });
            verdicts.reduce(Reachability::merge)
        });
        cells.push(row.collect());
    }
    cells
}

/// The ports and the reasons of one cell, by the ids of its row and column. `None` if either is gone.
pub fn explain_cell(snapshot: &Snapshot, namespace: &str, [from, to]: [&str; 2], live: bool) -> Option<ReachAnswer> {
    let scene = Scene::new(snapshot, namespace, live);
    let axes: Vec<_> = scene.beyond().into_iter().chain(scene.own()).collect();
    let find = |id: &str| axes.iter().find(|axis| axis.party.id == id);
    let (from, to) = (find(from)?, find(to)?);
    if from.party.is_beyond && to.party.is_beyond {
        return None;
    }
    let mut answer = explain::answer(&scene.network, &from.end, &to.end, &to.ports, None);
    if let Some(initial) = answer.headline.get_mut(..1).filter(|_| from.party.link.is_none()) {
        initial.make_ascii_uppercase();
    }
    if from.party.id == to.party.id && !from.end.endpoints[0].is_same_pod(to.end.endpoints[0]) {
        let text = "This is about one replica reaching another. A pod always reaches itself.";
        answer.notes.insert(0, Note::new(NoteLevel::Info, text));
    }
    Some(answer)
}
