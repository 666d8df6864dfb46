//! The health of a federated workload's copy in one member.

use super::{Cluster, FederatedSummary, MemberReport, MemberSync};
use crate::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, ReplicaGoal, ReplicaStatus, STATEFUL_SET};
use crate::wording::counted;
use crate::{Health, Incomplete, Stated};

/// The status of a copy in a member that KubeAdmiral no longer hears from.
pub const STALE: &str = "Stale";
pub(super) const UNAVAILABLE: &str = "Unavailable";
pub(super) const DEGRADED: &str = "Degraded";
pub(super) const PROGRESSING: &str = "Progressing";

/// A health, the word for it, and the cause.
pub(super) type Judgement = (Health, &'static str, Option<String>);

/// One member's copy, judged against what was placed there.
#[derive(Clone, Debug, PartialEq)]
pub struct MemberHealth<'a> {
    pub cluster: String,
    pub health: Health,
    pub status: &'static str,
    /// A sentence on why it is not healthy.
    pub cause: Option<String>,
    /// The pods that should run there, or a Job's completions.
    pub wanted: Option<i64>,
    /// How many of those are ready, or have succeeded. `None` without a current report.
    pub ready: Option<i64>,
    /// `None` also where it is stale.
    pub report: Option<&'a MemberReport>,
}

impl MemberHealth<'_> {
    /// The cause, for a place that does not name the member.
    pub fn named_cause(&self) -> Option<String> {
        let cause = self.cause.as_ref()?;
        Some(if self.status == STALE { cause.clone() } else { format!("{}: {cause}", self.cluster) })
    }

    /// `2/3`, or `?/3` without a current report. `None` for a kind that has nothing to count.
    pub fn ratio(&self) -> Option<String> {
        let ready = self.ready.map_or("?".to_owned(), |ready| ready.to_string());
        Some(format!("{ready}/{}", self.wanted?))
    }
}

/// What the host knows of one member's copy.
pub(super) struct CopyFacts<'a, 'f> {
    pub name: &'f str,
    pub record: &'a FederatedSummary,
    /// `Ok(None)` where the fleet has no such member.
    pub cluster: Result<Option<&'a Cluster>, &'f Incomplete>,
    pub report: Result<Option<&'a MemberReport>, &'f Incomplete>,
    /// False for a copy that is still to be removed.
    pub is_placed: bool,
    /// The replicas that KubeAdmiral gives it.
    pub replicas: Option<i64>,
    /// Whether KubeAdmiral has dealt with the workload's latest change.
    pub is_sent: bool,
}

impl<'a> CopyFacts<'a, '_> {
    pub fn health(&self) -> MemberHealth<'a> {
        let last = self.report.ok().flatten();
        let reported = last.and_then(|report| report.wanted);
        let is_job = self.record.source.kind == JOB;
        let wanted = match self.replicas {
            _ if !self.is_placed => None,
            _ if is_job => Some(self.record.settings.completions.unwrap_or(1)),
            Some(placed) if !self.record.retains_replicas => Some(placed),
            placed => reported.or(placed),
        };
        let silence = self.silence();
        let report = last.filter(|_| silence.is_none() && self.is_placed);
        let (health, status, cause) = match silence {
            Some(why) => (Health::Warning, STALE, Some(sentence(&why) + &last_word(last))),
            None => self.undelivered().unwrap_or_else(|| self.running(wanted)),
        };
        MemberHealth {
            cluster: self.name.to_owned(),
            health,
            status,
            cause: cause.as_deref().map(sentence),
            wanted,
            ready: report.and_then(|report| if is_job { Some(report.succeeded) } else { report.ready }),
            report,
        }
    }

    fn sync(&self) -> Option<&'a MemberSync> {
        self.record.status.clusters.iter().find(|sync| sync.cluster == self.name)
    }

    /// Why its reports no longer count. The cluster's own condition says so a minute before the workload's record does.
    fn silence(&self) -> Option<String> {
        let name = self.name;
        match self.cluster {
            Ok(Some(cluster)) if cluster.joined && cluster.ready => None,
            Ok(Some(cluster)) if cluster.joined => {
                let why = cluster.unmet_condition.as_ref().and_then(|it| it.message.stated().or(it.reason.stated()));
                Some(format!("{name} is not ready{}", why.map_or(String::new(), |why| format!(": {why}"))))
            }
            Ok(_) => Some(format!("{name} is not a member of the fleet")),
            Err(_) => self.sync().filter(|it| it.status == "ClusterNotReady").map(|_| format!("{name} is not ready")),
        }
    }

    /// `None` once the member has the workload's latest version.
    fn undelivered(&self) -> Option<Judgement> {
        let waiting = |status, cause: &str| Some((Health::Working, status, Some(cause.to_owned())));
        let failed = |cause: String| Some((Health::Failing, "Not delivered", Some(cause)));
        match self.sync().map_or("PendingCreate", |sync| sync.status.as_str()) {
            "WaitingForRemoval" | "WaitingForCascadingDeletion" => waiting("Removing", "Its copy is being removed"),
            "ClusterTerminating" => waiting("Leaving", "The cluster is leaving the fleet, and gets no more changes"),
            status if !self.is_placed => {
                Some((Health::Warning, "Not removed", Some(format!("Its copy could not be removed ({status})"))))
            }
            _ if !self.is_sent => waiting("Waiting", "KubeAdmiral has not sent the latest change"),
            "OK" => None,
            // KubeAdmiral tries these again by itself.
            "PendingCreate" | "ClusterNotReady" | "FinalizerCheckFailed" => {
                waiting("Waiting", "KubeAdmiral has not sent the latest change")
            }
            "AlreadyExists" => failed("It has another object of this name, which KubeAdmiral leaves alone".to_owned()),
            "ApplyOverridesFailed" => failed("Its overrides cannot be applied (ApplyOverridesFailed)".to_owned()),
            status => failed(format!("KubeAdmiral reports {status}. The workload's events have the details")),
        }
    }

    fn running(&self, wanted: Option<i64>) -> Judgement {
        let (kind, settings) = (&*self.record.source.kind, &self.record.settings);
        if ![DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB].contains(&kind) {
            return match self.report.ok().flatten().and_then(|report| report.ready).zip(wanted) {
                Some((ready, wanted)) if ready < wanted => {
                    (Health::Warning, DEGRADED, Some(format!("{ready} of {wanted} replicas are ready")))
                }
                _ => (Health::Healthy, "Propagated", None),
            };
        }
        let sent = self.sync().map_or(0, |sync| sync.last_observed_generation);
        let unreported = || (Health::Working, PROGRESSING, Some("It has not reported on the latest change".to_owned()));
        let report = match self.report {
            Ok(Some(report)) if report.generation.is_none_or(|generation| generation >= sent) => report,
            Ok(_) => return unreported(),
            Err(gap) if gap.is_loading() => return (Health::Working, "Checking", None),
            Err(gap) => return (Health::Neutral, "Not known", Some(format!("How its copy runs is not known: {gap}"))),
        };
        let Some(status) = &report.status else {
            let cause = report.error.as_deref().unwrap_or("The kind's type config does not collect its status");
            return (Health::Warning, "Not reported", Some(cause.to_owned()));
        };
        match (kind, status.conditions.holding("Failed")) {
            (JOB, Some(failure)) => {
                (Health::Failing, "Failed", Some(failure.message.stated().unwrap_or("The job failed").to_owned()))
            }
            (JOB, _) if status.conditions.holding("Complete").is_some() => (Health::Neutral, "Complete", None),
            (JOB | CRON_JOB, _) if settings.suspend => (Health::Neutral, "Suspended", None),
            (JOB, _) => (Health::Working, "Running", None),
            (CRON_JOB, _) => (Health::Healthy, "Scheduled", None),
            // Its conditions are still those of the version before.
            _ if status.observed_generation < report.generation => unreported(),
            _ => {
                let (wanted, manual) = (wanted.unwrap_or(0), settings.update_strategy.is_manual());
                let goal = ReplicaGoal { generation: report.generation, wanted, paused: settings.paused, manual };
                let (health, word, problem) = status.judge(goal);
                (health, word, problem.or_else(|| (health == Health::Working).then(|| rollout(status, wanted))))
            }
        }
    }
}

/// Old pods stay ready while a new one fails, so the count of ready ones alone would hide it.
fn rollout(status: &ReplicaStatus, wanted: i64) -> String {
    let updated = format!("{} of {wanted} replicas are up to date", status.updated_replicas.min(wanted));
    match status.replicas.saturating_sub(status.ready_replicas) {
        ..=0 => updated,
        1 => format!("{updated}, and 1 pod is not available"),
        unready => format!("{updated}, and {} are not available", counted(unready, "pod")),
    }
}

fn last_word(report: Option<&MemberReport>) -> String {
    let counts = report.and_then(|report| report.ready.zip(report.wanted));
    counts.map_or(String::new(), |(ready, wanted)| format!(" It last reported {ready} of {wanted} ready."))
}

pub(super) fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end().trim_end_matches('.'))
}
