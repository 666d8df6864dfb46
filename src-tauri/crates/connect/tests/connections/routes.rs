//! Each proxy leads to the lab whatever it is asked for, under a name that resolves nowhere.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

async fn take(socket: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    socket.read_exact(&mut bytes).await.unwrap();
    bytes
}

async fn counted(socket: &mut TcpStream) -> Vec<u8> {
    let count = socket.read_u8().await.unwrap();
    take(socket, count.into()).await
}

async fn admit_http(socket: &mut TcpStream) -> bool {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(socket.read_u8().await.unwrap().into());
    }
    let admitted = head.starts_with("CONNECT own.test:443 ") && head.contains("Basic bWU6cEBzcw==");
    let status = if admitted { "200 OK" } else { "407 Proxy Authentication Required" };
    socket.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await.is_ok() && admitted
}

async fn admit_socks(socket: &mut TcpStream) -> bool {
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

#[tokio::test]
async fn http_and_socks_proxies_are_used_with_their_passwords() {
    for scheme in ["http", "socks5"] {
        let (listener, lab) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), LAB.server().replace("https://", ""));
        let address = listener.local_addr().unwrap();
        tokio::spawn(async move {
            while let Ok((mut socket, _)) = listener.accept().await {
                let mut onward = TcpStream::connect(&lab).await.unwrap();
                tokio::spawn(async move {
                    if if scheme == "http" { admit_http(&mut socket).await } else { admit_socks(&mut socket).await } {
                        tokio::io::copy_bidirectional(&mut socket, &mut onward).await.ok();
                    }
                });
            }
        });
        let with = |password: &str| {
            let proxy = format!("{scheme}://me:{password}@{address}");
            let route = json!({"server": "https://own.test", "tls-server-name": "kubernetes", "proxy-url": proxy});
            Kubeconfig::new(cluster(route), admin_user())
        };
        assert!(is_admin(&*with("p%40ss").open().await.unwrap()).await, "{scheme}");
        let refusal = with("hunter2").refusal().await;
        assert!(refusal.message.contains("proxy") && !refusal.message.contains("hunter2"), "{refusal}");
    }
}
