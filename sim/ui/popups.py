"""What floats above everything else: the open menu, and a tooltip."""

from functools import partial

from sim.picture.canvas import Box
from sim.ui.controls import Control, Item
from sim.ui.widgets import TEXT, Ui


def draw_menu(ui: Ui) -> None:
    if not ui.menu:
        return
    (anchor, items), canvas = ui.menu, ui.canvas

    def choose(item: Item | None) -> None:
        ui.menu = None
        if item:
            item.act()

    width = max(anchor.width, min(max(canvas.measure(item.label, TEXT) for item in items) + 34, 420))
    below, above = ui.page.bottom - anchor.bottom - 12, anchor.y - 12
    height = min(26 * len(items) + 4, max(below, above))
    box = Box(
        min(anchor.x, ui.page.right - width - 6),
        anchor.bottom + 4 if height <= below else anchor.y - 4 - height,
        width,
        height,
    )
    ui.cover(lambda: choose(None))
    canvas.rect(box.inset(-1), canvas.theme.line, 8)
    canvas.rect(box, canvas.theme.panel, 7)
    with ui.scrolling("menu", box, 4) as column:
        for item in items:
            row = column.take(26, 0)
            if ui.clickable(row, item.label, item.tip, partial(choose, item)) or item.marked:
                canvas.rect(row, canvas.theme.accent if item.marked else canvas.theme.hover, 5)
            ui.label(row.inset(8, 0), item.label, canvas.theme.on_accent if item.marked else None)


def draw_tip(ui: Ui, control: Control) -> None:
    canvas = ui.canvas
    lines, step = canvas.wrapped(control.tip, 280, 12), 17 * canvas.text_scale
    width = max(canvas.measure(line, 12) for line in lines) + 20
    height = step * len(lines) + 14
    x = min(ui.pointer[0] + 10, ui.page.right - width - 6)
    y = control.visible.bottom + 6
    box = Box(x, y if y + height < ui.page.bottom else control.visible.y - height - 6, width, height)
    canvas.rect(box, canvas.theme.text, 6)
    for index, line in enumerate(lines):
        canvas.text(line, (box.x + 10, box.y + 7 + step * (index + 0.5)), 12, canvas.theme.page)
