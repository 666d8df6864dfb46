//! A worker passes on Docker's log stream undecoded.

use std::sync::LazyLock;

use regex::Regex;

/// A log without the header that Docker puts before each chunk.
///
/// A header is the stream's number, three zeros and a length of four bytes. On its way through JSON the length has
/// become text: a byte can turn into U+FFFD, a letter or a newline, and two can fuse into one character.
pub fn without_stream_headers(log: &str) -> String {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let byte = r"[\x00-\x7F\u{FFFD}]";
        Regex::new(&format!(r"[\x01\x02]\x00{{4}}{byte}(?:[\u{{80}}-\u{{7FF}}]|{byte}{{2}})"))
            .expect("the pattern is valid")
    });
    HEADER.replace_all(log, "").into_owned()
}
