//! The 1.x job that a FateJob holds as two JSON texts.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Snapshot;
use qd_model::fate::FATE_CLUSTER;
use qd_model::fate::job_spec::{JobFormat, JobSpec};
use qd_spec::form::embedded::unpack;
use serde_json::Value;

use crate::fate::party::Party;
use crate::fate::submission::{Holder, Server};

pub(super) const HOLDER: Holder = Holder { reads: FATE_CLUSTER, server, job, format: JobFormat::Dsl, put };

/// The places of the DSL and of the runtime conf.
pub(super) fn places() -> [FieldPath; 2] {
    ["spec.jobConf.pipeline", "spec.jobConf.modulesConf"].map(FieldPath::of)
}

/// `None` unless both texts are JSON objects. Its places lead into the texts.
pub(super) fn job(document: &Value) -> Option<JobSpec> {
    let (unpacked, [dsl, conf]) = (unpack(document, &places()), places());
    let are_objects = [&dsl, &conf].iter().all(|place| place.get(&unpacked).is_some_and(Value::is_object));
    are_objects.then(|| JobSpec::read_dsl(&unpacked, dsl, conf))
}

/// The FATE-Flow of the FateCluster that the job names.
pub(super) fn server(document: &Value, snapshot: &Snapshot) -> Server {
    let named = document.at("spec.fateClusterRef");
    let found = snapshot.look_up(FATE_CLUSTER, named.text("namespace"), named.text("name"));
    let party = found.ok().flatten().and_then(Party::of);
    party
        .map(|it| Server { version: it.version, party_id: it.party_id.map(|id| id.to_string()), ..Server::default() })
        .unwrap_or_default()
}

fn put(job: Value) -> Vec<Edit> {
    let texts = ["dsl", "runtime_conf"].map(|key| format!("{:#}", job[key]));
    places().into_iter().zip(texts).map(|(place, text)| Edit::set(place, text)).collect()
}
