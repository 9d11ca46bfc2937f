//! Matching observed data to the simulator's summaries.

use std::{fs, path::Path};

use agnesi_harness::input::{ModelFile, Observed, Table};

use crate::program::assert_mentions;

const NAMED: &str = r#"summaries = ["mean", "log_sd", "peak"]"#;

fn observed(summaries: &str, csv: &str) -> anyhow::Result<Observed> {
    let model =
        format!("parameters.x = {{ prior = 'flat' }}\n[simulator]\ncommand = ['sim']\n{summaries}");
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, csv)?;
    ModelFile::parse(&model, Path::new("/nowhere"))?.observed(Some(file.path()))
}

#[test]
fn named_summaries_read_the_same_in_any_order() {
    for csv in [
        "mean,log_sd,peak\n1.5,-0.5,12",
        "peak,mean,log_sd\n12,1.5,-0.5",
        "Trial 3\nID;Peak;Log SD;Mean\n7;12;-0,5;1,5",
        "\"\",\"log.sd\",\"peak\",\"mean\"\n\"1\",-0.5,12,1.5",
        "summary,value\npeak,12\nmean,1.5\nlog_sd,-0.5",
        "value,summary\n12,peak\n1.5,mean\n-0.5,log_sd",
        ",site,summary,value\n0,A,peak,12\n1,A,mean,1.5\n2,A,log_sd,-0.5",
        "# peak mean log_sd\n12 1.5 -0.5",
        "# peak,mean,log_sd\n12\n1.5\n-0.5",
        // These have no names, and go by position.
        "1.5,-0.5,12",
        "V1,V2,V3\n1.5,-0.5,12",
        "\"\",\"x\"\n\"1\",1.5\n\"2\",-0.5\n\"3\",12",
        "# seen last spring\n1.5 -0.5 12",
    ] {
        let Observed { values, assumption } = observed(NAMED, csv).expect(csv);
        assert_eq!((values, assumption), (vec![1.5, -0.5, 12.0], None), "{csv}");
    }
}

#[test]
fn data_that_disagree_with_the_summaries_are_refused() {
    for (summaries, csv, cause) in [
        (NAMED, "mean,sd,peak\n1,2,3", "prints \"log_sd\""),
        (NAMED, "mean,peak\n1,2", "prints \"log_sd\""),
        (NAMED, "# peak,sd,mean\n1,2,3", "prints \"log_sd\""),
        (
            NAMED,
            "mean,log_sd,peak,mean\n1,2,3,4",
            "two numbers are named \"mean\"",
        ),
        (NAMED, "1,2", "2 observed number(s)"),
        (NAMED, "V2,V1,V3\n1,2,3", "prints \"mean\""),
        ("", "V2,V1,V3\n1,2,3", "out of order"),
    ] {
        let error = observed(summaries, csv).expect_err(csv);
        assert_mentions(&format!("{error:#}"), &[cause]);
    }
}

#[test]
fn numbered_summaries_follow_the_model_and_not_their_numbers() {
    let found = observed("summaries = ['m2', 'm1']", "m1,m2\n1.5,4").unwrap();
    assert_eq!(found.values, [4.0, 1.5]);
}

#[test]
fn without_the_simulators_names_the_order_that_was_assumed_is_stated() {
    let found = observed("", "peak,mean\n12,1.5").unwrap();
    assert_eq!(found.values, [12.0, 1.5]);
    assert_mentions(&found.assumption.unwrap(), &["peak, mean", "summaries = "]);
}

#[test]
fn only_columns_that_are_numbered_in_full_are_sorted() {
    for (header, expected) in [
        ("x2,x3,x1", [3.0, 1.0, 2.0, 6.0, 4.0, 5.0]),
        ("x1,x0,x2", [2.0, 1.0, 3.0, 5.0, 4.0, 6.0]),
        ("q90,q10,q50", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        ("y2,x1,x3", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
    ] {
        let table = Table::parse(&format!("{header}\n1,2,3\n4,5,6")).unwrap();
        assert_eq!(table.sorted_by_number().values(), expected, "{header}");
    }
}
