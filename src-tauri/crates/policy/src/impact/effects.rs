//! What becomes of an object when something that it refers to is not there.

use qd_model::NoteLevel::{Danger, Info, Warning};
use qd_model::kubernetes::{CLAIM, GATEWAY_CLASS, INGRESS_CLASS, STORAGE_CLASS, Service, ServicePort};
use qd_model::{Dependency, Entry, NoteLevel, Part, Purpose};

/// The outcome of a broken reference. The most serious sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effect {
    pub level: NoteLevel,
    /// Said of those that refer, when their target is taken away.
    pub lost: &'static str,
    /// Said of one that refers, when its target is not there to begin with.
    pub missing: &'static str,
}

impl Effect {
    pub fn of(dependency: &Dependency) -> Self {
        let (level, lost, missing) = match (dependency.purpose, &*dependency.kind, dependency.optional) {
            (Purpose::Certificate, _, true) => (Info, "cert-manager is asked to issue a new one.", ""),
            (Purpose::Class, _, true) => (Info, "Volumes that exist go on working, but cannot be expanded.", ""),
            (Purpose::Subject, ..) => (Info, "A new account of the same name would get the same access.", ""),
            (Purpose::SubPath, ..) => (Warning, "New pods get an empty directory in place of the file.", ""),
            (Purpose::Environment | Purpose::Volume, _, true) => {
                (Info, "The reference is optional, so new pods start without it.", "")
            }
            (Purpose::Token | Purpose::Endpoints | Purpose::Budget, ..) | (_, _, true) => {
                (Info, "Nothing stops without it.", "")
            }
            (Purpose::Volume, CLAIM, _) => (
                Warning,
                "It stays Terminating until the pods that mount it are gone, and new ones cannot start.",
                "Pods that mount it stay pending.",
            ),
            (Purpose::Environment | Purpose::Volume | Purpose::VolumeCredentials, ..) => {
                (Warning, "Running pods go on, but new ones cannot start.", "New pods cannot start.")
            }
            (Purpose::ImagePull, ..) => (
                Warning,
                "Running pods go on, but images that need it cannot be pulled.",
                "Images that need it cannot be pulled.",
            ),
            (Purpose::Account, ..) => (
                Warning,
                "The API server refuses the tokens of running pods, and no new pod can be created.",
                "No new pod can be created.",
            ),
            (Purpose::Class, STORAGE_CLASS, _) => (
                Warning,
                "No new volume can be provisioned, so new claims stay pending.",
                "No volume can be provisioned.",
            ),
            (Purpose::Class, INGRESS_CLASS | GATEWAY_CLASS, _) => {
                (Warning, "Its controller may stop serving that traffic.", "No controller may serve this traffic.")
            }
            (Purpose::Class, ..) => {
                (Warning, "Running pods go on, but no new one can be created.", "No new pod can be created.")
            }
            (Purpose::Storage, ..) => {
                (Warning, "It stays Terminating for as long as the claim is bound to it.", "The claim cannot be bound.")
            }
            (Purpose::PodNames, ..) => {
                (Warning, "The pods lose their own DNS names.", "The pods get no DNS names of their own.")
            }
            (Purpose::Backend, ..) => {
                (Danger, "Requests that are routed there fail.", "Requests that are routed there fail.")
            }
            (Purpose::Certificate, ..) => {
                (Danger, "Clients get a default certificate or none.", "Clients get a default certificate or none.")
            }
            (Purpose::Parent, ..) => (Danger, "No traffic comes that way any more.", "No traffic comes that way."),
            (Purpose::ScaleTarget, ..) => {
                (Warning, "That leaves nothing to scale.", "The autoscaler has nothing to scale.")
            }
            (Purpose::Role, ..) => {
                (Warning, "A binding grants nothing without its role.", "The binding grants nothing.")
            }
        };
        Self { level, lost, missing }
    }
}

/// Whether an object has a key or a port. `None` for a Secret whose keys are not known.
pub(super) fn has_part(target: &Entry, part: &Part) -> Option<bool> {
    let has_port = |is_it: &dyn Fn(&ServicePort) -> bool| {
        target.summary::<Service>().map(|service| service.is_alias || service.ports.iter().any(is_it))
    };
    match part {
        Part::Key(key) => Some(target.data_keys()?.0.contains(key)),
        Part::Port(number) => has_port(&|port| port.port == Some(*number)),
        Part::PortName(name) => has_port(&|port| port.name == **name),
    }
}
