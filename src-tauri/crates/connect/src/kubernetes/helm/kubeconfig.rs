//! A connection in the terms of a kubeconfig, so that Helm reaches the same cluster as the same user.

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_model::Stated;
use serde_json::{Value, json};

use crate::Result;
use crate::kubernetes::client::user;
use crate::kubernetes::credential::Credential;
use crate::kubernetes::entries::Exec;
use crate::kubernetes::kubeconfig::Context;

/// A kubeconfig of one context, and the token that goes with it. The token is apart so that it reaches no file.
pub(super) fn kubeconfig(context: &Context, credential: Option<&Credential>) -> Result<(Value, Option<String>)> {
    let (cluster, own) = (&context.cluster, &context.user);
    // Helm runs a login plugin itself, since a credential of ours could expire in the middle of an upgrade.
    let plugin = own.exec.as_ref().filter(|_| own.token.is_empty() && own.token_file.is_empty());
    let signed_in = user(context, credential.filter(|_| plugin.is_none()))?;
    let encoded = |pem: Option<Vec<u8>>| json!(pem.map(|pem| BASE64_STANDARD.encode(pem)));

    let mut user = Value::Object(signed_in.others.clone());
    user["client-certificate-data"] = encoded(signed_in.certificate()?);
    user["client-key-data"] = encoded(signed_in.key()?);
    user["exec"] = json!(plugin.map(exec));
    let extensions: Vec<_> =
        cluster.extensions.iter().map(|own| json!({"name": own.name, "extension": own.extension})).collect();
    let cluster = json!({
        "server": context.server(),
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": encoded(cluster.authority()?.filter(|_| !cluster.insecure_skip_tls_verify)),
        "proxy-url": cluster.proxy_url,
        "extensions": extensions,
    });
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "quarterdeck",
        "contexts": [{"name": "quarterdeck", "context": {"cluster": "cluster", "user": "user"}}],
        "clusters": [{"name": "cluster", "cluster": cluster}],
        "users": [{"name": "user", "user": user}],
    });
    Ok((config, signed_in.token.stated().map(str::to_owned)))
}

fn exec(plugin: &Exec) -> Value {
    let variables: Vec<_> = plugin.env.iter().map(|own| json!({"name": &*own.name, "value": &*own.value})).collect();
    json!({
        "apiVersion": plugin.api_version,
        "command": plugin.command,
        "args": plugin.args.iter().map(|argument| &**argument).collect::<Vec<&str>>(),
        "env": variables,
        "provideClusterInfo": plugin.provide_cluster_info,
        "interactiveMode": "Never",
    })
}

#[cfg(test)]
mod tests {
    use qd_model::from_value;

    use super::*;

    fn user_and_token(user: Value) -> (Value, Option<String>) {
        let (config, token) = kubeconfig(&Context { user: from_value(&user), ..Context::default() }, None).unwrap();
        (config["users"][0]["user"].clone(), token)
    }

    #[test]
    fn helm_acts_as_the_same_user_and_a_token_stays_out_of_the_file() {
        let (user, token) = user_and_token(json!({"token": "planted", "as": "ada", "exec": {"command": "login"}}));
        assert_eq!((token.as_deref(), &user["as"], &user["exec"]), (Some("planted"), &json!("ada"), &Value::Null));
        assert!(!user.to_string().contains("planted"));
        let (user, token) = user_and_token(json!({"exec": {"command": "login", "args": ["--port", 8000]}}));
        assert_eq!((token, &user["exec"]["args"]), (None, &json!(["--port", "8000"])));
    }
}
