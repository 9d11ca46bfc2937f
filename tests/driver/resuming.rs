//! Runs that are killed, interrupted or short of disk, and go on.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use agnesi::Stream;

use crate::support::{Ran, Scratch};

/// Logs each call, and sleeps in one of eight, which its process id picks.
const MODEL: &str = r#"
[parameters]
a = { prior = "integer-uniform", low = 0, high = 500 }
b = { prior = "integer-uniform", low = 0, high = 500 }

[simulator]
command = ["sh", "-c", """
while read seed a b; do
    echo $seed >> calls.log
    turn=$((${turn:-$$} + 1))
    [ $((turn % 8)) = 0 ] && sleep 0.00$((seed % 10))
    echo $((a + seed % 31)) $((b + seed % 37))
done"""]

[data]
observed = [100, 200]
"#;

fn with_model() -> Scratch {
    let scratch = Scratch::new();
    fs::write(scratch.path("model.toml"), MODEL).unwrap();
    scratch
}

fn calls(scratch: &Scratch) -> usize {
    fs::read_to_string(scratch.path("calls.log")).map_or(0, |log| log.lines().count())
}

fn start(scratch: &Scratch, arguments: &str) -> Child {
    let mut command = scratch.command(arguments);
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Waits for `condition`, and says whether the run is still going then.
fn reaches(run: &mut Child, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(120);
    while run.try_wait().unwrap().is_none() {
        if condition() {
            return true;
        }
        if Instant::now() > deadline {
            run.kill().unwrap();
            panic!("the run hangs");
        }
        sleep(Duration::from_millis(1));
    }
    false
}

fn signal(run: Child, name: &str) -> Ran {
    let kill = format!("kill -{name} {}", run.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    run.wait_with_output().unwrap().into()
}

/// Starts `arguments` and waits until it has replaced the checkpoint in `broken`.
fn until_saved(scratch: &Scratch, arguments: &str) -> Option<Child> {
    let stamp = || {
        scratch
            .path("broken/checkpoint")
            .metadata()
            .and_then(|it| it.modified())
            .ok()
    };
    let before = stamp();
    let mut run = start(scratch, &format!("{arguments} --out broken --save-every 0"));
    reaches(&mut run, || stamp() != before).then_some(run)
}

/// The worker counts of successive attempts.
fn team_sizes() -> impl Iterator<Item = usize> {
    [2, 7, 1, 3].into_iter().cycle()
}

fn kill(mut run: Child) {
    run.kill().unwrap();
    run.wait().unwrap();
}

#[track_caller]
fn assert_resumes_to_the_same_bytes(scratch: &Scratch, command: &str) {
    let last = scratch.run(&format!("{command} --out broken")).finishes();
    assert!(
        last.stderr.contains("going on from the checkpoint"),
        "{last:?}"
    );
    scratch.assert_same("whole", "broken");
    assert_eq!(scratch.summary("whole"), scratch.summary("broken"));
}

#[test]
fn abc_killed_at_20_moments_gives_the_bytes_of_an_unbroken_run() {
    let mut rng = Stream::new(1);
    for method in ["auto", "classic"] {
        let scratch = with_model();
        let command = format!("abc model.toml --method {method} --budget 4000 --particles 200");
        scratch
            .run(&format!("{command} --threads 7 --out whole"))
            .finishes();
        assert_eq!(scratch.summary("whole")["simulations"], calls(&scratch));
        for threads in team_sizes().take(20) {
            let moment = calls(&scratch) + rng.uniform(20.0, 200.0) as usize;
            let options = format!("--threads {threads} --out broken --save-every 0.002");
            let mut run = start(&scratch, &format!("{command} {options}"));
            assert!(reaches(&mut run, || calls(&scratch) > moment));
            kill(run);
        }
        assert_resumes_to_the_same_bytes(&scratch, &command);
    }
}

#[test]
fn mcmc_killed_and_resumed_gives_the_bytes_of_an_unbroken_run() {
    let scratch = Scratch::new();
    let command = "mcmc student-t --dim 3 --chains 12 --draws 2000";
    scratch.run(&format!("{command} --out whole")).finishes();
    for threads in team_sizes().take(4) {
        if let Some(run) = until_saved(&scratch, &format!("{command} --threads {threads}")) {
            kill(run);
        }
    }
    assert_resumes_to_the_same_bytes(&scratch, command);
}

#[test]
fn a_signal_saves_the_work_and_exits_with_130() {
    let scratch = with_model();
    let command = "abc model.toml --budget 1500 --threads 2";
    for (name, after) in [("INT", 300), ("TERM", 600)] {
        let mut run = start(
            &scratch,
            &format!("{command} --out broken --save-every 1000"),
        );
        assert!(reaches(&mut run, || calls(&scratch) > after));
        signal(run, name).ends(130, "the same command goes on");
        assert!(!scratch.path("broken/draws.csv").exists());
    }
    scratch.run(&format!("{command} --out broken")).finishes();
    assert!(calls(&scratch) < 1500 + 300, "finished work was done again");
    scratch.run(&format!("{command} --out whole")).finishes();
    scratch.assert_same("whole", "broken");
}

#[test]
fn a_folder_serves_one_process_at_a_time() {
    let scratch = with_model();
    let command = "abc model.toml --budget 1e6 --tolerance 0 --threads 1";
    let first = until_saved(&scratch, command).unwrap();
    let second = scratch.run(&format!("{command} --out broken"));
    signal(first, "TERM");
    second.ends(2, "another run is using");
}

#[test]
fn a_write_that_fails_is_an_error_and_the_earlier_checkpoint_survives() {
    let scratch = Scratch::new();
    let command = "abc gaussian --dim 2 --out run --budget";
    scratch.run(&format!("{command} 3000")).finishes();
    let earlier = scratch.read("run/checkpoint");
    // A limit on the size of files stands in for a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {command} 9000");
    let mut limited = Command::new("sh");
    limited
        .args(["-c", &script, env!("CARGO_BIN_EXE_agnesi")])
        .current_dir(&scratch.0);
    Ran::from(limited.output().unwrap()).ends(1, "cannot write run/checkpoint");
    assert!(scratch.read("run/checkpoint") == earlier);
    scratch.run(&format!("{command} 9000")).finishes();
}

#[test]
fn a_changed_model_is_refused_unless_the_old_one_never_worked() {
    let scratch = with_model();
    let rewrite =
        |from, to| fs::write(scratch.path("model.toml"), MODEL.replace(from, to)).unwrap();
    let command = "abc model.toml --budget 300 --out run";
    rewrite("echo $((a", "echo nan nan # ");
    scratch.run(command).ends(1, "finite result");
    rewrite("sleep", ":");
    let mended = scratch.run(command).finishes();
    assert!(!mended.stdout.contains("call(s)"), "{mended:?}");
    rewrite("% 31", "% 32");
    scratch.run(command).ends(2, "a different run");
}

#[test]
fn a_finished_run_can_change_its_estimator() {
    let scratch = Scratch::new();
    let run = "abc gaussian --dim 3 --distance learnt --budget 5000";
    scratch
        .run(&format!("{run} --out both"))
        .ends(0, "Estimator: refined");
    for folder in ["both", "fresh"] {
        let again = scratch.run(&format!("{run} --refine off --out {folder}"));
        again.ends(0, "Estimator: particles");
    }
    scratch.assert_same("both", "fresh");
}
