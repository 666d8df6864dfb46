//! Disruption budgets that would let no pod be evicted, and so block every drain.

use qd_model::kubernetes::{
    AUTOSCALER, Autoscaler, BudgetSummary, CRON_JOB, DAEMON_SET, DISRUPTION_BUDGET, DisruptionBudget, JOB, POD,
};
use qd_model::wording::counted;
use qd_model::{Entry, Incomplete, Note, NoteLevel};

use super::edits::{Edit, Edits};
use super::graph::{Graph, name_of};
use super::sources::{self, Source, may_match};
use super::wording::{note, row};
use crate::{Consequence, Read};

/// Whether the edit can change what some budget of its namespace allows.
fn bears_on_budgets(edit: &Edit) -> bool {
    match edit.workloads() {
        // A drain leaves the pods of a DaemonSet where they are.
        _ if edit.kind() == DAEMON_SET => false,
        [Some(old), Some(new)] => old.pod_labels != new.pod_labels || old.replicas != new.replicas,
        [None, None] if edit.kind() == DISRUPTION_BUDGET => {
            let [old, new] = [&edit.before, &edit.after].map(|entry| {
                let budget = entry.as_ref()?.summary::<DisruptionBudget>()?;
                Some((&budget.selector, &budget.min_available, &budget.max_unavailable))
            });
            new.is_some() && old != new
        }
        [None, None] => edit.moves_pod(),
        _ => true,
    }
}

pub(super) fn reads(edit: &Edit) -> Vec<Read> {
    let own = [DISRUPTION_BUDGET, AUTOSCALER].map(|kind| Read::within(kind, edit.namespace()));
    if bears_on_budgets(edit) { sources::reads(edit.namespace()).chain(own).collect() } else { Vec::new() }
}

pub(super) fn consequences(edits: &Edits, before: &Graph, after: &Graph) -> Vec<Consequence> {
    let (mut found, mut judged) = (Vec::new(), Vec::new());
    let mut causes: Vec<_> = edits.all.iter().filter(|edit| bears_on_budgets(edit)).collect();
    causes.sort_by_key(|edit| edit.kind() != DISRUPTION_BUDGET);
    for edit in causes {
        let mut notes = Vec::new();
        let mut judge = || {
            for budget in &after.list(DISRUPTION_BUDGET, edit.namespace())?.entries {
                if is_touched(budget, edit) && !after.goes(budget) && !judged.contains(&name_of(budget)) {
                    notes.extend(blocking(budget, edit, edits, before, after)?);
                    notes.extend(overlapping(budget, &judged, edits, before, after)?);
                    judged.push(name_of(budget));
                }
            }
            Ok(())
        };
        let gap = judge().err().map(|gap| Note::unchecked("Whether a disruption budget would block drains", &gap));
        found.extend(notes.into_iter().chain(gap).map(|note| edit.says(note)));
    }
    found
}

fn is_touched(budget: &Entry, edit: &Edit) -> bool {
    if edit.kind() == DISRUPTION_BUDGET {
        return *budget.meta.name == *edit.name.2;
    }
    let selector = budget.summary::<DisruptionBudget>().and_then(|budget| budget.selector.as_ref());
    let labels = |entry| Entry::workload(entry).map_or(&entry.meta.labels, |workload| &workload.pod_labels);
    selector.is_some_and(|selector| edit.before.iter().chain(&edit.after).any(|it| may_match(selector, labels(it))))
}

/// The pods that the budget of this name counts. None where there is no such budget.
fn covered<'a>(graph: &Graph<'a>, edits: Option<&Edits>, budget: &Entry) -> Result<Vec<Source<'a>>, Incomplete> {
    let own = graph.find(name_of(budget))?.and_then(Entry::summary::<DisruptionBudget>);
    let Some(selector) = own.and_then(|own| own.selector.as_ref()) else { return Ok(Vec::new()) };
    let mut sources = sources::matching(graph, edits, (&budget.meta.namespace, selector), |_| false)?;
    sources.retain(|source| source.pods > 0);
    // A manifest often leaves its replicas to an autoscaler.
    let autoscalers = graph.snapshot.seen_covering(AUTOSCALER, &budget.meta.namespace);
    for source in &mut sources {
        let (kind, namespace, name) = name_of(source.head);
        let own = autoscalers
            .clone()
            .referring_to(kind, namespace, name)
            .whole()?
            .into_iter()
            .filter_map(Entry::summary::<Autoscaler>);
        source.pods = own.filter_map(|autoscaler| autoscaler.min_replicas).fold(source.pods, i64::max);
    }
    Ok(sources)
}

/// Why the budget allows no eviction even while all its pods are healthy, as the disruption controller works it out.
fn why_blocked(budget: &BudgetSummary, sources: &[Source]) -> Option<String> {
    if sources.iter().all(|source| source.head.kind == DAEMON_SET) {
        return None;
    }
    let count = |sources: &mut dyn Iterator<Item = &Source>| sources.fold(0_i64, |sum, it| sum.saturating_add(it.pods));
    let healthy = count(&mut sources.iter());
    let scaled = count(&mut sources.iter().filter(|it| it.head.kind != POD || it.head.meta.owner.is_some()));
    let (least, most) = (&*budget.min_available, &*budget.max_unavailable);
    let (field, limit) = match (least, most) {
        ("", "") => return Some("it sets neither `minAvailable` nor `maxUnavailable`".into()),
        (_, "") => ("minAvailable", least),
        _ => ("maxUnavailable", most),
    };
    let has_no_scale = scaled == 0 || sources.iter().any(|it| [JOB, CRON_JOB, DAEMON_SET].contains(&&*it.head.kind));
    if has_no_scale && (limit.ends_with('%') || !most.is_empty()) {
        return Some(format!("`{field}: {limit}` works only for pods whose controller has replicas"));
    }
    (budget.allowed_with(healthy, scaled) == 0)
        .then(|| format!("it has `{field}: {limit}` and covers {}", counted(healthy as usize, "pod")))
}

fn blocking(
    budget: &Entry,
    cause: &Edit,
    edits: &Edits,
    before: &Graph,
    after: &Graph,
) -> Result<Option<Note>, Incomplete> {
    let sources = covered(after, Some(edits), budget)?;
    let Some(why) = budget.summary::<DisruptionBudget>().and_then(|own| why_blocked(own, &sources)) else {
        return Ok(None);
    };
    let old = before.find(name_of(budget))?.and_then(Entry::summary::<DisruptionBudget>);
    if old.zip(Some(covered(before, None, budget)?)).is_some_and(|(old, sources)| why_blocked(old, &sources).is_some())
    {
        return Ok(None);
    }
    let text = format!("The budget `{}` would block every drain of its pods' nodes: {why}.", budget.meta.name);
    let is_own = cause.kind() == DISRUPTION_BUDGET;
    let rows: Vec<_> = if is_own { sources.iter().map(|it| row(it.head)).collect() } else { vec![row(budget)] };
    Ok(Some(note(NoteLevel::Warning, text, rows.into_iter())))
}

/// The other budgets that come to share pods with this one. `judged` have been compared with it already.
fn overlapping(
    budget: &Entry,
    judged: &[(&str, &str, &str)],
    edits: &Edits,
    before: &Graph,
    after: &Graph,
) -> Result<Vec<Note>, Incomplete> {
    let mut notes = Vec::new();
    for other in &after.list(DISRUPTION_BUDGET, &budget.meta.namespace)?.entries {
        if name_of(other) == name_of(budget) || judged.contains(&name_of(other)) || after.goes(other) {
            continue;
        }
        let mut sources = shared(after, Some(edits), [budget, other])?;
        if !sources.is_empty() {
            let old = shared(before, None, [budget, other])?;
            sources.retain(|source| !old.iter().any(|old| name_of(old.head) == name_of(source.head)));
        }
        if !sources.is_empty() {
            let (one, two) = (&budget.meta.name, &other.meta.name);
            let text = format!(
                "The budgets `{one}` and `{two}` would cover the same pods. The API server refuses to evict a pod that has two, which blocks every drain."
            );
            let rows: Vec<_> = [*other].into_iter().chain(sources.iter().map(|it| it.head)).map(row).collect();
            notes.push(note(NoteLevel::Warning, text, rows.into_iter()));
        }
    }
    Ok(notes)
}

fn shared<'a>(graph: &Graph<'a>, edits: Option<&Edits>, budgets: [&Entry; 2]) -> Result<Vec<Source<'a>>, Incomplete> {
    let mut both = qd_model::Selector::default();
    for budget in budgets {
        let own = graph.find(name_of(budget))?.and_then(Entry::summary::<DisruptionBudget>);
        let Some(selector) = own.and_then(|own| own.selector.as_ref()) else { return Ok(Vec::new()) };
        both.0.extend(selector.0.iter().cloned());
    }
    // Most pairs want different values of one label, which saves looking at any pod.
    let is_in = |term: &&qd_model::Requirement| term.operator == qd_model::Operator::In;
    let can_hold = |term: &qd_model::Requirement| {
        term.values.iter().any(|value| both.0.iter().all(|other| other.key != term.key || other.holds_for(Some(value))))
    };
    if !both.0.iter().filter(is_in).all(can_hold) {
        return Ok(Vec::new());
    }
    let mut sources = sources::matching(graph, edits, (&budgets[0].meta.namespace, &both), |_| false)?;
    sources.retain(|source| source.pods > 0 && source.head.kind != DAEMON_SET);
    Ok(sources)
}
