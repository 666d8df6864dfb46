//! URLs as the API server's rules see them. The library reads them as a browser does: it lowers the host's case, drops
//! a default port and adds a path.

use std::collections::HashMap;
use std::sync::Arc;

use kube_cel::cel::extractors::This;
use kube_cel::cel::objects::Key;
use kube_cel::cel::{Context, ExecutionError, ResolveResult, Value};

use crate::validate::{formats, pattern};

/// Each group is named for the function that gives it. A path that Go would escape anew is not captured.
const PARTS: &str = concat!(
    r"^(?:(?P<getScheme>[^:/?]+):)?(?://(?:[^/?]*@)?(?P<getHost>\[?(?P<getHostname>[^/?]*?)\]?(?::(?P<getPort>\d*))?))?",
    r"(?:(?P<getEscapedPath>/[-\w.~!$&'()*+,;=:@/%]*)|(?P<unescaped>/[^?]*?))?(?:[?#].*)?$",
);
const GETTERS: [&str; 5] = ["getScheme", "getHost", "getHostname", "getPort", "getEscapedPath"];

/// Replaces the library's functions. A URL is then a map of its parts, so `getQuery` is not supported.
pub(super) fn register(library: &mut Context) {
    library.add_function("isURL", |text: Arc<String>| formats::is_uri(&text));
    library.add_function("url", parse);
    for getter in GETTERS {
        library.add_function(getter, move |This(url): This<Value>| -> ResolveResult {
            let Value::Map(parts) = url else { return Err(ExecutionError::NoSuchOverload) };
            parts.map.get(&Key::from(getter)).cloned().ok_or(ExecutionError::NoSuchOverload)
        });
    }
}

fn parse(text: Arc<String>) -> ResolveResult {
    if !formats::is_uri(&text) {
        return Err(ExecutionError::function_error("url", "not a URL"));
    }
    // A URI such as `mailto:a@b` has only a scheme.
    let is_opaque = |(_, rest): &(&str, &str)| !text.starts_with('/') && !rest.starts_with('/');
    let parsed = text.split_once(':').filter(is_opaque).map_or(&**text, |(scheme, _)| &text[..=scheme.len()]);
    let found =
        pattern::compiled(PARTS).and_then(|parts| parts.captures(parsed)).ok_or(ExecutionError::NoSuchOverload)?;
    let part = |name: &str| found.name(name).map_or("", |part| part.as_str()).to_owned();
    let mut parts = HashMap::from(GETTERS.map(|getter| (getter, part(getter))));
    parts.insert("getScheme", part("getScheme").to_lowercase());
    parts.insert("text", text.to_string());
    if found.name("unescaped").is_some() {
        parts.remove("getEscapedPath");
    }
    Ok(parts.into())
}
