//! An error keeps the lower-level error behind it, and its advice follows that error's type.

use std::error::Error as StdError;
use std::io;

use qd_connect::{Error, Options, Target};
use serde_json::json;

use crate::certificates::file;
use crate::support::*;

fn io_kind(error: &Error) -> Option<io::ErrorKind> {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind)
}

#[tokio::test]
async fn a_missing_file_or_a_closed_port_is_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent");
    // A socket that is bound and does not listen refuses connections, and keeps others off its port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let kubeconfig = Kubeconfig::new(json!({"server": url}), json!({}));
    let cases = [
        (Target::Folder { path: absent.clone() }, io::ErrorKind::NotFound),
        (Target::Context { file: absent, name: "it".into() }, io::ErrorKind::NotFound),
        (Target::Context { file: kubeconfig.file.clone(), name: "it".into() }, io::ErrorKind::ConnectionRefused),
        (Target::Podling { url }, io::ErrorKind::ConnectionRefused),
    ];
    for (target, kind) in cases {
        let error = qd_connect::open(&target, &Options::default()).await.err().unwrap();
        assert_eq!(io_kind(&error), Some(kind), "{error:?}");
    }
}

#[tokio::test]
async fn a_source_that_would_quote_a_secret_is_left_out() {
    let misshapen = Kubeconfig::new(cluster(json!({})), json!({"as-groups": "hunter2"}));
    let unparsable = Kubeconfig::new(json!({}), json!({}));
    unparsable.beside("config", "users:\n- user: {token: hunter2\n");
    for kubeconfig in [misshapen, unparsable] {
        let error = kubeconfig.refusal().await;
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[tokio::test]
async fn a_refused_certificate_comes_with_its_advice() {
    let cases = [
        ("expired", file("users.crt"), "Renew its certificate"),
        ("forged", file("users.crt"), "not signed by the certificate authority"),
        ("not-marked", file("users.crt"), "Set tls-server-name"),
    ];
    let open = async |name: &str, authority: Option<String>| {
        let changes = json!({"certificate-authority": authority, "tls-server-name": format!("{name}.test")});
        Kubeconfig::new(cluster(changes), admin_user()).refusal().await
    };
    for (name, authority, advice) in cases {
        let error = open(name, Some(authority)).await;
        assert!(error.message.contains(advice), "{name}: {error}");
    }
    let error = open("marked", None).await;
    assert!(error.message.contains("is marked CA:TRUE"), "{error}");
}
