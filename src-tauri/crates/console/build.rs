fn main() {
    // The Sample is embedded by a macro, which cannot tell cargo about added files.
    println!("cargo:rerun-if-changed=sample");
}
