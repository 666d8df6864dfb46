//! The dry run of one pod of each workload that a change starts, so that webhooks and admission policies have their say.

use std::collections::HashSet;

use futures::StreamExt;
use qd_connect::{Access, Capability, Missing, Mode, Outcome, Permission, Reason};
use qd_model::kubernetes::{AdmissionPlugin, POD, Pod, Refusal};
use qd_model::step::{Operation, Step};
use qd_model::{Key, Note, NoteLevel};
use qd_policy::admission::{TrialPod, Waiver};
use qd_policy::{ObjectChange, Transition};

use super::check::DryRun;
use super::checking::overlapped;
use super::send::send;
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, checks};

/// The group of webhook configurations and admission policies.
const POLICY_GROUP: &str = "admissionregistration.k8s.io";

/// The notes for each step, by its position, and the model's refusals that the server does not make. `writes` are the change's objects on this connection.
pub(super) async fn assess(
    connections: &Connections,
    session: &Session,
    writes: &[(usize, ObjectChange)],
    checks: &[DryRun],
) -> (Vec<(usize, Note)>, Vec<Waiver>) {
    if !(session.site().is_cluster() && session.can(Capability::DryRun) && session.served(POD).is_some()) {
        return Default::default();
    }
    let accepted = writes.iter().filter(|(position, _)| !matches!(checks[*position], DryRun::Refused(_)));
    let pods: Vec<_> = accepted.filter_map(|(position, change)| Some((*position, TrialPod::of(change)?))).collect();
    if pods.is_empty() || connections.ensure_writable(&session.id).is_err() {
        let notes = pods.iter().map(|(position, _)| (*position, unchecked("the connection is locked.")));
        return (notes.collect(), Vec::new());
    }

    if writes.iter().any(|(_, change)| change.kind.group() == POLICY_GROUP) {
        let notes = pods.iter().map(|(position, _)| (*position, unchecked("this change alters them too.")));
        return (notes.collect(), Vec::new());
    }

    let reads: HashSet<_> = pods.iter().flat_map(|(_, pod)| pod.reads()).collect();
    let queries: Vec<_> = reads.into_iter().map(checks::query).collect();
    let answers = overlapped(pods.iter().map(|(_, pod)| dry_run(session, pod)).collect()).collect::<Vec<_>>();
    let (snapshot, answers) = tokio::join!(session.snapshot(&queries), answers);
    let transition = &Transition::new(&snapshot, writes.iter().map(|(_, change)| change.clone()).collect(), true);
    let run = |((position, pod), answer): ((usize, TrialPod), Result<Outcome, Error>)| async move {
        let trial = Trial { session, transition, now: pod.predict(&transition.before), pod };
        let is_accepted = answer.is_ok();
        let notes = match answer {
            Ok(outcome) => trial.accepted(&outcome, &checks[position]),
            Err(cause) => trial.refused(&cause).await.into_iter().collect(),
        };
        (position, notes, is_accepted, trial.pod.waivers(&transition.before))
    };
    let runs: Vec<_> = pods.into_iter().zip(answers).map(run).collect();
    let (mut all, mut waived, mut upheld) = (Vec::new(), Vec::new(), Vec::new());
    for (position, notes, is_accepted, waivers) in overlapped(runs).collect::<Vec<_>>().await {
        all.extend(notes.into_iter().map(|note| (position, note)));
        if is_accepted { waived.extend(waivers) } else { upheld.extend(waivers) }
    }
    // Pod Security may have exempted only the user who sent the trial.
    waived.retain(|waiver| !upheld.contains(waiver) && waiver.1.plugin != AdmissionPlugin::PodSecurity);
    (all, waived)
}

async fn dry_run(session: &Session, pod: &TrialPod) -> Result<Outcome, Error> {
    let create = Operation::Create { body: pod.document.clone().into() };
    send(session, &mut Step::new(session.id.clone(), POD.into(), create), Mode::DryRun).await
}

fn unchecked(cause: &str) -> Note {
    Note::new(
        NoteLevel::Unchecked,
        format!("Whether webhooks and admission policies allow its pods is not known: {cause}"),
    )
}

/// One pod's dry run. The server judges it by the cluster as it is, before the change.
struct Trial<'a> {
    session: &'a Session,
    transition: &'a Transition,
    pod: TrialPod,
    /// What our own model of admission expects the server to answer.
    now: Result<Pod, Refusal>,
}

impl Trial<'_> {
    /// `workload` is the dry run of the workload itself.
    fn accepted(&self, outcome: &Outcome, workload: &DryRun) -> Vec<Note> {
        // The server words a warning about a template like that about its pod, but for the field's path.
        let of_pod = |warning: &String| warning.replace("spec.jobTemplate.", "").replace("spec.template.", "");
        let said: Vec<_> = match workload {
            DryRun::Passed(own) => own.warnings.iter().map(of_pod).collect(),
            _ => Vec::new(),
        };
        let warnings = outcome.warnings.iter().filter(|warning| !said.contains(warning));
        let mut notes: Vec<_> = warnings
            .map(|warning| Note::new(NoteLevel::Warning, format!("The server warns about its pods: {warning}")))
            .collect();
        match (&self.now, &outcome.after) {
            (Ok(predicted), Some(answer)) => notes.extend(TrialPod::additions(predicted, &answer.value)),
            (Err(refusal), _) if self.is_reported(refusal) => {
                let text = format!("The server accepted a trial pod despite {}.", refusal.rule);
                notes.push(match refusal.plugin {
                    // Pod Security can exempt a user, and the trial is not sent as the controller.
                    AdmissionPlugin::PodSecurity => Note::new(
                        NoteLevel::Unchecked,
                        text + " If it exempts only you, the controller's pods will be refused.",
                    ),
                    _ => Note::new(NoteLevel::Info, text + " The preview follows the server."),
                });
            }
            _ => {}
        }
        notes
    }

    async fn refused(&self, cause: &Error) -> Option<Note> {
        if let Some(missing) = self.comes_with_change(cause) {
            return Some(unchecked(&format!("the {missing} only comes with this change.")));
        }
        if !matches!(cause.code, ErrorCode::Forbidden | ErrorCode::Invalid | ErrorCode::NotFound) {
            return Some(unchecked(&format!("a trial pod got no answer. {}", cause.message)));
        }
        let permission = Permission { access: Access::Create, kind: POD.into(), subresource: None };
        let namespace = self.pod.namespace();
        if let Ok(Some(_)) = self.session.connection.denial(&permission, namespace, "").await {
            return Some(unchecked(&format!("you may not create pods in {namespace}, not even as a dry run.")));
        }
        match &self.now {
            // The preview counts quotas over the whole rollout, in which old pods make room.
            Err(refusal) if refusal.plugin == AdmissionPlugin::ResourceQuota && cause.reason == Some(Reason::Quota) => {
                None
            }
            Err(refusal) if self.is_reported(refusal) => None,
            Err(refusal) if refusal.plugin != AdmissionPlugin::ResourceQuota => {
                Some(unchecked(&format!("{} refuses a trial pod until this change is applied.", refusal.rule)))
            }
            _ => Some(Note::new(
                NoteLevel::Danger,
                format!("None of its pods would be created, as a trial pod shows. {}", cause.message),
            )),
        }
    }

    /// Whether the refusal stops every pod and outlasts the change, so that the preview tells of it.
    fn is_reported(&self, refusal: &Refusal) -> bool {
        let lasts = |later: Refusal| later.plugin != AdmissionPlugin::ResourceQuota;
        refusal.plugin != AdmissionPlugin::ResourceQuota && self.pod.predict(&self.transition.after).is_err_and(lasts)
    }

    /// What the server missed, if this change creates it: "Namespace `shop`".
    fn comes_with_change(&self, cause: &Error) -> Option<String> {
        let Missing::Object(kind, key) = cause.missing.as_deref()? else { return None };
        let mut created = self.transition.changes.iter().filter(|change| change.after.is_some());
        let own = created.find(|change| change.kind == *kind && Key::named(&change.namespace, &change.name) == *key)?;
        Some(format!("{} `{}`", kind.name(), own.name))
    }
}
