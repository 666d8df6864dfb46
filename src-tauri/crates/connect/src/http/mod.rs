//! The HTTP client and the polling that the REST connections share.

mod client;
mod poll;
mod tunnel;

pub use client::{Http, Reply};
pub(crate) use poll::CALM_ROUNDS;
pub use poll::{Polled, Poller};
pub use tunnel::{Tunnel, TunnelEnd};

/// Whether a URL's host is this machine, which no proxy can reach for us.
pub(crate) fn is_loopback(host: Option<&str>) -> bool {
    let host = host.unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}
