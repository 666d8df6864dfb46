//! The `qd-lab` command line, which installs and runs a lab.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::{Args, Parser, Subcommand};
use qd_lab::binaries::{self, Binaries, Download};
use qd_lab::{Lab, Options};
use serde_json::json;

type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// A real Kubernetes control plane on loopback, with simulated nodes.
#[derive(Parser)]
struct Arguments {
    /// Download missing programs without asking
    #[arg(long, global = true)]
    yes: bool,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Install the programs that the lab lacks
    Install,
    /// Run a command with KUBECONFIG and kubectl set to a new lab, then stop the lab
    Run {
        #[command(flatten)]
        flags: LabFlags,
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    /// Start a lab, describe it in a line of JSON, and keep it until standard input ends
    ///
    /// The input lines kill-api-server and restart-api-server FLAG... are each answered with a line once done.
    Serve(LabFlags),
}

#[derive(Args)]
struct LabFlags {
    /// How many simulated nodes to create
    #[arg(long, default_value_t = Options::default().nodes)]
    nodes: usize,
    /// A manifest file or folder to fill the lab from
    #[arg(long, value_name = "PATH")]
    seed: Vec<PathBuf>,
    /// Leave bound pods to a real kubelet
    #[arg(long)]
    no_simulation: bool,
    #[arg(long)]
    no_scheduler: bool,
    #[arg(long)]
    no_controller_manager: bool,
}

fn main() -> ExitCode {
    perform(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn perform(Arguments { yes, task }: Arguments) -> Outcome {
    let binaries = binaries::ensure(|download| yes || ask(download), &|progress| eprintln!("{progress}"))?;
    match task {
        Task::Install => Ok(ExitCode::SUCCESS),
        Task::Run { flags, command } => run(&start(&binaries, &flags)?, &command),
        Task::Serve(flags) => serve(&start(&binaries, &flags)?),
    }
}

fn ask(download: &Download) -> bool {
    if !io::stdin().is_terminal() {
        eprintln!("Pass --yes to download {download}.");
        return false;
    }
    eprint!("Download {download}? [y/N] ");
    io::stdin().lines().next().and_then(Result::ok).is_some_and(|answer| answer.to_lowercase().starts_with('y'))
}

fn start(binaries: &Binaries, flags: &LabFlags) -> qd_lab::Result<Lab> {
    let options = Options {
        nodes: flags.nodes,
        simulate_pods: !flags.no_simulation,
        scheduler: !flags.no_scheduler,
        controller_manager: !flags.no_controller_manager,
        ..Options::default()
    };
    let lab = Lab::start_with(binaries, options)?;
    flags.seed.iter().try_for_each(|path| lab.seed(path))?;
    Ok(lab)
}

fn run(lab: &Lab, command: &[OsString]) -> Outcome {
    eprintln!("The lab is running. To reach it: export KUBECONFIG={}", lab.kubeconfig().display());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = lab.kubectl_path().parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&inherited));
    let status = Command::new(&command[0])
        .args(&command[1..])
        .env("KUBECONFIG", lab.kubeconfig())
        .env("PATH", std::env::join_paths(folders)?)
        .status()
        .map_err(|error| format!("{} could not be run: {error}", command[0].display()))?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn serve(lab: &Lab) -> Outcome {
    let description = json!({
        "kubeconfig": lab.kubeconfig(),
        "kubectl": lab.kubectl_path(),
        "server": lab.server(),
        "etcd": lab.etcd(),
        "context": qd_lab::ADMIN_CONTEXT,
        "userContext": qd_lab::USER_CONTEXT,
        "userNamespace": qd_lab::USER_NAMESPACE,
    });
    println!("{description}");
    for line in io::stdin().lines() {
        let line = line?;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["kill-api-server"] => lab.kill_api_server(),
            ["restart-api-server", ref flags @ ..] => {
                lab.reconfigure_api_server(flags.iter().map(|&flag| flag.to_owned()).collect())?;
            }
            _ => return Err(format!("{line:?} is neither kill-api-server nor restart-api-server.").into()),
        }
        println!("done");
    }
    Ok(ExitCode::SUCCESS)
}
