//! The ways in which Kubernetes wants names, keys, paths and addresses written.

use std::net::IpAddr;

use qd_spec::validate::fixes::quoted;

pub(crate) const PORTS: std::ops::RangeInclusive<i64> = 1..=65535;
pub(crate) const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// RFC 1123: `web-1`.
    Label,
    /// RFC 1035: a label that starts with a letter.
    ServiceName,
    /// `web.example.com`.
    Subdomain,
    /// A subdomain that may start with `*.`.
    Host,
    SearchDomain,
    /// A CSI driver's: a short subdomain, in any case.
    DriverName,
    /// `example.com/ingress-controller`.
    DomainPath,
    /// The name of a kind with no stricter rule.
    PathSegment,
    /// A label's key: `app` or `example.com/app`.
    QualifiedName,
    /// A qualified name in which upper-case letters are allowed too.
    AnnotationKey,
    LabelValue,
    PortName,
    VariableName,
    HeaderName,
    DataKey,
    Sysctl,
    Ip,
    Cidr,
    /// A path with no `..` among its parts.
    DescendingPath,
    /// A relative path with no `..` among its parts.
    RelativePath,
    /// A relative path with no `..` among its parts, which does not start with `..` either.
    FilePath,
}

impl Syntax {
    pub fn holds(self, text: &str) -> bool {
        let alphanumeric = |byte: u8| byte.is_ascii_alphanumeric();
        let made_of =
            |extra: &[u8]| !text.is_empty() && text.bytes().all(|byte| alphanumeric(byte) || extra.contains(&byte));
        let within_length = text.len() <= self.longest();
        within_length
            && match self {
                Self::Label => is_word(text, is_lower, b"-"),
                Self::ServiceName => Self::Label.holds(text) && text.starts_with(char::is_alphabetic),
                Self::Subdomain => text.split('.').all(|part| is_word(part, is_lower, b"-")),
                Self::Host => Self::Subdomain.holds(text.strip_prefix("*.").unwrap_or(text)),
                Self::SearchDomain => {
                    let is_part = |part: &str| is_word(part.strip_prefix('_').unwrap_or(part), is_lower, b"-_");
                    text == "." || text.strip_suffix('.').unwrap_or(text).split('.').all(is_part)
                }
                Self::DriverName => Self::Subdomain.holds(&text.to_lowercase()),
                Self::DomainPath => text.split_once('/').is_some_and(|(domain, path)| {
                    let is_allowed = |byte: u8| alphanumeric(byte) || b"/-._~%!$&'()*+,;=:".contains(&byte);
                    Self::Subdomain.holds(domain) && !path.is_empty() && path.bytes().all(is_allowed)
                }),
                Self::PathSegment => !matches!(text, "." | "..") && !text.contains(['/', '%']),
                Self::QualifiedName => match text.split_once('/') {
                    Some((prefix, name)) => {
                        Self::Subdomain.holds(prefix) && !name.is_empty() && Self::LabelValue.holds(name)
                    }
                    None => !text.is_empty() && Self::LabelValue.holds(text),
                },
                Self::AnnotationKey => Self::QualifiedName.holds(&text.to_lowercase()),
                Self::LabelValue => text.is_empty() || is_word(text, alphanumeric, b"-_."),
                Self::PortName => Self::Label.holds(text) && text.contains(char::is_alphabetic) && !text.contains("--"),
                Self::VariableName => {
                    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=')
                }
                Self::HeaderName => made_of(b"-"),
                Self::DataKey => made_of(b"-_.") && text != "." && !text.starts_with(".."),
                Self::Sysctl => text.split(['.', '/']).all(|part| is_word(part, is_lower, b"-_")),
                Self::Ip => parse_ip(text).is_some(),
                Self::Cidr => parse_cidr(text).is_some(),
                Self::DescendingPath => !text.split('/').any(|part| part == ".."),
                Self::RelativePath => Self::DescendingPath.holds(text) && !text.starts_with('/'),
                Self::FilePath => Self::RelativePath.holds(text) && !text.starts_with(".."),
            }
    }

    fn longest(self) -> usize {
        match self {
            Self::PortName => 15,
            Self::Label | Self::ServiceName | Self::LabelValue | Self::DriverName => 63,
            Self::DomainPath => 250,
            Self::Subdomain | Self::Host | Self::DataKey | Self::Sysctl => 253,
            _ => usize::MAX,
        }
    }

    /// What is wrong with the text, if anything is.
    pub fn error(self, text: &str) -> Option<String> {
        const ENDS: &str = "starting and ending with a letter or digit";
        let advice = match self {
            _ if self.holds(text) => return None,
            _ if text.len() > self.longest() => &format!("is too long. Use at most {} characters", self.longest()),
            Self::Label => &format!("is not a valid name. Use lower-case letters, digits and `-`, {ENDS}"),
            Self::ServiceName => {
                "is not a valid name. Start with a letter, then use lower-case letters, digits and `-`"
            }
            Self::Subdomain => &format!("is not a valid name. Use lower-case letters, digits, `-` and `.`, {ENDS}"),
            Self::Host | Self::SearchDomain => "is not a domain name. Write it in lower case, like shop.example.com",
            Self::DriverName => "is not a driver's name. Write it like disk.csi.example.com",
            Self::DomainPath => "is not a domain with a path. Write it like example.com/controller",
            Self::PathSegment => "is not a valid name. It cannot hold `/` or `%`, or be `.` or `..`",
            Self::QualifiedName | Self::AnnotationKey => &format!(
                "is not a valid key. Use up to 63 letters, digits, `-`, `_` and `.`, {ENDS}, with an optional prefix \
                 such as `example.com/`"
            ),
            Self::LabelValue => &format!("is not a valid label value. Use letters, digits, `-`, `_` and `.`, {ENDS}"),
            Self::PortName if decimal(text).is_some() => "is text, so it counts as a port's name, which needs a letter",
            Self::PortName => "is not a port name. Use lower-case letters and digits, with single `-` between them",
            Self::VariableName => "is not a variable name. Use printable ASCII characters other than `=`",
            Self::HeaderName => "is not a header name. Use letters, digits and `-`",
            Self::DataKey => "is not a valid key. Use letters, digits, `-`, `_` and `.`, and do not start with `..`",
            Self::Sysctl => "is not a kernel parameter. Write it like net.core.somaxconn",
            Self::Ip => "is not an IP address. Write it like 10.9.8.7 or 2001:db8::1",
            Self::Cidr => "is not an address range. Write it like 10.9.8.0/24",
            Self::DescendingPath => "cannot go up with `..`",
            Self::RelativePath | Self::FilePath => "must be a relative path, with no `..`",
        };
        Some(format!("{} {advice}.", quoted(text)))
    }

    /// The text with its case and separators put right, where that is all it takes.
    pub fn mended(self, text: &str) -> Option<String> {
        let trimmed = text.trim().trim_matches(['-', '_', '.']);
        let mended = match self {
            Self::Label | Self::ServiceName | Self::PortName => trimmed.to_lowercase().replace([' ', '_', '.'], "-"),
            Self::Subdomain | Self::Host => trimmed.to_lowercase().replace([' ', '_'], "-"),
            Self::LabelValue => trimmed.replace([' ', '/', ':', '+'], "-"),
            Self::QualifiedName | Self::AnnotationKey | Self::DataKey | Self::HeaderName => trimmed.replace(' ', "-"),
            Self::RelativePath | Self::FilePath => text.trim_start_matches('/').to_owned(),
            _ => text.trim().to_owned(),
        };
        Some(mended).filter(|mended| !mended.is_empty() && self.holds(mended))
    }
}

fn is_lower(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Whether the text starts and ends with a `letter`, and has only those and `inner` in between.
fn is_word(text: &str, letter: fn(u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().zip(bytes.last()).is_some_and(|(first, last)| letter(*first) && letter(*last))
        && bytes.iter().all(|byte| letter(*byte) || inner.contains(byte))
}

/// The number that a text of nothing but digits spells.
pub(crate) fn decimal(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

/// As the server's older fields read an address: `010.0.0.1` is `10.0.0.1`.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    let padded = || {
        let parts: Option<Vec<u8>> = text.split('.').map(|part| decimal(part)?.try_into().ok()).collect();
        <[u8; 4]>::try_from(parts?).ok().map(IpAddr::from)
    };
    text.parse().ok().or_else(padded).map(|address: IpAddr| address.to_canonical())
}

/// An address range, as an address and the length of its prefix.
pub(crate) fn parse_cidr(text: &str) -> Option<(IpAddr, u32)> {
    let (address, bits) = text.split_once('/')?;
    let most = if address.contains(':') { 128 } else { 32 };
    Some((parse_ip(address)?, decimal(bits).filter(|bits| *bits <= most)? as u32))
}

/// Whether the address means something else on each machine or link.
pub(crate) fn is_special(address: IpAddr) -> bool {
    let link_local = match address {
        IpAddr::V4(address) => address.is_link_local() || address.octets()[..3] == [224, 0, 0],
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02,
    };
    link_local || address.is_loopback() || address.is_unspecified()
}
