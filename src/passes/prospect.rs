//! How a pass asks for another round.

/// What another round of passes is likely to gain, after one that has changed a function.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    #[default]
    Nothing,
    /// An instruction here and there.
    Slight,
    Good,
}

impl Prospect {
    pub fn good_if(has_changed: bool) -> Self {
        if has_changed { Self::Good } else { Self::Nothing }
    }

    pub fn raise(&mut self, to: Self) {
        *self = to.max(*self);
    }
}
