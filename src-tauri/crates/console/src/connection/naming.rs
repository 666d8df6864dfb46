//! Short, distinct names for kubeconfig contexts.

use std::path::Path;

use qd_connect::Target;

use super::profile::Profile;

/// A name, and what may be added to tell it from its namesakes.
struct Name {
    short: String,
    /// The most telling first. A plain context has empty ones where a provider's has its region or account.
    qualifiers: Vec<String>,
}

/// A cluster's name as its provider knows it, and up to three things that tell it from others of that name.
type Provided<'a> = (&'a str, [&'a str; 3]);

/// Names each context that the user has not named, and records that name as its default.
pub(super) fn name_contexts(profiles: &mut [Profile]) {
    let names: Vec<_> = profiles.iter().map(Name::of).collect();
    let mut distinct: Vec<_> = names.iter().map(|name| name.among(&names)).collect();
    for (position, profile) in profiles.iter_mut().enumerate().filter(|(_, profile)| profile.is_unnamed()) {
        // The user may have chosen that very name for another connection.
        if distinct.iter().filter(|other| **other == distinct[position]).count() > 1 {
            distinct[position].clone_from(&profile.name);
        }
        profile.name.clone_from(&distinct[position]);
        profile.derived_name = Some(profile.name.clone());
    }
}

/// Where a provider's context says that its cluster is, such as the region and the account.
pub(super) fn whereabouts(profile: &Profile) -> Option<String> {
    let (_, qualifiers) = provided(profile.context_name()?, profile)?;
    Some(qualifiers.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))
}

fn provided<'a>(context: &'a str, profile: &'a Profile) -> Option<Provided<'a>> {
    let host = host(&profile.address);
    (eks(context).or_else(|| eksctl(context)).or_else(|| gke(context)))
        .or_else(|| openshift(context, host))
        .or_else(|| aks(context, profile.user.as_deref()?, host))
        .filter(|(short, _)| !short.is_empty())
}

impl Name {
    fn of(profile: &Profile) -> Self {
        let file = match &profile.target {
            Target::Context { file, .. } if profile.is_unnamed() => file,
            _ => return Self { short: profile.name.clone(), qualifiers: vec![String::new(); 3] },
        };
        let (short, own) = provided(&profile.name, profile).unwrap_or((profile.name.as_str(), [""; 3]));
        let last = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let place = [last(file), file.parent().map(last).unwrap_or_default(), file.display().to_string()];
        Self { short: short.to_owned(), qualifiers: own.map(str::to_owned).into_iter().chain(place).collect() }
    }

    /// The name with just those qualifiers that rule out a namesake.
    fn among(&self, all: &[Self]) -> String {
        let mut namesakes: Vec<_> = all.iter().filter(|other| other.short == self.short).collect();
        let mut needed = Vec::new();
        for (position, own) in self.qualifiers.iter().enumerate() {
            let before = namesakes.len();
            namesakes.retain(|other| other.qualifiers.get(position).is_none_or(|theirs| theirs == own));
            if namesakes.len() < before && !own.is_empty() {
                needed.push(own.as_str());
            }
        }
        if needed.is_empty() { self.short.clone() } else { format!("{} ({})", self.short, needed.join(", ")) }
    }
}

fn host(server: &str) -> &str {
    let rest = server.split_once("://").map_or(server, |(_, rest)| rest);
    rest.split([':', '/']).next().unwrap_or(rest)
}

/// `arn:aws:eks:REGION:ACCOUNT:cluster/NAME`, in any partition.
fn eks(context: &str) -> Option<Provided<'_>> {
    let ["arn", _, "eks", region, account, resource] = context.splitn(6, ':').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((resource.strip_prefix("cluster/")?, [region, account, ""]))
}

/// `USER@NAME.REGION.eksctl.io`.
fn eksctl(context: &str) -> Option<Provided<'_>> {
    let (rest, region) = context.strip_suffix(".eksctl.io")?.rsplit_once('.')?;
    let (user, name) = rest.rsplit_once('@').unwrap_or(("", rest));
    Some((name, [region, user, ""]))
}

/// `gke_PROJECT_LOCATION_NAME`. Through the Connect gateway the location may be left out.
fn gke(context: &str) -> Option<Provided<'_>> {
    match context.split('_').collect::<Vec<_>>()[..] {
        ["gke", project, location, name] => Some((name, [location, project, ""])),
        ["connectgateway", project, location, name] => Some((name, [location, project, "gateway"])),
        ["connectgateway", project, name] => Some((name, ["", project, "gateway"])),
        _ => None,
    }
}

/// `NAMESPACE/HOST:PORT/USER`, with dashes for the host's dots. The host is `api.NAME.DOMAIN` as a rule.
fn openshift<'a>(context: &'a str, host: &'a str) -> Option<Provided<'a>> {
    let [namespace, server, user] = context.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
    let (dashed, _) = server.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok())?;
    // Only the real host says which dashes were dots.
    let named = host.strip_prefix("api.").filter(|_| host.replace('.', "-") == dashed.replace('.', "-"));
    let (name, domain) = named
        .and_then(|rest| rest.split_once('.'))
        .unwrap_or_else(|| (dashed.strip_prefix("api-").unwrap_or(dashed), ""));
    Some((name, [domain, namespace, user]))
}

/// The context is the cluster's name already. Its user is `clusterUser_GROUP_NAME`, and its host ends in
/// `REGION.azmk8s.io`.
fn aks<'a>(context: &'a str, user: &'a str, host: &'a str) -> Option<Provided<'a>> {
    let rest = ["clusterUser_", "clusterAdmin_"].iter().find_map(|prefix| user.strip_prefix(prefix))?;
    // Both the group and the name may hold underscores.
    let own = [context, context.trim_end_matches("-admin")].map(|name| rest.strip_suffix(name)?.strip_suffix('_'));
    let (split_group, split_name) = rest.rsplit_once('_')?;
    let region = host.strip_suffix(".azmk8s.io").and_then(|rest| rest.rsplit('.').next()).unwrap_or_default();
    let group = own.into_iter().flatten().next().unwrap_or(split_group);
    Some((if context == user { split_name } else { context }, [group, region, ""]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing here is ever opened.
    fn context(name: &str, file: &str) -> Profile {
        Profile::new(name, "", Target::Context { file: file.into(), name: name.to_owned() })
    }

    fn names(mut profiles: Vec<Profile>) -> Vec<String> {
        name_contexts(&mut profiles);
        profiles.into_iter().map(|profile| profile.name).collect()
    }

    fn of_one_file(contexts: &[&str]) -> Vec<String> {
        names(contexts.iter().map(|name| context(name, "config")).collect())
    }

    #[test]
    fn each_provider_gives_the_clusters_own_name() {
        let cases = [
            ("arn:aws:eks:eu-west-1:111122223333:cluster/shop", "shop"),
            ("arn:aws-us-gov:eks:us-gov-west-1:111122223333:cluster/a_b", "a_b"),
            ("ops@corp.example@shop.eu-west-1.eksctl.io", "shop"),
            ("gke_retail-1_europe-west4-a_shop", "shop"),
            ("connectgateway_retail-1_shop", "shop"),
            ("default/api-shop-example:6443/kube:admin", "shop-example"),
            ("kind-shop", "kind-shop"),
            ("gke_shop", "gke_shop"),
            ("team/shop/admin", "team/shop/admin"),
            ("arn:aws:eks:eu-west-1:111122223333:cluster/", "arn:aws:eks:eu-west-1:111122223333:cluster/"),
        ];
        for (context, expected) in cases {
            assert_eq!(of_one_file(&[context]), [expected]);
        }
    }

    #[test]
    fn a_provider_says_where_the_cluster_is_whatever_the_user_calls_it() {
        let of = |name: &str| whereabouts(&Profile { name: "mine".to_owned(), ..context(name, "config") });
        assert_eq!(of("arn:aws:eks:eu-west-1:111122223333:cluster/shop").unwrap(), "eu-west-1 · 111122223333");
        assert_eq!(of("gke_retail-1_europe-west4-a_shop").unwrap(), "europe-west4-a · retail-1");
        assert_eq!(of("kind-shop"), None);
    }

    #[test]
    fn namesakes_gain_only_what_tells_them_apart() {
        let arn = |region: &str, account: &str| format!("arn:aws:eks:{region}:{account}:cluster/prod");
        assert_eq!(
            of_one_file(&[&arn("eu-west-1", "1"), &arn("eu-west-1", "2"), &arn("us-east-1", "1"), "prod"]),
            ["prod (eu-west-1, 1)", "prod (eu-west-1, 2)", "prod (us-east-1)", "prod"]
        );
        assert_eq!(of_one_file(&["gke_a_us-east1_web", "gke_b_us-east1_web"]), ["web (a)", "web (b)"]);
        let files = ["edge/one.yaml", "edge/config", "lab/config"].map(|file| context("default", file));
        assert_eq!(names(files.into()), ["default (one.yaml)", "default (config, edge)", "default (config, lab)"]);
    }

    #[test]
    fn openshift_and_aks_are_read_with_their_server_and_user() {
        let openshift = |namespace: &str| Profile {
            address: "https://api.shop-eu.corp.example:6443".to_owned(),
            ..context(&format!("{namespace}/api-shop-eu-corp-example:6443/dev"), "config")
        };
        assert_eq!(names(vec![openshift("web")]), ["shop-eu"]);
        assert_eq!(names(vec![openshift("web"), openshift("data")]), ["shop-eu (web)", "shop-eu (data)"]);
        let aks = |group: &str| Profile { user: Some(format!("clusterUser_{group}_a_b")), ..context("a_b", group) };
        assert_eq!(names(vec![aks("rg_test"), aks("rg_live")]), ["a_b (rg_test)", "a_b (rg_live)"]);
    }

    #[test]
    fn a_name_that_the_user_chose_stays_and_the_others_make_way() {
        let named = |name: &str| Profile { name: name.to_owned(), ..context("other", "config") };
        let gke = || context("gke_a_us-east1_web", "config");
        assert_eq!(names(vec![named("web"), gke()]), ["web", "web (us-east1)"]);
        assert_eq!(names(vec![named("web"), named("web (us-east1)"), gke()])[2], "gke_a_us-east1_web");
    }
}
