//! Who makes a request: a user or service account, and the groups that come with it.

use qd_model::kubernetes::RoleSubject;

/// The API server lets this group do anything, before it looks at any role.
pub(super) const MASTERS: &str = "system:masters";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";
const ANONYMOUS: &str = "system:anonymous";
const SERVICE_ACCOUNTS: &str = "system:serviceaccounts";

/// The subjects whose bindings count for someone.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity(pub(super) Vec<RoleSubject>);

impl Identity {
    /// As `kubectl --as USER --as-group GROUP`: a service account has its own groups only where none are given, and
    /// everyone but the anonymous user is authenticated unless the groups say otherwise.
    pub fn impersonating(user: &str, groups: &[String]) -> Self {
        let subject = RoleSubject::user(user);
        let mut groups = match &subject {
            RoleSubject::ServiceAccount { namespace, .. } if groups.is_empty() => {
                vec![format!("{SERVICE_ACCOUNTS}:{namespace}"), SERVICE_ACCOUNTS.into()]
            }
            _ => groups.to_vec(),
        };
        let implied = if user == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED };
        if !groups.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
            groups.push(implied.into());
        }
        let mut subjects = vec![subject];
        for group in groups.into_iter().map(|name| RoleSubject::Group { name }) {
            if !subjects.contains(&group) {
                subjects.push(group);
            }
        }
        Self(subjects)
    }

    /// A subject with the groups that it is certain to be in. For a group, those that all its members are in.
    pub fn of(subject: &RoleSubject) -> Self {
        match subject {
            RoleSubject::User { name } => Self::impersonating(name, &[]),
            RoleSubject::ServiceAccount { namespace, name } => Self::impersonating(&account_name(namespace, name), &[]),
            RoleSubject::Group { name } => {
                let is_of_accounts = name.strip_prefix(SERVICE_ACCOUNTS).is_some_and(|rest| rest.starts_with(':'));
                let is_authenticated = ![AUTHENTICATED, UNAUTHENTICATED].contains(&&**name);
                let implied = [is_of_accounts.then_some(SERVICE_ACCOUNTS), is_authenticated.then_some(AUTHENTICATED)];
                let groups = [&**name].into_iter().chain(implied.into_iter().flatten());
                Self(groups.map(|name| RoleSubject::Group { name: name.into() }).collect())
            }
        }
    }

    /// The name that it logs in with. `None` for a group.
    pub(super) fn user_name(&self) -> Option<String> {
        match self.0.first()? {
            RoleSubject::User { name } => Some(name.clone()),
            RoleSubject::ServiceAccount { namespace, name } => Some(account_name(namespace, name)),
            RoleSubject::Group { .. } => None,
        }
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|it| if let RoleSubject::Group { name } = it { Some(&**name) } else { None })
    }

    /// Whether it may do anything, whatever the roles say.
    pub(super) fn is_unrestricted(&self) -> bool {
        self.groups().any(|group| group == MASTERS)
    }
}

/// Whom a subject stands for, where that is far more people than its name suggests.
pub(super) fn crowd(subject: &RoleSubject) -> Option<&'static str> {
    match subject {
        RoleSubject::Group { name } if name == AUTHENTICATED => Some("everyone who can log in"),
        RoleSubject::Group { name } if name == SERVICE_ACCOUNTS => Some("every service account"),
        RoleSubject::Group { name } if name == UNAUTHENTICATED => Some("anyone, without logging in"),
        RoleSubject::User { name } if name == ANONYMOUS => Some("anyone, without logging in"),
        _ => None,
    }
}

fn account_name(namespace: &str, name: &str) -> String {
    format!("system:serviceaccount:{namespace}:{name}")
}
