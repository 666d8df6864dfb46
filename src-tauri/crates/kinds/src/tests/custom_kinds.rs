//! Custom objects against their definitions, and the versions that are served.

use qd_model::{Finding, Object, from_value};
use qd_spec::schema::{self, Schemas};
use serde_json::{Value, json};

use crate::validate::{self, Context};

const FINE: [&str; 0] = [];

fn yaml(text: &str) -> Value {
    qd_manifest::read_one(text).unwrap()
}

fn definition(versions: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "boats.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Boat", "plural": "boats"}, "versions": versions},
    })
}

fn version(name: &str, fields: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": fields}});
    json!({"name": name, "served": true, "storage": name == "v1", "schema": schema})
}

fn boat(field: &str, value: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Boat", "metadata": {"name": "a"}, field: value})
}

/// The findings in a document, which are the same whether the definition is beside it or comes from a Folder.
fn check(crd: &Value, document: Value, old: Option<Value>) -> Vec<Finding> {
    let objects = [Object::read(document, None), Object::read(crd.clone(), None)];
    let previous = [old];
    let mut findings = validate::updates(&objects, &previous, false, Context::default());
    findings.retain(|finding| finding.document == 0);
    let schemas = Schemas::from([(objects[0].kind.clone(), schema::from_crd(&from_value(crd), None).unwrap().into())]);
    assert_eq!(
        validate::updates(&objects[..1], &previous, false, Context { schemas: Some(&schemas), ..Context::default() }),
        findings
    );
    findings
}

fn places(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|finding| format!("{} {}", finding.rule.trim_start_matches("schema."), finding.path)).collect()
}

fn check_spec(schema: Value, spec: Value, old: Option<Value>) -> Vec<Finding> {
    check(
        &definition(json!([version("v1", json!({"spec": schema}))])),
        boat("spec", spec),
        old.map(|old| boat("spec", old)),
    )
}

fn created(schema: &str, spec: &str) -> Vec<String> {
    places(&check_spec(yaml(schema), yaml(spec), None))
}

fn updated(schema: &str, old: &str, spec: &str) -> Vec<String> {
    places(&check_spec(yaml(schema), yaml(spec), Some(yaml(old))))
}

/// What one rule makes of a fixed object.
fn ruled(rule: Value) -> Vec<Finding> {
    let mut schema = yaml(
        "type: object
properties:
  name: {type: string}
  absent: {type: string}
  empty: {type: string, nullable: true}
  namespace: {type: string}
  max-age: {type: string, format: duration}
  born: {type: string, format: date}
  ratio: {type: number}
  masts: {type: integer, default: 2}
  port: {x-kubernetes-int-or-string: true}
  zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
  tags: {type: object, additionalProperties: {type: string}}
  crew: {type: array, items: {type: object, properties: {role: {type: string}}}}",
    );
    schema["x-kubernetes-validations"] = json!([rule]);
    let spec = "{name: Zoë, empty: null, namespace: sea, max-age: 2d, born: 2020-01-02, ratio: 1, port: 80, zones: [a, b], \
                tags: {a.b/c: d}, crew: [{}, {role: cook}]}";
    check_spec(schema, yaml(spec), None)
}

#[test]
fn rules_are_evaluated_as_the_server_does() {
    let true_rules = [
        "self.masts == 2",
        "size(self.name) == 3 && self.name.size() == 3",
        "!has(self.absent) && !has(self.empty) && has(self.name)",
        "self.?absent.orValue('x') == 'x' && !has(self.?tags.other)",
        "self.?masts.optMap(m, m + 1).value() == 3 && !self.?absent.optFlatMap(a, optional.of(a)).hasValue()",
        "self.__namespace__ == 'sea' && self.namespace == 'sea'",
        "self.max__dash__age == duration('48h')",
        "self.born < timestamp('2020-01-02T00:00:01Z')",
        "self.?name == optional.of('Zoë') && self.?absent == optional.none() && self.?name != self.?absent",
        "self.ratio / 2.0 == 0.5",
        "quantity('2Gi').isInteger() && quantity('1.5k').isInteger() && !quantity('1.5Gi').isInteger()",
        "url('HTTPS://u@A.b:443').getPort() == '443' && url('https://A.b/c?d').getHostname() == 'A.b' && !isURL('a.b')",
        "type(self.port) == int && type(self.name) == string",
        "self.zones == ['b', 'a'] && self.zones != ['a']",
        "self.tags['a.b/c'] == 'd'",
        "self.crew.exists(c, c.role == 'cook') && !self.crew.all(c, c.role == 'mate')",
        "!self.name.matches('^\\\\w+$')",
        "quantity('1Gi').isGreaterThan(quantity('1G')) && cidr('10.0.0.0/8').containsIP('10.1.2.3')",
        "sets.contains(self.zones, ['a']) && self.zones.join('-') == 'a-b' && lists.range(3).sum() == 3",
    ];
    for rule in true_rules {
        assert_eq!(places(&ruled(json!({"rule": rule}))), FINE, "{rule}");
        assert_eq!(places(&ruled(json!({"rule": format!("!({rule})")}))), ["rule spec"], "{rule}");
    }
    for rule in [
        "self.absent == 'a'",
        "size(self.absent) > 0",
        "[1].filter(n, n > 1).max() > 0",
        "self.crew.all(c, c.role == 'cook')",
        "duration('1h30') > duration('0')",
        "int(self.name) > 0",
    ] {
        assert_eq!(places(&ruled(json!({"rule": rule}))), ["rule spec"], "{rule}");
    }
}

#[test]
fn a_broken_rule_speaks_in_its_authors_words_at_its_field() {
    let told =
        |rule: &str| ruled(yaml(rule)).iter().map(|it| format!("{}: {}", it.path, it.message)).collect::<String>();
    assert_eq!(told("rule: self.masts > 2"), "spec: This breaks the rule `self.masts > 2`.");
    assert_eq!(told("{rule: 'false', message: too few, fieldPath: .masts}"), "spec.masts: too few.");
    assert_eq!(told(r#"{rule: 'false', message: bad, fieldPath: ".tags['a.b/c']"}"#), r#"spec.tags["a.b/c"]: bad."#);
    assert_eq!(told(r#"{rule: 'false', messageExpression: "'only %d'.format([self.masts])"}"#), "spec: only 2.");
    assert_eq!(told("{rule: 'false', message: plain, messageExpression: self.absent}"), "spec: plain.");
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_unchecked() {
    let rules = [
        "self.name.isShiny()".to_owned(),
        "self.zones.all(z, z.isShiny())".to_owned(),
        "self.masts >".to_owned(),
        "!!true".to_owned(),
        "'%.999999999f'.format([1.0]) != ''".to_owned(),
        "self.born.getHours('+02:00') == 2".to_owned(),
        "url('https://a.b/c').getQuery().size() == 0".to_owned(),
        "self.masts".to_owned(),
        "Boat{masts: 1} == self".to_owned(),
        "lists.range(2000000000).size() > 0".to_owned(),
        format!("['0123456789']{}.size() > 0", ".map(x, x + x + x + x)".repeat(30)),
        format!("{}true{}", "(".repeat(200), ")".repeat(200)),
        format!("1{} > 0", "+1".repeat(1000)),
        format!("'{}' != ''", "a".repeat(20_000)),
    ];
    for rule in rules {
        assert_eq!(places(&ruled(json!({"rule": rule}))), ["unchecked spec"], "{rule}");
    }
}

#[test]
fn transition_rules_compare_each_value_with_the_one_that_it_replaces() {
    let schema = "type: array
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [id]
items:
  type: object
  required: [id]
  properties:
    id: {type: string}
    size: {type: integer, default: 1, x-kubernetes-validations: [{rule: self >= oldSelf}]}
    class: {type: string, x-kubernetes-validations: [{rule: oldSelf.hasValue() || self != 'old', optionalOldSelf: true}]}";
    assert_eq!(created(schema, "[{id: a, size: 0}]"), FINE);
    assert_eq!(created(schema, "[{id: a, class: old}]"), ["rule spec[0].class"]);
    assert_eq!(
        updated(schema, "[{id: a, size: 5, class: new}, {id: b}]", "[{id: b}, {id: a, size: 5, class: old}]"),
        FINE
    );
    assert_eq!(updated(schema, "[{id: a, size: 5}, {id: b}]", "[{id: b}, {id: a}]"), ["rule spec[1].size"]);
    let frozen = format!("{schema}\nx-kubernetes-validations: [{{rule: self == oldSelf}}]");
    assert_eq!(updated(&frozen, "[{id: a}, {id: b}]", "[{id: b, size: 1}, {id: a}]"), FINE);
    assert_eq!(updated(&frozen, "[{id: a}, {id: b}]", "[{id: b}]"), ["rule spec"]);
}

#[test]
fn an_update_may_keep_a_value_that_a_new_object_could_not_have() {
    let schema = "type: object
properties:
  low: {type: integer, minimum: 1}
  even: {type: integer, x-kubernetes-validations: [{rule: self % 2 == 0}]}
  list: {type: array, items: {type: integer, minimum: 1}}
  other: {type: integer}";
    let old = "{low: 0, even: 1, list: [0]}";
    let kept = ["tolerated spec.low", "tolerated spec.list[0]", "tolerated spec.even"];
    assert_eq!(updated(schema, old, "{low: 0, even: 1, list: [0], other: 1}"), kept);
    let changed = ["constraint spec.low", "constraint spec.list[0]", "rule spec.even"];
    assert_eq!(updated(schema, old, "{low: -1, even: 3, list: [0, 1]}"), changed);
}

#[test]
fn defaults_are_filled_in_and_nulls_dropped_first() {
    let schema = "type: object
required: [mode]
oneOf: [{properties: {mode: {enum: [Sail]}}}, {properties: {mode: {enum: [Steam]}}, required: [coal]}]
properties:
  mode: {type: string, default: Sail}
  coal: {type: integer}
  hull: {type: object, default: {}, required: [skin], properties: {skin: {type: string, default: oak}}}";
    assert_eq!(created(schema, "{}"), FINE);
    assert_eq!(created(schema, "{mode: null, coal: 1}"), FINE);
    assert_eq!(created(schema, "{mode: Steam, coal: null}"), ["constraint spec"]);
    let both = "{type: object, properties: {a: {type: integer}}, allOf: [{required: [a]}, {properties: {a: {multipleOf: 5}}}]}";
    assert_eq!(created(both, "{}"), ["required spec.a"]);
    assert_eq!(created(both, "{a: 7}"), ["constraint spec.a"]);
}

#[test]
fn formats_and_patterns_take_what_the_server_takes() {
    let cases: [(Value, &[&str], &[&str]); 14] = [
        (json!({"format": "duration"}), &["30s", "2w", "0", "-1.5h", "in 3 days"], &["soon", "5", "1y", ""]),
        (json!({"format": "cidr"}), &["192.0.2.1/24", "010.0.0.0/8", "::/0"], &["192.0.2.0/40", "192.0.2.0"]),
        (json!({"format": "uuid"}), &["0123456789ABCDEF0123456789abcdef"], &["nobody"]),
        (json!({"format": "ipv4"}), &["010.0.0.1", "::ffff:1.2.3.4"], &["1.2.3", "::1"]),
        (json!({"format": "hostname"}), &["a-b", "my-host.example", "bücher.de"], &["my-host", "a.b", "a_b.com"]),
        (json!({"format": "email"}), &["a@b", "Ann Lee <a@b.c>"], &["a", "a@b..c", "a b@c"]),
        (
            json!({"format": "uri"}),
            &["https://a.b:1/c?%", "/a", "urn:x"],
            &["a.b/c", "http://a b", "http://a:b", "/%z"],
        ),
        (json!({"format": "mac"}), &["00:00:5e:00:53:01", "0000.5e00.5301"], &["00:00:5e:00:53"]),
        (json!({"format": "date"}), &["2024-02-29"], &["2023-02-29", "20240229"]),
        (json!({"format": "date-time"}), &["2024-02-29t23:59:59.5z"], &["2024-02-29 10:00:00Z", "2024-02-29T10:00Z"]),
        (json!({"format": "byte"}), &["aGk="], &["", "aGk", "aGk=\n"]),
        (json!({"format": "paint"}), &["any"], &[]),
        (json!({"pattern": r"^[\w-.]+{x}\d{2}$"}), &["a-.{x}12"], &["é{x}12", "a{x}١٢"]),
        (json!({"pattern": r"^[][a&&b]\Q.*\E$"}), &["].*", "&.*"], &["c.*", "a.."]),
    ];
    for (mut schema, right, wrong) in cases {
        schema["type"] = "string".into();
        let found = |text: &str| places(&check_spec(schema.clone(), text.into(), None));
        right.iter().for_each(|text| assert_eq!(found(text), FINE, "{schema} {text}"));
        wrong.iter().for_each(|text| assert_eq!(found(text), ["constraint spec"], "{schema} {text}"));
    }
}

#[test]
fn whole_numbers_are_compared_as_the_server_does() {
    assert_eq!(created("{type: integer, format: int32}", "2147483648"), FINE);
    assert_eq!(created("{type: integer, multipleOf: 3}", "9007199254740993"), FINE);
    assert_eq!(created("{type: number, minimum: 0.5}", "0"), FINE);
    assert_eq!(created("{type: number, minimum: 0.5}", "0.25"), ["constraint spec"]);
    assert_eq!(created("{type: number, multipleOf: 0.1}", "0.3"), FINE);
    assert_eq!(created("{type: number, multipleOf: 0.1}", "1"), ["constraint spec"]);
}

#[test]
fn an_embedded_object_needs_its_type_and_sound_metadata() {
    let schema = "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}";
    let with =
        |metadata: &str| created(schema, &format!("{{apiVersion: v1, kind: Pod, any: 1, metadata: {metadata}}}"));
    assert_eq!(with("{name: Any_Name}"), FINE);
    assert_eq!(with("{lables: {}}"), ["unknown-field spec.metadata.lables"]);
    assert_eq!(with("{labels: {a: b c}}"), ["kubernetes.format spec.metadata.labels.a"]);
    assert_eq!(created(schema, "{kind: A_b}"), ["required spec.apiVersion", "constraint spec.kind"]);
}

#[test]
fn a_status_is_checked_only_where_the_server_keeps_it() {
    let mut version = version("v1", yaml("status: {type: object, properties: {phase: {type: string, enum: [Up]}}}"));
    let found =
        |version: &Value, status| places(&check(&definition(json!([version])), boat("status", yaml(status)), None));
    assert_eq!(found(&version, "phase: Down"), ["choice status.phase"]);
    version["subresources"] = json!({"status": {}});
    assert_eq!(found(&version, "phase: Down"), FINE);
    assert_eq!(found(&version, "phase: 1"), FINE);
    assert_eq!(found(&version, "other: 1"), ["unknown-field status.other"]);
}

#[test]
fn a_definition_may_limit_the_name() {
    let fields = yaml("metadata: {type: object, properties: {name: {type: string, maxLength: 6}}}");
    let crd = definition(json!([version("v1", fields)]));
    let found = |metadata| places(&check(&crd, boat("metadata", yaml(metadata)), None));
    assert_eq!(found("name: short"), FINE);
    assert_eq!(found("generateName: ab"), ["constraint metadata.name"]);
}

#[test]
fn only_the_served_versions_of_a_definition_are_taken() {
    let mut retired = version("v0", json!({}));
    retired["served"] = false.into();
    let crd = definition(json!([retired, version("v1", json!({})), version("v2", yaml("spec: {type: integer}"))]));
    let found = |version: &str| {
        let mut document = boat("spec", json!(1));
        document["apiVersion"] = format!("example.com/{version}").into();
        check(&crd, document, None)
    };
    assert_eq!(places(&found("v2")), FINE);
    assert_eq!(places(&found("v1")), ["unknown-field spec"]);
    assert_eq!(places(&found("v3")), ["manifest.kind apiVersion"]);
    let message = "The definition of Boat does not serve `example.com/v0`. Use `example.com/v1` or `example.com/v2`.";
    assert_eq!(found("v0")[0].message, message);
}

#[test]
fn a_removed_api_is_refused_with_its_replacement() {
    let told = |api_version: &str, kind: &str| {
        let findings =
            validate::text(&format!("{{apiVersion: {api_version}, kind: {kind}}}"), None, Context::default());
        findings.iter().map(|finding| format!("{}: {}", finding.rule, finding.message)).collect::<String>()
    };
    let cases = [
        (
            "batch/v1beta1",
            "CronJob",
            "manifest.kind: Kubernetes does not serve CronJob as `batch/v1beta1` since 1.25. Use `batch/v1`.",
        ),
        ("events.k8s.io/v1beta1", "Event", "Use `events.k8s.io/v1`."),
        ("policy/v1beta1", "PodSecurityPolicy", "removed PodSecurityPolicy in 1.25. Use Pod Security admission"),
        ("networking.k8s.io/v1", "Ingres", "manifest.kind: Kubernetes has no kind `Ingres` in `networking.k8s.io/v1`."),
        ("authorization.k8s.io/v1", "SubjectAccessReview", "manifest.unchecked"),
        ("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "manifest.unchecked"),
    ];
    for (api_version, kind, expected) in cases {
        assert!(told(api_version, kind).contains(expected), "{}", told(api_version, kind));
    }
}
