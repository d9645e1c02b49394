import asyncio


async def play():
    try:
        async with asyncio.TaskGroup() as group:  # @group
            group.create_task(asyncio.to_thread(int, "x"))
    except* ValueError:
        pass


actions = {  # @table
    "heal": lambda hp: max(
        hp + 1,
        0,  # @heal
    ),
    "hurt": lambda hp: hp - 1,  # @hurt
    "rest": None,  # @rest
}
for hp in (1, 2):
    actions["heal"](hp), actions["hurt"](hp)
asyncio.run(play())
