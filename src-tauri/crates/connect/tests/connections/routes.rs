//! Each proxy leads to the lab whatever it is asked for, under a name that resolves nowhere.

use std::net::SocketAddr;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::certificates::file;
use crate::support::*;

trait Socket: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Socket for T {}

async fn take(socket: &mut impl Socket, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    socket.read_exact(&mut bytes).await.unwrap();
    bytes
}

async fn counted(socket: &mut impl Socket) -> Vec<u8> {
    let count = socket.read_u8().await.unwrap();
    take(socket, count.into()).await
}

async fn admit_http(socket: &mut impl Socket) -> bool {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(socket.read_u8().await.unwrap().into());
    }
    let admitted = head.starts_with("CONNECT own.test:443 ") && head.contains("Basic bWU6cEBzcw==");
    let status = if admitted { "200 OK" } else { "407 Proxy Authentication Required" };
    socket.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await.is_ok() && admitted
}

async fn admit_socks(socket: &mut impl Socket) -> bool {
    take(socket, 1).await;
    counted(socket).await;
    socket.write_all(&[5, 2]).await.unwrap();
    take(socket, 1).await;
    let admitted = [counted(socket).await, counted(socket).await] == [&b"me"[..], b"p@ss"];
    socket.write_all(&[1, u8::from(!admitted)]).await.unwrap();
    if admitted {
        take(socket, 4).await;
        assert_eq!(counted(socket).await, b"own.test");
        take(socket, 2).await;
        socket.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await.unwrap();
    }
    admitted
}

async fn relay(mut socket: impl Socket, scheme: &str) {
    if if scheme == "socks5" { admit_socks(&mut socket).await } else { admit_http(&mut socket).await } {
        let mut onward = TcpStream::connect(LAB.server().replace("https://", "")).await.unwrap();
        tokio::io::copy_bidirectional(&mut socket, &mut onward).await.ok();
    }
}

async fn start_proxy(scheme: &'static str) -> SocketAddr {
    let certificate = CertificateDer::from_pem_file(file("proxy.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(file("proxy.key")).unwrap();
    let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let identity = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let tls = TlsAcceptor::from(Arc::new(identity.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            if scheme != "https" {
                tokio::spawn(relay(socket, scheme));
            } else if let Ok(socket) = tls.accept(socket).await {
                tokio::spawn(relay(socket, scheme));
            }
        }
    });
    address
}

fn through(proxy: String, authorities: &[&str]) -> Kubeconfig {
    let route = json!({"server": "https://own.test", "certificate-authority": "bundle", "proxy-url": proxy});
    let kubeconfig = Kubeconfig::new(cluster(route), admin_user());
    let bundle: String = authorities.iter().map(|name| std::fs::read_to_string(file(name)).unwrap()).collect();
    kubeconfig.beside("bundle", &bundle);
    kubeconfig
}

#[tokio::test]
async fn http_https_and_socks_proxies_are_used_with_their_passwords() {
    for scheme in ["http", "https", "socks5"] {
        let address = start_proxy(scheme).await;
        let with = |password: &str| through(format!("{scheme}://me:{password}@{address}"), &["own.crt", "users.crt"]);
        assert!(is_admin(&*with("p%40ss").open().await.unwrap()).await, "{scheme}");
        let refusal = with("hunter2").refusal().await;
        assert!(refusal.message.contains("proxy") && !refusal.message.contains("hunter2"), "{refusal}");
    }
}

#[tokio::test]
async fn an_https_proxy_that_no_authority_vouches_for_is_refused() {
    let refusal = through(format!("https://me:p%40ss@{}", start_proxy("https").await), &["own.crt"]).refusal().await;
    assert!(refusal.message.contains("proxy") && refusal.message.contains("certificate"), "{refusal}");
}
