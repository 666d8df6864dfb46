//! Damaged objects, sent to the API server as new ones.

use http::Method;
use qd_kinds::registry;
use qd_kinds::validate::{self, Context};
use qd_manifest::Json;
use qd_model::{KindInfo, Object, ResourceType, catalog};
use qd_spec::schema::{Schema, Schemas};
use rand::Rng;
use rand::rngs::StdRng;

use crate::damage;
use crate::verdict::{Verdict, collection, depends_on_setup, disagreement, dry_run};

/// The cases in which we and the server disagree. Each seed is first tried as it is.
pub async fn compare(
    client: &kube::Client,
    seeds: &[Object],
    (custom, schemas): (&KindInfo, &Schemas),
    cases: usize,
    random: &mut StdRng,
) -> Vec<String> {
    let check = |object: &Object| {
        validate::objects(std::slice::from_ref(object), Context { schemas: Some(schemas), ..Context::default() })
    };
    let (mut accepted, mut refused, mut disagreements) = (0, 0, Vec::new());
    for (case, seed) in seeds.iter().cycle().take(cases).enumerate() {
        let (mut value, schema) = (seed.value.clone(), registry::schema(seed, schemas).unwrap());
        let wanted = if case < seeds.len() { 0 } else { 1 + usize::from(random.random_bool(0.25)) };
        let edits = damage::apply(&mut value, Schema::new(&schema), wanted, random);
        let object = Object::from_document(value).unwrap();
        let findings = check(&object);
        assert!(wanted > 0 || findings.is_empty(), "{} {}: {findings:?}", seed.kind, seed.key);
        // The server makes up a name for a LimitRange, but nothing could apply that file a second time.
        let is_nameless = seed.kind.name() == "LimitRange" && object.value.stated("metadata.name").is_none();
        if depends_on_setup(&findings) || is_nameless {
            continue;
        }
        let info = catalog::find(&object.kind).map_or(custom.clone(), ResourceType::info);
        let verdict = dry_run(client, Method::POST, &collection(&seed.value, &info, "default"), &object.value).await;
        assert!(wanted > 0 || matches!(verdict, Verdict::Accepted(_)), "{} {}: {verdict:?}", seed.kind, seed.key);
        accepted += usize::from(matches!(verdict, Verdict::Accepted(_)));
        refused += usize::from(matches!(verdict, Verdict::Refused { .. }));
        let of_stored = || match &verdict {
            Verdict::Accepted(stored) => disagreement(&check(&Object::read(stored.clone(), None)), &verdict, &[]),
            _ => None,
        };
        if let Some(why) = disagreement(&findings, &verdict, &damage::paths_of(&edits)).or_else(of_stored) {
            let edits = serde_json::to_string(&edits).unwrap();
            disagreements.push(format!("{} {}: {why}\n    after {edits}", seed.kind, seed.key));
        }
    }
    println!("The server accepted {accepted} new objects and refused {refused}.");
    assert!(accepted > refused / 4 && refused > accepted / 4, "{accepted} accepted, {refused} refused");
    disagreements
}
