//! How far one container's log has been read. KubeFATE can start a log only at a whole second, so each reading overlaps
//! the last, and the lines in the overlap are told apart here.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::{LogLine, LogStart};

/// How many of the latest lines the first reading asks for.
const BACKLOG: u32 = 2000;

#[derive(Default)]
pub(super) struct LogCursor {
    /// Where the next reading starts. `None` before the first.
    since: Option<Timestamp>,
    /// How often each line from there on has been given.
    given: HashMap<LogLine, usize>,
    /// The latest line of the last reading, which the next must hold too if it is of the same log.
    latest: Option<LogLine>,
}

impl LogCursor {
    pub fn start(&self) -> LogStart {
        self.since.map_or(LogStart::Tail(BACKLOG), LogStart::Since)
    }

    /// Whether a reading goes on from the last. It does not after a restart, in another pod, or in a rotated file.
    pub fn is_continued_by(&self, reading: &[LogLine]) -> bool {
        self.latest.as_ref().is_none_or(|latest| reading.contains(latest))
    }

    /// The time of the latest line, after which others may be missing.
    pub fn time(&self) -> Option<Timestamp> {
        self.latest.as_ref()?.time
    }

    /// The lines of a reading that have not been given yet.
    pub fn advance(&mut self, mut reading: Vec<LogLine>) -> Vec<LogLine> {
        self.latest = reading.iter().filter(|line| line.time.is_some()).max_by_key(|line| line.time).cloned();
        let mut repeats = self.given.clone();
        reading.retain(|line| match repeats.get_mut(line) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        });
        // A second more, since the lines of standard output and standard error are not quite in the order of time.
        let overlap = self.time().and_then(|time| Timestamp::from_second(time.as_second() - 1).ok());
        let since = overlap.max(self.since).unwrap_or(Timestamp::UNIX_EPOCH);
        let may_come_again = |line: &LogLine| line.time.is_none_or(|time| time >= since);
        self.given.retain(|line, _| may_come_again(line));
        for line in reading.iter().filter(|line| may_come_again(line)) {
            *self.given.entry(line.clone()).or_default() += 1;
        }
        self.since = Some(since);
        reading
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(millis: i64, text: &str) -> LogLine {
        LogLine { time: Timestamp::from_millisecond(millis).ok(), text: text.to_owned() }
    }

    /// What a kubelet answers.
    fn reading(log: &[LogLine], start: LogStart) -> Vec<LogLine> {
        match start {
            LogStart::Tail(lines) => log[log.len().saturating_sub(lines as usize)..].to_vec(),
            LogStart::Since(since) => {
                log.iter().filter(|line| line.time.is_none_or(|time| time >= since)).cloned().collect()
            }
        }
    }

    #[test]
    fn every_line_is_given_once_wherever_the_readings_fall() {
        let mut log = vec![LogLine::stamped("from the kubelet")];
        let times = [5000, 5000, 5000, 5999, 6001, 5998, 6001, 9000, 9000, 60_000, 59_990, 60_000];
        log.extend(times.map(|time| line(time, "the same")));
        for step in 1..log.len() {
            let (mut cursor, mut given) = (LogCursor::default(), Vec::new());
            for written in (0..log.len()).step_by(step).chain([log.len(); 2]) {
                let reading = reading(&log[..written], cursor.start());
                assert!(cursor.is_continued_by(&reading));
                given.extend(cursor.advance(reading));
            }
            assert_eq!(given, log, "every {step} lines");
        }
    }

    #[test]
    fn a_burst_after_an_empty_log_is_given_whole_and_another_log_is_noticed() {
        let (mut cursor, log) = (LogCursor::default(), Vec::from_iter((0..5000).map(|time| line(time * 10, "a"))));
        assert_eq!(cursor.advance(Vec::new()), []);
        assert_eq!(cursor.advance(reading(&log, cursor.start())), log);
        assert_eq!(cursor.given.len(), 200);
        assert!(!cursor.is_continued_by(&[line(70_000, "started")]) && !cursor.is_continued_by(&[]));
    }
}
