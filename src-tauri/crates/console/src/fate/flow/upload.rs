//! Uploading a table: the user chooses a file, names its columns' parts, and reviews the upload.

use std::path::PathBuf;

use parking_lot::Mutex;
use qd_connect::table_file::TableFile;
use qd_model::fate::UPLOAD;
use qd_model::fate::flow::{FLOW_TABLE, Generation, TableUpload};
use qd_model::{ConnectionId, Key};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result, blocking};

const SAMPLE_ROWS: usize = 4;
/// The length of the database column that holds a table's namespace or name.
const LONGEST_NAME: usize = 100;

/// The file that the user chose last. It is kept here, since the window never names a path.
#[derive(Default)]
pub struct ChosenTable(Mutex<Option<PathBuf>>);

/// A chosen file, and what is suggested for it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TablePreview {
    pub file_name: String,
    pub columns: Vec<String>,
    pub first_rows: Vec<Vec<String>>,
    /// In 1.x each job names the label, so a table has none.
    pub takes_label: bool,
    pub suggested: TableChoices,
}

/// The values of the upload's form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TableChoices {
    pub namespace: String,
    pub name: String,
    pub id_column: String,
    /// Empty for none.
    pub label: String,
}

/// Reads a file's header and first rows, and keeps the file for [`propose_upload`].
pub async fn choose_table(
    connections: &Connections,
    chosen: &ChosenTable,
    connection: &ConnectionId,
    path: PathBuf,
) -> Result<TablePreview> {
    let takes_label = generation(&*connections.session(connection).await?) == Generation::V2;
    let opened = path.clone();
    let file = blocking::run(move || TableFile::open(&opened)).await?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(|c: char| !is_name_character(c), "_");
    *chosen.0.lock() = Some(path);
    let named = |names: &[&str]| file.columns.iter().find(|column| names.contains(&&*column.to_lowercase())).cloned();
    let suggested = TableChoices {
        namespace: "experiment".to_owned(),
        name: stem,
        id_column: named(&["id"]).or(file.columns.first().cloned()).unwrap_or_default(),
        label: named(&["y", "label"]).filter(|_| takes_label).unwrap_or_default(),
    };
    let first_rows = file.sample(SAMPLE_ROWS);
    Ok(TablePreview { file_name: file.name, columns: file.columns, first_rows, takes_label, suggested })
}

/// Checks every row of the chosen file, and proposes to upload it.
pub async fn propose_upload(
    connections: &Connections,
    changes: &Changes,
    chosen: &ChosenTable,
    connection: ConnectionId,
    choices: TableChoices,
) -> Result<Review> {
    let path = chosen.0.lock().clone().ok_or_else(|| Error::invalid("Choose a file first."))?;
    let (namespace, name) = (checked_name("namespace", &choices.namespace)?, checked_name("name", &choices.name)?);
    let session = connections.session(&connection).await?;
    let key = Key::named(&namespace, &name);
    let replaces = match session.connection.get(&FLOW_TABLE.into(), &key).await {
        Ok(_) => true,
        Err(error) if error.code == ErrorCode::NotFound => false,
        Err(error) => return Err(error),
    };
    let generation = generation(&session);
    let check = move || {
        let TableChoices { id_column, label, .. } = choices;
        let file = TableFile::open(&path)?;
        let table = file.prepare(&id_column, &label, generation)?;
        Ok::<_, Error>(TableUpload {
            namespace,
            name,
            file: path.display().to_string(),
            sha256: file.sha256,
            rows: table.rows,
            features: table.features,
            left_out: table.left_out,
            missing_values: table.missing_values,
            id_column,
            label,
            replaces,
        })
    };
    let arguments = json!(blocking::run(check).await?);
    let upload = Intent::Action { connection, kind: FLOW_TABLE.into(), key: None, name: UPLOAD.to_owned(), arguments };
    changes.propose_titled(format!("Upload {key}"), vec![upload]).await
}

fn generation(session: &Session) -> Generation {
    Generation::of(&session.status().version.unwrap_or_default())
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-".contains(character)
}

/// FATE's storage makes folders of these names.
fn checked_name(what: &str, typed: &str) -> Result<String> {
    let name = typed.trim();
    let is_plain = name.split('.').all(|part| !part.is_empty() && part.chars().all(is_name_character));
    if !is_plain || name.len() > LONGEST_NAME {
        let rule = format!("up to {LONGEST_NAME} letters, digits, `_`, `-` and single dots between them");
        return Err(Error::invalid(format!("Write the table's {what} with {rule}.")));
    }
    Ok(name.to_owned())
}
