//! The form of a job: a starting point, then its parties, tables and main parameters.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Snapshot;
use qd_model::fate::flow::{FLOW_SITE, FLOW_TABLE};
use qd_model::fate::job_spec::{Builtin, Component, JobFormat, JobSpec, Participant, TableUse};
use qd_model::wording::abridged;
use qd_spec::form::*;
use serde_json::Value;

use super::server::Server;
use super::templates::{Side, StartingPoint, party_number};

/// A new job has no format until a starting point or pasted text gives it one.
pub const BLANK: &str = "dag:\n";

/// The kind of document that holds a job.
#[derive(Clone, Copy)]
pub struct Holder {
    /// The kind that tells of the server.
    pub reads: &'static str,
    pub server: fn(&Value, &Snapshot) -> Server,
    pub job: fn(&Value) -> Option<JobSpec>,
    /// The format to write where the server's is not known.
    pub format: JobFormat,
    /// The edits that put a whole job in.
    pub put: fn(Value) -> Vec<Edit>,
}

const DOCUMENT: Holder = Holder {
    reads: FLOW_SITE,
    server: |_, snapshot| Server::of(snapshot),
    job: JobSpec::read,
    format: JobFormat::Dag,
    put: |job| vec![Edit::set(FieldPath::root(), job)],
};

/// The form of a job that goes straight to FATE-Flow.
pub fn form(document: &Value) -> Form {
    let paste = notice("Or paste a job into the YAML view, as YAML or JSON.");
    let paste = paste.when(|scope| JobSpec::read(scope.document).is_none());
    let first = section("Job", [starting_point(DOCUMENT), paste]);
    Form::new([first].into_iter().chain(sections(document, DOCUMENT)).chain([files()]))
}

/// 1.x jobs come as two files, each of which can be pasted here.
fn files() -> Field {
    let file = |key: &'static str, label: &str| {
        // The blank's `dag` would make the document a DAG.
        json_value(key, label).then(|_, scope| vec![scope.remove("dag")])
    };
    let fields = [
        file("dsl", "DSL").help("The components and how they connect."),
        file("runtime_conf", "Runtime conf").help("Roles and parameters."),
    ];
    section("Files", fields).when(|scope| match JobFormat::of(scope.document) {
        Some(format) => format == JobFormat::Dsl && !scope.document.has("job_runtime_conf"),
        None => Server::of(scope.snapshot).format() == Some(JobFormat::Dsl),
    })
}

/// Writes the job anew, keeping its parties and tables.
pub fn starting_point(holder: Holder) -> Field {
    let options = StartingPoint::ALL.map(|point| Choice::from(point.title()).detail(point.purpose()));
    let field = choice("", "Starting point", options).reads(holder.reads).wide();
    let field = field.shown(move |scope| {
        let job = (holder.job)(scope.document).filter(|job| !job.components.is_empty());
        let title = job.map(|job| StartingPoint::of(&job).map_or("A job of your own", StartingPoint::title));
        title.unwrap_or_default().to_owned()
    });
    let field = field.note(move |scope| {
        let job = (holder.job)(scope.document).filter(|job| !job.components.is_empty())?;
        Some(format!("Runs {}.", abridged(job.in_order().iter().map(|component| &component.module), 12)))
    });
    field.writes(move |title, scope| {
        let Some(point) = StartingPoint::ALL.into_iter().find(|point| point.title() == title) else {
            return Ok(Vec::new());
        };
        let (server, job) = ((holder.server)(scope.document, scope.snapshot), (holder.job)(scope.document));
        let format = server.format().or(job.as_ref().map(|job| job.format)).unwrap_or(holder.format);
        // Choosing the one that is shown must not discard the job's own parameters.
        if job
            .as_ref()
            .is_some_and(|job| job.format == format && StartingPoint::of(job).map(StartingPoint::title) == Some(title))
        {
            return Ok(Vec::new());
        }
        let [mut guest, mut host] =
            ["guest", "host"].map(|role| job.as_ref().map(|job| Side::of(job, role)).unwrap_or_default());
        if guest.id.is_empty() && host.id.is_empty() && server.standalone {
            // It takes any ids. These are the ones of FATE's own examples.
            (guest.id, host.id) = ("9999".to_owned(), "10000".to_owned());
        } else if guest.id.is_empty() {
            guest.id = server.party_id.clone().unwrap_or_default();
        }
        Ok((holder.put)(point.write(format, &server, &guest, &host)))
    })
}

/// The sections for the job that a document holds now. Those with nothing to show are left out.
pub fn sections(document: &Value, holder: Holder) -> Vec<Field> {
    let Some(job) = (holder.job)(document).filter(|job| job.misshapen.is_empty()) else { return Vec::new() };
    let parties: Vec<_> = job.parties.iter().map(|party| party_field(&job, party, holder)).collect();
    let tables: Vec<_> = job.tables.iter().flat_map(|table| table_fields(&job, table, holder)).collect();
    let components = job.in_order();
    let main = components.iter().flat_map(|component| main_parameters(&job, component));
    let rest = components.iter().map(|component| {
        json_value(&common_settings(&job, component).to_string(), &format!("All parameters of {}", component.name))
            .rare()
    });
    // Version 1 of the DSL keeps its parameters in other places.
    let parameters: Vec<_> = main.chain(rest).filter(|_| job.dsl_version != Some(1)).collect();
    let all = [("Parties", parties), ("Tables", tables), ("Parameters", parameters)];
    all.into_iter().filter(|(_, fields)| !fields.is_empty()).map(|(title, fields)| section(title, fields)).collect()
}

/// `Guest`, or `Host 2` where there are several.
fn title(job: &JobSpec, party: &Participant) -> String {
    let in_role: Vec<_> = job.in_role(&party.role).collect();
    match in_role.iter().position(|own| own.path == party.path).or(in_role.iter().position(|own| *own == party)) {
        Some(position) if in_role.len() > 1 => format!("{} {}", words(&party.role), position + 1),
        _ => words(&party.role),
    }
}

fn party_field(job: &JobSpec, party: &Participant, holder: Holder) -> Field {
    let help = match &*party.role {
        "guest" => "The party that has the labels and gets the result.",
        "host" => "A party that adds features of its own.",
        "arbiter" => "Holds the encryption key and no data. It is often the host.",
        _ => "",
    };
    // An arbiter that is also the host goes on being so.
    let follows = |other: &Participant| party.role == "host" && other.role == "arbiter" && other.id == party.id;
    let places = job.mentions().into_iter().filter(|other| *other == party || follows(other));
    let places: Vec<_> = places.map(|other| other.path.clone()).collect();
    let taken = job.in_role(&party.role).filter(|other| *other != party);
    let taken: Vec<_> = taken.map(|other| other.id.clone()).collect();
    let (format, role) = (job.format, party.role.clone());
    let field =
        text(&party.path.to_string(), &title(job, party)).required().narrow().help(help).placeholder("Party id");
    let field = field.note(move |scope| {
        let own = (holder.server)(scope.document, scope.snapshot).party_id?;
        (scope.value.shown("") == own).then(|| "The job is sent to this party.".to_owned())
    });
    field.writes(move |id, _| {
        let id = id.trim();
        if taken.iter().any(|other| other == id) {
            return Err(format!("Party {id} is a {role} already."));
        }
        let value = if format == JobFormat::Dag { id.into() } else { party_number(id) };
        Ok(places.iter().map(|place| Edit::set(place.clone(), value.clone())).collect())
    })
}

fn table_fields(job: &JobSpec, table: &TableUse, holder: Holder) -> [Field; 2] {
    let has_several = job.tables.iter().filter(|other| other.party == table.party).count() > 1;
    let label = |what: &str| {
        let reader = if has_several { format!(" in {}", table.component) } else { String::new() };
        format!("{}'s {what}{reader}", title(job, &table.party))
    };
    let field = |key: &str, what: &str, value: &String| {
        let value = value.clone();
        text(&table.path.key(key).to_string(), &label(what)).required().shown(move |_| value.clone())
    };
    // Each party has tables of its own, and only this one's can be listed.
    let (id, initiator) = (table.party.id.clone(), job.initiator.clone());
    let is_own = move |scope: &Scope| (holder.server)(scope.document, scope.snapshot).plays(initiator.as_ref(), &id);
    let (offers, namespace_path) = (is_own.clone(), table.path.key("namespace"));
    let name = field("name", "table", &table.name).reads(FLOW_TABLE).options_from(move |scope| {
        let tables = scope.snapshot.seen(FLOW_TABLE).filter(|_| offers(scope));
        offered(tables.map(|entry| Choice::from(&*entry.meta.name).detail(&*entry.meta.namespace)))
    });
    let (asks, used) = (is_own.clone(), table.clone());
    let name = name.note(move |scope| {
        let is_known = matches!(scope.snapshot.look_up(FLOW_TABLE, &used.namespace, &used.name), Ok(Some(_)));
        let is_asked = holder.reads == FLOW_SITE && asks(scope) && !used.name.is_empty();
        (is_asked && !is_known).then(|| "No job here has used this table. Review asks FATE-Flow for it.".to_owned())
    });
    let name = name.then(move |name, scope| {
        let namespace = namespace_path.get(scope.document).map(|value| value.shown("")).unwrap_or_default();
        let named = || scope.snapshot.seen(FLOW_TABLE).filter(|entry| is_own(scope) && *entry.meta.name == *name);
        let is_right = named().any(|entry| *entry.meta.namespace == *namespace) == Ok(true);
        let found = named().find(|_| !is_right).unwrap_or_default();
        Vec::from_iter(found.map(|entry| Edit::set(namespace_path.clone(), &*entry.meta.namespace)))
    });
    [name, field("namespace", "namespace", &table.namespace)]
}

/// Where the parameters that all parties share are, or would be.
fn common_settings(job: &JobSpec, component: &Component) -> FieldPath {
    match job.format {
        JobFormat::Dag => component.path.key("parameters"),
        JobFormat::Dsl => job.places.conf.field("component_parameters.common").key(&component.name),
    }
}

fn main_parameters(job: &JobSpec, component: &Component) -> Vec<Field> {
    if Builtin::of(job.format, component).is_none() || component.stage == "predict" {
        return Vec::new();
    }
    let common = common_settings(job, component);
    let at = |keys: &str| common.field(keys).to_string();
    let has_twin = job.components.iter().filter(|other| other.module == component.module).count() > 1;
    let label = |label: &str| if has_twin { format!("{label} of {}", component.name) } else { label.to_owned() };
    let count = |keys: &str, name: &str| number(&at(keys), &label(name));
    let rate = |keys: &str| decimal(&at(keys), &label("Learning rate"));
    let problem = |key: &str, options: [(&str, &str); 3]| choice(&at(key), &label("Evaluate as"), options);
    let [binary, regression] = [("binary", "Two classes"), ("regression", "Regression")];
    match &*component.module {
        "toy_example" | "SecureAddExample" => vec![count("data_num", "Rows")],
        "coordinated_lr" | "coordinated_linr" => vec![count("epochs", "Epochs"), rate("optimizer.optimizer_params.lr")],
        "sshe_lr" | "sshe_linr" => vec![count("epochs", "Epochs"), rate("learning_rate")],
        "HeteroLR" | "HeteroLinR" => vec![count("max_iter", "Epochs"), rate("learning_rate")],
        "hetero_secureboost" => vec![count("num_trees", "Trees"), count("max_depth", "Depth"), rate("learning_rate")],
        "HeteroSecureBoost" => {
            vec![count("num_trees", "Trees"), count("tree_param.max_depth", "Depth"), rate("learning_rate")]
        }
        "evaluation" => vec![problem("default_eval_setting", [binary, ("multi", "Several classes"), regression])],
        "Evaluation" => vec![problem("eval_type", [binary, ("multi", "Several classes"), regression])],
        "DataTransform" | "DataIO" => {
            let guest = job.in_role("guest").next();
            let mut settings = guest.into_iter().flat_map(|guest| job.settings_of(&component.name, guest));
            let labelled = settings.find(|settings| settings.values.get("with_label") == Some(&Value::Bool(true)));
            let column = |path: FieldPath| text(&path.to_string(), &label("Label column")).placeholder("y").narrow();
            Vec::from_iter(labelled.map(|settings| column(settings.path.key("label_name"))))
        }
        _ => Vec::new(),
    }
}
