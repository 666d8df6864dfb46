//! What holds for any input. The runs are seeded, so they are the same each time.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use qd_model::kubeadmiral::annotations;
use serde_json::{Value, json};

use super::Scenario;

fn any_count() -> BoxedStrategy<i64> {
    prop_oneof![6 => 0..20_i64, 1 => -5..0_i64, 1 => any::<i64>(), 1 => Just(i64::MAX), 1 => Just(i64::MIN)].boxed()
}

/// Per cluster: weight, minimum, maximum, priority, current count, estimate, scheduled, limit and two amounts of CPU.
fn scenarios(count: fn() -> BoxedStrategy<i64>) -> impl Strategy<Value = Scenario> {
    let numbers = prop::collection::vec(prop::array::uniform10(prop::option::weighted(0.4, count())), 1..7);
    (numbers, count(), any::<[bool; 3]>()).prop_map(|(numbers, replicas, [packs, avoids, weighs])| {
        let named = || numbers.iter().enumerate().map(|(index, own)| (format!("c{index}"), own));
        let column = |at: usize| named().filter_map(|(name, own)| Some((name, own[at]?))).collect::<Vec<_>>();
        let map = |at| Value::Object(column(at).into_iter().map(|(name, count)| (name, count.into())).collect());
        let preferences = named().map(|(name, own)| {
            (name, json!({"weight": own[0].filter(|_| weighs), "minReplicas": own[1], "maxReplicas": own[2], "priority": own[3]}))
        });
        let limits = column(7).into_iter().map(|(name, limit)| json!({"cluster": name, "limitedCapacity": limit}));
        Scenario::dividing(replicas, preferences.collect())
            .with("replicasStrategy", if packs { "Binpack" } else { "Spread" })
            .with("reschedulePolicy", json!({"replicaRescheduling": {"avoidDisruption": avoids}}))
            .running(map(4))
            .auto_migrating(json!({"estimatedCapacity": map(5), "scheduledReplicas": map(6)}))
            .annotated(annotations::MIGRATION, json!({"replicasMigrations": limits.collect::<Value>()}))
            .edit(|scenario| {
                for (cluster, own) in scenario.clusters.iter_mut().zip(&numbers) {
                    cluster["status"]["resources"] = json!({"allocatable": {"cpu": own[8]}, "available": {"cpu": own[9]}});
                }
            })
    })
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten().map(|(key, inner)| (key.replace('/', "~1"), inner));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, inner)| (index.to_string(), inner));
    fields
        .chain(items)
        .flat_map(|(step, inner)| pointers(inner, &format!("{at}/{step}")))
        .chain([at.to_owned()])
        .collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(300) })]

    #[test]
    fn extreme_numbers_end_in_an_answer(scenario in scenarios(any_count)) {
        let report = scenario.report();
        prop_assert!(report.placement.is_some() != report.error.is_some());
        prop_assert!(report.placement.iter().flatten().all(|(name, count)| report.selected.contains(name) && *count != Some(0)));
    }

    #[test]
    fn a_wrong_total_never_goes_unmentioned(scenario in scenarios(|| (0..20_i64).boxed())) {
        let report = scenario.report();
        let placed: i64 = report.placement.unwrap().into_values().flatten().sum();
        let about_totals = ["replicas-dropped", "all-weights-zero", "weights-collapse", "overflow-exceeds-total", "binpack-deferred", "binpack-scale-up-ignores-estimate"];
        let mentioned = report.warnings.iter().any(|warning| about_totals.contains(&&*warning.id));
        prop_assert!(mentioned || scenario.workload["spec"]["replicas"] == placed);
    }

    #[test]
    fn the_order_of_clusters_does_not_matter(scenario in scenarios(any_count)) {
        let reversed = scenario.clone().edit(|scenario| scenario.clusters.reverse());
        prop_assert_eq!(scenario.report().placement, reversed.report().placement);
    }

    #[test]
    fn a_misshapen_field_ends_in_an_answer(mut scenario in scenarios(any_count), target in 0..4_usize, place: prop::sample::Index, junk in 0..7_usize) {
        let junk = [json!(null), json!("x"), json!(1.5), json!(-1), json!([[]]), json!({"": {}}), json!(true)][junk].clone();
        let document = [&mut scenario.workload, &mut scenario.policy, &mut scenario.clusters[0], &mut scenario.others[0]].into_iter().nth(target).unwrap();
        let pointer = place.get(&pointers(document, "")).clone();
        *document.pointer_mut(&pointer).unwrap() = junk;
        let report = scenario.report();
        prop_assert!(report.placement.is_some() != report.detail.is_some());
    }
}
