//! Tables. Neither API lists them, so the list holds those that some job names and that exist.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use qd_model::fate::flow::{FLOW_TABLE, FlowTable, Generation};
use qd_model::{Object, Scalar, Stated, from_value};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, Route};
use super::job_list::{CONCURRENT, JobList};
use crate::{Error, Result};

const TABLE: Route = Route { v1: "table/table_info", v2: "table/query" };

#[derive(Default, Deserialize)]
#[serde(default)]
struct TableRecord {
    /// 1.x: 0 for a table that is not there.
    exist: Option<i64>,
    count: Option<i64>,
    data_type: Scalar,
    #[serde(alias = "schema")]
    meta: TableMeta,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TableMeta {
    /// Of a plain table: a list of names, or one text with commas.
    header: Value,
    #[serde(alias = "sid")]
    match_id_name: Scalar,
    label_name: Scalar,
    /// Of a 2.x dataframe.
    schema_meta: FrameSchema,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FrameSchema {
    fields: Vec<FrameField>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FrameField {
    name: Scalar,
    /// `sample_id`, `match_id`, `label`, `weight` or `column`.
    property: Scalar,
}

impl Api {
    /// `None` where there is no such table.
    pub async fn table(&self, namespace: &str, name: &str) -> Result<Option<FlowTable>> {
        let name_key = if self.generation == Generation::V1 { "table_name" } else { "name" };
        let data = self.find(TABLE, json!({"namespace": namespace, name_key: name})).await?;
        let TableRecord { exist, count, data_type, meta } = from_value(&data);
        if data.is_null() || exist == Some(0) {
            return Ok(None);
        }
        let fields = &meta.schema_meta.fields;
        let field = |property: &str| fields.iter().find(|it| &*it.property == property).and_then(|it| it.name.stated());
        let id_column = field("match_id").unwrap_or(&meta.match_id_name).to_owned();
        let mut columns: Vec<String> = match meta.header.as_str() {
            Some(header) => header.split(',').filter_map(Stated::stated).map(str::to_owned).collect(),
            None => from_value(&meta.header),
        };
        columns.extend(fields.iter().filter(|it| &*it.property != "sample_id").map(|it| it.name.to_string()));
        columns.retain(|column| *column != id_column);
        Ok(Some(FlowTable {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            rows: count,
            columns,
            id_column,
            label: field("label").unwrap_or(&meta.label_name).to_owned(),
            data_type: data_type.to_string(),
        }))
    }
}

/// A namespace and a name.
type TableName = (String, String);
/// The latest end among the jobs that name a table. A table is read again when this changes.
type LastUse = Option<i64>;

pub(super) struct TableList {
    known: HashMap<TableName, Known>,
    /// A table can also be deleted or bound without a job, so each is read again after this long.
    lifetime: Duration,
}

struct Known {
    table: Option<FlowTable>,
    last_use: LastUse,
    read_at: Instant,
}

impl TableList {
    pub fn new(lifetime: Duration) -> Self {
        Self { known: HashMap::new(), lifetime }
    }

    /// The tables that jobs name. A key is split at its first slash, so a namespace cannot hold one.
    pub fn named_by(jobs: &JobList) -> BTreeMap<TableName, LastUse> {
        let mut named = BTreeMap::<TableName, LastUse>::new();
        for role in jobs.jobs().flatten() {
            for table in role.tables.iter().filter(|(namespace, _)| !namespace.contains('/')) {
                let last_use = named.entry(table.clone()).or_default();
                *last_use = role.status.ended.max(*last_use);
            }
        }
        named
    }

    pub async fn objects(&mut self, api: &Api, named: BTreeMap<TableName, LastUse>) -> Result<Vec<Object>> {
        self.known
            .retain(|name, known| named.get(name) == Some(&known.last_use) && known.read_at.elapsed() < self.lifetime);
        let unknown: Vec<_> = named.into_iter().filter(|(name, _)| !self.known.contains_key(name)).collect();
        let read = |(name, last_use): (TableName, LastUse)| async move {
            let table = api.table(&name.0, &name.1).await?;
            Ok::<_, Error>((name, Known { table, last_use, read_at: Instant::now() }))
        };
        let mut answers = stream::iter(unknown).map(read).buffered(CONCURRENT);
        while let Some((name, known)) = answers.try_next().await? {
            self.known.insert(name, known);
        }
        let tables = self.known.values().filter_map(|known| known.table.as_ref());
        Ok(tables.map(|table| Object::named(FLOW_TABLE.into(), json!(table))).collect())
    }
}
