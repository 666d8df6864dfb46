//! `qdeck plan`, `apply`, `delete`, `history` and `undo`: the app's change pipeline, with its history and locks.

mod confirm;
mod progress;
mod rows;

use std::path::PathBuf;
use std::process::ExitCode;

use qd_connect::{Error, Result};
use qd_console::change::{Files, IGNORE_FINDINGS, Review, route_question};
use qd_console::connection::Connections;
use qd_console::history::ChangeSummary;
use qd_console::storage::Keychain;
use qd_console::{Config, Console};
use qd_model::{ConnectionId, Key, Reference};
use qd_spec::plan::{CONFLICT, Choices, Intent, ORPHAN, RESTART, ReviewChoice};
use serde_json::json;

use self::confirm::Confirmation;
use crate::{get, output, render};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what applying manifests would do, and send nothing
    Plan(Manifests),
    /// Apply manifests: on a cluster as a server-side apply, in a folder by editing its files
    Apply {
        #[command(flatten)]
        manifests: Manifests,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Delete an object, after listing what goes with it
    Delete {
        /// A kind, as kubectl spells it
        kind: String,
        /// Of namesakes in a folder, choose one with "NAME in FILE"
        name: String,
        #[command(flatten)]
        target: Target,
        /// Keep the objects that it owns
        #[arg(long)]
        orphan: bool,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// List the changes made here and in the app, newest first
    #[command(
        mut_arg("context", |it| it.help("Only the changes on this kubeconfig context's cluster")),
        mut_arg("folder", |it| it.help("Only the changes in this folder")),
        mut_arg("namespace", |it| it.help("Only the changes in this namespace"))
    )]
    History(Target),
    /// Take a change back
    Undo {
        /// The change's id, or the start of it
        id: String,
        /// Go through this context, which must lead to the change's cluster [default: the change's own]
        #[arg(long, value_name = "NAME")]
        context: Option<String>,
        /// Where others have changed the same fields or objects since, undo those changes too
        #[arg(long, conflicts_with = "skip_conflicts")]
        force_conflicts: bool,
        /// Leave what others have changed since as it is, and undo the rest
        #[arg(long)]
        skip_conflicts: bool,
        #[command(flatten)]
        confirmation: Confirmation,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// A kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    context: Option<String>,
    /// A folder of manifests
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The namespace of objects that state none [default: the context's own]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
}

#[derive(clap::Args)]
pub struct Manifests {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    rendering: render::Options,
    /// Also delete what an earlier apply created, this label selector matches and the files no longer hold
    #[arg(long, value_name = "SELECTOR")]
    prune: Option<String>,
    /// Take over fields that another manager owns
    #[arg(long)]
    force_conflicts: bool,
    /// Also restart the workloads that would not otherwise see a changed ConfigMap or Secret
    #[arg(long)]
    restart: bool,
    /// Go on despite the errors that Quarterdeck's own rules find
    #[arg(long)]
    ignore_errors: bool,
}

impl Target {
    fn connection(&self, connections: &Connections) -> Result<ConnectionId> {
        match &self.folder {
            Some(folder) => connections.add_temporary_folder(folder),
            None => connections.context_named(self.context.as_deref()),
        }
    }
}

#[tokio::main]
pub async fn run(command: Command, json: bool) -> Result<ExitCode> {
    let console = Console::open_with(Config::from_environment()?, Keychain::System).await?;
    let (review, confirmation, folder) = match command {
        Command::History(target) => return history(&console, &target, json).await.map(|()| ExitCode::SUCCESS),
        Command::Plan(manifests) => {
            let plan = rows::Plan::new(&console, &propose_files(&console, &manifests).await?).await?;
            return plan.print(json).map(|()| plan.exit_code());
        }
        Command::Apply { manifests, confirmation } => {
            if manifests.paths.iter().any(|path| path.as_os_str() == "-") && confirmation.asks() {
                return Err(Error::invalid(
                    "With manifests on standard input there is no way to ask. Pass --yes or --dry-run.",
                ));
            }
            (propose_files(&console, &manifests).await?, confirmation, manifests.target.folder)
        }
        Command::Delete { kind, name, target, orphan, confirmation } => {
            (propose_delete(&console, &kind, &name, &target, orphan).await?, confirmation, target.folder)
        }
        Command::Undo { id, context, force_conflicts, skip_conflicts, confirmation } => {
            let choice =
                force_conflicts.then_some(ReviewChoice::Mine).or(skip_conflicts.then_some(ReviewChoice::Theirs));
            (propose_undo(&console, &id, context.as_deref(), choice).await?, confirmation, None)
        }
    };
    confirm::and_apply(&console, &review, &confirmation, folder.as_deref(), json).await
}

async fn propose_files(console: &Console, manifests: &Manifests) -> Result<Review> {
    let Manifests { paths, target, rendering, prune, force_conflicts, restart, ignore_errors } = manifests;
    let connection = || target.connection(&console.connections);
    let namespace = target.namespace.clone().or(rendering.release_namespace.clone());
    let home = match &namespace {
        None if rendering.render => console.connections.session(&connection()?).await?.status().default_namespace,
        given => given.clone(),
    };
    let documents = rendering.documents(paths, home.as_deref().unwrap_or("default")).await?;
    let files = Files { connection: connection()?, documents, namespace, prune: prune.clone() };
    let answers = [
        (*force_conflicts, CONFLICT, ReviewChoice::Mine),
        (*restart, RESTART, ReviewChoice::Accept),
        (*ignore_errors, IGNORE_FINDINGS, ReviewChoice::Accept),
    ];
    let choices: Choices =
        answers.into_iter().filter(|(given, ..)| *given).map(|(_, topic, choice)| (topic.to_owned(), choice)).collect();
    progress::shown(console, console.changes.propose_files(files, choices)).await
}

async fn propose_delete(console: &Console, kind: &str, name: &str, target: &Target, orphan: bool) -> Result<Review> {
    let connection = target.connection(&console.connections)?;
    let status = console.connections.session(&connection).await?.status();
    let kind = get::served_kind(&status.kinds, kind)?;
    let namespace = target.namespace.as_ref().or(status.default_namespace.as_ref()).filter(|_| kind.namespaced);
    let key = Key::named(namespace.map_or("", String::as_str), name);
    let reference = Reference { connection, kind: kind.id.clone(), key: key.clone() };
    let mut review = progress::shown(console, console.changes.propose(vec![Intent::Delete { reference }])).await?;
    if orphan {
        review =
            progress::shown(console, console.changes.answer_review(&review.id, ORPHAN, ReviewChoice::Accept)).await?;
    }
    if review.steps.is_empty() && !rows::Plan::new(console, &review).await?.is_refused() {
        return Err(Error::not_found(format!("There is no {} {key}.", kind.id.name())));
    }
    Ok(review)
}

async fn propose_undo(
    console: &Console,
    id: &str,
    context: Option<&str>,
    conflicts: Option<ReviewChoice>,
) -> Result<Review> {
    let change = console.history.get(&console.history.find(id).await?).await?;
    if change.undone {
        return Err(Error::invalid("This change has been undone already."));
    }
    let route = context.map(|name| console.connections.context_named(name)).transpose()?;
    let route = route.map(|connection| (route_question(&connection), ReviewChoice::Accept));
    let choices = route.into_iter().chain(conflicts.map(|choice| (CONFLICT.to_owned(), choice)));
    progress::shown(console, console.changes.propose_undo_with(&change.id, choices.collect())).await
}

/// With no target, the changes on every connection.
async fn history(console: &Console, target: &Target, json: bool) -> Result<()> {
    let connection = (target.context.is_some() || target.folder.is_some())
        .then(|| target.connection(&console.connections))
        .transpose()?;
    let mut changes = console.history.list(connection.as_ref(), u32::MAX).await?;
    if let Some(namespace) = &target.namespace {
        changes.retain(|change| change.steps.iter().any(|step| step.namespace == *namespace));
    }
    let connections = |change: &ChangeSummary| {
        let profiles = change.connections.iter().map(|own| (own, console.connections.profile(&own.id)));
        let names =
            profiles.map(|(own, now)| now.map_or_else(|_| own.name.clone(), |now| now.lasting_name().to_owned()));
        names.collect::<Vec<_>>().join(", ")
    };
    let state = |change: &ChangeSummary| if change.undone { "undone".to_owned() } else { rows::word(&change.state) };
    if json {
        let row = |change: &ChangeSummary| json!({"id": change.id, "time": change.time, "connection": connections(change), "summary": change.title, "state": state(change)});
        return output::json(&changes.iter().map(row).collect::<Vec<_>>());
    }
    let row = |change: &ChangeSummary| {
        let short_id = change.id.to_string().chars().take(8).collect();
        vec![short_id, change.time.clone(), connections(change), state(change), change.title.clone()]
    };
    output::table(&["Id", "Time", "Connection", "State", "Summary"], changes.iter().map(row))
}
