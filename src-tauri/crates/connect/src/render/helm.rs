//! Rendering a Helm chart.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{CRD, Crd};
use qd_model::step::Body;
use qd_model::{catalog, from_value};
use serde_json::Value;

use super::recipe::Release;
use super::rendering::{RenderedObject, Rendering};
use super::run::{Output, Program, argument};
use crate::Result;

const NOT_INSTALLED: &str = "Rendering a chart needs `helm`, which was not found. Install it from \
    https://helm.sh/docs/intro/install/ or with your package manager, as in `brew install helm`.";

/// What Helm prints before each template's output.
const SOURCE: &str = "---\n# Source: ";

/// What a hook is, for a sentence that says why one is passed over.
pub const HOOK: &str = "a Helm hook, which only Helm runs at the right moment";

/// Whether Helm creates the object only around an install, an upgrade, a delete or a test.
pub fn is_hook(object: &Value) -> bool {
    object.at("metadata.annotations").get("helm.sh/hook").is_some()
}

pub(super) async fn render(chart: &Path, release: &Release) -> Result<Rendering> {
    let chart = argument(chart)?;
    let arguments = arguments(&chart, release)?;
    let output = Program::find(&["helm template"], NOT_INSTALLED).await?.run(&arguments).await?;
    read(&output, &chart, &release.namespace)
}

fn arguments(chart: &Path, release: &Release) -> Result<Vec<OsString>> {
    let mut arguments = vec!["--include-crds".into(), format!("--namespace={}", release.namespace).into()];
    for file in &release.values {
        // Helm reads this option as a line of CSV, so a comma in a name needs the quotes.
        let file = argument(file)?.to_string_lossy().replace('"', "\"\"");
        arguments.push(format!("--values=\"{file}\"").into());
    }
    arguments.extend(["--".into(), release.name.as_str().into(), chart.into()]);
    Ok(arguments)
}

fn read(output: &Output, chart: &Path, namespace: &str) -> Result<Rendering> {
    let text = &output.text;
    let marks = text.match_indices(SOURCE).filter(|(at, _)| *at == 0 || text[..*at].ends_with('\n'));
    let marks: Vec<_> = marks.map(|(at, _)| (at + SOURCE.len(), template(chart, &text[at + SOURCE.len()..]))).collect();
    let mut rendering = Rendering::read(output, |document| {
        marks[..marks.partition_point(|(at, _)| *at < document.end)].last().and_then(|(_, file)| file.clone())
    })?;
    place(&mut rendering.objects, namespace);
    Ok(rendering)
}

/// The file that the first line names. Helm starts the path with the chart's name, which need not be its folder's.
/// A template of a packed subchart has no file.
fn template(chart: &Path, text: &str) -> Option<PathBuf> {
    let inner: PathBuf = Path::new(text.lines().next()?).components().skip(1).collect();
    let is_inside = inner.components().all(|part| matches!(part, Component::Normal(_)));
    chart.join(inner).canonicalize().ok().filter(|file| is_inside && file.is_file())
}

/// Writes out the release's namespace, which Helm gives an object only as it installs it.
fn place(objects: &mut [RenderedObject], namespace: &str) {
    let definitions = objects.iter().filter(|object| object.kind == CRD);
    let defined = definitions.filter_map(|object| from_value::<Crd>(&object.body.value).kind_info());
    let defined: HashMap<_, _> = defined.map(|info| (info.id, info.namespaced)).collect();
    for RenderedObject { kind, body, .. } in objects {
        let namespaced = defined.get(kind).copied().or(catalog::find(kind).map(|known| known.namespaced));
        let mut value = body.value.clone();
        if namespaced == Some(true)
            && value.text("metadata.namespace").is_empty()
            && Edit::set(FieldPath::of("metadata.namespace"), namespace).apply_to(&mut value).is_ok()
        {
            let text = body.text.as_ref().and_then(|text| qd_manifest::update(text, 0, &value).ok());
            *body = Body { text, value };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_get_their_template_and_the_namespace_of_the_release() {
        let chart = tempfile::tempdir().unwrap();
        let root = chart.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("templates")).unwrap();
        std::fs::write(root.join("templates/a.yaml"), "").unwrap();
        let object = |kind: &str, rest: &str| format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: a\n{rest}");
        let text = [
            format!(
                "{SOURCE}shop/templates/a.yaml\n{}",
                object("ConfigMap", "data:\n  a: |\n    ---\n    # Source: x\n")
            ),
            format!("---\n{}", object("Namespace", "")),
            format!("{SOURCE}shop/charts/packed/templates/b.yaml\n{}", object("Secret", "  namespace: other\n")),
            format!("{SOURCE}shop/../a.yaml\n{}", object("Pod", "  annotations: {helm.sh/hook: test}\n")),
        ];
        let output = Output { program: "helm template", text: text.concat(), warnings: String::new() };
        let objects = read(&output, &root, "shop").unwrap().objects;
        let seen = objects
            .iter()
            .map(|own| (own.body.value.text("metadata.namespace"), own.source.clone(), is_hook(&own.body.value)));
        let file = Some(root.join("templates/a.yaml"));
        let expected = [("shop", file.clone(), false), ("", file, false), ("other", None, false), ("shop", None, true)];
        assert_eq!(seen.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn no_name_becomes_an_option() {
        let folder = tempfile::tempdir().unwrap();
        let values = argument(folder.path()).unwrap().join("--set=a,b.yaml");
        std::fs::write(&values, "").unwrap();
        let release = Release { name: "--debug".into(), namespace: "-x".into(), values: vec![values.clone()] };
        let values = format!("--values=\"{}\"", values.display());
        let expected = ["--include-crds", "--namespace=-x", &values, "--", "--debug", "/chart"];
        assert_eq!(arguments(Path::new("/chart"), &release).unwrap(), expected);
    }
}
