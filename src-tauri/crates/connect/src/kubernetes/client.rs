//! From a context to an HTTP client that carries its credentials.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use qd_spec::Json;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::failure;
use super::kubeconfig::{self, Context};
use super::plugin::{Credential, Plugin};
use crate::{Error, ErrorCode, Result, Secret};

/// Where a connection's address and credentials come from. It is asked again whenever they may have changed.
pub(super) enum Source {
    Context { file: PathBuf, name: String, others: Vec<PathBuf> },
    Fixed(Context),
}

impl Source {
    pub fn token(url: &str, authority: &str, namespace: &str, token: Option<&Secret>) -> Result<Self> {
        let missing = || Error::new(ErrorCode::SignIn, "The token of this connection is not stored. Enter it again.");
        let mut cluster = json!({ "server": url });
        if !authority.trim().is_empty() {
            cluster["certificate-authority-data"] = BASE64_STANDARD.encode(authority).into();
        }
        Ok(Self::Fixed(Context {
            cluster,
            user: json!({ "token": token.ok_or_else(missing)?.expose() }),
            namespace: Some(namespace.to_owned()).filter(|namespace| !namespace.is_empty()),
            remarks: Vec::new(),
        }))
    }

    pub fn resolve(&self) -> Result<Context> {
        match self {
            Self::Context { file, name, others } => kubeconfig::resolve(file, name, others),
            Self::Fixed(context) => Ok(context.clone()),
        }
    }

    /// Changes whenever one of the files does.
    pub fn stamp(&self) -> Vec<Option<(SystemTime, u64)>> {
        let Self::Context { file, others, .. } = self else { return Vec::new() };
        let stamp = |file| fs::metadata(file).and_then(|file| Ok((file.modified()?, file.len()))).ok();
        others.iter().chain([file]).map(stamp).collect()
    }
}

/// One set of credentials and the pool of sockets that uses them.
pub(super) struct Client {
    pub http: kube::Client,
    pub credential: Option<Arc<Credential>>,
    /// Cancelled once its sockets are given up for dead.
    pub abandoned: CancellationToken,
}

impl Client {
    pub async fn new(context: &Context, abandoned: CancellationToken) -> Result<Self> {
        let credential = match Plugin::of(context)? {
            Some(plugin) => Some(plugin.credential().await?),
            None => None,
        };
        let config = config(context, credential.as_deref())?;
        let http = kube::Client::try_from(config).map_err(|error| failure::of_setup(&error))?;
        Ok(Self { http, credential, abandoned })
    }
}

fn config(context: &Context, credential: Option<&Credential>) -> Result<kube::Config> {
    let (cluster, server) = (&context.cluster, context.server());
    let url = server.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    let url = url.ok_or_else(|| Error::failed(format!("{server} is not an http or https address.")))?;
    let mut config = kube::Config::new(url.clone());
    config.default_retry = false;
    config.accept_invalid_certs = cluster.flag("insecure-skip-tls-verify");
    config.tls_server_name = cluster.stated("tls-server-name").map(str::to_owned);
    config.disable_compression = cluster.flag("disable-compression") || is_loopback(&url);
    config.root_cert = pem_of(cluster, "certificate-authority")?.map(|pem| certificates(&pem)).transpose()?;

    let proxy = cluster.stated("proxy-url").map(str::to_owned).or_else(|| proxy_for(&url, |name| env::var(name).ok()));
    let unusable = |_| Error::failed("The proxy's address is not a URL. Check proxy-url and HTTPS_PROXY.");
    config.proxy_url = proxy.map(|proxy| proxy.parse()).transpose().map_err(unusable)?;

    // As in client-go, credentials are not sent in the clear.
    if url.scheme_str() == Some("https") {
        config.auth_info = serde_json::from_value(user(context, credential)?)
            .map_err(|_| Error::failed("A field of this context's user has the wrong type. Check the kubeconfig."))?;
    }
    Ok(config)
}

/// The user with nothing left to run or to read.
fn user(context: &Context, credential: Option<&Credential>) -> Result<Value> {
    let stated = context.user.entries("").filter(|(field, _)| !["exec", "extensions", "tokenFile"].contains(field));
    let given = credential.into_iter().flat_map(|credential| credential.fields.entries(""));
    let mut user: Value = stated.chain(given).map(|(field, value)| (field, value.clone())).collect();
    for field in ["client-certificate", "client-key"] {
        if let Some(pem) = pem_of(&user, field)? {
            user[format!("{field}-data")] = BASE64_STANDARD.encode(pem).into();
        }
    }
    let token = match context.user.stated("tokenFile").map(read) {
        Some(Ok(token)) => String::from_utf8_lossy(&token).into_owned(),
        Some(Err(error)) if !user.has("token") => return Err(error),
        _ => user.shown("token"),
    };
    if token.trim().contains(|c: char| !c.is_ascii() || c.is_ascii_control()) {
        return Err(Error::new(ErrorCode::SignIn, "The token holds a line break or a character that tokens cannot."));
    }
    if !token.trim().is_empty() {
        user["token"] = token.trim().into();
    }
    Ok(user)
}

/// The content of `field`, given in place as `field-data` or as a file.
pub(super) fn pem_of(entry: &Value, field: &str) -> Result<Option<Vec<u8>>> {
    match entry.stated(&format!("{field}-data")) {
        Some(data) => BASE64_STANDARD
            .decode(data.split_whitespace().collect::<String>())
            .map(Some)
            .map_err(|_| Error::failed(format!("The kubeconfig's {field}-data is not base64."))),
        None => entry.stated(field).map(read).transpose(),
    }
}

fn read(file: &str) -> Result<Vec<u8>> {
    fs::read(file)
        .map_err(|error| Error::failed(format!("{file}, which the kubeconfig names, cannot be read: {error}.")))
}

fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>> {
    let blocks = pem::parse_many(pem).unwrap_or_default().into_iter();
    let found: Vec<_> = blocks.filter(|block| block.tag() == "CERTIFICATE").map(pem::Pem::into_contents).collect();
    if found.is_empty() {
        return Err(Error::invalid(
            "The certificate authority holds no PEM certificate (-----BEGIN CERTIFICATE-----).",
        ));
    }
    Ok(found)
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The proxy that the environment names for `url`, by Go's rules.
fn proxy_for(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let stated = |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|it| !it.is_empty());
    let secure = url.scheme_str() == Some("https");
    let proxy = stated(if secure { "HTTPS_PROXY" } else { "HTTP_PROXY" }).filter(|_| !is_loopback(url))?;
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
