//! Environment variables, and the references to a pod's own fields that volumes share with them.

use qd_manifest::Json;
use qd_model::Quantity;

use super::syntax::Syntax;
use super::{CONFLICT, FORMAT, Field};

const VARIABLE_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub(crate) fn check(container: &Field) {
    for variable in container.items("env") {
        variable.required_text("name", Syntax::VariableName);
        let Some(from) = variable.given("valueFrom") else { continue };
        if variable.stated("value").is_some() {
            from.report(CONFLICT, "A variable has either a `value` or a `valueFrom`, not both.");
        }
        if from.has("fileKeyRef") {
            from.gated("fileKeyRef", "EnvFiles");
            continue;
        }
        for (kind, source) in from.one_of(&["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef"]) {
            match kind {
                "fieldRef" if source.text("fieldPath") == "spec.host" => {}
                "fieldRef" => pod_field(&source, VARIABLE_FIELDS),
                "resourceFieldRef" => resource_field(&source),
                _ => {
                    source.required_text("name", Syntax::Subdomain);
                    source.required_text("key", Syntax::DataKey);
                }
            }
        }
    }
    for from in container.items("envFrom") {
        from.optional_text("prefix", Syntax::VariableName);
        for (_, source) in from.one_of(&["configMapRef", "secretRef"]) {
            // The server checks these names as prefixes, which may end in a dash.
            let is_prefix =
                |name: &str| name.len() > 1 && name.ends_with('-') && Syntax::Subdomain.holds(&format!("{name}a"));
            source.required("name").filter(|name| !is_prefix(name.str())).inspect(|name| name.is(Syntax::Subdomain));
        }
    }
}

pub(crate) fn pod_field(reference: &Field, allowed: &[&str]) {
    reference.filled("apiVersion").inspect(|version| version.among(&["v1"]));
    let Some(path) = reference.required("fieldPath") else { return };
    let (key, syntax) = match path.str().strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => (key, Syntax::QualifiedName),
        Some(("metadata.annotations", key)) => (key, Syntax::AnnotationKey),
        _ => return path.among(allowed),
    };
    syntax.error(key).into_iter().for_each(|message| drop(path.report(FORMAT, message)));
}

pub(crate) fn resource_field(reference: &Field) {
    const BYTES: &[&str] = &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
    let Some(resource) = reference.required("resource") else { return };
    if !["limits.hugepages-", "requests.hugepages-"].iter().any(|prefix| resource.str().starts_with(prefix)) {
        resource.among(&[
            "limits.cpu",
            "limits.memory",
            "limits.ephemeral-storage",
            "requests.cpu",
            "requests.memory",
            "requests.ephemeral-storage",
        ]);
    }
    let allowed = if resource.str().ends_with(".cpu") { &["1m", "1"] } else { BYTES };
    // The server compares the divisor as text, so `1024` is refused where `1Ki` is allowed.
    let written = reference.shown("divisor");
    let spelt_like = |unit: &str| unit.ends_with('i') == written.ends_with('i') && !written.contains('e');
    if let Some(divisor) = Quantity::stated(reference.at("divisor")).filter(|divisor| *divisor != Quantity::ZERO)
        && !allowed.iter().any(|unit| unit.parse() == Ok(divisor) && spelt_like(unit))
    {
        reference
            .get("divisor")
            .report(super::UNSUPPORTED, format!("The divisor must be one of {}.", allowed.join(", ")));
    }
}
