//! Decodes lists and watch events one object at a time, so that an unreadable object does not fail the rest.

use qd_manifest::Json;
use qd_model::kubernetes::SECRET;
use qd_model::{Key, KindInfo, RawObject, from_json, from_value};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::api::{Api, Call};
use super::error::RequestError;
use super::printed::{Heading, Layout, TableRow};
use super::resource::{Resource, with_query};
use super::secrets;
use crate::{Encoded, Error, Event, Extent, Query, Result};

/// How many objects to ask for at a time.
pub(super) const PAGE: u32 = 2500;

const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

const TABLE_OR_OBJECTS: &str = "application/json;as=Table;g=meta.k8s.io;v=v1,application/json";

/// The form in which the server is asked to send objects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Whole,
    /// `PartialObjectMetadata`. A server that lacks it sends whole objects.
    Metadata,
    /// For Secrets: the server's table, which has each one's metadata, type and number of keys.
    Table,
    /// The server's table, with the whole object in each row. A server that lacks it sends just the objects.
    Printed,
}

impl Format {
    pub fn of(query: &Query) -> Self {
        match query.extent {
            Extent::Metadata => Self::Metadata,
            Extent::Usual if query.kind == SECRET => Self::Table,
            Extent::Usual | Extent::WithSecrets if query.printed => Self::Printed,
            Extent::Usual | Extent::WithSecrets => Self::Whole,
        }
    }

    pub fn list(self, path: String) -> Call {
        match self {
            Self::Whole => Call::get(path),
            Self::Metadata => Call::get(path).accepting(METADATA_LIST),
            Self::Table => Call::get(path).accepting(TABLE),
            Self::Printed => Call::get(format!("{path}&includeObject=Object")).accepting(TABLE_OR_OBJECTS),
        }
    }

    /// A watch sends single objects, so it does not accept the media type of a list of metadata.
    pub fn watch(self, path: String) -> Call {
        match self {
            Self::Metadata => Call::get(path).accepting(METADATA),
            Self::Whole | Self::Table | Self::Printed => self.list(path),
        }
    }

    /// An item of a page.
    pub fn item(self, raw: &RawValue, kind: &KindInfo, layout: &Layout) -> Option<RawObject> {
        self.versioned_item(raw, kind, layout).map(|item| item.object)
    }

    fn versioned_item(self, raw: &RawValue, kind: &KindInfo, layout: &Layout) -> Option<Versioned> {
        match self {
            Self::Printed if !layout.is_absent() => {
                let row: TableRow = serde_json::from_str(raw.get()).ok()?;
                let mut item = object(row.object, kind)?;
                item.object.printed = Some(layout.row(&row, &item.object));
                Some(item)
            }
            Self::Whole | Self::Metadata | Self::Printed => object(raw, kind),
            Self::Table => {
                let secret = secrets::from_row(&serde_json::from_str(raw.get()).ok()?)?;
                let Header { metadata, .. } = from_value(&secret.value);
                Some(Versioned { object: RawObject::from(&secret), version: metadata.resource_version })
            }
        }
    }

    /// The object of a watch event.
    pub fn changed(self, raw: &RawValue, kind: &KindInfo, layout: &Layout) -> Option<Versioned> {
        match self.table(raw).and_then(|table| table.items?.first().copied()) {
            Some(row) => self.versioned_item(row, kind, layout),
            None => object(raw, kind),
        }
    }

    /// Whether a watch event has other columns than the list had.
    pub fn changes_columns(self, raw: &RawValue, layout: &Layout) -> bool {
        self == Self::Printed && self.table(raw).and_then(|table| table.headings).is_some_and(|it| !layout.fits(&it))
    }

    fn table(self, raw: &RawValue) -> Option<Page<'_>> {
        let table = matches!(self, Self::Table | Self::Printed).then(|| parse::<Page>(raw.get().as_bytes()).ok())?;
        table.filter(|table| table.kind.as_deref() == Some("Table"))
    }
}

pub(super) async fn list_metadata(
    api: &Api,
    resource: &Resource,
    namespace: &str,
    selector: &str,
    visit: &mut (dyn FnMut(RawObject) + Send),
) -> Result<()> {
    let (collection, limit, mut token) = (resource.collection_path(namespace), PAGE.to_string(), String::new());
    loop {
        let query = [("limit", &*limit), ("labelSelector", selector), ("continue", &token)];
        let call = Format::Metadata.list(with_query(&collection, &query));
        let text = api.send_with_retries(&call).await?.bytes().await?;
        let Page { metadata, items, .. } = parse(&text)?;
        items.into_iter().flatten().filter_map(|raw| object(raw, &resource.info)).for_each(|item| visit(item.object));
        match metadata.stated("continue") {
            Some(next) => next.clone_into(&mut token),
            None => return Ok(()),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Page<'a> {
    #[serde(default)]
    pub metadata: Value,
    #[serde(borrow, default, alias = "rows")]
    pub items: Option<Vec<&'a RawValue>>,
    kind: Option<String>,
    /// Only a table has them.
    #[serde(rename = "columnDefinitions")]
    pub headings: Option<Vec<Heading>>,
}

#[derive(Deserialize)]
pub(super) struct Change<'a> {
    #[serde(rename = "type")]
    pub what: &'a str,
    #[serde(borrow)]
    pub object: &'a RawValue,
}

/// The events in some part of a watch, and the resource version that they lead to.
#[derive(Default)]
pub(super) struct Changes {
    pub events: Vec<Event<Encoded>>,
    pub version: Option<String>,
}

impl Changes {
    /// What an `ERROR` with this `Status` ends a watch with.
    pub fn error(status: Value) -> RequestError {
        let code = status.int("code").and_then(|code| code.try_into().ok());
        RequestError::from_response(code.unwrap_or(500), status)
    }

    pub fn reach(&mut self, version: Option<String>) {
        self.version = version.or(self.version.take());
    }

    /// `changed` is an object with its version, or `None` if it cannot be read.
    pub fn add(&mut self, what: &str, changed: Option<(Encoded, Option<String>)>) -> Result<()> {
        let unreadable = || Error::failed("The server reported a change to an object that cannot be read.");
        let (object, version) = changed.ok_or_else(unreadable)?;
        self.reach(version);
        match (what, self.events.last_mut(), object) {
            ("ADDED" | "MODIFIED", Some(Event::Objects(batch)), object) => batch.push(object),
            ("ADDED" | "MODIFIED", _, object) => self.events.push(Event::Objects(vec![object])),
            ("DELETED", _, Encoded::Json(RawObject { key, .. }) | Encoded::Protobuf { key, .. }) => {
                self.events.push(Event::Deleted(key));
            }
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    // The decoder's error is dropped, since it may quote a value of a Secret.
    serde_json::from_slice(bytes).map_err(|error| {
        Error::failed(format!("The server sent JSON that cannot be read, at byte {}.", error.column()))
    })
}

/// An object and its resource version, from which a watch resumes.
pub(super) struct Versioned {
    pub object: RawObject,
    pub version: Option<String>,
}

/// The fields that identify an object and its version.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    kind: Option<String>,
    metadata: HeaderMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HeaderMetadata {
    name: String,
    namespace: String,
    resource_version: Option<String>,
}

/// The object with its `apiVersion` and `kind`, which the items of a built-in kind's list leave out.
fn object(raw: &RawValue, kind: &KindInfo) -> Option<Versioned> {
    let Header { kind: stated, metadata } = from_json(raw.get());
    let Some(fields) = raw.get().strip_prefix('{').filter(|_| !metadata.name.is_empty()) else {
        tracing::warn!(kind = %kind.id, "skipped an unreadable object");
        return None;
    };
    let json = match stated {
        Some(_) => raw.get().to_owned(),
        None => format!(r#"{{"apiVersion":{},"kind":{},{fields}"#, json!(kind.api_version), json!(kind.id.name())),
    };
    let object =
        RawObject { kind: kind.id.clone(), key: Key::named(&metadata.namespace, &metadata.name), json, printed: None };
    Some(Versioned { object, version: metadata.resource_version })
}
