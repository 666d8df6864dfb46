//! What applying a workload would do to its pods.

use qd_model::Note;
use qd_model::kubernetes::Refusal;

use super::ranking::NodeRanking;
use super::snapshot::StoredPod;
use super::victims::Preemption;

/// The pods of one workload once its controller, admission and the scheduler have done all that they can.
#[derive(Default)]
pub(super) struct Outcome<'a> {
    pub wanted: i64,
    pub stopped: Vec<StoredPod<'a>>,
    /// The ordinal and the node index of each new pod.
    pub started: Vec<(i64, usize)>,
    /// Pods that find no node.
    pub pending: i64,
    /// Pods that the API server would not create, because of `refusal`.
    pub refused: i64,
    pub refusal: Option<Refusal>,
    /// Old pods that keep running because the rollout stalls.
    pub not_replaced: i64,
    /// Pods that the preview did not come to.
    pub untried: i64,
    /// How many of `preemption.victims` make room for the first new pod that evicts any.
    pub first_victims: usize,
    pub preemption: Preemption,
    /// The ranking for the first new pod. If no pod would be created, it is for one extra replica.
    pub first: NodeRanking,
    /// The ranking for the first unschedulable pod, unless `first` already shows that pod.
    pub stuck: Option<NodeRanking>,
    pub notes: Vec<Note>,
}
