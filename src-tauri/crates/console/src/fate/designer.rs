//! The federation designer: a design is previewed as it is typed, then reviewed as one change.

use std::collections::{BTreeSet, HashMap};

use qd_connect::Capability;
use qd_kinds::fate::federation::{
    DesignProblem, DesignedParty, FederationDesign, FederationGraph, Ports, SpecFormat, StoredParty,
};
use qd_kinds::fate::{DEFAULT_VERSION, OFFERED_VERSIONS, Stack, TlsSecret, Version, new_password};
use qd_model::fate::{CLUSTER, FATE_CLUSTER, KUBEFATE};
use qd_model::kubernetes::{INGRESS_CLASS, SERVICE, STORAGE_CLASS, Service};
use qd_model::{Cell, ConnectionId, Object, Reference};
use qd_spec::plan::Intent;
use serde::Serialize;
use specta::Type;

use super::documents::PartyDocuments;
use super::federation::name_of;
use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::{Error, Result};

/// An engine stack that the designer offers.
#[derive(Clone, Debug, Serialize, Type)]
pub struct StackChoice {
    pub stack: Stack,
    pub label: String,
}

/// A chart version that the designer offers.
#[derive(Clone, Debug, Serialize, Type)]
pub struct VersionChoice {
    pub version: String,
    pub stacks: Vec<StackChoice>,
}

/// The options of the designer's form.
#[derive(Clone, Debug, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct DesignChoices {
    pub versions: Vec<VersionChoice>,
    pub default_version: String,
}

impl DesignChoices {
    /// The chart versions that the designer offers, each with its stacks.
    pub fn offered() -> Self {
        let choice = |text: &&str| {
            let version = Version::parse(text)?;
            let stack = |stack: Stack| StackChoice { stack, label: stack.engine(version).label() };
            Some(VersionChoice {
                version: (*text).to_owned(),
                stacks: Stack::available(version).into_iter().map(stack).collect(),
            })
        };
        Self {
            versions: OFFERED_VERSIONS.iter().filter_map(choice).collect(),
            default_version: DEFAULT_VERSION.to_owned(),
        }
    }
}

/// A spec that the design creates or changes, with its passwords hidden.
#[derive(Clone, Debug, Serialize, Type)]
pub struct DesignedSpec {
    pub name: String,
    pub created: bool,
    pub yaml: String,
}

/// What a design would create and change.
#[derive(Clone, Debug, Default, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct DesignPreview {
    /// If there are any, the graph, the specs and the notes are empty.
    pub problems: Vec<DesignProblem>,
    /// Of the clusters that the new parties go to, as far as they can be seen.
    pub storage_classes: BTreeSet<String>,
    pub ingress_classes: BTreeSet<String>,
    /// What each new party asks for, in a sentence for each engine.
    pub totals: Vec<String>,
    pub graph: FederationGraph,
    pub specs: Vec<DesignedSpec>,
    pub notes: Vec<String>,
}

type Resolved = std::result::Result<Vec<DesignedParty>, Vec<DesignProblem>>;

/// Resolves the design against the existing parties of `scope` and of the connections that it installs to. The preview
/// has what is known even of a design with problems.
async fn resolve(
    connections: &Connections,
    documents: &PartyDocuments,
    scope: &[ConnectionId],
    design: &FederationDesign,
) -> Result<(Resolved, DesignPreview)> {
    let exchange = design.exchange.iter().filter(|_| design.through_exchange).map(|it| &it.connection);
    let targets: Vec<_> = design.parties.iter().map(|party| &party.connection).chain(exchange).collect();
    let (mut formats, mut sources) = (HashMap::new(), Vec::new());
    let (mut ports, mut preview) = (Ports::default(), DesignPreview::default());
    for id in scope.iter().chain(targets.iter().copied()) {
        if formats.contains_key(id) {
            continue;
        }
        let session = match connections.session(id).await {
            Ok(session) => session,
            Err(cause) if scope.contains(id) => return Err(cause),
            Err(cause) => {
                formats.insert(id, Err(cause.message));
                continue;
            }
        };
        let snapshot = session.snapshot(&[SERVICE, KUBEFATE, STORAGE_CLASS, INGRESS_CLASS]).await;
        let live = session.can(Capability::Live);
        if targets.contains(&id) {
            #[expect(clippy::disallowed_methods, reason = "they are offered, and any other name can be typed")]
            let names = |kind| snapshot.seen(kind).map(|class| class.meta.name.to_string()).so_far();
            preview.storage_classes.extend(names(STORAGE_CLASS));
            preview.ingress_classes.extend(names(INGRESS_CLASS));
        }
        let unreadable = session.status().unreadable_specs.into_iter().map(|spec| spec.file);
        preview.notes.extend(unreadable.map(|file| {
            format!("{file} cannot be read, so its party gets no routes, and its id and ports may be taken.")
        }));
        #[expect(clippy::disallowed_methods, reason = "the ports are proposals, which avoid those known to be taken")]
        for (_, service) in snapshot.seen_summaries::<Service>().so_far() {
            ports.reserve(service.node_ports.clone());
        }
        let kubefate =
            if session.served(FATE_CLUSTER).is_some() { snapshot.seen(KUBEFATE).find(|_| true) } else { Ok(None) };
        let format = match kubefate {
            _ if !live || session.served(CLUSTER).is_some() => Ok(SpecFormat::File),
            Err(gap) => Err(format!("Whether anything here can deploy a party is not known: {gap}.")),
            Ok(Some(it)) => {
                Ok(SpecFormat::Operator { name: it.meta.name.to_string(), namespace: it.meta.namespace.to_string() })
            }
            Ok(None) => Err("Nothing here can deploy a party. Choose a KubeFATE connection, or a folder.".to_owned()),
        };
        if live
            && format.is_ok()
            && targets.contains(&id)
            && (!snapshot.serves(SERVICE) || snapshot.list(SERVICE).is_err())
        {
            let name = name_of(connections, id);
            preview
                .notes
                .push(format!("The Services behind {name} cannot be seen, so a node port may turn out to be taken."));
        }
        formats.insert(id, format);
        sources.push(id.clone());
    }
    let format_of = |id: &ConnectionId| formats.get(id).cloned().unwrap_or(Ok(SpecFormat::File));
    let totals = design.totals(&format_of).into_iter();
    preview.totals = totals.map(|(engine, totals)| format!("Each party with {engine} asks for {totals}.")).collect();
    Ok((design.resolve(&documents.read(connections, &sources).await?, &format_of, ports, &mut new_password), preview))
}

/// The graph and the specs that a design would lead to, among the parties of `scope`.
pub async fn preview_design(
    connections: &Connections,
    documents: &PartyDocuments,
    scope: &[ConnectionId],
    design: &FederationDesign,
) -> Result<DesignPreview> {
    let (members, preview) = match resolve(connections, documents, scope, design).await? {
        (Ok(members), preview) => (members, preview),
        (Err(problems), preview) => return Ok(DesignPreview { problems, notes: Vec::new(), ..preview }),
    };
    let created = || members.iter().filter(|member| member.existing.is_none());
    let mut notes = preview.notes;
    notes.extend(created().flat_map(|member| design.settings.caveats(&member.party)).map(str::to_owned));
    if created().any(|member| !TlsSecret::of(&member.party, None).is_empty()) {
        notes.push("These specs need certificates from one authority. Review adds them as Secrets.".to_owned());
    }
    let version = Version::parse(&design.version);
    if created().any(|member| member.party.runs("python") && !member.party.runs("client")) {
        notes.extend(version.map(|it| format!("Chart {it} cannot give the notebook a password, so it is left out.")));
    }
    let place = |member: &DesignedParty| {
        let Object { kind, key, .. } = Object::read(member.party.document().clone(), None);
        let reference =
            member.existing.clone().unwrap_or(Reference { connection: member.connection.clone(), kind, key });
        StoredParty { reference, party: (*member.party).clone(), modules: Cell::Empty, missing: Vec::new() }
    };
    let changed = members.iter().filter(|member| member.existing.is_some() && !member.edits.is_empty());
    let specs = created().chain(changed).map(|member| DesignedSpec {
        name: member.party.name.clone(),
        created: member.existing.is_none(),
        yaml: qd_manifest::write(&qd_model::editable(&qd_model::fate::masked(member.party.document()))),
    });
    let graph = FederationGraph::of(&members.iter().map(place).collect::<Vec<_>>(), &design.addresses);
    Ok(DesignPreview { graph, specs: specs.collect(), notes, ..preview })
}

/// Proposes the design. New parties come first, so that no existing one routes to a party that KubeFATE refuses.
pub async fn propose_design(
    connections: &Connections,
    changes: &Changes,
    scope: &[ConnectionId],
    design: &FederationDesign,
) -> Result<Review> {
    let refused = |problems: Vec<DesignProblem>| {
        Error::invalid(problems.into_iter().map(|it| it.message).collect::<Vec<_>>().join(" "))
    };
    // Edits name routes by position, so they are made from documents that are read afresh.
    let mut members = resolve(connections, &PartyDocuments::default(), scope, design).await?.0.map_err(refused)?;
    members.retain(|member| member.existing.is_none() || !member.edits.is_empty());
    members.sort_by_key(|member| member.existing.is_some());
    let intent = |DesignedParty { connection, existing, party, edits, .. }| match existing {
        Some(reference) => Intent::Edit { reference, edits },
        None => Intent::create(connection, qd_manifest::write(party.document())),
    };
    let title = match design.parties.len() + design.cards.len() {
        1 => "Add a party to the federation".to_owned(),
        count => format!("Add {count} parties to the federation"),
    };
    changes.propose_titled(title, members.into_iter().map(intent).collect()).await
}
