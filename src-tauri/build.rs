fn main() {
    // The window embeds the built front end. Lints and bindings must also work before it has been built.
    std::fs::create_dir_all("../ui/dist").expect("ui/dist can be created");
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
