//! An action is disabled exactly where the server would refuse its request.

use std::sync::Arc;

use qd_connect::{Access, Connection, ErrorCode, Mode, Options, Permission, Target};
use qd_model::kubernetes::{EVICT, POD};
use qd_model::step::{Operation, Step};
use serde_json::json;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use super::table::{eventually, kubeconfig};
use super::{Fault, LAB, Proxy, kubectl, seed};

/// The token of a new account in a namespace of its name, where it may get the pod `web`, and use `verbs` on its
/// streams and its eviction.
async fn account(name: &str, verbs: &str) -> String {
    seed(&LAB, name);
    let within = |line: &str| kubectl(&LAB, &format!("{line} -n {name}"));
    within("run web --image=app:1");
    within("create serviceaccount user");
    within("create role pods --verb=get --resource=pods");
    within(&format!("create role parts --verb={verbs} --resource=pods/exec,pods/portforward,pods/eviction"));
    for role in ["parts", "pods"] {
        within(&format!("create rolebinding {role} --role={role} --serviceaccount={name}:user"));
    }
    let user = format!("--as=system:serviceaccount:{name}:user");
    eventually("the roles", async || LAB.kubectl(&["auth", "can-i", "get", "pods", "-n", name, &user]).is_ok()).await;
    within("create token user").trim().to_owned()
}

async fn open((folder, file): (TempDir, std::path::PathBuf)) -> (Arc<dyn Connection>, TempDir) {
    (qd_connect::open(&Target::Context { file, name: "it".into() }, &Options::default()).await.unwrap(), folder)
}

async fn denial(connection: &dyn Connection, access: Access, subresource: &str, namespace: &str) -> Option<String> {
    let permission = Permission { access, kind: POD.into(), subresource: Some(subresource.to_owned()) };
    connection.denial(&permission, namespace, "web").await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn terminals_forwards_and_drains_are_denied_where_the_server_refuses_them() {
    let cases = [("may-get", "get", LAB.minor() < 35, false), ("may-create", "create", false, true)];
    for (name, verbs, may_stream, may_evict) in cases.into_iter().chain([("may-both", "get,create", true, true)]) {
        let cluster = json!({"server": LAB.server(), "certificate-authority": LAB.certificate_authority()});
        let (connection, _kubeconfig) = open(kubeconfig(cluster, json!({"token": account(name, verbs).await}))).await;
        let (containers, pod) = (connection.containers().unwrap(), qd_model::Key::named(name, "web"));

        // No node runs the pod, so a stream that is allowed fails later, and for that reason.
        let ((_keys, input), (output, _shown)) = (mpsc::channel(1), mpsc::channel(1));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let local = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let eviction = Operation::Action { name: EVICT.into(), key: Some(pod.clone()), arguments: json!({}) };
        let eviction = Step::new("test".into(), POD.into(), eviction);
        let tried = [
            (Access::Read, "exec", may_stream, containers.terminal(&pod, "web", input, output).await.err()),
            (Access::Read, "portforward", may_stream, containers.forward(&pod, 80, local).await.err()),
            (Access::Create, "eviction", may_evict, connection.execute(&eviction, Mode::DryRun).await.err()),
        ];
        for (access, subresource, may, error) in tried {
            let is_refused = error.as_ref().is_some_and(|error| error.code == ErrorCode::Forbidden);
            let denial = denial(&*connection, access, subresource, name).await;
            assert_eq!((denial.is_none(), !is_refused), (may, may), "{verbs} {subresource}: {denial:?} {error:?}");
        }
    }
}

/// The version is made up. The roles and the access reviews are the server's own.
#[tokio::test(flavor = "multi_thread")]
async fn a_server_of_1_35_is_asked_about_create_too() {
    let proxy = Proxy::before(&LAB).await;
    proxy.use_token(&account("newer", "get").await);
    proxy.inject("GET /version", Fault::Replace("\"v1.", "\"v1.35.0-not."));
    let (connection, _kubeconfig) = open(kubeconfig(json!({"server": proxy.address}), json!({}))).await;
    for stream in ["exec", "portforward"] {
        let expected = format!("You may not create pods/{stream} in newer");
        assert_eq!(denial(&*connection, Access::Read, stream, "newer").await, Some(expected));
    }
}
