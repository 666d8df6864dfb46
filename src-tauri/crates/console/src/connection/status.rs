//! The list of connections as the window shows it, each with its state and its kinds.

use jiff::Timestamp;
use qd_connect::{Capability, ConnectionNote};
use qd_kinds::registry;
use qd_model::kubernetes::SERVICE;
use qd_model::{ConnectionId, Key, KindInfo, Reference, catalog};
use qd_spec::Area;
use serde::Serialize;
use specta::Type;

use super::profile::{ConnectionSettings, Profile};
use super::session::{RECONNECTING, Session};
use crate::{Error, ErrorCode};

/// Whether a connection is open and answering, or why it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ConnectionState {
    Closed,
    Connecting,
    /// It is reached through a Service that has no pod that answers. It goes on by itself when there is one.
    Waiting,
    Live,
    /// Open on saved files.
    Offline,
    Reconnecting,
    Stale,
    /// Its address now leads to another cluster.
    Replaced,
    Forbidden,
    SignIn,
    Failed,
}

/// A served kind, with its place in the navigation.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct KindView {
    pub info: KindInfo,
    /// As its documents spell it: `StatefulSet`.
    pub name: String,
    pub title: String,
    pub group: String,
    pub area: Area,
}

/// A connection as the window lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionView {
    pub id: ConnectionId,
    pub settings: ConnectionSettings,
    /// Two or three characters that no other connection has.
    pub initials: String,
    /// Its name in the kubeconfig.
    pub context: Option<String>,
    /// The region, account or project that a provider's context names.
    pub whereabouts: Option<String>,
    pub address: String,
    pub removable: bool,
    pub from_kubeconfig: bool,
    /// The Service that it is reached through.
    pub through: Option<Reference>,
    pub state: ConnectionState,
    pub cause: Option<String>,
    /// When a failing connection last answered.
    pub since: Option<String>,
    /// Present while it is open.
    pub open: Option<OpenConnection>,
}

/// What an open connection offers.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct OpenConnection {
    /// Changes when the connection is opened anew, which ends every view of it.
    pub session: u32,
    pub capabilities: Vec<Capability>,
    /// In the order of the navigation.
    pub kinds: Vec<KindView>,
    pub version: Option<String>,
    pub default_namespace: Option<String>,
    pub notes: Vec<ConnectionNote>,
}

impl KindView {
    fn new(info: &KindInfo) -> Self {
        let (name, known) = (info.id.name(), catalog::find(&info.id));
        Self {
            name: name.to_owned(),
            title: known.map_or(name, |definition| definition.title).to_owned(),
            group: info.id.group().to_owned(),
            area: registry::kind(&info.id).area(),
            info: info.clone(),
        }
    }
}

impl ConnectionView {
    pub(super) fn closed(profile: Profile, initials: String) -> Self {
        Self {
            initials,
            context: profile.context_name().map(str::to_owned),
            whereabouts: super::naming::whereabouts(&profile),
            settings: profile.settings(),
            removable: profile.is_added() || profile.is_rendered(),
            from_kubeconfig: matches!(profile.target, qd_connect::Target::Context { .. }),
            through: profile.target.service().map(|service| Reference {
                connection: service.cluster.clone(),
                kind: SERVICE.into(),
                key: Key::named(&service.namespace, &service.name),
            }),
            state: if profile.problem.is_some() { ConnectionState::Failed } else { ConnectionState::Closed },
            id: profile.id,
            address: profile.address,
            cause: profile.problem,
            since: None,
            open: None,
        }
    }

    pub(super) fn with_error(self, cause: &Error, otherwise: ConnectionState) -> Self {
        let state = match cause.code {
            ErrorCode::Forbidden => ConnectionState::Forbidden,
            ErrorCode::SignIn => ConnectionState::SignIn,
            ErrorCode::OtherCluster => ConnectionState::Replaced,
            _ => otherwise,
        };
        Self { state, cause: Some(cause.message.clone()), ..self }
    }

    pub(super) fn opened(self, session: &Session) -> Self {
        let (status, capabilities) = (session.status(), session.connection.capabilities());
        let state =
            if capabilities.contains(&Capability::Live) { ConnectionState::Live } else { ConnectionState::Offline };
        let mut kinds: Vec<_> = status.kinds.iter().map(KindView::new).collect();
        kinds.sort_by_cached_key(|kind| {
            let listed = registry::all().position(|known| kind.info.id == known.resource().id);
            (kind.area, listed.unwrap_or(usize::MAX), kind.group.clone(), kind.name.clone())
        });
        let open = OpenConnection {
            session: session.serial,
            capabilities,
            kinds,
            version: status.version,
            default_namespace: status.default_namespace,
            notes: status.notes,
        };
        let since = *session.failing_since.lock();
        let view = Self { state, since: since.map(|since| since.to_string()), open: Some(open), ..self };
        match &status.error {
            None => view,
            Some(cause) if since.is_some_and(|since| since + RECONNECTING <= Timestamp::now()) => {
                view.with_error(cause, ConnectionState::Stale)
            }
            Some(cause) => view.with_error(cause, ConnectionState::Reconnecting),
        }
    }
}
