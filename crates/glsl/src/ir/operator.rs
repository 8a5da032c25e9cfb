//! Operators, shared by the preprocessor, the syntax tree and the typed tree.

use crate::front::token::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

impl UnaryOp {
    pub fn text(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

macro_rules! binary_operators {
    ($($name:ident $text:literal $precedence:literal $symbol:ident $($assignment:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($name),* }

        impl BinaryOp {
            pub fn from_symbol(symbol: Symbol) -> Option<Self> {
                match symbol { $(sym::$symbol => Some(Self::$name),)* _ => None }
            }

            /// The operator of a compound assignment such as `+=`.
            pub fn from_assignment(symbol: Symbol) -> Option<Self> {
                match symbol { $($(sym::$assignment => Some(Self::$name),)?)* _ => None }
            }

            pub fn text(self) -> &'static str {
                match self { $(Self::$name => $text),* }
            }

            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence),* }
            }
        }
    };
}

binary_operators! {
    Or "||" 1 OR;
    Xor "^^" 2 XOR;
    And "&&" 3 AND;
    BitOr "|" 4 BAR BAR_ASSIGN;
    BitXor "^" 5 CARET CARET_ASSIGN;
    BitAnd "&" 6 AMPERSAND AMPERSAND_ASSIGN;
    Equal "==" 7 EQUAL;
    NotEqual "!=" 7 NOT_EQUAL;
    Less "<" 8 LESS;
    Greater ">" 8 GREATER;
    LessEqual "<=" 8 LESS_EQUAL;
    GreaterEqual ">=" 8 GREATER_EQUAL;
    ShiftLeft "<<" 9 SHIFT_LEFT SHIFT_LEFT_ASSIGN;
    ShiftRight ">>" 9 SHIFT_RIGHT SHIFT_RIGHT_ASSIGN;
    Add "+" 10 PLUS PLUS_ASSIGN;
    Subtract "-" 10 MINUS MINUS_ASSIGN;
    Multiply "*" 11 STAR STAR_ASSIGN;
    Divide "/" 11 SLASH SLASH_ASSIGN;
    Remainder "%" 11 PERCENT PERCENT_ASSIGN;
}

impl BinaryOp {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        self.is_shift() || matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor | Self::Remainder)
    }
}
