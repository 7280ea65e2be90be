//! Why a module could not be optimized.

/// Why a module could not be optimized.
///
/// Offsets count 32-bit words from the start of the module, whose magic number is word 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not valid SPIR-V.
    #[error("malformed at word {offset}: {cause}")]
    #[non_exhaustive]
    Malformed {
        /// Where the faulty header word or instruction starts.
        offset: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The input may be valid, but uses something that wavewise does not understand.
    #[error("unsupported at word {offset}: {cause}")]
    #[non_exhaustive]
    Unsupported {
        /// Where the header word or instruction starts.
        offset: usize,
        /// What was not understood.
        cause: String,
    },
    /// An option does not suit this module, such as a specialization value of the wrong type.
    #[error("{cause}")]
    #[non_exhaustive]
    InvalidOption {
        /// What is wrong with it.
        cause: String,
    },
    /// The modules that were to be linked are not the stages of one pipeline, or their varyings do not match.
    #[error("{cause}")]
    #[non_exhaustive]
    Mismatch {
        /// What does not match.
        cause: String,
    },
    /// A fault in wavewise itself. No optimized module is produced.
    #[error(
        "internal error: {cause}; please report it to the wavewise project, with this input, the command line and the output of `wavewise --version`"
    )]
    #[non_exhaustive]
    Internal {
        /// What went wrong.
        cause: String,
    },
}

impl Error {
    #[cold]
    pub(crate) fn malformed(offset: usize, cause: impl Into<String>) -> Self {
        Self::Malformed { offset, cause: cause.into() }
    }

    #[cold]
    pub(crate) fn unsupported(offset: usize, cause: impl Into<String>) -> Self {
        Self::Unsupported { offset, cause: cause.into() }
    }

    #[cold]
    pub(crate) fn invalid_option(cause: impl Into<String>) -> Self {
        Self::InvalidOption { cause: cause.into() }
    }

    #[cold]
    pub(crate) fn internal(cause: impl Into<String>) -> Self {
        Self::Internal { cause: cause.into() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
