//! A revision out of its Secret: JSON, compressed by gzip, in Helm's base64 and again in Kubernetes'.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::MultiGzDecoder;
use qd_model::helm::Record;

/// A Secret holds 1 MiB, which could unpack to a thousand times that. Real releases come to about ten times.
const MOST_BYTES: usize = 32 << 20;

const GZIP: &[u8] = &[0x1f, 0x8b];

/// `data` is the Secret's `release`. A failure reads as a clause, and quotes nothing.
pub(super) fn decode(data: &str) -> Result<Record, String> {
    let base64 = |text: &[u8]| {
        let text: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        BASE64_STANDARD.decode(text).map_err(|_| "it is not in base64".to_owned())
    };
    let mut bytes = base64(&base64(data.as_bytes())?)?;
    if bytes.is_empty() {
        return Err("it holds no release".to_owned());
    }
    if bytes.starts_with(GZIP) {
        let mut unpacked = Vec::new();
        let read = MultiGzDecoder::new(&bytes[..]).take(MOST_BYTES as u64 + 1).read_to_end(&mut unpacked);
        read.map_err(|_| "its compressed data is damaged or cut short".to_owned())?;
        bytes = unpacked;
    }
    if bytes.len() > MOST_BYTES {
        return Err(format!("it unpacks to more than the limit of {} MiB", MOST_BYTES >> 20));
    }
    serde_json::from_slice(&bytes).map_err(|_| "what it holds is not a release of Helm 3 or Helm 4".to_owned())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    const RECORD: &str = r#"{"name":"web","version":3,"info":{},"chart":{},"config":{"word":"planted"}}"#;

    fn packed(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn decoded(bytes: &[u8]) -> Result<u32, String> {
        decode(&BASE64_STANDARD.encode(BASE64_STANDARD.encode(bytes))).map(|record| record.number)
    }

    #[test]
    fn each_kind_of_damage_has_its_own_cause() {
        let whole = packed(RECORD.as_bytes());
        assert_eq!((decoded(&whole), decoded(RECORD.as_bytes())), (Ok(3), Ok(3)));
        assert_eq!(decode("!!").err().unwrap(), "it is not in base64");
        assert_eq!(decoded(b"").unwrap_err(), "it holds no release");
        assert!((2..whole.len()).all(|end| decoded(&whole[..end]).unwrap_err().contains("cut short")));
        for other in ["[]", "{}", &RECORD.replace(r#"{"word":"planted"}"#, r#""planted""#), &"[".repeat(100_000)] {
            assert_eq!(decoded(other.as_bytes()).unwrap_err(), "what it holds is not a release of Helm 3 or Helm 4");
        }
    }

    #[test]
    fn unpacking_stops_at_the_limit() {
        let large = packed(&vec![b' '; 1 << 20]).repeat(40);
        assert_eq!(decoded(&large).unwrap_err(), "it unpacks to more than the limit of 32 MiB");
    }
}
