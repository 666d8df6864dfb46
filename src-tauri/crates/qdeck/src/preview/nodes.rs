//! `qdeck preview nodes`

use std::path::PathBuf;

use qd_connect::Result;
use qd_model::{NoteLevel, Snapshot};
use qd_policy::admission::Admitter;
use qd_scheduler::nodes::{self, NodeFit, NodePreview, NodeRanking, NodeVerdict, Preemption, Victim};
use serde_json::{Value, json};

use crate::{output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders with the nodes, the pods on them and what is to be placed; `-` reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rendering: render::Options,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let mut objects = arguments.rendering.objects(&arguments.paths)?;
    let snapshot = Snapshot::of(&objects);
    objects.retain(nodes::awaits_placement);
    let previews = nodes::preview(&snapshot, &objects, &mut Admitter::new(&snapshot, false).previewing(&objects));
    if json {
        return output::json(&previews.iter().map(row).collect::<Vec<_>>());
    }
    if previews.is_empty() {
        return say("The files hold no workload, and no pod without a node.");
    }
    previews.into_iter().try_for_each(|preview| print(&preview.shortened()))
}

fn row(preview: &NodePreview) -> Value {
    let first = &preview.first;
    let scores = |node: &NodeVerdict| first.plugins.iter().cloned().zip(node.scores.iter().copied()).collect::<Value>();
    let scored = first.nodes.iter().filter(|node| !node.scores.is_empty());
    let refused = first.nodes.iter().filter(|node| node.fit == NodeFit::Refused);
    let last = preview.stuck.as_ref().unwrap_or(first);
    let victims = &preview.preemption.victims;
    let first_victims = &victims[..preview.first_victims as usize];
    let mut row = json!({
        "kind": preview.kind,
        "namespace": preview.namespace,
        "name": preview.name,
        "feasible": first.names(NodeFit::Fits),
        "best": first.names(NodeFit::Best),
        "reasons": refused.map(|node| (&node.name, node.reasons.clone())).collect::<Value>(),
        "replicas": preview.replicas,
        "pending": preview.pending,
        "refused": preview.refused,
        "refusedBy": preview.refusal.as_ref().map(|refusal| refusal.plugin),
        "preempts": first_victims.first().map(|it| json!({"node": it.node, "victims": first_victims.iter().map(name).collect::<Value>()})),
        "evictions": victims.iter().map(eviction).collect::<Value>(),
        "headline": preview.headline,
        "placement": preview.by_node.iter().filter(|it| it.previewed > 0).map(|it| (&it.name, it.previewed)).collect::<Value>(),
        "remedies": last.remedies,
        "warnings": preview.notes.iter().filter(|note| note.level < NoteLevel::Info).map(|note| &*note.text).collect::<Value>(),
    });
    if let Some(note) = &preview.other_scheduler {
        row["otherScheduler"] = json!(note.text);
    }
    if let Some(summary) = &first.summary {
        row["summary"] = json!(summary);
    }
    if first.fitting_count > 1 {
        row["scores"] = scored.map(|node| (&node.name, scores(node))).collect();
    }
    row
}

fn name(victim: &Victim) -> String {
    format!("{}/{}", victim.namespace, victim.name)
}

fn eviction(victim: &Victim) -> Value {
    let Victim { node, fate, to, violates, .. } = victim;
    json!({"pod": name(victim), "node": node, "fate": fate, "to": to, "violates": violates})
}

fn print_victims(Preemption { victims, unlisted, .. }: &Preemption) -> Result<()> {
    let line = |victim: &Victim| {
        let then = victim.to.as_ref().map_or_else(|| victim.reason.clone(), |node| format!("Starts again on {node}."));
        vec![name(victim), victim.priority.to_string(), victim.node.clone(), victim.violates.join(", "), then]
    };
    output::table(&["evicted", "priority", "node", "violates", "then"], victims.iter().map(line))?;
    if *unlisted > 0 { say(&format!("{unlisted} more not listed.")) } else { Ok(()) }
}

fn print(preview: &NodePreview) -> Result<()> {
    say(&format!("{} {}/{}: {}", preview.kind, preview.namespace, preview.name, preview.headline))?;
    if preview.kind != "Pod" && !preview.by_node.is_empty() {
        let shares =
            preview.by_node.iter().map(|it| vec![it.name.clone(), it.now.to_string(), it.previewed.to_string()]);
        output::table(&["node", "now", "previewed"], shares)?;
    }
    if !preview.preemption.victims.is_empty() {
        print_victims(&preview.preemption)?;
    }
    [&preview.first].into_iter().chain(&preview.stuck).try_for_each(print_ranking)?;
    for note in &preview.notes {
        say(&format!("{}: {}", if note.level < NoteLevel::Info { "warning" } else { "note" }, note.text))?;
    }
    say("")
}

fn print_ranking(ranking: &NodeRanking) -> Result<()> {
    say(&format!("{} fits {} of {} nodes.", ranking.subject, ranking.fitting_count, ranking.node_count))?;
    let line = |node: &NodeVerdict| {
        let score = if node.scores.is_empty() { String::new() } else { node.total.to_string() };
        vec![node.name.clone(), format!("{:?}", node.fit).to_lowercase(), score, node.reasons.join("; ")]
    };
    output::table(&["node", "verdict", "score", "reason"], ranking.nodes.iter().map(line))?;
    ranking.remedies.iter().try_for_each(|remedy| say(remedy))
}

fn say(line: &str) -> Result<()> {
    output::bytes(format!("{}\n", output::sanitize(line)).as_bytes())
}
