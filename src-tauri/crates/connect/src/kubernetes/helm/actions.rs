//! Upgrades, rolls back and uninstalls a release: first as a rehearsal, and then only as it was rehearsed.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use qd_model::helm::{Manifest, ROLL_BACK, Record, Request, Revision, UNINSTALL, UPGRADE, compared, status};
use qd_model::step::{Operation, ReverseAction, Step};
use qd_model::{Key, Object, Stated};
use serde::Deserialize;
use serde_json::json;

use super::command::Helm;
use super::read::{record, revisions};
use crate::digest::hex_digest;
use crate::kubernetes::cluster::Cluster;
use crate::{Error, ErrorCode, Mode, Outcome, Reason, Rehearsal, Releases, Result};

/// How many revisions Helm keeps unless it is told otherwise.
const DEFAULT_HISTORY: usize = 10;
/// Between two renderings, so that a template which prints the time gives two results.
const TICK: Duration = Duration::from_secs(1);

#[async_trait]
impl Releases for Cluster {
    async fn record(&self, release: &Key, revision: Option<u32>) -> Result<Record> {
        match revision {
            Some(number) => record(self, release, number).await,
            None => Ok(latest(self, release).await?.0),
        }
    }

    async fn rehearse(&self, release: &Key, action: &str, mut request: Request) -> Result<Rehearsal> {
        let (latest, history) = latest(self, release).await?;
        let kinds = self.status.borrow().kinds.clone();
        let mut helm = Helm::new(self, &latest).await?;
        let major = helm.major_version().await?;
        let (mut installed, mut volatile) = (latest.clone(), Vec::new());
        let wanted = match action {
            UPGRADE => {
                let upgrade = helm.prepare(&request.chart, &request.values)?;
                let wanted = helm.render(&upgrade).await?;
                tokio::time::sleep(TICK).await;
                let again = digests(&helm.render(&upgrade).await?.objects_and_hooks(&kinds));
                let manifest = wanted.objects_and_hooks(&kinds);
                let differing = manifest.objects.iter().filter(|object| !again.contains(&digest(object)));
                volatile = differing.map(|object| format!("{} {}", object.kind.name(), object.key)).collect();
                (request.digests, request.object_count) = (&digests(&manifest) & &again, manifest.objects.len());
                let deployed = history.iter().find(|revision| revision.status == status::DEPLOYED);
                if let Some(deployed) = deployed.filter(|deployed| deployed.number != latest.number) {
                    installed = record(self, release, deployed.number).await?;
                }
                Some(wanted)
            }
            ROLL_BACK => Some(record(self, release, request.to).await?),
            UNINSTALL => None,
            other => return Err(unknown(other)),
        };
        drop(helm);
        request.reviewed_uid.clone_from(&latest.uid);
        request.difference = compared([Some(&installed), wanted.as_ref()], &kinds, false);
        let applies_on_server = major >= 4 && wanted.as_ref().is_some_and(Record::is_applied_on_server);
        Ok(Rehearsal { latest, installed, wanted, applies_on_server, volatile, request })
    }
}

pub(in crate::kubernetes) async fn execute(cluster: &Cluster, step: &Step, mode: Mode) -> Result<Outcome> {
    let Operation::Action { name, key: Some(release), arguments } = &step.operation else {
        return Err(Error::unsupported("writes to a release other than Helm's"));
    };
    let request = Request::deserialize(arguments).map_err(|_| Error::invalid("The stored change is damaged."))?;
    let (before, history) = latest(cluster, release).await?;
    if before.uid != request.reviewed_uid {
        return Err(changed(&format!("The release is now at revision {}, and has changed", before.number)));
    }
    let outcome = Outcome { key: Some(release.clone()), ..Outcome::default() };
    if mode == Mode::DryRun {
        return Ok(outcome);
    }

    let (mut helm, kinds) = (Helm::new(cluster, &before).await?, cluster.status.borrow().kinds.clone());
    let options = options(name, &request, history.len());
    let (ran, reached) = match &**name {
        UPGRADE => {
            let upgrade = helm.prepare(&request.chart, &request.values)?;
            let rendered = helm.render(&upgrade).await?;
            let manifest = rendered.objects_and_hooks(&kinds);
            if manifest.objects.len() != request.object_count || !request.digests.is_subset(&digests(&manifest)) {
                return Err(changed("What the chart renders to has changed"));
            }
            helm.secrets.extend(rendered.secrets(&manifest));
            (helm.upgrade(&upgrade, &options).await, Some(before.number + 1))
        }
        ROLL_BACK => {
            let wanted = record(cluster, release, request.to).await?;
            helm.secrets.extend(wanted.secrets(&wanted.objects_and_hooks(&kinds)));
            (helm.roll_back(request.to, &options).await, Some(before.number + 1))
        }
        UNINSTALL => (helm.uninstall(&options).await, request.keeps_history.then_some(before.number)),
        other => return Err(unknown(other)),
    };
    match ran {
        Ok(output) => {
            let back = Request { from: reached, to: before.number, ..Request::default() };
            let reverse = ReverseAction { name: ROLL_BACK.to_owned(), arguments: back.arguments() };
            let receipt = (reached.is_some() && before.status() == status::DEPLOYED).then(|| json!(reverse));
            Ok(Outcome { receipt, warnings: Vec::from_iter(output.warnings.stated().map(str::to_owned)), ..outcome })
        }
        Err(cause) => Err(failure(cluster, release, &before, cause).await),
    }
}

fn options(action: &str, request: &Request, revisions: usize) -> Vec<String> {
    let options = match action {
        UNINSTALL => vec![(request.keeps_history, "--keep-history")],
        // Someone has chosen to keep more revisions than Helm would, so none is deleted.
        _ => vec![(request.forces_conflicts, "--force-conflicts"), (revisions > DEFAULT_HISTORY, "--history-max=0")],
    };
    options.into_iter().filter(|(is_given, _)| *is_given).map(|(_, option)| option.to_owned()).collect()
}

/// Helm writes to the release before it touches an object, so the release tells whether anything was changed.
async fn failure(cluster: &Cluster, release: &Key, before: &Record, cause: Error) -> Error {
    match latest(cluster, release).await {
        Ok((now, _)) if now.uid == before.uid && now.status() == before.status() => cause,
        Ok((now, _)) => {
            // A value that the chart made up is only in the revision that failed.
            let kinds = cluster.status.borrow().kinds.clone();
            let said = Record::redacted(&cause.message, &now.secrets(&now.objects_and_hooks(&kinds)));
            let message = format!("{said}\nHelm stopped midway, and left revision {} as {}.", now.number, now.status());
            Error { reason: Some(Reason::PartlyApplied), ..Error::failed(message) }
        }
        Err(gone) if gone.code == ErrorCode::NotFound => Error { reason: Some(Reason::PartlyApplied), ..cause },
        Err(_) => {
            Error::new(ErrorCode::OutcomeUnknown, format!("{cause}\nIt may have changed the release: look first."))
        }
    }
}

/// The latest revision, and the labels of all.
async fn latest(cluster: &Cluster, release: &Key) -> Result<(Record, Vec<Revision>)> {
    let history = revisions(cluster, release).await?;
    Ok((record(cluster, release, history[0].number).await?, history))
}

fn digest(object: &Object) -> String {
    hex_digest(object.value.to_string().as_bytes())
}

fn digests(manifest: &Manifest) -> BTreeSet<String> {
    manifest.objects.iter().map(digest).collect()
}

fn changed(what: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("{what} since the review. Review it again."))
}

fn unknown(action: &str) -> Error {
    Error::unsupported(&format!("the action {action}"))
}
