//! The two-player game on the screen.

use std::time::Duration;

use egui::{Align2, Color32, Painter, Pos2, RichText, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};
use web_time::Instant;

use super::style::{self, Arrangement, colour, complaint};
use crate::cells::Point;
use crate::graphics::render::Palette;
use crate::interaction::duel::{Game, Move, Player, ROUNDS, Refusal, Search, Settings, Stage};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;

/// The computer thinks for this much of each frame, and then shows its move before it plays it.
const THINKING_SLICE: Duration = Duration::from_millis(8);
const SHOWING_TIME: Duration = Duration::from_millis(900);

/// A key that comes sooner than this after the last move was meant for that, and not for a rematch.
const TIME_TO_SEE_THE_END: Duration = Duration::from_secs(1);

enum Computer {
    Thinking(Search),
    Showing(Instant),
}

pub(in crate::programs::ui) struct DuelView {
    game: Game,
    computer: Option<Computer>,
    hint: Option<Refusal>,
    last_confirmed: Instant,
}

impl DuelView {
    pub fn new(settings: Settings) -> Self {
        Self::of(Game::new(settings))
    }

    pub fn of(game: Game) -> Self {
        Self { computer: game.search().map(Computer::Thinking), game, hint: None, last_confirmed: Instant::now() }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    fn name(&self, player: Player) -> &'static str {
        match (player, self.game.settings.computer) {
            (Player::First, None) => "Circles",
            (Player::First, Some(_)) => "You",
            (Player::Second, None) => "Diamonds",
            (Player::Second, Some(_)) => "Computer",
        }
    }

    fn headline(&self) -> String {
        let is_against_computer = self.game.settings.computer.is_some();
        match self.game.stage {
            Stage::Placing(Player::First) if is_against_computer => "Place your cells".into(),
            Stage::Turn(Player::First) if is_against_computer => "Your move".into(),
            Stage::Placing(player) => format!("{} to place cells", self.name(player)),
            Stage::Turn(player) => format!("{} to move", self.name(player)),
            Stage::Won(player) => format!("{} won", self.name(player)),
            Stage::BothDied | Stage::OutOfRounds => "A draw".into(),
        }
    }

    pub fn title(&self) -> String {
        let [first, second] = Player::BOTH.map(|player| self.game.board.count(player));
        format!("duel - round {}, {}, {first} to {second}", self.game.round(), self.headline())
    }

    fn instruction(&self) -> String {
        match (self.game.stage, self.game.missing()) {
            _ if self.computer.is_some() => "The computer is making its move.".into(),
            (Stage::Placing(player), _) => {
                let left = self.game.settings.cells_each() - self.game.board.count(player);
                format!("Pick squares in your half to add or remove cells, and then confirm. You have {left} left.")
            }
            (Stage::Turn(_), Some(Refusal::NothingPlaced)) => "Pick an empty square to place a cell.".into(),
            (Stage::Turn(_), Some(_)) => "Pick an opponent's cell to remove it.".into(),
            (Stage::Turn(_), None) => "Confirm to run one generation, or pick again to change your move.".into(),
            (Stage::Won(Player::First), _) if self.game.settings.computer.is_some() => {
                "Yours is the only colour left.".into()
            }
            (Stage::Won(_), _) => "Theirs is the only colour left.".into(),
            (Stage::BothDied, _) => "Both colours died together.".into(),
            (Stage::OutOfRounds, _) => format!("Both colours have lasted {ROUNDS} rounds."),
        }
    }

    fn is_over(&self) -> bool {
        self.game.missing() == Some(Refusal::Over)
    }

    fn confirm(&mut self) {
        (self.hint, self.last_confirmed) = (self.game.confirm().err(), Instant::now());
        self.computer = self.game.search().map(Computer::Thinking);
    }

    fn start_rematch(&mut self) {
        *self = Self::of(self.game.rematch());
    }

    pub fn perform(&mut self, action: Action) {
        match action {
            _ if self.computer.is_some() => {}
            Action::RunOrStop | Action::NextGeneration if !self.is_over() => self.confirm(),
            Action::RunOrStop if self.last_confirmed.elapsed() > TIME_TO_SEE_THE_END => self.start_rematch(),
            Action::Stop | Action::Undo | Action::Clear => (self.game.choice, self.hint) = (Move::default(), None),
            _ => {}
        }
    }

    fn let_computer_play(&mut self, ui: &Ui) {
        let began = Instant::now();
        match &mut self.computer {
            None => return,
            Some(Computer::Thinking(search)) => {
                if let Some(chosen) = std::iter::repeat_with(|| search.work())
                    .find(|chosen| chosen.is_some() || began.elapsed() > THINKING_SLICE)
                    .flatten()
                {
                    (self.game.choice, self.computer) = (chosen, Some(Computer::Showing(began + SHOWING_TIME)));
                }
            }
            Some(Computer::Showing(until)) if *until > began => return ui.request_repaint_after(*until - began),
            Some(Computer::Showing(_)) => self.confirm(),
        }
        ui.request_repaint();
    }
}

fn ink(palette: &Palette, player: Player) -> Color32 {
    colour(if player == Player::First { palette.alive } else { palette.second })
}

/// The first player's cells are circles and the second's diamonds, so that colour is never the only clue.
fn piece(painter: &Painter, player: Player, centre: Pos2, radius: f32, fill: Color32, stroke: Stroke) {
    let tips =
        [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)].map(|way| centre + way * radius * 1.15);
    match player {
        Player::First => painter.circle(centre, radius, fill, stroke),
        Player::Second => painter.add(Shape::convex_polygon(tips.to_vec(), fill, stroke)),
    };
}

/// How a cell shows what the next generation does to it.
#[derive(Clone, Copy)]
enum Outlook {
    Lives,
    Dies,
    IsBorn,
}

fn cell(painter: &Painter, palette: &Palette, player: Player, square: egui::Rect, outlook: Outlook) {
    let (ink, radius, centre) = (ink(palette, player), square.width() * 0.38, square.center());
    match outlook {
        Outlook::Lives => piece(painter, player, centre, radius, ink, Stroke::NONE),
        Outlook::Dies => piece(painter, player, centre, radius * 0.9, ink.gamma_multiply(0.16), Stroke::new(1.5, ink)),
        Outlook::IsBorn => piece(painter, player, centre, radius * 0.32, ink, Stroke::NONE),
    }
}

/// The two halves of a move.
#[derive(Clone, Copy)]
enum MovePart {
    Placed,
    Removed,
}

/// A frame for a cell that is placed, and a cross for one that is removed.
fn mark(painter: &Painter, part: MovePart, square: egui::Rect, ink: Color32) {
    let (stroke, cross) = (Stroke::new(2.0, ink), square.shrink(square.width() * 0.15));
    match part {
        MovePart::Placed => _ = painter.rect_stroke(square, 3, stroke, StrokeKind::Inside),
        MovePart::Removed => {
            painter.line_segment([cross.left_top(), cross.right_bottom()], stroke);
            painter.line_segment([cross.right_top(), cross.left_bottom()], stroke);
        }
    }
}

pub(in crate::programs::ui) fn show(ui: &mut Ui, view: &mut DuelView, palette: &Palette) -> Option<Intent> {
    view.let_computer_play(ui);
    let (room, is_on_desk) = (ui.available_size(), Arrangement::of(ui) == Arrangement::Desk);
    let panel = match room.x > room.y {
        true => egui::Panel::right("duel").exact_size(300.0),
        // The board is as wide as the screen, if that leaves room to confirm a move.
        false => egui::Panel::bottom("duel below").exact_size((room.y - room.x).max(210.0)),
    };
    let shown =
        panel.frame(style::bar(ui).inner_margin(if is_on_desk { 18 } else { 10 })).resizable(false).show(ui, |ui| {
            score(ui, view, palette, is_on_desk);
            // It goes back to the top with each move, where the next is asked for.
            let scroll = egui::ScrollArea::vertical().id_salt(view.title()).auto_shrink(false);
            scroll.show(ui, |ui| buttons_and_key(ui, view, palette, is_on_desk)).inner
        });
    let backdrop = egui::Frame::new().fill(colour(palette.outside)).inner_margin(if is_on_desk { 16 } else { 0 });
    egui::CentralPanel::no_frame().frame(backdrop).show(ui, |ui| board(ui, view, palette));
    shown.inner
}

/// A row with nothing to press, which need not be as high as a finger.
fn label_row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 26.0),
        egui::Layout::left_to_right(egui::Align::Center),
        contents,
    );
}

fn sample(ui: &mut Ui, palette: &Palette, player: Player, outlook: Outlook, side: f32) {
    let (square, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    cell(ui.painter(), palette, player, square, outlook);
}

fn score(ui: &mut Ui, view: &DuelView, palette: &Palette, is_on_desk: bool) {
    let next = view.game.preview();
    let score = |ui: &mut Ui, player| {
        sample(ui, palette, player, Outlook::Lives, 26.0);
        ui.label(RichText::new(format!("{}  {}", view.name(player), view.game.board.count(player))).size(18.0));
    };
    ui.weak(format!("Round {} of {ROUNDS}", view.game.round()));
    if is_on_desk {
        for player in Player::BOTH {
            ui.horizontal(|ui| {
                score(ui, player);
                if !view.is_over() {
                    ui.weak(format!("next {}", next.count(player)));
                }
            });
        }
        ui.add_space(10.0);
    } else {
        label_row(ui, |ui| Player::BOTH.into_iter().for_each(|player| score(ui, player)));
    }
}

fn buttons_and_key(ui: &mut Ui, view: &mut DuelView, palette: &Palette, is_on_desk: bool) -> Option<Intent> {
    let keyed = |label: &str, key: &str| if is_on_desk { format!("{label} ({key})") } else { label.into() };
    let headline = RichText::new(view.headline()).size(23.0);
    ui.label(match view.game.stage {
        Stage::Placing(player) | Stage::Turn(player) | Stage::Won(player) => headline.color(ink(palette, player)),
        _ => headline,
    });
    ui.vertical(|ui| {
        ui.set_min_height(38.0);
        match view.hint {
            Some(hint) => complaint(ui, hint),
            None => _ = ui.label(view.instruction()),
        }
    });
    ui.horizontal(|ui| {
        let is_human = view.computer.is_none();
        if style::main_button(ui, &keyed("Confirm", "Enter"), is_human && view.game.missing().is_none()).clicked() {
            view.confirm();
        }
        // It stands beside Confirm, and not in its place, where the second half of a double click would land.
        if view.is_over() {
            if style::main_button(ui, &keyed("Rematch", "Enter"), true).clicked() {
                view.start_rematch();
            }
            return;
        }
        let can_take_back = is_human && view.game.choice != Move::default();
        if ui.add_enabled(can_take_back, egui::Button::new(keyed("Take back", "Esc"))).clicked() {
            view.perform(Action::Undo);
        }
    });

    ui.add_space(if is_on_desk { 10.0 } else { 0.0 });
    if view.game.last_move != Move::default() {
        let mover = view.game.last_mover();
        style::heading(ui, &format!("Last move: {}", view.name(mover)));
        label_row(ui, |ui| {
            for (part, meaning) in [(MovePart::Placed, "placed"), (MovePart::Removed, "removed")] {
                let (square, _) = ui.allocate_exact_size(Vec2::splat(20.0), Sense::hover());
                mark(ui.painter(), part, square, ink(palette, mover));
                ui.weak(meaning);
            }
        });
    }
    style::heading(ui, "Next generation");
    label_row(ui, |ui| {
        for (outlook, meaning) in [(Outlook::Lives, "lives"), (Outlook::Dies, "dies"), (Outlook::IsBorn, "is born")] {
            sample(ui, palette, Player::First, outlook, 20.0);
            ui.weak(meaning);
        }
    });
    ui.weak("A cell lives on with two or three neighbours. One is born beside exactly three, in the colour of most of them. The last colour alive wins.");
    ui.add_space(10.0);
    let buttons = [(Intent::Perform(Action::Duel), "New game…"), (Intent::LeaveDuel, "Leave the game")];
    let clicks = ui.horizontal(|ui| buttons.map(|(intent, label)| ui.button(label).clicked().then_some(intent)));
    clicks.inner.into_iter().flatten().next()
}

fn board(ui: &mut Ui, view: &mut DuelView, palette: &Palette) {
    let area = view.game.board.area();
    let squares = vec2(area.width as f32, area.height as f32);
    let side = (ui.available_size() / squares).min_elem().floor().clamp(1.0, 80.0);
    let frame = Align2::CENTER_CENTER.align_size_within_rect(squares * side, ui.max_rect());
    let square =
        |at: Point| egui::Rect::from_min_size(frame.min + vec2(at.x as f32, at.y as f32) * side, Vec2::splat(side));
    let square_at =
        |pos: Pos2| Point::new(((pos.x - frame.min.x) / side) as i64, ((pos.y - frame.min.y) / side) as i64);
    let response = ui.allocate_rect(frame, Sense::CLICK);
    if let Some(pos) = response.interact_pointer_pos().filter(|_| response.clicked() && view.computer.is_none()) {
        view.hint = view.game.click(square_at(pos)).err();
        ui.request_repaint();
    }

    let (game, painter) = (&view.game, ui.painter());
    let next = if view.is_over() { game.board.clone() } else { game.preview() };
    let mover = if let Stage::Turn(player) = game.stage { Some(player) } else { None };
    let hovered = response.hover_pos().map(square_at).filter(|_| view.computer.is_none() && !view.is_over());
    painter.rect_filled(frame.expand(1.0), 0, colour(palette.line));
    for at in area.points() {
        let is_closed = matches!(game.stage, Stage::Placing(player) if !game.is_in_half_of(player, at));
        let is_lit = hovered == Some(at) || [game.last_move.place, game.last_move.remove].contains(&Some(at));
        let ground = if is_closed {
            palette.dead.mixed(palette.outside, 0.55)
        } else {
            palette.dead.mixed(palette.alive, if is_lit { 0.12 } else { 0.0 })
        };
        painter.rect_filled(square(at).shrink(0.5), 0, colour(ground));
        let owner = mover.filter(|_| game.choice.place == Some(at)).or(game.board.owner(at));
        if let Some(player) = owner {
            let lives = next.owner(at) == owner && game.choice.remove != Some(at);
            cell(painter, palette, player, square(at), if lives { Outlook::Lives } else { Outlook::Dies });
        }
        if let Some(player) = next.owner(at).filter(|_| owner.is_none() || game.choice.remove == Some(at)) {
            cell(painter, palette, player, square(at), Outlook::IsBorn);
        }
    }
    // The last move keeps its player's colour until the next is confirmed.
    for (Move { place, remove }, ink) in
        [(game.last_move, ink(palette, game.last_mover())), (game.choice, ui.visuals().text_color())]
    {
        for (part, at) in [(MovePart::Placed, place), (MovePart::Removed, remove)] {
            at.into_iter().for_each(|at| mark(painter, part, square(at), ink));
        }
    }
}
