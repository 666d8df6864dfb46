//! CertificateSigningRequests.

use qd_model::kubernetes::SigningRequest;
use qd_model::{Cell, Column, Health, Row};
use qd_spec::{Area, Kind, NameSyntax};

use crate::kubernetes::KubernetesApi;

pub(super) struct SigningRequestKind;

impl Kind for SigningRequestKind {
    type Model = SigningRequest;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![
            Column::wide("Signer name").unspaced(),
            Column::text("Requestor"),
            Column::text("Requested duration").unspaced(),
            Column::text("Condition"),
        ]
    }

    fn row(SigningRequest { spec, status, .. }: &SigningRequest) -> Row {
        let has = |condition| status.conditions.get(condition).is_some();
        let (failed, issued) = (has("Failed"), !status.certificate.is_empty());
        let (health, decision) = match () {
            () if has("Denied") => (Health::Warning, "Denied"),
            () if has("Approved") => (if issued { Health::Healthy } else { Health::Working }, "Approved"),
            () => (Health::Working, "Pending"),
        };
        let words = [decision, if failed { ",Failed" } else { "" }, if issued { ",Issued" } else { "" }].concat();
        Row::new([
            Cell::text(&*spec.signer_name),
            Cell::text(&*spec.username),
            spec.expiration_seconds.map_or(Cell::Empty, |seconds| Cell::amount(duration(seconds), seconds)),
            Cell::status(if failed { Health::Failing } else { health }, words),
        ])
    }
}

/// A length of time as kubectl writes it: the longer it is, the less exactly.
fn duration(seconds: i64) -> String {
    const MINUTE: i64 = 60;
    const HOUR: i64 = 60 * MINUTE;
    const DAY: i64 = 24 * HOUR;
    const YEAR: i64 = 365 * DAY;
    // Each unit with the length from which it is used, and that from which the next smaller unit is left out.
    let units = [
        (YEAR, 'y', 2 * YEAR, 8 * YEAR),
        (DAY, 'd', 2 * DAY, 8 * DAY),
        (HOUR, 'h', 3 * HOUR, 8 * HOUR),
        (MINUTE, 'm', 2 * MINUTE, 10 * MINUTE),
        (1, 's', i64::MIN, i64::MIN),
    ];
    let mut fitting = units.into_iter().skip_while(|(_, _, from, _)| seconds < *from);
    let Some((length, unit, _, rounded_from)) = fitting.next() else { return String::new() };
    match fitting.next().map(|(smaller, unit, ..)| (seconds % length / smaller, unit)) {
        Some((rest, small)) if rest > 0 && seconds < rounded_from => format!("{}{unit}{rest}{small}", seconds / length),
        _ => format!("{}{unit}", seconds / length),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_duration_reads_as_in_kubectl() {
        let seconds = [119, 150, 600, 3600, 10_799, 12_600, 30_600, 86_400, 180_000, 700_000, 31_536_000, 63_158_400];
        let expected = ["119s", "2m30s", "10m", "60m", "179m", "3h30m", "8h", "24h", "2d2h", "8d", "365d", "2y1d"];
        assert_eq!(seconds.map(super::duration), expected);
    }
}
