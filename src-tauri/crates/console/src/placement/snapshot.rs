//! Save snapshot: a live connection written to a folder, without its secret values.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use qd_connect::{Connection, Event, Extent, Query};
use qd_manifest::{Edit, FieldPath};
use qd_model::{ConnectionId, KindInfo, RawObject, secret_fields};
use serde::Serialize;
use specta::Type;

use crate::connection::Connections;
use crate::{Error, Result, blocking};

const CONCURRENT_LISTS: usize = 4;
/// How long to wait for each page of a list.
const LIST_TIMEOUT: Duration = Duration::from_secs(60);

/// The result of saving a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SavedSnapshot {
    /// The new folder, opened.
    pub connection: ConnectionId,
    pub name: String,
    pub objects: u32,
    /// Each kind that is missing or incomplete, and why. `GAPS.txt` in the folder says the same.
    pub gaps: Vec<String>,
}

/// Writes a new folder inside `parent`, with a file for each kind. It appears only once it is whole.
pub async fn save_snapshot(
    connections: &Connections,
    connection: &ConnectionId,
    parent: &Path,
) -> Result<SavedSnapshot> {
    let session = connections.session(connection).await?;
    let status = session.status();
    if let Some(error) = status.error {
        return Err(error);
    }
    let unwritable = |cause| Error::failed(format!("Cannot write the snapshot in {}: {cause}", parent.display()));
    let staged = tempfile::Builder::new().prefix(".snapshot").tempdir_in(parent).map_err(unwritable)?;
    let kinds = status.kinds.iter().filter(|kind| !kind.api_version.is_empty());
    let saving: Vec<_> = kinds.map(|kind| save_kind(&*session.connection, kind, staged.path())).collect();
    let saved: Vec<_> = stream::iter(saving).buffered(CONCURRENT_LISTS).try_collect().await.map_err(unwritable)?;

    let gaps: Vec<String> = saved.iter().filter_map(|(_, gap)| gap.clone()).collect();
    if !gaps.is_empty() {
        fs::write(staged.path().join("GAPS.txt"), gaps.join("\n") + "\n").map_err(unwritable)?;
    }
    let taken = jiff::Zoned::now().strftime("%Y-%m-%d-%H%M%S");
    let name = file_name(&format!("{}-{taken}", connections.profile(connection)?.name));
    fs::rename(staged.path(), parent.join(&name)).map_err(unwritable)?;
    let objects = saved.iter().map(|(objects, _)| objects).sum();
    Ok(SavedSnapshot { connection: connections.add_folder(&parent.join(&name)).await?, name, objects, gaps })
}

/// How many objects were written, and why they may not be all.
async fn save_kind(connection: &dyn Connection, kind: &KindInfo, folder: &Path) -> io::Result<(u32, Option<String>)> {
    let path = folder.join(format!("{}.yaml", file_name(&kind.id)));
    let (mut file, mut written) = (File::create(&path)?, 0);
    let mut events = connection.subscribe(&Query::from(&kind.id).with_extent(Extent::WithSecrets));
    let gap = loop {
        match tokio::time::timeout(LIST_TIMEOUT, events.next()).await {
            Ok(Some(Event::Listing)) => (file, written) = (File::create(&path)?, 0),
            Ok(Some(Event::Objects(objects))) => {
                written += objects.len() as u32;
                let write = move || {
                    objects.into_iter().try_for_each(|it| file.write_all(document(it).as_bytes())).map(|()| file)
                };
                file = blocking::try_run(write).await??;
            }
            Ok(Some(Event::Listed { namespaces })) => {
                break namespaces.map(|only| format!("Only from {}.", only.join(", ")));
            }
            Ok(Some(Event::Interrupted(cause))) => break Some(cause.message),
            Ok(Some(Event::Deleted(_) | Event::Resumed)) => {}
            Ok(None) | Err(_) => break Some("The server stopped answering.".to_owned()),
        }
    };
    drop(file);
    if written == 0 {
        fs::remove_file(path)?;
    }
    Ok((written, gap.map(|gap| format!("{}: {gap}", kind.id))))
}

/// A secret's key stays, with an empty value, so that forms can still pick it.
fn document(object: RawObject) -> String {
    let (mut value, kind) = (object.value(), object.kind);
    let blanked = secret_fields(&kind, &value).into_iter().map(|field| Edit::set(field, ""));
    let mut edits = blanked.chain([Edit::Remove { path: FieldPath::of("metadata.managedFields") }]);
    match edits.try_for_each(|edit| edit.apply_to(&mut value)) {
        Ok(()) => format!("---\n{}", qd_manifest::write(&value)),
        Err(_) => String::new(),
    }
}

/// Names come from the cluster and the kubeconfig, and may hold anything.
fn file_name(name: &str) -> String {
    let safe = name.replace(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter), "-");
    safe.trim_start_matches('.').to_owned()
}
