//! A provisioner's work, as steps of the change that brings the claims: a directory and a volume for each.

use std::collections::BTreeMap;

use qd_model::kubernetes::{CLAIM, Claim, ClaimSummary, JOB, NODE, Node, STORAGE_CLASS, VOLUME, Volume, VolumeSummary};
use qd_model::storage::{Driver, EXPORTS, Member, NODE_LABEL, STORAGE_NODE, StorageNode, fnv, owning_cluster};
use qd_model::wording::counted;
use qd_model::{Cell, Entry, Incomplete, Model, NoteLevel, Object, Quantity, Snapshot, is_dns_name, show_bytes};
use qd_spec::plan::Plan;
use serde_json::{Value, json};

use super::class::own_class;
use super::shares::{stored_volume, volumes_of, written_volumes};

/// The kinds that [`provision`] looks up.
pub(crate) const PROVISION_READS: &[&str] = &[STORAGE_CLASS, STORAGE_NODE, VOLUME, CLAIM, NODE];
/// The most volumes that one object can ask for.
pub(crate) const MOST_VOLUMES: usize = 1000;

/// A claim that a change makes, or has a chart or a controller make.
pub(crate) struct WantedClaim {
    pub namespace: String,
    pub name: String,
    pub spec: ClaimSummary,
}

impl WantedClaim {
    fn key(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    fn directory(&self) -> String {
        format!("{EXPORTS}/claims/{}", self.key())
    }

    fn volume_name(&self, class: &str) -> String {
        format!("{class}.{}.{}", self.namespace, self.name)
    }

    /// The volume, less where it is. It is laid over a stored one, so the nulls free that from a deleted claim.
    fn volume(&self, class: &str) -> Value {
        let size = match self.spec.size {
            bytes if bytes % (1 << 30) == 0 => format!("{}Gi", bytes >> 30),
            bytes => format!("{}Mi", (bytes >> 20) + i64::from(bytes % (1 << 20) != 0)),
        };
        json!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": self.volume_name(class)},
            "spec": {
                "storageClassName": class,
                "capacity": {"storage": size},
                "accessModes": self.spec.access_modes,
                "claimRef": {"namespace": self.namespace, "name": self.name, "uid": null, "resourceVersion": null},
            },
        })
    }
}

/// Gives a volume to each claim that chooses a storage cluster and has none. Other claims are left to their class.
/// `alongside` is the rest of the change.
pub(crate) fn provision(
    claims: impl IntoIterator<Item = WantedClaim>,
    snapshot: &Snapshot,
    alongside: &[Object],
    plan: &mut Plan,
) {
    let mut by_class = BTreeMap::<_, Vec<_>>::new();
    for mut claim in claims.into_iter().filter(|claim| is_dns_name(&claim.namespace) && is_dns_name(&claim.name)) {
        // A template does not change the claims that were made from it before.
        let stored = snapshot.look_up(CLAIM, &claim.namespace, &claim.name).unwrap_or_default();
        if let Some(stored) = stored.filter(|it| !it.meta.deleting).and_then(Entry::summary::<Claim>) {
            claim.spec = stored.clone();
        }
        let class = own_class(claim.spec.class.as_deref(), snapshot);
        if let Some(class) = class.filter(|_| claim.spec.volume.is_none()) {
            by_class.entry(class).or_default().push(claim);
        }
    }
    for (class, claims) in by_class {
        if let Err(cause) = provision_on(class, &claims, snapshot, alongside, plan) {
            plan.note(NoteLevel::Refusal, format!("No volume can be made on {class}: {cause}."));
        }
    }
}

fn provision_on(
    class: &str,
    claims: &[WantedClaim],
    snapshot: &Snapshot,
    alongside: &[Object],
    plan: &mut Plan,
) -> Result<(), String> {
    if claims.len() > MOST_VOLUMES {
        return Err(format!("one object can ask for at most {MOST_VOLUMES}"));
    }
    let mut new = Vec::new();
    for claim in claims {
        if claim.spec.block || claim.spec.selector.is_some() {
            return Err(format!("{} asks for a block device, or selects its volume by labels", claim.key()));
        }
        match snapshot.look_up(VOLUME, "", &claim.volume_name(class)).map_err(|gap| gap.to_string())? {
            Some(volume) => reuse(claim, class, volume, plan)?,
            None => new.push(claim),
        }
    }
    if new.is_empty() {
        return Ok(());
    }
    let server = roomiest_server(class, snapshot, alongside).map_err(|gap| gap.to_string())?;
    let server = server.ok_or("it has no writable node with a volume and a host that is ready")?;
    let mut steps = vec![plan.put(directories_job(&server, new.iter().map(|claim| claim.directory()).collect()))];
    for claim in &new {
        let mut volume = claim.volume(class);
        volume["metadata"]["labels"] = json!({NODE_LABEL: server.member.name});
        volume["spec"]["persistentVolumeReclaimPolicy"] = "Retain".into();
        volume["spec"]["nfs"] = json!({"server": server.address, "path": claim.directory()});
        steps.push(plan.put(Object::named(VOLUME.into(), volume)));
    }
    steps.into_iter().for_each(|step| plan.first(step));
    explain(&server, &new, plan);
    Ok(())
}

/// A volume outlives its claim, and is bound again to a new one of the same name.
fn reuse(claim: &WantedClaim, class: &str, volume: &Entry, plan: &mut Plan) -> Result<(), String> {
    let name = &volume.meta.name;
    if volume.meta.deleting {
        return Err(format!("the volume {name} is being deleted"));
    }
    let phase = volume.summary::<Volume>().map_or("", |volume| &volume.phase);
    if phase != "Bound" {
        let step = plan.put(Object::named(VOLUME.into(), claim.volume(class)));
        plan.first(step);
    }
    if phase == "Released" {
        let text = format!("{} gets the volume {name}, with the data that an earlier claim left there.", claim.key());
        plan.note(NoteLevel::Warning, text);
    }
    Ok(())
}

/// A storage node that can take volumes.
struct Server<'a> {
    member: Member,
    address: &'a str,
    /// Its stated size, less that of the volumes on it.
    free_bytes: i64,
}

/// The claims of one object share a node, so that it depends on as few hosts as it can.
fn roomiest_server<'a>(
    class: &str,
    snapshot: &'a Snapshot,
    alongside: &[Object],
) -> Result<Option<Server<'a>>, Incomplete> {
    let (namespace, cluster) = class.split_once('.').unwrap_or_default();
    let mut servers = Vec::new();
    for node in snapshot.summaries_in::<StorageNode>(namespace)? {
        let member = Member::stored(node);
        let host = member.spec.node_name.as_deref().and_then(|host| snapshot.look_up(NODE, "", host).ok()?);
        let is_down = host.and_then(Entry::summary::<Node>).is_some_and(|host| host.ready == Some(false));
        if owning_cluster(node.0) != Some(cluster) || member.spec.is_read_only() || is_down {
            continue;
        }
        let Some((_, VolumeSummary { nfs_server: Some(address), .. })) = stored_volume(&member, snapshot)? else {
            continue;
        };
        let stored = volumes_of(&member, snapshot).whole()?.into_iter().map(|(_, volume)| volume.clone());
        let new = written_volumes(&member, alongside).filter(|it| snapshot.lacks(VOLUME, "", &it.metadata.name));
        let given = stored.chain(new.map(Model::summary)).filter(|volume| *volume.class == *class);
        let size = member.spec.size().parse().map_or(0, Quantity::units);
        let free_bytes = given.fold(size, |free, volume| free.saturating_sub(volume.size));
        servers.push(Server { member, address, free_bytes });
    }
    Ok(servers.into_iter().rev().max_by_key(|server| server.free_bytes))
}

/// A client can mount only a directory that exists. Making it through the export needs no restart of the server.
fn directories_job(Server { member, address, .. }: &Server, directories: Vec<String>) -> Object {
    let name = format!("make-directories-{:08x}", fnv(&format!("{} {address} {directories:?}", member.name)));
    let container = json!({
        "name": "mkdir",
        // The server's host has this image already.
        "image": member.spec.image.as_deref().unwrap_or(Driver::Nfs.default_image()),
        "command": ["mkdir", "-p", "-m", "0777"],
        "args": directories,
        "resources": {"requests": {"cpu": "10m", "memory": "16Mi"}},
        "volumeMounts": [{"name": "export", "mountPath": EXPORTS}],
    });
    let pod = json!({
        "restartPolicy": "OnFailure",
        "nodeName": member.spec.node_name,
        "containers": [container],
        "volumes": [{"name": "export", "nfs": {"server": address, "path": EXPORTS}}],
    });
    let job = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, "namespace": member.namespace},
        "spec": {"ttlSecondsAfterFinished": 60, "template": {"spec": pod}},
    });
    Object::named(JOB.into(), job)
}

fn explain(Server { member, free_bytes, .. }: &Server, claims: &[&WantedClaim], plan: &mut Plan) {
    let text = format!(
        "The storage node {} gets {}. A directory stays, with its data, when its claim is deleted.",
        member.name,
        counted(claims.len(), "new volume")
    );
    let row = |claim: &&WantedClaim| [claim.key(), show_bytes(claim.spec.size), claim.directory()].map(Cell::text);
    plan.note(NoteLevel::Info, text).rows(claims.iter().map(row));
    let asked: i128 = claims.iter().map(|claim| i128::from(claim.spec.size)).sum();
    if asked > i128::from(*free_bytes) {
        let text = format!(
            "The claims ask for {}, but only {} of the stated size of {} is not given out yet. NFS enforces no size, \
             so they could fill its disk.",
            show_bytes(asked),
            show_bytes(*free_bytes.max(&0)),
            member.name
        );
        plan.note(NoteLevel::Warning, text);
    }
}
