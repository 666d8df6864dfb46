//! `qdeck preview`: the schedulers' answers for a set of files.

mod nodes;

use qd_connect::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Place pods and workloads on the nodes in the same files, as kube-scheduler would
    Nodes(nodes::Arguments),
}

pub fn run(command: Command, json: bool) -> Result<()> {
    match command {
        Command::Nodes(arguments) => nodes::run(arguments, json),
    }
}
