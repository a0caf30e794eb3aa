"""Where each panel goes."""

from sim.picture.canvas import Box
from sim.ui.panels.analyze import analyze
from sim.ui.panels.bars import status_line, top_bar
from sim.ui.panels.inspector import inspector
from sim.ui.panels.stage import stage
from sim.ui.panels.strips import strip, strip_height
from sim.ui.panels.thinking import thinking
from sim.ui.panels.tools import tools
from sim.ui.popups import draw_menu
from sim.ui.state.session import Session
from sim.ui.widgets import Ui


def draw_window(ui: Ui, session: Session, page: Box) -> None:
    ui.begin(page)
    top, rest = page.cut_top(52)
    bottom, rest = rest.cut_top(-28)
    ui.canvas.rect(rest, ui.canvas.theme.page)
    if session.view.study:
        analyze(ui, session, rest)
    else:
        left, rest = rest.inset(0, 1).cut_left(212)
        right, rest = rest.cut_left(-min(max(page.width / 4, 284), 360))
        below, middle = rest.cut_top(-strip_height(session))
        tools(ui, session, left)
        stage(ui, session, middle)
        strip(ui, session, below)
        (thinking if session.hidden else inspector)(ui, session, right)
    top_bar(ui, session, top)
    status_line(ui, session, bottom)
    if session.dialog:
        session.dialog(ui, session)
    draw_menu(ui)
