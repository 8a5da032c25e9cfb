//! Triangulates a polygon, keeping its winding order.

type Point = [f32; 3];

/// The normal by Newell's method, which handles concave and slightly bent faces. Unit length, unless the face has no
/// area.
pub fn normal(corners: &[Point]) -> Point {
    let first = corners[0];
    let mut sum = [0.0; 3];
    for pair in corners[1..].windows(2) {
        let [u, v] = [pair[0], pair[1]].map(|corner| [0, 1, 2].map(|axis| corner[axis] - first[axis]));
        for (part, (i, j)) in sum.iter_mut().zip([(1, 2), (2, 0), (0, 1)]) {
            *part += u[i] * v[j] - u[j] * v[i];
        }
    }
    let length = sum.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    sum.map(|part| part / length)
}

/// Returns each triangle as indices into `corners`, which must have at least three points.
pub fn triangles(corners: &[Point]) -> Vec<[usize; 3]> {
    let fan: Vec<_> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    if fan.len() == 1 || !corners.as_flattened().iter().all(|number| number.is_finite()) {
        return fan;
    }
    let flat = flattened(corners);
    let turns_back = |triangle: &[usize; 3]| {
        let [a, b, c] = triangle.map(|corner| flat[corner]);
        (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])
    };
    if !fan.iter().any(turns_back) {
        return fan;
    }
    let mut cut = Vec::<u32>::new();
    earcut::Earcut::new().earcut_slice(&flat, &[], &mut cut);
    let mut triangles: Vec<_> = cut.as_chunks().0.iter().map(|corners| corners.map(|n| n as usize)).collect();
    for triangle in triangles.iter_mut().filter(|triangle| turns_back(triangle)) {
        triangle.reverse();
    }
    triangles
}

/// Projects a polygon along the dominant axis of its normal, so that it winds anticlockwise.
fn flattened(corners: &[Point]) -> Vec<[f64; 2]> {
    let normal = normal(corners);
    let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(2);
    let side = normal[axis].signum();
    let flat = |corner: &Point| [corner[(axis + 1) % 3], side * corner[(axis + 2) % 3]].map(f64::from);
    corners.iter().map(flat).collect()
}
