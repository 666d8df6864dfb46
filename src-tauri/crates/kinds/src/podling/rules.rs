//! What the master refuses without naming the field, and what it accepts and then fails on.

use std::collections::HashSet;
use std::sync::LazyLock;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::podling::{
    AFFINITIES, Amounts, ContainerPort, HEALTH_STATUSES, NODE, Node, POD_STATUSES, PROBE_TYPES, PROTOCOLS, Pod, Probe,
    Process, RESTART_POLICIES, Registration, Resources, SERVICE, SERVICE_TYPES, Service, TASK_STATUSES, Task, loads,
};
use qd_model::{Quantity, Report, from_value_strict, show_cpu};
use qd_spec::RuleContext;
use regex::Regex;
use serde_json::Value;

qd_model::rules! {
    REQUIRED: Error "podling.required" "A field that the master needs is missing or blank.";
    TOO_LONG: Error "podling.too-long" "A text is longer than the PostgreSQL store holds.";
    REPEATED: Error "podling.repeated" "A container name, port name or host port occurs twice.";
    SPELLING: Error "podling.spelling" "A value is not one that Podling knows; it would be stored and then ignored.";
    IMAGE: Error "podling.image" "The image is not a well-formed reference, so pulling it fails.";
    PORT: Error "podling.port" "A port is outside 1 to 65535.";
    AMOUNT: Error "podling.amount" "An amount is negative, unreadable, or a limit that Docker refuses.";
    PROBE: Error "podling.probe" "A probe that hangs its task, or that can never pass.";
    DROPPED: Warning "podling.dropped" "The master drops the field, or no worker acts on it.";
    NEVER_READY: Warning "podling.never-ready" "A readiness probe keeps a pod out of every service.";
    LIVENESS: Warning "podling.liveness" "A liveness probe stops and restarts nothing.";
    LOW_LIMIT: Warning "podling.low-limit" "A limit is below its request.";
    UNPLACEABLE: Warning "podling.unplaceable" "No node qualifies, so the work would stay pending for good.";
    NODE_REFUSES: Warning "podling.node-refuses" "A qualifying node has the host port in use, or fewer cores than the CPU limit.";
    PUBLISHED: Warning "podling.published" "A container port is published on all of the node's interfaces.";
    NAME_TAKEN: Warning "podling.name-taken" "Another service has the name, or another node the address.";
    CLEARED: Warning "podling.cleared" "An update empties a service's selector or ports.";
    IDLE_NODE: Warning "podling.idle-node" "A node under 1 core or 1 GiB never gets work.";
}

struct Check<'a> {
    context: &'a RuleContext<'a>,
    report: &'a mut Report,
    host_ports: HashSet<(i64, bool)>,
    /// The nodes that the work could go to.
    candidates: Vec<&'a Node>,
}

fn at(keys: &str) -> FieldPath {
    FieldPath::of(keys)
}

pub(super) fn pod(document: &Value, context: &RuleContext, report: &mut Report) {
    // A field of the wrong type is the schema's to report.
    let Ok(pod) = from_value_strict::<Pod>(document) else { return };
    let mut check = Check::new(context, report);
    if document.has("podId") {
        check.spelling(at("status"), &pod.state.run.status, &POD_STATUSES);
        return check.length(at("reason"), &pod.state.reason);
    }
    check.required(at("name"), &pod.name, "Give the pod a name.");
    check.length(at("namespace"), &pod.namespace);
    check.restarts(&pod.restart_policy);
    check.dropped(document, &["nodeId", "status"]);
    check.place(at("containers"), Some(pod.requests()));
    if pod.containers.is_empty() {
        check.report.add(REQUIRED, at("containers"), "A pod needs at least one container.");
    }
    let mut names = HashSet::new();
    for (index, container) in pod.containers.iter().enumerate() {
        let path = at("containers").index(index);
        check.required(path.field("name"), &container.name, "Give the container a name.");
        if !container.name.is_empty() && !names.insert(&container.name) {
            check.report.add(
                REPEATED,
                path.field("name"),
                format!("Another container is already named {}.", container.name),
            );
        }
        check.process(&path, &container.process, false);
        check.resources(&path.field("resources"), container.resources);
        let unused = [
            ("command", container.command.is_empty()),
            ("args", container.args.is_empty()),
            ("workingDir", container.working_dir.is_empty()),
        ];
        for (field, _) in unused.into_iter().filter(|(_, is_empty)| !is_empty) {
            check.report.add(
                DROPPED,
                path.field(field),
                format!("Podling never passes {field} on, so the image's own applies."),
            );
        }
    }
}

pub(super) fn task(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(task) = from_value_strict::<Task>(document) else { return };
    let mut check = Check::new(context, report);
    if document.has("taskId") {
        check.spelling(at("status"), &task.state.run.status, &TASK_STATUSES);
        return check.spelling(at("healthStatus"), &task.state.health_status, &HEALTH_STATUSES);
    }
    check.required(at("name"), &task.name, "Give the task a name.");
    check.restarts(&task.restart_policy);
    check.dropped(document, &["nodeId", "status", "resources"]);
    check.place(at("name"), None);
    check.process(&FieldPath::root(), &task.process, true);
}

pub(super) fn service(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(service) = from_value_strict::<Service>(document) else { return };
    let (mut check, is_new) = (Check::new(context, report), !document.has("serviceId"));
    check.required(at("name"), &service.name, "Give the service a name.");
    check.length(at("namespace"), &service.namespace);
    if is_new {
        check.spelling(at("type"), &service.r#type, &SERVICE_TYPES);
    }
    check.spelling(at("sessionAffinity"), &service.session_affinity, &AFFINITIES);
    for (field, is_empty, needed, cleared) in [
        (
            "selector",
            service.selector.is_empty(),
            "Choose the labels of the pods to serve.",
            "With no selector the endpoints freeze, deleted pods included.",
        ),
        (
            "ports",
            service.ports.is_empty(),
            "A service needs at least one port.",
            "This leaves the service with no ports.",
        ),
    ] {
        if is_empty {
            check.report.add(if is_new { REQUIRED } else { CLEARED }, at(field), if is_new { needed } else { cleared });
        }
    }
    let mut names = HashSet::new();
    for (index, port) in service.ports.iter().enumerate() {
        let path = at("ports").index(index);
        check.port(path.field("port"), port.port, 1);
        check.port(path.field("targetPort"), port.target_port, 0);
        check.port(path.field("nodePort"), port.node_port, 0);
        check.spelling(path.field("protocol"), &port.protocol, &PROTOCOLS);
        if !port.name.is_empty() && !names.insert(&port.name) {
            check.report.add(REPEATED, path.field("name"), format!("Another port is already named {}.", port.name));
        }
    }
    let namespace = if service.namespace.is_empty() { "default" } else { &service.namespace };
    if is_new && context.stored.find(SERVICE, namespace, &service.name).is_some() {
        report.add(
            NAME_TAKEN,
            at("name"),
            format!("{namespace} already has a service of this name. This makes a second one."),
        );
    }
}

pub(super) fn node(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(node) = from_value_strict::<Registration>(document) else { return };
    let mut check = Check::new(context, report);
    check.required(at("hostname"), &node.hostname, "Give the worker's host name.");
    check.port(at("port"), node.port, 1);
    let mut amount = |field, text: &str| match text.trim().parse::<Quantity>() {
        Ok(amount) if amount > Quantity::ZERO => Some(amount),
        other => {
            report.add(
                AMOUNT,
                at(field),
                other.map_or_else(|error| format!("{error}."), |_| "This must be above 0.".to_owned()),
            );
            None
        }
    };
    if let (Some(cpu), Some(memory)) = (amount("cpu", &node.cpu), amount("memory", &node.memory))
        && (Amounts { cpu: cpu.millis(), memory: memory.units() }).slots() == 0
    {
        report.add(
            IDLE_NODE,
            at(if cpu.millis() < 1000 { "cpu" } else { "memory" }),
            "A node under 1 core or 1Gi (1G is under) never gets work.",
        );
    }
    if context
        .stored
        .legacy_summaries::<Node>(NODE)
        .any(|(_, own)| (&own.hostname, own.port) == (&node.hostname, node.port))
    {
        report.add(NAME_TAKEN, at("hostname"), "A node has this address already. This makes a second one.");
    }
}

impl<'a> Check<'a> {
    fn new(context: &'a RuleContext<'a>, report: &'a mut Report) -> Self {
        Self { context, report, host_ports: HashSet::new(), candidates: Vec::new() }
    }

    fn required(&mut self, path: FieldPath, text: &str, message: &str) {
        if text.trim().is_empty() {
            self.report.add(REQUIRED, path, message);
        } else {
            self.length(path, text);
        }
    }

    fn length(&mut self, path: FieldPath, text: &str) {
        if text.chars().count() > 255 {
            self.report.add(
                TOO_LONG,
                path,
                "Keep this to 255 characters, which is all that a master on PostgreSQL stores.",
            );
        }
    }

    fn spelling(&mut self, path: FieldPath, text: &str, known: &[&str]) {
        if !text.is_empty() && !known.contains(&text) {
            let message = format!("Podling would store `{text}` and not know it. Use one of {}.", known.join(", "));
            let finding = self.report.add(SPELLING, path.clone(), message);
            if let Some(meant) = known.iter().find(|word| word.eq_ignore_ascii_case(text)) {
                finding.with_fix(format!("Use {meant}"), [Edit::set(path, *meant)]);
            }
        }
    }

    /// `lowest` is 0 where the port may be left out.
    fn port(&mut self, path: FieldPath, port: i64, lowest: i64) {
        if !(lowest..=65_535).contains(&port) {
            self.report.add(PORT, path, "Give a port from 1 to 65535.");
        }
    }

    fn restarts(&mut self, policy: &str) {
        self.spelling(at("restartPolicy"), policy, &RESTART_POLICIES);
        if matches!(policy, "Always" | "OnFailure") {
            self.report.add(DROPPED, at("restartPolicy"), "Podling restarts nothing, whatever the policy.");
        }
    }

    fn dropped(&mut self, document: &Value, fields: &[&str]) {
        for field in fields.iter().filter(|field| document.has(field)) {
            self.report
                .add(DROPPED, at(field), format!("The master drops {field} here."))
                .with_fix("Remove it", [Edit::Remove { path: at(field) }]);
        }
    }

    fn place(&mut self, path: FieldPath, requests: Option<Amounts>) {
        let nodes = self.context.stored.legacy_summaries::<Node>(NODE).map(|(_, node)| node);
        self.candidates = nodes.filter(|node| node.obstacle(requests).is_none()).collect();
        if self.candidates.is_empty() && self.context.stored.is_complete(NODE) {
            self.report.add(
                UNPLACEABLE,
                path,
                "No node qualifies. Podling tries only once, so this would stay pending for good.",
            );
        }
    }

    fn process(&mut self, path: &FieldPath, process: &Process, is_task: bool) {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            let part = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*";
            let pattern = format!(
                r"^([A-Za-z0-9.-]+(:[0-9]+)?/)?{part}(/{part})*(:[A-Za-z0-9_][A-Za-z0-9_.-]*)?(@[a-z0-9]+:[0-9a-f]{{32,}})?$"
            );
            Regex::new(&pattern).expect("the pattern is valid")
        });
        self.required(path.field("image"), &process.image, "Name the image to run.");
        if !process.image.trim().is_empty() && !REFERENCE.is_match(&process.image) {
            self.report.add(
                IMAGE,
                path.field("image"),
                "Write the image like nginx:1.27 or example.com/team/app:2, in lower case.",
            );
        }
        if process.env.contains_key("") {
            self.report.add(REQUIRED, path.field("env").key(""), "A variable needs a name.");
        }
        for (index, port) in process.ports.iter().enumerate() {
            self.container_port(&path.field("ports").index(index), port);
        }
        if let Some(probe) = &process.liveness_probe {
            self.probe(&path.field("livenessProbe"), probe, is_task);
            let message =
                "A failing liveness probe stops and restarts nothing, and one that never passes goes unnoticed.";
            self.report.add(LIVENESS, path.field("livenessProbe"), message);
        }
        if let Some(probe) = &process.readiness_probe {
            let path = path.field("readinessProbe");
            self.probe(&path, probe, is_task);
            if !is_task {
                let message =
                    "Podling never runs a pod's readiness probe, so the pod would never be ready in any service.";
                self.report
                    .add(NEVER_READY, path.clone(), message)
                    .with_fix("Remove the probe", [Edit::Remove { path }]);
            }
        }
    }

    fn container_port(&mut self, path: &FieldPath, port: &ContainerPort) {
        self.port(path.field("containerPort"), port.container_port, 1);
        self.port(path.field("hostPort"), port.host_port, 0);
        self.spelling(path.field("protocol"), &port.protocol, &PROTOCOLS);
        let (path, loads) = (path.field("hostPort"), loads(self.context.stored));
        let is_taken =
            |node: &&&Node| loads.get(&*node.node_id).is_some_and(|load| load.host_ports.contains(&port.on_host()));
        if port.host_port == 0 {
            self.report.add(
                PUBLISHED,
                path,
                "This is published on all of the node's interfaces, on a random port that Podling never reports.",
            );
        } else if !self.host_ports.insert(port.on_host()) {
            self.report.add(REPEATED, path, format!("Host port {} is used twice.", port.host_port));
        } else if let Some(node) = self.candidates.iter().find(is_taken) {
            self.report.add(
                NODE_REFUSES,
                path,
                format!(
                    "Host port {} is in use on {}, and this fails if it lands there.",
                    port.host_port,
                    node.address()
                ),
            );
        } else {
            self.report.add(PUBLISHED, path, "This is published on all of the node's interfaces.");
        }
    }

    fn probe(&mut self, path: &FieldPath, probe: &Probe, is_task: bool) {
        if probe.r#type.is_empty() {
            self.report.add(REQUIRED, path.field("type"), "With no type, the probe never runs.");
        }
        self.spelling(path.field("type"), &probe.r#type, &PROBE_TYPES);
        let (kind, url) = (&*probe.r#type, &probe.http_path);
        let bad_path = !url.starts_with('/') || url.contains("..") || url.contains(char::is_control);
        let lowest_port = i64::from(kind == "http" || kind == "tcp");
        let bad_command = probe.command.is_empty() || probe.command.iter().any(|word| word.contains('\0'));
        let outcome =
            if is_task { "The task would hang, or the probe never pass" } else { "The probe would never pass" };
        for (field, is_wrong, advice) in [
            ("httpPath", kind == "http" && bad_path, "Give a path that starts with / and holds no `..`"),
            ("port", !(lowest_port..=65_535).contains(&probe.port), "Give a port from 1 to 65535"),
            ("command", kind == "exec" && bad_command, "Give a command to run"),
        ] {
            if is_wrong {
                self.report.add(PROBE, path.field(field), format!("{advice}. {outcome}, with no error."));
            }
        }
        for (field, number) in [
            ("initialDelaySeconds", probe.initial_delay_seconds),
            ("periodSeconds", probe.period_seconds),
            ("timeoutSeconds", probe.timeout_seconds),
            ("successThreshold", probe.success_threshold),
            ("failureThreshold", probe.failure_threshold),
        ] {
            if number < 0 {
                self.report.add(PROBE, path.field(field), "This cannot be negative.");
            }
        }
    }

    fn resources(&mut self, path: &FieldPath, Resources { requests, limits }: Resources) {
        for (name, request, limit, least, shown) in
            [("cpu", requests.cpu, limits.cpu, 10, "10m"), ("memory", requests.memory, limits.memory, 6 << 20, "6Mi")]
        {
            let at_limit = path.field("limits").field(name);
            if request < 0 {
                self.report.add(AMOUNT, path.field("requests").field(name), "A request cannot be negative.");
            }
            if limit != 0 && limit < least {
                self.report.add(AMOUNT, at_limit, format!("A limit must be at least {shown}."));
            } else if limit != 0 && limit < request {
                self.report.add(LOW_LIMIT, at_limit, "The limit is below the request.");
            }
        }
        if let Some(node) = self.candidates.iter().find(|node| limits.cpu > node.resources.capacity.cpu) {
            let cores = show_cpu(node.resources.capacity.cpu);
            let message = format!(
                "{} registered {cores} cores. Docker refuses a limit above what the host really has.",
                node.address()
            );
            self.report.add(NODE_REFUSES, path.field("limits.cpu"), message);
        }
    }
}
