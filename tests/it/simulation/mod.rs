//! Drives the whole bot with random sequences of questions, changes and failures, beside a model of who may read what.

mod checks;
mod model;
mod steps;
mod world;

use std::{env, ops::Range, panic::AssertUnwindSafe};

use futures_util::{FutureExt, StreamExt, future::join_all, stream};
use itertools::Itertools;

use self::{
    checks::{Checker, Fault},
    steps::{Step, sequence},
    world::World,
};

const USUAL_SEEDS: Range<u64> = 0..8;
/// A run mostly waits, so many share the machine.
const AT_ONCE: usize = 16;
const SHORTENING_ROUNDS: usize = 4;

async fn run(steps: &[Step]) -> Result<(), Fault> {
    let mut world = World::new().await;
    let mut checker = Checker::default();
    let all = async {
        for step in [&[Step::Quiet], steps, &[Step::Quiet]].concat() {
            world.take(step).await;
            checker.check_sends(&world)?;
            if matches!(step, Step::Quiet) {
                checker.check_when_quiet(&mut world).await?;
            }
        }
        Ok(())
    };
    let outcome = AssertUnwindSafe(all).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err("a step can't be taken".to_owned()));
    let log = world.stage.log();
    let last_lines = log
        .lines()
        .filter(|line| !line.contains("\"sent\""))
        .tail(12)
        .join("\n");
    outcome.map_err(|fault| format!("{fault}\n{last_lines}"))
}

/// Leaves out parts of the sequence for as long as the same kind of fault remains. Timing plays a part, so some may stay needlessly.
async fn shorten(mut steps: Vec<Step>, fault: &Fault) -> Vec<Step> {
    let still_fails = async |steps: &[Step]| {
        run(steps)
            .await
            .is_err_and(|other| other.lines().next() == fault.lines().next())
    };
    for _ in 0..SHORTENING_ROUNDS {
        let part_length = steps.len().div_ceil(AT_ONCE).max(1);
        let without = |parts: &[usize]| {
            let kept = steps
                .chunks(part_length)
                .enumerate()
                .filter(|(part, _)| !parts.contains(part));
            kept.flat_map(|(_, steps)| steps).copied().collect_vec()
        };
        let trials = (0..steps.len().div_ceil(part_length)).map(async |part| still_fails(&without(&[part])).await);
        let needless = join_all(trials)
            .await
            .into_iter()
            .positions(|fails| fails)
            .collect_vec();
        // Parts that are each needless may not all be.
        let shorter = (1..=needless.len())
            .rev()
            .map(|count| without(&needless[..count]))
            .collect_vec();
        let verdicts = join_all(shorter.iter().map(|steps| still_fails(steps))).await;
        match shorter.into_iter().zip(verdicts).find(|(_, fails)| *fails) {
            Some((shorter, _)) => steps = shorter,
            None => break,
        }
    }
    steps
}

#[tokio::test(flavor = "multi_thread")]
async fn no_sequence_of_changes_leaks_or_loses_anything() {
    let seeds = env::var("SIMULATION_SEEDS").map_or(USUAL_SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("write SIMULATION_SEEDS as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let runs = stream::iter(seeds).map(async |seed| {
        let fault = run(&sequence(seed)).await.err()?;
        eprintln!("Seed {seed}: {fault}\n{:?}\n", sequence(seed));
        Some((seed, fault))
    });
    let faults: Vec<_> = runs.buffer_unordered(AT_ONCE).collect().await;
    let faults = faults.into_iter().flatten().collect_vec();
    if let Some((seed, fault)) = faults.first() {
        let mut steps = sequence(*seed);
        if env::var_os("SIMULATION_UNSHORTENED").is_none() {
            steps = shorten(steps, fault).await;
        }
        let steps = steps.iter().map(|step| format!("{step:?}")).join("\n");
        let seeds = faults.iter().map(|(seed, _)| seed).join(", ");
        panic!("These seeds fail: {seeds}.\nSeed {seed}: {fault}\n\nIts steps:\n{steps}");
    }
}
