//! The small grammars that people type, a line each: what is read prints as something that reads the same.

use std::fmt::{Debug, Display};

use qd_kinds::fate;
use qd_manifest::FieldPath;
use qd_model::{Quantity, Selector, podling, show_bytes, show_cpu};

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert!(podling::without_stream_headers(&text).len() <= text.len());
    let _ = fate::federation::import_card(&text);
    for line in text.lines() {
        prints_as_read(line, |text| text.parse::<FieldPath>().ok());
        prints_as_read(line, |text| text.parse::<Selector>().ok());
        prints_as_read(line, fate::Version::parse);
        if let Ok(amount) = line.parse::<Quantity>() {
            assert_eq!(amount.millis().signum(), amount.units().signum());
            let _ = (show_cpu(amount.millis()), show_bytes(amount.units()));
        }
    }
}

fn prints_as_read<T: Debug + Display + PartialEq>(text: &str, parse: impl Fn(&str) -> Option<T>) {
    if let Some(read) = parse(text) {
        assert_eq!(parse(&read.to_string()), Some(read), "{text:?}");
    }
}
