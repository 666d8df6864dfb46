//! `qdeck get`: the rows of the app's tables.

use std::path::PathBuf;
use std::time::Duration;

use qd_connect::{Error, Extent, Options, Query, Result, Target, kubernetes};
use qd_console::Config;
use qd_console::across::MergedColumns;
use qd_console::connection::{Profile, Session, cache_folder};
use qd_console::table::{Search, Table, make_distinct};
use qd_model::kubernetes::SECRET;
use qd_model::wording::{counted, listed};
use qd_model::{Availability, Cell, Column, KindInfo, catalog};
use serde_json::Value;

use crate::output;

/// How long each of several contexts may take, in seconds.
const TIMEOUT: u64 = 30;

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// A kind, as kubectl spells it: pods, deploy, fateclusters.app.kubefate.net
    kind: String,
    #[command(flatten)]
    source: Source,
    /// List every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// List this namespace [default: the context's own]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// Keep the rows that hold these words or match this label selector
    #[arg(short = 'l', long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    search: String,
    /// Give up on a connection after this long [default: 30 with several contexts, otherwise never]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

#[derive(Clone, clap::Args)]
#[group(multiple = false)]
struct Source {
    /// A kubeconfig context; may be repeated [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Vec<String>,
    /// A folder of manifests
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// A Podling master
    #[arg(long, value_name = "URL")]
    podling: Option<String>,
    /// A FATE-Flow service that asks for no login
    #[arg(long, value_name = "URL")]
    fate_flow: Option<String>,
}

impl Source {
    fn target(self, kubeconfigs: &[PathBuf]) -> Result<Target> {
        match (self.folder, self.podling, self.fate_flow) {
            (Some(path), ..) => Ok(Target::Folder { path }),
            (_, Some(url), _) => Ok(Target::Podling { url }),
            (.., Some(url)) => Ok(Target::FateFlow { url, app_id: String::new() }),
            _ => Ok(Profile::context(kubeconfigs, self.context.first().map(String::as_str))?.target),
        }
    }
}

/// What each connection is asked.
#[derive(Clone)]
struct Request {
    arguments: Arguments,
    kubeconfigs: Vec<PathBuf>,
    json: bool,
}

/// A table that is ready to print, and what to say beside it.
#[derive(Default)]
struct Listing {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    notes: Vec<String>,
}

#[tokio::main]
pub async fn run(arguments: Arguments, json: bool) -> Result<()> {
    parse_search(&arguments.search)?;
    let (source, timeout) = (arguments.source.clone(), arguments.timeout);
    let request = Request { arguments, kubeconfigs: kubernetes::kubeconfig_files(), json };
    if source.context.len() > 1 {
        return run_on_several(&request).await;
    }
    print(within(timeout, read(source.target(&request.kubeconfigs)?, request)).await?, json)
}

/// Asks all contexts at once. The rows of those that answer are printed even if others fail.
async fn run_on_several(request: &Request) -> Result<()> {
    let Request { arguments, kubeconfigs, json } = request;
    let mut targets: Vec<(&String, Target)> = Vec::new();
    for name in &arguments.source.context {
        if targets.iter().all(|(earlier, _)| *earlier != name) {
            targets.push((name, Profile::context(kubeconfigs, Some(name.as_str()))?.target));
        }
    }
    let timeout = arguments.timeout.or(Some(TIMEOUT));
    let start = |(name, target)| (name, tokio::spawn(within(timeout, read(target, request.clone()))));
    let tasks: Vec<_> = targets.into_iter().map(start).collect();
    let (mut listings, mut failed) = (Vec::new(), Vec::new());
    for (name, task) in tasks {
        match task.await.unwrap_or_else(|cause| Err(Error::failed(cause.to_string()))) {
            Ok(listing) => listings.push((name, listing)),
            Err(cause) => {
                eprintln!("qdeck: {}", output::sanitize_lines(&format!("{name}: {cause}")));
                failed.push(name);
            }
        }
    }
    if !listings.is_empty() {
        print(merged(listings), *json)?;
    }
    match failed.is_empty() {
        true => Ok(()),
        false => Err(Error::failed(format!("The list is incomplete: it lacks {}.", listed(failed)))),
    }
}

fn merged(listings: Vec<(&String, Listing)>) -> Listing {
    let own: Vec<_> = listings.iter().map(|(_, listing)| &listing.columns[..]).collect();
    let MergedColumns { columns, positions } = MergedColumns::new(&own, Column::text("Context"), 0);
    let mut all = Listing { columns, ..Listing::default() };
    for ((name, listing), positions) in listings.into_iter().zip(positions) {
        all.notes.extend(listing.notes.iter().map(|note| format!("{name}: {note}")));
        all.rows.extend(listing.rows.iter().map(|cells| {
            let rest = positions[1..].iter().map(|own| own.map(|at| cells[at].clone()).unwrap_or_default());
            std::iter::once(Cell::text(name.as_str())).chain(rest).collect::<Vec<_>>()
        }));
    }
    all
}

async fn within(seconds: Option<u64>, work: impl Future<Output = Result<Listing>>) -> Result<Listing> {
    let Some(seconds) = seconds else { return work.await };
    let late =
        |_| Error::failed(format!("No whole answer came in {}. --timeout allows more.", counted(seconds, "second")));
    tokio::time::timeout(Duration::from_secs(seconds), work).await.map_err(late)?
}

fn parse_search(text: &str) -> Result<Search> {
    Search::parse(text).map_err(|cause| Error::invalid(cause.to_string()).with_source(cause))
}

/// A cluster is asked for the list and for its kinds at once. The list counts only if the cached kinds were right.
async fn read(target: Target, request: Request) -> Result<Listing> {
    let (kubeconfigs, namespaces) = (request.kubeconfigs.clone(), Vec::from_iter(request.arguments.namespace.clone()));
    let cache = Config::from_environment().ok().map(|config| cache_folder(&config.data_dir));
    let mut options = Options { kubeconfigs, namespaces, cache, brief: true, ..Options::default() };
    let session = Session::new("qdeck".into(), qd_connect::open(&target, &options).await?);
    let listing = async { Ok(list(&session, &request).await) };
    let (listing, are_kinds_right) = tokio::try_join!(listing, session.connection.confirm_kinds())?;
    if are_kinds_right {
        return listing;
    }
    options.brief = false;
    list(&Session::new("qdeck".into(), qd_connect::open(&target, &options).await?), &request).await
}

async fn list(session: &Session, request: &Request) -> Result<Listing> {
    let arguments = &request.arguments;
    let search = parse_search(&arguments.search)?;
    // In the server's own table, a column of the definition can pass for the object's age and lose its key.
    if request.json {
        session.read_columns(&served_kind(&session.status().kinds, &arguments.kind)?.id).await;
    }
    let status = session.status();
    let kind = served_kind(&status.kinds, &arguments.kind)?;
    let own = || status.default_namespace.clone().filter(|_| !arguments.all_namespaces);
    let namespaces = Vec::from_iter(arguments.namespace.clone().or_else(own));

    // A Secret's row must always list the names of its keys.
    let extent = if kind.id == SECRET { Extent::WithSecrets } else { Extent::Usual };
    let mut queries: Vec<_> =
        Table::reads(&kind.id).into_iter().map(|kind| Query::from(kind).with_extent(extent)).collect();
    let only = namespaces.first().filter(|_| kind.namespaced && status.cluster.is_some());
    queries[0].namespace = only.cloned();
    let mut lease = session.store.lease(&queries);
    lease.loaded().await;
    let (served, snapshot) = (session.tabled(&kind.id), lease.snapshot());
    // The server prints a date as a rounded age. Only the definition tells where the date itself is.
    let mut columns = served.iter().flat_map(|kind| &kind.printer_columns);
    if columns.any(|column| column.is_date() && !column.has_path()) {
        session.read_columns(&kind.id).await;
        if session.served(&kind.id).is_some_and(|now| now != *kind) {
            let afresh = Session::new(session.id.clone(), session.connection.clone());
            return Box::pin(list(&afresh, request)).await;
        }
    }
    let freshness = lease.freshness(&kind.id);
    let forbidden = |name| Error::failed(format!("You may not list {} in the namespace {name}.", kind.plural));
    if let Some(name) = only.filter(|_| freshness.availability == Availability::Forbidden) {
        return Err(forbidden(name));
    }
    if let Some(cause) = freshness.cause {
        return Err(Error::failed(cause));
    }
    let mut notes: Vec<_> = status.notes.iter().map(|note| format!("{}: {}", note.subject, note.message)).collect();
    if freshness.availability == Availability::Partial {
        let unread = namespaces.iter().find(|name| !freshness.namespaces.contains(name));
        if let Some(name) = unread {
            return Err(forbidden(name));
        } else if namespaces.is_empty() {
            notes.push(format!("you may list only these namespaces: {}", freshness.namespaces.join(", ")));
        }
    }

    let layout = session.connection.layout();
    let table = Table::new(&snapshot, &kind.id, served.as_ref().or(Some(kind))).with_files(layout.as_ref(), &kind.id);
    Ok(listing(&table, &table.in_usual_order(&table.filter(&namespaces, &search)), notes))
}

fn listing(table: &Table, positions: &[usize], notes: Vec<String>) -> Listing {
    let mut columns = table.shown_columns();
    let mut rows: Vec<_> = positions.iter().map(|position| table.cells(*position)).collect();
    // The window puts this word beside the name. Here the name must stay fit to be passed on.
    if positions.iter().any(|position| table.deletion(*position).is_some()) {
        columns.push(Column::text("Deletion"));
        let own = columns.len() - 1..columns.len();
        make_distinct(&mut columns, own);
        for (cells, position) in rows.iter_mut().zip(positions) {
            cells.push(Cell::text(table.deletion(*position).unwrap_or_default()));
        }
    }
    Listing { columns, rows, notes }
}

fn print(Listing { columns, rows, notes }: Listing, json: bool) -> Result<()> {
    notes.iter().for_each(|note| eprintln!("note: {}", output::sanitize_lines(note)));
    if json {
        let ids = || columns.iter().map(|column| column.id.clone());
        return output::json(
            &rows.iter().map(|cells| Value::from_iter(ids().zip(cells.iter().map(json_value)))).collect::<Vec<_>>(),
        );
    }
    let now = jiff::Timestamp::now().as_second();
    let shown = |cells: Vec<Cell>| {
        columns.iter().zip(cells).filter(|(column, _)| !column.optional).map(|(_, cell)| text(&cell, now)).collect()
    };
    let titles: Vec<_> = columns.iter().filter(|column| !column.optional).map(|column| &*column.title).collect();
    output::table(&titles, rows.into_iter().map(shown))
}

/// Where two groups share a name, the kind that we know wins, as `events` and `pods` do in kubectl.
pub fn served_kind<'a>(kinds: &'a [KindInfo], word: &str) -> Result<&'a KindInfo> {
    let found = kinds
        .iter()
        .filter(|kind| kind.answers_to(word))
        .min_by_key(|kind| (catalog::find(&kind.id).is_none(), !kind.id.group().is_empty()));
    found.ok_or_else(|| Error::not_found(format!("This connection serves no kind called {word}.")))
}

fn json_value(cell: &Cell) -> Value {
    match cell {
        Cell::Number(number) => (*number).into(),
        Cell::Decimal(number) => (*number).into(),
        other => other.as_text().into(),
    }
}

fn text(cell: &Cell, now: i64) -> String {
    // Clocks differ, so a time less than a minute ahead counts as now. The same minute keeps 30 days from reading as 29.
    let (opening, seconds) = match cell {
        Cell::Time(time) if time - now >= 60 => ("in ", time - now + 59),
        Cell::Time(time) => ("", (now - time).max(0)),
        other => return other.as_text().into_owned(),
    };
    let units = [(365 * 86_400, 'y'), (86_400, 'd'), (3600, 'h'), (60, 'm')];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, 's'));
    format!("{opening}{}{unit}", seconds / length)
}
