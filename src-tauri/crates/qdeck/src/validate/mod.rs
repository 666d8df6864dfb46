//! `qdeck validate`: every finding of a set of manifests, offline.

mod definitions;
mod formats;
mod rendered;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use qd_connect::{Error, Result};
use qd_kinds::checkout::{self, Outcome, Surroundings};
use qd_kinds::validate::Context;
use qd_model::checkout::{Patterns, Role, SETTINGS_FILE};
use qd_model::kubernetes::lifecycle::{NEWEST, OLDEST};
use qd_model::kubernetes::version::Minor;
use qd_model::wording::counted;
use qd_model::{KindId, Severity};
use qd_spec::schema::Schemas;
use qd_spec::validate::fixes::closest;
use rayon::prelude::*;

use self::formats::Located;
use self::rendered::{Packages, Placed};
use crate::input::{self, File, Input, Selection};
use crate::{output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders, or - for standard input. All their documents are checked together
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings [default: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Leave out the paths that match this pattern, written as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Do not report this rule, such as manifest.unchecked
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    silence: Vec<String>,
    /// Also check custom kinds against the definitions (CRDs) in this folder or file
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Also check custom kinds against the schemas that this kubeconfig context serves
    #[arg(long, value_name = "NAME")]
    crd_context: Vec<String>,
    /// Connect to the contexts that the checkout's .quarterdeck.yaml names under crds
    #[arg(long)]
    allow_contexts: bool,
    /// Also report what this release of Kubernetes removes (errors) and deprecates (warnings)
    #[arg(long, value_name = "X.Y", value_parser = known_release)]
    kubernetes_version: Option<Minor>,
    #[command(flatten)]
    rendering: render::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Lines for people, which editors link to the file
    Text,
    /// The same as --json
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

fn known_release(text: &str) -> std::result::Result<Minor, String> {
    match Minor::parse(text) {
        Some(release) if (OLDEST..=NEWEST).contains(&release) => Ok(release),
        Some(release) => {
            Err(format!("this qdeck knows what Kubernetes {OLDEST} to {NEWEST} remove, and not {release}"))
        }
        None => Err(format!("give a release of Kubernetes, such as {}", Minor::MODELLED)),
    }
}

pub fn run(arguments: Arguments, json: bool) -> Result<ExitCode> {
    let format = arguments.format.unwrap_or(if json { Format::Json } else { Format::Text });
    if json && format != Format::Json {
        return Err(Error::invalid("--json and --format ask for different outputs. Give one of them"));
    }
    let exclude = Patterns::new(arguments.exclude.iter().map(String::as_str));
    let exclude = exclude.map_err(|cause| Error::invalid(format!("--exclude: {cause}")))?;
    let input =
        Input::read(&arguments.paths, &Selection { exclude, excludes_named: true, into_linked_folders: false })?;
    ensure_rules_exist(&arguments, &input)?;
    let packages = Packages::render(&arguments.rendering, &input)?;
    let (outcomes, rendered) = check(&arguments, &input, &packages)?;

    let (mut all, mut silenced) = (Vec::<Located>::new(), 0);
    for (file, outcome) in input.files.iter().zip(&outcomes) {
        match outcome.skipped_as {
            _ if !file.is_named || outcome.checked > 0 || !outcome.findings.is_empty() => {}
            Some(role) => input::note(file, &format!("not checked, as it is {}", role.noun())),
            None => eprintln!("qdeck: {}", output::sanitize(&format!("{} holds no document", file.shown.display()))),
        }
    }
    let written = input.files.iter().zip(&outcomes).flat_map(|(file, outcome)| {
        outcome.findings.iter().map(move |finding| (&file.shown, &file.path, file.root, finding))
    });
    for (shown, path, root, finding) in
        written.chain(rendered.iter().map(|own| (&own.shown, &own.path, own.root, &own.finding)))
    {
        let root = &input.roots[root];
        match arguments.silence.contains(&finding.rule) || root.settings.silences(&finding.rule, root.relative(path)) {
            true => silenced += 1,
            false => all.push((shown, finding)),
        }
    }
    let errors = all.iter().filter(|(_, finding)| finding.severity == Severity::Error).count();
    let documents = counted(outcomes.iter().map(|outcome| outcome.checked).sum::<usize>(), "document");
    let documents = documents + &packages.total();
    let totals = format!("{documents}: {}, {}\n", counted(errors, "error"), counted(all.len() - errors, "warning"));
    let ending = left_out(&outcomes, input.excluded, silenced, arguments.rendering.render) + &totals;
    match format {
        Format::Json => output::json(&all.iter().map(formats::row).collect::<Vec<_>>()),
        Format::Sarif => output::json(&formats::sarif(&all)),
        Format::Text => output::bytes((all.iter().map(formats::lines).collect::<String>() + &ending).as_bytes()),
        Format::Github => output::bytes((all.iter().map(formats::annotation).collect::<String>() + &ending).as_bytes()),
    }?;
    Ok(ExitCode::from(if packages.failed > 0 { 2 } else { u8::from(errors > 0) }))
}

fn check(arguments: &Arguments, input: &Input, packages: &Packages) -> Result<(Vec<Outcome>, Vec<Placed>)> {
    let files: Vec<_> = input.files.par_iter().map(|file| parse(file, input)).collect();
    let files = files.into_iter().collect::<Result<Vec<_>>>()?;
    let mut contexts: Vec<&str> = arguments.crd_context.iter().map(String::as_str).collect();
    for context in input.roots.iter().flat_map(|root| root.settings.crd_contexts()) {
        match (contexts.contains(&context), arguments.allow_contexts) {
            (true, _) => {}
            (false, true) => contexts.push(context),
            // Signing in may run a program, and the checkout may be a stranger's.
            (false, false) => eprintln!(
                "qdeck: {SETTINGS_FILE} names the context {}, which is contacted only with --allow-contexts",
                output::sanitize(context)
            ),
        }
    }
    let kinds = || -> BTreeSet<_> {
        let written = files.iter().flat_map(|file| file.documents.iter().flatten()).filter_map(KindId::stated_by);
        written.chain(packages.objects().map(|object| object.kind.clone())).collect()
    };
    let schemas = if contexts.is_empty() { Schemas::new() } else { definitions::in_contexts(&contexts, &kinds())? };
    let around = Surroundings {
        checkout: &input.checkout,
        is_partial: input.is_partial || input.excluded > 0,
        definitions: definitions::in_folders(&arguments.crds, &input.roots)?,
        context: Context { schemas: Some(&schemas), target: arguments.kubernetes_version, ..Context::default() },
        // A kustomization on standard input has no folder to look in.
        exists: &|path: &Path| path.is_relative() || path.exists(),
        add_findings: qd_console::fleet::add_offline_findings,
    };
    let (definitions, context) = (packages.definitions(&files, &around.definitions), around.context);
    let outcomes = checkout::validate(files, around);
    let known = input.files.iter().zip(&outcomes);
    let known = known.flat_map(|(file, outcome)| outcome.findings.iter().map(|finding| (&*file.path, finding)));
    let rendered = packages.check(&definitions, context, known);
    Ok((outcomes, rendered))
}

fn parse<'a>(file: &'a File, input: &Input) -> Result<checkout::File<'a>> {
    let documents = match file.text.as_deref().map_err(Clone::clone).and_then(qd_manifest::read) {
        Err(error) if error.position.is_none() && input.excuse(file).is_none() => {
            return Err(input::unusable(&file.shown, error));
        }
        read => read.map(|documents| documents.into_iter().map(|document| document.value).collect()),
    };
    Ok(checkout::File {
        path: &file.path,
        text: file.text.as_deref().unwrap_or_default(),
        documents,
        is_named: file.is_named,
    })
}

/// A misspelt rule would silence nothing, and nobody would know.
fn ensure_rules_exist(arguments: &Arguments, input: &Input) -> Result<()> {
    let ids = || qd_kinds::rules::all().map(|rule| rule.id);
    let flagged = arguments.silence.iter().map(|rule| (PathBuf::from("--silence"), rule));
    let set = input
        .roots
        .iter()
        .flat_map(|root| root.settings.silence.iter().map(|own| (root.folder.join(SETTINGS_FILE), &own.rule)));
    let Some((source, rule)) = flagged.chain(set).find(|(_, rule)| !ids().any(|id| id == *rule)) else { return Ok(()) };
    let advice = closest(rule, ids())
        .map_or("Each finding ends with its rule's id".into(), |meant| format!("Did you mean `{meant}`?"));
    Err(input::unusable(&source, format!("there is no rule `{rule}`. {advice}")))
}

/// A line that says what the totals do not cover, if there is anything.
fn left_out(outcomes: &[Outcome], excluded: usize, silenced: usize, is_rendered: bool) -> String {
    let files = |is_meant: &dyn Fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| is_meant(outcome)).count();
    let is_other = |role| ![Role::Template, Role::Encrypted].contains(&role);
    let has_unknowns = |own: &Outcome| own.has_unknown_values || own.skipped_as == Some(Role::Encrypted);
    let parts = [
        ("", files(&|own| own.skipped_as == Some(Role::Template) && !is_rendered), "unrendered template", ""),
        ("", files(&|own| own.skipped_as.is_some_and(is_other)), "file", " with no manifest"),
        ("encrypted or substituted values in ", files(&has_unknowns), "file", ""),
        ("patches with no known schema in ", files(&|own| own.has_unchecked_patch), "file", ""),
        ("", excluded, "excluded file", ""),
        ("", silenced, "silenced finding", ""),
    ];
    let said = parts.iter().filter(|(_, count, ..)| *count > 0);
    let said: Vec<_> = said.map(|(start, count, noun, end)| format!("{start}{}{end}", counted(count, noun))).collect();
    if said.is_empty() { String::new() } else { format!("Not covered: {}\n", said.join("; ")) }
}
