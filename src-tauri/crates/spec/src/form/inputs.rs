//! Fields that hold one value. Emptying one removes it from the document, unless it is required.

use std::sync::Arc;

use qd_manifest::{Edit, Json};
use qd_model::{Quantity, show_bytes, show_cpu};
use serde_json::Value;

use super::{Choice, Field, Scope, Widget, codec};

/// One line of text.
pub fn text(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Text)
}

/// Text of several lines.
pub fn multiline(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Multiline)
}

/// Masked, with a button that generates one.
pub fn password(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Password).masked()
}

/// Typed as plain text and stored in base64.
pub fn base64(path: &str, label: &str) -> Field {
    multiline(path, label).stored(codec::show_base64, codec::base64)
}

/// A whole number.
pub fn number(path: &str, label: &str) -> Field {
    text(path, label).stored(codec::scalar, codec::integer).narrow()
}

/// A number that may have a fraction.
pub fn decimal(path: &str, label: &str) -> Field {
    number(path, label).stored(codec::scalar, codec::decimal)
}

/// A whole number that is stored as a string: `"9370"`.
pub fn number_as_string(path: &str, label: &str) -> Field {
    number(path, label).stored(codec::scalar, |text| Ok(codec::integer(text)?.to_string().into()))
}

/// A number where the text is one, else a string: `8080`, `http`, `25%`.
pub fn int_or_string(path: &str, label: &str) -> Field {
    number(path, label).stored(codec::scalar, |text| codec::integer(text).or_else(|_| Ok(text.into())))
}

/// File permissions, typed in octal.
pub fn file_mode(path: &str, label: &str) -> Field {
    number(path, label).stored(codec::show_octal, codec::octal)
}

/// A switch for true or false.
pub fn toggle(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Toggle).stored(codec::scalar, codec::boolean)
}

/// True, false or absent, for where absent means something of its own.
pub fn yes_no(path: &str, label: &str) -> Field {
    choice(path, label, [("true", "Yes"), ("false", "No")]).stored(codec::scalar, codec::boolean).narrow()
}

/// Each option is a value, `(value, label)` or `(value, label, detail)`.
pub fn choice<C: Into<Choice>>(path: &str, label: &str, options: impl IntoIterator<Item = C>) -> Field {
    Field::new(path, label, Widget::Choice).options(options)
}

/// A list of the ticked values. `then` and `writes` are given the value that was ticked or unticked.
pub fn multi_choice<C: Into<Choice>>(path: &str, label: &str, options: impl IntoIterator<Item = C>) -> Field {
    Field::new(path, label, Widget::MultiChoice).options(options)
}

/// Any value, typed as JSON.
pub fn json_value(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Json).stored(|value| serde_json::to_string_pretty(value).ok(), codec::json)
}

/// A string that holds JSON. It is stored as typed, so rules can say what is wrong with it.
pub fn json_text(path: &str, label: &str) -> Field {
    Field::new(path, label, Widget::Json)
}

/// A quantity of CPU.
pub fn cpu(path: &str, label: &str) -> Field {
    quantity(path, label, &[("m", "thousandths of a core"), ("", "cores")]).note(|scope| {
        let millis = Quantity::stated(scope.value)?.millis();
        Some(format!("{} {}", show_cpu(millis), if millis == 1000 { "core" } else { "cores" }))
    })
}

/// A quantity of memory or storage.
pub fn bytes(path: &str, label: &str) -> Field {
    quantity(path, label, &[("Mi", "mebibytes"), ("Gi", "gibibytes"), ("Ti", "tebibytes")])
        .note(|scope| Quantity::stated(scope.value).map(Quantity::units).map(show_bytes))
}

/// Offers the typed amount in each of the units, given as `(suffix, name)`.
pub fn quantity(path: &str, label: &str, units: &'static [(&str, &str)]) -> Field {
    Field::new(path, label, Widget::Quantity).narrow().options_from(move |scope| {
        let typed = scope.value.shown("");
        let amount = typed.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
        let units = units.iter().filter(|_| !amount.is_empty());
        units.map(|(suffix, name)| Choice::from(format!("{amount}{suffix}")).detail(*name)).collect()
    })
}

/// A button that makes these edits.
pub fn button(label: &str, edits: impl Fn(&Scope) -> Vec<Edit> + Send + Sync + 'static) -> Field {
    Field::new("", label, Widget::Button).writes(move |_, scope| Ok(edits(scope)))
}

/// A paragraph between fields.
pub fn notice(text: &str) -> Field {
    Field::new("", text, Widget::Notice)
}

/// Drawn by the widget that a feature of the window registers under `name`. The widget gets the value and `data`
/// as JSON. What it sends is stored as JSON, or goes to [`Field::writes`].
pub fn custom(
    path: &str,
    label: &str,
    name: &'static str,
    data: impl Fn(&Scope) -> Value + Send + Sync + 'static,
) -> Field {
    Field { custom: Some((name, Arc::new(data))), ..json_value(path, label).widget(Widget::Custom) }
}
