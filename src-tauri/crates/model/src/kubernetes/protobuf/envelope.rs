//! What the server wraps around objects: lists, watch events and errors.

use prost::Message;
use prost::encoding::decode_varint;
use serde_json::{Value, json};

use super::wire::Wire;

/// Every reply in protobuf starts with this, and so does the object of a watch event.
pub const MAGIC: &[u8] = b"k8s\0";

/// The field of `runtime.Unknown` that holds the reply's own message.
const RAW: u64 = 2;
/// The field of every list that holds an item.
const ITEM: u64 = 2;

/// A list's `metadata`.
#[derive(Clone, PartialEq, Message)]
pub struct ListMeta {
    #[prost(string, tag = "2")]
    pub resource_version: String,
    /// Empty on the last page.
    #[prost(string, tag = "3")]
    pub continue_token: String,
    /// How many items follow this page. The server does not count those that a selector matches.
    #[prost(int64, optional, tag = "4")]
    pub remaining: Option<i64>,
}

/// Reads a list's items as its bytes arrive, so that a long one is never held whole.
pub struct ListReader {
    /// The bytes of the list that have not been read.
    unread: usize,
}

impl ListReader {
    /// Takes all before the first item from the start of a reply. `None` until that much has arrived.
    pub fn start(bytes: &mut &[u8]) -> Option<(ListMeta, Self)> {
        let mut rest = bytes.strip_prefix(MAGIC)?;
        while u64::from(*rest.first()?) >> 3 != RAW {
            Wire::take(&mut rest)?;
        }
        rest.split_off_first()?;
        let mut reader = Self { unread: decode_varint(&mut rest).ok()?.try_into().ok()? };
        let (_, metadata) = reader.field(&mut rest).filter(|(number, _)| *number == 1)?;
        let metadata = ListMeta::decode(metadata.bytes()?).ok()?;
        *bytes = rest;
        Some((metadata, reader))
    }

    /// Takes the next item. `None` at the list's end, and until the whole item has arrived.
    pub fn item<'a>(&mut self, bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
        loop {
            if let (ITEM, Wire::Bytes(item)) = self.field(bytes)? {
                return Some(item);
            }
        }
    }

    /// Whether every item has been taken.
    pub fn is_finished(&self) -> bool {
        self.unread == 0
    }

    fn field<'a>(&mut self, bytes: &mut &'a [u8]) -> Option<(u64, Wire<'a>)> {
        let available = bytes.len().min(self.unread);
        let mut rest: &'a [u8] = &bytes[..available];
        let field = Wire::take(&mut rest)?;
        let taken = available - rest.len();
        (*bytes, self.unread) = (&bytes[taken..], self.unread - taken);
        Some(field)
    }
}

/// One event of a watch. Both parts are empty if it cannot be read.
pub struct WatchEvent<'a> {
    /// Such as `ADDED`.
    pub what: &'a str,
    pub object: &'a [u8],
}

impl<'a> WatchEvent<'a> {
    /// Takes an event, which follows its length in four bytes. `None` until all of it has arrived.
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (event, rest) = rest.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
        *bytes = rest;
        let event = Wire::Bytes(event);
        let object = event.field(2).and_then(|extension| unwrapped(extension.field(1)?.bytes()?));
        Some(Self { what: text(event, 1), object: object.unwrap_or_default() })
    }

    /// Of an `ERROR`: the fields of its `Status` that we read, as JSON has them.
    pub fn status(&self) -> Value {
        Status::decode(self.object).map(Value::from).unwrap_or_default()
    }
}

/// The fields that identify an object and its version. Each is empty if it cannot be read.
pub struct Header<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub resource_version: &'a str,
}

impl<'a> Header<'a> {
    /// Reads them from an object of any kind.
    pub fn of(object: &'a [u8]) -> Self {
        let metadata = Wire::Bytes(object).field(1).unwrap_or(Wire::Bytes(&[]));
        Self { name: text(metadata, 1), namespace: text(metadata, 3), resource_version: text(metadata, 6) }
    }
}

#[derive(Clone, PartialEq, Message)]
struct Status {
    #[prost(string, tag = "3")]
    message: String,
    #[prost(string, tag = "4")]
    reason: String,
    #[prost(int32, optional, tag = "6")]
    code: Option<i32>,
}

impl From<Status> for Value {
    fn from(Status { message, reason, code }: Status) -> Self {
        json!({ "message": message, "reason": reason, "code": code })
    }
}

/// The fields that we read of the `Status` in an error's reply, as JSON has them. `None` unless it is in protobuf.
pub fn status(reply: &[u8]) -> Option<Value> {
    Status::decode(unwrapped(reply)?).ok().map(Value::from)
}

fn unwrapped(reply: &[u8]) -> Option<&[u8]> {
    Wire::Bytes(reply.strip_prefix(MAGIC)?).field(RAW)?.bytes()
}

fn text(message: Wire<'_>, number: u64) -> &str {
    message.field(number).and_then(|value| str::from_utf8(value.bytes()?).ok()).unwrap_or_default()
}
