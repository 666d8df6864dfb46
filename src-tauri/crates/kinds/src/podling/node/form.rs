//! The form that registers a node.

use qd_spec::form::*;

use super::plan::REGISTER_WARNING;

pub(super) fn form() -> Form {
    let fields = [
        notice(REGISTER_WARNING),
        text("hostname", "Host name").required().help("As the master reaches the worker."),
        number("port", "Port").required(),
        cpu("cpu", "CPU").required(),
        bytes("memory", "Memory").required(),
    ];
    Form::new([section("Advanced: register a node", fields)])
}
