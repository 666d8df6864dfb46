//! `qdeck reach`: whether one pod can reach another on a port, and the policies behind the answer.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use qd_connect::{Options, Result, Target, kubernetes};
use qd_console::connection::{Profile, Session};
use qd_console::reach;
use qd_policy::reach::{ReachQuestion, Reachability};
use serde_json::json;

use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// NAMESPACE/NAME of a pod or workload, NAMESPACE/KIND/NAME, or an outside address
    from: String,
    /// The same, for the other end
    to: String,
    /// The destination pod's port, such as 8080 or 53/UDP
    #[arg(value_name = "PORT[/PROTOCOL]", value_parser = NonEmptyStringValueParser::new())]
    port: String,
    /// A kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    context: Option<String>,
    /// A folder of manifests
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The namespace of an end that is a name alone
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
}

#[tokio::main]
pub async fn run(Arguments { from, to, port, context, folder, namespace }: Arguments, json: bool) -> Result<()> {
    // A user who may not list across the cluster is asked about these namespaces.
    let named = [&from, &to].into_iter().filter_map(|end| Some(end.split_once('/')?.0.to_owned()));
    let mut namespaces: Vec<_> = named.chain(namespace.clone()).filter(|name| qd_model::is_dns_label(name)).collect();
    namespaces.sort();
    namespaces.dedup();
    let options = Options { kubeconfigs: kubernetes::kubeconfig_files(), namespaces, ..Options::default() };
    let target = match folder {
        Some(path) => Target::Folder { path },
        None => Profile::context(&options.kubeconfigs, context.as_deref())?.target,
    };
    let session = Session::new("qdeck".into(), qd_connect::open(&target, &options).await?);
    let answer =
        reach::ask(&session, &ReachQuestion { from, to, port, namespace: namespace.unwrap_or_default() }).await;
    for note in session.status().notes {
        eprintln!("note: {}", output::sanitize(&format!("{}: {}", note.subject, note.message)));
    }
    let answer = answer?;
    if json {
        let (allowed, verdict) = (answer.is_allowed(), answer.verdict);
        let certain = matches!(verdict, Reachability::Allowed | Reachability::Blocked);
        return output::json(&[
            json!({"allowed": allowed, "certain": certain, "verdict": verdict, "because": answer.because()}),
        ]);
    }
    let reasons: String = answer.because().iter().map(|text| format!("  {}\n", output::sanitize(text))).collect();
    output::bytes(format!("{}\n{reasons}", output::sanitize(&answer.headline)).as_bytes())
}
