//! The JSONPath dialect of kubectl and of printer columns. It differs from RFC 9535 in its syntax, and in that an index
//! out of range or a comparison of unlike types fails the whole path, so no library reads it.

mod column;
mod parse;
mod select;
mod step;

use serde::Deserialize;
use serde_json::Value;

pub use column::{ColumnPath, ColumnPathError};
use step::Step;

/// A parsed path. One that cannot be parsed selects nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct JsonPath {
    pub text: String,
    steps: Option<Vec<Step>>,
}

impl From<String> for JsonPath {
    fn from(text: String) -> Self {
        Self { steps: parse::path(&text).filter(|steps| !steps.is_empty()), text }
    }
}

impl JsonPath {
    /// The first value that it selects, which is what the API server puts in a cell.
    pub fn first<'a>(&'a self, object: &'a Value) -> Option<&'a Value> {
        select::all(self.steps.as_ref()?, object)?.first().copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn fleet() -> Value {
        json!({
            "labels": {"a.b/c": "dotted", "plain": "simple"},
            "lead": "tern",
            "boats": [
                {"name": "auk", "crew": 2, "draft": 0.5, "afloat": false, "note": "a)b"},
                {"name": "tern", "crew": 9, "draft": 1.5, "afloat": true, "berth": {"quay": "east"}},
                {"name": "skua", "crew": 4, "draft": 2.5, "afloat": true, "limit": 4},
            ],
        })
    }

    fn first(path: &str, object: &Value) -> Option<Value> {
        JsonPath::from(path.to_owned()).first(object).cloned()
    }

    #[test]
    fn paths_select_as_in_the_api_server() {
        let cases = [
            (".boats[1:3].name", "tern"),
            (".boats[-1].name", "skua"),
            (".boats[-2:].name", "tern"),
            (".boats[::2].limit", "4"),
            (".boats[2,0].name", "skua"),
            (".boats[0]['missing','name']", "auk"),
            (".boats[].name", "auk"),
            (".boats[*].berth.quay", "east"),
            (".boats.*.name", "auk"),
            ("..quay", "east"),
            (".labels.*", "dotted"),
            (r".labels.a\.b/c", "dotted"),
            (r".labels['a\.b/c']", "dotted"),
            (".labels['plain']", "simple"),
            (r#".boats[?(@.name=="tern")].crew"#, "9"),
            (".boats[?(@.name != 'auk')].name", "tern"),
            (".boats[?(@.note=='a)b')].name", "auk"),
            (".boats[?(@.crew>5)].name", "tern"),
            (".boats[?(@.crew <= 2)].name", "auk"),
            (".boats[?(@.draft>=2.0)].name", "skua"),
            (".boats[?(@.afloat==true)].name", "tern"),
            (".boats[?(@.crew==@.limit)].name", "skua"),
            (".boats[?(@.berth)].name", "tern"),
            (".boats[?(@.limit!=5)].name", "skua"),
            (".lead} and {.labels", "tern"),
        ];
        for (path, expected) in cases {
            assert_eq!(
                first(path, &fleet()).map(|it| it.to_string().replace('"', "")).as_deref(),
                Some(expected),
                "{path}"
            );
        }
    }

    #[test]
    fn what_fails_in_the_api_server_selects_nothing() {
        let paths = [
            ".boats[3].name",
            ".boats[1:4].name",
            ".boats[0,7].name",
            ".boats[::0].name",
            ".labels[*]",
            ".labels['a.b/c']",
            r#".labels["plain"]"#,
            ".boats[?(@.crew=='2')].name",
            ".boats[?(@.draft>1)].name",
            ".boats[?(@.afloat>false)].name",
            ".boats[?(@.name='auk')].name",
            ".boats[?(@.crew>1 && @.crew<3)].name",
            ".boats[",
            ".boats length",
            "",
        ];
        for path in paths {
            assert_eq!(first(path, &fleet()), None, "{path}");
        }
    }

    #[test]
    fn an_empty_list_ends_a_slice_of_several_lists() {
        assert_eq!(first("[*][*]", &json!([[1], []])), Some(json!(1)));
        assert_eq!(first("[*][*]", &json!([[], [1]])), None);
    }

    #[test]
    fn a_path_that_multiplies_its_matches_is_given_up() {
        let nested = (0..60).fold(json!(1), |inner, _| json!([inner]));
        assert_eq!(first(&"[0,0]".repeat(60), &nested), None);
        assert_eq!(first(&"[0]".repeat(60), &nested), Some(json!(1)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_path_panics(path in r#"(\.boats|\.name|\[\?\(|\)\]|9223372036854775807|[-.*:,@='"\\<é01 \[\]}]){0,12}"#) {
            first(&path, &fleet());
        }
    }
}
