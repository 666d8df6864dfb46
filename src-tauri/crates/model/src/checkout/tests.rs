use std::path::Path;

use serde_json::{Value, json};

use super::*;

fn survey(files: &[(&str, &'static str)]) -> Checkout {
    let paths: Vec<_> = files.iter().map(|(path, _)| Path::new(path)).collect();
    Checkout::survey(&paths, |path, _| {
        files.iter().find(|(own, _)| Path::new(own) == path).map(|(_, text)| (*text).into())
    })
}

fn value(text: &str) -> Value {
    qd_manifest::read_one(text).unwrap()
}

#[test]
fn a_document_is_known_by_its_content() {
    let cases = [
        ("{apiVersion: v1, kind: Pod}", Role::Manifest),
        ("{apiVersion: app/v1, kind: Deployment, metdata: {}}", Role::Manifest),
        ("{apiVersion: v1, kind: ConfigMpa, data: {}}", Role::Manifest),
        ("{apiVersion: v1, metadata: {name: a}}", Role::Manifest),
        ("{apiVersion: config.openshift.io/v1, kind: OAuth, metadata: {name: a}}", Role::Manifest),
        ("{partyId: 9}", Role::Manifest),
        ("{apiVersion: v1, kind: Config, clusters: []}", Role::Configuration),
        ("{apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster}", Role::Configuration),
        ("{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}", Role::Configuration),
        ("{apiVersion: skaffold/v4beta6, kind: Config, metadata: {name: a}}", Role::Configuration),
        ("{apiVersion: v1alpha1, kind: HostnameConfig, hostname: a}", Role::Configuration),
        ("{machine: {type: worker}}", Role::Configuration),
        ("[{op: remove, path: /spec}]", Role::Patch),
        ("{apiVersion: v1, kind: Pod, $patch: delete}", Role::Patch),
        ("{kind: 'ENC[x]', sops: {mac: x}}", Role::Encrypted),
        ("{kind: Deployment, replicas: 2}", Role::Unknown),
    ];
    for (text, role) in cases {
        assert_eq!(Role::of(&value(text)), role, "{text}");
    }
}

#[test]
fn a_file_is_known_by_what_names_it() {
    let checkout = survey(&[
        (
            "app/kustomization.yaml",
            "{resources: [a.yaml, patch-tool.yaml], patches: [{path: ../b.yaml}], transformers: [c.yaml], \
             secretGenerator: [{files: [key=e.yaml]}], helmCharts: [{valuesFile: f.yaml}]}",
        ),
        ("app/c.yaml", "{apiVersion: builtin, kind: PatchTransformer, path: d.yaml}"),
        ("flux/kustomization.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}"),
        ("part/kustomization.yml", "kind: Component"),
        ("web/Chart.yaml", ""),
        ("web/charts/db/Chart.yaml", ""),
    ]);
    let cases = [
        ("app/a.yaml", Role::Manifest),
        ("app/patch-tool.yaml", Role::Manifest),
        ("app/unused_patch.yaml", Role::Patch),
        ("b.yaml", Role::Patch),
        ("app/c.yaml", Role::Configuration),
        ("app/d.yaml", Role::Patch),
        ("app/e.yaml", Role::Data),
        ("app/f.yaml", Role::Values),
        ("flux/kustomization.yaml", Role::Manifest),
        ("web/values-prod.yaml", Role::Values),
        ("web/crds/a.yaml", Role::Manifest),
        ("web/charts/db/templates/x/a.yaml", Role::Template),
        ("templates/a.yaml", Role::Manifest),
    ];
    for (path, role) in cases {
        assert_eq!(checkout.role(Path::new(path), Role::Manifest), role, "{path}");
    }
    let packages: Vec<_> = checkout.packages().into_iter().map(|own| (own.folder, own.kind)).collect();
    assert_eq!(packages, [("app".into(), PackageKind::Kustomization), ("web".into(), PackageKind::Chart)]);
}

#[test]
fn an_object_is_built_once_for_each_outermost_overlay() {
    let checkout = survey(&[
        ("base/kustomization.yaml", "{resources: [a.yaml], namePrefix: x-}"),
        ("one/kustomization.yaml", "{resources: [../base], namespace: one, components: [../part]}"),
        (
            "part/kustomization.yaml",
            "{kind: Component, patches: [{target: {name: 'x-.*'}, patch: '[{op: add, path: /data, value: {}}]'}]}",
        ),
        (
            "two/kustomization.yaml",
            "{resources: [../base], patches: [{patch: '{kind: Secret, metadata: {name: a}, $patch: delete}'}]}",
        ),
    ]);
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}});
    let built =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "one"}, "data": {}});
    assert_eq!(checkout.builds(Path::new("base/a.yaml"), &secret), Some(vec![built]));
    assert_eq!(checkout.builds(Path::new("base/b.yaml"), &secret), None);
}

#[test]
fn kustomizations_that_include_each_other_build_nothing() {
    let checkout = survey(&[
        ("a/kustomization.yaml", "{resources: [x.yaml, ../b], components: [../b, .]}"),
        ("b/kustomization.yaml", "{resources: [../a], components: [../a]}"),
    ]);
    assert_eq!(checkout.builds(Path::new("a/x.yaml"), &json!({"kind": "Pod"})), None);
}

#[test]
fn only_a_variable_that_would_be_filled_in_is_a_placeholder() {
    let checkout = survey(&[("kustomization.yaml", "vars: [{name: HOST}]")]);
    let texts = ["${A}", "x-${A:=2}Gi", "$(HOST)", "ENC[AES256_GCM,data:x]", "$${A}", "${A", "${}", "$(OTHER)", "$A"];
    assert_eq!(
        texts.map(|text| checkout.is_placeholder(text)),
        [true, true, true, true, false, false, false, false, false]
    );
}

#[test]
fn patterns_match_as_in_gitignore() {
    let settings =
        Settings::parse(b"exclude: [old/, /top.yaml, 'apps/*/raw.yaml']\nsilence: [{rule: a, paths: [x]}, b]").unwrap();
    let paths = ["a/old/x.yaml", "top.yaml", "apps/a/raw.yaml", "older/x.yaml", "a/top.yaml", "apps/a/b/raw.yaml"];
    assert_eq!(paths.map(|path| settings.exclude.matches(Path::new(path))), [true, true, true, false, false, false]);
    let asked = [("a", "x/1.yaml"), ("a", "y/1.yaml"), ("b", "y/1.yaml")];
    assert_eq!(asked.map(|(rule, path)| settings.silences(rule, Path::new(path))), [true, false, true]);
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_line() {
    let cases = [
        ("crds: []\nexlude: [a]", "line 2: there is no setting `exlude`"),
        ("exclude: a", "line 1: `exclude` must be a list"),
        ("exclude:\n- a\n- 'b['", "line 3: `b[` is not a path pattern"),
        ("silence:\n- paths: [a]", "line 2: `silence[0].rule` must be a rule's id"),
        ("crds:\n- folder: a/../../b", "line 2: `a/../../b` is outside the checkout"),
        ("crds:\n- folder: /etc", "line 2: `/etc` is outside the checkout"),
        ("crds: [vendor]", "line 1: a map is expected here"),
    ];
    for (text, start) in cases {
        let message = Settings::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    assert!(Settings::parse(b"# nothing yet\n").is_ok());
}

#[test]
fn no_known_kind_is_taken_for_a_tools_file() {
    for known in crate::catalog::all().filter(|known| !known.api_version.is_empty()) {
        let kind = known.id.split('.').next().unwrap();
        let text = format!("{{apiVersion: {}, kind: {kind}, metadata: {{name: one}}}}", known.api_version);
        assert_eq!(Role::of(&value(&text)), Role::Manifest, "{text}");
    }
}
