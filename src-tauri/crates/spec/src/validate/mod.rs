//! Validation: a document's structure against its schema, then its kind's rules.

mod cel;
mod constraints;
mod custom;
mod defaults;
mod duration;
pub mod fixes;
mod formats;
mod ids;
mod pattern;
mod placing;
mod release;
mod structure;
mod update;
mod versions;
mod walk;

pub use ids::ALL as RULES;
pub use placing::{place, unreadable};
pub use release::predicts_server;
pub use versions::is_off_by_default;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::CRD;
use qd_model::{Finding, KindId, Object, Report, Severity, from_value};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::Value;

use crate::schema::{self, Schema, Schemas};
use crate::validate::ids::REPEATED;
use crate::{AnyKind, CheckedBy, RuleContext};

/// CEL is parsed and evaluated by recursion. This is room for the longest rule that we take; only what is used is held.
const STACK_BYTES: usize = 256 << 20;

static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let threads = ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(|index| format!("validate-{index}"));
    threads.build().expect("threads can be started")
});

/// Looks up a kind by its id.
pub type KindOf = fn(&str) -> &'static dyn AnyKind;

/// Checks every document of an input, on all cores. The findings are in the order of the documents, and not yet placed
/// on lines. `previous` holds the stored object that each document replaces, and `served` the connection's schemas.
pub fn check_all(context: &RuleContext, previous: &[Option<Value>], served: &Schemas, kind_of: KindOf) -> Vec<Finding> {
    let documents = context.documents;
    let mut seen = HashSet::with_capacity(documents.len());
    let is_repeated =
        documents.iter().map(|it| it.value.stated("metadata.name").is_some() && !seen.insert((&it.kind, &it.key)));
    let is_repeated: Vec<_> = is_repeated.collect();
    THREADS.install(|| {
        let schemas = schemas_of(documents, served, kind_of);
        let findings = documents.par_iter().enumerate().flat_map_iter(|(position, object)| {
            let mut report = Report { document: position as u32, findings: Vec::new() };
            let context = RuleContext { previous: previous.get(position).and_then(Option::as_ref), ..*context };
            let known = &schemas[&type_of(object)];
            check(object, known, &context, kind_of, &mut report);
            if let Some(server) = context.stored.server_version {
                let is_served = |own: &&Arc<Value>| served.get(&object.kind).is_some_and(|it| Arc::ptr_eq(it, own));
                let schema = known.schema.as_ref().filter(is_served).map(|schema| Schema::new(schema));
                release::on_server(object, server, schema, context.defers_to_dry_run, &mut report);
            }
            if let Some(target) = context.target {
                release::for_target(object, target, &mut report);
            }
            if is_repeated[position] {
                let message =
                    format!("{} {} is defined twice. This one replaces the other.", object.kind.name(), object.key);
                report.add(REPEATED, FieldPath::of("metadata.name"), message);
            }
            report.findings
        });
        findings.collect()
    })
}

/// What is known of one kind in one version.
struct Known {
    schema: Option<Arc<Value>>,
    /// Where there is no such schema: that of another version, which may tell what versions there are.
    other_version: Option<Arc<Value>>,
    is_builtin: bool,
}

fn type_of(object: &Object) -> (&KindId, &str) {
    (&object.kind, object.value.text("apiVersion"))
}

fn schemas_of<'a>(input: &'a [Object], served: &Schemas, kind_of: KindOf) -> HashMap<(&'a KindId, &'a str), Known> {
    let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
    for Object { value, .. } in input.iter().filter(|object| object.kind == CRD) {
        definitions.entry((value.text("spec.group"), value.text("spec.names.kind"))).or_default().push(value);
    }
    let known = |object: &Object| {
        let is_builtin = schema::is_builtin(&object.kind);
        // A definition among the input is newer than any that is served. A checkout may hold several releases of one.
        let given = definitions.get(&(object.kind.group(), object.kind.name())).into_iter().flatten().rev();
        let mut other_version = None;
        for defined in given.filter_map(|crd| schema::from_crd(&from_value(crd), None)).map(Arc::new) {
            match schema::in_version(&defined, object.value.text("apiVersion")) {
                None => other_version = other_version.or(Some(defined)),
                schema => return Known { schema, other_version: None, is_builtin },
            }
        }
        let schema = other_version.is_none().then(|| schema::find(object, kind_of(&object.kind), served)).flatten();
        Known { schema, other_version: other_version.or_else(|| served.get(&object.kind).cloned()), is_builtin }
    };
    let examples: HashMap<_, _> = input.iter().map(|object| (type_of(object), object)).collect();
    examples.into_par_iter().map(|(id, object)| (id, known(object))).collect()
}

fn check(object: &Object, known: &Known, context: &RuleContext, kind_of: KindOf, report: &mut Report) {
    let (kind, mut explained) = (kind_of(&object.kind), Vec::new());
    let checked_by = kind.checked_by();
    match known.schema.as_deref().map(Schema::new) {
        _ if checked_by == CheckedBy::Rules => {}
        Some(schema) if known.is_builtin => {
            let has_rules = checked_by == CheckedBy::SchemaThenRules;
            explained = structure::check(&object.value, schema, structure::Origin::Builtin { has_rules }, report);
        }
        Some(schema) => {
            explained = custom::check(&object.value, context.previous, schema, report);
            custom::embedded_metadata(object, schema, kind_of(""), context, report);
        }
        None if versions::is_usable(object, known.other_version.as_deref(), report) => {}
        None => return,
    }
    let mut own = Report { document: report.document, findings: Vec::new() };
    kind.rules(object, known.schema.is_some() && checked_by != CheckedBy::Rules, context, &mut own);
    structure::drop_explained(&mut own.findings, &explained);
    if known.is_builtin {
        update::tolerate_stored(object, kind, context, &mut own.findings);
    }
    report.findings.append(&mut own.findings);
}

/// Why a value does not fit one field's schema in a CustomResourceDefinition, if it does not.
pub fn misfit(value: &Value, schema: &Value) -> Option<String> {
    let (schema, mut report) =
        (serde_json::json!({"type": "object", "properties": {"default": schema}}), Report::default());
    custom::check(&serde_json::json!({"default": value}), None, Schema::new(&schema), &mut report);
    report.findings.into_iter().find(|finding| finding.severity == Severity::Error).map(|finding| finding.message)
}

/// For a kind that is checked by rules only: checks the fields that they found no error in against our own definition.
pub fn remaining_structure(document: &Value, crd: &Value, report: &mut Report) {
    let Some(schema) = schema::from_own_crd(crd, document.text("apiVersion")) else { return };
    let mut own = Report { document: report.document, findings: Vec::new() };
    custom::check(document, None, Schema::new(&schema), &mut own);
    let errors = || report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    own.findings.retain(|finding| errors().all(|error| error.path != finding.path));
    report.findings.append(&mut own.findings);
}
