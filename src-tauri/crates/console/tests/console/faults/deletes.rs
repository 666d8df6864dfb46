//! Deletes whose last check cannot be made.

use qd_model::kubernetes::NAMESPACE;
use qd_model::{Key, Reference};
use qd_spec::plan::{Intent, StepState};

use super::idle::Watched;
use super::{Fault, LAB, seed};

#[tokio::test(flavor = "multi_thread")]
async fn a_namespace_stays_if_what_it_holds_can_no_longer_be_listed() {
    seed(&LAB, "lapse");
    let Watched { proxy, console, id, .. } = &Watched::open().await;
    let reference = Reference { connection: id.clone(), kind: NAMESPACE.into(), key: Key::named("", "lapse") };
    let review = console.changes.propose(vec![Intent::Delete { reference }]).await.unwrap();
    proxy.inject("/lapse/configmaps", Fault::LostReply);
    let change = console.changes.apply(&review.id, &review.names_to_type).await.unwrap();
    let step = console.history.settled(&change).await.unwrap().steps.remove(0);
    assert_eq!(step.state, StepState::Failed);
    assert!(step.message.unwrap().contains("ConfigMap cannot be listed now"));
    assert_eq!(LAB.kubectl(&["get", "namespace", "lapse", "-o", "jsonpath={.status.phase}"]).unwrap(), "Active");
}
