//! Works around FXC's error X3531: FXC sometimes insists on unrolling a loop, and the `[loop]` attribute
//! forbids that.
//!
//! The FXC benchmark includes this file, so it must use nothing else from this crate.

/// The HLSL without the `[loop]` attribute that FXC's log objects to. `None` if the log is about another
/// error.
pub fn allow_unrolling(hlsl: &str, log: &str) -> Option<String> {
    let (place, _) = log.split_once("): error X3531")?;
    let (line, _) = place.rsplit_once('(')?.1.split_once(',')?;
    let index = line.parse::<usize>().ok()?.checked_sub(1)?;
    let mut lines: Vec<_> = hlsl.lines().collect();
    let refused = lines.get_mut(index)?;
    *refused = refused.trim_start().strip_prefix("[loop]")?;
    Some(lines.join("\n"))
}

#[test]
fn only_the_loop_that_is_named_loses_its_attribute() {
    let hlsl = "[loop] while(true) {\n  [loop] while(true) {}\n}";
    let log = "pass 0 (a)(1,2-3): warning X3557\npass 0 (a)(2,10-20): error X3531: can't unroll loops";
    let allowed = allow_unrolling(hlsl, log).unwrap();
    assert_eq!(allowed, "[loop] while(true) {\n while(true) {}\n}");
    assert_eq!(allow_unrolling(&allowed, log), None);
    assert_eq!(allow_unrolling(hlsl, "pass 0(2,10-20): error X4505"), None);
}
