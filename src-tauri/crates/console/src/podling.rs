//! Adding Podling masters and pod agents, and what Podling offers besides tables and forms.

use qd_connect::http::Http;
use qd_connect::{Options, Secret, Target};
use qd_scheduler::podling::{PodlingPreview, READS, preview};
use qd_spec::plan::Intent;
use qd_spec::podling::{DEREGISTER, NODE, PRUNE};
use qd_spec::{ConnectionId, Object, Reference, Snapshot};
use serde_json::{Value, json};

use crate::change::{Review, ReviewId};
use crate::draft::DraftId;
use crate::profile::Profile;
use crate::{Console, Error, Result, ViewId};

const LOG_LINES: u32 = 500;

fn previews(snapshot: &Snapshot, objects: &[Object]) -> Vec<PodlingPreview> {
    objects.iter().filter_map(|object| preview(snapshot, object, jiff::Timestamp::now().as_second())).collect()
}

fn name_or(typed: &str, otherwise: String) -> String {
    if typed.trim().is_empty() { otherwise } else { typed.trim().to_owned() }
}

impl Console {
    /// Nothing is stored unless the master answers. Adding the same one again replaces its token.
    pub async fn add_podling(&self, name: &str, address: &str, token: &str) -> Result<ConnectionId> {
        let url = Http::address(address)?;
        let target = Target::Podling { url: url.to_string() };
        let token = Some(token.trim().trim_start_matches("Bearer ")).filter(|token| !token.is_empty()).map(Secret::new);
        qd_connect::open(&target, &Options { credential: token.clone(), ..Options::default() }).await?;
        let name = name_or(name, format!("Podling on {}", url.host_str().unwrap_or_default()));
        let profile = Profile::new(name, url, target);
        match token {
            Some(token) => self.vault.set_credential(&profile.id, token).await?,
            None => self.vault.forget_credential(&profile.id).await?,
        }
        self.disconnect(&profile.id);
        self.add_connection(profile)
    }

    /// `addresses` are separated by white space or commas. At least one must answer.
    pub async fn add_pod_agents(&self, name: &str, addresses: &str) -> Result<ConnectionId> {
        let typed =
            addresses.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|part| !part.is_empty());
        let mut urls = typed.map(|address| Ok(Http::address(address)?.to_string())).collect::<Result<Vec<_>>>()?;
        urls.sort();
        urls.dedup();
        let (usual_name, address) = match &urls[..] {
            [] => return Err(Error::invalid("Give the address of at least one pod agent.")),
            [only] => ("Pod agent", only.clone()),
            [first, rest @ ..] => ("Pod agents", format!("{first} and {} more", rest.len())),
        };
        let target = Target::PodAgents { urls };
        qd_connect::open(&target, &Options::default()).await?;
        self.add_connection(Profile::new(name_or(name, usual_name.to_owned()), address, target))
    }

    pub async fn watch_podling_draft(
        &self,
        draft: &DraftId,
        sink: impl Fn(Vec<PodlingPreview>) + Send + 'static,
    ) -> Result<ViewId> {
        let (connection, objects) = self.draft_objects(draft).await?;
        let _loaded = self.session(&connection).await?.snapshot(READS).await;
        self.watch(&connection, READS, move |snapshot| previews(snapshot, &objects), sink).await
    }

    pub async fn podling_review(&self, review: &ReviewId, connection: &ConnectionId) -> Result<Vec<PodlingPreview>> {
        let creates = self.review_writes(review)?.into_iter().filter(|write| write.before.is_none());
        let objects: Vec<_> = creates.filter_map(|write| Some(Object::named(write.kind, write.after?))).collect();
        Ok(previews(&self.session(connection).await?.snapshot(READS).await, &objects))
    }

    pub async fn propose_prune(&self, connection: ConnectionId, all: bool) -> Result<Review> {
        let prune = Intent::Action {
            connection,
            kind: NODE.into(),
            key: None,
            name: PRUNE.to_owned(),
            arguments: json!({"all": all}),
        };
        self.propose_titled(if all { "Prune everything" } else { "Prune" }, vec![prune]).await
    }

    pub async fn propose_deregister(&self, Reference { connection, kind, key }: Reference) -> Result<Review> {
        self.propose(vec![Intent::Action {
            connection,
            kind,
            key: Some(key),
            name: DEREGISTER.to_owned(),
            arguments: Value::Null,
        }])
        .await
    }

    pub async fn worker_log(&self, Reference { connection, kind, key }: &Reference) -> Result<String> {
        self.session(connection).await?.connection.read_log(kind, key, "", LOG_LINES).await
    }
}
