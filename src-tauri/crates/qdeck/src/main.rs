//! `qdeck`: Quarterdeck's engine from a terminal or a CI job.

mod can;
mod change;
mod get;
mod input;
mod output;
mod preview;
mod reach;
mod render;
mod set;
mod sign_in;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Lists, checks, previews and applies manifests with the same engine as the Quarterdeck app.
#[derive(Parser)]
#[command(name = "qdeck", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON array instead of a table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Check manifests offline, as the API server would
    Validate(validate::Arguments),
    /// Show where workloads would be placed, and why
    #[command(subcommand)]
    Preview(preview::Command),
    /// Print a manifest with one field changed and all else as it was
    Set(set::Arguments),
    /// List the objects of a kind
    Get(get::Arguments),
    /// Say whether a user may do something, and which binding and rule allow it
    Can(can::Arguments),
    /// Say whether one pod can reach another on a port, and which network policy decides
    Reach(reach::Arguments),
    #[command(flatten)]
    Change(change::Command),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    sign_in::relay();
    let outcome = match command {
        Command::Validate(arguments) => validate::run(arguments, json),
        Command::Preview(command) => preview::run(command, json).map(|()| ExitCode::SUCCESS),
        Command::Set(arguments) => set::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Get(arguments) => get::run(arguments, json).map(|()| ExitCode::SUCCESS),
        Command::Can(arguments) => can::run(arguments, json).map(|()| ExitCode::SUCCESS),
        Command::Reach(arguments) => reach::run(arguments, json).map(|()| ExitCode::SUCCESS),
        Command::Change(command) => change::run(command, json),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("qdeck: {}", output::sanitize_lines(&error.message));
        ExitCode::from(2)
    })
}
