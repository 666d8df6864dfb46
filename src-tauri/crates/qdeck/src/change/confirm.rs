//! From a reviewed change to an applied one: showing the plan, asking, and reporting how each step ended.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use qd_connect::{Error, Result};
use qd_console::Console;
use qd_console::change::Review;
use qd_console::connection::Connections;
use qd_console::history::{ChangeId, ChangeState, ChangeSummary};

use super::rows::Plan;

#[derive(clap::Args)]
pub struct Confirmation {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Stop at the plan
    #[arg(long)]
    dry_run: bool,
    /// The name of a production connection, or another name that the plan asks for; may be repeated
    #[arg(long, value_name = "NAME")]
    confirm: Vec<String>,
    /// Give up once a step has been held back for this long, as by a namesake that is still being deleted
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    wait: u64,
}

impl Confirmation {
    pub fn asks(&self) -> bool {
        !self.yes && !self.dry_run
    }
}

/// Shows the plan, asks, and applies it. `folder` is the target, if that is a folder.
pub async fn and_apply(
    console: &Console,
    review: &Review,
    confirmation: &Confirmation,
    folder: Option<&Path>,
    json: bool,
) -> Result<ExitCode> {
    let mut plan = Plan::new(console, review).await?.awaiting_outcomes();
    if !confirmation.dry_run {
        for name in unconfirmed(&console.connections, review, &confirmation.confirm)? {
            plan.refuse(&format!("This change must be confirmed by name. Pass --confirm {name:?}."));
        }
    }
    if confirmation.dry_run || plan.is_refused() || review.steps.is_empty() {
        return plan.print(json).map(|()| plan.exit_code());
    }
    // Standard output holds nothing but the array where JSON is asked for.
    match (json, confirmation.asks()) {
        (false, _) => plan.print(false)?,
        (true, true) => eprint!("{}", plan.text()),
        (true, false) => {}
    }
    if confirmation.asks() && !agrees(review)? {
        eprintln!("Nothing was sent.");
        return if json { plan.print(true) } else { Ok(()) }.map(|()| ExitCode::FAILURE);
    }

    // History refers to the folder, so from now on the app lists it too.
    if let Some(folder) = folder {
        console.connections.add_folder(folder).await?;
    }
    let id = console.changes.apply(&review.id, &confirmation.confirm).await?;
    plan.record(&settled(console, &id, confirmation.wait).await?);
    if json { plan.print(true) } else { plan.print_outcomes(&id) }?;
    Ok(plan.exit_code())
}

/// The change once it has stopped. Says what holds a step back, and cancels the rest after `limit` seconds of that.
async fn settled(console: &Console, id: &ChangeId, limit: u64) -> Result<ChangeSummary> {
    let mut held: Option<(usize, u64)> = None;
    loop {
        if let Ok(change) = tokio::time::timeout(Duration::from_secs(1), console.history.settled(id)).await {
            return change;
        }
        let change = console.history.get(id).await?;
        if change.state != ChangeState::Running {
            return Ok(change);
        }
        let steps = change.steps;
        let Some((position, step)) = steps.iter().enumerate().find(|(_, step)| !step.state.is_done()) else { continue };
        // A step has a message only once the connection has answered it.
        let Some(cause) = &step.message else { continue };
        let seconds = held.filter(|(own, _)| *own == position).map_or(0, |(_, seconds)| seconds + 1);
        if seconds == 0 {
            eprintln!("qdeck: {}", crate::output::sanitize(&format!("{} is waiting. {cause}", step.title)));
        }
        if seconds >= limit {
            console.changes.cancel(id)?;
        }
        held = Some((position, seconds));
    }
}

/// The names still to be confirmed. Nobody reads a script's plan, so any change to production needs its name.
fn unconfirmed(connections: &Connections, review: &Review, given: &[String]) -> Result<Vec<String>> {
    let mut names = review.names_to_type.clone();
    for connection in review.connections.iter().filter(|_| !review.steps.is_empty()) {
        if connections.profile(&connection.id)?.production && !names.contains(&connection.name) {
            names.push(connection.name.clone());
        }
    }
    names.retain(|name| !connections.is_confirmed(name, review.connections.iter().map(|it| &it.id), given));
    Ok(names)
}

fn agrees(review: &Review) -> Result<bool> {
    let names: Vec<_> = review.connections.iter().map(|connection| &*connection.name).collect();
    eprint!("Apply this to {}? [y/N] ", crate::output::sanitize(&names.join(" and ")));
    std::io::stderr().flush().ok();
    let mut answer = String::new();
    match std::io::stdin().read_line(&mut answer) {
        Ok(1..) => Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase())),
        _ => Err(Error::invalid("There was no answer, so nothing was sent. Pass --yes to apply without asking.")),
    }
}
