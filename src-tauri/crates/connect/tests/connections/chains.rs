//! A server certificate gets the same verdict with and without the mark `CA:TRUE`, and the one that kubectl gives.
//! rustls judges the unmarked one, and OpenSSL the marked one.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::ServerConfig;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::support::*;

const CA: &str = "basicConstraints=critical,CA:TRUE";
const P256: &str = "ec -pkeyopt ec_paramgen_curve:prime256v1";

/// How to make one certificate of a chain.
#[derive(Clone)]
struct Link {
    key: &'static str,
    /// Lines of openssl's configuration. With none, the certificate is of version 1.
    extensions: String,
    /// Arguments for `openssl x509`.
    signing: &'static str,
}

fn link(extensions: &str) -> Link {
    Link { key: P256, extensions: extensions.to_owned(), signing: "-days 2" }
}

fn ca(extensions: &str) -> Link {
    link(&format!("{CA}\n{extensions}"))
}

fn constrained(constraints: &str) -> Link {
    ca(&format!("nameConstraints=critical,{constraints}"))
}

fn leaf(extensions: &str) -> Link {
    link(&format!("subjectAltName=DNS:api.shop.test{extensions}"))
}

fn openssl(folder: &Path, arguments: &str) {
    let run = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output();
    let run = run.expect("these tests need openssl");
    assert!(run.status.success(), "{arguments}: {}", String::from_utf8_lossy(&run.stderr));
}

/// Writes `N.key` and `N.crt` for each link, each signed by the one before it.
fn issue(folder: &Path, links: &[Link]) {
    for (n, Link { key, extensions, signing }) in links.iter().enumerate() {
        openssl(folder, &format!("req -newkey {key} -nodes -keyout {n}.key -out request -subj /CN={n}"));
        std::fs::write(folder.join("extensions"), extensions).unwrap();
        let extensions = if extensions.is_empty() { "" } else { " -extfile extensions" };
        let signer = n.checked_sub(1).map_or("-signkey 0.key".to_owned(), |up| format!("-CA {up}.crt -CAkey {up}.key"));
        openssl(folder, &format!("x509 -req -in request -out {n}.crt -set_serial 1 {signer} {signing}{extensions}"));
    }
}

/// Presents these certificates, signs the handshake with this key, and answers every request with `{}`.
async fn serve(folder: &Path, presented: &[usize], key: usize) -> String {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let chain = presented.iter().map(|n| CertificateDer::from_pem_file(folder.join(format!("{n}.crt"))).unwrap());
    let key = PrivateKeyDer::from_pem_file(folder.join(format!("{key}.key"))).unwrap();
    let identity = CertifiedKey::new(chain.collect(), provider.key_provider.load_private_key(key).unwrap());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
    let (tls, listener) = (TlsAcceptor::from(Arc::new(config)), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let handshake = tls.accept(socket);
            tokio::spawn(async move {
                let mut lines = BufReader::new(handshake.await?).lines();
                while let Some(line) = lines.next_line().await? {
                    if line.is_empty() {
                        lines.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").await?;
                        lines.get_mut().flush().await?;
                    }
                }
                std::io::Result::Ok(())
            });
        }
    });
    url
}

/// Whether we trust the server, and whether kubectl does, given `0.crt` as the authority.
async fn verdicts(folder: &Path, presented: &[usize], key: usize) -> (bool, bool) {
    let cluster = json!({
        "server": serve(folder, presented, key).await,
        "certificate-authority": folder.join("0.crt"),
        "tls-server-name": "api.shop.test",
    });
    let kubeconfig = Kubeconfig::new(cluster, json!({"token": "any"}));
    let error = kubeconfig.open().await.err();
    assert!(error.iter().all(|error| error.message.contains("invalid peer certificate")), "{error:?}");
    (error.is_none(), tokio::task::spawn_blocking(move || kubeconfig.works_in_kubectl()).await.unwrap())
}

/// Each case lists its chain from the root down.
async fn expect(trusted: bool, cases: &[(&str, &[Link])]) {
    for (name, links) in cases {
        for mark in ["", CA] {
            let (folder, mut links, last) = (tempfile::tempdir().unwrap(), links.to_vec(), links.len() - 1);
            links[last].extensions += &format!("\n{mark}");
            issue(folder.path(), &links);
            let presented: Vec<_> = (1..=last).rev().collect();
            assert_eq!(verdicts(folder.path(), &presented, last).await, (trusted, trusted), "{name} {mark}");
        }
    }
}

#[tokio::test]
async fn sound_chains_are_trusted() {
    let root_with = |key| Link { key, ..ca("") };
    let pss = Link { signing: "-days 2 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest", ..leaf("") };
    let cases: &[(&str, &[Link])] = &[
        ("two intermediates", &[ca(""), link(&format!("{CA},pathlen:1")), link(&format!("{CA},pathlen:0")), leaf("")]),
        ("RSA", &[root_with("rsa:2048"), leaf("")]),
        ("RSA-PSS", &[root_with("rsa:2048"), pss]),
        ("P-521", &[root_with("ec -pkeyopt ec_paramgen_curve:secp521r1"), leaf("")]),
        ("Ed25519", &[root_with("ed25519"), leaf("")]),
        ("a key usage for signing only", &[ca(""), leaf("\nkeyUsage=keyCertSign")]),
        ("a root of version 1", &[link(""), leaf("")]),
        ("server purposes", &[ca(""), ca("extendedKeyUsage=serverAuth"), leaf("\nextendedKeyUsage=serverAuth")]),
        ("a permitted domain", &[constrained("permitted;DNS:SHOP.test"), leaf(",DNS:*.shop.test")]),
        ("permitted subdomains", &[ca(""), constrained("permitted;DNS:.test,permitted;email:.test"), leaf("")]),
        ("a permitted network", &[constrained("permitted;IP:10.0.0.0/255.0.0.0"), leaf(",IP:10.1.2.3")]),
        ("another domain excluded", &[constrained("excluded;DNS:hop.test"), leaf("")]),
    ];
    expect(true, cases).await;
}

#[tokio::test]
async fn unsound_chains_are_refused() {
    let cases: &[(&str, &[Link])] = &[
        ("an intermediate that is no authority", &[ca(""), link("basicConstraints=CA:FALSE"), leaf("")]),
        ("an intermediate without basic constraints", &[ca(""), link("keyUsage=keyCertSign"), leaf("")]),
        ("an intermediate of version 1", &[ca(""), link(""), leaf("")]),
        ("an expired intermediate", &[ca(""), Link { signing: "-days -1", ..ca("") }, leaf("")]),
        ("an intermediate for clients", &[ca(""), ca("extendedKeyUsage=clientAuth"), leaf("")]),
        ("too long a path", &[ca(""), link(&format!("{CA},pathlen:0")), ca(""), leaf("")]),
        ("an unknown critical extension", &[ca(""), leaf("\n1.2.3.4=critical,ASN1:NULL")]),
        ("the same on an intermediate", &[ca(""), ca("1.2.3.4=critical,ASN1:NULL"), leaf("")]),
        ("SHA-1", &[Link { key: "rsa:2048", ..ca("") }, Link { signing: "-days 2 -sha1", ..leaf("") }]),
        ("outside the root's domain", &[constrained("permitted;DNS:hop.test"), ca(""), leaf("")]),
        ("outside an intermediate's domain", &[ca(""), constrained("permitted;DNS:.api.shop.test"), leaf("")]),
        ("a second name outside the domain", &[constrained("permitted;DNS:shop.test"), leaf(",DNS:bank.test")]),
        ("an excluded domain", &[constrained("excluded;DNS:shop.test"), leaf("")]),
        ("outside the network", &[constrained("permitted;IP:10.0.0.0/255.0.0.0"), leaf(",IP:11.1.2.3")]),
        ("outside the address family", &[constrained("permitted;IP:10.0.0.0/255.0.0.0"), leaf(",IP:::1")]),
        ("an excluded mailbox", &[constrained("excluded;email:shop.test"), leaf(",email:a@shop.test")]),
    ];
    expect(false, cases).await;
}

#[tokio::test]
async fn a_chain_may_come_in_any_order_but_must_be_whole_and_signed() {
    for mark in ["", CA] {
        let (folder, impostors) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (folder, impostors) = (folder.path(), impostors.path());
        for folder in [folder, impostors] {
            issue(folder, &[ca(""), ca(""), ca(""), leaf(&format!("\n{mark}"))]);
        }
        // 4 to 7 have the names of 0 to 3, and other keys.
        for file in ["0.crt", "1.crt", "2.crt", "3.crt", "3.key"] {
            let number = file[..1].parse::<usize>().unwrap() + 4;
            std::fs::copy(impostors.join(file), folder.join(format!("{number}{}", &file[1..]))).unwrap();
        }
        let cases: [(&str, &[usize], usize, bool); 6] = [
            ("shuffled among impostors", &[3, 6, 5, 4, 1, 0, 2], 3, true),
            ("a missing link", &[3, 2], 3, false),
            ("a forged leaf", &[7, 2, 1], 7, false),
            ("a forged intermediate", &[7, 6, 1], 7, false),
            ("the server's own root", &[7, 6, 5, 4], 7, false),
            ("a handshake signed with another key", &[3, 2, 1], 7, false),
        ];
        for (name, presented, key, trusted) in cases {
            assert_eq!(verdicts(folder, presented, key).await, (trusted, trusted), "{name} {mark}");
        }
    }
}

#[tokio::test]
async fn only_the_signature_algorithms_that_kubectl_knows_are_trusted() {
    let signed = |key, signing| [Link { key, ..ca("") }, Link { signing, ..leaf("") }];
    let trusted: &[(&str, &[Link])] = &[
        ("RSA with SHA-512", &signed("rsa:2048", "-days 2 -sha512")),
        ("ECDSA with SHA-384", &signed(P256, "-days 2 -sha384")),
        ("a root's own signature with SHA-224", &[Link { signing: "-days 2 -sha224", ..ca("") }, leaf("")]),
    ];
    expect(true, trusted).await;
    let refused: &[(&str, &[Link])] = &[
        ("RSA with SHA-224", &signed("rsa:2048", "-days 2 -sha224")),
        ("ECDSA with SHA-224", &signed(P256, "-days 2 -sha224")),
        ("an intermediate with SHA-224", &[ca(""), Link { signing: "-days 2 -sha224", ..ca("") }, leaf("")]),
        ("SHA-3", &signed("rsa:2048", "-days 2 -sha3-256")),
        (
            "RSA-PSS with a short salt",
            &signed("rsa:2048", "-days 2 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:8"),
        ),
        ("Ed448", &signed("ed448", "-days 2")),
    ];
    expect(false, refused).await;
}
