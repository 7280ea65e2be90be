//! The optimization flags as data, for whatever has to read or write them. It needs no argument parser.
#![cfg_attr(not(feature = "verify"), allow(dead_code, reason = "only `verify` both reads and writes flags"))]

use super::{Assumption, Options, Pass};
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

impl Item for Pass {
    const PLACEHOLDER: &'static str = "PASS";

    fn choices() -> Vec<&'static str> {
        Self::ALL.iter().map(|it| it.name()).collect()
    }
}

impl Item for Assumption {
    const PLACEHOLDER: &'static str = "FACT";

    fn choices() -> Vec<&'static str> {
        Self::ALL.iter().map(|it| it.name()).collect()
    }
}

impl Item for Specialization {
    const PLACEHOLDER: &'static str = "ID=VALUE";

    /// Its `Display` would escape the name.
    fn text(&self) -> String {
        format!("{}={}", self.constant, self.value)
    }
}

impl Options {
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
