//! The checkpoints of one job, from any bytes.

use std::sync::LazyLock;

use gpulife::{CheckpointFile, EngineKind, Options, Scene, Simulation};

/// On the plane, and on a grid, where there can be parts.
static SCENES: LazyLock<[Scene; 2]> =
    LazyLock::new(|| ["3o!", "x = 3, y = 1, rule = /2/3:T70,70\n3A!"].map(|it| Scene::new(it.parse().unwrap(), None)));

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// The start of a true header for each scene, up to its generation.
static STARTS: LazyLock<[String; 2]> = LazyLock::new(|| {
    [0, 1].map(|nth| {
        let path = FOLDER.path().join(nth.to_string());
        CheckpointFile::open(&path, &SCENES[nth]).unwrap().save(&mut start(nth, EngineKind::Cpu)).unwrap();
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        text[..text.find("\"generation\"").unwrap()].into()
    })
});

fn start(scene: usize, engine: EngineKind) -> Simulation {
    SCENES[scene].start(&Options::default().engine(engine).memory(16 << 20)).unwrap()
}

/// A fuzzer cannot guess a hash or a checksum, so the first byte says which are filled in for it.
pub fn read(bytes: &[u8]) {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let (scene, path) = (usize::from(choice & 1), FOLDER.path().join("job"));
    let file = match choice >> 1 & 3 {
        0 => rest.to_vec(),
        1 => [STARTS[scene].as_bytes(), rest].concat(),
        _ => {
            let mut crc = flate2::Crc::new();
            crc.update(&[&1u64.to_le_bytes(), rest].concat());
            let header = format!("{}\"generation\":1,\"notes\":{{}}}}\n", STARTS[scene]);
            [header.as_bytes(), &(rest.len() as u64).to_le_bytes(), &crc.sum().to_le_bytes(), rest, &[0; 8]].concat()
        }
    };
    std::fs::write(&path, file).unwrap();
    let Ok(checkpoint) = CheckpointFile::open(&path, &SCENES[scene]) else { return };
    let mut simulation = start(scene, if choice & 9 == 8 { EngineKind::HashLife } else { EngineKind::Cpu });
    if checkpoint.restore(&mut simulation).is_ok() {
        simulation.world().unwrap().validate().unwrap();
    }
}
