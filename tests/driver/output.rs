//! Tables, files and the values of options.

use std::fs;
use std::io::{Error, ErrorKind};

use agnesi_harness::cli::parse;
use agnesi_harness::output::text::{figure, percent, to_spread};
use agnesi_harness::output::{Draws, Parameter, check_names, write_atomically};
use proptest::prelude::*;

use crate::support::{config, names, read_csv};

#[test]
fn parameters_are_described_as_numpy_does() {
    let found = Parameter::of("a", vec![16.0, 1.0, 4.0, 2.0, 8.0, 32.0]);
    let found = [found.mean, found.sd, found.q05, found.q50, found.q95];
    for (found, exact) in found
        .into_iter()
        .zip([10.5, 140.7_f64.sqrt(), 1.25, 6.0, 28.0])
    {
        assert!((found - exact).abs() < 1e-12, "{found} for {exact}");
    }
    let fixed = Parameter::of("a", vec![0.1; 1000]);
    assert_eq!((fixed.mean, fixed.sd, fixed.q95), (0.1, 0.0, 0.1));
}

#[test]
fn figures_show_the_digits_that_their_spread_calls_for() {
    assert_eq!(to_spread(1234.56789, 0.0123), "1234.5679");
    assert_eq!(to_spread(1.23456e-9, 2e-11), "1.2346e-9");
    assert_eq!(to_spread(0.25, 0.0), "0.25");
    assert_eq!(
        [0.012345, 12345.6, 1.2345e12].map(figure),
        ["0.0123", "12346", "1.23e12"]
    );
    assert_eq!([0.7012, 0.00123].map(percent), ["70%", "0.12%"]);
}

#[test]
fn awkward_names_stay_text_or_are_refused_by_name() {
    assert!(check_names(&names(&["<b>", "a,b", "θ \"1\""])).is_ok());
    for bad in ["=1+1", "@a", "weight", ".chain", "a\nb", "twice"] {
        let error = check_names(&names(&["twice", bad]))
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("{bad:?}")), "{error}");
    }
}

#[test]
fn a_full_disk_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    fs::write(&path, "earlier").unwrap();
    let error = write_atomically(&path, |file| {
        file.write_all(&[0; 1 << 20])?;
        Err(Error::from(ErrorKind::StorageFull))
    });
    assert!(format!("{:#}", error.unwrap_err()).contains("checkpoint: no storage space"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn counts_are_whole_positive_and_limited() {
    let count = parse::count::<u64>(1_000_000);
    for good in ["1000000", "1_000_000", "1e6", "1E+6", "0.1e7"] {
        assert_eq!(count(good), Ok(1_000_000));
    }
    for bad in ["0", "-1", "1.5", "nan", "", "ten", "1,000"] {
        assert!(count(bad).is_err(), "{bad}");
    }
    for large in ["1000001", "1e12", "1e300", "inf"] {
        assert_eq!(count(large).unwrap_err(), "the limit is 1,000,000");
    }
    assert_eq!(parse::whole("18446744073709551615"), Ok(u64::MAX));
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn draws_read_back_exactly(values in prop::collection::vec(any::<f64>(), 12)) {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("draws.csv");
        Draws::new(names(&["a,b", "\"c\""]), 2, values.clone()).write_csv(&path).unwrap();
        let (header, rows) = read_csv(&path);
        prop_assert_eq!(header, [".chain", ".iteration", ".draw", "a,b", "\"c\""]);
        prop_assert_eq!(&rows[4][..3], [2.0, 2.0, 5.0]);
        let read = rows.iter().flat_map(|row| &row[3..]).map(|value| value.to_bits());
        prop_assert!(read.eq(values.iter().map(|value| value.to_bits())));
    }
}
