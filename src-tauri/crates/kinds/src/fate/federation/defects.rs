//! Why a member cannot take part in its federation, however right the routes are. The rules of a single spec say most
//! of this too, so only the graph asks.

use qd_manifest::Edit;
use qd_model::wording::listed;

use super::Federation;
use super::findings::{FederationFinding, capitalised};
use crate::fate::party::{Chart, GATEWAYS};
use crate::fate::rules::ids::{ENGINE_UNKNOWN, MODULE_REQUIRED};

impl Federation<'_> {
    /// `missing` are the workloads that the member's cluster lacks.
    pub(super) fn defects(&self, member: usize, missing: &[String]) -> Vec<FederationFinding> {
        let party = self.party(member);
        let (title, unlisted, modules) = (capitalised(party.title()), party.unlisted_modules(), party.path("modules"));
        let lack = |message| FederationFinding::new(MODULE_REQUIRED, member, modules.clone(), message);
        let add = |module: &str| {
            Some((format!("Add {module}"), vec![Edit::insert(modules.index(party.cluster.modules.len()), module)]))
        };
        let mut findings = Vec::new();
        if party.chart == Chart::Party && party.valid_engine().is_none() {
            let message = format!("{title} has no version and engines that go together. Open it to see what is wrong.");
            findings.push(FederationFinding::new(ENGINE_UNKNOWN, member, party.path("chartVersion"), message));
        }
        for module in &unlisted {
            let message = match GATEWAYS.contains(module) {
                true => format!("{title} has no gateway: its spec does not list `{module}`, so no party can reach it."),
                false => format!("{title} cannot run a job: its spec does not list `{module}`."),
            };
            findings.push(lack(message).fixed_by(add(module)));
        }
        for (from, route, _) in self.links().filter(|(.., to)| *to == member) {
            let module = route.targets[0];
            let is_explained = unlisted.contains(&module) || self.engine_mismatch(from, member).is_some();
            if !is_explained && !party.runs(module) && !party.runs_outside(module) {
                findings.push(lack(format!(
                    "{title} does not run `{module}`, which {} routes to.",
                    self.party(from).title()
                )));
            }
        }
        let absent: Vec<_> = missing.iter().filter(|name| !unlisted.contains(&name.as_str())).collect();
        if !absent.is_empty() {
            let names = listed(absent.iter().map(|name| format!("`{name}`")));
            findings.push(lack(format!("{title} is missing {names} on its cluster, which its spec asks for.")));
        }
        findings
    }
}
