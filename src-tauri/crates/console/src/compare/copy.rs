//! Copies compared objects from one connection to the other.

use qd_model::kubernetes::{NAMESPACE, applying};
use qd_model::{Key, KindId};
use qd_spec::plan::{Base, Intent};
use serde_json::{Value, json};

use super::comparable::moved;
use super::comparison::End;
use super::item::Item;
use crate::ErrorCode;
use crate::connection::Session;

/// Makes the objects on the side `to` equal those on the other. `all` is the whole comparison.
///
/// In a cluster this is an edit from what was compared to the other side's version. So fields that only this side has
/// go, what the server assigned stays, and Review asks about whatever has changed since.
pub(super) async fn intents(
    session: &Session,
    end: &End,
    to: usize,
    mut chosen: Vec<&Item>,
    all: &[Item],
) -> Vec<Intent> {
    chosen.sort_by_key(|item| applying::rank(&item.kind));
    let placed = |item: &Item, side: usize| {
        item.held[side].as_ref().map(|held| moved(&item.kind, held.value.clone(), &end.namespace))
    };
    let copy = |item: &Item| Some((item.kind.clone(), placed(item, 1 - to)?));
    let mut documents: Vec<(KindId, Value)> = chosen.iter().copied().filter_map(copy).collect();
    let connection = end.connection.clone();
    if end.is_files {
        let apply =
            |(kind, value): (KindId, Value)| Intent::Apply { connection: connection.clone(), kind, body: value.into() };
        return documents.into_iter().map(apply).collect();
    }
    if documents.iter().all(|(kind, _)| *kind != NAMESPACE) && lacks_namespace(session, &end.namespace).await {
        let bare = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": end.namespace}});
        let compared = all.iter().find(|item| item.kind == NAMESPACE).and_then(copy);
        documents.insert(0, compared.unwrap_or((NAMESPACE.into(), bare)));
    }
    let bases = chosen.iter().filter_map(|item| {
        let (held, text) = (item.held[to].as_ref()?, qd_manifest::write(&placed(item, to)?));
        Some(Base { kind: item.kind.clone(), key: held.key.clone(), text, uid: held.uid.clone() })
    });
    let text = documents.iter().map(|(_, value)| qd_manifest::write(value)).collect::<Vec<_>>().join("---\n");
    vec![Intent::Save { connection, text, bases: bases.collect(), kind: None, cluster: end.cluster.clone() }]
}

async fn lacks_namespace(session: &Session, name: &str) -> bool {
    let (kind, key) = (KindId::from(NAMESPACE), Key::named("", name));
    !name.is_empty() && session.connection.get(&kind, &key).await.is_err_and(|it| it.code == ErrorCode::NotFound)
}
