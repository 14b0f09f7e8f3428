//! Patterns in the fragment of the web page's address. `docs/web.md` lists the keys.

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::base::words;
use crate::cells::{Density, Rect, Size, Soup, Topology, World};
use crate::documents::format::{Document, Format};
use crate::documents::library::LibraryPattern;
use crate::evolution::simulation::Scene;

const VERSION: &str = "1";

/// Longer addresses are cut short by chat programs and mail.
const LONGEST: usize = 8000;

pub(super) fn write(document: &Document) -> Result<String> {
    let too_large = || anyhow!("this pattern is too large for a link; save it as a file instead");
    ensure!(document.world.pattern.population() <= 100_000, too_large());
    let mut text = Vec::new();
    let world = document.world.clone().with_rule(document.world.rule.abridged());
    Document { world, ..document.clone() }.write(Format::Rle, &mut text)?;
    let rle = String::from_utf8(text)?;
    let fragment =
        form_urlencoded::Serializer::new(String::new()).extend_pairs([("v", VERSION), ("rle", &rle)]).finish();
    ensure!(fragment.len() <= LONGEST, too_large());
    Ok(fragment)
}

fn soup_on_a_torus(size: Size) -> Result<Scene> {
    let document = Document::new(World::default().with_topology(Topology::torus(size)?));
    Ok(Scene { document, soup: Some(Soup::new(Rect::centred(size), Density::HALF, 1)) })
}

/// What follows the `#`, if `text` is a web address.
pub(super) fn fragment_of(text: &str) -> Option<&str> {
    let (address, fragment) = text.trim().split_once('#')?;
    (["http://", "https://"].iter().any(|it| address.starts_with(it)) && !address.contains('\n')).then_some(fragment)
}

/// `None` if the fragment names no cells.
pub(super) fn read(fragment: &str) -> Result<Option<Scene>> {
    let scene_for = |key: &str, value: &str| {
        let document = match key {
            "rle" if !value.contains('!') => bail!("it has been cut short; ask for the whole of it"),
            "rle" => value.parse()?,
            "pattern" => LibraryPattern::find(value).with_context(|| format!("the library has no {value}"))?.document(),
            "soup" => {
                let side = value.parse().ok().filter(|side| (1..=32768).contains(side));
                return soup_on_a_torus(Size::square(side.context("a soup's side is from 1 to 32768")?)).map(Some);
            }
            "v" if value != VERSION => bail!("it was made by a later version of this page"),
            // Other sites add keys of their own, such as fbclid.
            _ => return Ok(None),
        };
        Ok(Some(Scene { document, soup: None }))
    };
    let scenes = form_urlencoded::parse(fragment.as_bytes()).map(|(key, value)| scene_for(&key, &value));
    let scene = scenes.collect::<Result<Vec<_>>>().context("this link is broken")?.into_iter().flatten().next();
    let is_typo =
        |key: &str, value: &str| value.is_empty() || words::nearest(["rle", "pattern", "soup"], key, |_| 1).is_some();
    let has_typo = form_urlencoded::parse(fragment.as_bytes()).any(|(key, value)| is_typo(&key, &value));
    ensure!(scene.is_some() || !has_typo, "this link is broken: it should have rle=, pattern= or soup= after the #");
    Ok(scene)
}

/// What a page opens on: what its link names, or else a soup.
#[cfg(target_arch = "wasm32")]
pub(super) fn opening(fragment: &str) -> super::Opening {
    let engine = form_urlencoded::parse(fragment.as_bytes()).find(|(key, _)| key == "engine");
    let engine = engine.and_then(|(_, name)| crate::EngineKind::named(&name));
    let linked = read(fragment);
    let scene = move |size| {
        let mut soup = soup_on_a_torus(size)?;
        soup.document.notices.extend(linked.as_ref().err().map(|error| format!("{error:#}.")));
        Ok(linked.ok().flatten().unwrap_or(soup))
    };
    let options = crate::Options::default().engine(engine.unwrap_or_default());
    super::Opening {
        options,
        rule_folders: Default::default(),
        scene: Box::new(scene),
        file: None,
        duel: None,
        #[cfg(not(target_arch = "wasm32"))]
        findings: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_of_version_1_still_opens() {
        let link =
            "v=1&rle=%23CXRLE+Pos%3D-3%2C2+Gen%3D7%0A%23N+row%0Ax+%3D+3%2C+y+%3D+1%2C+rule+%3D+B36%2FS23%0A3o%21%0A";
        let Document { world, name, .. } = read(link).unwrap().unwrap().document;
        assert_eq!((name.as_deref(), world.rule.name(), world.generation), (Some("row"), Some("HighLife"), 7));
        assert_eq!((world.pattern.bounds(), world.pattern.population()), (Some(Rect::new(-3, 2, 3, 1)), 3));
    }

    #[test]
    fn a_link_carries_a_rule_file_without_its_description() {
        let rule = "@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1002\n@NAMES\n2 old";
        let document =
            |about: &str| format!("x = 2, y = 1, rule = Fade\nAB!\n@RULE Fade\n{about}{rule}").parse().unwrap();
        let linked = read(&write(&document("Cells grow old.\n")).unwrap()).unwrap().unwrap();
        let expected: Document = document("");
        assert_eq!(linked.document.world, expected.world);
    }

    #[test]
    fn a_link_restores_the_whole_world_and_a_broken_one_says_why() {
        let text = "#N a & b <i>\n#CXRLE Pos=-3,2 Gen=7\nx = 3, y = 1, rule = 345/2/4:T30+5,20\nABC!";
        let document: Document = text.parse().unwrap();
        let link = write(&document).unwrap();
        assert!(link.chars().all(|it| it.is_ascii_alphanumeric() || "%&=+-*._".contains(it)));
        assert_eq!(read(&link).unwrap().unwrap().document, document);
        assert!(read("").unwrap().is_none());
        let problem = |fragment: &str| format!("{:#}", read(fragment).unwrap_err());
        assert!(problem(&link[..link.len() - 8]).contains("cut short"));
        assert!(problem("v=2&rle=o!").contains("later version"));
        assert_eq!(read(&format!("{link}&fbclid=1")).unwrap().unwrap().document, document);
        assert!(read("fbclid=1").unwrap().is_none());
        assert!(["patern=glider", "b2o$2o$bo!"].iter().all(|typo| problem(typo).contains("should have rle=")));
        assert!(problem("pattern=nothing").contains("no nothing"));
        let soup = Soup::new(Rect::centred(Size::square(200)), Density::HALF, 1).to_pattern(crate::Rule::LIFE);
        assert!(write(&Document::new(World::new(soup))).is_err());
    }
}
