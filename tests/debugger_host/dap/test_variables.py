import pytest

from benchmarks.dap_client import Refused


def test_a_property_runs_only_when_it_is_asked_for(editor):
    editor.start("arena.py", "hurt").landing()
    mood = editor.children_of(editor.locals()["self"])["mood"]
    assert mood["presentationHint"]["lazy"]
    assert editor.evaluate("self.mood", "hover")["presentationHint"]["lazy"]
    assert editor.value("self.bag[0]", "hover") == "'rope'"
    for expression in ("self.mood.upper", "self.hurt(1)"):
        with pytest.raises(Refused, match="without running"):
            editor.evaluate(expression, "hover")
    assert editor.value("self.reads") == "0"
    assert [each["value"] for each in editor.children_of(mood).values()] == ["'calm'"]
    assert editor.value("self.reads") == "1"


def test_large_values_come_in_pages(editor):
    editor.start("values.py", "bottom").landing()
    many = editor.locals()["many"]
    assert many["indexedVariables"] == 25_000
    assert editor.children_of(many, filter="named") == {}
    page = editor.children_of(many, filter="indexed", start=24_998, count=100)
    assert [(each["evaluateName"], each["value"]) for each in page.values()] == [
        ("many[24998]", "24998"),
        ("many[24999]", "24999"),
    ]
    assert list(editor.children_of(many, start=5, count=1100)) == [f"[{each}]" for each in range(5, 1105)]
    assert editor.children_of(many, start=30_000) == {}


def test_an_editor_that_cannot_page_gets_a_row_that_leads_on(editor):
    editor.start("values.py", "bottom").landing()
    first = editor.children_of(editor.locals()["many"])
    assert (len(first), first["more"]["value"]) == (1001, "24,000 more")
    assert list(editor.children_of(first["more"], count=2)) == ["[1000]", "[1001]"]


def test_assignments_hold(editor):
    editor.initialize(supportsInvalidatedEvent=True)
    editor.start("arena.py", ("hurt", {"hitCondition": "1"})).landing()

    def assign(parent, name, value):
        reference = parent["variablesReference"]
        return editor.request("setVariable", variablesReference=reference, name=name, value=value)

    assert assign(editor.scope(), "damage", "damage + 3")["value"] == "4"
    assert editor.locals()["damage"]["value"] == "4"
    bag = editor.children_of(editor.locals()["self"])["bag"]
    assert editor.children_of(assign(bag, "[1]", "[7]"))["[0]"]["value"] == "7"
    for name, value, cause in [
        ("damage", "", "SyntaxError"),
        ("absent", "1", "no expression leads to absent"),
    ]:
        with pytest.raises(Refused, match=cause):
            assign(editor.scope(), name, value)
    caller = editor.frames[1]["id"]
    assert editor.request("setExpression", expression="turn", value="40", frameId=caller)["value"] == "40"
    assert editor.value("hero.bag") == "['rope', [7]]"
    assert editor.bodies("invalidated")
    editor.go()
    assert editor.output("stdout").startswith("turn 40 6\n")


def test_what_no_expression_reaches_is_read_only(editor):
    editor.start("values.py", "bottom").landing()
    bag = editor.locals()["bag"]
    assert editor.children_of(bag)["[0]"]["presentationHint"]["attributes"] == ["readOnly"]
    with pytest.raises(Refused, match="cannot be set"):
        editor.request("setVariable", variablesReference=bag["variablesReference"], name="[0]", value="1")


def test_a_reference_from_an_earlier_stop_is_an_error(editor):
    editor.start("arena.py", "hurt").landing()
    player, frame = editor.locals()["self"], editor.frames[0]["id"]
    editor.send("next", threadId=editor.thread)
    too_late = editor.send("evaluate", expression="damage", frameId=frame)
    editor.landing()
    editor.locals()
    with pytest.raises(Refused, match="has run since"):
        editor.response(too_late)
    with pytest.raises(Refused, match="has run since"):
        editor.children_of(player)
