//! Observed data as people save it.

use agnesi_harness::input::Table;
use proptest::prelude::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    }
}

#[test]
fn a_row_or_a_column_reads_the_same_however_it_was_saved() {
    for text in [
        "1.5,-0.5,12",
        "1.5\n-0.5\n12\n",
        "a,b,c\r\n1.5,-0.5,12\r\n\r\n",
        "my value\r1.5\r-0.5\r12",
        "sep=;\na;b;c\n1,5;-0,5;12\n",
        "a,b,c\n\"1,5\",\"-0,5\",12\n",
        "Trial 3,,,\n,,,\n,a,b,c\n,1.5,\u{2212}0.5,12,\n,,,\n",
        "# a b c\n  1.5e+00  -5.0e-01  1.2e+01\n",
        "a\tb\tc\n1.5\t-.5\t+12\n",
        "5%,50%,95%\n1.5, -0.5, 12\n",
        "\"\",\"x\"\n\"1\",1.5\n\"2\",-0.5\n\"3\",12\n",
        ",0\n0,1.5\n1,-0.5\n2,12\n",
        "y,note\n1.5,checked\n-0.5,checked\n12,new\n",
        "a,b,c,note\n1.5,-0.5,12,checked\n",
        "Na;inf;K\n1.500;-0.5;12\n",
        "summary,value\nmean,1.5\nskew,-0.5\npeak,12\n",
    ] {
        let vector = Table::parse(text).and_then(Table::into_vector);
        assert_eq!(vector.expect(text), [1.5, -0.5, 12.0], "{text:?}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (text, cause) in [
        ("", "no numbers"),
        ("a,b\n", "no numbers"),
        ("NA\n1\n2", "line 1: \"NA\" is missing"),
        ("1\r\n\r\n#N/A\r\n2", "line 3: \"#N/A\" is missing"),
        ("1\n#REF!\n2", "line 2: \"#REF!\""),
        ("1.5 kg\n2\n3", "line 1: \"1.5 kg\" is not a plain number"),
        ("y\nabout 1.5\n2", "line 2: \"about 1.5\""),
        ("1,,3", "line 1: \"\" is missing"),
        ("1,1e999", "infinite"),
        ("1,2\n3\n4,5", "line 2 has 1 cell(s)"),
        ("y\n1,5\n2,25", "decimal mark"),
        ("436;1.243", "\"1.243\" is ambiguous"),
        ("1,5;1.243", "\"1.243\" is ambiguous"),
        ("mon,NA\ntue,2\nwed,3", "line 1: \"NA\" is missing"),
        ("day,y\nmon,1.5 kg\ntue,2\nwed,3", "line 2: \"1.5 kg\""),
        ("a,b,c\n1,two,3", "line 2: \"two\""),
        ("1,234;5", "ambiguous"),
        ("1,5;1.25", "other cells have points"),
        ("0,1,2\n1.5,2,3", "may be a header"),
        ("1,2\n3,4", "2 rows of 2"),
    ] {
        let error = Table::parse(text).and_then(Table::into_vector);
        let message = format!("{:#}", error.expect_err(text));
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

#[test]
fn files_may_have_a_byte_order_mark_or_be_utf_16_but_not_binary() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        Table::read(file.path())
    };
    let text = "\u{feff}1.5\t2\n";
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf_16, b"\xb5m,s\n1.5,2"] {
        assert_eq!(read(bytes).unwrap().values(), [1.5, 2.0]);
    }
    let refusal = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert!(refusal(b"PK\x03\x04\0\0").contains("not a text file"));
    assert!(refusal(&vec![b'1'; 17 << 20]).contains("limit of 16 MiB"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_gives_a_finite_rectangle_or_an_error(text in "[-0-2.,;e\"# \t\r\nNAµ]{0,30}") {
        if let Ok(table) = Table::parse(&text) {
            prop_assert!(table.rows().len() > 0);
            prop_assert_eq!(table.rows().len() * table.columns(), table.values().len());
            prop_assert!(table.values().iter().all(|x| x.is_finite()));
        }
    }

    #[test]
    fn written_numbers_read_back_exactly(
        values in prop::collection::vec(prop::num::f64::NORMAL, 12),
        columns in prop::sample::select(vec![1, 2, 3, 12]),
        separator in "[,;\t |]",
        header: bool,
    ) {
        let mut text = if header { vec!["x"; columns].join(&separator) } else { String::new() };
        for row in values.chunks(columns) {
            let cells: Vec<_> = row.iter().map(|x| format!("{x:?}")).collect();
            text += &format!("\n{}", cells.join(&separator));
        }
        let table = Table::parse(&text).unwrap();
        prop_assert_eq!((table.columns(), table.values()), (columns, &values[..]));
    }
}
