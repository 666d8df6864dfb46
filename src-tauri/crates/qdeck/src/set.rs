//! `qdeck set`: one edit, as a form would make it.

use std::path::PathBuf;

use qd_connect::Result;
use qd_manifest::{Edit, Encoding, FieldPath};
use qd_model::checkout::{ENCRYPTED_CAUSE, holds_encrypted};

use crate::{input, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifest, or - for standard input. The file itself is not changed
    file: PathBuf,
    /// A path such as spec.containers[0].image or metadata.labels["a.b/c"]
    field: FieldPath,
    /// The new value as JSON: 3, true, '"nginx:1.27"', '{"cpu": "1"}'
    #[arg(value_name = "JSON", allow_hyphen_values = true)]
    value: String,
    /// Which document or List item to edit, from 1 [default: the first that has most of the field's path]
    #[arg(long, short, value_name = "NUMBER", value_parser = clap::value_parser!(u32).range(1..))]
    document: Option<u32>,
}

pub fn run(Arguments { file, field, value, document }: Arguments) -> Result<()> {
    let bytes = input::bytes(&file)?;
    let text = qd_manifest::decode(&bytes);
    if text.as_deref().is_ok_and(holds_encrypted) {
        return Err(input::unusable(&file, format!("the file {ENCRYPTED_CAUSE}")));
    }
    let edited = text.and_then(|text| {
        let document = match document {
            Some(number) => number as usize - 1,
            None => likeliest_document(&text, &field)?,
        };
        qd_manifest::apply(&text, document, &[Edit::Set { path: field, json: value }])
    });
    output::bytes(&Encoding::of(&bytes).encode(&edited.map_err(|error| input::unusable(&file, error))?))
}

/// The first document that has most of the field's path. If there are several documents, it prints which it chose.
fn likeliest_document(text: &str, field: &FieldPath) -> qd_manifest::Result<usize> {
    let mut missing = Vec::new();
    qd_manifest::read_each(text, |document| {
        let ancestors = std::iter::successors(Some(field.clone()), FieldPath::parent);
        missing.push(ancestors.take_while(|path| path.get(&document.value).is_none()).count());
    })?;
    let chosen = (0..missing.len()).min_by_key(|index| missing[*index]).unwrap_or(0);
    if missing.len() > 1 {
        eprintln!("qdeck: editing document {} of {}. Choose another with --document", chosen + 1, missing.len());
    }
    Ok(chosen)
}
