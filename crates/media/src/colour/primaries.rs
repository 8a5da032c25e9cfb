//! The red, green, blue and white of a colour space.

use moxcms::{
    Chromaticity, CicpColorPrimaries, CicpProfile, ColorPrimaries, ColorProfile, Matrix3d,
    MatrixCoefficients, TransferCharacteristics,
};

/// Files round chromaticities, and profiles adapt them in slightly different ways. BT.601's primaries differ by over 0.04.
const MATRIX_TOLERANCE: f32 = 0.01;

/// The matrix from linear RGB in these primaries to linear RGB in those of BT.709 and sRGB, by rows.
#[derive(Clone, Copy, PartialEq)]
pub struct Primaries([[f32; 3]; 3]);

impl Primaries {
    pub const BT709: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    /// A code point of H.273. An unspecified or unknown one is taken for BT.709.
    pub fn from_code(code: u8) -> Self {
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

    /// The x and y of red, green, blue and white.
    pub fn from_chromaticities(points: [[f32; 2]; 4]) -> Self {
        let [red, green, blue, white] = points.map(|[x, y]| Chromaticity::new(x, y));
        Self::from_colorants(ColorProfile::colorants_matrix(
            white.to_xyyb(),
            ColorPrimaries { red, green, blue },
        ))
    }

    /// The matrix to XYZ under D50, as an ICC profile has it. A matrix that spans no colours is taken for BT.709.
    pub(super) fn from_colorants(colorants: Matrix3d) -> Self {
        let matrix = ColorProfile::new_srgb().colorant_matrix().inverse().mat_mul(colorants);
        let rows = matrix.v.map(|row| row.map(|weight| weight as f32));
        let is_usable = glam::Mat3::from_cols_array_2d(&rows).determinant().is_normal();
        let pairs = rows.as_flattened().iter().zip(Self::BT709.0.as_flattened());
        let differs = pairs.into_iter().any(|(own, usual)| (own - usual).abs() > MATRIX_TOLERANCE);
        if is_usable && differs { Self(rows) } else { Self::BT709 }
    }

    pub fn is_bt709(&self) -> bool {
        *self == Self::BT709
    }

    #[inline]
    pub(super) fn to_bt709(self, [red, green, blue]: [f32; 3]) -> [f32; 3] {
        self.0.map(|row| row[0] * red + row[1] * green + row[2] * blue)
    }
}
