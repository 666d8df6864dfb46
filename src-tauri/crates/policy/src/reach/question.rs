//! One question: can this pod, workload or address reach that one?

use std::net::IpAddr;

use qd_model::kubernetes::{POD, Pod, Protocol};
use qd_model::{Incomplete, Note, Snapshot, catalog};
use serde::Deserialize;
use specta::Type;

use super::answer::ReachAnswer;
use super::endpoint::Endpoint;
use super::explain::{self, End};
use super::network::Network;
use super::ports::{ALL_PORTS, PortSet};
use super::workloads;

/// A question as the user types it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct ReachQuestion {
    /// `NAMESPACE/NAME` of a pod or workload, `NAMESPACE/KIND/NAME`, a name alone, or an address.
    pub from: String,
    pub to: String,
    /// `PORT[/PROTOCOL]`, or empty for all ports.
    pub port: String,
    /// The namespace of an end that is a name alone.
    pub namespace: String,
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum QuestionError {
    #[error("`{0}` is not a port. Write it like 443, 53/UDP or 9000/SCTP.")]
    Port(String),
    #[error("`{0}` is neither an address nor NAMESPACE/NAME of a pod or workload.")]
    End(String),
    #[error("There is no pod or workload {0}.")]
    NotFound(String),
    #[error("Several workloads have that name. Say which: {0}.")]
    Ambiguous(String),
    #[error("Network policies govern only pods, and neither address is a pod's.")]
    NoPod,
    #[error("Whether {0} exists is not known: {1}.")]
    Unread(String, Incomplete),
}

/// Answers a question from a snapshot of the kinds in [`super::reads`].
pub fn ask(snapshot: &Snapshot, question: &ReachQuestion) -> Result<ReachAnswer, QuestionError> {
    let (asked, network) = (ports(question.port.trim())?, Network::new(snapshot));
    let (from_title, from) = resolve(&network, question.from.trim(), &question.namespace)?;
    let (to_title, to) = resolve(&network, question.to.trim(), &question.namespace)?;
    let outside: Vec<_> = from.iter().chain(&to).filter(|end| end.is_outside()).map(Endpoint::title).collect();
    // An address that no pod in sight has may be that of one out of sight.
    let unseen = snapshot.list(POD).err().filter(|_| !outside.is_empty());
    if from.iter().chain(&to).all(Endpoint::is_outside) {
        let holder = format!("a pod with the address {}", outside.join(" or "));
        return Err(unseen.map_or(QuestionError::NoPod, |gap| QuestionError::Unread(holder, gap)));
    }
    let unseen = unseen.map(|gap| Note::unchecked(&format!("Whether {} is a pod's address", outside.concat()), &gap));
    let from = End { title: from_title, endpoints: from.iter().collect() };
    Ok(explain::answer(&network, &from, &End { title: to_title, endpoints: to.iter().collect() }, &asked, unseen))
}

fn ports(text: &str) -> Result<PortSet, QuestionError> {
    if text.is_empty() {
        return Ok(ALL_PORTS.clone());
    }
    let (number, protocol) = text.split_once('/').unwrap_or((text, "TCP"));
    match (number.parse(), Protocol::named(&protocol.to_uppercase())) {
        (Ok(number @ 1..), Some(protocol)) => Ok(PortSet::one(protocol, number)),
        _ => Err(QuestionError::Port(text.to_owned())),
    }
}

/// What to call an end, and its endpoints. A pod's address means that pod.
fn resolve<'a>(network: &Network<'a>, text: &str, home: &str) -> Result<(String, Vec<Endpoint<'a>>), QuestionError> {
    let snapshot = network.snapshot;
    let single = |endpoint: Endpoint<'a>| Ok((endpoint.title(), vec![endpoint]));
    if let Ok(address) = text.parse::<IpAddr>().map(|address| address.to_canonical()) {
        let holder = snapshot
            .seen_summaries::<Pod>()
            .find(|(_, pod)| !pod.finished && !pod.shape.network.on_host && pod.addresses().any(|it| it == address));
        return single(
            holder
                .ok()
                .flatten()
                .and_then(|(entry, _)| Endpoint::of(entry))
                .unwrap_or_else(|| Endpoint::address(address)),
        );
    }
    let (namespace, kind_word, name) = match text.split('/').collect::<Vec<_>>()[..] {
        _ if text.parse::<ipnet::IpNet>().is_ok() || text.split('/').any(str::is_empty) => None,
        [name] if !home.is_empty() => Some((home, None, name)),
        [namespace, name] => Some((namespace, None, name)),
        [namespace, kind, name] => Some((namespace, Some(kind.to_lowercase()), name)),
        _ => None,
    }
    .ok_or_else(|| QuestionError::End(text.to_owned()))?;
    let short = |kind: &str| kind.split('.').next().unwrap_or_default().to_lowercase();
    let is_meant = |kind: &str| {
        let answers_to = |word: &String| catalog::find(kind).is_some_and(|known| known.info().answers_to(word));
        kind_word.as_ref().is_none_or(|word| *word == short(kind) || answers_to(word))
    };
    if let Some(pod) =
        snapshot.look_up(POD, namespace, name).ok().flatten().filter(|_| is_meant(POD)).and_then(Endpoint::of)
    {
        return single(pod);
    }

    let mut found = workloads::endpoints(snapshot, &network.label_keys(), &Default::default());
    found.retain(|it| it.object().is_some_and(|own| (own.0, own.2) == (namespace, name) && is_meant(own.1)));
    let mut kinds: Vec<_> = found.iter().filter_map(Endpoint::object).map(|(_, kind, _)| kind).collect();
    kinds.dedup();
    let title = format!("{namespace}/{name}");
    match (kinds.len(), workloads::gap(snapshot, namespace)) {
        (0, None) => Err(QuestionError::NotFound(title)),
        (0, Some(gap)) => Err(QuestionError::Unread(title, gap)),
        (1, _) => Ok((title, found)),
        _ => {
            let full: Vec<_> = kinds.iter().map(|kind| format!("{namespace}/{}/{name}", short(kind))).collect();
            Err(QuestionError::Ambiguous(full.join(" or ")))
        }
    }
}
