//! What a design must get right before any spec is written.

use qd_model::fate::{PeeringCard, Transport};
use qd_model::{ConnectionId, is_dns_name};

use super::{
    DesignField, DesignProblem, Federation, FederationDesign, NewParty, PartySettings, PartyStorage, SpecFormat,
    import_card,
};
use crate::fate::party::{Chart, LARGEST_PARTY_ID, Stack, V1_6, V1_6_1, V1_8, V1_9, Version, is_bare_address};

/// A design that has passed its checks.
pub(super) struct Checked {
    pub version: Version,
    pub transport: Transport,
    pub ids: Vec<u32>,
    pub cards: Vec<PeeringCard>,
}

impl FederationDesign {
    pub(super) fn check(
        &self,
        federation: &Federation,
        format_of: &dyn Fn(&ConnectionId) -> Result<SpecFormat, String>,
    ) -> Result<Checked, Vec<DesignProblem>> {
        use DesignField as Field;

        const ADDRESS: &str = "Enter an IP address or a host name, without a port.";
        let Some(version) = Version::parse(&self.version) else {
            return Err(vec![DesignProblem { field: Field::Version, message: "Write it like v1.11.2.".to_owned() }]);
        };
        let mut problems = Vec::new();
        let mut refuse = |field, message: &str| problems.push(DesignProblem { field, message: message.to_owned() });
        let own = || federation.of_chart(Chart::Party).filter(|member| !federation.is_foreign(*member));
        let cards: Vec<_> = self.cards.iter().map(|text| import_card(text)).collect();
        let transport = (own().find_map(|member| federation.party(member).valid_engine()))
            .or(self.parties.first().map(|party| party.stack.engine(version)))
            .map_or(Transport::Eggroll, |engine| engine.transport);
        let foreign_engine = |other: Transport| {
            format!("This federation uses {}; a party with {} cannot talk to it.", transport.name(), other.name())
        };
        let unfit = |connection| match format_of(connection) {
            Ok(SpecFormat::Operator { .. }) if version >= V1_9 || transport.is_broker() => {
                Some("The operator deploys only Eggroll parties up to v1.8. Choose a KubeFATE connection.".to_owned())
            }
            other => other.err(),
        };

        let mut ids = Vec::new();
        for (at, party) in (0..).zip(&self.parties) {
            let id = party.id.trim().parse().unwrap_or(0);
            let name = format!("fate-{id}");
            if !(1..=LARGEST_PARTY_ID).contains(&id) {
                refuse(Field::Id(at), &format!("Enter a whole number from 1 to {LARGEST_PARTY_ID}."));
            } else if ids.contains(&id) || federation.with_id(id).next().is_some() {
                refuse(Field::Id(at), "Another party has this id.");
            } else if federation.members.iter().any(|member| member.namespace == name) {
                refuse(Field::Id(at), &format!("Its namespace, {name}, holds another party."));
            }
            ids.push(id);
            if !is_bare_address(party.address.trim()) {
                refuse(Field::Address(at), ADDRESS);
            }
            if !Stack::available(version).contains(&party.stack) {
                refuse(Field::Engine(at), &format!("Chart {version} does not have this engine."));
            } else if party.stack.engine(version).transport != transport {
                refuse(Field::Engine(at), &foreign_engine(party.stack.engine(version).transport));
            }
            if let Some(reason) = unfit(&party.connection) {
                refuse(Field::Connection(at), &reason);
            }
        }
        let mut taken: Vec<u32> =
            own().filter_map(|member| federation.party(member).party_id).chain(ids.clone()).collect();
        for (at, card) in (0..).zip(&cards) {
            match card {
                Err(reason) => refuse(Field::Card(at), reason),
                Ok(card) if card.engine != transport => refuse(Field::Card(at), &foreign_engine(card.engine)),
                Ok(card) if taken.contains(&card.party_id) => {
                    refuse(Field::Card(at), "Another party has this card's id.")
                }
                Ok(card) => taken.push(card.party_id),
            }
        }
        if self.parties.is_empty() && (cards.is_empty() || own().next().is_none()) {
            refuse(Field::Topology, "Add a party of your own.");
        }

        let reached = own().chain(federation.exchange().filter(|_| self.through_exchange));
        for member in reached.filter(|member| !self.parties.is_empty() && federation.address(*member).is_none()) {
            let party = federation.party(member);
            let message = format!("No spec says where {} is reached. {ADDRESS}", party.title());
            refuse(Field::KnownAddress(party.party_id.unwrap_or_default()), &message);
        }
        if self.through_exchange {
            match transport {
                Transport::Osx => refuse(Field::Topology, "Chart 2.0 ignores a gateway's exchange. Connect directly."),
                Transport::RabbitMq => refuse(Field::Topology, "An exchange cannot relay RabbitMQ. Connect directly."),
                _ if version < if transport.is_broker() { V1_6_1 } else { V1_6 } => {
                    refuse(Field::Topology, &format!("Chart {version} has no exchange for this engine."));
                }
                _ if federation.of_chart(Chart::Exchange).count() > 1 => {
                    refuse(Field::Topology, "There are several exchanges here. Connect directly, or edit the specs.");
                }
                _ if federation.exchange().is_none() && self.exchange.is_none() => {
                    refuse(Field::ExchangeAddress, ADDRESS)
                }
                _ => {}
            }
        }
        if let Some(exchange) = self.new_exchange(federation) {
            if !is_bare_address(exchange.address.trim()) {
                refuse(Field::ExchangeAddress, ADDRESS);
            }
            if let Some(reason) = unfit(&exchange.connection) {
                refuse(Field::ExchangeConnection, &reason);
            }
        }
        if !self.domain.is_empty() && !is_dns_name(&self.domain) {
            refuse(Field::Domain, "Enter a lower-case DNS name, such as fl.example.com.");
        }
        let is_operator = |party: &NewParty| matches!(format_of(&party.connection), Ok(SpecFormat::Operator { .. }));
        problems.extend(problems_of(&self.settings, version, self.parties.iter().any(is_operator)));
        let cards = cards.into_iter().flatten().collect();
        if problems.is_empty() { Ok(Checked { version, transport, ids, cards }) } else { Err(problems) }
    }
}

/// A setting that would have no effect is refused, like one that is malformed.
fn problems_of(settings: &PartySettings, version: Version, uses_operator: bool) -> Vec<DesignProblem> {
    use DesignField as Field;

    let (registry, ingress_class) = (settings.registry(), settings.ingress_class.trim());
    let is_name_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '.' | '-' | '_'))
    };
    let (server, path) = registry.split_once('/').map_or((registry, None), |(server, path)| (server, Some(path)));
    let (host, port) = server.split_once(':').map_or((server, None), |(host, port)| (host, Some(port)));
    let is_registry = is_name_part(host)
        && port.is_none_or(|port| port.parse::<u16>().is_ok())
        && path.is_none_or(|path| path.split('/').all(is_name_part));
    let checks = [
        (
            Field::Registry,
            !registry.is_empty() && !is_registry,
            "Write it like registry.example.com/federatedai: in lower case, without a scheme.",
        ),
        (
            Field::PullSecrets,
            !settings.pull_secrets().all(is_dns_name),
            "Enter the lower-case names of Secrets, with commas between them.",
        ),
        (
            Field::Storage,
            matches!(&settings.storage, PartyStorage::Class { name } if !is_dns_name(name.trim())),
            "Enter the lower-case name of a storage class.",
        ),
        (
            Field::Storage,
            uses_operator && settings.storage != PartyStorage::None,
            "The operator drops the class or the size of most volumes. Choose a KubeFATE connection.",
        ),
        (
            Field::IngressClass,
            !ingress_class.is_empty() && !is_dns_name(ingress_class),
            "Enter the lower-case name of an Ingress class.",
        ),
        (Field::IngressClass, !ingress_class.is_empty() && version < V1_8, "Charts before v1.8 name no Ingress class."),
        (
            Field::IngressClass,
            !ingress_class.is_empty() && uses_operator,
            "The operator drops the Ingress class. Choose a KubeFATE connection.",
        ),
    ];
    let failed = checks.into_iter().filter(|(_, fails, _)| *fails);
    failed.map(|(field, _, message)| DesignProblem { field, message: message.to_owned() }).collect()
}
