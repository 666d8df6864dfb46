//! Each system's typed objects, and what every system shares: references, quantities, selectors and snapshots. No I/O.

mod action;
mod assigned;
pub mod catalog;
mod decode;
mod entries;
mod entry;
pub mod fate;
mod finding;
mod identity;
mod incomplete;
mod kind_info;
pub mod kubeadmiral;
pub mod kubernetes;
mod labels;
mod meta;
mod model;
mod names;
mod note;
mod object;
pub mod podagent;
pub mod podling;
mod printer;
mod quantity;
mod reference;
mod row;
mod scalars;
mod secrets;
mod snapshot;
pub mod step;
pub mod storage;
mod summary;

pub use action::Action;
pub use assigned::{
    changed_fields, editable, edited_fields, is_copy, is_dump, portable, restorable, without_bookkeeping,
};
pub use decode::{Readable, from_json, from_value, from_value_strict, misshapen_field};
pub use entries::{Entries, EntryChange};
pub use entry::Entry;
pub use finding::{Finding, Fix, Report, Rule, Severity};
pub use identity::ClusterIdentity;
pub use incomplete::{Availability, Incomplete};
pub use kind_info::{KindInfo, Verb};
pub use labels::{Labels, Operator, Requirement, Selector, SelectorError};
pub use meta::{Meta, Owner};
pub(crate) use model::KnownType;
pub use model::{Model, ResourceType};
pub use names::{is_dns_label, is_dns_name, is_label_key, is_label_name};
pub use note::{Note, NoteLevel};
pub use object::{Object, RawObject};
pub use printer::PrinterColumn;
pub use quantity::{Quantity, QuantityError, show_bytes, show_cpu};
pub use reference::{ConnectionId, Key, KindId, Reference};
pub use row::{Amount, AmountColumn, Cell, CellView, Column, Health, Link, Row, Width, timestamp};
pub use scalars::{IntOrString, Pairs, Scalar, Stated, Time};
pub use secrets::{masked, may_hold_secret, redacted, secret_fields};
pub use snapshot::Snapshot;
