//! Keeps the list of all jobs current. Each record carries its job's whole document, so the list is read in full only
//! once; after that, only the newest and the unfinished jobs are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use qd_model::fate::flow::{FLOW_JOB, JobStatus};
use qd_model::{Key, Object};
use serde_json::json;

use super::api::Api;
use super::jobs::Among;
use super::records::{JobRole, merged};
use crate::{Error, Result};

/// How many of the newest records each round reads.
const NEWEST: usize = 20;
const PAGE: usize = 200;
const MOST_RECORDS: usize = 100_000;
/// The cause of a failure costs requests of its own, so only this many of the latest have theirs in the list.
const EXPLAINED: usize = 20;
/// How many requests one list sends at a time.
pub(super) const CONCURRENT: usize = 4;

pub(super) struct JobList {
    /// By job id, which starts with the time of submission.
    jobs: BTreeMap<String, Vec<JobRole>>,
    /// By job id and the end of its run.
    causes: HashMap<(String, Option<i64>), String>,
    read_at: Option<Instant>,
    /// After a longer pause, an old job may have been rerun unseen.
    lifetime: Duration,
}

impl JobList {
    pub fn new(lifetime: Duration) -> Self {
        Self { jobs: BTreeMap::new(), causes: HashMap::new(), read_at: None, lifetime }
    }

    /// Each job's records, oldest job first.
    pub fn jobs(&self) -> impl DoubleEndedIterator<Item = &[JobRole]> {
        self.jobs.values().map(Vec::as_slice)
    }

    pub async fn update(&mut self, api: &Api) -> Result<()> {
        let is_recent = self.read_at.is_some_and(|then| then.elapsed() < self.lifetime);
        if !is_recent || !self.catch_up(api).await? {
            let all = read_all(api, Among::All).await?;
            self.jobs.clear();
            self.take(all);
        }
        self.read_at = Some(Instant::now());
        Ok(())
    }

    /// Reads what may have changed. False if records were added or removed beyond that.
    async fn catch_up(&mut self, api: &Api) -> Result<bool> {
        let newest = api.job_page(Among::All, NEWEST, 1).await?;
        let mut fresh = newest.roles;
        if newest.total > fresh.len() {
            fresh.extend(read_all(api, Among::Unfinished).await?);
        }
        let is_fresh =
            |known: &JobRole| fresh.iter().any(|it| it.status.id == known.status.id && it.party == known.party);
        let has_just_ended = |known: &&JobRole| !known.status.state.has_ended() && !is_fresh(known);
        let ended: BTreeSet<_> =
            self.jobs.values().flatten().filter(has_just_ended).map(|it| it.status.id.clone()).collect();
        for id in ended {
            fresh.extend(api.job_roles(&id).await?);
        }
        self.take(fresh);
        Ok(self.jobs.values().map(Vec::len).sum::<usize>() == newest.total)
    }

    fn take(&mut self, roles: Vec<JobRole>) {
        for role in roles {
            let known = self.jobs.entry(role.status.id.clone()).or_default();
            match known.iter_mut().find(|known| known.party == role.party) {
                Some(known) => *known = role,
                None => known.push(role),
            }
        }
    }

    /// Every job with its status.
    pub async fn objects(&mut self, api: &Api) -> Vec<Object> {
        let jobs: Vec<_> = self.jobs().rev().filter_map(merged).collect();
        let run = |job: &JobStatus| (job.id.clone(), job.ended);
        let failed = jobs.iter().filter(|job| job.state.has_failed()).take(EXPLAINED);
        let unexplained: Vec<_> = failed.filter(|job| !self.causes.contains_key(&run(job))).cloned().collect();
        let explain = |job: JobStatus| async move {
            let tasks = api.tasks(&job.id).await.ok()?;
            Some(((job.id.clone(), job.ended), api.cause(&job, &tasks).await))
        };
        let found: Vec<_> = stream::iter(unexplained).map(explain).buffered(CONCURRENT).collect().await;
        self.causes.extend(found.into_iter().flatten());
        let object = |mut job: JobStatus| {
            if job.state.has_failed() {
                job.cause = self.causes.get(&run(&job)).cloned().unwrap_or_default();
            }
            Object { kind: FLOW_JOB.into(), key: Key::from(&*job.id), value: json!({"status": job}) }
        };
        jobs.into_iter().map(object).collect()
    }
}

async fn read_all(api: &Api, among: Among) -> Result<Vec<JobRole>> {
    let mut all = Vec::new();
    for number in 1.. {
        let page = api.job_page(among, PAGE, number).await?;
        if page.total > MOST_RECORDS {
            let message =
                format!("FATE-Flow has over {MOST_RECORDS} job records, too many to list. Clean out old jobs.");
            return Err(Error::failed(message));
        }
        let is_last = page.roles.is_empty() || number * PAGE >= page.total;
        all.extend(page.roles);
        if is_last {
            break;
        }
    }
    Ok(all)
}
