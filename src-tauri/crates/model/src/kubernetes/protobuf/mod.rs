//! Pods, nodes and events in the API server's protobuf, read straight into their models.
//!
//! The field numbers are those of `generated.proto` in k8s.io/api and k8s.io/apimachinery, which never change. A field
//! that no model has is skipped by its length, so `managedFields` costs nothing to read.

mod common;
mod envelope;
mod event;
mod node;
mod pod;
mod volume;
mod wire;

use std::any::Any;

pub use envelope::{Header, ListMeta, ListReader, MAGIC, WatchEvent, status};

use self::wire::Wire;
use crate::kubernetes::{EVENT, NODE, POD};

/// The kinds whose models [`read`] knows. They are those of which a large cluster has the most.
pub const KINDS: &[&str] = &[POD, NODE, EVENT];

/// The model of one of [`KINDS`], or any object's metadata as an `AnyObject`. Any other model stays empty. As in JSON,
/// a misshapen field costs only itself.
pub fn read<M: Any + Default>(message: &[u8]) -> M {
    let (mut model, message) = (M::default(), Wire::Bytes(message));
    let any: &mut dyn Any = &mut model;
    if let Some(model) = any.downcast_mut() {
        pod::pod(model, message);
    } else if let Some(model) = any.downcast_mut() {
        node::node(model, message);
    } else if let Some(model) = any.downcast_mut() {
        event::event(model, message);
    } else if let Some(model) = any.downcast_mut() {
        common::partial_object_metadata(model, message);
    }
    model
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use prost::encoding::encode_varint;

    use super::*;
    use crate::Model;
    use crate::kubernetes::{Event, Node, Pod};

    fn field(number: u64, parts: &[&[u8]]) -> Vec<u8> {
        let (mut bytes, content) = (Vec::new(), parts.concat());
        encode_varint((number << 3) | 2, &mut bytes);
        encode_varint(content.len() as u64, &mut bytes);
        [bytes, content].concat()
    }

    fn named(name: &str) -> Vec<u8> {
        field(1, &[&field(1, &[name.as_bytes()])])
    }

    #[test]
    fn a_newer_or_misshapen_field_costs_only_itself() {
        let newer = [&field(900, &[b"new"])[..], &[0xf8, 7, 1], &[0xf9, 7], &[0; 8], &[0xfd, 7], &[0; 4]].concat();
        let (containers_as_number, priority_as_text) = ([2 << 3, 7], field(25, &[b"high"]));
        let overlong_affinity = field(18, &[&[0x0a, 99]]);
        let node = field(10, &[b"n\xff"]);
        let spec = field(2, &[&newer, &containers_as_number, &priority_as_text, &overlong_affinity, &node]);
        let mut expected = Pod::default();
        (expected.metadata.name, expected.spec.node_name) = ("web".into(), "n\u{fffd}".into());
        assert_eq!(read::<Pod>(&[spec, named("web")].concat()), expected);
    }

    #[test]
    fn a_newer_source_does_not_pass_for_an_empty_directory() {
        let pod: Pod = read(&field(2, &[&field(1, &[&field(2, &[&field(99, &[])])])]));
        assert_eq!(pod.spec.volumes[0].sources.keys().collect::<Vec<_>>(), ["unknown"]);
    }

    #[test]
    fn a_list_is_whole_only_once_its_last_item_has_arrived() {
        let items = [named("a"), named(&"b".repeat(200))];
        let metadata = field(1, &[&field(2, &[b"7"]), &field(3, &[b"next"])]);
        let list = field(2, &[&metadata, &field(2, &[&items[0]]), &field(2, &[&items[1]])]);
        let whole = [MAGIC, &field(1, &[&field(2, &[b"PodList"])]), &list].concat();
        for length in 0..whole.len() {
            let mut arrived = &whole[..length];
            let Some((metadata, mut reader)) = ListReader::start(&mut arrived) else { continue };
            assert_eq!((&*metadata.resource_version, &*metadata.continue_token), ("7", "next"));
            let mut found: Vec<_> = std::iter::from_fn(|| reader.item(&mut arrived)).collect();
            assert!(!reader.is_finished());
            let rest = [arrived, &whole[length..], &field(2, &[b"after the list"])].concat();
            let mut rest = &rest[..];
            found.extend(std::iter::from_fn(|| reader.item(&mut rest)));
            assert!(reader.is_finished() && found == items);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_bytes_cause_a_panic(path in prop::collection::vec(1..20_u64, 0..6), bytes: Vec<u8>) {
            let message = path.iter().fold(bytes, |inner, number| field(*number, &[&inner]));
            read::<Pod>(&message).summary();
            read::<Node>(&message).summary();
            read::<Event>(&message).summary();
            let wrapped = [MAGIC, &message].concat();
            let _ = (Header::of(&message), status(&wrapped), ListReader::start(&mut &wrapped[..]));
            WatchEvent::take(&mut &message[..]);
        }
    }
}
