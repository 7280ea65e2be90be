//! What the caller gets when an output fails. A stand-in for the emitter writes the faulty words.

use super::{assemble, twins};
use crate::guard::checked;
use crate::{Error, Options, Output, Specialization};

const WRONG_TYPE: &str = "@code %a = OpFNegate %float <%one|%real>";

fn outcome(input: &[u32], output: &[u32], options: &Options) -> Result<Output, Error> {
    Output::or_copy(checked(input, options, || Ok(Output::plain(output.to_vec()))), input, options)
}

/// The reason why the input was copied.
fn reason(outcome: Result<Output, Error>, input: &[u32]) -> Error {
    let output = outcome.unwrap();
    assert_eq!(output.words, input);
    output.passed_through.unwrap()
}

#[test]
fn our_fault_gives_the_input_and_says_how_to_report_it() {
    let [broken, input] = twins(WRONG_TYPE);
    let said = reason(outcome(&input, &broken, &Options::default()), &input).to_string();
    for part in ["a fault of wavewise's own", "OpFNegate breaks the rule that", "please report it"] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn our_fault_is_an_error_where_the_input_will_not_do() {
    let [broken, input] = twins(WRONG_TYPE);
    let values = vec![Specialization::new(0, 1)];
    for options in [
        Options { pass_through: false, ..Options::default() },
        Options { freeze_constants: true, ..Options::default() },
        Options { specializations: values.clone(), ..Options::default() },
        Options { constant_defaults: values, ..Options::default() },
    ] {
        assert!(matches!(outcome(&input, &broken, &options), Err(Error::Internal { .. })), "{options:?}");
    }
}

#[test]
fn a_fault_of_the_input_is_placed_in_the_input() {
    let [output, _] = twins(WRONG_TYPE);
    let [input, _] = twins(&format!("@code %before = OpFNegate %float %real {WRONG_TYPE}"));
    let Error::Malformed { offset, cause } = reason(outcome(&input, &output, &Options::default()), &input)
    else {
        panic!("the input is not blamed");
    };
    // The faulty instruction has four words, and only a return and the function's end follow it.
    assert_eq!(offset, input.len() - 6);
    assert!(cause.starts_with("OpFNegate breaks the rule that"), "{cause}");
}

#[test]
fn an_often_ignored_rule_may_be_inherited_but_not_newly_broken() {
    let [broken, mended] =
        twins("@notes <OpDecorate %a NonWritable|> @code %a = OpVariable %local Function; OpStore %a %real");
    assert_eq!(outcome(&broken, &broken, &Options::default()).unwrap().passed_through, None);
    assert!(matches!(
        reason(outcome(&mended, &broken, &Options::default()), &mended),
        Error::Internal { .. }
    ));
}

#[test]
fn an_illegal_value_is_the_fault_of_the_options() {
    let [input, output] =
        twins("@globals %length = <OpSpecConstant|OpConstant> %uint 0; %a = OpTypeArray %float %length");
    let options = Options { freeze_constants: true, ..Options::default() };
    assert!(matches!(outcome(&input, &output, &options), Err(Error::InvalidOption { .. })));
}

#[test]
fn a_fault_or_a_panic_in_the_emitter_gives_the_input() {
    let (input, options) = (assemble(""), Options::default());
    let emitters: [fn() -> Result<Output, Error>; 2] = [|| Err(Error::internal("lost")), || panic!("lost")];
    for emit in emitters {
        let outcome = Output::or_copy(checked(&input, &options, emit), &input, &options);
        assert_eq!(reason(outcome, &input), Error::internal("lost"));
    }
}
