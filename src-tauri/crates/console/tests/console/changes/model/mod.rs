//! Random sequences of our own changes, others' changes and undos, on a cluster and on a folder.
//!
//! Others' changes are also made to a shadow of the start, which is what undoing everything must come to.
//! `QD_CASES` and `QD_SEED` give a longer or another run.

mod worlds;

use std::collections::BTreeMap;

use qd_console::history::StepVerb;
use qd_model::kubernetes::CONFIG_MAP;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};

use super::*;
use worlds::{Cluster, Data, Files, Slot, World};

const MOVES: usize = 24;
const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

struct Game<W> {
    world: W,
    random: StdRng,
    /// Our changes that are not undone yet, oldest first.
    done: Vec<(Slot, ChangeSummary)>,
    /// A slot for each of our creates that is not undone.
    created: Vec<Slot>,
    /// What others wrote into objects that we created. Those have no shadow, and must survive our undos.
    adopted: BTreeMap<Slot, Data>,
    others_write: bool,
    serial: u32,
    log: Vec<String>,
}

impl<W> Drop for Game<W> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}

impl<W: World> Game<W> {
    async fn play(world: W, seed: u64) {
        let (random, log) = (StdRng::seed_from_u64(seed), vec![format!("seed {seed}")]);
        let (done, created, adopted) = Default::default();
        let mut game =
            Self { world, random, done, created, adopted, others_write: !seed.is_multiple_of(4), serial: 0, log };
        for _ in 0..MOVES {
            let slot = game.world.read().await.into_keys().choose(&mut game.random);
            match (game.random.random_range(0..10), slot) {
                (0, _) | (_, None) => game.create().await,
                (1..=3, Some(slot)) => game.edit(slot).await,
                (4..=5, Some(slot)) => game.delete(slot).await,
                (6..=7, Some(slot)) => game.interfere(&slot, &["k0", "x", "replace"]).await,
                _ => game.undo_any().await,
            }
        }
        while let Some(last) = game.done.len().checked_sub(1) {
            game.undo(last).await;
        }
        let now = game.world.read().await;
        for (slot, theirs) in &game.adopted {
            assert!(
                theirs.iter().all(|(key, value)| now[slot].get(key) == Some(value)),
                "{slot:?} lost some of {theirs:?}"
            );
        }
        game.world.assert_equals_shadow(&game.adopted.keys().cloned().collect()).await;
    }

    fn fresh(&mut self, author: &str) -> String {
        self.serial += 1;
        format!("{author}{}", self.serial)
    }

    /// Someone else edits one of these keys, or replaces the object.
    async fn interfere(&mut self, slot: &Slot, choices: &[&str]) {
        if !self.others_write || !self.world.read().await.contains_key(slot) {
            return;
        }
        let (choice, value) = (*choices.iter().choose(&mut self.random).unwrap(), self.fresh("out"));
        let keys = if choice == "replace" { vec!["k0", "k1", "k2", "x"] } else { vec![choice] };
        let data: Data = keys.into_iter().map(|key| (key.to_owned(), value.clone())).collect();
        self.log.push(format!("others: {choice} of {slot:?} to {value}"));
        let has_shadow = !self.created.contains(slot);
        self.world.write(slot, &data, choice == "replace", has_shadow).await;
        if !has_shadow {
            self.adopted.entry(slot.clone()).or_default().extend(data);
        }
    }

    async fn create(&mut self) {
        let now = self.world.read().await;
        let is_free = |name: &&str| now.keys().chain(self.adopted.keys()).all(|slot| slot.name != *name);
        let Some(name) = NAMES.into_iter().filter(is_free).choose(&mut self.random) else { return };
        let (value, desk) = (self.fresh("new"), self.world.desk());
        let text =
            desk.manifest("v1", "ConfigMap", name, &format!("data:\n  k0: {value}\n  k1: {value}\n  x: {value}"));
        let review = desk.save(text, Vec::new()).await;
        let slot = Slot { file: review.steps[0].file.clone(), name: name.to_owned() };
        if self.send(&slot, review).await {
            self.created.push(slot);
        }
    }

    async fn edit(&mut self, slot: Slot) {
        let base = self.world.desk().base(CONFIG_MAP, &slot.key()).await;
        let key = ["k0", "k1", "k2"].into_iter().choose(&mut self.random).unwrap();
        let path = qd_manifest::FieldPath::of("data").key(key);
        let edit = match key != "k0" && self.random.random_bool(0.5) {
            true => qd_manifest::Edit::Remove { path },
            false => qd_manifest::Edit::set(path, self.fresh("mine")),
        };
        let text = qd_manifest::apply(&base.text, 0, &[edit]).unwrap();
        if self.random.random_bool(0.3) {
            self.interfere(&slot, &["k0", "x", "replace"]).await;
        }
        let review = self.world.desk().save(text, vec![base]).await;
        let review = self.settle(review, ReviewChoice::Mine).await;
        self.send(&slot, review).await;
    }

    async fn delete(&mut self, slot: Slot) {
        let review = self.world.desk().delete(CONFIG_MAP, &slot.key()).await;
        self.send(&slot, review).await;
    }

    /// The latest change to one object, whatever has happened to the others since.
    async fn undo_any(&mut self) {
        let Some((slot, _)) = self.done.iter().choose(&mut self.random) else { return };
        self.undo(self.done.iter().rposition(|(own, _)| own.name == slot.name).unwrap()).await;
    }

    async fn undo(&mut self, position: usize) {
        let (slot, change) = self.done.remove(position);
        loop {
            let review = self.world.desk().console.changes.propose_undo(&change.id).await.unwrap();
            let review = self.settle(review, ReviewChoice::Theirs).await;
            assert!(review.blocked.is_none() || review.steps.is_empty(), "{review:#?}");
            if review.steps.is_empty() || self.apply(&slot, review).await.is_some() {
                break;
            }
        }
        if change.steps[0].verb == StepVerb::Create && !self.adopted.contains_key(&slot) {
            self.created.remove(self.created.iter().position(|own| *own == slot).unwrap());
        }
    }

    async fn settle(&self, review: Review, choice: ReviewChoice) -> Review {
        self.world.desk().console.changes.answer_review(&review.id, qd_spec::plan::CONFLICT, choice).await.unwrap()
    }

    async fn send(&mut self, slot: &Slot, review: Review) -> bool {
        let change = if review.blocked.is_none() { self.apply(slot, review).await } else { None };
        change.map(|change| self.done.push((slot.clone(), change))).is_some()
    }

    /// Checks that what is written is what Review showed, besides what others write between the two.
    async fn apply(&mut self, slot: &Slot, review: Review) -> Option<ChangeSummary> {
        let [step] = &review.steps[..] else { panic!("{review:#?}") };
        assert_eq!((&step.file, &step.name), (&slot.file, &slot.name));
        let mut shown =
            qd_manifest::read(&step.diff.after).unwrap().pop().map(|document| worlds::data_of(&document.value));
        let reviewed = self.world.read().await;
        if self.random.random_bool(0.2) {
            self.interfere(slot, &["x"]).await;
        }
        let mut expected = self.world.read().await;
        if let Some(shown) = shown.as_mut().filter(|_| expected != reviewed) {
            shown.insert("x".to_owned(), expected[slot]["x"].clone());
        }
        let is_undisturbed = expected == reviewed;
        let change = self.world.desk().attempt(review).await;
        self.log.push(format!("{}: {slot:?} to {shown:?}, {:?}", change.title, change.state));
        let is_applied = change.state == ChangeState::Applied;
        assert!(is_applied || !is_undisturbed, "{change:#?}");
        match shown {
            _ if !is_applied => None,
            Some(shown) => expected.insert(slot.clone(), shown),
            None => expected.remove(slot),
        };
        assert_eq!(self.world.read().await, expected);
        is_applied.then_some(change)
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().and_then(|text| text.parse::<u64>().ok());
    let first = setting("QD_SEED").unwrap_or(0);
    first..first + setting("QD_CASES").unwrap_or(usual)
}

#[tokio::test]
async fn on_a_folder() {
    for seed in seeds(24) {
        Game::play(Files::new().await, seed).await;
    }
}

#[tokio::test]
async fn on_a_cluster() {
    for seed in seeds(6) {
        Game::play(Cluster::new(&format!("model-{seed}")).await, seed).await;
    }
}
