//! Gives the Windows program its manifest.

const MANIFEST: &str = "packaging/windows/gpulife.manifest";

fn main() {
    println!("cargo::rerun-if-changed={MANIFEST}");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        embed_manifest::embed_manifest_file(MANIFEST).expect("the manifest is in the package");
    }
}
