//! Who else manages what a write changes, and what they will do about it.

use qd_manifest::FieldPath;
use qd_model::NoteLevel;
use qd_model::kubernetes::ObjectMeta;
use qd_model::kubernetes::managers::{MANAGER, ManagedFields};
use qd_model::step::Step;
use qd_spec::plan::Plan;
use serde_json::Value;

/// A tool that deploys objects from a source of its own.
#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Flux,
    ArgoCd,
    Helm,
}

/// `metadata` is that of `before`. `after` is `None` for a delete.
pub(super) fn explain(before: &Value, metadata: &ObjectMeta, after: Option<&Value>, step: &Step, plan: &mut Plan) {
    let applies = step.manifest.is_some() || step.restores.as_ref().is_some_and(|restored| restored.was_applied);
    let entries = ManagedFields::of(before);
    let deployer = deployer(metadata);
    let helm_lists_its_fields = after.is_some() && entries.iter().any(|entry| entry.manager == "helm");
    if let Some((tool, name)) = deployer.filter(|(tool, _)| *tool != Tool::Helm || !helm_lists_its_fields) {
        let (tool, occasion) = match tool {
            Tool::Flux => ("Flux", "reconciliation"),
            Tool::ArgoCd => ("Argo CD", "sync"),
            Tool::Helm => ("Helm", "upgrade"),
        };
        let effect = if after.is_some() { "overwrite the change" } else { "create it again" };
        let text = format!(
            "{tool} manages this object ({name}), and its next {occasion} can {effect}. Make the change in the source too."
        );
        plan.note(NoteLevel::Warning, text);
    }
    let Some(after) = after else { return };
    let release = deployer.filter(|(tool, _)| *tool == Tool::Helm).map(|(_, name)| name);
    for entry in entries.iter().filter(|entry| entry.subresource != "status") {
        let is_ours = entry.manager == MANAGER;
        if is_ours && (applies == entry.is_apply()) {
            continue;
        }
        let changes = entry.fields().changes(before, after);
        for removed in [false, true] {
            let paths: Vec<_> =
                changes.iter().filter(|(_, gone)| *gone == removed).map(|(path, _)| path.clone()).collect();
            if !paths.is_empty() {
                let (level, text) = consequence(entry, &FieldPath::listed(&paths), removed, release);
                plan.note(level, text);
            }
        }
    }
}

fn consequence(entry: &ManagedFields, fields: &str, removed: bool, release: Option<&str>) -> (NoteLevel, String) {
    let (manager, on_server) = (&*entry.manager, entry.is_apply());
    let helm = release.map_or("Helm".to_owned(), |release| format!("Helm (release {release})"));
    let (owner, next, forces) = match manager {
        "helm" => (&*helm, "`helm upgrade`", false),
        "kustomize-controller" | "helm-controller" => ("Flux", "reconciliation", true),
        "argocd-controller" => ("Argo CD", "sync", true),
        "kubectl-client-side-apply" => ("kubectl", "`kubectl apply`", true),
        "kubectl" if on_server => ("kubectl", "`kubectl apply --server-side`", false),
        MANAGER if on_server => ("An applied file", "`qdeck apply`", false),
        _ if on_server => (manager, "server-side apply", false),
        MANAGER => return (NoteLevel::Info, format!("An edit made in Quarterdeck last set {fields}.")),
        _ => return (NoteLevel::Info, format!("{manager} last set {fields}.")),
    };
    let follows = match (removed, on_server && !forces) {
        (true, _) => "puts back what this removes",
        (false, true) => {
            "fails with a conflict, unless its source has the same value or it is forced, which overwrites the change"
        }
        (false, false) => "overwrites the change with what its source says",
    };
    (
        NoteLevel::Warning,
        format!("{owner} owns {fields}. The next {next} {follows}. Make the change in the source too."),
    )
}

/// Flux and Argo CD come first, since they install Helm's charts too.
fn deployer(metadata: &ObjectMeta) -> Option<(Tool, &str)> {
    let marked = |key: &str| metadata.annotations.get(key).or(metadata.labels.get(key));
    let flux = marked("kustomize.toolkit.fluxcd.io/name").or(marked("helm.toolkit.fluxcd.io/name"));
    let argo = marked("argocd.argoproj.io/tracking-id").or(marked("argocd.argoproj.io/instance"));
    match (flux, argo, marked("meta.helm.sh/release-name")) {
        (Some(name), ..) if marked("kustomize.toolkit.fluxcd.io/reconcile") != Some("disabled") => {
            Some((Tool::Flux, name))
        }
        (_, Some(id), _) => Some((Tool::ArgoCd, id.split(':').next()?)),
        (.., Some(release)) => Some((Tool::Helm, release)),
        _ => None,
    }
}
