//! Text that is kept in memory compressed, among many near copies.

use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

/// Packing reads all of the sample each time, so a larger one would cost more than it saves.
const LARGEST_SAMPLE: usize = 16 << 10;

/// A compressed text.
#[derive(Clone)]
pub struct PackedText {
    bytes: Box<[u8]>,
    /// What the text has in common with this takes almost no room.
    sample: Option<Arc<PackedText>>,
}

impl PackedText {
    /// For a text that has no near copies; see [`Packer`].
    pub fn new(text: &str) -> Self {
        Self::against(text, None)
    }

    fn against(text: &str, sample: Option<&Sample>) -> Self {
        let bytes = compress_prepend_size_with_dict(text.as_bytes(), sample.map_or(&[], |it| it.text.as_bytes()));
        Self { bytes: bytes.as_slice().into(), sample: sample.map(|it| it.packed.clone()) }
    }

    /// The text as it was given.
    pub fn unpack(&self) -> String {
        String::from_utf8(self.unpacked_bytes()).expect("it was packed from text")
    }

    fn unpacked_bytes(&self) -> Vec<u8> {
        let sample = self.sample.as_deref().map(Self::unpacked_bytes).unwrap_or_default();
        decompress_size_prepended_with_dict(&self.bytes, &sample).expect("it was packed against this sample")
    }

    /// The bytes that it shares with no other text.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

#[derive(Clone)]
struct Sample {
    text: String,
    packed: Arc<PackedText>,
}

/// Packs texts that are alike, such as the objects of one kind. Each is packed against the first of its family, such as
/// the pods of one workload, and that against the first of all.
#[derive(Default)]
pub struct Packer {
    first: Option<Sample>,
    /// Only the latest is kept, since the members of a family come together.
    family: Option<(String, Sample)>,
}

impl Packer {
    /// `family` is any name that the closest copies share.
    pub fn pack(&mut self, text: &str, family: &str) -> PackedText {
        if text.len() <= LARGEST_SAMPLE && self.family.as_ref().is_none_or(|(latest, _)| latest != family) {
            let sample = Sample { text: text.into(), packed: PackedText::against(text, self.first.as_ref()).into() };
            self.first.get_or_insert_with(|| sample.clone());
            self.family = Some((family.into(), sample));
        }
        PackedText::against(text, self.family.as_ref().map(|(_, sample)| sample))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::hex_digest;

    /// About a kilobyte that does not compress.
    fn noise(seed: &str) -> String {
        (0..16).map(|number| hex_digest(format!("{seed} {number}").as_bytes())).collect()
    }

    #[test]
    fn a_text_takes_room_only_for_what_its_family_lacks_and_comes_back_whole() {
        let mut packer = Packer::default();
        let too_large = noise("large").repeat(20);
        assert_eq!(packer.pack(&too_large, "web").unpack(), too_large);
        for family in ["web", "db", "", "web"] {
            for member in 0..3 {
                let text = format!("{}é{}{member}", noise("kind"), noise(family));
                let packed = packer.pack(&text, family);
                assert!(packed.size() < 100, "{family} {member}: {} bytes", packed.size());
                assert_eq!(packed.unpack(), text);
            }
        }
        assert_eq!(packer.pack("", "empty").unpack(), "");
    }
}
