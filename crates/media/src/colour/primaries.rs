//! The red, green, blue and white of a colour space.

use moxcms::{
    Chromaticity, CicpColorPrimaries, CicpProfile, ColorPrimaries, ColorProfile, Matrix3d,
    MatrixCoefficients, TransferCharacteristics,
};

/// Files round chromaticities, and profiles adapt them in slightly different ways. BT.601's primaries differ by over 0.04.
const MATRIX_TOLERANCE: f32 = 0.01;

/// The row-major matrix from linear RGB in these primaries to linear RGB in BT.709's, which are also sRGB's.
#[derive(Clone, Copy, PartialEq)]
pub struct Primaries([[f32; 3]; 3]);

impl Primaries {
    pub(crate) const BT709: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    /// From an H.273 code point. An unspecified or unknown code gives BT.709.
    pub(crate) fn from_code(code: u8) -> Self {
        let Ok(code) = CicpColorPrimaries::try_from(code) else { return Self::BT709 };
        // With no primaries for the code, the profile has no colorants.
        let profile = ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: code,
            transfer_characteristics: TransferCharacteristics::Srgb,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        });
        Self::from_colorants(profile.colorant_matrix())
    }

    /// From the xy chromaticities of red, green, blue and white.
    pub(crate) fn from_chromaticities(points: [[f32; 2]; 4]) -> Self {
        let [red, green, blue, white] = points.map(|[x, y]| Chromaticity::new(x, y));
        Self::from_colorants(ColorProfile::colorants_matrix(
            white.to_xyyb(),
            ColorPrimaries { red, green, blue },
        ))
    }

    /// From the matrix to XYZ under D50, as an ICC profile stores it. A singular matrix gives BT.709.
    pub(super) fn from_colorants(colorants: Matrix3d) -> Self {
        let matrix = ColorProfile::new_srgb().colorant_matrix().inverse().mat_mul(colorants);
        let rows = matrix.v.map(|row| row.map(|weight| weight as f32));
        let is_usable = glam::Mat3::from_cols_array_2d(&rows).determinant().is_normal();
        let pairs = rows.as_flattened().iter().zip(Self::BT709.0.as_flattened());
        let differs = pairs.into_iter().any(|(own, usual)| (own - usual).abs() > MATRIX_TOLERANCE);
        if is_usable && differs { Self(rows) } else { Self::BT709 }
    }

    pub(crate) fn is_bt709(&self) -> bool {
        *self == Self::BT709
    }

    #[inline]
    pub(super) fn to_bt709(self, [red, green, blue]: [f32; 3]) -> [f32; 3] {
        self.0.map(|row| row[0] * red + row[1] * green + row[2] * blue)
    }
}
