//! Where an Ingress sends requests, as its detail pane shows it.

use qd_model::kubernetes::{IngressBackend, IngressSpec, SERVICE};
use qd_model::{Cell, Entry, Health, Snapshot, Stated};
use qd_spec::detail::Detail;

use crate::kubernetes::detail::reference_text;

pub(super) fn section(spec: &IngressSpec, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let namespace = &*entry.meta.namespace;
    let route = |address: String, matching: &str, IngressBackend { service, resource }: &IngressBackend| {
        // A saved Ingress may lead to a Service that is kept elsewhere.
        let is_missing = !entry.meta.uid.is_empty()
            && &*service.port.name != "use-annotation"
            && snapshot.lacks(SERVICE, namespace, &service.name);
        let backend = match resource {
            Some(resource) => reference_text(resource),
            None if is_missing => Cell::status(Health::Warning, format!("{} (not found)", service.name)),
            None => Cell::named(SERVICE, namespace, &service.name),
        };
        [Cell::text(address), Cell::text(matching), backend, Cell::joined([&*service.port.number, &*service.port.name])]
    };
    let routes = spec.rules.iter().flat_map(|rule| {
        let host = rule.host.stated().unwrap_or("*");
        rule.http.paths.iter().map(move |path| route(format!("{host}{}", path.path), &path.path_type, &path.backend))
    });
    let fallback = spec.default_backend.as_ref().map(|backend| route("Anything else".to_owned(), "", backend));
    detail.table("Routes", ["Address", "Path type", "Service", "Port"], routes.chain(fallback));
}
