//! Gives clap the flags that say how to optimize. `options` declares them.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::options::{Action, Flag};
use crate::{Assumption, Options};

/// A longer list of choices would fill the help.
const MAX_CHOICES_SHOWN: usize = 12;

pub struct Tuning(Options);

impl Tuning {
    pub fn options(&self) -> Options {
        self.0.clone()
    }
}

fn argument(flag: &Flag) -> Arg {
    let mut long_names = flag.names.iter().filter_map(|name| name.strip_prefix("--"));
    let short_name = flag.names.iter().find_map(|name| name.strip_prefix('-')?.parse::<char>().ok());
    let arg =
        Arg::new(flag.names[0]).short(short_name).long(long_names.next()).aliases(long_names).help(flag.help);
    let Action::Add { placeholder, choices, apply, .. } = flag.action else {
        return arg.action(ArgAction::SetTrue);
    };
    let (arg, choices) = (arg.action(ArgAction::Append).value_name(placeholder), choices());
    if choices.is_empty() {
        return arg
            .value_parser(move |text: &str| apply(&mut Options::default(), text).map(|()| text.to_owned()));
    }
    arg.hide_possible_values(choices.len() > MAX_CHOICES_SHOWN).value_delimiter(',').value_parser(choices)
}

impl clap::Args for Tuning {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Optimization").args(Flag::ALL.iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Tuning {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut tuning = Self(Options::default());
        tuning.update_from_arg_matches(matches).map(|()| tuning)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        // Of two flags for one option, the later counts.
        let mut flags: Vec<&Flag> = Flag::ALL.iter().collect();
        flags.sort_by_key(|flag| matches.index_of(flag.names[0]));
        for flag in flags {
            match flag.action {
                Action::Set { apply, .. } if matches.get_flag(flag.names[0]) => apply(&mut self.0),
                Action::Set { .. } => {}
                Action::Add { apply, .. } => {
                    let mut values = matches.get_many::<String>(flag.names[0]).into_iter().flatten();
                    let added = values.try_for_each(|text| apply(&mut self.0, text));
                    added.map_err(|why| clap::Error::raw(clap::error::ErrorKind::InvalidValue, why))?;
                }
            }
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Hardware {
    /// Rely on how the hardware fills subgroups; repeat it, or separate names with commas
    #[arg(long, value_name = "FACT", value_delimiter = ',', value_parser = assumption_parser())]
    pub assume: Vec<Assumption>,
}

fn assumption_parser() -> impl TypedValueParser<Value = Assumption> {
    PossibleValuesParser::new(Assumption::ALL.iter().map(|it| it.name()))
        .try_map(|name| name.parse::<Assumption>())
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[test]
    fn every_flag_changes_the_options_and_is_written_back() {
        for flag in Flag::ALL.iter().filter(|flag| flag.names != ["-O"]) {
            let value = match flag.action {
                Action::Set { .. } => None,
                Action::Add { choices, .. } => Some(choices().pop().unwrap_or("a name=1")),
            };
            let words = ["wavewise", flag.names[flag.names.len() - 1]].into_iter().chain(value);
            let matches = Tuning::augment_args(Command::new("wavewise")).get_matches_from(words);
            let options = Tuning::from_arg_matches(&matches).unwrap().options();
            assert_eq!(options.to_flags(), [flag.names[0]].into_iter().chain(value).collect::<Vec<_>>());
        }
    }
}
