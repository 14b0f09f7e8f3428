//! The two promises about a design: no file is replaced by a later generation unless the user says so, and no cells of
//! the user's go without a question or a way back.

use std::path::{Path, PathBuf};

use proptest::prelude::*;

use super::bench::Bench;
use crate::engines::reference;
use crate::interaction::editor::{Task, Travel};
use crate::programs::ui::app::Request;
use crate::programs::ui::dialog::{Answer, Dialog};
use crate::programs::ui::intent::Reading;
use crate::programs::ui::message::Button;
use crate::programs::ui::*;
use crate::{Document, Pattern, Point, World, testing};

fn read(path: &Path) -> World {
    Document::open(path, &Default::default()).unwrap().world
}

fn stepped(world: &World, generation: u64) -> World {
    (world.generation..generation).fold(world.clone(), |world, _| reference::step(&world))
}

/// A window that keeps its backups in `home`.
fn window(home: &Path) -> Bench {
    let mut bench = Bench::with(Document::default(), [1280.0, 720.0], Some(home));
    bench.until(|app| app.jobs().next().is_none());
    bench
}

fn opened(home: &Path, name: &str, text: &str) -> (Bench, PathBuf) {
    let (mut bench, path) = (window(home), home.join(name));
    std::fs::write(&path, text).unwrap();
    bench.app().ask(Intent::Read(path.clone(), Reading::Edit));
    bench.until_title(name);
    (bench, path)
}

impl Bench {
    /// Until all that has been asked is done, or waits for an answer.
    fn settle(&mut self) {
        let is_idle = |app: &App| app.jobs().next().is_none() && !app.tab().transfers.is_writing();
        (0..2).for_each(|_| self.until(|app| app.tab().playback.has_arrived() && is_idle(app)));
    }

    fn name_the_file(&mut self, path: &Path) {
        self.until(|app| matches!(app.dialog, Some(Dialog::Path(..))));
        let Some(Dialog::Path(_, text)) = &mut self.app().dialog else { unreachable!() };
        *text = path.to_str().unwrap().into();
        self.app().answer(Answer::Yes);
        self.settle();
    }

    fn has_star(&mut self) -> bool {
        self.app().tab().label().ends_with('*')
    }
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Edit(i64, i64),
    Run(u64),
    Back(u64),
    Undo,
    /// With the answer to any question.
    Save(Answer),
    SaveGeneration,
    Close,
    Crash,
}

fn operation() -> impl Strategy<Value = Operation> {
    prop_oneof![
        5 => (-3..6i64, -3..6i64).prop_map(|(x, y)| Operation::Edit(x, y)),
        5 => (1..20u64).prop_map(Operation::Run),
        2 => prop::sample::select(vec![1, 10, u64::MAX]).prop_map(Operation::Back),
        2 => Just(Operation::Undo),
        3 => prop::sample::select(vec![Answer::Yes, Answer::Other, Answer::Cancel]).prop_map(Operation::Save),
        1 => Just(Operation::SaveGeneration),
        1 => Just(Operation::Close),
        1 => Just(Operation::Crash),
    ]
}

/// What the user has in mind: the cells after each of their edits, numbered, and the generation that is shown.
#[derive(Clone, Debug, PartialEq)]
struct Work {
    designs: Vec<(usize, World)>,
    generation: u64,
}

impl Work {
    fn of(designs: impl IntoIterator<Item = World>, generation: u64) -> Self {
        Self { designs: designs.into_iter().enumerate().collect(), generation }
    }

    fn design(&self) -> &(usize, World) {
        self.designs.last().unwrap()
    }

    fn present(&self) -> World {
        stepped(&self.design().1, self.generation)
    }
}

struct Session {
    bench: Bench,
    home: tempfile::TempDir,
    work: Work,
    undo: Vec<Work>,
    file: PathBuf,
    /// The number of the design in the file, and of the first that the user made.
    saved: Option<usize>,
    first_made: usize,
    /// It numbers the designs and the files.
    count: usize,
}

impl Session {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let (bench, file) = opened(home.path(), "start.rle", "b2o$2o$bo!");
        let work = Work::of([read(&file)], 0);
        Self { bench, home, work, undo: Vec::new(), file, saved: Some(0), first_made: 1, count: 100 }
    }

    fn new_name(&mut self) -> PathBuf {
        self.count += 1;
        self.home.path().join(format!("{}.rle", self.count))
    }

    /// The last design of each generation, of those that have been made since the one that was saved.
    fn unsaved(&self) -> Vec<World> {
        let since = self.work.designs.rsplit(|&(number, _)| Some(number) == self.saved).next().unwrap();
        let made = since.iter().filter(|design| design.0 >= self.first_made || *design == self.work.design());
        let mut worlds: Vec<World> = made.rev().map(|(_, world)| world.clone()).collect();
        worlds.dedup_by_key(|world| world.generation);
        worlds.into_iter().rev().collect()
    }

    fn act(&mut self, operation: Operation) {
        let before = self.work.clone();
        match operation {
            Operation::Edit(x, y) => {
                self.bench.toggle(x, y);
                let (present, cell) = (before.present(), Pattern::from_iter([Point::new(x, y)]));
                self.count += 1;
                let edited = present.pattern.with(&cell).without(&cell.without(&cell.without(&present.pattern)));
                self.work.designs.push((self.count, present.with_pattern(edited)));
            }
            Operation::Run(generations) => {
                self.bench.travel(Travel::Forward(generations));
                self.work.generation += generations;
            }
            Operation::Back(generations) => self.go_back(generations),
            Operation::Undo => {
                if let Some(earlier) = std::iter::from_fn(|| self.undo.pop()).find(|earlier| *earlier != before) {
                    self.bench.app().press(Action::Undo);
                    self.work = earlier;
                }
            }
            Operation::Save(answer) => self.save(answer),
            Operation::SaveGeneration => {
                let path = self.new_name();
                self.bench.app().press(Action::SaveGeneration);
                self.bench.name_the_file(&path);
                assert_eq!(read(&path), before.present());
            }
            Operation::Close => {
                self.bench.app().press(Action::Quit);
                self.bench.until(|app| app.dialog.is_some() || app.requests == [Request::Quit]);
                assert!(self.bench.app().dialog.is_some() || read(&self.file) == before.design().1);
                self.bench.app().requests.clear();
                self.bench.app().answer(Answer::Cancel);
            }
            Operation::Crash => self.crash(),
        }
        if matches!(operation, Operation::Edit(..) | Operation::Run(_) | Operation::Back(_)) && self.work != before {
            self.undo.push(before);
        }
        assert_eq!(self.bench.world(), self.work.present(), "after {operation:?}");
        assert_eq!(self.bench.has_star(), !self.unsaved().is_empty(), "after {operation:?}");
    }

    /// If that passes an edit, a notice leads back to it.
    fn go_back(&mut self, generations: u64) {
        let before = self.work.clone();
        self.bench.app().ask(Button::LetGo.intent());
        self.bench.travel(Travel::Back(generations));
        self.work.generation = before.generation.saturating_sub(generations).max(before.designs[0].1.generation);
        self.work.designs.retain(|(_, world)| world.generation <= self.work.generation);
        self.bench.settle();
        let has_notice = self.bench.app().tab().messages().iter().any(|it| it.buttons.contains(&Button::TakeBack));
        assert_eq!(has_notice, self.work.designs != before.designs);
        if has_notice {
            self.bench.click("Undo");
            assert_eq!(self.bench.world(), before.present());
            self.bench.app().press(Action::Undo);
        }
    }

    fn save(&mut self, answer: Answer) {
        let (old_file, old, (number, design)) = (self.file.clone(), read(&self.file), self.work.design().clone());
        self.bench.app().press(Action::Save);
        self.bench.settle();
        let is_asked = matches!(self.bench.app().dialog, Some(Dialog::OtherGeneration(_)));
        assert_eq!(is_asked, design.generation != old.generation || self.unsaved().len() > 1);
        if is_asked {
            assert_eq!(read(&old_file), old);
            self.bench.app().answer(answer);
        }
        match answer {
            Answer::Cancel if is_asked => return self.bench.settle(),
            Answer::Yes if is_asked => {
                self.bench.until(|app| matches!(app.dialog, Some(Dialog::Path(..))));
                let offers_the_old =
                    matches!(&self.bench.app().dialog, Some(Dialog::Path(_, it)) if old_file.ends_with(it));
                assert!(!offers_the_old || design.generation == old.generation);
                self.file = self.new_name();
                self.bench.name_the_file(&self.file);
                assert_eq!(read(&old_file), old);
            }
            _ => self.bench.settle(),
        }
        assert_eq!(read(&self.file), design);
        self.saved = Some(number);
    }

    /// Every design that is in no file comes back.
    fn crash(&mut self) {
        let unsaved = self.unsaved();
        self.bench.until(|app| app.tab().is_backed_up());
        // The old window has to be gone before the new one looks for backups.
        self.bench = Bench::on("block");
        self.bench = window(self.home.path());
        self.undo.clear();
        assert_eq!(self.bench.app().tabs.all().len(), 1 + usize::from(!unsaved.is_empty()));
        if unsaved.is_empty() {
            self.bench.app().ask(Intent::Read(self.file.clone(), Reading::Edit));
            self.bench.until_title(".rle");
            let world = read(&self.file);
            return (self.work, self.saved, self.first_made) =
                (Work::of([world.clone()], world.generation), Some(0), 1);
        }
        self.bench.app().ask(Intent::ShowTab(1));
        self.bench.until_title(".rle*");
        for design in &unsaved {
            self.bench.travel(Travel::To(design.generation));
            assert_eq!(&self.bench.world(), design);
            if design.generation != self.work.generation {
                self.bench.app().press(Action::Undo);
            }
        }
        (self.work, self.saved, self.first_made) = (Work::of(unsaved, self.work.generation), None, 0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..testing::seeded(16) })]

    #[test]
    fn whatever_the_user_does_no_design_is_lost_and_no_file_is_replaced_unasked(
        operations in prop::collection::vec(operation(), 10..24),
    ) {
        let mut session = Session::new();
        operations.into_iter().chain([Operation::Crash]).for_each(|operation| session.act(operation));
    }
}

#[test]
fn a_generation_that_is_saved_over_the_design_gives_the_tab_its_star_back() {
    let home = tempfile::tempdir().unwrap();
    let (mut bench, path) = opened(home.path(), "row.rle", "9o!");
    bench.travel(Travel::To(40));
    bench.app().press(Action::SaveGeneration);
    bench.until(|app| matches!(&app.dialog, Some(Dialog::Path(_, name)) if name == "row-40.rle"));
    bench.name_the_file(&path);
    assert_eq!((read(&path).generation, bench.has_star()), (40, true));
    // Save does not undo that choice without a word.
    bench.app().press(Action::Save);
    bench.until(|app| matches!(app.dialog, Some(Dialog::Path(..))));
}

#[test]
fn a_file_that_cannot_hold_the_marks_or_the_rule_is_only_a_copy() {
    for (text, is_whole) in
        [("rule = LifeHistory\nABD!", false), ("rule = B36/S23\n3o!", false), ("rule = Life\n3o!", true)]
    {
        let home = tempfile::tempdir().unwrap();
        let (mut bench, _) = opened(home.path(), "a.rle", &format!("x = 3, y = 1, {text}"));
        bench.toggle(-5, -5);
        bench.app().press(Action::SaveAs);
        bench.name_the_file(&home.path().join("b.cells"));
        assert_eq!(read(&home.path().join("b.cells")).pattern.population(), if text.contains("AB") { 2 } else { 4 });
        assert_eq!(bench.app().tab().label(), if is_whole { "b.cells" } else { "a.rle*" });
    }
}

#[test]
fn an_edit_that_follows_a_save_at_once_is_not_counted_as_saved() {
    let home = tempfile::tempdir().unwrap();
    let (mut bench, path) = opened(home.path(), "a.rle", "o!");
    for cells in 2..6 {
        bench.app().ask(Task::Press(Point::new(2 * cells, 0), 1).into());
        bench.app().press(Action::Save);
    }
    bench.app().ask(Task::Press(Point::new(0, 9), 1).into());
    bench.until_title("a.rle* - generation 0, population 6");
    bench.settle();
    assert_eq!((read(&path).pattern.population(), bench.has_star()), (5, true));
}

#[test]
fn steps_back_past_a_change_of_rule_and_an_edit_offer_the_way_back_to_both() {
    let mut bench = Bench::on("glider");
    bench.travel(Travel::To(3));
    bench.toggle(20, 20);
    bench.travel(Travel::To(5));
    bench.app().press(Action::History);
    let latest = bench.world();
    bench.app().press_all(&[Action::StepBack; 5]);
    bench.until_title("glider - generation 0");
    assert!(bench.app().tab().messages()[0].text.ends_with("your change of rule or grid at generation 5."));
    bench.click("Undo");
    assert_eq!((bench.world(), bench.app().tab().messages().len()), (latest, 0));
}

#[test]
fn a_backup_that_fails_is_complained_of_until_it_works() {
    let home = tempfile::tempdir().unwrap();
    let store = home.path().join("store");
    std::fs::write(&store, "a file where the folder should be").unwrap();
    let mut bench = window(&store);
    let complains = |app: &App| app.tab().messages().iter().any(|message| message.text.contains("no backup"));
    bench.toggle(0, 0);
    bench.until(complains);
    bench.toggle(1, 1);
    bench.app().press(Action::Stop);
    bench.settle();
    assert!(complains(bench.app()));
    std::fs::remove_file(&store).unwrap();
    bench.until(|app| !complains(app) && app.tab().is_backed_up());
    drop(bench);
    window(&store).until(|app| app.tabs.all().last().unwrap().playback.status.population() == 2);
}

#[test]
fn a_job_that_panics_is_an_error_and_holds_nothing_up() {
    let mut bench = Bench::on("block");
    bench.app().tab_mut().transfers.jobs.start(jobs::JobKind::Saving, async |_| panic!("on purpose"));
    bench.until(|app| app.message_text().contains("fault"));
    bench.app().press(Action::Quit);
    bench.until(|app| app.requests == [Request::Quit]);
}

#[test]
fn edits_that_a_reset_has_left_behind_outlast_a_crash_and_are_asked_about() {
    let home = tempfile::tempdir().unwrap();
    let (mut bench, _) = opened(home.path(), "a.rle", "3o!");
    bench.toggle(9, 0);
    bench.travel(Travel::To(4));
    bench.toggle(9, 9);
    let edited = bench.world();
    bench.app().press(Action::Reset);
    bench.until(|app| app.title().contains("generation 0") && app.tab().is_backed_up());
    drop(bench);

    let mut bench = window(home.path());
    bench.app().press_all(&[Action::NextTab, Action::NewTab]);
    bench.until(|app| app.tabs.all().len() == 3 && app.tabs.all()[1].playback.status.left_behind.is_some());
    bench.app().press(Action::Quit);
    bench.until_title("a.rle* - Save your edits?");
    bench.click("Save");
    bench.until_title("a.rle - Drop your later edits?");
    bench.click("Go back to them");
    assert_eq!((bench.world(), bench.has_star(), bench.app().requests.len()), (edited, true, 0));
}
