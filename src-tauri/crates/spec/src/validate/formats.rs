//! The string formats that the API server checks in a custom object. Each takes exactly what the server's does, which
//! is often not what the format's standard says.

use std::net::{IpAddr, Ipv6Addr};

use super::{duration, pattern};

/// What the text should be, if it is not in the format. A format that the server does not know allows any text.
pub(super) fn broken(format: &str, text: &str) -> Option<&'static str> {
    let (holds, wanted) = match &*format.replace('-', "") {
        "bsonobjectid" => (matches("[0-9a-fA-F]{24}", text), "24 hexadecimal digits"),
        "byte" => (text.len().is_multiple_of(4) && matches("[A-Za-z0-9+/]+={0,2}", text), "encoded as base64"),
        "cidr" => (is_cidr(text), "an address range such as 192.0.2.0/24"),
        "creditcard" => (is_card_number(text), "a credit card number"),
        "date" => (is_date(text), "a date such as 2026-01-02"),
        "datetime" => (is_time(text), "a time such as 2026-01-02T03:04:05Z"),
        "duration" => (duration::lenient(text).is_some(), "a duration such as 30s or 2w"),
        "email" => (is_email(text), "an email address"),
        "hexcolor" => (matches("#?([0-9a-fA-F]{3}){1,2}", text), "a colour such as #1a2b3c"),
        "hostname" => (is_hostname(text), "a host name such as www.example.com"),
        "ipv4" => (text.contains('.') && padded_address(text).is_some(), "an IPv4 address"),
        "ipv6" => (text.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
        "isbn" => (is_isbn10(text) || is_isbn13(text), "an ISBN"),
        "isbn10" => (is_isbn10(text), "an ISBN of 10 digits"),
        "isbn13" => (is_isbn13(text), "an ISBN of 13 digits"),
        "mac" => (is_mac(text), "a MAC address such as 00:00:5e:00:53:01"),
        "rgbcolor" => (is_rgb(text), "a colour such as rgb(26, 43, 60)"),
        "ssn" => (matches(r"\d{3}[- ]\d{2}[- ]\d{4}", text), "a social security number"),
        "uri" => (is_uri(text), "a URI such as https://example.com/a, or an absolute path"),
        "uuid" => (is_uuid("[0-9a-f]", "[0-9a-f]", text), "a UUID"),
        "uuid3" => (is_uuid("3", "[0-9a-f]", text), "a UUID of version 3"),
        "uuid4" => (is_uuid("4", "[89ab]", text), "a UUID of version 4"),
        "uuid5" => (is_uuid("5", "[89ab]", text), "a UUID of version 5"),
        _ => return None,
    };
    (!holds).then_some(wanted)
}

/// Whether the whole text matches.
pub(super) fn matches(source: &str, text: &str) -> bool {
    pattern::compiled(&format!("^(?:{source})$")).is_some_and(|pattern| pattern.is_match(text))
}

/// An address in which numbers may have leading zeros.
fn padded_address(text: &str) -> Option<IpAddr> {
    pattern::compiled(r"(^|[.:])0+([0-9a-fA-F])")?.replace_all(text, "$1$2").parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/').filter(|(_, length)| matches(r"\d+", length)) else {
        return false;
    };
    let bits = padded_address(address).map(|address| if address.is_ipv4() { 32 } else { 128 });
    bits.zip(length.parse::<u32>().ok()).is_some_and(|(bits, length)| length <= bits)
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |group: &str| group.len() == width && group.bytes().all(|digit| digit.is_ascii_hexdigit());
        text.split(separator).all(is_group) && [12, 16, 40].contains(&(text.split(separator).count() * width))
    })
}

fn is_date(text: &str) -> bool {
    matches(r"\d{4}-\d{2}-\d{2}", text) && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_time(text: &str) -> bool {
    const CLOCK: &str = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?([zZ]|[+-]\d{2}:\d{2})";
    let mut parts = text.split(['t', 'T']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(|clock| matches(CLOCK, clock))
}

/// A name without a dot may have a dash only as its second character, and a dotted one must end in letters.
fn is_hostname(text: &str) -> bool {
    let class = |character: char| match character.encode_utf8(&mut [0; 4]) {
        own if matches(r"\p{L}", own) => 'a',
        own if matches(r"[0-9\p{S}]", own) => '0',
        _ => character,
    };
    text.len() <= 255
        && text.split('.').all(|label| label.len() <= 63)
        && matches(r"[a0]-?[a0]*|([a0]([-a0]*[a0])?\.)+aa+", &text.chars().map(class).collect::<String>())
}

/// An address as a mail header holds it: bare, or in angle brackets after a name, or alone in a group.
fn is_email(text: &str) -> bool {
    const LETTER: &str = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]"#;
    const QUOTED: &str = r#""([^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])+""#;
    const COMMENTS: &str = r"([ \t]|\(.*\))*";
    let dotted = format!(r"{LETTER}+(\.{LETTER}+)*");
    let address = format!(r"[ \t]*({dotted}|{QUOTED})@[ \t]*({dotted}|\[[0-9a-fA-F:.]+\])");
    let name = format!(r#"({LETTER}|[. \t]|{QUOTED}|"")*"#);
    let mailbox = format!("({address}|{name}{COMMENTS}<{address}>){COMMENTS}");
    let literal = text.split_once("@[").and_then(|(_, rest)| rest.split_once(']'));
    matches(&format!("{mailbox}|{name}:{mailbox};{COMMENTS}"), text)
        && literal.is_none_or(|(address, _)| address.parse::<IpAddr>().is_ok())
}

/// What may stand in an HTTP request: a URI with a scheme, an absolute path, or `*`.
pub(super) fn is_uri(text: &str) -> bool {
    const SCHEME: &str = "[A-Za-z][A-Za-z0-9+.-]*:";
    const ESCAPE: &str = "%[0-9a-fA-F]{2}";
    const HOST: &str = r#"[-\w.~!$&'()*+,;=<>"\]\x{80}-\x{10ffff}]|%(25|[89a-fA-F][0-9a-fA-F])"#;
    let path = format!("(/([^%]|{ESCAPE})*)?");
    let before_query = text.split('?').next().unwrap_or_default();
    let shape = if matches(&format!("{SCHEME}//.*"), before_query) {
        let user = format!(r"(([-\w.:~!$&'()*+,;=@]|{ESCAPE})*@)?");
        format!(
            r"{SCHEME}//{user}(\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%25({HOST})+)?\](:\d*)?|({HOST})*|({HOST}|:)*:\d*){path}"
        )
    } else {
        format!("{SCHEME}([^/].*|{path})|/([^%]|{ESCAPE})*")
    };
    text == "*" || !text.contains(|c: char| c.is_ascii_control()) && matches(&shape, before_query)
}

fn is_uuid(version: &str, variant: &str, text: &str) -> bool {
    matches(
        &format!("(?i)[0-9a-f]{{8}}-?[0-9a-f]{{4}}-?{version}[0-9a-f]{{3}}-?{variant}[0-9a-f]{{3}}-?[0-9a-f]{{12}}"),
        text,
    )
}

fn is_rgb(text: &str) -> bool {
    const LEVEL: &str = r"\s*(0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*";
    matches(&format!(r"rgb\({LEVEL},{LEVEL},{LEVEL}\)"), text)
}

/// The sum of a book number's digits, each times its weight, if it has this shape. `X` is ten.
fn isbn_sum(text: &str, shape: &str, weight: fn(u32) -> u32) -> Option<u32> {
    let number = text.replace(|c: char| c == '-' || c.is_ascii_whitespace(), "");
    let weighed = |(digit, position): (char, u32)| digit.to_digit(10).unwrap_or(10) * weight(position);
    matches(shape, &number).then(|| number.chars().zip(0..).map(weighed).sum())
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, r"\d{9}[\dX]", |position| position + 1).is_some_and(|sum| sum.is_multiple_of(11))
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, r"\d{13}", |position| 1 + position % 2 * 2).is_some_and(|sum| sum.is_multiple_of(10))
}

fn is_card_number(text: &str) -> bool {
    const ISSUERS: &str =
        r"4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}";
    let number = text.replace(|c: char| !c.is_ascii_digit(), "");
    let doubled = number.bytes().rev().zip([1, 2].into_iter().cycle()).map(|(digit, by)| u32::from(digit - b'0') * by);
    matches(ISSUERS, &number) && doubled.map(|value| value / 10 + value % 10).sum::<u32>().is_multiple_of(10)
}
