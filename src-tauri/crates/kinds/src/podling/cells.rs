//! Rows and detail panes of Podling's kinds.

use std::collections::HashMap;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::podling::{
    Amounts, Container, ContainerPort, ENDPOINTS, Endpoints, Load, NODE, Node, POD, POD_IP, Pod, Process, Run, Service,
    Strings, TASK, Task, loads,
};
use qd_model::{
    Cell, Column, Entry, Health, Key, Row, Snapshot, Time, from_value, from_value_strict, show_bytes, show_cpu,
};
use qd_spec::detail::{Card, Detail};
use serde_json::Value;

/// A word that we do not know is shown as it is.
fn status(word: &str) -> Cell {
    let health = match word {
        "running" | "online" | "healthy" => Health::Healthy,
        "pending" | "scheduled" | "waiting" => Health::Working,
        "failed" | "offline" | "unhealthy" => Health::Failing,
        "succeeded" | "completed" | "terminated" => Health::Neutral,
        _ => Health::Warning,
    };
    Cell::status(health, if word.is_empty() { "(none)" } else { word })
}

fn time(text: &str) -> Cell {
    // The year 1 stands for never.
    Cell::time(from_value::<Time>(Value::from(text).at("")).0.filter(|seconds| *seconds > 0))
}

fn pairs(map: &Strings) -> impl Iterator<Item = String> {
    map.iter().map(|(key, value)| format!("{key}={value}"))
}

/// The row of an object that does not fit its model says so, in a table of any width.
fn row<T: serde::de::DeserializeOwned + Default>(object: &Value, cells: impl Fn(&T) -> Row) -> Row {
    from_value_strict(object).map_or_else(
        |why| {
            let mut blank = vec![Cell::Empty; cells(&T::default()).cells.len()];
            blank[0] = Cell::status(Health::Failing, "Unreadable");
            Row::new(blank).with_problem(Some(why))
        },
        |model| cells(&model),
    )
}

fn joined<T: 'static>(entries: &[Arc<Entry>], cells: impl Fn(&Entry, &T) -> Row) -> Vec<Row> {
    let each = entries.iter().map(|entry| match entry.legacy_summary() {
        Some(model) if entry.row.status() != Some("Unreadable") => cells(entry, model),
        _ => entry.row.clone(),
    });
    each.collect()
}

/// Addresses by node id; `None` while the nodes are not known.
type Hosts<'a> = Option<HashMap<&'a str, String>>;

fn hosts(snapshot: &Snapshot) -> Hosts<'_> {
    let all = snapshot.legacy_summaries::<Node>(NODE).map(|(_, node)| (&*node.node_id, node.address()));
    snapshot.is_complete(NODE).then(|| all.collect())
}

fn host(id: &str, hosts: &Hosts) -> Cell {
    match hosts.as_ref().map(|hosts| hosts.get(id)) {
        Some(Some(address)) => Cell::link(address, NODE, id.into()),
        Some(None) if !id.is_empty() => Cell::text(format!("{id} (gone)")),
        _ => Cell::text(id),
    }
}

/// The status, and what is wrong if anything is.
fn run_status(run: &Run, said: [&str; 2]) -> (Cell, Option<String>) {
    if run.is_unplaced() {
        let why = if run.scheduling_error.is_empty() { "no node qualified" } else { &run.scheduling_error };
        return (
            Cell::status(Health::Failing, "unplaced"),
            Some(format!("Unplaced: {why}. Podling never tries again.")),
        );
    }
    let said = Some(Cell::joined(said).as_text().into_owned()).filter(|said| !said.is_empty());
    match &*run.status {
        "scheduled" if said.is_some() => (Cell::status(Health::Warning, "scheduled"), said),
        "failed" => (status("failed"), said),
        word => (status(word), None),
    }
}

pub(super) fn pod_columns() -> Vec<Column> {
    let shown = [
        Column::text("Status"),
        Column::number("Ready"),
        Column::number("Restarts"),
        Column::text("Node"),
        Column::text("IP"),
    ];
    shown.into_iter().chain([Column::text("Requests"), Column::wide("ID").optional()]).collect()
}

fn pod_cells(pod: &Pod, hosts: &Hosts) -> Row {
    let (word, problem) = run_status(&pod.state.run, [&pod.state.reason, &pod.state.message]);
    let running = pod.containers.iter().filter(|container| container.state.status == "running");
    let ready = running
        .filter(|container| container.process.readiness_probe.is_none() || container.state.health_status == "healthy");
    Row::new([
        word,
        Cell::Ratio(ready.count() as i64, pod.containers.len() as i64),
        Cell::Number(pod.containers.iter().fold(0, |sum, container| sum.saturating_add(container.state.restart_count))),
        host(&pod.state.run.node_id, hosts),
        Cell::joined(pod.annotations.get(POD_IP)),
        amounts(pod.requests()),
        Cell::text(&*pod.state.pod_id),
    ])
    .with_problem(problem)
}

fn amounts(Amounts { cpu, memory }: Amounts) -> Cell {
    Cell::joined(
        [(cpu != 0).then(|| format!("{} CPU", show_cpu(cpu))), (memory != 0).then(|| show_bytes(memory))]
            .into_iter()
            .flatten(),
    )
}

pub(super) fn pod_row(object: &Value) -> Row {
    row(object, |pod| pod_cells(pod, &None))
}

pub(super) fn pod_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let hosts = hosts(snapshot);
    joined(entries, |_, pod| pod_cells(pod, &hosts))
}

pub(super) fn pod_detail(_: &Value, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
    let Some(pod) = entry.legacy_summary::<Pod>() else { return };
    let own = [("Reason", Cell::text(&*pod.state.reason)), ("Message", Cell::text(&*pod.state.message))];
    let cards = pod.containers.iter().map(|Container { name, process, resources, state, .. }| {
        let own = [
            ("Requests", amounts(resources.requests)),
            ("Limits", amounts(resources.limits)),
            ("Health", Cell::text(&*state.health_status)),
            ("Exit code", Cell::number(state.exit_code)),
            ("Error", Cell::text(&*state.error)),
        ];
        Card::new(name, status(&state.status), process_facts(process).into_iter().chain(own))
    });
    detail
        .summary(run_facts(&pod.state.run).into_iter().chain(own))
        .cards("Containers", cards)
        .chips("Annotations", pairs(&pod.annotations));
}

fn run_facts(run: &Run) -> [(&'static str, Cell); 2] {
    [("Started", time(&run.started_at)), ("Finished", time(&run.finished_at))]
}

fn process_facts(process: &Process) -> [(&'static str, Cell); 3] {
    let port = |port: &ContainerPort| match port.host_port {
        0 => port.container_port.to_string(),
        on_host => format!("{on_host} → {}", port.container_port),
    };
    [
        ("Image", Cell::text(&*process.image)),
        ("Ports", Cell::joined(process.ports.iter().map(port))),
        ("Environment", Cell::joined(process.env.keys())),
    ]
}

pub(super) fn task_columns() -> Vec<Column> {
    vec![
        Column::text("Status"),
        Column::wide("Image"),
        Column::text("Node"),
        Column::text("Health"),
        Column::wide("ID").optional(),
    ]
}

fn task_cells(Task { process, state, .. }: &Task, hosts: &Hosts) -> Row {
    let (word, problem) = run_status(&state.run, [&state.error, ""]);
    let texts = [&process.image, &state.health_status, &state.task_id].map(|text| Cell::text(&**text));
    let [image, health, id] = texts;
    Row::new([word, image, host(&state.run.node_id, hosts), health, id]).with_problem(problem)
}

pub(super) fn task_row(object: &Value) -> Row {
    row(object, |task| task_cells(task, &None))
}

pub(super) fn task_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let hosts = hosts(snapshot);
    joined(entries, |_, task| task_cells(task, &hosts))
}

pub(super) fn task_detail(_: &Value, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
    let Some(Task { process, state, .. }) = entry.legacy_summary() else { return };
    let [_, ports, environment] = process_facts(process);
    detail.summary(run_facts(&state.run)).summary([
        ports,
        environment,
        ("Container", Cell::text(&*state.container_id)),
    ]);
}

pub(super) fn service_columns() -> Vec<Column> {
    let shown = [
        Column::text("Endpoints"),
        Column::text("Type"),
        Column::text("Cluster IP"),
        Column::text("Ports"),
        Column::wide("Selector"),
    ];
    shown.into_iter().chain([Column::wide("ID").optional()]).collect()
}

fn readiness(endpoints: &Endpoints) -> Cell {
    match (endpoints.addresses().filter(|(_, ready)| *ready).count(), endpoints.addresses().count()) {
        (_, 0) => Cell::status(Health::Warning, "None"),
        (ready, all) => {
            Cell::status(if ready == all { Health::Healthy } else { Health::Warning }, format!("{ready}/{all} ready"))
        }
    }
}

fn service_cells(service: &Service, endpoints: Option<&Endpoints>) -> Row {
    Row::new([
        endpoints.map_or(Cell::Empty, readiness),
        Cell::text(&*service.r#type),
        Cell::text(&*service.state.cluster_ip),
        Cell::joined(
            service.ports.iter().map(|port| format!("{} → {}/{}", port.port, port.target_port, port.protocol)),
        ),
        Cell::joined(pairs(&service.selector)),
        Cell::text(&*service.state.service_id),
    ])
}

pub(super) fn service_row(object: &Value) -> Row {
    row(object, |service| service_cells(service, None))
}

pub(super) fn service_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let endpoints: HashMap<_, _> =
        snapshot.legacy_summaries(ENDPOINTS).map(|(entry, endpoints)| (&entry.key, endpoints)).collect();
    joined(entries, |entry, service| service_cells(service, endpoints.get(&entry.key).copied()))
}

pub(super) fn service_detail(_: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(service) = entry.legacy_summary::<Service>() else { return };
    let own = snapshot.legacy_summaries::<Endpoints>(ENDPOINTS).filter(|(endpoints, _)| endpoints.key == entry.key);
    let addresses = own.flat_map(|(_, endpoints)| endpoints.addresses()).map(|(address, ready)| {
        let pod = snapshot.entries(POD).iter().find(|pod| *pod.key == address.pod_id);
        [
            pod.map_or(Cell::text(&*address.pod_id), |pod| Cell::link(&*pod.meta.name, POD, pod.key.clone())),
            Cell::text(&*address.ip),
            if ready { Cell::status(Health::Healthy, "Ready") } else { Cell::status(Health::Warning, "Not ready") },
        ]
    });
    let ports = service.ports.iter().map(|port| {
        [Cell::text(&*port.name), Cell::Number(port.port), Cell::Number(port.target_port), Cell::text(&*port.protocol)]
    });
    let frozen = if service.selector.is_empty() {
        "With no selector, the endpoints stay as they last were, deleted pods included."
    } else {
        ""
    };
    detail
        .notice(Health::Warning, frozen)
        .summary([("Affinity", Cell::text(&*service.session_affinity))])
        .table("Ports", ["Name", "Port", "Target", "Protocol"], ports)
        .table("Endpoints", ["Pod", "IP", "Status"], addresses);
}

pub(super) fn endpoints_columns() -> Vec<Column> {
    vec![Column::text("Status"), Column::wide("Addresses"), Column::text("Ports"), Column::number("Computed")]
}

pub(super) fn endpoints_row(object: &Value) -> Row {
    row(object, |endpoints: &Endpoints| {
        let ports = endpoints.subsets.iter().flat_map(|subset| &subset.ports).map(|port| port.port.to_string());
        let addresses = endpoints.addresses().map(|(address, _)| &address.ip);
        Row::new([readiness(endpoints), Cell::joined(addresses), Cell::joined(ports), time(object.text("updatedAt"))])
    })
}

pub(super) fn node_columns() -> Vec<Column> {
    let shown = [
        Column::text("Status"),
        Column::number("Port"),
        Column::text("CPU"),
        Column::text("Memory"),
        Column::number("Pods"),
        Column::number("Tasks"),
    ];
    shown.into_iter().chain([Column::text("Heartbeat"), Column::wide("ID").optional()]).collect()
}

fn usage(node: &Node, used: Amounts) -> [Cell; 2] {
    let all = node.resources.allocatable;
    [
        Cell::bar(used.cpu, all.cpu, format!("{} / {}", show_cpu(used.cpu), show_cpu(all.cpu))),
        Cell::bar(used.memory, all.memory, format!("{} / {}", show_bytes(used.memory), show_bytes(all.memory))),
    ]
}

fn node_cells(node: &Node, load: &Load) -> Row {
    let ([cpu, memory], all) = (usage(node, load.requested), node.resources.allocatable);
    let overcommitted = load.requested.cpu > all.cpu.max(0) || load.requested.memory > all.memory.max(0);
    let problem = node.obstacle(None).or_else(|| overcommitted.then(|| "Its pods request more than it has".to_owned()));
    let [port, pods, tasks] = [node.port, load.pods, load.tasks].map(Cell::Number);
    let row = Row::new([
        status(&node.status),
        port,
        cpu,
        memory,
        pods,
        tasks,
        time(&node.last_heartbeat),
        Cell::text(&*node.node_id),
    ]);
    Row { health: if problem.is_some() { row.health.min(Health::Warning) } else { row.health }, ..row }
        .with_problem(problem)
}

pub(super) fn node_row(object: &Value) -> Row {
    row(object, |node| node_cells(node, &Load::default()))
}

pub(super) fn node_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let (loads, idle) = (loads(snapshot), Load::default());
    joined(entries, |entry, node| node_cells(node, loads.get(&*entry.key).unwrap_or(&idle)))
}

pub(super) fn node_detail(_: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(node) = entry.legacy_summary::<Node>() else { return };
    let pods = snapshot.legacy_summaries::<Pod>(POD).map(|(entry, pod)| (POD, entry, &pod.state.run));
    let work = pods.chain(snapshot.legacy_summaries::<Task>(TASK).map(|(entry, task)| (TASK, entry, &task.state.run)));
    let here = work.filter(|(.., run)| run.node_id == node.node_id).map(|(kind, entry, run)| {
        [
            Cell::link(&*entry.meta.name, kind, Key::clone(&entry.key)),
            Cell::text(if kind == POD { "Pod" } else { "Task" }),
            status(&run.status),
        ]
    });
    detail.table("Work", ["Name", "Kind", "Status"], here);
}
