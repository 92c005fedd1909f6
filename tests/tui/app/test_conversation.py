import pytest

from tests.sessions import Client
from tests.tui.app.driving import NARROW, WIDE, using


@pytest.fixture
def client(project):
    client = Client(project, hooked=False)
    client.prompt("Fix the cart")
    client.bash("pytest -q", output="3 passed, 1 xfailed")
    client.call("Agent", description="Look around", prompt="List the tests")
    client.line("user", "helper", message={"role": "user", "content": "List the tests"})
    client.reply("There is one nested finding.", agent="helper")
    client.reply("It is **fixed** for `Vec<T>` and <Foo>." + "\n\nMore." * 30)
    client.clock = client.clock.replace(day=2)
    client.prompt("Now the tax")
    client.finish("The tax is [bold]done.")
    return client.import_()


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_calls_are_folded_until_opened_and_prompts_can_be_jumped_to(client, size):
    client.transcript.unlink()
    async with using(client.id, size) as user:
        await user.press("8")
        await user.waits_for("It is fixed for Vec<T> and <Foo>.")
        assert "Sunday 01 March 2026" in user.sees
        assert "xfailed" not in user.sees
        assert "nested finding" not in user.sees
        await user.press(*"jjjj", "enter")
        await user.waits_for("3 passed, 1 xfailed")
        await user.press("y")
        assert user.app.clipboard == "pytest -q\n3 passed, 1 xfailed"
        await user.press("]")
        assert "prompt 2 of 2" in user.sees
        assert "The tax is [bold]done." in user.sees


async def test_find_opens_the_subagent_that_has_the_match(client):
    async with using(client.id) as user:
        await user.press("8", "/", *"nested")
        await user.waits_for("┆ ● There is one nested finding.")
        await user.press("enter", "y")
        assert user.app.clipboard == "There is one nested finding."


async def test_a_search_hit_opens_the_conversation_at_its_place(client):
    async with using(client.id) as user:
        await user.press("s", "/", *"xfail kind:output")
        await user.waits_for("1 hit.")
        await user.press("enter", "enter")
        await user.waits_for("│ 3 passed, 1 xfailed")
        assert "xfailed" in "".join(text for text, _ in user.screen.focused.spans_at(user.screen.focused.cursor))


async def test_a_running_conversation_grows(live):
    live.prompt("Fix the cart")
    async with using(live.id) as user:
        await user.press("8")
        await user.waits_for("▌ Fix the cart")
        live.finish("All mended", end=False)
        await user.waits_for("● All mended")
