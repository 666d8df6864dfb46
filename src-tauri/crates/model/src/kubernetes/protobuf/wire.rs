//! The fields of a message, and the readers that put one in its place in a model.

use prost::encoding::decode_varint;

use crate::{Pairs, Scalar, Time};

/// The value of one field.
#[derive(Clone, Copy)]
pub(super) enum Wire<'a> {
    Number(u64),
    /// A text or a message.
    Bytes(&'a [u8]),
    /// A number of a fixed width. Kubernetes uses none.
    Fixed,
}

impl<'a> Wire<'a> {
    /// Takes a field's number and value from the start of `bytes`. If there is no whole field, it takes nothing.
    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Option<(u64, Self)> {
        let mut rest = Some(*bytes).filter(|rest| !rest.is_empty())?;
        let key = decode_varint(&mut rest).ok()?;
        let value = match key & 7 {
            0 => Self::Number(decode_varint(&mut rest).ok()?),
            1 => rest.split_off(..8).map(|_| Self::Fixed)?,
            2 => {
                let length = usize::try_from(decode_varint(&mut rest).ok()?).ok()?;
                Self::Bytes(rest.split_off(..length)?)
            }
            5 => rest.split_off(..4).map(|_| Self::Fixed)?,
            _ => return None,
        };
        *bytes = rest;
        Some((key >> 3, value))
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    /// A message's fields, up to the first that cannot be told from the next.
    pub fn fields(self) -> impl Iterator<Item = (u64, Wire<'a>)> {
        let mut bytes = self.bytes().unwrap_or_default();
        std::iter::from_fn(move || Self::take(&mut bytes))
    }

    pub fn field(self, number: u64) -> Option<Self> {
        self.fields().find(|(own, _)| *own == number).map(|(_, value)| value)
    }
}

/// Declares a reader for each message: `name: Model { number field, number field: reader; absent: _ }`.
///
/// Every field of the model must be named, so a model that gains one does not compile until it has a number. After the
/// semicolon come those that this message does not have.
macro_rules! messages {
    (@reader) => { $crate::kubernetes::protobuf::wire::plain };
    (@reader $reader:expr) => { $reader };
    ($($name:ident: $model:ident { $($number:literal $field:ident $(: $reader:expr)?),+ $(; $($absent:tt)+)? })+) => {$(
        pub(super) fn $name(model: &mut $model, message: $crate::kubernetes::protobuf::wire::Wire<'_>) {
            let $model { $($field: _,)+ $($($absent)+)? } = model;
            for (number, value) in message.fields() {
                match number {
                    $($number => messages!(@reader $($reader)?)(&mut model.$field, value),)+
                    _ => continue,
                }
            }
        }
    )+};
}

pub(super) use messages;

/// A value that one field holds whole.
pub(super) trait Plain: Sized {
    /// `None` for a field of another type.
    fn from_wire(value: Wire<'_>) -> Option<Self>;
}

impl Plain for i64 {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        if let Wire::Number(number) = value { Some(number.cast_signed()) } else { None }
    }
}

impl Plain for bool {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        i64::from_wire(value).map(|number| number != 0)
    }
}

/// Go's strings may hold any bytes. As in its JSON, those that are not UTF-8 are replaced.
impl Plain for String {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        let bytes = value.bytes()?;
        Some(str::from_utf8(bytes).map_or_else(|_| Self::from_utf8_lossy(bytes).into_owned(), Self::from))
    }
}

impl Plain for Box<str> {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        String::from_wire(value).map(Into::into)
    }
}

/// The server sends as empty the text that it leaves out of JSON.
impl Plain for Scalar {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        String::from_wire(value).filter(|text| !text.is_empty()).map(Into::into)
    }
}

/// A `Time` or a `MicroTime`. An absent one is an empty message.
impl Plain for Time {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        Some(Self(value.field(1).and_then(i64::from_wire)))
    }
}

impl<T: Plain> Plain for Option<T> {
    fn from_wire(value: Wire<'_>) -> Option<Self> {
        T::from_wire(value).map(Some)
    }
}

pub(super) fn plain<T: Plain>(field: &mut T, value: Wire<'_>) {
    if let Some(value) = T::from_wire(value) {
        *field = value;
    }
}

/// A number that the server sends as zero where it leaves it out of JSON.
pub(super) fn nonzero(field: &mut Option<i64>, value: Wire<'_>) {
    *field = i64::from_wire(value).filter(|number| *number != 0);
}

/// One item of a list of texts.
pub(super) fn texts<T: Plain>(list: &mut Vec<T>, value: Wire<'_>) {
    list.extend(T::from_wire(value));
}

/// One entry of a map of texts.
pub(super) fn text_map(map: &mut Pairs, entry: Wire<'_>) {
    add_entry(map, entry.field(1), entry.field(2));
}

/// One entry of a map of quantities, each of which is a message around its text.
pub(super) fn quantity_map(map: &mut Pairs, entry: Wire<'_>) {
    add_entry(map, entry.field(1), entry.field(2).and_then(|quantity| quantity.field(1)));
}

fn add_entry(map: &mut Pairs, key: Option<Wire<'_>>, value: Option<Wire<'_>>) {
    if let Some(key) = key.and_then(String::from_wire) {
        map.push(key, value.and_then(String::from_wire).unwrap_or_default().into());
    }
}

/// One item of a list of messages.
pub(super) fn list<T: Default>(read: impl Fn(&mut T, Wire<'_>)) -> impl Fn(&mut Vec<T>, Wire<'_>) {
    move |list, message| {
        if message.bytes().is_some() {
            read(list.push_mut(T::default()), message);
        }
    }
}

/// A message that may be absent.
pub(super) fn some<T: Default>(read: impl Fn(&mut T, Wire<'_>)) -> impl Fn(&mut Option<T>, Wire<'_>) {
    move |field, message| {
        if message.bytes().is_some() {
            read(field.get_or_insert_default(), message);
        }
    }
}

/// As [`some`], where the model has it in a box.
pub(super) fn boxed<T: Default>(read: impl Fn(&mut T, Wire<'_>)) -> impl Fn(&mut Option<Box<T>>, Wire<'_>) {
    some(move |field: &mut Box<T>, message: Wire<'_>| read(field, message))
}

/// The first field of a message. That is where protobuf puts a struct whose fields JSON writes inline.
pub(super) fn inline<T>(read: impl Fn(&mut T, Wire<'_>)) -> impl Fn(&mut T, Wire<'_>) {
    move |field, message| {
        if let Some(value) = message.field(1) {
            read(field, value);
        }
    }
}
