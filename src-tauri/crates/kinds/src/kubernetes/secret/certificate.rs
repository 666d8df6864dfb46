//! What a Secret's row and detail pane say of its certificate.

use qd_model::kubernetes::{Certificate, HeldCertificate};
use qd_model::{Cell, Health, timestamp};
use qd_spec::detail::Detail;

/// The end is near within this time, or within a fifth of the certificate's life if that is less. Issuers renew with a
/// third left, so a certificate that is renewed on time is never marked.
const NEAR: i64 = 30 * 86_400;

/// The certificate's state at `now`, and its end.
pub(super) fn cells(held: &HeldCertificate, now: i64) -> [Cell; 2] {
    let Certificate { starts, ends, .. } = match held {
        HeldCertificate::Absent => return [Cell::Empty, Cell::Empty],
        HeldCertificate::Withheld => return [Cell::Unread, Cell::Empty],
        HeldCertificate::Unreadable => return [Cell::text("Not readable"), Cell::Empty],
        HeldCertificate::Read(certificate) => certificate,
    };
    let state = match ends - now {
        ..0 => Cell::status(Health::Failing, format!("Expired {}", day(*ends))),
        _ if *starts > now => Cell::status(Health::Warning, format!("Not valid before {}", day(*starts))),
        left if left < NEAR.min((ends - starts) / 5) => {
            Cell::status(Health::Warning, format!("Ends soon, {}", day(*ends)))
        }
        _ => Cell::status(Health::Neutral, format!("Ends {}", day(*ends))),
    };
    // Under "Expires", an age would read as the time that is left.
    [state, if *ends < now { Cell::amount(timestamp(*ends), -ends) } else { Cell::Time(*ends) }]
}

/// The certificate's state at `now`, with the day of its end.
pub(crate) fn certificate_state(held: &HeldCertificate, now: i64) -> Cell {
    let [state, _] = cells(held, now);
    state
}

/// In UTC.
fn day(seconds: i64) -> String {
    timestamp(seconds).split('T').take(1).collect()
}

pub(super) fn section(held: &HeldCertificate, detail: &mut Detail) {
    if let HeldCertificate::Read(certificate) = held {
        detail.facts("Certificate", certificate_facts(certificate));
    }
}

pub(crate) fn certificate_facts(certificate: &Certificate) -> [(&'static str, Cell); 4] {
    [
        ("Subject", Cell::text(&*certificate.subject)),
        ("Names", Cell::joined(&certificate.names)),
        ("Issuer", Cell::text(&*certificate.issuer)),
        ("Valid", Cell::text(format!("{} to {}", day(certificate.starts), day(certificate.ends)))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_near_in_proportion_to_the_life() {
        const DAY: i64 = 86_400;
        let state = |life: i64, now: i64| {
            let (subject, issuer, names) = Default::default();
            let certificate = Certificate { subject, issuer, names, starts: 0, ends: life * DAY };
            cells(&HeldCertificate::Read(certificate), now * DAY)[0].clone()
        };
        assert_eq!(state(90, 91), Cell::status(Health::Failing, "Expired 1970-04-01"));
        assert_eq!(state(90, 73), Cell::status(Health::Warning, "Ends soon, 1970-04-01"));
        assert_eq!(state(90, 61), Cell::status(Health::Neutral, "Ends 1970-04-01"));
        assert_eq!(state(1, 0), Cell::status(Health::Neutral, "Ends 1970-01-02"));
        assert_eq!(state(3650, 3600), Cell::status(Health::Neutral, "Ends 1979-12-30"));
        assert_eq!(state(90, -1), Cell::status(Health::Warning, "Not valid before 1970-01-01"));
    }
}
