//! Started by `npm run fuzz`, which names the check in `QD_FUZZ`.

#![no_main]

use std::sync::LazyLock;

static CHECK: LazyLock<qd_fuzz::Check> = LazyLock::new(|| {
    let wanted = std::env::var("QD_FUZZ").unwrap_or_default();
    qd_fuzz::CHECKS.iter().find(|(name, _)| *name == wanted).expect("QD_FUZZ names a check").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
