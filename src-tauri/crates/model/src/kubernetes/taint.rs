//! Taints and the tolerations that answer them.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Scalar;
use crate::scalars::Stated;

/// The key of the taint that mirrors a cordon.
pub const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

/// What a taint does to pods that do not tolerate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

impl Effect {
    /// `None` for an unknown effect.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "NoSchedule" => Some(Self::NoSchedule),
            "PreferNoSchedule" => Some(Self::PreferNoSchedule),
            "NoExecute" => Some(Self::NoExecute),
            _ => None,
        }
    }
}

/// A taint with a known effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: Effect,
}

impl Taint {
    /// `None` for an unknown effect.
    pub(super) fn new(taint: &TaintSpec) -> Option<Self> {
        Some(Self { key: taint.key.to_string(), value: taint.value.to_string(), effect: Effect::parse(&taint.effect)? })
    }

    /// Whether Kubernetes sets it to mirror the node's state, such as not ready or cordoned.
    pub fn is_condition(&self) -> bool {
        self.key.starts_with("node.kubernetes.io/")
    }
}

/// As `kubectl taint` writes it: `dedicated=gpu:NoSchedule`.
impl fmt::Display for Taint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(out, "{}{equals}{}:{:?}", self.key, self.value, self.effect)
    }
}

/// A toleration with a known operator and effect. A field that is `None` matches any value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Toleration {
    pub key: Option<Box<str>>,
    pub value: Option<Box<str>>,
    pub effect: Option<Effect>,
    /// How long it holds off a `NoExecute` taint. `None` is for good.
    pub seconds: Option<i64>,
}

impl Toleration {
    /// `None` for an unknown operator or effect, which tolerates nothing.
    pub fn new(toleration: &TolerationSpec) -> Option<Self> {
        let value = match &*toleration.operator {
            "Exists" => None,
            "" | "Equal" => Some(Box::from(&*toleration.value)),
            _ => return None,
        };
        let effect = match toleration.effect.stated() {
            Some(effect) => Some(Effect::parse(effect)?),
            None => None,
        };
        Some(Self {
            key: toleration.key.stated().map(Into::into),
            value,
            effect,
            seconds: toleration.toleration_seconds,
        })
    }

    /// Whether it matches the taint's key, value and effect.
    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.effect.is_none_or(|effect| effect == taint.effect)
            && self.key.as_deref().is_none_or(|key| key == taint.key)
            && self.value.as_deref().is_none_or(|value| value == taint.value)
    }
}

/// A taint as a node states it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TaintSpec {
    pub key: Scalar,
    pub value: Scalar,
    pub effect: String,
}

/// A toleration as a pod states it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TolerationSpec {
    pub key: String,
    pub operator: String,
    pub value: Scalar,
    pub effect: String,
    pub toleration_seconds: Option<i64>,
}
