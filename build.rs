fn main() {
    // The program carries the cases, and cargo would not notice a new one.
    println!("cargo::rerun-if-changed=tests/cases");
}
