//! The certificates that a change generates for FATE parties, checked by OpenSSL.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use qd_console::fate::{certificate_overview, propose_certificates};
use qd_model::fate::CLUSTER;
use qd_model::kubernetes::SECRET;

use super::*;

fn party(id: u32, rest: &str) -> String {
    format!(
        "name: p{id}\nnamespace: ns{id}\nchartName: fate\nchartVersion: v1.11.2\npartyId: {id}\npersistence: true\n\
         quarterdeck:\n  address: 192.0.2.{id}\n{rest}"
    )
}

fn eggroll(id: u32, tls: bool) -> String {
    let engine = "computing: Eggroll\nfederation: Eggroll\nstorage: Eggroll\n\
                  modules: [python, mysql, rollsite, clustermanager, nodemanager]";
    party(id, &format!("{engine}\nrollsite:\n  enableTLS: {tls}\n"))
}

impl Desk {
    async fn secret_value(&self, namespace: &str, name: &str, key: &str) -> String {
        let connection = &self.console.connections.session(&self.connection).await.unwrap().connection;
        connection.catch_up().await.unwrap();
        let found = connection.locate(&SECRET.into(), &Key::named(namespace, name), None).unwrap();
        let secret = connection.get(&SECRET.into(), &found).await.unwrap().value;
        String::from_utf8(BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap()).unwrap()).unwrap()
    }

    async fn certificate_states(&self) -> (Vec<String>, Option<String>) {
        let overview = certificate_overview(&self.console.connections, std::slice::from_ref(&self.connection));
        let overview = overview.await.unwrap();
        (overview.certificates.iter().map(|it| it.state.text().to_owned()).collect(), overview.problem)
    }
}

fn verifies(authority: &str, certificate: &str, checks: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ca"), authority).unwrap();
    fs::write(folder.path().join("own"), certificate).unwrap();
    let arguments = format!("verify -x509_strict -CAfile ca {checks} own");
    Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output().unwrap().status.success()
}

#[tokio::test]
async fn a_party_that_turns_tls_on_and_one_that_joins_later_trust_each_other() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p1.yaml"), eggroll(1, false)).unwrap();
    let desk = Desk { namespace: "ns1".into(), ..Desk::on_folder(folder.path()).await };

    let review = desk.edit(&desk.base(CLUSTER, "p1").await, "enableTLS: false", "enableTLS: true").await;
    let names: Vec<_> = review.steps.iter().map(|step| &*step.name).collect();
    assert_eq!(names, ["fate-authority", "eggroll-certs", "p1"]);
    assert!(notes(&review).contains("writes private keys into the folder"));
    let shown = serde_json::to_string(&review).unwrap();
    desk.apply(review).await;
    desk.create(eggroll(2, true)).await;

    let authority = desk.secret_value("ns1", "eggroll-certs", "ca.pem").await;
    let server = desk.secret_value("ns2", "eggroll-certs", "server.crt").await;
    let client = desk.secret_value("ns2", "eggroll-certs", "client.crt").await;
    assert!(verifies(&authority, &server, "-purpose sslserver -verify_ip 192.0.2.2"));
    assert!(!verifies(&authority, &server, "-purpose sslserver -verify_ip 192.0.2.1"));
    assert!(verifies(&authority, &client, "-purpose sslclient -verify_hostname party-2-client.fate.org"));

    let stored: Vec<u8> = (fs::read_dir(desk.data.path()).unwrap())
        .flat_map(|file| fs::read(file.unwrap().path()).unwrap_or_default())
        .collect();
    for (namespace, name, key) in
        [("ns1", "eggroll-certs", "server.key"), ("fate-authority", "fate-authority", "tls.key")]
    {
        let pem = desk.secret_value(namespace, name, key).await;
        assert!(pem.starts_with("-----BEGIN PRIVATE KEY-----"), "rollsite reads only PKCS #8");
        for part in [&pem[300..330], &BASE64_STANDARD.encode(&pem)[400..440]] {
            assert!(!shown.contains(part) && !String::from_utf8_lossy(&stored).contains(part));
        }
    }
    let (states, problem) = desk.certificate_states().await;
    assert!(states.len() == 2 && states.iter().all(|state| state.starts_with("Ends 2")));
    assert!(problem.unwrap().starts_with("A gateway mounts its certificates"));
}

#[tokio::test]
async fn without_the_authoritys_key_nothing_is_signed_until_all_are_generated_anew() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk { namespace: "fate-authority".into(), ..Desk::on_folder(folder.path()).await };
    let exchange = "name: relay\nnamespace: relay\nchartName: fate-exchange\nchartVersion: v1.11.2\npartyId: 1\n\
                    modules: [trafficServer]\n";
    desk.create(exchange.into()).await;
    let first = desk.secret_value("relay", "traffic-server-cert", "ca.cert.pem").await;
    desk.apply(desk.delete(SECRET, "fate-authority").await).await;

    let broker = "computing: Spark_local\nfederation: Pulsar\nstorage: LocalFS\nmodules: [python, mysql, nginx, pulsar]\n\
                  pulsar:\n  exchange: {ip: 192.0.2.9, port: 30000, domain: fl.example}\n";
    let review = desk.save(party(7, broker), Vec::new()).await;
    assert_eq!(review.steps.len(), 1);
    assert!(notes(&review).contains("ns7/pulsar-cert") && notes(&review).contains("whose key is not on these"));
    let review = if review.blocked.is_some() { desk.accept(&review).await } else { review };
    desk.apply(review).await;
    assert!(desk.certificate_states().await.0.contains(&"Not in this folder".to_owned()));

    let Console { connections, changes, .. } = &desk.console;
    let anew = propose_certificates(connections, changes, std::slice::from_ref(&desk.connection), None);
    desk.apply(anew.await.unwrap()).await;
    let authority = desk.secret_value("relay", "traffic-server-cert", "ca.cert.pem").await;
    let proxy = desk.secret_value("relay", "traffic-server-cert", "proxy.cert.pem").await;
    let broker = desk.secret_value("ns7", "pulsar-cert", "broker.cert.pem").await;
    assert!(verifies(&authority, &proxy, "-purpose sslserver -verify_hostname proxy.fate.org"));
    assert!(verifies(&authority, &broker, "-purpose sslserver -verify_hostname 7.fl.example"));
    assert!(verifies(&authority, &broker, "-purpose sslclient") && !verifies(&first, &broker, "-purpose sslclient"));
}
