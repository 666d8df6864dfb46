//! The everyday actions, proposed like any other change.

use jiff::Timestamp;
use qd_connect::Query;
use qd_kinds::kubernetes::actions::{self, AdminAction};
use qd_kinds::kubernetes::debugging::DebugChoices;
use qd_kinds::kubernetes::finalizers::Finalizer;
use qd_kinds::kubernetes::rollout::RolloutRevision;
use qd_kinds::kubernetes::running_now;
use qd_kinds::kubernetes::sizing::sizing;
use qd_model::kubeadmiral::{Federation, HEALTH_READS};
use qd_model::kubernetes::{Deployment, FORCE_DELETE, POD};
use qd_model::{Object, Reference, catalog, from_value};
use qd_spec::plan::Intent;
use serde_json::Value;

use super::scale::scaling;
use crate::connection::Connections;
use crate::{Error, ErrorCode, Result};

/// The title and the intents of one action on these objects.
pub(crate) async fn action_intents(
    connections: &Connections,
    objects: &[Reference],
    action: &AdminAction,
) -> Result<(String, Vec<Intent>)> {
    // Said at once, since each object is fetched before the planner counts them.
    if objects.len() > qd_spec::plan::MOST_REQUESTS {
        let most = qd_spec::plan::MOST_REQUESTS;
        return Err(Error::invalid(format!("One change can act on at most {most} objects. Select fewer.")));
    }
    let mut intents = Vec::new();
    for reference in objects {
        intents.extend(intents_for(connections, reference, action).await?);
    }
    // A drain cordons all its nodes first, or pods would move from one of them to the next.
    intents.sort_by_key(|intent| matches!(intent, Intent::Action { .. }));
    let subject = match objects {
        [] => return Err(Error::invalid("Select an object first.")),
        [only] => {
            let meta = catalog::meta(&only.kind, &object(connections, only).await?);
            format!("{} {}", only.kind.name(), meta.name)
        }
        [first, ..] => {
            let title = catalog::find(&first.kind).map(|kind| kind.title.to_lowercase());
            format!("{} {}", objects.len(), title.as_deref().unwrap_or("objects"))
        }
    };
    Ok((action.title(&subject), intents))
}

/// A workload's rollout revisions, newest first.
pub async fn revisions(connections: &Connections, reference: &Reference) -> Result<Vec<RolloutRevision>> {
    let (workload, kind) = (object(connections, reference).await?, RolloutRevision::kept_in(&reference.kind));
    let (session, meta) =
        (connections.session(&reference.connection).await?, catalog::meta(&reference.kind, &workload));
    if Federation::new(&session.snapshot(HEALTH_READS).await).is_federated(&reference.kind, &meta) {
        return Err(Error::invalid(format!(
            "{} runs in the fleet's members, and the host keeps no revisions of it. Undo a change from History, or \
             compare the revisions of its copy in a member.",
            meta.name
        )));
    }
    let mut lease = session.loaded_lease(&[Query::from(kind).in_namespace(&meta.namespace)]).await;
    let snapshot = lease.snapshot();
    let records = snapshot.list_covering(kind, &meta.namespace).map_err(|gap| {
        Error::failed(lease.freshness(kind).cause.unwrap_or_else(|| format!("Its revisions are not known: {gap}.")))
    })?;
    let mut revisions = Vec::new();
    for record in records.owned_by(&reference.kind, &meta.name) {
        if record.meta.owner.as_ref().is_some_and(|owner| owner.uid == meta.uid) {
            let record = session.connection.get(&kind.into(), &record.key).await?;
            revisions.extend(RolloutRevision::new(&record.value, &workload));
        }
    }
    revisions.sort_by_key(|revision| std::cmp::Reverse(revision.number));
    Ok(revisions)
}

/// The finalizers that an object has now.
pub async fn finalizers(connections: &Connections, reference: &Reference) -> Result<Vec<Finalizer>> {
    Ok(Finalizer::all_of(&reference.kind, &object(connections, reference).await?))
}

/// The debug container that a pod would get.
pub async fn debug_choices(connections: &Connections, pod: &Reference) -> Result<DebugChoices> {
    Ok(DebugChoices::of(&from_value(&object(connections, pod).await?)))
}

async fn object(connections: &Connections, Reference { connection, kind, key }: &Reference) -> Result<Value> {
    Ok(connections
        .session(connection)
        .await?
        .connection
        .get(kind, key)
        .await
        .map_err(|cause| cause.on(connection))?
        .value)
}

async fn intents_for(connections: &Connections, reference: &Reference, action: &AdminAction) -> Result<Vec<Intent>> {
    if matches!(action, AdminAction::Restart | AdminAction::RollBack { .. })
        && from_value::<Deployment>(&object(connections, reference).await?).spec.paused
    {
        return Err(Error::invalid(format!("The rollout of {} is paused. Resume it first.", reference.key)));
    }
    let intent = match action {
        AdminAction::Delete => Intent::Delete { reference: reference.clone() },
        AdminAction::Label { key, value } => {
            actions::labelling(reference, key, value.as_deref()).map_err(Error::invalid)?
        }
        AdminAction::Scale { replicas } => scaling(connections, reference, *replicas).await?,
        AdminAction::Restart => actions::restarting(reference, Timestamp::now()),
        AdminAction::Pause { paused } => actions::switching(reference, "spec.paused", *paused),
        AdminAction::Suspend { suspended } => actions::switching(reference, "spec.suspend", *suspended),
        AdminAction::Cordon { cordoned } => actions::switching(reference, "spec.unschedulable", *cordoned),
        AdminAction::RunNow => running_now(reference, &object(connections, reference).await?, Timestamp::now()),
        AdminAction::RollBack { revision } => {
            let found = revisions(connections, reference).await?.into_iter().find(|own| own.number == *revision);
            let found = found.ok_or_else(|| Error::not_found(format!("Revision {revision} is no longer kept.")))?;
            found.restoring(reference)
        }
        AdminAction::Drain if reference.kind == qd_model::kubeadmiral::CLUSTER => {
            qd_kinds::kubeadmiral::draining_member(reference, &object(connections, reference).await?)
        }
        AdminAction::SetResources { sizes } => {
            let object = Object::named(reference.kind.clone(), object(connections, reference).await?);
            Intent::Edit { reference: reference.clone(), edits: sizing(&object, sizes).map_err(Error::invalid)? }
        }
        AdminAction::Debug { debugger } => debugger.adding(reference, &object(connections, reference).await?),
        AdminAction::ForceDelete => {
            let uid = catalog::meta(POD, &object(connections, reference).await?).uid;
            actions::removing(&reference.connection, &reference.key, &uid, FORCE_DELETE)
        }
        AdminAction::RemoveFinalizer { name } => {
            let edit = Finalizer::removal(&reference.kind, &object(connections, reference).await?, name);
            let edit = edit.ok_or_else(|| Error::not_found(format!("The finalizer {name} has gone already.")))?;
            Intent::Edit { reference: reference.clone(), edits: vec![edit] }
        }
        AdminAction::Drain => {
            let session = connections.session(&reference.connection).await?;
            let name = session.connection.name_of(&reference.key);
            let pods = name.map_or_else(|| Query::from(POD), |(_, node)| Query::pods_on(node));
            let snapshot = session.snapshot(&[pods]).await;
            let node = catalog::meta(&reference.kind, &object(connections, reference).await?).name;
            return actions::draining(reference, &node, &snapshot).map_err(|gap| {
                let message = format!("A drain needs the current pods of every namespace, and {gap}.");
                Error::new(ErrorCode::Forbidden, message).on(&reference.connection)
            });
        }
    };
    Ok(vec![intent])
}
