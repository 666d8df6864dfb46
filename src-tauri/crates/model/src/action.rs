//! The actions that only some objects offer. Edit, clone, label and delete follow from a kind's verbs instead.

use serde::Serialize;
use specta::Type;

/// Something that an object offers in its current state. Whether the connection and the user can do it is asked apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Scale,
    Restart,
    RollBack,
    PauseRollout,
    ResumeRollout,
    RunNow,
    SuspendSchedule,
    ResumeSchedule,
    Cordon,
    Uncordon,
    Drain,
    Logs,
    Terminal,
    ForwardPort,
    PublishWithService,
    PublishWithIngress,
    /// Create the claim for an NFS storage node's volume.
    ClaimVolume,
    /// Read a FATE party's logs through KubeFATE.
    PartyLogs,
    /// Stop a KubeFATE install that is running.
    StopInstall,
    /// Overwrite the status of a Podling pod or task.
    SetStatus,
    /// Remove a node from a Podling master.
    Deregister,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Action::{self, *};
    use crate::kubernetes::{CRON_JOB, DEPLOYMENT, NODE};
    use crate::{Entry, Object, fate, storage};

    fn offered(kind: &str, object: Value, among: &[Action]) -> Vec<Action> {
        let entry = Entry::new(&Object::named(kind.into(), object), None);
        entry.actions.iter().copied().filter(|action| among.contains(action)).collect()
    }

    #[test]
    fn a_switch_follows_the_spec_whatever_the_status_says() {
        let stalled = json!({"conditions": [{"type": "Progressing", "status": "False"}]});
        for (kind, flag, switches) in [
            (DEPLOYMENT, "paused", [PauseRollout, ResumeRollout]),
            (CRON_JOB, "suspend", [SuspendSchedule, ResumeSchedule]),
            (NODE, "unschedulable", [Cordon, Uncordon]),
        ] {
            // A manifest in a folder has no status at all.
            for saved in [json!({}), json!({"status": stalled})] {
                for on in [false, true] {
                    let mut object = saved.clone();
                    object["spec"] = json!({flag: on});
                    assert_eq!(offered(kind, object, &switches), [switches[usize::from(on)]], "{kind}");
                }
            }
        }
    }

    #[test]
    fn only_a_running_install_can_be_stopped() {
        let stop = |method, status| offered(fate::JOB, json!({"method": method, "status": status}), &[StopInstall]);
        assert_eq!(stop("ClusterInstall", "Running"), [StopInstall]);
        assert_eq!(stop("ClusterInstall", "Success"), []);
        assert_eq!(stop("ClusterUpdate", "Running"), []);
    }

    #[test]
    fn only_an_nfs_node_has_a_volume_to_claim() {
        let claim = |driver| offered(storage::STORAGE_NODE, json!({"spec": {"type": driver}}), &[ClaimVolume]);
        assert_eq!((claim("nfs"), claim("glusterfs")), (vec![ClaimVolume], vec![]));
    }
}
