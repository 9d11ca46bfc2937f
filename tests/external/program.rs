//! The two protocols, and programs that misbehave. The programs are shell scripts.

use std::{fs, path::Path, thread, time::Duration};

use agnesi_harness::{
    external::{Program, Replay, Request, parse_reply},
    input::Command,
};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::table::seeded;

/// For calls that must not time out, however busy the machine is.
const PATIENT: f64 = 60.0;

struct Fixture {
    folder: TempDir,
    program: Program,
}

impl Fixture {
    fn new(script: &str, arguments: &[&str], timeout: f64) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("model.sh"), script).unwrap();
        let words = ["sh", "model.sh"].iter().chain(arguments);
        let command = Command {
            words: words.map(|word| word.to_string()).collect(),
            folder: folder.path().to_owned(),
            timeout: Duration::from_secs_f64(timeout),
            fields: vec!["seed".into(), "x".into()],
        };
        let program = Program::new(&command, Some(folder.path()), 0).unwrap();
        Self { folder, program }
    }

    /// A persistent program that runs `body` for each request.
    fn looping(body: &str, timeout: f64) -> Self {
        Self::new(&format!("while read seed x; do {body}; done"), &[], timeout)
    }

    /// Call `i` has seed `100 + i` and parameter `i`. Each reply is two numbers.
    fn call(&self, count: u64) -> anyhow::Result<Vec<f64>> {
        let requests: Vec<_> = (0..count)
            .map(|i| Request::new(i, 100 + i, &[i as f64]))
            .collect();
        let mut replies = vec![0.0; 2 * requests.len()];
        self.program.caller().call(&requests, &mut replies)?;
        Ok(replies)
    }

    fn error(&self) -> String {
        format!("{:#}", self.call(50).unwrap_err())
    }

    fn warning(&self) -> String {
        let [warning] = self.program.warnings().unwrap().try_into().unwrap();
        warning
    }
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

/// Checks that each reply is its seed and parameter, or NaN for the `failed` calls.
#[track_caller]
fn assert_echoes(replies: &[f64], failed: &[usize]) {
    for (i, reply) in replies.chunks(2).enumerate() {
        match failed.contains(&i) {
            true => assert!(reply.iter().all(|x| x.is_nan()), "call {i}: {reply:?}"),
            false => assert_eq!(reply, [100.0 + i as f64, i as f64]),
        }
    }
}

/// Waits for the end of every process listed in a file. An orphan may linger as a zombie.
pub fn assert_all_end(pids: &Path) {
    let pids = fs::read_to_string(pids).unwrap();
    assert!(!pids.trim().is_empty());
    for pid in pids.split_whitespace() {
        let ended = (0..200).any(|_| {
            let mut ps = std::process::Command::new("ps");
            let state = ps.args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            let ended = matches!(state.trim_ascii().first(), None | Some(b'Z'));
            thread::sleep(Duration::from_millis(if ended { 0 } else { 50 }));
            ended
        });
        assert!(ended, "process {pid} is still running");
    }
}

#[test]
fn more_requests_than_a_pipe_holds_are_answered_in_order() {
    assert_echoes(
        &Fixture::new("exec cat", &[], PATIENT).call(50_000).unwrap(),
        &[],
    );
}

#[test]
fn requests_are_sent_ahead_once_the_program_has_replied() {
    let script = "read a; echo $a; read b; read c; echo $b; echo $c";
    assert_echoes(&Fixture::new(script, &[], PATIENT).call(3).unwrap(), &[]);
}

#[test]
fn requests_hold_a_31_bit_seed_plain_integers_and_exact_floats() {
    let fixture = Fixture::new("read line; echo $line > seen; echo 1", &[], PATIENT);
    let request = Request::new(0, u64::MAX, &[40.0, -0.0, 0.1 + 0.2, 9e15, -1e-300]);
    fixture
        .program
        .caller()
        .call(&[request], &mut [0.0])
        .unwrap();
    assert_eq!(
        fs::read_to_string(fixture.folder.path().join("seen")).unwrap(),
        "2147483647 40 0 0.30000000000000004 9000000000000000 -1e-300\n"
    );
}

#[test]
fn a_one_shot_program_gets_arguments_and_answers_with_its_last_line() {
    let script =
        r#"[ $2 = 3 ] && exit 9; yes banner | head -n 300000; printf '%s,%s\r\n\n' ${1#-s=} $2"#;
    let fixture = Fixture::new(script, &["-s={seed}", "{x}"], PATIENT);
    assert_echoes(&fixture.call(6).unwrap(), &[3]);
    assert_mentions(
        &fixture.warning(),
        &["1 call(s)", "x = 3", "exit status: 9"],
    );
}

#[test]
fn nan_marks_a_failed_simulation_without_a_restart() {
    let body = "case $x in 1) echo nan;; 2) echo NA NA;; *) echo $seed $x;; esac";
    let fixture = Fixture::looping(body, PATIENT);
    assert_echoes(&fixture.call(4).unwrap(), &[1, 2]);
    assert!(fixture.program.warnings().unwrap().is_empty());
}

#[test]
fn a_hung_program_and_its_children_are_killed_and_replaced() {
    let hang = "[ $x = 2 ] && { sleep 600 & echo $$ $! >> pids; wait; }";
    for fixture in [
        Fixture::looping(&format!("{hang}; echo $seed $x"), 1.5),
        Fixture::new(
            &format!("x=$2; {hang}; echo $1 $x"),
            &["{seed}", "{x}"],
            1.5,
        ),
    ] {
        assert_echoes(&fixture.call(5).unwrap(), &[2]);
        assert_mentions(
            &fixture.warning(),
            &["1 call(s)", "timed out", "x = 2", "posterior"],
        );
        assert_all_end(&fixture.folder.path().join("pids"));
    }
}

#[test]
fn a_request_is_not_charged_for_its_time_in_the_queue() {
    let fixture = Fixture::looping("sleep 0.1; echo $seed $x", 1.5);
    assert_echoes(&fixture.call(20).unwrap(), &[]);
}

#[test]
fn a_program_sees_the_end_of_its_input_and_leaves_no_child_behind() {
    let script = "sleep 600 & while read line; do echo $line; done; echo $! > pids";
    let fixture = Fixture::new(script, &[], PATIENT);
    fixture.call(2).unwrap();
    assert_all_end(&fixture.folder.path().join("pids"));
}

#[test]
fn a_crash_is_reported_with_all_that_repeats_it() {
    let body = "[ $x = 7 ] && { echo no convergence >&2; exit 4; }; echo $seed $x";
    let fixture = Fixture::looping(body, PATIENT);
    assert_echoes(&fixture.call(10).unwrap(), &[7]);
    // A resumed run repeats some calls, which must not count twice.
    fixture.call(10).unwrap();
    let run = fixture.folder.path();
    let replay = format!("agnesi replay {} 7", run.display());
    let parts = ["1 call(s)", "seed = 107, x = 7", "no convergence", &replay];
    assert_mentions(&fixture.warning(), &parts);

    let mut output = Vec::new();
    let mut replay = |number| Replay::find(run, number).unwrap().run(&mut output).unwrap();
    assert_eq!(replay(7).unwrap().code(), Some(4));
    assert_eq!(replay(8).unwrap().code(), Some(0));
    assert_eq!(output, b"108 8\n");
    assert_mentions(
        &Replay::find(run, 12).err().unwrap().to_string(),
        &["nearest is 9"],
    );
}

#[test]
fn a_broken_program_ends_the_run_with_the_cause() {
    for (script, cause) in [
        (
            "echo Welcome to Sim 2.0; cat",
            "\"Welcome\" is not a number",
        ),
        (
            "while read l; do echo 1; done",
            "1 number(s), but the model expects 2",
        ),
        ("while read l; do echo 1 2 3; done", "3 number(s)"),
        (
            "while read l; do printf '1 2\\n3 4\\n'; done",
            "more than one line",
        ),
        ("yes 1 | tr -d '\\n'", "longer than the limit of 1 MiB"),
        ("read l; echo $l", "keep reading requests"),
        ("kill -s TERM $$", "stopped from outside"),
        ("echo no such module >&2; exit 1", "20 times in a row"),
    ] {
        let message = Fixture::new(script, &[], PATIENT).error();
        assert_mentions(&message, &[cause, "seed = 1", "agnesi replay"]);
    }
}

#[test]
fn a_flood_on_standard_error_neither_blocks_nor_is_kept() {
    let flood = "yes noise | head -n 1000000 >&2";
    let body = format!("{flood}; [ $x = 1 ] && {{ echo last words >&2; exit 1; }}; echo $seed $x");
    let fixture = Fixture::looping(&body, PATIENT);
    assert_echoes(&fixture.call(3).unwrap(), &[1]);
    assert_mentions(&fixture.warning(), &["last words"]);
    assert!(fixture.warning().len() < 10_000);
}

#[test]
fn endless_output_without_a_reply_is_a_timeout() {
    for script in ["yes >&2", "yes ''", "exec >&-; sleep 600"] {
        let fixture = Fixture::new(script, &[], 0.1);
        assert_echoes(&fixture.call(1).unwrap(), &[0]);
        assert_mentions(&fixture.warning(), &["timed out"]);
    }
}

#[test]
fn a_program_that_never_flushes_is_told_so() {
    let fixture = Fixture::new("exec tr a b", &[], 0.5);
    assert_mentions(
        &fixture.error(),
        &["only when its input was closed", "flush"],
    );
}

#[test]
fn replies_may_be_spelled_as_r_c_and_fortran_do() {
    let mut numbers = [0.0; 4];
    parse_reply(" 1.5D+02,\t-Inf , +3 1e-05 ", &mut numbers).unwrap();
    assert_eq!(numbers, [150.0, f64::NEG_INFINITY, 3.0, 1e-5]);
    parse_reply("-nan", &mut numbers).unwrap();
    assert!(numbers.iter().all(|x| x.is_nan()));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_accepted_reply_sets_every_number(line in "([-0-2.,eD é]|NA|nan|inf){0,8}", width in 1..4usize) {
        let mut numbers = vec![7.0; width];
        if parse_reply(&line, &mut numbers).is_ok() {
            prop_assert!(!numbers.contains(&7.0));
        }
    }

    #[test]
    fn printed_replies_read_back_exactly(
        values in prop::collection::vec(prop::num::f64::NORMAL, 1..6),
        separator in "[, \t]{1,2}",
    ) {
        let words: Vec<_> = values.iter().map(|x| format!("{x:e}")).collect();
        let mut numbers = vec![0.0; values.len()];
        parse_reply(&words.join(&separator), &mut numbers).unwrap();
        prop_assert_eq!(numbers, values);
    }
}
