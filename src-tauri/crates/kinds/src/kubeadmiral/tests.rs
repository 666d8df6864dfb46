//! The fleet's forms and rules, through the registry.

use qd_manifest::Json;
use qd_model::Object;
use qd_model::kubeadmiral::annotations::{AFFINITY, MIGRATION, Overrides, POLICY_LABEL};
use qd_model::kubeadmiral::{API_VERSION, OVERRIDE_POLICY, POLICY, PolicySpec};
use qd_model::kubernetes::DEPLOYMENT;
use qd_spec::form::{Context, FieldView, FormAction};
use serde_json::{Value, json};

use crate::{registry, validate};

/// A new object's form on a fleet of one cluster and one policy.
struct TestForm(&'static str, Value);

impl TestForm {
    fn new(kind: &'static str) -> Self {
        Self(kind, qd_manifest::read_one(&registry::kind(kind).blank("default").unwrap()).unwrap())
    }

    fn act(&mut self, label: &str, action: FormAction) -> &mut Self {
        fn find<'a>(fields: &'a [FieldView], label: &str) -> Option<&'a FieldView> {
            fields
                .iter()
                .find_map(|field| find(&field.children, label).or(Some(field).filter(|own| own.label == label)))
        }
        let term = json!({"matchExpressions": [{"key": "tier", "operator": "Exists", "values": []}]});
        let fleet = [
            json!({"apiVersion": API_VERSION, "kind": "FederatedCluster", "metadata": {"name": "east"}, "status": {"conditions": [{"type": "Joined", "status": "True"}]}}),
            json!({"apiVersion": API_VERSION, "kind": "PropagationPolicy", "metadata": {"name": "p"}, "spec": {"clusterAffinity": [term]}}),
        ];
        let snapshot = registry::snapshot(&fleet.map(|document| Object::from_document(document).unwrap()));
        let (form, context) = (registry::kind(self.0).form(&self.1).unwrap(), Context::new(&self.1, &snapshot));
        let id = find(&form.view(&context, &[]), label).unwrap_or_else(|| panic!("no field {label}")).id.clone();
        form.edits(&context, &id, &action).unwrap().iter().for_each(|edit| edit.apply_to(&mut self.1).unwrap());
        self
    }

    fn set(&mut self, label: &str, text: &str) -> &mut Self {
        self.act(label, FormAction::Input { text: text.to_owned() })
    }

    fn add(&mut self, label: &str) -> &mut Self {
        self.act(label, FormAction::Add)
    }
}

#[test]
fn a_workloads_json_annotations_are_edited_field_by_field() {
    let mut form = TestForm::new(DEPLOYMENT);
    form.set("Policy", "p").add("Limit replicas").set("At most", "3");
    form.add("Preferred clusters").set("Label", "region").set("Keep the policy's required affinity", "");
    let annotations = form.1.at("metadata.annotations");
    assert_eq!(form.1["metadata"]["labels"][POLICY_LABEL], "p");
    assert_eq!(annotations[MIGRATION], r#"{"replicasMigrations":[{"cluster":"east","limitedCapacity":3}]}"#);
    assert!(annotations[AFFINITY].is_string());
    let affinity = Overrides::read(annotations).affinity.unwrap();
    assert_eq!(affinity.preferred[0].1.match_expressions[0].key, "region");
    assert_eq!(affinity.required.unwrap()[0].match_expressions[0].key, "tier");
}

#[test]
fn a_policy_form_keeps_the_triggers_on_and_writes_what_the_crd_requires() {
    let mut form = TestForm::new(POLICY);
    form.set("Name", "new").set("Avoid disruption", "false").add("Clusters and shares").set("Weight", "2");
    form.add("Affinity").set("Label", "tier").set("Operator", "Exists").add("Auto migration");
    let policy: PolicySpec = serde_json::from_value(form.1["spec"].clone()).unwrap();
    assert!(!policy.avoids_disruption() && policy.triggers().unwrap().policy_content_changed);
    assert_eq!(validate::objects(&[Object::from_document(form.1).unwrap()], validate::Context::default()), []);
}

#[test]
fn a_policys_mistakes_are_found_on_their_fields() {
    let spec = json!({
        "schedulingMode": "Divide",
        "maxClusters": -1,
        "placement": [{"cluster": "a", "preferences": {"weight": 1, "minReplicas": 2, "maxReplicas": 1}}, {"cluster": "b"}],
        "clusterAffinity": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a", "b"]}]}],
        "reschedulePolicy": {"replicaRescheduling": {"avoidDisruption": false}},
        "sticky": true,
    });
    let policy =
        json!({"apiVersion": API_VERSION, "kind": "PropagationPolicy", "metadata": {"name": "p"}, "spec": spec});
    let found = validate::objects(&[Object::from_document(policy).unwrap()], validate::Context::default());
    assert_eq!(
        found.iter().map(|finding| format!("{} {}", finding.rule, finding.path)).collect::<Vec<_>>(),
        [
            "schema.unknown-field spec.sticky",
            "fleet.bad-term spec.clusterAffinity[0].matchFields[0]",
            "fleet.min-above-max spec.placement[0].preferences.minReplicas",
            "fleet.partial-weights spec.placement[1].preferences.weight",
            "fleet.max-clusters spec.maxClusters",
            "fleet.triggers-off spec.reschedulePolicy",
        ]
    );
}

#[test]
fn an_override_policys_form_writes_what_the_controller_takes() {
    let mut form = TestForm::new(OVERRIDE_POLICY);
    form.set("Name", "new").add("Images").set("New value", "v2").add("Any other field").set("Path", "/spec/replicas");
    let value = |form: &TestForm| form.1["spec"]["overrideRules"][0]["overriders"]["jsonpatch"][0]["value"].clone();
    for (typed, stored) in [("gold", json!("gold")), ("\"4\"", json!("4")), ("4", json!(4))] {
        assert_eq!(value(form.set("Value", typed)), stored);
    }
    let found = validate::objects(&[Object::from_document(form.1.clone()).unwrap()], validate::Context::default());
    assert_eq!(found, [], "{}", form.1);
    form.add("Arguments").set("Container", "app");
    let expected = json!([{"containerName": "app", "operator": "append", "value": []}]);
    assert_eq!(form.1["spec"]["overrideRules"][0]["overriders"]["args"], expected);
}

#[test]
fn what_the_override_controller_always_rejects_is_an_error_on_its_field() {
    let overriders = json!({
        "image": [{"imagePath": "spec", "operations": [{"imageComponent": "Tag", "value": "a b"}]}],
        "args": [{"containerName": "app", "value": ["-v"]}],
        "labels": [{"operator": "addIfAbsent", "value": {}}],
        "jsonpatch": [{"operator": "move", "path": "/spec/a"}, {"path": "/kind", "value": "Job"}],
    });
    let term = json!({"matchExpressions": [{"key": "tier", "operator": "In", "values": []}]});
    let spec = json!({"overrideRules": [{"targetClusters": {"clusterAffinity": [term]}, "overriders": overriders}]});
    let policy = json!({"apiVersion": API_VERSION, "kind": "OverridePolicy", "metadata": {"name": "o"}, "spec": spec});
    let found = validate::objects(&[Object::from_document(policy).unwrap()], validate::Context::default());
    assert!(found.iter().all(|finding| finding.rule == "fleet.bad-override"), "{found:?}");
    let fields: Vec<_> = found.iter().map(|it| it.path.to_string().replace("spec.overrideRules[0].", "")).collect();
    assert_eq!(
        fields,
        [
            "targetClusters.clusterAffinity[0].matchExpressions[0]",
            "overriders.image[0].imagePath",
            "overriders.image[0].operations[0].value",
            "overriders.args[0].operator",
            "overriders.labels[0].value",
            "overriders.jsonpatch[0].operator",
            "overriders.jsonpatch[1].path",
        ]
    );
    assert_eq!(found[3].fix.as_ref().unwrap().label, "Use overwrite");
}
