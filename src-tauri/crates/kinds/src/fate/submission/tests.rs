//! Jobs: their starting points, form, rules and Review.

use qd_manifest::{FieldPath, Json};
use qd_model::fate::flow::{FLOW_JOB, FLOW_SITE, FLOW_TABLE};
use qd_model::fate::job_spec::{JobFormat, JobSpec};
use qd_model::fate::{API_VERSION, FATE_JOB};
use qd_model::{Finding, NoteLevel, Object, Report, Severity, Snapshot, catalog};
use qd_spec::form::{Context, FieldView, FormAction};
use qd_spec::plan::Plan;
use serde_json::{Value, json};

use super::templates::{Side, StartingPoint};
use super::*;
use crate::fate::testing::{edited, resource, with};
use crate::{registry, validate};

/// Party 1's FATE-Flow, with a labelled table and one without a label.
fn flow(version: &str) -> Snapshot {
    let table = |name: &str, label: &str| {
        let table = json!({"namespace": "study", "name": name, "label": label, "columns": ["y", "x"]});
        Object::named(FLOW_TABLE.into(), table)
    };
    let site = Object::named(FLOW_SITE.into(), json!({"version": version, "partyId": "1"}));
    Snapshot::of(&[site, table("ours", "y"), table("features", "")])
}

fn job(point: StartingPoint, version: &str) -> Value {
    let side = |id: &str, table: &str| Side { id: id.into(), namespace: "study".into(), table: table.into() };
    let server = Server::of(&flow(version));
    point.write(server.format().unwrap(), &server, &side("1", "ours"), &side("2", "theirs"))
}

fn found(document: &Value, snapshot: &Snapshot) -> Vec<Finding> {
    let mut report = Report::default();
    check(document, snapshot, &mut report);
    report.findings
}

fn brief(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| format!("{} {}", it.rule.trim_start_matches("fate.job."), it.path)).collect()
}

#[test]
fn every_starting_point_is_sound_on_every_version_and_is_recognised() {
    for version in ["1.5.1", "1.8.0", "1.11.2", "2.0.0", "2.2.0"] {
        for point in StartingPoint::ALL {
            let document = job(point, version);
            assert_eq!(found(&document, &flow(version)), [], "{point:?} on {version}");
            assert_eq!(found(&document, &Snapshot::default()), [], "{point:?} of {version}, offline");
            assert_eq!(StartingPoint::of(&JobSpec::read(&document).unwrap()), Some(point));
            assert_eq!(catalog::identify(&with(document, json!({"kind": "fate"}))).unwrap(), FLOW_JOB);
        }
        assert_eq!(found(&route_test(&Server::of(&flow(version)), 1, 2).unwrap(), &flow(version)), []);
    }
}

/// Each case is a change to a sound job, its one finding, and whether a fix mends it.
fn assert_faults(version: &str, cases: Vec<(Value, String, bool)>) {
    for (change, expected, has_fix) in cases {
        let document = with(job(StartingPoint::LogisticRegression, version), change.clone());
        let findings = found(&document, &flow(version));
        assert_eq!(brief(&findings), [expected], "{change}");
        assert_eq!(findings[0].fix.is_some(), has_fix, "{change}");
        if let Some(fix) = &findings[0].fix {
            assert_eq!(found(&edited(document, &fix.edits), &flow(version)), [], "{change}");
        }
    }
}

/// A case whose finding is on the field that was changed.
fn at(path: &str, value: Value, rule: &str, has_fix: bool) -> (Value, String, bool) {
    (json!({path: value}), format!("{rule} {path}"), has_fix)
}

#[test]
fn each_fault_of_a_dag_has_one_finding() {
    let source = "dag.tasks.psi_0.inputs.data.input_data.task_output_artifact";
    let guest = json!([{"role": "guest", "party_id": ["1"]}]);
    let from =
        |task: &str, key: &str| json!({"task_output_artifact": {"producer_task": task, "output_artifact_key": key}});
    let cases = vec![
        at("schema_version", Value::Null, "format", true),
        at("dag.parties[0].party_id", json!("1"), "shape", true),
        at(&format!("{source}.roles"), json!(["guest"]), "shape", true),
        at("dag.tasks.lr_0.parameters", json!([]), "shape", false),
        at("dag.parties[2].role", json!("arbitor"), "party", true),
        at("dag.parties[2].party_id[0]", json!(""), "party", false),
        at("dag.parties[2].party_id[1]", json!("2"), "party", false),
        at("dag.tasks.evaluation_0.parties[0].party_id[0]", json!("7"), "party", true),
        at("dag.tasks.psi_0.parties", Value::Null, "role", true),
        at("dag.tasks.lr_0.parties", guest.clone(), "role", false),
        at("dag.tasks.lr_0.component_ref", Value::Null, "component", false),
        at("dag.tasks.psi_0.component_ref", json!("PSI"), "component-unknown", true),
        at("dag.tasks.psi_0.stage", Value::Null, "stage", true),
        at(&format!("{source}.producer_task"), json!("reader0"), "input-unknown", true),
        at(&format!("{source}.output_artifact_key"), json!("data"), "input-unknown", true),
        at("dag.tasks.psi_0.inputs", Value::Null, "input-missing", false),
        at("dag.tasks.lr_0.parameters.epochs", json!(0), "parameter", false),
        at("dag.tasks.scale_0.parameters.scale_cols", json!(["x"]), "ignored", true),
        at("dag.party_tasks.host.tasks.evaluation_0", json!({"parameters": {"metrics": []}}), "parameter", true),
        at("dag.party_tasks.host.tasks.reader_0.parameters.name", json!(""), "table-unnamed", false),
        at("dag.party_tasks.guest.tasks.reader_0.parameters.name", json!("features"), "table-unfit", false),
        (
            json!({format!("{source}.parties"): guest}),
            "input-missing dag.tasks.psi_0.inputs.data.input_data".into(),
            false,
        ),
        (
            json!({"dag.tasks.psi_0.inputs.data.input_data": from("scale_0", "train_output_data")}),
            format!("circle {source}"),
            false,
        ),
        (
            json!({"dag.tasks.evaluation_0.inputs.data": {"input_data": from("lr_0", "train_output_data")}}),
            "input-missing dag.tasks.evaluation_0.inputs.data.input_data".into(),
            true,
        ),
    ];
    assert_faults("2.2.0", cases);
}

#[test]
fn each_fault_of_a_dsl_job_has_one_finding() {
    let (source, own) = ("dsl.components.lr_0.input.data.train_data[0]", "runtime_conf.component_parameters.role");
    let cases = vec![
        at("runtime_conf", Value::Null, "format", false),
        at("runtime_conf.dsl_version", Value::Null, "version", true),
        at("runtime_conf.role.host", json!(2), "shape", true),
        at("runtime_conf.role.host[0]", json!("bank"), "party", false),
        at("runtime_conf.initiator", Value::Null, "party", true),
        at("runtime_conf.role.arbiter[0]", json!(1), "role", true),
        at("dsl.components.lr_0.module", json!("HeteroLr"), "component-unknown", true),
        at("dsl.components.a b", json!({"module": "Union"}), "component", false),
        at(source, json!("scale0.data"), "input-unknown", true),
        at(source, json!("scale_0.rows"), "input-unknown", true),
        at(source, json!("pipeline.lr_0.model"), "input-unknown", true),
        at(source, json!("lr_0.data"), "circle", false),
        at("runtime_conf.component_parameters.common.tree_0", json!({"num_trees": 1}), "ignored", false),
        at(&format!("{own}.host.0.reader_0.table.namespace"), json!(""), "table-unnamed", false),
        at(&format!("{own}.guest.0.data_transform_0.label_name"), json!("churn"), "table-unfit", false),
        (json!({"runtime_conf.role.arbiter": null}), "role runtime_conf.role".into(), true),
        (
            json!({"runtime_conf.initiator": {"role": "host", "party_id": 2}}),
            "other-party runtime_conf.initiator.party_id".into(),
            false,
        ),
    ];
    assert_faults("1.11.2", cases);
    assert_faults("1.5.1", vec![at("runtime_conf.job_parameters.common.work_mode", Value::Null, "version", true)]);
}

#[test]
fn a_job_for_another_version_says_so() {
    let on = |written, server| found(&job(StartingPoint::BoostedTree, written), &flow(server));
    assert_eq!(brief(&on("2.2.0", "1.11.2")), ["version dag"]);
    assert_eq!(brief(&on("1.11.2", "2.2.0")), ["version runtime_conf"]);
    let fixes: Vec<_> = on("2.2.0", "2.0.0").into_iter().map(|finding| finding.fix.unwrap().label).collect();
    assert_eq!(fixes, ["Use train_data_output", "Use input_data"]);
}

#[test]
fn a_pasted_part_of_a_job_is_put_in_its_place() {
    let (dag, dsl) = (job(StartingPoint::Toy, "2.2.0"), job(StartingPoint::Toy, "1.11.2"));
    let fixed =
        |pasted: &Value| edited(pasted.clone(), &found(pasted, &Snapshot::default())[0].fix.clone().unwrap().edits);
    assert_eq!(fixed(&json!({"dag_schema": dag})), dag);
    assert_eq!(fixed(&dag["dag"]), dag);
    assert_eq!(fixed(&dsl["dsl"]), json!({"dsl": dsl["dsl"]}));
    assert_eq!(fixed(&dsl["runtime_conf"]), json!({"runtime_conf": dsl["runtime_conf"]}));
}

#[test]
fn a_prediction_is_not_judged_by_the_dsl_that_comes_with_it() {
    let changes = json!({"runtime_conf.job_parameters.common.job_type": "predict", "dsl.components.lr_0.input.model": ["pipeline.lr_0.model"]});
    assert_eq!(found(&with(job(StartingPoint::LogisticRegression, "1.11.2"), changes), &flow("1.11.2")), []);
}

/// Python writes these two words without quotes.
#[test]
fn a_bare_y_or_n_is_caught_and_quoted() {
    let tasks = "  tasks:\n    read: {component_ref: reader, parameters: {namespace: study, name: ours}}\n";
    let input =
        "inputs: {data: {PORT: {task_output_artifact: {producer_task: read, output_artifact_key: output_data}}}}";
    let cases = [
        ("sample", "input_data", "n: 20", json!({"n": 20})),
        ("statistics", "input_data", "skip_col: [x, n]", json!({"skip_col": ["x", "n"]})),
        ("evaluation", "input_datas", "label_column_name: y", json!({"label_column_name": "y"})),
    ];
    for (module, port, written, meant) in cases {
        let text = format!(
            "schema_version: 2.2.0\ndag:\n  stage: default\n  parties: [{{role: guest, party_id: ['1']}}]\n{tasks}    \
             it:\n      component_ref: {module}\n      {}\n      parameters:\n        {written}\n",
            input.replace("PORT", port)
        );
        let mut findings = found(&qd_manifest::read_one(&text).unwrap(), &flow("2.2.0"));
        qd_spec::validate::place(&text, &mut findings).unwrap();
        assert_eq!(findings.iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Error], "{written}");
        let mended = qd_manifest::apply(&text, 0, &findings[0].fix.clone().unwrap().edits).unwrap();
        assert_eq!(*qd_manifest::read_one(&mended).unwrap().at("dag.tasks.it.parameters"), meant);
    }
}

#[test]
fn a_job_past_the_limits_is_refused_unread() {
    let tasks: Value = (0..5000).map(|number| (format!("task_{number}"), json!({"component_ref": "psi"}))).collect();
    let document = with(job(StartingPoint::Toy, "2.2.0"), json!({"dag.tasks": tasks}));
    assert_eq!(brief(&found(&document, &flow("2.2.0"))), ["format dag"]);
}

#[test]
fn only_the_servers_own_tables_are_asked_for() {
    let document = job(StartingPoint::Intersection, "2.2.0");
    let keys = |snapshot: &Snapshot| {
        Vec::from_iter(NeededTable::all(&document, snapshot).iter().map(|it| it.key().to_string()))
    };
    assert_eq!(keys(&flow("2.2.0")), ["study/ours"]);
    let standalone = Object::named(FLOW_SITE.into(), json!({"version": "2.2.0", "standalone": true}));
    assert_eq!(keys(&Snapshot::of(&[standalone])), ["study/ours", "study/theirs"]);
}

/// Types into fields by their labels, as the editor does.
fn fill(kind: &str, mut text: String, snapshot: &Snapshot, inputs: &[(&str, &str)]) -> String {
    for (label, typed) in inputs {
        let document = qd_manifest::read_one(&text).unwrap();
        let (form, context) = (registry::kind(kind).form(&document).unwrap(), Context::new(&document, snapshot));
        let fields: Vec<FieldView> = form.view(&context, &[]).into_iter().flat_map(|it| it.children).collect();
        let field = fields.iter().find(|field| field.label == *label).unwrap_or_else(|| panic!("no field {label}"));
        let edits = form.edits(&context, &field.id, &FormAction::Input { text: (*typed).to_owned() }).unwrap();
        text = qd_manifest::apply(&text, 0, &edits).unwrap();
    }
    text
}

#[test]
fn a_newcomer_gets_a_training_job_from_a_few_fields() {
    let inputs = [
        ("Starting point", "Intersection"),
        ("Host", "3"),
        ("Guest's table", "ours"),
        ("Host's table", "theirs"),
        ("Host's namespace", "study"),
        ("Starting point", "Logistic regression"),
        ("Host", ""),
        ("Host", "2"),
    ];
    for version in ["1.11.2", "2.2.0"] {
        let text = fill(FLOW_JOB, BLANK.to_owned(), &flow(version), &inputs);
        assert_eq!(qd_manifest::read_one(&text).unwrap(), job(StartingPoint::LogisticRegression, version));
    }
}

#[test]
fn a_fate_job_has_the_same_form_and_rules_inside_its_two_texts() {
    let snapshot = Snapshot::of(&[Object::read(resource(), None)]);
    let blank = json!({"apiVersion": API_VERSION, "kind": "FateJob", "metadata": {"name": "job"},
        "spec": {"image": "job", "fateClusterRef": {"name": "one", "namespace": "ns1"}}});
    let inputs = [("Starting point", "Toy job"), ("Host", "2"), ("Rows", "7")];
    let document = qd_manifest::read_one(&fill(FATE_JOB, qd_manifest::write(&blank), &snapshot, &inputs)).unwrap();
    let conf = document.text("spec.jobConf.modulesConf");
    assert!(conf.lines().count() > 1, "{conf}");
    let rows = json!({"runtime_conf.component_parameters.common.secure_add_example_0.data_num": 7});
    assert_eq!(
        serde_json::from_str::<Value>(conf).unwrap(),
        with(job(StartingPoint::Toy, "1.8.0"), rows)["runtime_conf"]
    );

    let check =
        |document: &Value| validate::objects(&[Object::read(document.clone(), None)], validate::Context::default());
    assert_eq!(check(&document), []);
    let faulty =
        with(document.clone(), json!({"spec.jobConf.modulesConf": conf.replace("\"party_id\": 1", "\"party_id\": 5")}));
    let findings = check(&faulty);
    assert_eq!(brief(&findings), ["party spec.jobConf.modulesConf.initiator.party_id"]);
    assert_eq!(findings[0].severity, Severity::Warning);
    assert_eq!(edited(faulty, &findings[0].fix.clone().unwrap().edits), document);
}

#[test]
fn review_says_what_runs_where_and_what_it_cannot_know() {
    let mut plan = Plan::new(&"flow".into());
    let job = JobSpec::read(&job(StartingPoint::LogisticRegression, "2.2.0")).unwrap();
    explain(&job, &Server::of(&flow("2.2.0")), &mut plan);
    let row = |cells: &Vec<_>| Vec::from_iter(json!(cells).list("").iter().map(|cell| cell.text("text"))).join(" | ");
    assert_eq!(
        Vec::from_iter(plan.notes[0].rows.iter().map(row)),
        [
            "Party 1, as guest | reader_0 → psi_0 → scale_0 → lr_0 → evaluation_0 | reads study/ours",
            "Party 2, as host | reader_0 → psi_0 → scale_0 → lr_0 | reads study/theirs",
            "Party 2, as arbiter | lr_0 | ",
        ]
    );
    assert_eq!(plan.notes[1].level, NoteLevel::Unchecked);
    assert!(plan.notes[1].text.starts_with("Whether party 2 can be reached and has its tables"));
}

#[test]
fn a_stray_value_in_a_job_panics_neither_its_rules_nor_its_form() {
    fn places(value: &Value, path: FieldPath) -> Vec<FieldPath> {
        let items = value.list("").iter().enumerate().flat_map(|(at, item)| places(item, path.index(at)));
        let entries = value.entries("").flat_map(|(key, held)| places(held, path.key(key)));
        items.chain(entries).chain([path.clone()]).collect()
    }
    for (version, format) in [("1.11.2", JobFormat::Dsl), ("2.2.0", JobFormat::Dag)] {
        let (sound, snapshot) = (job(StartingPoint::BoostedTree, version), flow(version));
        assert_eq!(JobFormat::of(&sound), Some(format));
        let values = [Value::Null, json!("é.'"), json!(-1.5), json!([[]]), json!({"": {}})];
        for (path, value) in places(&sound, FieldPath::root()).into_iter().zip(values.into_iter().cycle()) {
            let document = edited(sound.clone(), &[qd_manifest::Edit::set(path, value)]);
            form(&document).view(&Context::new(&document, &snapshot), &found(&document, &snapshot));
        }
    }
}
