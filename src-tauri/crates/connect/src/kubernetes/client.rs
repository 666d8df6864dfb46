//! Builds an HTTP client that carries a context's credentials.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use http::{Request, Uri};
use kube::client::{Body, ConfigExt};
use qd_model::{ClusterIdentity, Stated};
use tokio_util::sync::CancellationToken;
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::credential::Credential;
use super::entries::{ClusterEntry, UserEntry, read_file};
use super::kubeconfig::{self, Context};
use super::login::Login;
use super::transport::Transport;
use super::{proxy, tls};
use crate::{Error, ErrorCode, Result, Secret};

/// Where a connection's address and credentials come from. It is asked again whenever they may have changed.
pub(super) enum Source {
    Context { file: PathBuf, name: String, others: Vec<PathBuf> },
    Fixed(Box<Context>),
}

impl Source {
    pub fn token(url: &str, authority: &str, namespace: &str, token: Option<&Secret>) -> Result<Self> {
        let missing =
            || Error::new(ErrorCode::SignIn, "The token is not in the keychain. Add the connection again to enter it.");
        Ok(Self::Fixed(Box::new(Context {
            cluster: ClusterEntry::new(url, authority),
            user: UserEntry::with_token(token.ok_or_else(missing)?.expose()),
            namespace: namespace.stated().map(str::to_owned),
            ..Context::default()
        })))
    }

    pub fn resolve(&self) -> Result<Context> {
        match self {
            Self::Context { file, name, others } => kubeconfig::resolve(file, name, others),
            Self::Fixed(context) => Ok(Context::clone(context)),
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
    /// The cluster's identity as the context gives it, without a uid.
    pub identity: ClusterIdentity,
    pub credential: Option<Arc<Credential>>,
    /// Cancelled when the server stops responding, to end every request on this client.
    pub abandoned: CancellationToken,
}

impl Client {
    /// Uses our own connector, since kube's refuses certificates and proxies that kubectl accepts.
    pub async fn new(context: &Context, abandoned: CancellationToken) -> Result<Self> {
        let (cluster, server) = (&context.cluster, context.server());
        let url = server.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let url = url.ok_or_else(|| Error::invalid(format!("{server} is not an http or https address.")))?;
        // As in client-go, credentials are not sent in the clear.
        let secure = url.scheme_str() == Some("https");
        let credential = match Login::of(context)?.filter(|_| secure) {
            Some(login) => Some(login.credential().await?),
            None => None,
        };
        let user = if secure { user(context, credential.as_deref())? } else { UserEntry::default() };

        let connectors = tls::connectors(cluster, &user, proxy::dialer(cluster, &url)?)?;
        let transport = Arc::new(Transport::new(url.clone(), connectors));
        let mut config = kube::Config::new(url);
        let token = user.token.stated().map(|token| ("token".to_owned(), token.into()));
        let fields = user.others.into_iter().filter(|(field, value)| field != "extensions" && value != "");
        // The decoder's error is dropped, since it quotes the value.
        config.auth_info = serde_json::from_value(fields.chain(token).collect())
            .map_err(|_| Error::failed("A field of this context's user has the wrong type. Check the kubeconfig."))?;
        let unusable = |error: kube::Error| {
            Error::new(ErrorCode::SignIn, format!("The credentials cannot be used: {error}.")).with_source(error)
        };
        let service = ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .layer(DecompressionLayer::new().no_br().no_deflate().no_zstd().gzip(!cluster.disable_compression))
            .option_layer(config.auth_layer().map_err(unusable)?)
            .layer(config.extra_headers_layer().map_err(unusable)?)
            .map_err(BoxError::from)
            .service_fn(move |request: Request<Body>| transport.clone().send(request));
        Ok(Self { http: kube::Client::new(service, "default"), identity: context.identity(), credential, abandoned })
    }
}

/// The kubeconfig's user entry, with its token file and login replaced by the credentials that they gave.
pub(super) fn user(context: &Context, credential: Option<&Credential>) -> Result<UserEntry> {
    let mut user = context.user.clone();
    if let Some(Credential { grant, .. }) = credential {
        grant.apply_to(&mut user);
    }
    let token = match user.token_file.stated().map(token_in) {
        Some(Ok(token)) => token,
        Some(Err(error)) if user.token.is_empty() => return Err(error),
        _ => user.token.to_string(),
    };
    if token.trim().contains(|c: char| !c.is_ascii() || c.is_ascii_control()) {
        return Err(Error::new(ErrorCode::SignIn, "The token holds a line break or a character that tokens cannot."));
    }
    if !token.trim().is_empty() {
        user.token = token.trim().into();
    }
    Ok(user)
}

/// A file that is being rewritten is empty for a moment. Going on without a token would make the user anonymous, whom
/// the server forbids everything without ever asking for new credentials.
fn token_in(file: &str) -> Result<String> {
    let token = String::from_utf8_lossy(&read_file(file)?).into_owned();
    if token.trim().is_empty() {
        return Err(Error::new(ErrorCode::SignIn, format!("{file}, which the kubeconfig names, holds no token.")));
    }
    Ok(token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_token_file_makes_nobody_anonymous() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut context = Context::default();
        context.user.token_file = file.path().display().to_string();
        assert!(user(&context, None).is_err_and(|error| error.message.ends_with("holds no token.")));
        fs::write(&file, "fresh\n").unwrap();
        assert_eq!(&*user(&context, None).unwrap().token, "fresh");
    }
}
