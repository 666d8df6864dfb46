//! Holds the models of built-in kinds against Kubernetes' own schemas, since a misspelt field would read as absent.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;

use qd_model::kubernetes::*;
use qd_model::{KindId, Model, Object};
use qd_spec::schema::{Schema, Type, builtin};
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::round_trip::round_trip;

/// Each field of each struct, and whether a schema has it. A shared struct has fields that only some of its uses have.
type Fields = RefCell<BTreeMap<(&'static str, &'static str), bool>>;

/// Gives a model a value of the schema's type for every field that it asks for.
#[derive(Clone, Copy)]
struct Probe<'a> {
    schema: Schema<'a>,
    fields: &'a Fields,
}

impl IntoDeserializer<'_> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.schema.kind() {
            // This text also reads as a time.
            Type::Text | Type::Quantity => visitor.visit_str("2030-01-01T00:00:00Z"),
            Type::Integer | Type::Number | Type::IntOrString => visitor.visit_i64(1),
            Type::Boolean => visitor.visit_bool(true),
            Type::List => {
                let item = self.schema.item().map(|schema| Self { schema, ..self });
                visitor.visit_seq(SeqDeserializer::new(item.into_iter()))
            }
            Type::Object | Type::Any => visitor.visit_map(MapDeserializer::new(std::iter::empty::<(&str, Self)>())),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let present = fields.iter().filter_map(|field| {
            let schema = self.schema.field(field);
            *self.fields.borrow_mut().entry((name, field)).or_default() |= schema.is_some();
            Some((*field, Self { schema: schema?, ..self }))
        });
        visitor.visit_map(MapDeserializer::new(present))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(variants[0].into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }
}

fn probe<M: Model>(fields: &Fields) -> &'static str {
    let root = builtin(M::TYPE.api_version, KindId::from(M::TYPE.id).name()).unwrap();
    let read = M::deserialize(Probe { schema: Schema::new(&root), fields });
    assert_eq!(read.err(), None, "a field of {} has the wrong type", M::TYPE.id);
    M::TYPE.id
}

/// The checks that need a model's type.
pub(super) struct BuiltIn {
    pub id: &'static str,
    probe: fn(&Fields) -> &'static str,
    pub round_trip: fn(&Object),
}

const fn built_in<M: Model + Debug>() -> BuiltIn {
    BuiltIn { id: M::TYPE.id, probe: probe::<M>, round_trip: round_trip::<M> }
}

/// Every built-in model but Secret's, which has no `Debug`.
pub(super) const BUILT_IN: &[BuiltIn] = &[
    built_in::<AdmissionPolicy>(),
    built_in::<AdmissionPolicyBinding>(),
    built_in::<ApiService>(),
    built_in::<Autoscaler>(),
    built_in::<Claim>(),
    built_in::<ClusterRole>(),
    built_in::<ClusterRoleBinding>(),
    built_in::<ComponentStatus>(),
    built_in::<ConfigMap>(),
    built_in::<ControllerRevision>(),
    built_in::<Crd>(),
    built_in::<CronJob>(),
    built_in::<CsiCapacity>(),
    built_in::<CsiDriver>(),
    built_in::<CsiNode>(),
    built_in::<DaemonSet>(),
    built_in::<Deployment>(),
    built_in::<DisruptionBudget>(),
    built_in::<EndpointSlice>(),
    built_in::<Endpoints>(),
    built_in::<Event>(),
    built_in::<FlowSchema>(),
    built_in::<GroupedEvent>(),
    built_in::<Ingress>(),
    built_in::<IngressClass>(),
    built_in::<IpAddress>(),
    built_in::<Job>(),
    built_in::<Lease>(),
    built_in::<LimitRange>(),
    built_in::<MutatingWebhooks>(),
    built_in::<Namespace>(),
    built_in::<NetworkPolicy>(),
    built_in::<Node>(),
    built_in::<Pod>(),
    built_in::<PriorityClass>(),
    built_in::<PriorityLevel>(),
    built_in::<ReplicaSet>(),
    built_in::<ReplicationController>(),
    built_in::<ResourceClaim>(),
    built_in::<ResourceQuota>(),
    built_in::<ResourceSlice>(),
    built_in::<Role>(),
    built_in::<RoleBinding>(),
    built_in::<RuntimeClass>(),
    built_in::<Service>(),
    built_in::<ServiceAccount>(),
    built_in::<ServiceCidr>(),
    built_in::<SigningRequest>(),
    built_in::<StatefulSet>(),
    built_in::<StorageClass>(),
    built_in::<StoredPodTemplate>(),
    built_in::<ValidatingWebhooks>(),
    built_in::<Volume>(),
    built_in::<VolumeAttachment>(),
    built_in::<VolumeAttributesClass>(),
];

#[test]
fn every_field_of_a_built_in_model_has_its_name_and_type_from_the_schema() {
    let fields = Fields::default();
    let probed: Vec<_> =
        BUILT_IN.iter().map(|model| (model.probe)(&fields)).chain([probe::<Secret>(&fields)]).collect();
    assert!(qd_model::catalog::installed_with(POD).all(|known| probed.contains(&known.id)));
    let unknown: Vec<_> = fields.take().into_iter().filter(|(_, found)| !found).map(|(field, _)| field).collect();
    let of_older_versions = [
        ("AutoscalerSpec", "targetCPUUtilizationPercentage"),
        ("AutoscalerStatus", "currentCPUUtilizationPercentage"),
        ("MetricSource", "averageValue"),
        ("MetricSource", "currentAverageUtilization"),
        ("MetricSource", "currentAverageValue"),
        ("MetricSource", "currentValue"),
        ("MetricSource", "metricName"),
        ("MetricSource", "targetAverageUtilization"),
        ("MetricSource", "targetAverageValue"),
        ("MetricSource", "targetValue"),
    ];
    let (older, others): (Vec<_>, Vec<_>) = unknown.into_iter().partition(|field| of_older_versions.contains(field));
    assert_eq!(older, of_older_versions);
    // One is Quartermaster's, and a connection adds the other.
    assert_eq!(others, [("Condition", "time"), ("Secret", KEY_COUNT)]);
}
