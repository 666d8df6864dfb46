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
    /// Change the requests and limits in a workload's pod template.
    SetResources,
    /// Change those of a running pod, in place.
    Resize,
    /// Show why a pod has no node yet.
    ExplainPending,
    /// Add a container with tools to a running pod.
    Debug,
    /// Delete a pod without waiting for its node to confirm that it has stopped.
    ForceDelete,
    /// Let go of an object that is being deleted.
    RemoveFinalizer,
    /// List what keeps a deleted namespace from going.
    ListRemains,
    /// Create the claim for an NFS storage node's volume.
    ClaimVolume,
    /// Have Helm install a release again with other values or another chart.
    UpgradeRelease,
    RollBackRelease,
    UninstallRelease,
    /// Read a FATE party's logs through KubeFATE.
    PartyLogs,
    /// Take a FATE party to a newer chart version.
    UpgradeParty,
    /// Stop a KubeFATE install that is running.
    StopInstall,
    /// Stop a FATE-Flow job that has not ended.
    StopJob,
    /// Run again the components of a FATE-Flow job that have not succeeded.
    RerunJob,
    /// Overwrite the status of a Podling pod or task.
    SetStatus,
    /// Remove a node from a Podling master.
    Deregister,
}
