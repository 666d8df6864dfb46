//! A table query put to a connection: followed live, or answered once for a selection or an export.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use qd_connect::{Capability, Extent, Query};
use qd_kinds::registry;
use qd_model::wording::{counted, listed};
use qd_model::{Availability, Cell, ConnectionId, Key, Snapshot, catalog};
use serde::Serialize;
use specta::Type;

use super::added::{AddedColumn, FieldValues};
use super::export::csv;
use super::live::LiveTable;
use super::query::{TableQuery, TableRow, TableView};
use super::rows::Table;
use super::search::Search;
use crate::connection::{Connections, Session};
use crate::store::{Freshness, Lease, ListChanges};
use crate::view::{ViewId, update_on_change};
use crate::{Error, Result, blocking};

const MAX_SUGGESTED_LABELS: usize = 8;

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Exported {
    pub message: String,
    /// False if the list was out of date, or limited to some namespaces.
    pub whole: bool,
}

struct Source {
    session: Arc<Session>,
    query: TableQuery,
    /// Asks for the values of the field columns, if there are any.
    fields: Option<Query>,
}

impl Source {
    /// The leases are those of the table, and then of its field columns.
    async fn open(connections: &Connections, id: &ConnectionId, query: TableQuery) -> Result<(Self, Vec<Lease>)> {
        let (session, kind) = (connections.session(id).await?, query.kind.clone());
        session.read_columns(&kind).await;

        let extent = if query.with_secrets { Extent::WithSecrets } else { Extent::Usual };
        let kinds = [&Table::reads(&kind), registry::kind(&kind).amount_reads()].concat();
        let queries: Vec<_> = kinds.into_iter().map(|kind| Query::from(kind).with_extent(extent)).collect();
        let paths: Vec<_> = query.added.iter().filter_map(AddedColumn::path).collect();
        let fields = (!paths.is_empty()).then(|| Query::from(&kind).with_paths(paths));
        let mut leases = vec![session.store.lease(&queries)];
        leases.extend(fields.clone().map(|fields| session.store.lease(&[fields.with_extent(extent)])));
        Ok((Self { session, query, fields }, leases))
    }

    fn withholds_secrets(&self) -> bool {
        catalog::is_secret(&self.query.kind) && self.session.can(Capability::Live) && !self.query.with_secrets
    }

    fn read<T>(&self, snapshots: &[Snapshot], read: impl FnOnce(&Table, Freshness) -> T) -> T {
        let (kind, layout) = (&self.query.kind, self.session.connection.layout());
        // The gap is reported by the freshness.
        let values = snapshots.get(1).map(|fields| FieldValues {
            entries: fields.seen(kind).reporting(drop),
            are_partial: self.withholds_secrets(),
        });
        let table = Table::new(&snapshots[0], kind, self.session.tabled(kind).as_ref())
            .with_files(layout.as_ref(), kind)
            .with_added(&self.query.added, values);
        read(&table, self.freshness(snapshots))
    }

    /// A search looks through the field columns too, so a table is no fresher than they are.
    fn freshness(&self, snapshots: &[Snapshot]) -> Freshness {
        // Use the snapshot's availability, since the store may have finished loading after it was taken.
        let of = |snapshot: &Snapshot, query: &Query| Freshness {
            availability: snapshot.availability(&query.kind),
            ..self.session.store.freshness_of(query)
        };
        let is_settled = |it: &Freshness| matches!(it.availability, Availability::Complete | Availability::Partial);
        let own = of(&snapshots[0], &Query::from(&self.query.kind));
        let fields = snapshots.get(1).zip(self.fields.as_ref()).map(|(snapshot, query)| of(snapshot, query));
        fields.filter(|fields| is_settled(&own) && !is_settled(fields)).unwrap_or(own)
    }

    /// Reads the table as it is now, on a thread that may block.
    async fn once<T: Send + 'static>(
        self,
        mut leases: Vec<Lease>,
        read: impl FnOnce(&Table, &TableQuery, Freshness) -> T + Send + 'static,
    ) -> T {
        let snapshots: Vec<_> = leases.iter_mut().map(Lease::snapshot).collect();
        blocking::run(move || self.read(&snapshots, |table, freshness| read(table, &self.query, freshness))).await
    }
}

/// Follows the result of a table query.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    query: TableQuery,
    sink: impl Fn(TableView) + Send + 'static,
) -> Result<ViewId> {
    let (source, leases) = Source::open(connections, connection, query).await?;
    let mut live = LiveTable::new(source.query.clone());
    let update = move |snapshots: &[Snapshot], changes: &[ListChanges]| {
        let kind = &source.query.kind;
        let others_changed = changes[0]
            .iter()
            .filter(|(own, _)| *own != kind)
            .chain(changes[1..].iter().flat_map(ListChanges::iter))
            .next()
            .is_some();
        source.read(snapshots, |table, freshness| TableView {
            needs_secrets: source.withholds_secrets() && table.has_unread(),
            ..live.view(table, changes[0].of(kind), others_changed, freshness)
        })
    };
    Ok(connections.start_view(connection, update_on_change(leases, update, sink)))
}

/// The keys of the rows that match now: all of them, or those from one row to another in the table's order.
pub async fn matching_keys(
    connections: &Connections,
    connection: &ConnectionId,
    query: TableQuery,
    between: Option<(Key, Key)>,
) -> Result<Vec<Key>> {
    let (source, leases) = Source::open(connections, connection, query).await?;
    Ok(source.once(leases, move |table, query, _| table.keys(query, between.as_ref())).await)
}

/// Every ticked row that still matches, of which a view holds only some.
pub async fn ticked_rows(
    connections: &Connections,
    connection: &ConnectionId,
    query: TableQuery,
) -> Result<Vec<TableRow>> {
    let (source, leases) = Source::open(connections, connection, query).await?;
    Ok(source.once(leases, |table, query, _| table.ticked_rows(query)).await)
}

/// Writes these columns of every matching row to a CSV file, once the list has loaded.
pub async fn export(
    connections: &Connections,
    connection: &ConnectionId,
    query: TableQuery,
    columns: Vec<String>,
    file: &Path,
) -> Result<Exported> {
    let (source, mut leases) = Source::open(connections, connection, query).await?;
    for lease in &mut leases {
        lease.loaded().await;
    }
    let (bytes, exported) =
        source.once(leases, move |table, query, freshness| as_csv(table, query, &columns, freshness)).await?;
    let failed = |cause: std::io::Error| Error::failed(format!("{} was not written: {cause}.", file.display()));
    tokio::fs::write(file, bytes).await.map_err(failed)?;
    Ok(exported)
}

fn as_csv(table: &Table, query: &TableQuery, ids: &[String], freshness: Freshness) -> Result<(Vec<u8>, Exported)> {
    let limit = match freshness.availability {
        Availability::Complete => String::new(),
        Availability::Partial => format!(" from the namespaces that you may list: {}", listed(&freshness.namespaces)),
        Availability::Stale => " as last seen, before the connection was lost".to_owned(),
        _ => {
            let cause = freshness.cause.unwrap_or_default();
            return Err(Error::failed(
                format!("Nothing was exported, since the list did not load. {cause}").trim_end(),
            ));
        }
    };
    Search::parse(&query.search)
        .map_err(|cause| Error::invalid(format!("Nothing was exported, since the search cannot be read: {cause}")))?;
    let columns: Vec<_> =
        ids.iter().filter_map(|id| table.columns.iter().position(|column| column.id == *id)).collect();
    let positions = table.in_order(query);
    let chosen = |position: &usize| -> Vec<Cell> {
        let cells = table.cells(*position);
        columns.iter().map(|&column| cells[column].clone()).collect()
    };
    let bytes = csv(columns.iter().map(|&column| &*table.columns[column].title), positions.iter().map(chosen))?;
    let message = format!("Exported {}{limit}", counted(positions.len(), "row"));
    Ok((bytes, Exported { message, whole: limit.is_empty() }))
}

/// The commonest label keys that hold the text, among the objects of a table that is open.
pub async fn label_keys(
    connections: &Connections,
    connection: &ConnectionId,
    kind: &str,
    text: &str,
) -> Result<Vec<String>> {
    let snapshot = connections.session(connection).await?.store.peek(kind);
    let (kind, text) = (kind.to_owned(), text.trim().to_owned());
    let commonest = move || -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        #[expect(clippy::disallowed_methods, reason = "these are only suggestions")]
        let entries = snapshot.seen(&kind).so_far();
        for (key, _) in entries.iter().flat_map(|entry| entry.meta.labels.iter()) {
            *counts.entry(key).or_default() += 1;
        }
        let mut keys: Vec<_> = counts.into_iter().filter(|(key, _)| key.contains(&text)).collect();
        keys.sort_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
        keys.into_iter().take(MAX_SUGGESTED_LABELS).map(|(key, _)| key.to_owned()).collect()
    };
    Ok(blocking::run(commonest).await)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::table::added::ColumnSource;
    use crate::table::query::TableSort;
    use crate::{Config, Console};

    /// A console on a folder of 500 pods and a Secret.
    async fn open() -> (Console, ConnectionId, [tempfile::TempDir; 2]) {
        let [data, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let pod = |n: u32| {
            let metadata = format!("{{name: web-{n:03}, labels: {{shard: '{}'}}}}", n % 12);
            format!(
                "---\n{{apiVersion: v1, kind: Pod, metadata: {metadata}, spec: {{hostname: '=h{n}', priority: {n}}}}}\n"
            )
        };
        let secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: hunter2}}\n";
        std::fs::write(folder.path().join("all.yaml"), (0..500).map(pod).collect::<String>() + secret).unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        let id = console.connections.add_folder(folder.path()).await.unwrap();
        (console, id, [data, folder])
    }

    fn query(kind: &str, added: &[(ColumnSource, &str)]) -> TableQuery {
        let added = added.iter().map(|(source, text)| AddedColumn::new(*source, text, "").unwrap()).collect();
        TableQuery { kind: kind.into(), added, count: 2, ..TableQuery::default() }
    }

    async fn loaded(console: &Console, id: &ConnectionId, query: TableQuery) -> TableView {
        let (sender, mut views) = tokio::sync::watch::channel(None::<TableView>);
        watch(&console.connections, id, query, move |view| drop(sender.send_replace(Some(view)))).await.unwrap();
        let is_whole = |view: &Option<TableView>| {
            view.as_ref().is_some_and(|view| view.freshness.availability == Availability::Complete)
        };
        let view = tokio::time::timeout(Duration::from_secs(60), views.wait_for(is_whole)).await.unwrap().unwrap();
        view.clone().unwrap()
    }

    #[tokio::test]
    async fn an_export_has_every_match_in_the_order_and_columns_shown() {
        let (console, id, [data, _folder]) = open().await;
        let added = [
            (ColumnSource::Field, "spec.hostname"),
            (ColumnSource::Label, "shard"),
            (ColumnSource::Field, "spec.priority"),
        ];
        let sort = Some(TableSort { column: "field:spec.priority".into(), descending: true });
        let query = TableQuery { search: "h1".into(), sort, ..query("Pod", &added) };
        let columns = ["name", "label:shard", "field:spec.hostname"].map(String::from).to_vec();
        let file = data.path().join("pods.csv");
        let exported = export(&console.connections, &id, query, columns, &file).await.unwrap();
        assert_eq!(exported, Exported { message: "Exported 111 rows".into(), whole: true });
        let text = std::fs::read_to_string(file).unwrap();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!([lines[0], lines[1], lines[111]], ["Name,shard,hostname", "web-199,7,'=h199", "web-001,1,'=h1"]);
    }

    #[tokio::test]
    async fn a_secret_value_is_neither_shown_nor_found() {
        let (console, id, _folders) = open().await;
        let query = query("Secret", &[(ColumnSource::Field, "stringData.word")]);
        let view = loaded(&console, &id, query.clone()).await;
        assert_eq!(view.rows[0].cells.last().unwrap().text(), "(hidden)");
        assert_eq!(loaded(&console, &id, TableQuery { search: "hunter".into(), ..query }).await.matching, 0);
    }

    #[tokio::test]
    async fn only_a_field_column_has_a_subscription_of_its_own() {
        let (console, id, _folders) = open().await;
        for (source, expected) in [(ColumnSource::Label, 1), (ColumnSource::Field, 2)] {
            let (_, leases) = Source::open(&console.connections, &id, query("Pod", &[(source, "kind")])).await.unwrap();
            assert_eq!(leases.len(), expected);
        }
    }

    #[tokio::test]
    async fn every_match_can_be_ticked_though_a_view_holds_only_some() {
        let (console, id, _folders) = open().await;
        let all = query("Pod", &[]);
        loaded(&console, &id, all.clone()).await;
        let ticked = matching_keys(&console.connections, &id, all.clone(), None).await.unwrap();
        let query = TableQuery { ticked, search: "shard!=0".into(), ..all };
        let view = loaded(&console, &id, query.clone()).await;
        assert_eq!((view.ticked.len(), view.unticked.len()), (200, 42));
        assert_eq!(ticked_rows(&console.connections, &id, query).await.unwrap().len(), 458);
        assert_eq!(label_keys(&console.connections, &id, "Pod", "sh").await.unwrap(), ["shard"]);
    }
}
