//! `qdeck can`: whether a user may make a request, and the binding and rule behind the answer.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use qd_connect::{Options, Result, Target, kubernetes};
use qd_console::access;
use qd_console::connection::{Profile, Session};
use qd_policy::access::{AccessQuestion, Identity};

use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as get, list, create or delete
    verb: String,
    /// Such as pods, pods/log or deployments.apps/scale, or a path such as /healthz
    #[arg(value_name = "RESOURCE[/SUBRESOURCE]")]
    resource: String,
    /// The name of one object [default: all of them]
    name: Option<String>,
    /// The user. A service account is system:serviceaccount:NAMESPACE:NAME
    #[arg(long = "as", value_name = "USER", value_parser = NonEmptyStringValueParser::new())]
    user: String,
    /// A group that the user is in; may be repeated
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,
    /// A kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    context: Option<String>,
    /// A folder of manifests
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Ask about this namespace [default: across the cluster]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
}

#[tokio::main]
pub async fn run(arguments: Arguments, json: bool) -> Result<()> {
    let Arguments { verb, resource, name, user, groups, context, folder, namespace } = arguments;
    let namespaces = Vec::from_iter(namespace.clone());
    let options = Options { kubeconfigs: kubernetes::kubeconfig_files(), namespaces, ..Options::default() };
    let target = match folder {
        Some(path) => Target::Folder { path },
        None => Profile::context(&options.kubeconfigs, context.as_deref())?.target,
    };
    let session = Session::new("qdeck".into(), qd_connect::open(&target, &options).await?);
    let (name, namespace) = (name.unwrap_or_default(), namespace.unwrap_or_default());
    let question = AccessQuestion { verb, resource, subresource: String::new(), name, namespace };
    let answer = access::can(&session, &Identity::impersonating(&user, &groups), &question).await?;
    for note in session.status().notes {
        eprintln!("note: {}", output::sanitize(&format!("{}: {}", note.subject, note.message)));
    }
    if json {
        return output::json(&[answer]);
    }
    let word = match (answer.allowed, answer.known) {
        (true, _) => "yes",
        (false, true) => "no",
        (false, false) => "not known",
    };
    let reasons: String = answer.because.iter().map(|text| format!("  {}\n", output::sanitize(text))).collect();
    output::bytes(format!("{word}\n{reasons}").as_bytes())
}
