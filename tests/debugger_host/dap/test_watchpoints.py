ONCE = {"hitCondition": "1"}


def watch(editor, *points):
    return editor.request("setDataBreakpoints", breakpoints=list(points))["breakpoints"]


def test_a_variable_is_watched_until_the_editor_drops_it(editor):
    editor.start("arena.py", ("hurt", ONCE), "last").landing()
    player = editor.locals()["self"]["variablesReference"]
    info = editor.request("dataBreakpointInfo", variablesReference=player, name="hp")
    assert (info["description"], info["accessTypes"]) == ("self.hp", ["write"])
    wish = {"dataId": info["dataId"], "condition": "new < 9"}
    [point] = watch(editor, wish)
    assert point["verified"]
    assert point["id"] not in [each["id"] for each in editor.breakpoints[editor.script]]
    assert editor.go() == "store"
    assert (editor.stop["reason"], editor.stop["hitBreakpointIds"]) == ("data breakpoint", [point["id"]])
    assert "self.hp: 9 → 8" in editor.output("console")
    assert watch(editor, wish) == [point]
    assert (editor.go(), editor.value("self.hp")) == ("store", "7")
    watch(editor)
    assert editor.go() == "last"


def test_an_expression_is_watched_and_its_end_is_told(editor):
    editor.start("arena.py", ("call", ONCE)).landing()
    wish = {"dataId": editor.request("dataBreakpointInfo", name="hero.hp")["dataId"]}
    [point] = watch(editor, wish)
    assert editor.go() == "store"
    editor.request("restart")
    assert editor.landing() == "call"
    ended = editor.wait_for("breakpoint", where=lambda body: body["breakpoint"]["id"] == point["id"])
    assert not ended["breakpoint"]["verified"]
    assert watch(editor, wish)[0]["verified"]
    assert editor.go() == "store"


def test_what_cannot_be_watched_says_why(editor):
    editor.start("values.py", "bottom").landing()
    bag, frame = editor.locals()["bag"]["variablesReference"], editor.frames[0]["id"]
    assert editor.request("dataBreakpointInfo", variablesReference=bag, name="[0]")["dataId"] is None
    names, absent = (
        {"dataId": editor.request("dataBreakpointInfo", name=name, frameId=frame)["dataId"]}
        for name in ("names", "absent.hp")
    )
    wishes = {
        "only changes": names | {"accessType": "read"},
        "no hit count": names | ONCE,
        "not a Python expression": names | {"condition": "new <"},
        "absent": absent,
        "no dataId": {"dataId": "made up"},
    }
    for cause, point in zip(wishes, watch(editor, *wishes.values()), strict=True):
        assert not point["verified"]
        assert cause in point["message"]
    editor.go("next")
    assert "has run since" in watch(editor, names)[0]["message"]
