from random import Random

from hitstop.demo.terrain import BEDROCK, Terrain


def test_a_blast_leaves_backboard_where_ground_was_and_it_is_not_solid():
    terrain = Terrain(Random(1))
    y = terrain.ground.top_at(900)
    terrain.blast(900, y, 30)
    assert not terrain.is_solid(900, y + 15)
    assert terrain.backboard.is_solid(900, y + 15)
    assert terrain.is_solid(900, y + 40)


def test_a_stamp_is_solid_can_be_destroyed_and_leaves_no_backboard():
    terrain = Terrain(Random(1))
    house = terrain.houses[0]
    x, y = house.rect.center
    assert terrain.is_solid(x, y)
    assert terrain.blast(x, y, 9) == []
    assert not terrain.is_solid(x, y) and not terrain.backboard.is_solid(x, y)
    assert terrain.blast(x, y, 48) == [house]
    assert house not in terrain.houses


def test_no_blast_digs_through_the_bedrock():
    terrain = Terrain(Random(1))
    terrain.blast(0, BEDROCK, 48)
    assert terrain.ground.is_solid(0, BEDROCK) and not terrain.ground.is_solid(0, BEDROCK - 9)
