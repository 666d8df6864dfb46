//! The latest lines of several containers, in the order of their times and within a fixed size.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use qd_model::invisible::{marked, without_escapes};
use regex::{Regex, RegexBuilder};

use super::record::Record;

const MAX_LINES: usize = 50_000;
const MAX_BYTES: usize = 16 * 1024 * 1024;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub pod: String,
    pub container: String,
    /// Counts up from 0 as sources appear.
    pub number: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub source: Arc<Source>,
    pub time: Timestamp,
    pub text: Arc<str>,
    /// What a JSON line says.
    pub record: Option<Arc<Record>>,
    matches: bool,
}

impl Line {
    /// Whether the line holds the text, as it was written or as it is shown.
    fn holds(&self, search: Option<&(String, Regex)>) -> bool {
        let mut texts = [&*self.text].into_iter().chain(self.record.iter().flat_map(|record| record.texts()));
        search.is_none_or(|(_, pattern)| texts.any(|text| pattern.is_match(text)))
    }
}

#[derive(Clone, Default)]
pub(super) struct Buffer {
    lines: VecDeque<Line>,
    bytes: usize,
    search: Option<(String, Regex)>,
    /// How many lines were ever added.
    pub received: u64,
    pub matching: usize,
}

impl Buffer {
    pub fn add(&mut self, source: &Arc<Source>, time: Timestamp, text: &str) {
        let text = without_escapes(text.trim_end_matches('\r'));
        let record = Record::parse(&text).map(Arc::new);
        let mut line = Line { source: source.clone(), time, text: marked(&text).into(), record, matches: true };
        line.matches = line.holds(self.search.as_ref());
        self.bytes += line.text.len();
        self.matching += usize::from(line.matches);
        self.received += 1;
        if self.lines.back().is_none_or(|last| last.time <= time) {
            self.lines.push_back(line);
        } else {
            self.lines.insert(self.lines.partition_point(|other| other.time <= time), line);
        }
        while self.lines.len() > MAX_LINES || self.bytes > MAX_BYTES {
            let Some(oldest) = self.lines.pop_front() else { break };
            self.bytes -= oldest.text.len();
            self.matching -= usize::from(oldest.matches);
        }
    }

    /// From now on only lines that hold this text, in any case, are shown.
    pub fn search(&mut self, text: &str) {
        if self.search.as_ref().map_or("", |(current, _)| current) == text {
            return;
        }
        let pattern = RegexBuilder::new(&regex::escape(text)).case_insensitive(true).size_limit(usize::MAX).build();
        self.search = pattern.ok().filter(|_| !text.is_empty()).map(|pattern| (text.to_owned(), pattern));
        for line in &mut self.lines {
            line.matches = line.holds(self.search.as_ref());
        }
        self.matching = self.shown().count();
    }

    pub fn kept(&self) -> usize {
        self.lines.len()
    }

    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.lines.iter().filter(|line| line.matches)
    }

    pub fn to_text(&self) -> String {
        let written =
            |Line { time, source, text, .. }: &Line| format!("{time:.3} {}/{} {text}\n", source.pod, source.container);
        self.shown().map(written).collect()
    }

    /// The text cut at the matches, which are the pieces at odd positions.
    pub fn pieces(&self, text: &str) -> Vec<String> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for found in self.search.iter().flat_map(|(_, pattern)| pattern.find_iter(text)).take(100) {
            pieces.extend([&text[at..found.start()], found.as_str()].map(str::to_owned));
            at = found.end();
        }
        pieces.push(text[at..].to_owned());
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(lines: impl IntoIterator<Item = (i64, String)>) -> Buffer {
        let source = Arc::new(Source { pod: "a".into(), container: "b".into(), number: 0 });
        let mut buffer = Buffer::default();
        for (second, text) in lines {
            buffer.add(&source, Timestamp::from_second(second).unwrap(), &text);
        }
        buffer
    }

    fn texts(buffer: &Buffer) -> Vec<&str> {
        buffer.shown().map(|line| &*line.text).collect()
    }

    #[test]
    fn late_lines_take_their_place_by_time() {
        let buffer = filled([(1, "a"), (3, "d"), (2, "b"), (2, "c")].map(|(time, text)| (time, text.to_owned())));
        assert_eq!(texts(&buffer), ["a", "b", "c", "d"]);
    }

    #[test]
    fn a_flood_keeps_only_its_latest_lines() {
        let many = filled((0..60_000).map(|number| (number, number.to_string())));
        assert_eq!((many.kept(), many.matching, many.received), (MAX_LINES, MAX_LINES, 60_000));
        assert_eq!(texts(&many)[0], "10000");
        let long = filled((0..1100).map(|number| (number, "x".repeat(16 * 1024))));
        assert_eq!(long.kept(), 1024);
    }

    #[test]
    fn search_is_literal_and_ignores_case() {
        let mut buffer = filled(["GET /a.b", "get /axb", "Échec a.B"].map(|text| (0, text.to_owned())));
        buffer.search("A.B");
        assert_eq!(texts(&buffer), ["GET /a.b", "Échec a.B"]);
        buffer.search("éCH");
        assert_eq!((buffer.matching, buffer.pieces("Échec a.B")), (1, ["", "Éch", "ec a.B"].map(String::from).into()));
        assert_eq!(buffer.to_text(), "1970-01-01T00:00:00.000Z a/b Échec a.B\n");
        buffer.search("");
        assert_eq!(buffer.matching, 3);
    }

    #[test]
    fn colour_codes_are_dropped_and_other_controls_are_marked() {
        let buffer = filled([(0, "\x1b[1;31mred\x1b[0m\t<b>\x00\u{202e}!\r".to_owned())]);
        assert_eq!(texts(&buffer), ["red\t<b>‹U+0000›‹U+202E›!"]);
    }

    #[test]
    fn a_json_line_is_found_as_it_was_written_and_as_it_is_shown() {
        let mut buffer = filled([(0, r#"{"level":50,"msg":"lost","status":500}"#.to_owned())]);
        for text in [r#""status":500"#, "status=500", "error"] {
            buffer.search(text);
            assert_eq!(buffer.matching, 1, "{text}");
        }
    }
}
