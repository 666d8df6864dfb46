//! A file that is meant as a party's spec and cannot be read.

/// It may be listed as no object, so without this its party would be missing from the federation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadableSpec {
    pub file: String,
    /// A clause, such as the parser's message.
    pub cause: String,
    pub party_id: Option<u32>,
    /// Whether its party is still listed, as the file was when it could last be read.
    pub is_listed: bool,
}

impl UnreadableSpec {
    /// `None` unless a line of the text starts with a key by which a spec is recognised.
    pub fn guess(file: &str, text: &str, cause: &str) -> Option<Self> {
        // Routes have a `partyId` too, so the party's own is the one that is least indented.
        let value_of = |key: &str| {
            let values = text.lines().filter_map(|line| {
                let rest = line.trim_start().trim_start_matches(['"', '\'']).strip_prefix(key)?;
                let rest = rest.trim_start_matches(['"', '\'']);
                rest.starts_with([':', ' ']).then(|| (line.len() - line.trim_start().len(), rest))
            });
            values.min_by_key(|(indent, _)| *indent)
        };
        let (chart, id) = (value_of("chartName"), value_of("partyId"));
        let id = id.filter(|(indent, _)| *indent <= chart.map_or(0, |(own, _)| own));
        let digits = |(_, rest): (usize, &str)| {
            let value = rest.trim_start_matches([':', ' ', '"', '\'']);
            value.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
        };
        let is_spec = id.is_some() || chart.is_some_and(|(indent, _)| indent == 0);
        is_spec.then(|| Self {
            file: file.to_owned(),
            cause: cause.to_owned(),
            party_id: id.and_then(digits),
            is_listed: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_and_its_own_id_are_recognised_in_broken_text() {
        let routes = "rollsite:\n  partyList:\n  - partyIp: [\n    partyId: 2\n";
        for (text, expected) in [
            (format!("{routes}chartName: fate\npartyId: '1' # ours\n"), Some(Some(1))),
            (format!("{routes}chartName: fate\n"), Some(None)),
            ("spec:\n  clusterSpec:\n    chartName: fate\n    partyId: 5\n  [".to_owned(), Some(Some(5))),
            ("{\r\n  \"chartName\": \"fate\",\r\n  \"partyId\": 6,\r\n".to_owned(), Some(Some(6))),
            ("partyId 99999999999999\n".to_owned(), Some(None)),
            (routes.to_owned(), None),
            ("release:\n  chartName: [".to_owned(), None),
            ("# chartName: fate\nchartNames: [".to_owned(), None),
        ] {
            assert_eq!(UnreadableSpec::guess("a.yaml", &text, "").map(|spec| spec.party_id), expected, "{text}");
        }
    }
}
