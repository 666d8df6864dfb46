//! Large answers that seldom change: discovery and schemas. Each is kept, on disk too, with the server's hash of it
//! (the `ETag`), and is downloaded again only once that has changed.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::HeaderValue;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::api::{Api, Call, RequestResult};
use crate::digest::hex_digest;

/// Older files are removed, since their clusters may be long gone.
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

#[derive(Debug, PartialEq)]
pub(super) struct Document {
    pub etag: Option<HeaderValue>,
    pub body: Vec<u8>,
}

/// One server's documents, by their path on it.
pub(super) struct Documents {
    folder: Option<PathBuf>,
    server: String,
    slots: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Slot>>>>,
}

/// A document, and when the request that last confirmed it was sent.
type Slot = Option<(Arc<Document>, Instant)>;

impl Documents {
    pub fn new(folder: Option<PathBuf>, server: String) -> Self {
        Self { folder, server, slots: Mutex::default() }
    }

    /// The document as the server has it now. Callers that wait together share one request.
    pub async fn current(&self, api: &Api, path: &str, accept: &'static str) -> RequestResult<Arc<Document>> {
        let wanted = Instant::now();
        let slot = self.slots.lock().entry(path.to_owned()).or_default().clone();
        let mut slot = slot.lock().await;
        let kept = match &*slot {
            Some((document, confirmed)) if *confirmed > wanted => return Ok(document.clone()),
            Some((document, _)) => Some(document.clone()),
            None => self.on_disk(path).await,
        };
        let call = Call::get(path).accepting(accept).if_none_match(kept.as_ref().and_then(|kept| kept.etag.clone()));
        let sent = Instant::now();
        let document = match api.send_with_retries(&call).await {
            Ok(reply) => {
                let document = Arc::new(Document { etag: reply.etag(), body: reply.bytes().await? });
                self.keep(path, document.clone()).await;
                document
            }
            Err(error) => kept.filter(|_| error.status == Some(304)).ok_or(error)?,
        };
        *slot = Some((document.clone(), sent));
        Ok(document)
    }

    /// The document as some earlier run found it.
    pub async fn on_disk(&self, path: &str) -> Option<Arc<Document>> {
        let file = self.file(path)?;
        spawn_blocking(move || read(&file)).await.ok()?.map(Arc::new)
    }

    async fn keep(&self, path: &str, document: Arc<Document>) {
        let Some(file) = self.file(path) else { return };
        if let Ok(Err(error)) = spawn_blocking(move || write(&file, &document)).await {
            tracing::debug!(%error, "a document was not cached");
        }
    }

    fn file(&self, path: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(hex_digest(format!("{} {path}", self.server).as_bytes())))
    }
}

/// A file has the body's digest, the entity tag and the body, with a line break after the first two. The server would
/// confirm a damaged body by its tag, so the digest must hold.
fn read(file: &Path) -> Option<Document> {
    let content = fs::read(file).ok()?;
    let mut parts = content.splitn(3, |byte| *byte == b'\n');
    let (digest, etag, body) = (parts.next()?, HeaderValue::from_bytes(parts.next()?).ok()?, parts.next()?);
    (digest == hex_digest(body).as_bytes()).then(|| Document { etag: Some(etag), body: body.to_owned() })
}

fn write(file: &Path, Document { etag, body }: &Document) -> io::Result<()> {
    let (Some(etag), Some(folder)) = (etag, file.parent()) else { return fs::remove_file(file) };
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    // Another run must never see half a file.
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&[hex_digest(body).as_bytes(), etag.as_bytes(), body].join(&b'\n'))?;
    draft.persist(file)?;
    for other in fs::read_dir(folder)?.flatten() {
        if other.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            fs::remove_file(other.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_damaged_file_is_not_used_and_an_old_one_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        let document = Document { etag: Some(HeaderValue::from_static("\"A1\"")), body: b"{\n}\n".to_vec() };
        write(&old, &document).unwrap();
        fs::File::options().write(true).open(&old).unwrap().set_modified(SystemTime::now() - KEPT_FOR * 2).unwrap();
        write(&new, &document).unwrap();
        assert_eq!((read(&old), read(&new)), (None, Some(document)));

        let whole = fs::read(&new).unwrap();
        for length in 0..whole.len() {
            fs::write(&new, &whole[..length]).unwrap();
            assert_eq!(read(&new), None);
        }
    }
}
