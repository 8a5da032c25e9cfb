//! What most often goes wrong with an operation that makes a NaN or an infinity, and the usual remedy.

pub fn advice(operation: &str, is_nan: bool) -> Option<&'static str> {
    Some(match operation {
        "pow" if is_nan => {
            "`pow` has no value for a negative base, or for 0 to the power of 0; `max(x, 0.0)` or `abs(x)` keeps the base in range"
        }
        "pow" => "`pow` overflows past 3.4e38, and 0 has no negative power",
        "sqrt" => {
            "`sqrt` has no value below 0, which rounding alone can reach; `max(x, 0.0)` keeps it in range"
        }
        "inversesqrt" | "log" | "log2" => "it needs a number above 0, as `max(x, 1e-20)` gives",
        "asin" | "acos" => {
            "it needs a number from -1 to 1, which rounding alone can leave; `clamp(x, -1.0, 1.0)` keeps it in range"
        }
        "acosh" => "it needs a number of at least 1",
        "atanh" => "it needs a number between -1 and 1",
        "atan" => "the origin has no angle",
        "normalize" => "a vector of length 0 has no direction; `v / max(length(v), 1e-20)` gives zero there",
        "smoothstep" => "it divides by the distance between its edges, so they must differ",
        "mod" => "it divides by its second argument, which must not be 0",
        "/" => "it divides by 0, or by a number so small that the result overflows",
        "inverse" => "a matrix whose determinant is 0 has no inverse",
        "*" | "+" | "-" | "exp" | "exp2" | "sinh" | "cosh" | "dot" | "length" | "distance" => {
            "a float overflows past 3.4e38"
        }
        "intBitsToFloat" | "uintBitsToFloat" | "unpackHalf2x16" => {
            "these bits are not those of a finite float"
        }
        _ if operation.starts_with("dFd") || operation.starts_with("fwidth") => {
            "a neighbouring pixel has a NaN or an infinity there; try `--pixel` on those"
        }
        _ => return None,
    })
}
