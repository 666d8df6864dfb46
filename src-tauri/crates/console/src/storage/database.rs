//! The one private SQLite file, with its schema version.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode as Sqlite, OptionalExtension, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use crate::{Error, Result, blocking};

/// Entry `n` takes a database from version `n` to `n + 1`. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("format_1.sql"), include_str!("format_2.sql")];
const FILE: &str = "quarterdeck.sqlite";

/// The open database. Its connection is reached only through [`Self::run`], so no query runs on an async thread.
pub(crate) struct Database {
    connection: Arc<Mutex<Connection>>,
    /// Where the previous file was moved, if it was found damaged on opening.
    pub damaged_file: Option<PathBuf>,
}

impl Database {
    pub async fn open(folder: &Path) -> Result<Self> {
        let folder = folder.to_owned();
        blocking::run(move || Self::open_and_migrate(&folder)).await
    }

    fn open_and_migrate(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        let unusable =
            |cause: &dyn std::fmt::Display| Error::failed(format!("Cannot open {}: {cause}", file.display()));
        create_private(folder).map_err(|cause| unusable(&cause))?;
        let mut damaged_file = None;
        let opened = match connect(&file) {
            Err(cause) if matches!(cause.sqlite_error_code(), Some(Sqlite::NotADatabase | Sqlite::DatabaseCorrupt)) => {
                damaged_file = Some(move_aside(&file).map_err(|cause| unusable(&cause))?);
                connect(&file)
            }
            other => other,
        };
        let (connection, version) = opened.map_err(|cause| unusable(&cause))?;
        if version > MIGRATIONS.len() {
            return Err(unusable(&"a newer Quarterdeck wrote it. Update Quarterdeck; the file is untouched."));
        }
        Ok(Self { connection: Arc::new(Mutex::new(connection)), damaged_file })
    }

    /// Runs `work` off the async threads. Callers take turns in the order in which they came.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut connection = self.connection.clone().lock_owned().await;
        blocking::run(move || work(&mut connection))
            .await
            .map_err(|cause| Error::failed(format!("Quarterdeck's database failed: {cause}")).with_source(cause))
    }

    pub async fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let query = "SELECT json FROM settings WHERE name = ?";
        let key = [name.to_owned()];
        let json: Option<String> = self.run(move |db| db.query_row(query, key, |row| row.get(0)).optional()).await?;
        json.map(|json| decode(name, &json)).transpose()
    }

    /// The settings whose names start with `prefix`, oldest first.
    pub async fn settings<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<(String, T)>> {
        let query = "SELECT name, json FROM settings WHERE instr(name, ?) = 1 ORDER BY rowid";
        let key = [prefix.to_owned()];
        let rows: Vec<(String, String)> =
            self.run(move |db| db.prepare(query)?.query_map(key, |row| row.try_into())?.collect()).await?;
        rows.iter().map(|(name, json)| Ok((name[prefix.len()..].to_owned(), decode(name, json)?))).collect()
    }

    pub async fn put_setting(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)
            .map_err(|cause| Error::failed(format!("Cannot store {name}: {cause}")).with_source(cause))?;
        let upsert = "INSERT INTO settings VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET json = ?2";
        let row = [name.to_owned(), json];
        self.run(move |db| db.execute(upsert, row).map(drop)).await
    }

    pub async fn remove_setting(&self, name: &str) -> Result<()> {
        let key = [name.to_owned()];
        self.run(move |db| db.execute("DELETE FROM settings WHERE name = ?", key).map(drop)).await
    }
}

fn decode<T: DeserializeOwned>(name: &str, json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| Error::failed(format!("The stored setting {name} is unreadable: {cause}")).with_source(cause))
}

/// The migrated connection, and the version that the file had.
fn connect(file: &Path) -> rusqlite::Result<(Connection, usize)> {
    let mut connection = Connection::open(file)?;
    // Another instance may be writing.
    connection.busy_timeout(Duration::from_secs(10))?;
    if connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
        return Err(rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT), None));
    }
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    for (migration, next) in MIGRATIONS.iter().zip(1_u32..).skip(version as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", next)?;
    }
    transaction.commit()?;
    Ok((connection, version as usize))
}

fn move_aside(file: &Path) -> std::io::Result<PathBuf> {
    let aside = file.with_extension(format!("damaged-{}.sqlite", jiff::Timestamp::now().as_millisecond()));
    fs::rename(file, &aside)?;
    tracing::warn!(file = %aside.display(), "the database was damaged and is kept aside");
    Ok(aside)
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn two_instances_see_each_others_settings() {
        let folder = tempfile::tempdir().unwrap();
        let (first, second) =
            (Database::open(folder.path()).await.unwrap(), Database::open(folder.path()).await.unwrap());
        first.put_setting("pane/a", &1).await.unwrap();
        second.put_setting("pane/b", &2).await.unwrap();
        second.put_setting("pane/a", &3).await.unwrap();
        assert_eq!(first.settings::<u8>("pane/").await.unwrap(), [("a".to_owned(), 3), ("b".to_owned(), 2)]);
    }

    #[tokio::test]
    async fn a_slow_query_leaves_the_async_thread_free() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).await.unwrap();
        let (start, started) = tokio::sync::oneshot::channel();
        let (release, released) = std::sync::mpsc::channel();
        let query = database.run(move |_| {
            start.send(()).unwrap();
            Ok(released.recv_timeout(Duration::from_secs(60)))
        });
        // The test's runtime has one thread, so this can run only if the query waits on another.
        let other_task = async {
            started.await.unwrap();
            release.send(()).unwrap();
        };
        assert_eq!(tokio::join!(query, other_task).0, Ok(Ok(())));
    }

    #[tokio::test]
    async fn a_damaged_file_is_kept_aside() {
        let folder = tempfile::tempdir().unwrap();
        let rubbish = "not a database ".repeat(100);
        fs::write(folder.path().join(FILE), &rubbish).unwrap();
        let database = Database::open(folder.path()).await.unwrap();
        assert_eq!(fs::read_to_string(database.damaged_file.as_ref().unwrap()).unwrap(), rubbish);
        assert_eq!(database.setting::<u8>("any").await.unwrap(), None);
    }

    #[tokio::test]
    async fn a_newer_file_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        Database::open(folder.path())
            .await
            .unwrap()
            .run(|db| db.pragma_update(None, "user_version", 99))
            .await
            .unwrap();
        let before = fs::read(folder.path().join(FILE)).unwrap();
        assert!(Database::open(folder.path()).await.err().unwrap().message.contains("newer Quarterdeck"));
        assert_eq!(fs::read(folder.path().join(FILE)).unwrap(), before);
    }
}
