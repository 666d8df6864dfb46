//! Names, labels, annotations, owners and finalizers, which every kind has.

use qd_manifest::Json;

use qd_model::{Object, Report, catalog};
use qd_spec::validate::fixes::quoted;
use qd_spec::{NameSyntax, schema};

use super::syntax::Syntax;
use super::{CONFLICT, FORMAT, Field, RANGE, REQUIRED};

/// The built-in groups that, like custom ones, take a finalizer with no domain.
const LAX_GROUPS: [&str; 6] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "coordination.k8s.io",
    "node.k8s.io",
    "policy",
];
const ANNOTATION_BYTES: usize = 256 * 1024;
/// The server cuts `generateName` to this, then adds five characters.
const PREFIX_BYTES: usize = 58;

pub(crate) fn check(object: &Object, name_syntax: NameSyntax, report: &mut Report) {
    let builtin = schema::is_builtin(&object.kind);

    let syntax = match name_syntax {
        // The rule of a built-in kind without a model is not known, so only what no kind allows is refused.
        _ if builtin && catalog::find(&object.kind).is_none() => Syntax::PathSegment,
        NameSyntax::Subdomain => Syntax::Subdomain,
        NameSyntax::Label => Syntax::Label,
        NameSyntax::Rfc1035Label => Syntax::ServiceName,
        NameSyntax::PathSegment => Syntax::PathSegment,
    };
    Field::check(&object.value, report, |root| {
        let metadata = root.get("metadata");
        name(&metadata, syntax);

        if catalog::is_namespaced(&object.kind) {
            metadata.optional_text("namespace", Syntax::Label);
        }
        labels_and_annotations(&metadata);
        owners(&metadata);
        metadata.each("finalizers", Syntax::QualifiedName);
        if builtin && !LAX_GROUPS.contains(&object.kind.group()) {
            metadata.items("finalizers").iter().for_each(standard_finalizer);
        }
        if ["orphan", "foregroundDeletion"].iter().all(|one| metadata.texts("finalizers").any(|own| own == *one)) {
            metadata.get("finalizers").report(CONFLICT, "`orphan` and `foregroundDeletion` rule each other out.");
        }
    });
}

fn name(metadata: &Field, syntax: Syntax) {
    metadata.optional_text("name", syntax);
    match metadata.filled("generateName") {
        Some(prefix) => {
            // The server checks a prefix with its last two characters replaced, if it ends in a dash.
            let masked = prefix
                .str()
                .strip_suffix('-')
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!("{}a", &rest[..rest.floor_char_boundary(rest.len() - 1)]));
            let generated = Some(full_name(metadata)).filter(|_| metadata.stated("name").is_none());
            if !syntax.holds(masked.as_deref().unwrap_or(prefix.str()))
                || generated.is_some_and(|it| !syntax.holds(&it))
            {
                prefix.report(FORMAT, syntax.error(prefix.str()).unwrap_or_default());
            }
        }
        None if metadata.filled("name").is_none() => drop(metadata.get("name").report(REQUIRED, "A name is required.")),
        None => {}
    }
}

/// The object's name, or one like that which the server will generate.
pub(crate) fn full_name(metadata: &Field) -> String {
    let prefix = metadata.text("generateName");
    let generated = || format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(PREFIX_BYTES)]);
    metadata.stated("name").map_or_else(generated, str::to_owned)
}

/// For a kind whose name follows from other fields, which `parts` names.
pub(crate) fn fixed_name(object: &Field, name: String, parts: &str) {
    object.filled("metadata.generateName").inspect(|prefix| prefix.refuse(&format!("here: the name is {parts}")));
    if object.text("metadata.name") != name {
        let message = format!("The name must be {parts}: {}.", quoted(&name));
        object.get("metadata.name").correct(CONFLICT, message, Some(name));
    }
}

pub(crate) fn labels<'a>(holder: &Field<'a>, keys: &'a str) {
    for (key, value) in holder.pairs(keys) {
        value.has_key_that_is(key, Syntax::QualifiedName);
        value.is(Syntax::LabelValue);
    }
}

pub(crate) fn labels_and_annotations(metadata: &Field) {
    labels(metadata, "labels");
    let annotations = metadata.pairs("annotations");
    annotations.iter().for_each(|(key, value)| value.has_key_that_is(key, Syntax::AnnotationKey));
    if annotations.iter().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > ANNOTATION_BYTES {
        metadata.get("annotations").report(RANGE, "Annotations can hold at most 256 KiB in all.");
    }
}

fn owners(metadata: &Field) {
    let owners = metadata.items("ownerReferences");
    for owner in &owners {
        owner.require(&["kind", "name", "uid"]);
        if let Some(version) = owner.required("apiVersion")
            && (version.str().ends_with('/') || version.str().matches('/').count() > 1)
        {
            version.report(FORMAT, "Write `apiVersion` like v1 or apps/v1.");
        }
    }
    let mut controllers = owners.iter().filter(|owner| owner.flag("controller"));
    if let Some(first) = controllers.next() {
        controllers
            .filter(|other| other.value != first.value)
            .for_each(|other| other.forbid("controller", "on two owners"));
    }
}

pub(crate) fn standard_finalizer(finalizer: &Field) {
    let name = finalizer.str();
    if Syntax::LabelValue.holds(name) && !matches!(name, "" | "kubernetes" | "orphan" | "foregroundDeletion") {
        finalizer.report(FORMAT, format!("A finalizer of your own needs a domain, as in `example.com/{name}`."));
    }
}
