//! What must hold for any input to the parsers. Each check panics where it does not.

mod editing;
mod objects;
mod words;

pub type Check = fn(&[u8]);

pub const CHECKS: [(&str, Check); 3] =
    [("editing", editing::check), ("objects", objects::check), ("words", words::check)];

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    #[test]
    fn the_seeds_pass_every_check() {
        let seeds: Vec<_> = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds")).unwrap().collect();
        assert!(!seeds.is_empty());
        for seed in seeds.into_iter().map(|entry| entry.unwrap().path()) {
            println!("{}", seed.display());
            let input = fs::read(seed).unwrap();
            super::CHECKS.iter().for_each(|(_, check)| check(&input));
        }
    }
}
