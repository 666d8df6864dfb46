//! Lists and watches in protobuf. A server or a proxy may answer with JSON all the same, which its first bytes tell.

use std::time::{Duration, Instant};

use qd_model::kubernetes::protobuf::{Header, ListMeta, ListReader, MAGIC, WatchEvent};
use qd_model::{Key, Stated};

use super::api::{Call, Reply, RequestResult};
use super::error::RequestError;
use super::page::{Changes, Format};
use crate::{Encoded, Error, Event};

const WHOLE: &str = "application/vnd.kubernetes.protobuf,application/json";
const METADATA: &str = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,\
    application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,\
    application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// As [`Format::list`], but prefers protobuf. Tables have none.
pub(super) fn list(format: Format, path: String) -> Call {
    match format {
        Format::Whole => Call::get(path).accepting(WHOLE),
        Format::Metadata => Call::get(path).accepting(METADATA_LIST),
        _ => format.list(path),
    }
}

/// As [`Format::watch`], but prefers protobuf.
pub(super) fn watch(format: Format, path: String) -> Call {
    match format {
        Format::Whole => Call::get(path).accepting(WHOLE),
        Format::Metadata => Call::get(path).accepting(METADATA),
        _ => format.watch(path),
    }
}

/// A page of a list, in the encoding that the server chose.
pub(super) enum Download<'a> {
    Json(Vec<u8>),
    Protobuf(ListMeta, Box<Items<'a>>),
}

impl<'a> Download<'a> {
    /// Reads the page, so that the next one can be asked for. A last page in protobuf is left to be read as it comes,
    /// since it may be the whole list.
    pub async fn start(reply: Reply<'a>) -> RequestResult<Self> {
        let started = Instant::now();
        let mut body = Body { reply: Some(reply), buffer: Vec::new(), taken: 0 };
        while body.read_more().await? {
            if let Some((metadata, reader)) = body.take(ListReader::start) {
                while !metadata.continue_token.is_empty() && body.read_more().await? {}
                return Ok(Self::Protobuf(metadata, Box::new(Items { body, reader, transfer: started.elapsed() })));
            }
        }
        if body.buffer.starts_with(MAGIC) { Err(unreadable()) } else { Ok(Self::Json(body.buffer)) }
    }
}

/// The items of a page in protobuf.
pub(super) struct Items<'a> {
    body: Body<'a>,
    reader: ListReader,
    /// How long the page took from its first byte to its last, unless it is a last page.
    pub transfer: Duration,
}

impl Items<'_> {
    /// The next few. It is empty at the page's end, and fails if the reply ends before that.
    pub async fn batch(&mut self) -> RequestResult<Vec<Encoded>> {
        let mut batch = Vec::with_capacity(Event::BATCH);
        while batch.len() < Event::BATCH {
            if let Some(item) = self.body.take(|bytes| self.reader.item(bytes).map(object)) {
                batch.extend(item);
            } else if !self.body.read_more().await? {
                return if self.reader.is_finished() { Ok(batch) } else { Err(unreadable()) };
            }
        }
        Ok(batch)
    }
}

/// A reply, and what has arrived of it.
struct Body<'a> {
    /// `None` once it has ended.
    reply: Option<Reply<'a>>,
    buffer: Vec<u8>,
    /// How much of `buffer` has been dealt with.
    taken: usize,
}

impl Body<'_> {
    /// False at the reply's end.
    async fn read_more(&mut self) -> RequestResult<bool> {
        let Some(reply) = &mut self.reply else { return Ok(false) };
        self.buffer.drain(..std::mem::take(&mut self.taken));
        if !reply.read_into(&mut self.buffer).await? {
            self.reply = None;
        }
        Ok(self.reply.is_some())
    }

    fn take<T>(&mut self, read: impl FnOnce(&mut &[u8]) -> T) -> T {
        let mut rest = &self.buffer[self.taken..];
        let value = read(&mut rest);
        self.taken = self.buffer.len() - rest.len();
        value
    }
}

fn unreadable() -> RequestError {
    Error::failed("The server sent a list that breaks off or cannot be read.").into()
}

fn object(message: &[u8]) -> Option<Encoded> {
    let Header { name, namespace, .. } = Header::of(message);
    if name.is_empty() {
        tracing::warn!("skipped an unreadable object");
        return None;
    }
    Some(Encoded::Protobuf { key: Key::named(namespace, name), message: message.to_vec() })
}

/// Whether a watch's next event is in protobuf. That starts with the high byte of its length, and JSON with text.
pub(super) fn starts_event(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|byte| *byte < b'\t')
}

/// Takes the events that have arrived whole out of `buffer`.
pub(super) fn take_changes(buffer: &mut Vec<u8>) -> RequestResult<Changes> {
    let (mut changes, mut rest) = (Changes::default(), &buffer[..]);
    while let Some(event) = WatchEvent::take(&mut rest) {
        if event.what == "ERROR" {
            return Err(Changes::error(event.status()));
        }
        let version = Header::of(event.object).resource_version.stated().map(str::to_owned);
        match event.what {
            "BOOKMARK" => changes.reach(version),
            what => changes.add(what, object(event.object).map(|object| (object, version)))?,
        }
    }
    let taken = buffer.len() - rest.len();
    buffer.drain(..taken);
    Ok(changes)
}
