//! A function that is cut into pieces for its length keeps its meaning.

use crate::support::{GREEN, Project, judging};

const COUNT: usize = 2500;

fn repeated(statement: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(statement).collect()
}

/// The driver gets little to compile, since the arguments are constants.
#[track_caller]
fn assert_holds(function: &str, condition: &str) {
    let project = Project::new().with("scene.glsl", format!("{function} {}", judging(condition)));
    let text = project.load("scene.glsl").unwrap().translate(grimoire::Language::Glsl).unwrap();
    assert!(String::from_utf8_lossy(&text[1]).contains("piece_f"));
    assert_eq!(project.draw([1, 1]), [GREEN]);
}

#[test]
fn locals_and_parameters_carry_over() {
    let body = repeated(|n| format!("int a{} = a{n} + a{} % 2; sum += 2;", n + 1, n / 2));
    let mut values = vec![1];
    for n in 0..COUNT {
        values.push(values[n] + values[n / 2] % 2);
    }
    let function = format!("int sum_of(int a0, inout int sum) {{ {body} return a{COUNT}; }} int sum = 1;");
    assert_holds(&function, &format!("sum_of(1, sum) == {} && sum == {}", values[COUNT], 2 * COUNT + 1));
}

#[test]
fn jumps_leave_a_piece() {
    let filler = repeated(|_| "x = x + 1 - y * 0;".into());
    let function = format!(
        "int run() {{ int x, y; for (int i = 0; i < 9; i++) {{
            for (;;) break; switch (i) {{ case 0: continue; case 1: y++; break; }}
            {filler} if (i == 2) break; y += 10; }}
            if (y == 11) return x; {filler} return -1; }}"
    );
    assert_holds(&function, &format!("run() == {}", 2 * COUNT));
}

#[test]
fn a_long_switch_falls_through_and_keeps_its_default() {
    let cases = repeated(|n| match n {
        700 => "default: x += 5;".into(),
        _ if n % 3 == 0 => format!("case {n}: x = x + {n} * k - k;"),
        _ => format!("case {n}: x = x + k - {n} + 1; break;"),
    });
    let function = format!("int pick(int k) {{ int x; switch (k) {{ {cases} }} return x; }}");
    assert_holds(&function, "pick(63) == 63 * 62 && pick(2000) == 1 && pick(-1) == 5 - 701");
}
