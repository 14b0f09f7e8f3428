use super::*;
use crate::{Density, Document, EngineKind, LibraryPattern, Options, Soup, World};

fn soup(grid: &str, seed: u64) -> Scene {
    let world = World::default().with_topology(grid.parse().unwrap());
    Scene::new(Document::new(world.clone()), Some(Soup::new(world.topology.area(), Density::HALF, seed)))
}

fn saved(path: &Path, scene: &Scene, engine: EngineKind, generations: u64) -> World {
    let mut simulation = scene.start(&Options::default().engine(engine)).unwrap();
    simulation.advance(generations).unwrap();
    CheckpointFile::open(path, scene).unwrap().save(&mut simulation).unwrap();
    simulation.world().unwrap()
}

fn restored(path: &Path, scene: &Scene) -> Result<World, CheckpointError> {
    let mut simulation = scene.start(&Options::default())?;
    CheckpointFile::open(path, scene)?.restore(&mut simulation)?;
    Ok(simulation.world()?)
}

#[test]
fn a_dense_field_takes_about_a_bit_a_cell_and_a_far_future_next_to_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let gun = Scene::new(LibraryPattern::find("gosper-gun").unwrap().document(), None);
    for (scene, engine, generations, max_bytes) in [
        (soup("T1000,900", 1), EngineKind::Cpu, 3, 1000 * 900 / 8 * 11 / 10),
        (gun, EngineKind::HashLife, 1 << 40, 100_000),
    ] {
        let path = folder.path().join(engine.name());
        let world = saved(&path, &scene, engine, generations);
        assert_eq!(restored(&path, &scene).unwrap(), world);
        assert!(fs::metadata(path).unwrap().len() < max_bytes);
    }
}

#[test]
fn any_other_file_is_refused_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scene) = (folder.path().join("file"), soup("T70,70", 1));
    let mut opened_too_early = CheckpointFile::open(&path, &soup("T70,70", 2)).unwrap();
    saved(&path, &scene, EngineKind::Cpu, 5);
    let ours = fs::read(&path).unwrap();
    assert!(opened_too_early.save(&mut scene.start(&Options::default()).unwrap()).is_err());
    for (other, difference) in
        [(soup("T70,70", 2), "another pattern, soup"), (soup("P70,70", 1), "under B3/S23:T70,70")]
    {
        assert!(restored(&path, &other).unwrap_err().to_string().contains(difference));
    }
    assert_eq!(fs::read(&path).unwrap(), ours);

    let changed = |from: &str, to: &str| {
        let at = ours.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        [&ours[..at], to.as_bytes(), &ours[at + from.len()..]].concat()
    };
    let mut flipped = ours.clone();
    flipped[ours.len() - 100] ^= 4;
    for (bytes, problem) in [
        (b"x = 3, y = 1\n3o!".to_vec(), "not the checkpoint"),
        (changed("\"version\":1", "\"version\":2"), "version 2"),
        (changed("\"generation\":5", "\"generation\":6"), "damaged"),
        (ours[..ours.len() - 8].to_vec(), "cut short"),
        (flipped, "damaged"),
        (ours[..40].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        ([&ours[..], &ours[ours.len() - 99..]].concat(), "damaged"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert!(restored(&path, &scene).unwrap_err().to_string().contains(problem), "{problem}");
    }
}

/// The bytes are put together here from the layout's description, so a change to what is read shows.
#[test]
fn version_1_stays_readable() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scene) = (folder.path().join("file"), Scene::new("3o!".parse().unwrap(), None));
    let header = r#"{"format":"gpulife checkpoint","version":1,"job":{"rule":"B3/S23","first_generation":0,"sha256":"a5c12f25dfbc9329ef9c19950478a3fdce974865a1869cbc520ada0461b402bc"},"generation":1,"notes":{}}"#;
    let rows = [0b111u64, 1, 1, 1].map(u64::to_le_bytes).concat();
    let piece = [&[6][..], &1i128.to_le_bytes(), &(-1i128).to_le_bytes(), &[1, 1], &rows].concat();
    let crc = 0xe79f_2839_u32.to_le_bytes();
    fs::write(&path, [header.as_bytes(), b"\n", &(piece.len() as u64).to_le_bytes(), &crc, &piece, &[0; 8]].concat())
        .unwrap();
    let upright = (-1..=1).map(|y| crate::Point::new(1, y)).collect();
    assert_eq!(restored(&path, &scene).unwrap(), World { generation: 1, ..World::new(upright) });
}

/// The halves of a grid of 70x70.
const BANDS: [Rect; 2] = [Rect::new(-35, -35, 70, 34), Rect::new(-35, -1, 70, 36)];

fn save_parts(file: &CheckpointFile, generation: u64) {
    (0..2).for_each(|rank| file.save_part(generation, (rank, 2), std::iter::once(Ok(Pattern::default()))).unwrap());
}

#[test]
fn only_the_parts_of_this_job_are_used_or_removed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, parts, scene) = (folder.path().join("job"), folder.path().join("job.parts"), soup("T70,70", 1));
    let names = || fs::read_dir(&parts).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut file = CheckpointFile::open(&path, &scene).unwrap();
    save_parts(&file, 3);
    assert!(file.check_folder_of_parts().is_ok());
    assert!(CheckpointFile::open(&path, &soup("T70,70", 2)).unwrap().check_folder_of_parts().is_err());
    assert!(matches!(file.save_manifest(5, &BANDS), Err(CheckpointError::NotShared)));

    let foreign = ["generation-1-notes.txt", "generation-9-rank-0-of-2"];
    for name in foreign.iter().chain(&[".generation-4-rank-0-of-2.Ab12Cd"]) {
        fs::write(parts.join(name), "mine").unwrap();
    }
    assert!(matches!(file.check_folder_of_parts(), Err(CheckpointError::ForeignParts(_))));
    assert!(file.save_part(9, (0, 2), std::iter::empty()).is_err());
    save_parts(&file, 5);
    file.save_manifest(5, &BANDS).unwrap();
    let listed = ["generation-5-rank-0-of-2", "generation-5-rank-1-of-2"];
    assert!(names().count() == 4 && names().all(|name| [foreign, listed].concat().contains(&&*name)));

    foreign.iter().for_each(|name| fs::remove_file(parts.join(name)).unwrap());
    saved(&path, &scene, EngineKind::Cpu, 6);
    assert!(!parts.exists());
}

#[test]
fn a_manifest_that_has_been_changed_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scene) = (folder.path().join("job"), soup("T70,70", 1));
    let mut file = CheckpointFile::open(&path, &scene).unwrap();
    save_parts(&file, 5);
    file.save_manifest(5, &BANDS).unwrap();
    assert_eq!(restored(&path, &scene).unwrap().generation, 5);
    let manifest = fs::read_to_string(&path).unwrap();
    for (from, to) in [
        ("rank-1", "rank-0"),
        ("\"generation-5", "\"../generation-5"),
        (":-1,", ":91,"),
        (":36", ":3"),
        ("parts", "ports"),
    ] {
        fs::write(&path, manifest.replace(from, to)).unwrap();
        assert!(matches!(restored(&path, &scene), Err(CheckpointError::Damaged)), "{to}");
    }
}
