//! `agnesi reproduce`, on its quickest experiments.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

/// The exit code, and all that was printed.
fn reproduce(args: &str, out: &Path) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agnesi"));
    let output = command
        .arg("reproduce")
        .args(args.split(' '))
        .arg("--out")
        .arg(out)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn simulation_agrees_with_the_closed_forms_and_one_report_holds_it_all() {
    let folder = tempdir().unwrap();
    let names = ["step-lengths", "tolerance", "random-walk", "weights"];
    for name in names {
        let (code, printed) = reproduce(name, folder.path());
        assert_eq!(code, 0, "{printed}");
        let marks = ["against its closed form", "(formula)"];
        assert!(printed.contains(marks[0]), "{printed}");
        for line in printed.lines() {
            let is_exact = marks.iter().any(|mark| line.contains(mark));
            assert!(!is_exact || line.ends_with(" holds"), "{line}");
        }
        assert!(printed.contains("Reduced size"));
        assert!(read(folder.path(), &format!("{name}-1.svg")).contains("reduced size"));
    }
    let report = read(folder.path(), "report.html");
    assert!(report.contains("Reduced size") && !report.contains("NaN"));
    assert!(
        names
            .iter()
            .all(|name| report.contains(&format!("agnesi reproduce {name}")))
    );
}

#[test]
fn finished_work_is_kept_and_threads_change_nothing() {
    let (first, second) = (tempdir().unwrap(), tempdir().unwrap());
    assert_eq!(reproduce("step-lengths --threads 1", first.path()).0, 0);
    let table = read(first.path(), "step-lengths.csv");

    // As an interruption leaves a folder: job 0 has its file, here with a value no run would give.
    let lines: Vec<&str> = table.lines().collect();
    let marked = format!("{},0.125", lines[1].rsplit_once(',').unwrap().0);
    let parts = second.path().join("step-lengths.unfinished");
    fs::copy(
        first.path().join("reproduction.txt"),
        second.path().join("reproduction.txt"),
    )
    .unwrap();
    fs::create_dir(&parts).unwrap();
    fs::write(parts.join("0.csv"), format!("{}\n{marked}\n", lines[0])).unwrap();

    // The second call finds the finished table, and must leave it alone.
    for _ in 0..2 {
        assert_eq!(reproduce("step-lengths --threads 3", second.path()).0, 0);
        assert!(read(second.path(), "step-lengths.csv") == table.replacen(lines[1], &marked, 1));
        assert!(!parts.exists());
    }

    let (code, printed) = reproduce("step-lengths --full", first.path());
    assert!(code == 2 && printed.contains("reduced size"), "{printed}");

    fs::write(
        first.path().join("step-lengths.csv"),
        &table[..lines[0].len() + 9],
    )
    .unwrap();
    let (code, printed) = reproduce("step-lengths", first.path());
    assert!(
        code == 2 && printed.contains("step-lengths.csv"),
        "{printed}"
    );
}

#[test]
fn another_report_is_never_overwritten_and_a_wrong_name_gets_the_list() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("report.html"), "mine").unwrap();
    let (code, printed) = reproduce("step-lengths", folder.path());
    assert!(code == 2 && printed.contains("report.html"), "{printed}");
    assert_eq!(read(folder.path(), "report.html"), "mine");

    let (code, printed) = reproduce("figure-1", folder.path());
    assert!(code == 2 && printed.contains("step-lengths"), "{printed}");
}
