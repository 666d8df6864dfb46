//! The `quarterdeck` binary: the window, its menu, and the commands that it may call.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod allocator;
mod checkout_assets;
mod commands;
#[cfg(unix)]
mod login_shell;
mod menu;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use qd_console::practice::{Practice, PracticeState};
use qd_console::storage::Keychain;
use qd_console::{Config, Console, logging};
use qd_model::ConnectionId;
use tauri::webview::PageLoadEvent;

use checkout_assets::CheckoutAssets;
use commands::window::Launch;

/// A console for clusters that shows what will happen before you apply it.
#[derive(Parser)]
#[command(name = "quarterdeck", version)]
struct Arguments {
    /// Open on this kubeconfig context
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    context: Option<String>,
    /// Open on this folder of manifests
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Start the practice cluster, downloading its programs if need be, and open on it
    #[arg(long, conflicts_with_all = ["context", "folder"])]
    practice: bool,
    /// Write the front end's TypeScript bindings and exit
    #[arg(long, value_name = "FILE", hide = true)]
    write_bindings: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("quarterdeck: {cause}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let api = commands::api();
    if let Some(file) = &arguments.write_bindings {
        return Ok(api.export(specta_typescript::Typescript::default(), file)?);
    }
    #[cfg(unix)]
    for (name, value) in login_shell::missing_variables() {
        #[expect(unsafe_code, reason = "no other thread has started yet")]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    #[cfg(target_os = "linux")]
    prepare_display()?;

    tauri::async_runtime::spawn(allocator::return_freed_memory());
    let config = Config::from_environment()?;
    if let Err(cause) = logging::start(&config.data_dir) {
        eprintln!("quarterdeck: {cause}");
    }
    let (console, requested) = tauri::async_runtime::block_on(open_console(config, &arguments))?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");

    let reopens_last_place = requested.is_none();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_window_state::Builder::new().build())
        .manage(Launch { requested })
        .manage(console.clone())
        .invoke_handler(api.invoke_handler())
        .menu(menu::build)
        .on_menu_event(menu::forward)
        .on_page_load(move |_, page| {
            if page.event() == PageLoadEvent::Started {
                console.views.close_all();
                if reopens_last_place {
                    let preferences = console.preferences.clone();
                    tauri::async_runtime::spawn(async move { preferences.list_ahead().await });
                }
            }
        })
        .setup(move |app| {
            api.mount_events(app);
            Ok(())
        });
    let mut context = tauri::generate_context!();
    if CheckoutAssets::are_available() {
        context.set_assets(Box::new(CheckoutAssets));
    }
    Ok(app.run(context)?)
}

/// Opens the console, and starts to connect to the connection that the command line names, which it also returns.
async fn open_console(
    config: Config,
    arguments: &Arguments,
) -> Result<(Console, Option<ConnectionId>), Box<dyn std::error::Error>> {
    let console = Console::open_with(config, Keychain::System).await?;
    let requested = match (&arguments.context, &arguments.folder) {
        (Some(name), _) => Some(console.connections.listed_context_named(name)?),
        (_, Some(folder)) => Some(console.connections.add_folder(folder).await?),
        _ if arguments.practice => Some(start_practice(&console.practice).await?),
        _ => None,
    };
    console.preferences.connect_ahead(requested.clone()).await;
    Ok((console, requested))
}

async fn start_practice(practice: &Practice) -> Result<ConnectionId, Box<dyn std::error::Error>> {
    eprintln!("Starting the practice cluster");
    match practice.start(true).await? {
        PracticeState::Running { connection } => Ok(connection),
        PracticeState::Failed { message } => Err(message.into()),
        other => Err(format!("the practice cluster did not start: {other:?}").into()),
    }
}

#[cfg(target_os = "linux")]
fn prepare_display() -> Result<(), &'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err("there is no display to open a window on. From a terminal, use qdeck.");
    }
    let settings = [
        // WebKitGTK's DMA-BUF renderer leaves the window white on some drivers.
        ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
        // JavaScriptCore's optimising compilers take about 25 MiB. Typing and live tables are as fast without them.
        ("JSC_useDFGJIT", "0"),
    ];
    // The user's own setting wins.
    for (name, value) in settings.into_iter().filter(|(name, _)| !is_set(name)) {
        #[expect(unsafe_code, reason = "no other thread has started yet")]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    Ok(())
}
