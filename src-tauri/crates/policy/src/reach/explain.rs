//! Decides a connection rule by rule, and says which policies and rules decide it.

use indexmap::IndexMap;
use qd_model::kubernetes::{Direction, NAMESPACE};
use qd_model::wording::{abridged, counted};
use qd_model::{Health, Note, NoteLevel};

use super::answer::{ReachAnswer, ReachReason, ReachRoute};
use super::endpoint::Endpoint;
use super::grid::Grid;
use super::network::{Doubt, Match, Network, Policy, assumption, rule_ports, unresolved_ports};
use super::ports::{ALL_PORTS, OpenPorts, PortSet, Reachability};

const MOST_ROUTES: usize = 12;
/// For each side of a route.
const MOST_REASONS: usize = 6;

/// One end of a question: what the user calls it, and the endpoints that it stands for.
pub(super) struct End<'a> {
    pub title: String,
    pub endpoints: Vec<&'a Endpoint<'a>>,
}

/// Whether one end reaches the other on the ports that are asked about. `unchecked` is a doubt about the ends.
pub(super) fn answer(network: &Network, from: &End, to: &End, asked: &PortSet, unchecked: Option<Note>) -> ReachAnswer {
    let grid = Grid::new(network, &from.endpoints, &to.endpoints);
    let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
    for (row, source) in from.endpoints.iter().enumerate() {
        for (column, destination) in to.endpoints.iter().enumerate() {
            let outcome = (!source.is_same_pod(destination)).then(|| grid.outcome(row, column));
            alike.entry(outcome).or_default().push((*source, *destination));
        }
    }
    let mut routes: Vec<_> = alike.values().map(|pairs| route(network, pairs, asked)).collect();
    routes.sort_by_key(|(route, _)| route.verdict);
    let only_ports = match &routes[..] {
        [(_, open)] => Some(open.certain.intersection(asked)),
        _ => None,
    };
    let mut verdict = routes.iter().map(|(route, _)| route.verdict).reduce(Reachability::merge);

    let mut notes = Vec::new();
    if let Some(more) = routes.len().checked_sub(MOST_ROUTES).filter(|more| *more > 0) {
        notes.push(Note::new(NoteLevel::Info, format!("Not shown: {} with other ports.", counted(more, "more group"))));
    }
    for doubt in unchecked.into_iter().chain(network.foreign_policies()) {
        notes.push(doubt);
        verdict = verdict.map(|verdict| match verdict {
            Reachability::Allowed => Reachability::ProbablyAllowed,
            Reachability::Blocked => Reachability::ProbablyBlocked,
            other => other,
        });
    }
    notes.push(assumption());

    let (verdict, from, to) = (verdict.unwrap_or(Reachability::Unknown), &from.title, &to.title);
    let is_all = *asked == *ALL_PORTS;
    let any = if is_all { "any port".to_owned() } else { asked.to_string() };
    let headline = match (verdict, only_ports) {
        (Reachability::Allowed, _) => format!("{from} can reach {to} on {asked}."),
        (Reachability::Partly, Some(ports)) => format!("{from} can reach {to} on {ports}."),
        (Reachability::Partly, None) => format!("Only some connections from {from} to {to} are allowed."),
        (Reachability::ProbablyAllowed, _) if is_all => format!("{from} can probably reach {to}."),
        (Reachability::ProbablyAllowed, _) => format!("{from} can probably reach {to} on {asked}."),
        (Reachability::Unknown, _) => format!("Whether {from} can reach {to} on {any} is not known."),
        (Reachability::ProbablyBlocked, _) => format!("{from} probably cannot reach {to} on {any}."),
        (Reachability::Blocked, _) => format!("{from} cannot reach {to} on {any}."),
    };
    let routes = routes.into_iter().take(MOST_ROUTES).map(|(route, _)| route).collect();
    ReachAnswer { verdict, headline, routes, notes }
}

/// Pairs with the same open ports. The reasons are those of the first.
fn route(network: &Network, pairs: &[(&Endpoint, &Endpoint)], asked: &PortSet) -> (ReachRoute, OpenPorts) {
    let (open, reasons) = decide(network, pairs[0].0, pairs[0].1, asked);
    let verdict = open.on(asked);
    let ports = match verdict {
        Reachability::Allowed | Reachability::Partly => open.certain.intersection(asked).to_string(),
        Reachability::ProbablyAllowed => format!("probably {}", open.likely.intersection(asked)),
        Reachability::Unknown => "not known".to_owned(),
        Reachability::ProbablyBlocked => "probably blocked".to_owned(),
        Reachability::Blocked => "blocked".to_owned(),
    };
    let names = |mut ends: Vec<&Endpoint>| {
        ends.dedup_by_key(|end| std::ptr::from_ref(*end));
        abridged(ends.iter().map(|end| end.title()), 3)
    };
    let (sources, destinations) = pairs.iter().copied().unzip();
    let title = format!("{} to {}: {ports}", names(sources), names(destinations));
    (ReachRoute { verdict, title, reasons }, open)
}

/// The open ports from one endpoint to another, with the reasons that bear on those that are asked about.
pub(super) fn decide(
    network: &Network,
    source: &Endpoint,
    destination: &Endpoint,
    asked: &PortSet,
) -> (OpenPorts, Vec<ReachReason>) {
    if source.is_same_pod(destination) {
        return (
            OpenPorts::all(),
            vec![ReachReason::plain(Health::Healthy, "No policy can cut a pod off from itself.")],
        );
    }
    let side = |direction, owner, peer| Side { network, direction, owner, peer, destination, asked }.decide();
    let (egress, at_source) = side(Direction::Egress, source, destination);
    let (ingress, at_destination) = side(Direction::Ingress, destination, source);
    (egress.intersection(&ingress), [at_source, at_destination].concat())
}

/// One end of a connection, whose own policies are asked about its peer.
struct Side<'a> {
    network: &'a Network<'a>,
    direction: Direction,
    owner: &'a Endpoint<'a>,
    peer: &'a Endpoint<'a>,
    destination: &'a Endpoint<'a>,
    asked: &'a PortSet,
}

impl Side<'_> {
    fn decide(&self) -> (OpenPorts, Vec<ReachReason>) {
        if self.owner.is_outside() {
            return (OpenPorts::all(), Vec::new());
        }
        let restriction = self.network.restriction(self.owner, self.direction);
        let rules =
            restriction.policies.iter().flat_map(|policy| policy.spec.rules(self.direction).unwrap_or_default());
        let matched =
            rules.map(|rule| (&*rule.ports, self.network.matches(&rule.peers, self.owner.namespace, self.peer)));
        let open = restriction.isolation(self.owner).open_ports(matched, self.destination, self.peer.network.on_host);

        let mut reasons: Vec<_> = restriction.policies.iter().flat_map(|policy| self.of_rules(policy, &open)).collect();
        if !open.certain.overlaps(self.asked) {
            let is_silent = |policy: &&Policy| self.of_rules(policy, &open).is_empty();
            reasons.extend(restriction.policies.iter().filter(is_silent).map(|policy| self.of_isolation(policy)));
        }
        reasons.sort_by_key(|reason| std::cmp::Reverse(reason.health));
        if reasons.len() > MOST_REASONS {
            let more = counted(reasons.split_off(MOST_REASONS - 1).len(), "more rule");
            reasons.push(ReachReason::plain(Health::Neutral, format!("Not shown: {more} for {}.", self.traffic())));
        }

        let doubt = |text: String| ReachReason::plain(Health::Warning, text);
        if open.certain.covers(self.asked) {
            let free = format!("No policy restricts {}.", self.traffic());
            reasons.extend(restriction.policies.is_empty().then(|| ReachReason::plain(Health::Healthy, free)));
            return (open, reasons);
        }
        for policy in restriction.undecided.iter().take(MOST_REASONS) {
            let after = format!(" may apply to {}, whose other labels are not known here.", self.traffic());
            reasons.push(ReachReason::about(Health::Warning, "The policy ", policy.cell(), after));
        }
        for policy in &restriction.flawed {
            let flaw = policy.spec.flaw.as_deref().unwrap_or_default();
            let after = format!(" may apply to {}, but is not valid: {flaw}.", self.traffic());
            reasons.push(ReachReason::about(Health::Warning, "The policy ", policy.cell(), after));
        }
        reasons.extend(
            restriction.gap.map(|gap| doubt(format!("What restricts {} is not known: {gap}.", self.traffic()))),
        );
        if self.owner.network.on_host && !restriction.policies.is_empty() {
            let owner = self.owner.title();
            reasons.push(doubt(format!(
                "Most network plugins apply no policy to {owner}, as it uses its node's network."
            )));
        } else if self.peer.network.on_host && !restriction.policies.is_empty() {
            let peer = self.peer.title();
            reasons.push(doubt(format!(
                "No policy separates {peer} from pods on its node, as it uses that node's network."
            )));
        }
        (open, reasons)
    }

    /// "egress from shop/web"
    fn traffic(&self) -> String {
        match self.direction {
            Direction::Ingress => format!("ingress to {}", self.owner.title()),
            Direction::Egress => format!("egress from {}", self.owner.title()),
        }
    }

    /// The word before the peer.
    fn towards(&self) -> &'static str {
        if self.direction == Direction::Ingress { "from" } else { "to" }
    }

    /// For a policy none of whose rules takes in the peer.
    fn of_isolation(&self, policy: &Policy) -> ReachReason {
        let rules = match policy.spec.rules(self.direction) {
            Some([_, ..]) => format!("has no rule for traffic {} {}", self.towards(), self.peer.title()),
            _ => "allows none".to_owned(),
        };
        let after = format!(" restricts {}, and {rules}.", self.traffic());
        ReachReason::about(Health::Failing, "The policy ", policy.cell(), after)
    }

    /// The rules that allow some of what is asked. Where nothing does, also those that are for other ports.
    fn of_rules(&self, policy: &Policy, open: &OpenPorts) -> Vec<ReachReason> {
        let mut reasons = Vec::new();
        for (number, rule) in (1..).zip(policy.spec.rules(self.direction).unwrap_or_default()) {
            let matched = self.network.matches(&rule.peers, self.owner.namespace, self.peer);
            let ports = rule_ports(&rule.ports, self.destination);
            let is_hit = ports.overlaps(self.asked);
            let mut allows = format!("{} {} {}", rule.ports_in_words(), self.towards(), rule.peers_in_words());
            if rule.names_a_port() {
                allows += &format!(" (on {} that is {ports})", self.destination.title());
            }
            let (health, after) = match matched {
                Match::No => continue,
                Match::Yes if is_hit => (Health::Healthy, format!(" allows {allows}.")),
                _ if open.certain.covers(self.asked) => continue,
                Match::Likely(doubt) | Match::Unlikely(doubt) if is_hit => {
                    (Health::Warning, format!(" allows {allows}. {}", self.of_doubt(doubt)))
                }
                _ if unresolved_ports(&rule.ports, self.destination).overlaps(self.asked) => {
                    (Health::Warning, format!(" allows {}, whose number is not known here.", rule.ports_in_words()))
                }
                _ if open.certain.overlaps(self.asked) => continue,
                _ => (Health::Failing, format!(" allows only {allows}.")),
            };
            reasons.push(ReachReason::about(
                health,
                format!("{:?} rule {number} of ", self.direction),
                policy.cell(),
                after,
            ));
        }
        reasons
    }

    fn of_doubt(&self, doubt: Doubt) -> String {
        let (peer, namespace) = (self.peer.title(), self.peer.namespace);
        match (doubt, self.network.snapshot.list(NAMESPACE)) {
            (Doubt::PodAddress, _) => format!(
                "That may cover the address of {peer}, but whether an ipBlock applies to pods depends on the network plugin."
            ),
            (Doubt::HostNetwork, _) => {
                format!("Most network plugins know {peer} by its node's address and not by its labels.")
            }
            (_, Err(gap)) => format!("The labels of the namespace {namespace} are not known: {gap}."),
            (_, Ok(_)) => format!("There is no Namespace object for {namespace} here, so its labels are not known."),
        }
    }
}
