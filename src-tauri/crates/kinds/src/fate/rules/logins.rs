//! Rules about who can sign in to a party's notebook, FATEBoard, database and broker.

use qd_manifest::{Edit, Json};
use qd_model::Report;

use super::ids::*;
use crate::fate::party::{Chart, Dialect, KeyUsage, PartyDocument, V1_6_1, key_usage};
use crate::fate::passwords::{
    NOTEBOOK_HASH, NOTEBOOK_PASSWORD, is_hash_of, notebook_hash, offered_password, set_password,
};

const SAMPLE: &str = "is upstream's sample password, which anyone can look up";

pub(super) fn check(party: &PartyDocument, report: &mut Report) {
    if party.chart != Chart::Party {
        return;
    }
    if party.runs("client") {
        notebook(party, report);
    }
    if party.runs("fateboard") && party.version.is_none_or(|version| version >= V1_6_1) {
        fateboard(party, report);
    }
    mysql(party, report);
    rabbitmq(party, report);
    let keys = ["mysql.password", "externalMysqlPassword", "fateboard.password", "python.rabbitmq.password"];
    for key in keys.into_iter().filter(|key| is_read(party, key) && is_garbled(&party.field(key).text())) {
        let message = format!(
            "The chart pastes `{key}` into YAML and shell lines without quotes, which changes it. Start it with a \
             letter, and leave out spaces, quotes and backslashes."
        );
        report.add(LOGIN_BROKEN, party.path(key), message);
    }
}

fn is_read(party: &PartyDocument, key: &str) -> bool {
    key_usage(party.chart, party.version, key) == KeyUsage::Read
}

/// Whether a password comes out of the chart's templates as something else.
fn is_garbled(password: &str) -> bool {
    let reread = || qd_manifest::read_one(&format!("password: {password}")).map(|it| it.shown("password"));
    // Go prints a number of seven digits or more with an exponent.
    let is_long_number = password.len() > 6 && password.bytes().all(|byte| byte.is_ascii_digit());
    let has_syntax = password.contains(|letter: char| letter.is_whitespace() || "'\"\\".contains(letter));
    !password.is_empty() && (has_syntax || is_long_number || !reread().is_ok_and(|text| text == password))
}

fn generate(party: &PartyDocument, key: &str) -> Vec<Edit> {
    set_password(party, key, &offered_password(party, key))
}

/// The chart always makes the notebook's Ingress, under a default host if none is given.
fn notebook(party: &PartyDocument, report: &mut Report) {
    const OPEN: &str = "The notebook has no password, so anyone who reaches the Ingress controller can run commands \
                        as root in it.";
    if !is_read(party, NOTEBOOK_HASH) || party.dialect == Dialect::Resource {
        let listed = party.spec().list("modules").iter().position(|module| module == "client");
        let path = party.path("modules").index(listed.unwrap_or_default());
        let message = format!("{OPEN} Only charts from 1.10 can give it one.");
        report.add(NOTEBOOK_OPEN, path.clone(), message).with_fix("Leave the notebook out", [Edit::Remove { path }]);
        return;
    }
    let (password, hash) = (party.field(NOTEBOOK_PASSWORD).text(), party.field(NOTEBOOK_HASH).text());
    let rehash = || [Edit::set(party.path(NOTEBOOK_HASH), notebook_hash(&password))];
    match (&*password, &*hash) {
        ("", "") => {
            report
                .add(NOTEBOOK_OPEN, party.path(NOTEBOOK_PASSWORD), OPEN)
                .with_fix("Generate a password", generate(party, NOTEBOOK_PASSWORD));
        }
        (_, "") => {
            let message = format!("{OPEN} The chart reads only the password's hash.");
            report.add(NOTEBOOK_OPEN, party.path(NOTEBOOK_HASH), message).with_fix("Hash the password", rehash());
        }
        ("", _) if !hash.starts_with("argon2:") && hash.split(':').count() != 3 => {
            let message = "This is not one of Jupyter's hashes, so no password opens the notebook.";
            report
                .add(LOGIN_BROKEN, party.path(NOTEBOOK_HASH), message)
                .with_fix("Use it as the password", set_password(party, NOTEBOOK_PASSWORD, &hash));
        }
        ("", _) => {}
        _ if !is_hash_of(&hash, &password) => {
            let message = "The notebook goes by this hash, which was not made from `notebookPassword`.";
            report.add(LOGIN_BROKEN, party.path(NOTEBOOK_HASH), message).with_fix("Hash the password", rehash());
        }
        _ => {}
    }
}

fn fateboard(party: &PartyDocument, report: &mut Report) {
    const KEY: &str = "fateboard.password";
    let (user, password) = (party.field("fateboard.username"), party.field(KEY));
    if party.dialect == Dialect::Resource {
        let message = "FATEBoard's login stays admin, with the password admin: the operator cannot pass another on.";
        report.add(LOGIN_FIXED, party.path("modules"), message);
    } else if !party.has_block("fateboard") || &*password.value == "admin" {
        let message = format!("`{KEY}` {SAMPLE}.");
        report.add(PASSWORD_DEFAULT, password.path, message).with_fix("Generate a password", generate(party, KEY));
    } else if !password.is_stated() {
        let message = "With a `fateboard` block that has no password, the chart leaves FATEBoard's password empty.";
        report.add(LOGIN_BROKEN, password.path, message).with_fix("Generate a password", generate(party, KEY));
    } else if !user.is_stated() {
        let message = "With a `fateboard` block that has no user name, the chart leaves FATEBoard's user name empty.";
        report.add(LOGIN_BROKEN, user.path.clone(), message).with_fix("Use admin", [Edit::set(user.path, "admin")]);
    }
}

fn mysql(party: &PartyDocument, report: &mut Report) {
    const KEY: &str = "mysql.password";
    let (own, external) = (party.field(KEY), party.field("externalMysqlPassword"));
    let is_sample = matches!(&*own.text(), "" | "fate_dev");
    if party.runs("mysql") && is_sample {
        let message = format!("`{KEY}` {SAMPLE}. MySQL takes another only while its volume is empty.");
        report.add(PASSWORD_DEFAULT, own.path, message).with_fix("Generate a password", generate(party, KEY));
    }
    // The chart falls back on the party's own password.
    if party.runs_outside("mysql") && (&*external.value == "fate_dev" || !external.is_stated() && is_sample) {
        let message = format!("`externalMysqlPassword` {SAMPLE}. Change it in that database, and then here.");
        report.add(PASSWORD_DEFAULT, external.path, message);
    }
    if party.exposure("mysql").is_some_and(|service| service.has_node_ports()) {
        let path = party.path("mysql.type");
        let message = "The chart leaves MySQL's root without a password, and this opens it beyond the cluster.";
        report.add(MYSQL_EXPOSED, path.clone(), message).with_fix("Use ClusterIP", [Edit::set(path, "ClusterIP")]);
    }
}

/// `python.rabbitmq` is the login that FATE-Flow uses. That of the chart's own broker is written into its template.
fn rabbitmq(party: &PartyDocument, report: &mut Report) {
    let setting = |key: &str| party.field(&format!("python.rabbitmq.{key}"));
    let uses_own = party.runs("rabbitmq") && matches!(&*setting("host").text(), "" | "rabbitmq");
    let is_sample = |key| &*setting(key).value == "fate";
    if party.runs("rabbitmq") {
        let message = "The chart's RabbitMQ always has the administrator fate, with the password fate. Let only the \
                       other parties reach its port and its Ingress, or use a broker of your own under \
                       `python.rabbitmq`.";
        report.add(LOGIN_FIXED, party.path("modules"), message);
    }
    if uses_own && party.has_block("python.rabbitmq") && !(is_sample("user") && is_sample("password")) {
        let message = "The chart's RabbitMQ takes only fate as user and password, so this locks FATE-Flow out.";
        let edits = ["user", "password"].map(|key| Edit::set(setting(key).path, "fate"));
        report.add(LOGIN_BROKEN, setting("password").path, message).with_fix("Use the chart's login", edits);
    } else if !uses_own
        && party.runs_outside("rabbitmq")
        && is_sample("password")
        && setting("host").text() != "rabbitmq"
    {
        let message = format!("`python.rabbitmq.password` {SAMPLE}. Change it in that broker, and then here.");
        report.add(PASSWORD_DEFAULT, setting("password").path, message);
    }
}
