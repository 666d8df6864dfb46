//! The form of a service.

use qd_model::podling::POD;
use qd_spec::form::*;
use serde_json::json;

use crate::podling::enums::{AFFINITIES, PROTOCOLS, SERVICE_TYPES};
use crate::podling::forms::{name, namespace};

pub(super) fn form() -> Form {
    let port = [
        number("port", "Port").required(),
        number("targetPort", "Pod's port").placeholder("The same"),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
        text("name", "Port name").narrow(),
    ];
    let kind = choice("type", "Type", SERVICE_TYPES).placeholder("ClusterIP").fixed();
    Form::new([
        section(
            "Basics",
            [
                name(),
                namespace(),
                kind,
                choice("sessionAffinity", "Session affinity", AFFINITIES).placeholder("None").rare(),
            ],
        ),
        section(
            "Pods and ports",
            [
                selector("selector", "Selector", POD),
                rows("ports", "Ports", port).noun("port").initial(json!({"port": 80})),
            ],
        ),
        section(
            "Labels",
            [pairs("labels", "Labels").noun("label"), pairs("annotations", "Annotations").noun("annotation").rare()],
        ),
    ])
}
