//! Reads FATE-Flow's replies, which report nearly every error inside an HTTP 200.

use std::sync::LazyLock;

use qd_manifest::Json;
use qd_model::{Scalar, Stated, from_value};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::http::Reply;
use crate::{Error, ErrorCode, Result};

/// The most characters of a server's text that go into a message.
const LONGEST_QUOTE: usize = 600;

/// What every reply is wrapped in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    /// Only 2.x sends this.
    pub code: Option<i64>,
    /// Only 1.x sends this.
    pub retcode: Option<i64>,
    #[serde(alias = "retmsg")]
    pub message: Scalar,
    #[serde(alias = "jobId")]
    pub job_id: Scalar,
    pub data: Value,
}

impl Answer {
    /// Reads a reply, be it a success or not.
    pub fn read(reply: Reply) -> Result<Self> {
        let reply = reply.map_body(without_nan);
        let answer: Self = from_value(&reply.json()?);
        // 2.x answers everything with 200, so a `code` beside another status comes from some other server.
        if answer.retcode.is_none() && (answer.code.is_none() || !reply.status.is_success()) {
            let (base, status) = (reply.base(), reply.status);
            let error =
                reply.error(format!("{base} answers ({status}), but not as FATE-Flow does. Check the address."));
            // A proxy's 404 does not mean that a job or a table is gone.
            return Err(if error.code == ErrorCode::NotFound { Error::failed(error.message) } else { error });
        }
        Ok(answer)
    }

    /// Whether the server wants a signature, or another one.
    pub fn refuses_signature(&self) -> bool {
        matches!(self.retcode, Some(109 | 401 | 403 | 425))
            || matches!(self.code, Some(5000 | 5002 | 5003))
            || (self.code == Some(5001) && self.message.contains("appId"))
    }

    /// The answer if it is a success, and else its error.
    pub fn accepted(self) -> Result<Self> {
        let number = self.code.or(self.retcode).unwrap_or_default();
        let mut cause = gist(&self.message).stated().map_or_else(|| format!("error {number}"), str::to_owned);
        if self.code == Some(5001) && self.data.is_object() {
            cause = gist(&format!("{cause} {}", self.data));
        }
        let code = match number {
            0 => return Ok(self),
            _ if self.refuses_signature() => {
                let advice = match number == 5000 || cause.contains("TIMESTAMP is") {
                    true => "This computer's clock and the server's differ by over a minute.",
                    false => "Add the connection with the right app id and secret.",
                };
                return Err(Error::new(ErrorCode::SignIn, format!("FATE-Flow refused the login ({cause}). {advice}")));
            }
            1001 | 2000 | 7001 => ErrorCode::NotFound,
            101 | 102 if cause.starts_with("find ") || cause.starts_with("can not found") => ErrorCode::NotFound,
            108 | 5004 | 5005 => ErrorCode::Forbidden,
            101 | 400 | 1000 | 5001 => ErrorCode::Invalid,
            _ => ErrorCode::Failed,
        };
        Err(Error::new(code, format!("FATE-Flow refused: {cause}")))
    }

    /// The id of the job that was started. A 1.x upload reports success even where its job was refused.
    pub fn started_job(&self) -> Result<&str> {
        if self.data.int("code").is_some_and(|code| code != 0) {
            return Err(Error::failed(format!("FATE-Flow refused: {}", gist(self.data.text("message")))));
        }
        let lost = || Error::new(ErrorCode::OutcomeUnknown, "FATE-Flow named no job. Look whether one was started.");
        self.job_id.stated().ok_or_else(lost)
    }
}

/// What went wrong, on one line. A Python traceback says it at its end, after the indented frames.
pub(super) fn gist(text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().collect();
    let last_frame = lines.iter().rposition(|line| line.starts_with("  File \""));
    let after = lines[last_frame.unwrap_or_default()..].iter().skip_while(|line| line.starts_with(' '));
    let said = after.flat_map(|line| line.split_whitespace()).collect::<Vec<_>>().join(" ");
    let said = quoted_refusal(&said).unwrap_or(said);
    match said.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &said[..end]),
        None => said,
    }
}

/// Some errors only quote whole replies: that to a task's own call, or each party's to a new job, as Python prints them.
fn quoted_refusal(error: &str) -> Option<String> {
    static PARTY_REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let text = r#"(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")"#;
        Regex::new(&[r"(\d+)'?: \{'(?:ret)?code': [1-9]\d*, '(?:message|retmsg)': ", text].concat())
            .expect("it is valid")
    });
    if let Some(reply) = error.strip_prefix("Check failed[") {
        let reply: Value = serde_json::from_str(reply.strip_suffix(']')?).ok()?;
        return reply.stated("message").map(str::to_owned);
    }
    let (_, replies) = error.split_once("'create job failed'")?;
    let (_, [party, message]) = PARTY_REFUSAL.captures(replies)?.extract();
    Some(format!("create job failed at party {party}: {}", message.replace("\\n", " ")))
}

/// Python writes `NaN` and `Infinity` into JSON, as for a loss that has diverged. They become null.
fn without_nan(json: &[u8]) -> Vec<u8> {
    let (mut out, mut rest, mut in_string) = (Vec::with_capacity(json.len()), json, false);
    while let Some(&byte) = rest.first() {
        let is_here =
            |word: &&str| !in_string && matches!(byte, b'N' | b'I' | b'-') && rest.starts_with(word.as_bytes());
        if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(is_here) {
            out.extend_from_slice(b"null");
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= byte == b'"';
        let (taken, left) = rest.split_at(if byte == b'\\' { rest.len().min(2) } else { 1 });
        out.extend_from_slice(taken);
        rest = left;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_json_lacks_become_null_and_text_stays() {
        let json = br#"{"a\\":[NaN,-Infinity,-1,Infinity],"b":"a \"NaN\" here"}"#;
        assert_eq!(without_nan(json), br#"{"a\\":[null,null,-1,null],"b":"a \"NaN\" here"}"#);
    }

    #[test]
    fn the_gist_of_a_traceback_is_its_last_error() {
        let frames = "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n";
        let chained = format!("{frames}KeyError: 'y'\n\nDuring handling:\n\n{frames}ValueError: no\n  label\n");
        assert_eq!(gist(&chained), "ValueError: no label");
        assert_eq!(gist(" two\nlines "), "two lines");
        assert_eq!(gist("Check failed[{\"code\":7001,\"message\":\"No found table\"}\n]"), "No found table");
        let vague = r#"Get data artifacts failed: reader_0, response: {"code":2005,"message":"failed"}"#;
        assert_eq!(gist(vague), vague);
        let replies = r#"{'guest': {'9': {'code': 0, 'message': 'success'}}, 'host': {'10': {'code': 1002, 'message': "no\n'x'"}}}"#;
        let refused = format!("{frames}Exception: ('create job failed', {replies})\n");
        assert_eq!(gist(&refused), "create job failed at party 10: no 'x'");
        assert_eq!(gist(""), "");
        assert_eq!(gist(&"é".repeat(700)).chars().count(), LONGEST_QUOTE + 1);
    }
}
