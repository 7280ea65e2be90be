//! The optimization flags as data, for whatever has to read or write them. It needs no argument parser.
#![cfg_attr(not(feature = "verify"), allow(dead_code, reason = "only `verify` both reads and writes flags"))]

use super::{Assumption, Environment, InterfacePart, Options, Pass, spirv_opt};
use crate::error::Error;
use crate::escape::Escaped;
use crate::specialization::Specialization;

pub struct Flag {
    /// The first is the one to write.
    pub names: &'static [&'static str],
    pub help: &'static str,
    pub action: Action,
}

pub enum Action {
    Set {
        apply: fn(&mut Options),
        holds: fn(&Options) -> bool,
    },
    /// The flag takes a value, and may be repeated.
    Add {
        placeholder: &'static str,
        /// If there are any, the value is a list of them with commas between.
        choices: fn() -> Vec<&'static str>,
        apply: fn(&mut Options, &str) -> Result<(), String>,
        values: fn(&Options) -> Vec<String>,
    },
}

/// What a flag can add to a list.
pub trait Item: std::str::FromStr + ToString {
    const PLACEHOLDER: &'static str;

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

macro_rules! named_items {
    ($($kind:ident $placeholder:literal),*) => {
        $(impl Item for $kind {
            const PLACEHOLDER: &'static str = $placeholder;

            fn choices() -> Vec<&'static str> {
                Self::ALL.iter().map(|it| it.name()).collect()
            }
        })*
    };
}

named_items!(Pass "PASS", Assumption "FACT", InterfacePart "PART", Environment "ENV");

impl Item for Specialization {
    const PLACEHOLDER: &'static str = "ID=VALUE";

    /// Its `Display` would escape the name.
    fn text(&self) -> String {
        format!("{}={}", self.constant, self.value)
    }
}

impl Options {
    /// Reads the command's optimization flags, and those of spirv-opt that it takes. A flag's value may
    /// follow an `=`, or be the next string.
    ///
    /// ```
    /// let options = wavewise::Options::from_flags(&["-Os", "--specialize", "USE_FOG=false"])?;
    /// assert_eq!(options.goal, wavewise::Goal::Size);
    /// # Ok::<(), wavewise::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] for any other flag, and for a value that does not suit its flag.
    pub fn from_flags(flags: &[impl AsRef<str>]) -> Result<Self, Error> {
        let translated = spirv_opt::translate(flags.iter().map(|it| it.as_ref().into()).collect())?;
        let (mut options, mut rest) = (Self::default(), translated.iter().map(|it| it.to_string_lossy()));
        while let Some(argument) = rest.next() {
            let (name, value) = argument.split_once('=').map_or((&*argument, None), |it| (it.0, Some(it.1)));
            let refuse =
                |why: &str| Error::invalid_option(format!("`{}` {}", Escaped(&argument), Escaped(why)));
            match Flag::ALL.iter().find(|flag| flag.names.contains(&name)).map(|flag| &flag.action) {
                Some(Action::Set { apply, .. }) if value.is_none() => apply(&mut options),
                Some(Action::Set { .. }) => return Err(refuse("takes no value")),
                Some(Action::Add { choices, apply, .. }) => {
                    let value = value.map(String::from).or_else(|| Some(rest.next()?.into_owned()));
                    let value = value.ok_or_else(|| refuse("needs a value"))?;
                    let items = if choices().is_empty() { vec![&*value] } else { value.split(',').collect() };
                    let added = items.into_iter().try_for_each(|item| apply(&mut options, item));
                    added.map_err(|why| refuse(&format!("is wrong: {why}")))?;
                }
                None => return Err(refuse("is no optimization flag")),
            }
        }
        Ok(options)
    }

    /// The flags that lead from the defaults to these options.
    pub(crate) fn to_flags(&self) -> Vec<String> {
        let words = |flag: &Flag| match flag.action {
            Action::Set { holds, .. } if holds(self) && !holds(&Self::default()) => {
                vec![flag.names[0].into()]
            }
            Action::Set { .. } => Vec::new(),
            Action::Add { values, .. } => {
                values(self).into_iter().flat_map(|it| [flag.names[0].into(), it]).collect()
            }
        };
        Flag::ALL.iter().flat_map(words).collect()
    }
}

/// Declares the struct, its default and [`Flag::ALL`].
macro_rules! options {
    (
        $(#[$about:meta])* $name:ident;
        $($(#[$doc:meta])* $field:ident: $ty:ty = $default:expr $(, [$($flag:literal),+] $verb:ident $what:tt $help:literal)*;)*
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl flags::Flag {
            /// In the order of the help.
            pub const ALL: &[Self] =
                &[$($(Self { names: &[$($flag),+], help: $help, action: flags::options!(@$verb $field $what) },)*)*];
        }
    };
    (@sets $field:ident ($value:expr)) => {
        flags::Action::Set { apply: |options| options.$field = $value, holds: |options| options.$field == $value }
    };
    (@takes $field:ident ($item:ty)) => {
        flags::Action::Add {
            placeholder: <$item as flags::Item>::PLACEHOLDER,
            choices: <$item as flags::Item>::choices,
            apply: |options, text| text.parse().map(|it: $item| options.$field = Some(it)).map_err(|it| it.to_string()),
            values: |options| options.$field.iter().map(flags::Item::text).collect(),
        }
    };
    (@adds $field:ident ($item:ty)) => {
        flags::Action::Add {
            placeholder: <$item as flags::Item>::PLACEHOLDER,
            choices: <$item as flags::Item>::choices,
            apply: |options, text| text.parse::<$item>().map(|it| options.$field.push(it)).map_err(|it| it.to_string()),
            values: |options| options.$field.iter().map(flags::Item::text).collect(),
        }
    };
}
pub(super) use options;
