//! Compiles the C in `src/syntax/native` against the headers of tree-sitter's own source.

use std::path::PathBuf;

const SOURCE: &str = "src/syntax/native/native.c";

fn main() {
    let public =
        std::env::var_os("DEP_TREE_SITTER_INCLUDE").expect("tree-sitter names its headers");
    let public = PathBuf::from(public);
    cc::Build::new()
        .std("c11")
        .define("_DEFAULT_SOURCE", None)
        .includes([public.with_file_name("src"), public])
        .file(SOURCE)
        .compile("codelake-native");
    println!("cargo:rerun-if-changed={SOURCE}");
}
