//! Translates the arithmetic of a pass's `WIDTH` and `HEIGHT` into the GLSL of a size expression.
//!
//! ISF's specification names DDMathParser for that arithmetic, and VVISF-GL uses ExprTk. In both, every value is a number,
//! even a comparison. Where they disagree, ExprTk is followed: `^` is a power, and `log` is the natural logarithm.

use std::f64::consts::{E, PI, SQRT_2, TAU};

use crate::scene::SIDES;

/// Limits how deep the parser recurses.
const MAX_BYTES: usize = 400;
const CONSTANTS: [(&str, f64); 7] =
    [("pi", PI), ("π", PI), ("tau", TAU), ("e", E), ("sqrt2", SQRT_2), ("true", 1.0), ("false", 0.0)];

/// Each spelling of a binary operator, with its precedence and its GLSL, in which `A` and `B` are the operands. Of two
/// spellings that start alike, the longer comes first.
const OPERATORS: [(&str, u8, &str); 23] = [
    ("||", 1, "float(bool(A) || bool(B))"),
    ("or ", 1, "float(bool(A) || bool(B))"),
    ("&&", 2, "float(bool(A) && bool(B))"),
    ("and ", 2, "float(bool(A) && bool(B))"),
    ("==", 3, "float(A == B)"),
    ("=", 3, "float(A == B)"),
    ("!=", 3, "float(A != B)"),
    ("<=", 3, "float(A <= B)"),
    (">=", 3, "float(A >= B)"),
    ("<<", 6, "(A * exp2(B))"),
    (">>", 6, "floor(A / exp2(B))"),
    ("<", 3, "float(A < B)"),
    (">", 3, "float(A > B)"),
    ("+", 4, "A + B"),
    ("-", 4, "A - B"),
    ("−", 4, "A - B"),
    ("**", POWER, "pow(A, B)"),
    ("^", POWER, "pow(A, B)"),
    ("*", PRODUCT, "A * B"),
    ("×", PRODUCT, "A * B"),
    ("/", PRODUCT, "A / B"),
    ("÷", PRODUCT, "A / B"),
    ("%", PRODUCT, "mod(A, B)"),
];
const PRODUCT: u8 = 5;
const SIGN: u8 = 7;
const POWER: u8 = 8;

/// `inputs` are the names of the inputs that have a number. The error says what is wrong with the text.
pub fn to_glsl(text: &str, inputs: &[&str]) -> Result<String, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it is longer than the limit of {MAX_BYTES} bytes"));
    }
    let mut parser = Parser { rest: text.trim(), inputs };
    let glsl = parser.expression()?;
    if parser.rest.is_empty() { Ok(glsl) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    rest: &'a str,
    inputs: &'a [&'a str],
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take_bytes(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} before `{rest}`"),
        }
    }

    fn require(&mut self, sign: &str) -> Result<(), String> {
        if self.take(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expression(&mut self) -> Result<String, String> {
        let condition = self.binary(0)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let accept = self.expression()?;
        self.require(":")?;
        Ok(format!("(bool({condition}) ? {accept} : {})", self.expression()?))
    }

    /// Parses operators of at least this precedence. Two values side by side, as in `2$WIDTH`, are multiplied.
    fn binary(&mut self, lowest: u8) -> Result<String, String> {
        let mut left = self.signed()?;
        loop {
            let written = OPERATORS.iter().find(|(spelling, ..)| self.rest.starts_with(spelling));
            let has_value_next =
                self.rest.starts_with(|next: char| next.is_alphabetic() || "$(".contains(next));
            let implied = has_value_next.then_some(&("", PRODUCT, "A * B"));
            let Some(&(spelling, precedence, glsl)) = written.or(implied).filter(|found| found.1 >= lowest)
            else {
                return Ok(left);
            };
            self.take(spelling);
            let right = self.binary(if precedence == POWER { SIGN } else { precedence + 1 })?;
            let (before, after) = glsl.split_once('A').expect("each operator has a left operand");
            left = format!("{before}{left}{}", after.replace('B', &right));
        }
    }

    fn signed(&mut self) -> Result<String, String> {
        if self.take("-") || self.take("−") {
            Ok(format!("(-{})", self.binary(SIGN)?))
        } else if self.take("+") {
            self.binary(SIGN)
        } else if self.take("!") {
            Ok(format!("float({} == 0)", self.binary(SIGN)?))
        } else if self.take("(") {
            let inner = self.expression()?;
            self.require(")")?;
            Ok(format!("({inner})"))
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            self.number()
        } else {
            self.name()
        }
    }

    fn number(&mut self) -> Result<String, String> {
        let mut ends = (1..=self.rest.len()).rev();
        let longest = ends.find_map(|end| Some((end, self.rest.get(..end)?.parse::<f64>().ok()?)));
        let (end, number) = longest.ok_or_else(|| self.expected("a number"))?;
        self.take_bytes(end);
        // A size expression takes any integer for a float, as long as the integer fits.
        Ok(if number < 1e9 { number.to_string() } else { format!("{number:e}") })
    }

    fn name(&mut self) -> Result<String, String> {
        let is_variable = self.take("$");
        let name = self.take_bytes(self.rest.find(|next| !is_in_name(next)).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a value"));
        }
        let folded = name.to_lowercase();
        if let Some((_, number)) = CONSTANTS.iter().find(|(known, _)| *known == folded)
            && !is_variable
            && !self.inputs.contains(&name)
        {
            self.take("()");
            return Ok(format!("{number:?}"));
        }
        if !is_variable && self.take("(") {
            return self.call(&folded);
        }
        let known = || self.inputs.iter().chain(&SIDES);
        let found = known()
            .find(|known| **known == name)
            .or_else(|| known().find(|known| known.eq_ignore_ascii_case(name)));
        Ok(format!("${}", found.unwrap_or(&name)))
    }

    /// Parses the rest of a call. A function that is not listed here is left to GLSL.
    fn call(&mut self, function: &str) -> Result<String, String> {
        let mut arguments = vec![self.expression()?];
        while self.take(",") {
            arguments.push(self.expression()?);
        }
        self.require(")")?;
        // `clamp` repeats its arguments, so nested calls could grow without bound.
        if arguments.iter().any(|argument| argument.len() > 4 * MAX_BYTES) {
            return Err("it is past the limit of what a size may hold".into());
        }
        let joined = |operator: &str| format!("(({}))", arguments.join(&format!(") {operator} (")));
        Ok(match (function, &arguments[..]) {
            ("min" | "max", [first, rest @ ..]) => {
                rest.iter().fold(format!("({first})"), |best, next| format!("{function}({best}, {next})"))
            }
            ("sum" | "add", _) => joined("+"),
            ("product" | "multiply" | "mul", _) => joined("*"),
            ("subtract", [_, _]) => joined("-"),
            ("divide", [_, _]) => joined("/"),
            ("average" | "avg" | "mean", all) => format!("({} / {})", joined("+"), all.len()),
            ("if", [condition, accept, reject]) => format!("(bool({condition}) ? {accept} : {reject})"),
            ("round", [value]) => format!("floor({value} + 0.5)"),
            ("ln", [value]) => format!("log({value})"),
            ("log10", [value]) => format!("(log({value}) / log(10))"),
            ("cuberoot", [value]) => format!("pow({value}, 1 / 3)"),
            ("nthroot" | "root", [value, degree]) => format!("pow({value}, 1 / ({degree}))"),
            // ExprTk has the value in the middle, and GLSL has it first. The middle one of the three is right for both.
            ("clamp", [a, b, c]) => format!("max(min({a}, {b}), min(max({a}, {b}), {c}))"),
            _ => format!("{function}({})", arguments.join(", ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::to_glsl;
    use crate::scene::{SizeExpression, Values};

    fn length(text: &str) -> Result<u32, String> {
        let glsl = to_glsl(text, &["level", "e"])?;
        let inputs = [("level".into(), 3.0), ("e".into(), 7.0)];
        let expression = SizeExpression::new(&glsl, &inputs, None).map_err(|error| error.message)?;
        Ok(expression.at([640, 360], &Values::new()))
    }

    #[test]
    fn sizes_are_worked_out_as_in_the_hosts() {
        for (text, expected) in [
            ("floor($WIDTH / 3.)", 213),
            ("$WIDTH / 2 ** $level", 80),
            ("WIDTH/2^level", 80),
            ("2^3^2 + -2^2", 508),
            ("100 - 10 - 1", 89),
            ("100 - (10 - 1)", 91),
            ("100 / 2 % 7", 1),
            ("2$level(1 + 1)", 12),
            ("max(1, $height / 100, 2) + MIN(9, 4, 6)", 7),
            ("sum(1, 2, 3) * avg(2, 4 + 2)", 24),
            ("if($level > 2, 10, 20) + 5 * ($level = 3 and 1)", 15),
            ("$level < 2 ? 10 : $level < 4 ? 20 : 30", 20),
            ("round(2.5) + round(log10(1000)) + round(ln(20))", 9),
            ("100 * pi + pi() + e", 324),
            ("$WIDTH >> 2", 160),
            ("clamp(4, $WIDTH, 50) + clamp($WIDTH, 4, 50)", 100),
            ("1e2 × .5", 50),
        ] {
            assert_eq!(length(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("$WIDTH /", "expected a value at its end"),
            ("($WIDTH", "expected `)` at its end"),
            ("4 4", "expected an operator before `4`"),
            ("$WIDHT", "`$WIDHT` is not declared"),
        ] {
            assert!(length(text).unwrap_err().contains(cause), "{text}: {:?}", length(text));
        }
        assert!(
            length(&format!("{}1{}", "clamp(".repeat(30), ",1,2)".repeat(30))).unwrap_err().contains("limit")
        );
    }
}
