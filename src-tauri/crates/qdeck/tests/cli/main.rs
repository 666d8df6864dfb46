//! The built `qdeck`, run as a user runs it.

mod can;
#[cfg(target_os = "linux")]
mod changes;
#[cfg(target_os = "linux")]
mod contexts;
mod get;
mod preview_fleet;
mod preview_nodes;
mod reach;
#[cfg(target_os = "linux")]
mod render;
mod set;
mod validate;

use std::process::{Command, Output};

/// Runs `qdeck` in a new folder that holds these files.
fn qdeck(files: &[(&str, &[u8])], arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    Command::new(env!("CARGO_BIN_EXE_qdeck")).args(arguments).current_dir(folder.path()).output().unwrap()
}

fn refusal(output: Output) -> String {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    String::from_utf8(output.stderr).unwrap()
}
