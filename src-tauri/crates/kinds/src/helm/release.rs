//! A Helm release.

use qd_model::helm::{Release, Revision, status};
use qd_model::{Action, Cell, Column, Entry, NoteLevel, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Kind};

/// A failure's description can fill a page. The YAML tab has all of it.
const LONGEST_DESCRIPTION: usize = 80;

pub(super) struct ReleaseKind;

impl Kind for ReleaseKind {
    type Model = Release;
    type Api = ();

    const AREA: Area = Area::Workloads;

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::number("Revision"),
            Column::wide("Chart"),
            Column::text("App version"),
            Column::number("Updated"),
        ]
    }

    fn row(release: &Release) -> Row {
        let latest = release.history.first();
        let cells = [
            latest.map_or(Cell::Empty, Revision::status_cell),
            Cell::number(latest.map(|latest| latest.number.into())),
            Cell::text(release.chart.label()),
            Cell::text(&*release.chart.app_version),
            Cell::time(latest.and_then(|latest| latest.time)),
        ];
        Row::new(cells).with_problem(latest.and_then(problem))
    }

    fn actions(release: &Release) -> &'static [Action] {
        use Action::{RollBackRelease, UninstallRelease, UpgradeRelease};
        match &release.history[..] {
            [] | [Revision { damage: Some(_), .. }, ..] => &[],
            [latest, ..] if latest.status == status::UNINSTALLED => &[RollBackRelease, UninstallRelease],
            [only] if only.is_under_way() => &[UninstallRelease],
            [latest, ..] if latest.is_under_way() => &[RollBackRelease, UninstallRelease],
            [_] => &[UpgradeRelease, UninstallRelease],
            _ => &[UpgradeRelease, RollBackRelease, UninstallRelease],
        }
    }

    fn detail(release: &Release, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([("About the chart", Cell::text(&*release.chart.description))]);
        let row = |revision: &Revision| {
            let whole = &revision.description;
            let (start, rest) = whole.split_at(whole.floor_char_boundary(LONGEST_DESCRIPTION));
            let description = format!("{start}{}", if rest.is_empty() { "" } else { "…" });
            [
                Cell::Number(revision.number.into()),
                revision.status_cell(),
                Cell::time(revision.time),
                Cell::text(&*revision.chart),
                Cell::text(revision.damage.as_deref().unwrap_or(&description)),
            ]
        };
        detail.table("History", ["Revision", "Status", "Age", "Chart", "Description"], release.history.iter().map(row));
    }

    fn plan(write: &Write<Release>, plan: &mut Plan) {
        if write.action.is_none() {
            plan.note(NoteLevel::Refusal, "Only Helm changes a release. Upgrade it, roll it back or uninstall it.");
        } else if let Some(latest) = write.before.and_then(|it| it.history.first()).filter(|it| it.is_under_way()) {
            let text =
                format!("The release is {}. Make sure that no other Helm is still at work on it.", latest.status);
            plan.note(NoteLevel::Warning, text);
        }
    }
}

fn problem(latest: &Revision) -> Option<String> {
    match &latest.damage {
        Some(damage) => Some(damage.clone()),
        None if latest.status == status::FAILED => Some(latest.description.clone()),
        None if latest.is_under_way() => {
            Some("Helm is at work on it, or was stopped midway. It allows no upgrade in this state.".to_owned())
        }
        None => None,
    }
}
