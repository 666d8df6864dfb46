//! Review and the overview agree on what is broken.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use qd_model::NoteLevel;

use super::*;
use crate::impact::Problems;

fn broken(snapshot: &Snapshot) -> BTreeSet<String> {
    Problems::find(snapshot, true, &[]).found.iter().map(|it| it.entry.meta.name.to_string()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_delete_names_just_those_that_need_attention_afterwards(
        reads in prop::collection::vec(0..3_usize, 3),
        selects in prop::collection::vec(0..3_usize, 3),
        deleted in prop::collection::btree_set(0..9_usize, 1..4),
    ) {
        let secrets = (0..3).map(|n| object("Secret", &format!("secret{n}"), "", "data: {url: YQ==}"));
        let pod = |n: usize| reading("secret", &format!("secret{}", reads[n]), "url");
        let workloads = (0..3).map(|n| workload("Deployment", &format!("app{n}"), "", &pod(n)));
        let services = (0..3).map(|n| service(&format!("service{n}"), &format!("app{}", selects[n]), "{port: 80}"));
        let all: Vec<_> = secrets.chain(workloads).chain(services).collect();
        let change = transition(&all.concat(), "", &deleted.iter().map(|n| &*all[*n]).collect::<String>());

        let notes = (CHECK.consequences)(&change).into_iter().map(|it| it.note).filter(|it| it.level <= NoteLevel::Warning);
        let named: BTreeSet<_> = notes.flat_map(|note| note.rows).map(|row| row[1].text().to_owned()).collect();
        prop_assert!(broken(&change.before).is_empty());
        prop_assert_eq!(named, broken(&change.after));
    }
}
