//! Services that lose their pods, or the port that they send to.

use qd_model::kubernetes::{Protocol, SERVICE, Service, ServicePort, ServiceSummary};
use qd_model::{Entry, Incomplete, IntOrString, Note, NoteLevel, Selector};

use super::edits::{Edit, Edits};
use super::graph::Graph;
use super::sources::{self, Source, may_match};
use super::wording::{note, row};
use crate::{Consequence, Read};

/// What a Service sends its traffic to.
pub(super) struct Backing<'a> {
    pub selector: &'a Selector,
    /// With those that run no pod now.
    pub sources: Vec<Source<'a>>,
    /// The named target ports that none of its pods declares. Empty where it has no pods.
    pub dead_ports: Vec<&'a str>,
}

impl<'a> Backing<'a> {
    /// `None` for a Service that selects no pods by design.
    pub fn of(graph: &Graph<'a>, edits: Option<&Edits>, entry: &'a Entry) -> Result<Option<Self>, Incomplete> {
        let Some((service, selector)) = selecting(entry) else { return Ok(None) };
        let dead_ports = |sources: &[Source]| -> Vec<&'a str> {
            let is_dead = |port: &'a ServicePort| {
                let Some(IntOrString::String(name)) = &port.target_port else { return None };
                let mut declared = sources.iter().filter(|it| it.pods > 0).flat_map(|it| &it.network.ports);
                let is_declared =
                    declared.any(|it| *it.name == **name && Some(it.protocol) == Protocol::named(&port.protocol));
                (!is_declared && name.contains(|letter: char| letter.is_ascii_alphabetic())).then_some(&**name)
            };
            service.ports.iter().filter_map(is_dead).collect()
        };
        let is_sound = |sources: &[Source]| runs_pods(sources) && dead_ports(sources).is_empty();
        let sources = sources::matching(graph, edits, (&entry.meta.namespace, selector), is_sound)?;
        let dead_ports = if runs_pods(&sources) { dead_ports(&sources) } else { Vec::new() };
        Ok(Some(Self { selector, sources, dead_ports }))
    }
}

fn runs_pods(sources: &[Source]) -> bool {
    sources.iter().any(|source| source.pods > 0)
}

fn selecting(entry: &Entry) -> Option<(&ServiceSummary, &Selector)> {
    let service = entry.summary::<Service>().filter(|service| !service.is_alias)?;
    Some((service, service.selector.as_ref()?))
}

/// Whether the edit can leave some Service of its namespace worse off.
fn bears_on_services(edit: &Edit) -> bool {
    match (edit.workloads(), &edit.before, &edit.after) {
        ([Some(_), None], ..) => true,
        ([Some(old), Some(new)], ..) => {
            old.pod_labels != new.pod_labels || old.network != new.network || old.replicas > 0 && new.replicas == 0
        }
        (_, Some(old), Some(new)) if edit.kind() == SERVICE => {
            let targets = |entry| selecting(entry).map(|(service, selector)| (&service.ports, selector));
            targets(old) != targets(new)
        }
        (_, before, _) => before.is_some() && edit.moves_pod() || edit.stops_custom_workload(),
    }
}

pub(super) fn reads(edit: &Edit) -> Vec<Read> {
    let lists = sources::reads(edit.namespace()).chain([Read::within(SERVICE, edit.namespace())]);
    if bears_on_services(edit) { lists.collect() } else { Vec::new() }
}

pub(super) fn consequences<'a>(edits: &Edits, before: &Graph<'a>, after: &Graph<'a>) -> Vec<Consequence> {
    let (mut found, mut judged) = (Vec::new(), rustc_hash::FxHashSet::default());
    let mut causes: Vec<_> = edits.all.iter().filter(|edit| bears_on_services(edit)).collect();
    // A Service that is itself edited is the likelier cause.
    causes.sort_by_key(|edit| edit.kind() != SERVICE);
    for edit in causes {
        let mut notes = Vec::new();
        let mut judge = || {
            for service in &after.list(SERVICE, edit.namespace())?.entries {
                if is_touched(service, edit)
                    && !after.goes(service)
                    && judged.insert((edit.namespace(), &*service.meta.name))
                {
                    notes.extend(compare(service, edit, edits, before, after)?);
                }
            }
            Ok(())
        };
        let gap = judge().err().map(|gap| Note::unchecked("Whether a Service loses its pods", &gap));
        found.extend(notes.into_iter().chain(gap).map(|note| edit.says(note)));
    }
    found
}

fn is_touched(service: &Entry, edit: &Edit) -> bool {
    let (Some(old), selector) = (&edit.before, selecting(service).map(|(_, selector)| selector)) else { return false };
    match old.workload() {
        Some(workload) => selector.is_some_and(|selector| may_match(selector, &workload.pod_labels)),
        None if edit.kind() == SERVICE => *service.meta.name == *edit.name.2,
        None => selector.is_some_and(|selector| !edit.moves_pod() || selector.matches(&old.meta.labels)),
    }
}

fn compare<'a>(
    service: &'a Entry,
    cause: &Edit,
    edits: &Edits,
    before: &Graph<'a>,
    after: &Graph<'a>,
) -> Result<Vec<Note>, Incomplete> {
    let (namespace, name) = (&*service.meta.namespace, &*service.meta.name);
    let new = Backing::of(after, Some(edits), service)?;
    if new.as_ref().is_some_and(|new| runs_pods(&new.sources) && new.dead_ports.is_empty()) {
        return Ok(Vec::new());
    }
    let Some(old) = before.find((SERVICE, namespace, name))? else { return Ok(Vec::new()) };
    let Some(old) = Backing::of(before, None, old)?.filter(|old| runs_pods(&old.sources)) else {
        return Ok(Vec::new());
    };
    let is_own = cause.kind() == SERVICE;
    // The rows link to the other party: the pods for a Service's own edit, and otherwise the Service.
    let rows: Vec<_> = if is_own { old.sources.iter().map(|it| row(it.head)).collect() } else { vec![row(service)] };
    let said = |level, text| note(level, text, rows.iter().cloned());
    let Some(new) = new else {
        let text = "Without a selector, this Service no longer follows its pods. Its endpoints stay as they are now.";
        let is_alias = service.summary::<Service>().is_some_and(|service| service.is_alias);
        return Ok((!is_alias).then(|| said(NoteLevel::Warning, text.into())).into_iter().collect());
    };
    // The pods that a changed selector means may be in the part of the cluster that a folder does not hold.
    let level = if after.live { NoteLevel::Danger } else { NoteLevel::Warning };
    if !runs_pods(&new.sources) {
        let text = match is_own {
            true => format!("{} The Service loses the pods that it has now.", no_pods(new.selector, namespace)),
            false => format!("The Service `{name}` loses all its pods, so nothing would answer it."),
        };
        return Ok(vec![said(level, text)]);
    }
    let text = |port: &str| match is_own {
        true => format!("{} Nothing would answer there.", no_port(port)),
        false => format!("The Service `{name}` sends traffic to the port `{port}`, which its pods no longer declare."),
    };
    Ok(new
        .dead_ports
        .iter()
        .filter(|port| !old.dead_ports.contains(port))
        .map(|port| said(level, text(port)))
        .collect())
}

fn no_pods(selector: &Selector, namespace: &str) -> String {
    format!("`{selector}` matches no pod in namespace `{namespace}`, so nothing would answer.")
}

/// Says that a named target port leads nowhere.
pub(super) fn no_port(name: &str) -> String {
    format!("The selected pods declare no port named `{name}`.")
}
