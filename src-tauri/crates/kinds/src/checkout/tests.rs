use std::path::Path;

use qd_model::checkout::Checkout;

use super::{File, Surroundings, validate};

const WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}}, \
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: web}]}}}}";
const BASE: (&str, &str) = ("base/kustomization.yaml", "resources: [web.yaml]");

/// Each finding as `file:line path rule`.
fn found(files: &[(&str, &str)]) -> Vec<String> {
    let paths: Vec<_> = files.iter().map(|(path, _)| Path::new(path)).collect();
    let text_of = |path: &Path| files.iter().find(|(own, _)| Path::new(own) == path).map(|(_, text)| (*text).into());
    let checkout = Checkout::survey(&paths, |path, _| text_of(path));
    let read = |text| qd_manifest::read(text).map(|all| all.into_iter().map(|document| document.value).collect());
    let input =
        files.iter().map(|(path, text)| File { path: Path::new(path), text, documents: read(text), is_named: false });
    let exists = |path: &Path| paths.iter().any(|own| own.starts_with(path));
    let around = Surroundings {
        checkout: &checkout,
        is_partial: false,
        definitions: Vec::new(),
        context: Default::default(),
        exists: &exists,
        add_findings: |_, _| (),
    };
    let outcomes = validate(input.collect(), around).into_iter().zip(files);
    outcomes
        .flat_map(|(outcome, (file, _))| {
            outcome.findings.into_iter().map(move |own| format!("{file}:{} {} {}", own.line, own.path, own.rule))
        })
        .collect()
}

fn overlaid(base: &str, kustomization: &str, patch: &str) -> Vec<String> {
    let kustomization = format!("resources: [../base]\n{kustomization}");
    found(&[BASE, ("base/web.yaml", base), ("prod/kustomization.yaml", &kustomization), ("prod/p.yaml", patch)])
}

const NONE: [&str; 0] = [];

#[test]
fn a_merge_patch_may_leave_out_anything_and_must_spell_the_rest_right() {
    let patched = |container: &str| {
        let spec = format!("{{template: {{spec: {{containers: [{{name: web, {container}}}]}}}}}}");
        let patch = format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {spec}}}");
        overlaid(WEB, "patches: [{path: p.yaml}]", &patch)
    };
    assert_eq!(
        patched("volumeMounts: [{name: elsewhere, mountPath: /a}], env: [{name: A, $patch: delete}], args: null"),
        NONE
    );
    assert_eq!(patched("imagee: x"), ["prod/p.yaml:1 spec.template.spec.containers[0].imagee schema.unknown-field"]);
    assert_eq!(
        patched("ports: [{containerPort: 70000}]"),
        ["prod/p.yaml:1 spec.template.spec.containers[0].ports[0].containerPort kubernetes.range"]
    );
}

#[test]
fn a_patch_with_a_target_is_checked_as_the_targets_kind() {
    let aimed = |patch| overlaid(WEB, "patches: [{path: p.yaml, target: {kind: Deployment}}]", patch);
    assert_eq!(aimed("{apiVersion: x, kind: Any, metadata: {name: '*'}, spec: {replicas: 2}}"), NONE);
    assert_eq!(aimed("{kind: Any, spec: {replica: 2}}"), ["prod/p.yaml:1 spec.replica schema.unknown-field"]);
    assert_eq!(
        aimed("- {op: add, path: /spec/template/spec/containers/0/args/-, value: x}\n- {op: remove, path: /x}"),
        NONE
    );
    assert_eq!(aimed("- {op: add, path: /spec/replica, value: 1}"), ["prod/p.yaml:1 [0].path schema.unknown-field"]);
    assert_eq!(aimed("- {op: add, path: /spec/replicas, value: two}"), ["prod/p.yaml:1 [0].value schema.type"]);
    assert_eq!(aimed("- {op: set, path: /spec/replicas}"), ["prod/p.yaml:1 [0].op checkout.patch"]);
}

#[test]
fn a_mistake_in_an_inline_patch_is_on_its_own_line() {
    let inline =
        "patches:\n- target: {kind: Deployment}\n  patch: |\n    kind: Deployment\n    spec:\n      replica: 2\n";
    assert_eq!(
        overlaid(WEB, inline, ""),
        ["prod/kustomization.yaml:7 patches[0].patch.spec.replica schema.unknown-field"]
    );
}

#[test]
fn a_resource_may_lack_what_every_overlay_gives_it() {
    let (base, lacking) =
        (WEB.replace(", image: web", ""), "base/web.yaml:1 spec.template.spec.containers[0].image kubernetes.required");
    let patch = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, image: a}]}}}}";
    let prod = "resources: [../base]\npatchesStrategicMerge: [p.yaml]";
    let mut files = vec![BASE, ("base/web.yaml", &base), ("prod/kustomization.yaml", prod), ("prod/p.yaml", patch)];
    assert_eq!(found(&files), NONE);
    files.push(("test/kustomization.yaml", "resources: [../base]"));
    assert_eq!(found(&files), [lacking]);

    let unselected = WEB.replace("selector: {matchLabels: {a: b}}, ", "");
    assert_eq!(overlaid(&unselected, "commonLabels: {c: d}", ""), NONE);
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: _}}";
    assert_eq!(overlaid(namespace, "namespace: shop", ""), NONE);
    assert_eq!(overlaid(namespace, "replacements: [{targets: [{select: {kind: Namespace}}]}]", ""), NONE);
    assert_eq!(overlaid(namespace, "", ""), ["base/web.yaml:1 metadata.name kubernetes.format"]);
}

#[test]
fn a_kustomizations_namespace_reaches_the_accounts_that_a_binding_names() {
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, \
        roleRef: {kind: ClusterRole, name: a}, subjects: [{kind: ServiceAccount, name: a}]}";
    assert_eq!(overlaid(binding, "namespace: shop", ""), NONE);
    assert_eq!(overlaid(binding, "", ""), ["base/web.yaml:1 subjects[0].namespace kubernetes.required"]);
}

#[test]
fn a_patch_that_nothing_uses_is_still_a_fragment() {
    let patch =
        ("base/patches/a.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replica: 2}}");
    assert_eq!(
        found(&[BASE, ("base/web.yaml", WEB), patch]),
        ["base/patches/a.yaml:1 spec.replica schema.unknown-field"]
    );
}

#[test]
fn a_kustomization_is_checked_itself() {
    assert_eq!(overlaid(WEB, "namespce: a", ""), ["prod/kustomization.yaml:2 namespce checkout.kustomization"]);
    assert_eq!(
        overlaid(WEB, "components: [../gone, 'https://example.org/a']", ""),
        ["prod/kustomization.yaml:2 components[0] checkout.missing-file"]
    );
}

#[test]
fn a_chart_is_checked_where_it_is_plain_yaml() {
    let chart = |file| found(&[("Chart.yaml", "{name: a, version: 1.0.0}"), file]);
    assert_eq!(chart(("templates/a.yaml", "{{- if .Values.a }}\nkind: Pod\n{{- end }}")), NONE);
    assert_eq!(chart(("values.yaml", "partyId: 9")), NONE);
    assert_eq!(chart(("values.yaml", "a:\n\tb: 1")), ["values.yaml:2  manifest.syntax"]);
    assert_eq!(chart(("templates/a.yaml", &WEB.replace("image:", "image: a, imag:"))).len(), 1);
}

#[test]
fn a_value_that_is_not_known_hides_no_other_mistake() {
    let with =
        |field: &str| found(&[("a.yaml", &WEB.replace("spec: {selector", &format!("spec: {{{field}, selector")))]);
    assert_eq!(with("replicas: '${N:=2}'"), NONE);
    assert_eq!(with("replicas: '$${N}'"), ["a.yaml:1 spec.replicas schema.type"]);
    assert_eq!(with("replica: '${N}'"), ["a.yaml:1 spec.replica schema.unknown-field"]);
    let secret = |name| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, data: {{a: 'ENC[AES256_GCM,data:x]'}}, sops: {{mac: x}}}}"
        )
    };
    assert_eq!(found(&[("a.yaml", &secret("a"))]), NONE);
    assert_eq!(found(&[("a.yaml", &secret("A"))]), ["a.yaml:1 metadata.name kubernetes.format"]);
}

#[test]
fn only_a_whole_input_can_lack_an_object_or_repeat_one() {
    let reading = WEB.replace("image: web", "image: web, envFrom: [{secretRef: {name: gone}}]");
    let mut files = vec![("a/web.yaml", WEB), ("base/web.yaml", &reading)];
    assert_eq!(found(&files).len(), 2);
    files.push(BASE);
    assert_eq!(found(&files), NONE);
    files[2].1 = "resources: [web.yaml, ../a/web.yaml]";
    assert_eq!(found(&files), ["base/web.yaml:1 metadata.name manifest.repeated"]);
}

#[test]
fn other_tools_files_are_left_alone() {
    let files = [
        ("kubeconfig.yaml", "{apiVersion: v1, kind: Config, users: []}"),
        ("tsconfig.json", "// a comment\n{\"a\": 1,}"),
        ("roles/a/templates/pod.yaml", "apiVersion: v1\n{% if a %}\nkind: {{ a }}\n"),
        ("playbook.yaml", "- hosts: all"),
    ];
    assert_eq!(found(&files), NONE);
}
