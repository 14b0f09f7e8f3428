//! The shape of the source, as `docs/architecture.md` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

/// The names of the modules from the crate's root down, and perhaps of an item in the last.
type Names = Vec<String>;

/// One file, without its tests.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// Each path that it mentions, as written.
    paths: Vec<Names>,
    /// What its `use` items bring in, by name.
    imports: BTreeMap<String, Names>,
    /// How many modules deep within the file the visit is.
    depth: usize,
    text: String,
}

impl Module {
    fn import(&mut self, mut path: Names, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => self.import([path, vec![step.ident.to_string()]].concat(), &step.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(path.clone(), tree)),
            syn::UseTree::Name(syn::UseName { ident, .. }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                self.imports.insert(path.last().unwrap().clone(), path.clone());
                self.paths.push(path);
            }
            syn::UseTree::Glob(_) => self.paths.push(path),
        }
    }
}

impl<'ast> Visit<'ast> for Module {
    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let is_for_tests = ["tests", "testing"].iter().any(|name| item.ident == name);
        match item.content {
            _ if is_for_tests => {}
            None => self.children.push(item.ident.to_string()),
            Some(_) => {
                self.depth += 1;
                visit::visit_item_mod(self, item);
                self.depth -= 1;
            }
        }
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        // In a module within the file, `super` is the file itself.
        if self.depth == 0 || !matches!(&item.tree, syn::UseTree::Path(step) if step.ident == "super") {
            self.import(Names::new(), &item.tree);
        }
    }

    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

struct Source(BTreeMap<Names, Module>);

impl Source {
    fn read() -> Self {
        let (mut modules, mut pending) = (BTreeMap::new(), vec![Names::new()]);
        while let Some(names) = pending.pop() {
            let place = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(names.join("/"));
            let files = [place.join("lib.rs"), place.join("mod.rs"), place.with_extension("rs")];
            let text = std::fs::read_to_string(files.iter().find(|file| file.is_file()).unwrap()).unwrap();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            pending.extend(module.children.iter().map(|child| [&names[..], std::slice::from_ref(child)].concat()));
            modules.insert(names, Module { text, ..module });
        }
        Self(modules)
    }

    /// The module that defines what `path` names in the module `here`, looking through re-exports. For what belongs to
    /// another crate, it is the module that imports it.
    fn owner(&self, here: &[String], path: &[String]) -> Names {
        let Some((first, rest)) = path.split_first() else { return here.into() };
        let module = &self.0[here];
        match (first.as_str(), module.imports.get(first)) {
            ("crate", _) => self.owner(&[], rest),
            ("super", _) => self.owner(&here[..here.len() - 1], rest),
            _ if module.children.contains(first) => self.owner(&[here, std::slice::from_ref(first)].concat(), rest),
            (_, Some(import)) if import[0] != *first => self.owner(here, &[import, rest].concat()),
            _ => here.into(),
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let source = Source::read();
    // A module counts together with all those inside it, so each edge joins two children of one parent.
    let mut edges = BTreeSet::new();
    for (here, module) in &source.0 {
        for there in module.paths.iter().map(|path| source.owner(here, path)) {
            let parting = here.iter().zip(&there).position(|(a, b)| a != b);
            edges.extend(parting.map(|depth| (here[..=depth].join("::"), there[..=depth].join("::"))));
        }
    }
    assert!(edges.contains(&("simulation".into(), "engine".into())));
    // What is left when all loose ends have been cut off lies on a circle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|it| it.1 == *from) && before.iter().any(|it| it.0 == *to));
        if edges == before {
            break;
        }
    }
    assert_eq!(edges, BTreeSet::new());
}

#[test]
fn the_command_line_does_its_work_through_the_public_api() {
    let source = Source::read();
    // Plumbing, and the window, which is the rest of the program.
    let open = ["cli", "logged", "numbers", "platform", "words", "ui", "duel"];
    let exempt = |names: &Names| names.iter().any(|name| name == "bench" || name == "kernels");
    let mut checked = 0;
    for (names, module) in source.0.iter().filter(|(names, _)| names.starts_with(&["cli".into()]) && !exempt(names)) {
        for path in module.paths.iter().filter(|path| path.len() > 1 && path[0] == "crate") {
            let is_public = source.0[&Names::new()].imports.contains_key(&path[1]);
            assert!(is_public || open.contains(&path[1].as_str()), "{names:?} uses {}", path.join("::"));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn only_the_command_line_names_flags_or_uses_clap() {
    for (names, Module { text, .. }) in Source::read().0.iter().filter(|(names, _)| !names.starts_with(&["cli".into()]))
    {
        let is_flag = |(at, _): &(usize, &str)| text[at + 2..].starts_with(|letter: char| letter.is_ascii_lowercase());
        assert_eq!(text.match_indices("--").find(is_flag).map(|(at, _)| text[at..].lines().next()), None, "{names:?}");
        assert!(!text.contains("clap::"), "{names:?}");
    }
}
