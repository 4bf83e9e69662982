//! Has the linker pack the relocations that each start reads, which saves 6 MB of file and memory.
//!
//! That needs glibc 2.36, so it is tried first. Set `CODELAKE_FOR_OLDER_SYSTEMS` for a program that
//! must also run on older systems than the one that builds it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const FLAG: &str = "-Wl,-z,pack-relative-relocs";
const FOR_OLDER_SYSTEMS: &str = "CODELAKE_FOR_OLDER_SYSTEMS";

fn main() {
    println!("cargo::rerun-if-env-changed={FOR_OLDER_SYSTEMS}");
    let variable = |name| env::var(name).unwrap_or_default();
    if variable("HOST") == variable("TARGET")
        && variable("TARGET").ends_with("linux-gnu")
        && variable(FOR_OLDER_SYSTEMS).is_empty()
        && gives_a_program_that_runs(FLAG, Path::new(&variable("OUT_DIR")))
    {
        println!("cargo::rustc-link-arg-bins={FLAG}");
    }
}

fn gives_a_program_that_runs(flag: &str, folder: &Path) -> bool {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    let own_flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(own_flags.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={flag}")).arg(&source).arg("-o").arg(&program);
    let succeeds = |command: &mut Command| command.output().is_ok_and(|it| it.status.success());
    fs::write(&source, "fn main() {}").is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(program))
}
