"""The plane, the links between the views, the keyboard, small screens, and odd names."""

import pytest

from mcp2hdl import Circuit, Neuron, Spec, explain, list_examples, load, table
from mcp2hdl.encoder import Categories, Encoder
from tests.teaching.reading import copied_spec, rows_of, table_rows

_POINTS = """(figure) => [...figure.querySelectorAll(".point")].map((point) => {
  const [body, centre] = [point.querySelector(".body"), point.ownerSVGElement.createSVGPoint()];
  Object.assign(centre, { x: body.cx.baseVal.value, y: body.cy.baseVal.value });
  const shaded = [...figure.querySelectorAll(".shade")].some((shade) => shade.isPointInFill(centre));
  return [...point.dataset.at.split(" ").map(Number), Number(point.classList.contains("on")), Number(shaded)];
})"""


@pytest.mark.parametrize(("name", "lines"), [("and", 1), ("nor", 1), ("xor", 2), ("comparator", 1)])
def test_the_plane_shades_the_points_that_fire(visit, name, lines):
    figure = visit(name).locator("#planes figure").first
    assert figure.evaluate(_POINTS) == [[*row[:3], row[2]] for row in rows_of(table(name))]
    assert figure.locator(".divider").count() == lines
    assert ("second layer" in figure.inner_text()) == (name == "xor")


def test_the_line_follows_the_threshold(visit):
    page = visit("and")
    page.get_by_role("slider").press("ArrowLeft")
    assert [point[3] for point in page.locator("#planes figure").evaluate(_POINTS)] == [0, 1, 1, 1]


def test_pointing_marks_a_part_in_all_three_views(visit):
    page = visit("movie")
    page.hover("#gates .comparator")
    assert page.locator("#classic .linked").text_content() == "≥ 1"
    assert ">=" in page.locator("#verilog .linked").inner_text()
    page.get_by_label("Weight of rain", exact=True).focus()
    assert "rain" in page.locator("#gates .linked").text_content()
    assert "rain" in page.locator("#verilog .linked").inner_text()


def test_the_keyboard_does_everything(visit):
    page = visit("xor")

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return page.keyboard
        pytest.fail(f"the Tab key never reaches {selector}")

    tab_to("#inputs button").press("Space")
    assert page.inner_text("#outputs b") == "1"
    tab_to('[aria-label="Look inside both"]').press("Enter")
    tab_to("#table").press("ArrowDown")
    assert page.inner_text("#verdict").endswith("both fires.")
    tab_to("[type=range]").press("ArrowRight")
    assert table_rows(page) == rows_of(table("or"))
    tab_to(".stepper input").press("ArrowUp")
    assert table_rows(page) == rows_of(table("xor"))
    tab_to("#undo").press("Enter")
    assert page.is_hidden("#changed")


@pytest.mark.parametrize("name", list_examples())
def test_each_example_is_small_and_fits_a_phone(visit, tmp_path, name):
    page = visit(name, width=360)
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#gates svg").count() == 1 and page.locator("#verilog .line").count()


def test_dragging_paints_a_grid_and_the_arrows_move_in_it(visit):
    page = visit("bars")
    cells = page.locator("#inputs .bit")
    cells.nth(0).hover()
    page.mouse.down()
    cells.nth(3).hover()
    page.mouse.up()
    cells.nth(3).press("ArrowDown")
    page.keyboard.press("Space")
    assert "".join(cells.all_text_contents()) == "100100100"
    assert page.inner_text("#outputs b") == "2"


def test_names_stay_text(visit, tmp_path):
    names = ["</script>", "P<Q", "<img src=x onerror=alert(1)>", "<!--<script>", "$data \"é\" & '雪'"]
    neuron = Neuron("</svg><b>", dict.fromkeys(names, 2), threshold=3, veto=names[1])
    circuit = Circuit("</title>${x}", names, [neuron.name], [neuron])
    encoder = Encoder({names[0]: Categories(("<u>",), ("<s>",))}, labels=("<i>no", "yes"))
    page = visit(Spec(circuit, encoder, description="</style><script>alert(2)</script> `<a>`"))
    assert page.title() == page.inner_text("h1") == circuit.name
    assert page.inner_text(".description") == "</style><script>alert(2)</script> <a>"
    assert page.locator("#inputs .switch span").all_text_contents() == ["<u> is <s>", *names[1:]]
    assert page.locator("#table th").all_text_contents() == [*names, "Σ", neuron.name]
    assert page.inner_text("#outputs i") == "<i>no"
    for picture in "#overview", "#gates":
        assert {*names[:2], neuron.name} <= set(page.locator(f"{picture} text").all_text_contents())
    assert page.locator("img, u, s, a").count() == 0
    page.get_by_role("slider").press("ArrowRight")
    assert rows_of(table(load(copied_spec(page, tmp_path)))) == table_rows(page)


def test_the_page_runs_in_a_notebooks_frame(window):
    window.goto("about:blank")
    window.set_content(explain("not")._repr_html_())
    frame = window.frame_locator("iframe")
    assert frame.locator("#outputs b").inner_text() == "1"
    frame.locator("#inputs button").press("Space")
    assert frame.locator("#outputs b").inner_text() == "0"
