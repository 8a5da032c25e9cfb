//! Polynomials in a pixel's position and in sizes that are not known yet. Exponents may be negative, so that a position
//! can be divided by a size.

/// No texture has a longer side, and no loop that steps through texels has more iterations.
const LARGEST_SIDE: f64 = 16_384.0;
/// The side by which terms are compared with each other.
const USUAL_SIDE: f64 = 2048.0;
/// A GPU finds a position within a texel to 8 bits, so it rounds a smaller distance to zero.
const SUBTEXEL: f64 = 1.0 / 512.0;
/// This many pixels from zero, a float no longer holds a position to 8 bits.
const FARTHEST_PIXEL: f64 = 32_768.0;
const MAX_TERMS: usize = 16;
const MAX_FACTORS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    /// The pixel's column or row, a whole number from 0.
    Pixel(usize),
    /// A whole number from 1.
    Size(usize),
    /// A whole number that neighbouring pixels share.
    Whole(usize),
    /// Any number that neighbouring pixels share.
    Real(usize),
}

/// Symbols with their exponents, sorted by symbol.
type Monomial = Vec<(Symbol, i32)>;

/// A number that may depend on sizes which are not known yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(Vec<(Monomial, f64)>);

fn has_pixel(monomial: &Monomial) -> bool {
    monomial.iter().any(|(symbol, _)| matches!(symbol, Symbol::Pixel(_)))
}

fn is_whole(monomial: &Monomial) -> bool {
    monomial.iter().all(|&(symbol, exponent)| exponent > 0 && !matches!(symbol, Symbol::Real(_)))
}

fn product(one: &Monomial, other: &Monomial) -> Monomial {
    let mut factors = one.clone();
    for &(symbol, exponent) in other {
        match factors.binary_search_by_key(&symbol, |(known, _)| *known) {
            Ok(index) => factors[index].1 += exponent,
            Err(index) => factors.insert(index, (symbol, exponent)),
        }
    }
    factors.retain(|(_, exponent)| *exponent != 0);
    factors
}

impl Polynomial {
    /// A known number.
    pub fn number(number: f64) -> Self {
        Self::from_terms([(Vec::new(), number)])
    }

    /// A size that is not known yet. Sizes with the same `id` are equal.
    pub fn size(id: usize) -> Self {
        Self::symbol(Symbol::Size(id))
    }

    /// The quotient, if the divisor is a number or a product of sizes.
    pub fn over(&self, divisor: &Self) -> Option<Self> {
        let [(monomial, coefficient)] = &divisor.0[..] else { return None };
        if monomial.iter().any(|(symbol, _)| !matches!(symbol, Symbol::Size(_))) {
            return None;
        }
        let inverse = monomial.iter().map(|&(symbol, exponent)| (symbol, -exponent)).collect();
        self.times(&Self(vec![(inverse, 1.0 / coefficient)]))
    }

    pub(super) fn symbol(symbol: Symbol) -> Self {
        Self(vec![(vec![(symbol, 1)], 1.0)])
    }

    fn from_terms(terms: impl IntoIterator<Item = (Monomial, f64)>) -> Self {
        let mut sum: Vec<(Monomial, f64)> = Vec::new();
        for (monomial, coefficient) in terms {
            match sum.binary_search_by(|(known, _)| known.cmp(&monomial)) {
                Ok(index) => sum[index].1 += coefficient,
                Err(index) => sum.insert(index, (monomial, coefficient)),
            }
        }
        sum.retain(|(_, coefficient)| *coefficient != 0.0);
        Self(sum)
    }

    /// `None` if the polynomial is unwieldy, or if a GPU's floats would be far from its true value.
    fn checked(self) -> Option<Self> {
        let magnitude = |(monomial, coefficient): &(Monomial, f64)| {
            let sizes = monomial.iter().filter(|(symbol, _)| matches!(symbol, Symbol::Size(_)));
            coefficient.abs() * USUAL_SIDE.powi(sizes.map(|(_, exponent)| exponent).sum())
        };
        let (slopes, offsets): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(monomial, _)| has_pixel(monomial));
        let steepest = slopes.into_iter().map(magnitude).reduce(f64::max).unwrap_or(f64::INFINITY);
        let is_precise = offsets.into_iter().all(|term| magnitude(term) <= FARTHEST_PIXEL * steepest);
        let is_modest = |(monomial, coefficient): &(Monomial, f64)| {
            coefficient.is_finite()
                && monomial.iter().map(|(_, exponent)| exponent.unsigned_abs()).sum::<u32>() as usize
                    <= MAX_FACTORS
        };
        (is_precise && self.0.len() <= MAX_TERMS && self.0.iter().all(is_modest)).then_some(self)
    }

    pub(super) fn plus(&self, other: &Self) -> Option<Self> {
        Self::from_terms(self.0.iter().chain(&other.0).cloned()).checked()
    }

    pub(super) fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&Self(
            other.0.iter().map(|(monomial, coefficient)| (monomial.clone(), -coefficient)).collect(),
        ))
    }

    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        let terms = self
            .0
            .iter()
            .flat_map(|(one, a)| other.0.iter().map(move |(other, b)| (product(one, other), a * b)));
        Self::from_terms(terms).checked()
    }

    pub(super) fn depends_on_pixel(&self) -> bool {
        self.0.iter().any(|(monomial, _)| has_pixel(monomial))
    }

    pub(super) fn as_number(&self) -> Option<f64> {
        self.0.iter().all(|(monomial, _)| monomial.is_empty()).then(|| self.constant_term())
    }

    fn constant_term(&self) -> f64 {
        self.0.iter().find(|(monomial, _)| monomial.is_empty()).map_or(0.0, |(_, coefficient)| *coefficient)
    }

    /// The change from one column to the next, and from one row to the next, if both are plain numbers.
    pub(super) fn slopes(&self) -> Option<[f64; 2]> {
        let mut slopes = [0.0; 2];
        for (monomial, coefficient) in self.0.iter().filter(|(monomial, _)| has_pixel(monomial)) {
            let [(Symbol::Pixel(axis), 1)] = monomial[..] else { return None };
            slopes[axis] = *coefficient;
        }
        Some(slopes)
    }

    /// Whether the value is always too near zero for a sampler to tell the difference.
    pub(super) fn is_negligible(&self) -> bool {
        let largest = |(monomial, coefficient): &(Monomial, f64)| {
            let factor = |&(symbol, exponent): &(Symbol, i32)| match symbol {
                Symbol::Real(_) => f64::INFINITY,
                _ => LARGEST_SIDE.powi(exponent.max(0)),
            };
            coefficient.abs() * monomial.iter().map(factor).product::<f64>()
        };
        self.0.iter().map(largest).sum::<f64>() <= SUBTEXEL
    }

    /// Splits the value into a polynomial that is always whole, and a constant from 0 to 1.
    pub(super) fn whole_and_fraction(&self) -> Option<(Self, f64)> {
        let fraction = self.constant_term().rem_euclid(1.0);
        let rounded = |(monomial, coefficient): &(Monomial, f64)| {
            (monomial.clone(), if monomial.is_empty() { coefficient.floor() } else { coefficient.round() })
        };
        let whole = Self::from_terms(self.0.iter().filter(|(monomial, _)| is_whole(monomial)).map(rounded));
        let error = self.minus(&whole)?.minus(&Self::number(fraction))?;
        error.is_negligible().then_some((whole, fraction))
    }

    /// Whether the value is provably at least 0 in every pixel of a target of this size.
    pub(super) fn is_never_negative(&self, target_size: &[Self; 2]) -> bool {
        let at_corner = |corner: [bool; 2]| {
            let mut sum = Self::default();
            for (monomial, coefficient) in &self.0 {
                let (pixel, rest): (Monomial, Monomial) =
                    monomial.iter().partition(|(symbol, _)| matches!(symbol, Symbol::Pixel(_)));
                let position = match pixel[..] {
                    [] => Self::number(1.0),
                    [(Symbol::Pixel(axis), 1)] if corner[axis] => {
                        target_size[axis].minus(&Self::number(1.0))?
                    }
                    [(_, 1)] => Self::default(),
                    _ => return None,
                };
                sum = sum.plus(&Self(vec![(rest, *coefficient)]).times(&position)?)?;
            }
            Some(sum.lower_bound())
        };
        let corners = [[false, false], [false, true], [true, false], [true, true]];
        corners.into_iter().all(|corner| at_corner(corner).is_some_and(|least| least >= -1e-9))
    }

    /// A lower bound of a polynomial in sizes alone, each of which is at least 1.
    fn lower_bound(&self) -> f64 {
        let least = |(monomial, coefficient): &(Monomial, f64)| {
            let grows = monomial.iter().any(|(_, exponent)| *exponent > 0);
            let shrinks = monomial.iter().any(|(_, exponent)| *exponent < 0);
            match *coefficient > 0.0 {
                _ if monomial.iter().any(|(symbol, _)| !matches!(symbol, Symbol::Size(_))) => {
                    f64::NEG_INFINITY
                }
                true if shrinks => 0.0,
                false if grows => f64::NEG_INFINITY,
                _ => *coefficient,
            }
        };
        self.0.iter().map(least).sum()
    }
}
