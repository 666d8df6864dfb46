//! Validation with real kinds.

use crate::validate::*;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n";

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boats.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Boat, plural: boats}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [hull, masts]
            oneOf: [{required: [sail]}, {required: [engine]}]
            properties:
              hull: {type: string, enum: [Wood, Steel]}
              masts: {type: integer, default: 1, minimum: 1}
              sail: {type: string, pattern: '^[a-z]+$'}
              engine: {type: object, x-kubernetes-preserve-unknown-fields: true}
              crew: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
---
apiVersion: example.com/v1
kind: Boat
metadata: {name: a, labels: {a: b}}
";

fn found(input: &str) -> Vec<String> {
    text(input, None, Context::default()).iter().map(|finding| format!("{} {}", finding.rule, finding.path)).collect()
}

#[test]
fn each_obvious_mistake_has_a_fix_that_clears_it() {
    let cases = [
        ("imagePullPolcy: Always", "imagePullPolicy: Always"),
        ("imagePullPolicy: always", "imagePullPolicy: Always"),
        ("resources: {limits: {memory: 512MB}}", "resources: {limits: {memory: 512Mi}}"),
        ("resources: {limits: {cpu: '1,5 cores'}}", "resources: {limits: {cpu: '1.5'}}"),
        ("args: [1.10]", "args: [\"1.10\"]"),
        ("workingDir: on", "workingDir: \"on\""),
        ("tty: 'true'", "tty: true"),
        ("command: sh", "command:\n    - sh"),
        ("runAsUser: 1", "securityContext:\n      runAsUser: 1"),
    ];
    for (wrong, right) in cases {
        let input = format!("{POD}    {wrong}\n");
        let [finding] = &text(&input, None, Context::default())[..] else { panic!("{:?}", found(&input)) };
        assert_eq!(finding.line, 8);
        let fixed = qd_manifest::apply(&input, 0, &finding.fix.as_ref().unwrap().edits).unwrap();
        assert_eq!(fixed, format!("{POD}    {right}\n"));
        assert_eq!(found(&fixed), [""; 0]);
    }
}

#[test]
fn a_misspelt_field_is_one_finding() {
    assert_eq!(found(&POD.replace("image", "imgae")), ["schema.unknown-field spec.containers[0].imgae"]);
}

#[test]
fn a_custom_kind_is_checked_against_its_definition() {
    assert_eq!(found(&format!("{CRD}spec: {{hull: Wood, engine: {{any: 1}}}}")), [""; 0]);
    assert_eq!(found(&format!("{CRD}spec: {{}}")), ["schema.required spec.hull", "schema.constraint spec"]);
    let wrong = format!("{CRD}spec:\n  hull: wood\n  masts: 0\n  sail: A\n  crew: [a, b, a]\n  keel: 1\n");
    let expected = [
        "schema.choice spec.hull",
        "schema.constraint spec.masts",
        "schema.constraint spec.sail",
        "schema.constraint spec.crew",
        "schema.constraint spec.crew[2]",
        "schema.unknown-field spec.keel",
    ];
    assert_eq!(found(&wrong), expected);
}

#[test]
fn what_cannot_be_checked_is_never_called_fine() {
    assert_eq!(found("apiVersion: example.com/v1\nkind: Boat\n"), ["manifest.unchecked kind"]);
    assert_eq!(found("replicas: 3\n"), ["manifest.skipped "]);
    assert_eq!(found("a:\n\tb: 1\n"), ["manifest.syntax "]);
    for kind in ["pod", "Pod.", "' Pod'"] {
        assert_eq!(found(&POD.replace("Pod", kind)), ["manifest.kind kind"]);
    }
    assert_eq!(found("apiVersion: extensions/v1beta1\nkind: Ingress\n"), ["manifest.kind apiVersion"]);
    assert_eq!(found(&format!("{POD}---\n{POD}")), ["manifest.repeated metadata.name"]);
}
