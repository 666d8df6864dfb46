//! Podling's rules, and the checks that several kinds share: what the master refuses without naming the field, and
//! what it accepts and then fails on.

use std::collections::HashSet;
use std::sync::LazyLock;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::podling::{Amounts, ContainerPort, HostPort, NODE, Node, Probe, Process, loads};
use qd_spec::RuleContext;
use regex::Regex;
use serde_json::Value;

use super::enums::{PROBE_TYPES, PROTOCOLS, RESTART_POLICIES};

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

/// The state of checking one document.
pub(super) struct Check<'a> {
    context: &'a RuleContext<'a>,
    pub report: &'a mut Report,
    /// The host ports of the containers checked so far.
    host_ports: HashSet<HostPort>,
    /// The nodes that the work could go to.
    pub candidates: Vec<&'a Node>,
}

impl<'a> Check<'a> {
    pub fn new(context: &'a RuleContext<'a>, report: &'a mut Report) -> Self {
        Self { context, report, host_ports: HashSet::new(), candidates: Vec::new() }
    }

    pub fn required(&mut self, path: FieldPath, text: &str, message: &str) {
        if text.trim().is_empty() {
            self.report.add(REQUIRED, path, message);
        } else {
            self.length(path, text);
        }
    }

    pub fn length(&mut self, path: FieldPath, text: &str) {
        if text.chars().count() > 255 {
            self.report.add(
                TOO_LONG,
                path,
                "Keep this to 255 characters, which is all that a master on PostgreSQL stores.",
            );
        }
    }

    pub fn spelling(&mut self, path: FieldPath, text: &str, known: &[&str]) {
        if !text.is_empty() && !known.contains(&text) {
            let message = format!("Podling would store `{text}` and not know it. Use one of {}.", known.join(", "));
            let finding = self.report.add(SPELLING, path.clone(), message);
            if let Some(meant) = known.iter().find(|word| word.eq_ignore_ascii_case(text)) {
                finding.with_fix(format!("Use {meant}"), [Edit::set(path, *meant)]);
            }
        }
    }

    /// `lowest` is 0 where the port may be left out.
    pub fn port(&mut self, path: FieldPath, port: i64, lowest: i64) {
        if !(lowest..=65_535).contains(&port) {
            self.report.add(PORT, path, "Give a port from 1 to 65535.");
        }
    }

    pub fn restarts(&mut self, policy: &str) {
        self.spelling(FieldPath::of("restartPolicy"), policy, &RESTART_POLICIES);
        if matches!(policy, "Always" | "OnFailure") {
            self.report.add(DROPPED, FieldPath::of("restartPolicy"), "Podling restarts nothing, whatever the policy.");
        }
    }

    pub fn dropped(&mut self, document: &Value, fields: &[&str]) {
        for field in fields.iter().filter(|field| document.has(field)) {
            self.report
                .add(DROPPED, FieldPath::of(field), format!("The master drops {field} here."))
                .with_fix("Remove it", [Edit::Remove { path: FieldPath::of(field) }]);
        }
    }

    pub fn place(&mut self, path: FieldPath, requests: Option<Amounts>) {
        let nodes = self.context.stored.seen_summaries::<Node>().map(|(_, node)| node);
        let mut is_whole = true;
        self.candidates =
            nodes.filter(|node| node.obstacle(requests).is_none()).collect().reporting(|_| is_whole = false);
        if self.candidates.is_empty() && is_whole && self.context.stored.serves(NODE) {
            self.report.add(
                UNPLACEABLE,
                path,
                "No node qualifies. Podling tries only once, so this would stay pending for good.",
            );
        }
    }

    pub fn process(&mut self, path: &FieldPath, process: Process, is_task: bool) {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            let part = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*";
            let pattern = format!(
                r"^([A-Za-z0-9.-]+(:[0-9]+)?/)?{part}(/{part})*(:[A-Za-z0-9_][A-Za-z0-9_.-]*)?(@[a-z0-9]+:[0-9a-f]{{32,}})?$"
            );
            Regex::new(&pattern).expect("the pattern is valid")
        });
        self.required(path.field("image"), process.image, "Name the image to run.");
        if !process.image.trim().is_empty() && !REFERENCE.is_match(process.image) {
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
        if let Some(probe) = process.liveness_probe {
            self.probe(&path.field("livenessProbe"), probe, is_task);
            let message =
                "A failing liveness probe stops and restarts nothing, and one that never passes goes unnoticed.";
            self.report.add(LIVENESS, path.field("livenessProbe"), message);
        }
        if let Some(probe) = process.readiness_probe {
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
        let path = path.field("hostPort");
        let Some(on_host) = port.on_host() else {
            let message =
                "This is published on all of the node's interfaces, on a random port that Podling never reports.";
            self.report.add(PUBLISHED, path, message);
            return;
        };
        let loads = loads(self.context.stored).unwrap_or_default();
        let is_taken = |node: &&&Node| loads.get(&*node.node_id).is_some_and(|load| load.host_ports.contains(&on_host));
        if !self.host_ports.insert(on_host) {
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
}
