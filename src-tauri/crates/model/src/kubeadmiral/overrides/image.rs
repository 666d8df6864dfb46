//! An image's name, taken apart and changed as the override controller does.

use std::sync::LazyLock;

use regex::Regex;

use crate::kubeadmiral::{ImageOperation, ImagePart, KeyOperator};

const TAG: &str = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}";
const LONGEST_NAME: usize = 255;

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("the pattern is valid")
}

/// The registry, repository, tag and digest, in the order of [`ImagePart`]. Nothing is filled in.
fn parts(image: &str) -> Option<[&str; 4]> {
    static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
        let label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
        let host = format!(r"(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?");
        let segment = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
        let digest = "sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}";
        whole(&format!("((?:{host}/)?{segment}(?:/{segment})*)(?::({TAG}))?(?:@({digest}))?"))
    });
    let found = IMAGE.captures(image)?;
    let [name, tag, digest] = [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str()));
    let hosted = name.split_once('/').filter(|(first, _)| *first == "localhost" || first.contains(['.', ':']));
    let (registry, repository) = hosted.unwrap_or(("", name));
    (name.len() <= LONGEST_NAME).then_some([registry, repository, tag, digest])
}

/// Whether a container runtime would take this as the name of an image.
pub fn is_image(text: &str) -> bool {
    parts(text).is_some()
}

/// Why the operation fails on any image, if it does.
pub(super) fn bad_value(ImageOperation { image_component, operator, value }: &ImageOperation) -> Option<String> {
    static NEW_TAG: LazyLock<Regex> = LazyLock::new(|| whole(TAG));
    static NEW_DIGEST: LazyLock<Regex> =
        LazyLock::new(|| whole("[A-Za-z][A-Za-z0-9]*(?:[-_+.][A-Za-z][A-Za-z0-9]*)*:[0-9a-fA-F]{32,}"));
    match (operator, image_component) {
        (KeyOperator::AddIfAbsent, _) if value.is_empty() => Some("addIfAbsent needs a value".to_owned()),
        (KeyOperator::Delete, _) => None,
        _ if value.is_empty() => None,
        (_, ImagePart::Tag) if !NEW_TAG.is_match(value) => {
            Some(format!("`{value}` is not a tag, which is up to 128 letters, digits, dots, dashes and underscores"))
        }
        (_, ImagePart::Digest) if !NEW_DIGEST.is_match(value) => {
            Some(format!("`{value}` is not a digest, such as sha256: and 64 hexadecimal digits"))
        }
        // The controller puts the result between quotes without escaping it.
        _ if value.contains(['"', '\\', '\n']) => Some(format!("`{value}` cannot be part of an image's name")),
        _ => None,
    }
}

/// The image after these operations.
pub(super) fn changed(image: &str, operations: &[ImageOperation]) -> Result<String, String> {
    let mut all = parts(image).ok_or_else(|| format!("`{image}` is not an image's name"))?;
    for operation in operations {
        bad_value(operation).map_or(Ok(()), Err)?;
        let part = &mut all[operation.image_component as usize];
        *part = match operation.operator {
            KeyOperator::AddIfAbsent if !part.is_empty() => {
                let name = format!("{:?}", operation.image_component).to_lowercase();
                return Err(format!("addIfAbsent finds that {image} has a {name} already"));
            }
            KeyOperator::AddIfAbsent | KeyOperator::Overwrite => operation.value.as_str(),
            KeyOperator::Delete => "",
        };
    }
    let [registry, repository, tag, digest] = all;
    let mark = |sign: &'static str, part: &str| if part.is_empty() { "" } else { sign };
    Ok([registry, mark("/", registry), repository, mark(":", tag), tag, mark("@", digest), digest].concat())
}
