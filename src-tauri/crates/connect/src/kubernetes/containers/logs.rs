//! A container's log, as lines with their times.

use std::time::Duration;

use crate::kubernetes::api::{Api, Call, RequestResult};
use crate::kubernetes::resource::with_query;
use crate::{LogLine, LogRequest, LogStart};

/// Longer lines are delivered in pieces, so that output without line breaks cannot fill the memory.
const MAX_LINE_BYTES: usize = 16 * 1024;

pub(super) async fn read(
    api: &Api,
    pod_path: &str,
    request: &LogRequest,
    sink: &(dyn Fn(Vec<LogLine>) + Sync),
) -> RequestResult<()> {
    let run = if request.previous { "previous" } else { "follow" };
    let (start, from) = match request.start {
        LogStart::Tail(lines) => ("tailLines", lines.to_string()),
        LogStart::Since(time) => ("sinceTime", time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()),
    };
    let query = [("container", &*request.container), ("timestamps", "true"), (run, "true"), (start, &from)];
    let path = with_query(&format!("{pod_path}/log"), &query);
    // A container may log nothing for days, so there is no timeout. The liveness probe ends a dead stream.
    let mut reply = api.send(&Call::get(path).accepting("*/*").within(Duration::MAX)).await?;
    sink(Vec::new());
    let mut splitter = Splitter::default();
    while reply.read_into(&mut splitter.pending).await? {
        sink(splitter.take_lines());
        // A busy log always has data ready, and would otherwise starve other tasks on this thread.
        tokio::task::yield_now().await;
    }
    if !splitter.pending.is_empty() {
        splitter.pending.push(b'\n');
        sink(splitter.take_lines());
    }
    Ok(())
}

#[derive(Default)]
struct Splitter {
    pending: Vec<u8>,
    /// While a long line is delivered in pieces, its timestamp.
    unfinished: Option<Option<jiff::Timestamp>>,
}

impl Splitter {
    fn take_lines(&mut self) -> Vec<LogLine> {
        let (mut lines, mut rest) = (Vec::new(), &self.pending[..]);
        loop {
            let (length, is_whole) = match rest.iter().take(MAX_LINE_BYTES + 1).position(|byte| *byte == b'\n') {
                Some(length) => (length, true),
                None if rest.len() > MAX_LINE_BYTES => {
                    let starts_character = |at: &usize| rest[*at] & 0b1100_0000 != 0b1000_0000;
                    ((MAX_LINE_BYTES - 3..=MAX_LINE_BYTES).rfind(starts_character).unwrap_or(MAX_LINE_BYTES), false)
                }
                None => break,
            };
            let text = String::from_utf8_lossy(&rest[..length]);
            let line = match self.unfinished {
                Some(time) => LogLine { time, text: text.into_owned() },
                None => LogLine::stamped(&text),
            };
            self.unfinished = (!is_whole).then_some(line.time);
            lines.push(line);
            rest = &rest[length + usize::from(is_whole)..];
        }
        self.pending.drain(..self.pending.len() - rest.len());
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(bytes: &[u8], chunk: usize) -> Vec<LogLine> {
        let mut splitter = Splitter::default();
        let lines = bytes.chunks(chunk).flat_map(|piece| {
            splitter.pending.extend(piece);
            splitter.take_lines()
        });
        lines.collect()
    }

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let bytes = "2026-01-02T03:04:05.5Z café au lait\n2026-01-02T03:04:06Z \nno time here\n".as_bytes();
        let line = |time: &str, text: &str| LogLine { time: time.parse().ok(), text: text.to_owned() };
        let expected = [
            line("2026-01-02T03:04:05.5Z", "café au lait"),
            line("2026-01-02T03:04:06Z", ""),
            line("", "no time here"),
        ];
        for chunk in 1..bytes.len() {
            assert_eq!(split(bytes, chunk), expected);
        }
    }

    #[test]
    fn an_endless_line_comes_in_whole_characters_with_its_time() {
        let text = "€".repeat(20_000);
        let pieces = split(format!("2026-01-02T03:04:05Z {text}\n").as_bytes(), 5000);
        assert_eq!(pieces.len(), 4);
        assert!(pieces.iter().all(|piece| piece.time.is_some() && piece.text.len() <= MAX_LINE_BYTES));
        assert_eq!(pieces.iter().map(|piece| &*piece.text).collect::<String>(), text);
    }
}
