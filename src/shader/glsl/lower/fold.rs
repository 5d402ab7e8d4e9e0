//! Arithmetic on constants, one component at a time.

/// The four operators, on real numbers.
pub fn arithmetic(operator: &str, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return None,
    })
}

/// The functions that an array's size or a uniform's initial value is commonly worked out with.
pub fn function(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", [a]) => a.abs(),
        ("floor", [a]) => a.floor(),
        ("ceil", [a]) => a.ceil(),
        ("sqrt", [a]) => a.sqrt(),
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("pow", [a, b]) => a.powf(*b),
        ("clamp", [a, low, high]) => a.max(*low).min(*high),
        ("radians", [a]) => a.to_radians(),
        ("sin", [a]) => a.sin(),
        ("cos", [a]) => a.cos(),
        ("mix", [a, b, share]) => a + (b - a) * share,
        _ => return None,
    })
}
