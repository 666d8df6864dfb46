//! `qdeck preview`: the schedulers' answers for a set of files.

mod fleet;
mod nodes;

use qd_connect::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Place pods and workloads on the nodes in the same files, as kube-scheduler would
    Nodes(nodes::Arguments),
    /// Place workloads on the member clusters in the same files, as KubeAdmiral would
    Fleet(fleet::Arguments),
}

pub fn run(command: Command, json: bool) -> Result<()> {
    match command {
        Command::Nodes(arguments) => nodes::run(arguments, json),
        Command::Fleet(arguments) => fleet::run(arguments, json),
    }
}
