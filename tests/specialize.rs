//! A prepared module, specialized from several threads.

use wavewise::{Error, Options, Prepared, Specialization};
use wavewise_testkit::{source, tools};

fn prepared() -> Prepared {
    let words = tools::compile_file(
        &source::root().join("tests/files/specialize/sizes-follow.comp"),
        tools::DEFAULT_ENV,
        &[],
    )
    .unwrap();
    let mut options = Options::default();
    (options.strip_debug, options.pass_through) = (true, false);
    Prepared::new(&words, &options).unwrap()
}

#[test]
fn each_thread_gets_its_own_variant() {
    let prepared = &prepared();
    std::thread::scope(|scope| {
        for taps in 1..=8 {
            scope.spawn(move || {
                let words = prepared
                    .specialize(&[Specialization::new("TAPS", taps), Specialization::new(0, 32)])
                    .unwrap()
                    .words;
                tools::validate(&words, tools::DEFAULT_ENV).unwrap();
                let listing = tools::disassemble(&words).unwrap();
                assert!(
                    listing.contains(&format!("OpTypeArray %float %uint_{}", taps * 32))
                        && listing.matches("SpecId").count() == 1,
                    "{listing}"
                );
            });
        }
    });
}

#[test]
fn a_value_that_does_not_fit_is_an_error() {
    let prepared = prepared();
    for text in ["TAPS=-1", "TAPS=1.5", "TAPS=4294967296", "0=0", "GAIN=1e99", "GAIN=much"] {
        let result = prepared.specialize(&[text.parse().unwrap()]);
        assert!(matches!(result, Err(Error::InvalidOption { .. })), "{text}");
    }
    assert_eq!(
        prepared.specialize(&[Specialization::new(9, 1)]).unwrap().unmatched,
        [Specialization::new(9, 1)]
    );
}
