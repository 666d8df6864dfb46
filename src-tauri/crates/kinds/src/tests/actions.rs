//! Which actions an object offers.

use qd_model::Object;
use qd_model::kubernetes::{CRON_JOB, DEPLOYMENT, NODE, POD};

use crate::registry;

use serde_json::{Value, json};

use qd_model::Action;
use qd_model::Action::*;

fn offered(kind: &str, object: Value, among: &[Action]) -> Vec<Action> {
    let entry = registry::entry(&Object::named(kind.into(), object));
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
fn only_a_pod_that_waits_for_a_node_is_explained() {
    let explain = |spec, phase| offered(POD, json!({"spec": spec, "status": {"phase": phase}}), &[ExplainPending]);
    assert_eq!(explain(json!({}), "Pending"), [ExplainPending]);
    assert_eq!(explain(json!({"schedulingGates": [{"name": "quota"}]}), "Pending"), [ExplainPending]);
    assert_eq!(explain(json!({"nodeName": "a"}), "Pending"), []);
    assert_eq!(explain(json!({}), "Failed"), []);
}

#[test]
fn only_a_running_install_can_be_stopped() {
    let stop =
        |method, status| offered(qd_model::fate::JOB, json!({"method": method, "status": status}), &[StopInstall]);
    assert_eq!(stop("ClusterInstall", "Running"), [StopInstall]);
    assert_eq!(stop("ClusterInstall", "Success"), []);
    assert_eq!(stop("ClusterUpdate", "Running"), []);
}

#[test]
fn only_an_nfs_node_has_a_volume_to_claim() {
    let claim = |driver| offered(qd_model::storage::STORAGE_NODE, json!({"spec": {"type": driver}}), &[ClaimVolume]);
    assert_eq!((claim("nfs"), claim("glusterfs")), (vec![ClaimVolume], vec![]));
}
