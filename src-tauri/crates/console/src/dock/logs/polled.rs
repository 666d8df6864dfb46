//! Feeds a log view from a service that is polled for its logs, as KubeFATE is for a party's.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use jiff::Timestamp;
use qd_connect::{LogRound, LogRounds};

use super::buffer::Source;
use super::follow::{Feed, FeedState};

/// The service does not say which pod a line is from, so the object's `name` stands in its place.
pub(super) async fn follow(feed: &Feed, name: &str, mut rounds: LogRounds) {
    let mut sources = HashMap::new();
    while let Some(round) = rounds.next().await {
        feed.update(|state| {
            state.answered = true;
            match round {
                Ok(round) => take(round, name, &mut sources, state),
                Err(cause) => state.note = Some(cause.message),
            }
        });
    }
}

/// `sources` has each container's source, and the time of its latest line.
fn take(
    LogRound { containers, lines }: LogRound,
    name: &str,
    sources: &mut HashMap<String, (Arc<Source>, Option<Timestamp>)>,
    state: &mut FeedState,
) {
    state.note = containers.is_empty().then(|| "There is no pod just now. Lines will follow when one starts.".into());
    state.containers.extend(containers);
    for (container, read) in lines {
        let (source, latest) = sources.entry(container.clone()).or_insert_with(|| {
            state.sources += 1;
            (Arc::new(Source { pod: name.to_owned(), container, number: state.sources - 1 }), None)
        });
        state.errors.remove(&source.number);
        match read {
            Ok(lines) => {
                for line in lines {
                    // One container's lines keep their order, even if its clock steps back.
                    *latest = line.time.max(*latest);
                    state.buffer.add(source, latest.unwrap_or_else(Timestamp::now), &line.text);
                }
            }
            Err(cause) => drop(state.errors.insert(source.number, (source.clone(), cause.message))),
        }
    }
}
