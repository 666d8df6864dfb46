//! How a socket reaches the server: directly, or through an HTTP or SOCKS proxy.

use std::env;
use std::time::Duration;

use http::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use qd_model::Stated;
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use super::entries::{ClusterEntry, UserEntry};
use super::tls;
use crate::error::root_cause;
use crate::http::is_loopback;
use crate::{Error, ErrorCode, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub(super) fn dialer(cluster: &ClusterEntry, url: &Uri) -> Result<Dialer> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    // A dead socket is noticed within 25 seconds, however long the watch on it may last.
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    tcp.set_keepalive_interval(Some(Duration::from_secs(5)));
    tcp.set_keepalive_retries(Some(2));
    let direct = Dialer::new(tcp.clone().map_response(MaybeHttpsStream::Http).map_err(BoxError::from));

    // As in kubectl, NO_PROXY does not overrule a proxy that the kubeconfig names.
    let named = cluster.proxy_url.stated().map(str::to_owned);
    let Some(proxy) = named.or_else(|| proxy_for(url, |name| env::var(name).ok())) else { return Ok(direct) };
    let unusable =
        || Error::failed("The proxy's address is not an http, https or socks5 URL. Check proxy-url and HTTPS_PROXY.");
    let proxy = Matcher::builder().all(proxy).build().intercept(url).ok_or_else(unusable)?;
    let (address, to_proxy) = match proxy.uri().scheme_str() {
        Some("http") => (proxy.uri().clone(), direct),
        Some("https") => {
            let trust = tls::config(cluster, &UserEntry::default())?;
            (proxy.uri().clone(), Dialer::new(HttpsConnector::from((tcp, trust))))
        }
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            return Ok(Dialer::new(
                socks
                    .map_response(MaybeHttpsStream::Http)
                    .map_err(|error| proxy_error(format!("the SOCKS proxy failed ({error:?})"), error)),
            ));
        }
        _ => return Err(unusable()),
    };
    let failed = format!("the proxy {} failed", address.host().unwrap_or_default());
    let mut tunnel = Tunnel::new(address, to_proxy);
    if let Some(authorisation) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(authorisation.clone());
    }
    Ok(Dialer::new(tunnel.map_err(move |error| proxy_error(format!("{failed} ({})", root_cause(&error)), error))))
}

/// An [`Error`] is where [`root_cause`] stops, so the user reads that it was the proxy that failed.
fn proxy_error(message: String, cause: impl Into<BoxError>) -> BoxError {
    Error::new(ErrorCode::Unreachable, message).with_source(cause).into()
}

/// The proxy that the environment names for `url`, by Go's rules.
fn proxy_for(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let stated = |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|it| !it.is_empty());
    let secure = url.scheme_str() == Some("https");
    let proxy = stated(if secure { "HTTPS_PROXY" } else { "HTTP_PROXY" }).filter(|_| !is_loopback(url.host()))?;
    let port = format!(":{}", url.port_u16().unwrap_or(if secure { 443 } else { 80 }));
    let exempt = stated("NO_PROXY").unwrap_or_default();
    let exempt: Vec<_> = exempt.split(',').map(str::trim).map(|entry| entry.trim_end_matches(&*port)).collect();
    let matcher = Matcher::builder().all("http://proxy").no(exempt.join(",").replace("*.", ".")).build();
    let proxied = !exempt.contains(&"*") && matcher.intercept(url).is_some();
    proxied.then(|| if proxy.contains("://") { proxy } else { format!("http://{proxy}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_names_ranges_and_ports_and_loopback_is_always_direct() {
        let cases = [
            ("https://10.2.2.5:6443", "", true),
            ("https://10.2.2.5:6443", "example.test, 10.0.0.0/8,", false),
            ("https://10.2.2.5:6443", "10.3.0.0/16", true),
            ("https://10.2.2.5:6443", "10.2.2.5:6443", false),
            ("https://10.2.2.5:6443", "10.2.2.5:443", true),
            ("https://10.2.2.5:6443", "*", false),
            ("https://api.example.test", "*.example.test", false),
            ("https://api.example.test", "example.test", false),
            ("https://api.example.test", "ample.test", true),
            ("https://127.0.0.1:6443", "", false),
            ("https://[::1]:6443", "", false),
            ("http://10.2.2.5:8080", "", false),
        ];
        for (url, no_proxy, proxied) in cases {
            let variable = |name: &str| match name {
                "https_proxy" => Some("gate.test:3128".to_owned()),
                "NO_PROXY" => Some(no_proxy.to_owned()),
                _ => None,
            };
            let expected = proxied.then_some("http://gate.test:3128");
            assert_eq!(proxy_for(&url.parse().unwrap(), variable).as_deref(), expected, "{url} with {no_proxy}");
        }
    }
}
