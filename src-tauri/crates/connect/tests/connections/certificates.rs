//! Server and client certificates, against the lab.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use qd_connect::{Options, Secret, Target};
use serde_json::json;

use crate::support::*;

/// Certificates made with openssl, the way that guides tell people to.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
    let openssl = |arguments: String| {
        let run = Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output();
        run.expect("these tests need openssl").status.success()
    };
    let new = |name: &str| {
        format!("req -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout {name}.key -out {name}.crt")
    };
    let (admin, signed) = ("-subj /CN=holder/O=system:masters", "-CA users.crt -CAkey users.key -set_serial 2");
    assert!(openssl(format!("{} -x509 -subj /CN=users", new("users"))));
    let names = "subjectAltName=DNS:own.test -addext basicConstraints=critical,CA:TRUE";
    std::fs::write(folder.join("bare.cnf"), "[req]\ndistinguished_name=name\n[name]\n").unwrap();
    assert!(openssl(format!("{} -config bare.cnf -x509 -subj /CN=own -addext {names}", new("own"))));
    std::fs::write(folder.join("client.cnf"), "extendedKeyUsage=clientAuth\n").unwrap();
    for (name, extensions) in [("v3", " -extfile client.cnf"), ("v1", "")] {
        assert!(openssl(format!("{} {admin}", new(name))));
        std::fs::rename(folder.join(format!("{name}.crt")), folder.join("request")).unwrap();
        // From 3.2 on, openssl makes version 1 only when told to.
        let told = name == "v1" && openssl(format!("req -in request -x509v1 -config bare.cnf {signed} -out v1.crt"));
        assert!(told || openssl(format!("x509 -req -in request {signed} -out {name}.crt{extensions}")));
    }
    // An impostor bears the name of the true authority, so that only the signature tells them apart.
    assert!(openssl(format!("{} -x509 -subj /CN=users", new("impostor"))));
    for (name, signer, days, extensions) in SERVERS {
        assert!(openssl(format!("{} -subj /CN={name}", new(name))));
        std::fs::rename(folder.join(format!("{name}.crt")), folder.join("request")).unwrap();
        std::fs::write(folder.join("server.cnf"), format!("subjectAltName=DNS:{name}.test\n{extensions}\n")).unwrap();
        let signed = format!("-CA {signer}.crt -CAkey {signer}.key -set_serial 3 -days {days} -extfile server.cnf");
        assert!(openssl(format!("x509 -req -in request {signed} -out {name}.crt")));
    }
    folder
});

/// The certificates that the lab serves as NAME.test: name, signer, days of validity and extensions.
const SERVERS: [(&str, &str, u32, &str); 7] = [
    ("plain", "users", 2, ""),
    ("marked", "users", 2, "basicConstraints=CA:TRUE"),
    ("critical", "users", 2, "basicConstraints=critical,CA:TRUE,pathlen:0"),
    ("forged", "impostor", 2, "basicConstraints=CA:TRUE\nauthorityKeyIdentifier=none"),
    ("expired", "users", 0, "basicConstraints=CA:TRUE"),
    ("client", "users", 2, "basicConstraints=CA:TRUE\nextendedKeyUsage=clientAuth"),
    ("proxy", "users", 2, "subjectAltName=IP:127.0.0.1"),
];

pub fn file(name: &str) -> String {
    FOLDER.join(name).display().to_string()
}

pub fn server_flags() -> Vec<String> {
    let own = format!("--tls-sni-cert-key={},{}:own.test,misnamed.test", file("own.crt"), file("own.key"));
    let others =
        SERVERS.map(|(name, ..)| format!("--tls-sni-cert-key={0}.crt,{0}.key:{name}.test,not-{name}.test", file(name)));
    [format!("--client-ca-file={}", file("users.crt")), own].into_iter().chain(others).collect()
}

#[tokio::test]
async fn client_certificates_of_both_versions_sign_in() {
    for name in ["v3", "v1"] {
        let user =
            json!({"client-certificate": file(&format!("{name}.crt")), "client-key": file(&format!("{name}.key"))});
        assert!(is_admin(&*Kubeconfig::new(cluster(json!({})), user).open().await.unwrap()).await, "{name}");
    }
    let mixed = json!({"client-certificate": file("v3.crt"), "client-key": file("v1.key")});
    assert!(Kubeconfig::new(cluster(json!({})), mixed).refusal().await.message.contains("does not belong"));
}

#[tokio::test]
async fn the_server_name_picks_the_certificate_and_is_verified() {
    let named = |name: Option<&str>| {
        Kubeconfig::new(
            cluster(json!({"certificate-authority": file("own.crt"), "tls-server-name": name})),
            admin_user(),
        )
    };
    assert!(is_admin(&*named(Some("own.test")).open().await.unwrap()).await);
    assert!(named(Some("misnamed.test")).refusal().await.message.contains("tls-server-name"));
    assert!(named(None).refusal().await.message.contains("not signed by the certificate authority"));
}

#[tokio::test]
async fn server_certificates_are_judged_as_kubectl_judges_them() {
    let cases = [
        ("plain", "users", true),
        ("plain", "plain", true),
        ("plain", "marked", false),
        ("marked", "users", true),
        ("marked", "marked", true),
        ("marked", "impostor", false),
        ("critical", "users", true),
        ("not-marked", "users", false),
        ("not-plain", "plain", false),
        ("forged", "users", false),
        ("expired", "users", false),
        ("expired", "expired", false),
        ("client", "users", false),
        ("client", "client", false),
    ];
    for (name, authority, trusted) in cases {
        let authority = file(&format!("{authority}.crt"));
        let changes = json!({"certificate-authority": authority, "tls-server-name": format!("{name}.test")});
        let kubeconfig = Kubeconfig::new(cluster(changes), admin_user());
        assert_eq!(kubeconfig.works_in_kubectl(), trusted, "kubectl: {name} by {authority}");
        match kubeconfig.open().await {
            Ok(_) => assert!(trusted, "{name} by {authority}"),
            Err(refusal) => assert!(!trusted && refusal.message.contains("certificate"), "{name}: {refusal}"),
        }
    }
}

#[tokio::test]
async fn a_self_signed_server_is_trusted_only_when_named_or_when_checks_are_off() {
    let with = |changes| Kubeconfig::new(cluster(changes), admin_user());
    assert!(with(json!({"tls-server-name": "own.test"})).refusal().await.message.contains("is not trusted"));
    assert!(with(json!({"certificate-authority": null})).refusal().await.message.contains("is not trusted"));
    with(json!({"certificate-authority": null, "insecure-skip-tls-verify": true})).open().await.unwrap();
}

#[tokio::test]
async fn a_server_is_reached_by_url_authority_and_token() {
    let authority = std::fs::read_to_string(LAB.certificate_authority()).unwrap();
    let target = Target::Server { url: LAB.server() + "/", authority, namespace: "shop".into() };
    let with = |token: String| Options { credential: Some(Secret::new(token)), ..Options::default() };
    let connection = qd_connect::open(&target, &with(LAB.admin_token() + "\n")).await.unwrap();
    assert!(is_admin(&*connection).await);
    assert_eq!(connection.status().borrow().default_namespace.as_deref(), Some("shop"));
    for token in ["hunter2", "hunter2\nhunter2"] {
        let refusal = qd_connect::open(&target, &with(token.into())).await.err().unwrap();
        assert!(refusal.code == qd_connect::ErrorCode::SignIn && !refusal.message.contains("hunter2"), "{refusal}");
    }
}
